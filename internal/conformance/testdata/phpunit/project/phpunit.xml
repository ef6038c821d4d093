<phpunit executionOrder="random" cacheResult="false">
  <testsuites>
    <testsuite name="all"><directory>tests</directory></testsuite>
  </testsuites>
</phpunit>
