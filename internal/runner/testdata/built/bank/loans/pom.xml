<project>
  <properties>
    <surefire.runOrder>random</surefire.runOrder>
  </properties>
  <build><plugins><plugin><artifactId>maven-failsafe-plugin</artifactId></plugin></plugins></build>
</project>
