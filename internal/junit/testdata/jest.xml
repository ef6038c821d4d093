<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="6" failures="2" errors="0" time="2.694">
  <testsuite name="undefined" errors="0" failures="2" skipped="1" timestamp="2026-12-29T23:36:51" time="1.496" tests="5">
    <testcase classname=" same" name=" same" time="0.004">
      <failure></failure>
    </testcase>
    <testcase classname=" same" name=" same" time="0.003">
    </testcase>
    <testcase classname=" retry" name=" retry" time="0.003">
    </testcase>
    <testcase classname=" todo" name=" todo" time="0">
    </testcase>
    <testcase classname=" skip" name=" skip" time="0">
      <skipped/>
    </testcase>
    <testcase classname="d two" name="d two" time="0.006">
      <failure></failure>
      <failure></failure>
    </testcase>
    <testcase classname=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." name=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." time="0">
      <failure></failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-29T23:36:53" time="0.155" tests="1">
    <testcase classname=" ok" name=" ok" time="0.002">
    </testcase>
    <testcase classname=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." name=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." time="0">
      <failure></failure>
    </testcase>
  </testsuite>
</testsuites>
