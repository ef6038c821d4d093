<?xml version="1.0" encoding="UTF-8"?>
  <testsuites tests="6" disabled="4" errors="1" failures="0" time="0.001938318">
      <testsuite name="K" package="/shop" tests="6" disabled="1" skipped="3" errors="1" failures="0" time="0.001938318" timestamp="2026-12-29T23:38:07">
          <properties>
              <property name="SuiteSucceeded" value="false"></property>
              <property name="SpecialSuiteFailureReason" value="Interrupted by User"></property>
              <property name="FailFast" value="false"></property>
              <property name="DryRun" value="false"></property>
          </properties>
          <testcase name="[BeforeSuite]" classname="K" status="passed" time="0.000127258">
              <system-err></system-err>
          </testcase>
          <testcase name="[It] d bad" classname="K" status="interrupted" time="0.000925322">
              <error message="Interrupted by User" type="interrupted"></error>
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
