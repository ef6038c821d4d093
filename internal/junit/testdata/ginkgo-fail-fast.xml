<?xml version="1.0" encoding="UTF-8"?>
  <testsuites tests="6" disabled="4" errors="0" failures="1" time="0.001754965">
      <testsuite name="K" package="/shop" tests="6" disabled="1" skipped="3" errors="0" failures="1" time="0.001754965" timestamp="2026-12-29T23:38:07">
          <properties>
              <property name="SuiteSucceeded" value="false"></property>
              <property name="SpecialSuiteFailureReason" value=""></property>
              <property name="FailFast" value="true"></property>
              <property name="DryRun" value="false"></property>
          </properties>
          <testcase name="[BeforeSuite]" classname="K" status="passed" time="0.000289662">
              <system-err></system-err>
          </testcase>
          <testcase name="[It] d bad" classname="K" status="failed" time="0.000535342">
              <failure message="x" type="failed"></failure>
              <system-err></system-err>
          </testcase>
          <testcase name="[It] d last" classname="K" status="skipped" time="0">
              <skipped message="skipped"></skipped>
          </testcase>
          <testcase name="[It] d ok" classname="K" status="skipped" time="0">
              <skipped message="skipped"></skipped>
          </testcase>
          <testcase name="[It] d p" classname="K" status="pending" time="0">
              <skipped message="pending"></skipped>
          </testcase>
          <testcase name="[It] d retry" classname="K" status="skipped" time="0">
              <skipped message="skipped"></skipped>
          </testcase>
      </testsuite>
  </testsuites>
