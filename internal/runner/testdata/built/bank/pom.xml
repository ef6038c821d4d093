<project>
  <modules><module>loans</module></modules>
</project>
