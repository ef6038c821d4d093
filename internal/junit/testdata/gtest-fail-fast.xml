<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" failures="1" disabled="1" errors="0" time="0.004" timestamp="2026-12-29T23:37:38.245" name="AllTests">
  <testsuite name="A" tests="4" failures="1" disabled="1" skipped="2" errors="0" time="0" timestamp="2026-12-29T23:37:38.249">
    <testcase name="Two" file="c.cpp" line="2" status="run" result="completed" time="0" timestamp="2026-12-29T23:37:38.249" classname="A">
      <failure message="c.cpp:2&#x0A;Expected equality of these values:&#x0A;  1&#x0A;  2" type=""></failure>
      <failure message="c.cpp:2&#x0A;Expected equality of these values:&#x0A;  1&#x0A;  3" type=""></failure>
    </testcase>
    <testcase name="DISABLED_X" file="c.cpp" line="2" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="A" />
    <testcase name="Skip" file="c.cpp" line="2" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="A">
      <skipped message="c.cpp:2&#x0A;"></skipped>
    </testcase>
    <testcase name="Ok" file="c.cpp" line="2" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="A">
      <skipped message="c.cpp:2&#x0A;"></skipped>
    </testcase>
  </testsuite>
  <testsuite name="B" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="X" file="c.cpp" line="3" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="B">
      <skipped message="c.cpp:3&#x0A;"></skipped>
    </testcase>
  </testsuite>
</testsuites>
