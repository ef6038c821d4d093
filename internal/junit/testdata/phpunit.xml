<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="ATest" file="/shop/ATest.php" tests="7" assertions="2" errors="2" warnings="1" failures="0" skipped="2" time="0.021420">
    <testcase name="testOk" class="ATest" classname="ATest" file="/shop/ATest.php" line="1" assertions="1" time="0.015467"/>
    <testcase name="testRisky" class="ATest" classname="ATest" file="/shop/ATest.php" line="1" assertions="0" time="0.000229">
      <error type="PHPUnit\Framework\RiskyTestError"></error>
    </testcase>
    <testcase name="testWarn" class="ATest" classname="ATest" file="/shop/ATest.php" line="1" assertions="0" time="0.004458">
      <warning type="PHPUnit\Framework\Warning">ATest::testWarn
w</warning>
    </testcase>
    <testcase name="testInc" class="ATest" classname="ATest" file="/shop/ATest.php" line="1" assertions="0" time="0.000678">
      <skipped/>
    </testcase>
    <testsuite name="ATest::testData" tests="1" assertions="0" errors="1" warnings="0" failures="0" skipped="0" time="0.000505">
      <testcase name="Error" assertions="0" time="0.000505">
        <error type="PHPUnit\Framework\Error"></error>
      </testcase>
    </testsuite>
    <testcase name="testDep" class="ATest" classname="ATest" file="/shop/ATest.php" line="2" assertions="0" time="0.000000">
      <skipped/>
    </testcase>
    <testcase name="testLast" class="ATest" classname="ATest" file="/shop/ATest.php" line="2" assertions="1" time="0.000083"/>
  </testsuite>
</testsuites>
