<?xml version="1.0" encoding="UTF-8"?>
  <testsuites tests="6" disabled="1" errors="0" failures="1" time="0.001492263">
      <testsuite name="K" package="/shop" tests="6" disabled="1" skipped="0" errors="0" failures="1" time="0.001492263" timestamp="2026-12-29T23:38:07">
          <properties>
              <property name="SuiteSucceeded" value="false"></property>
              <property name="SpecialSuiteFailureReason" value=""></property>
              <property name="FailFast" value="false"></property>
              <property name="DryRun" value="false"></property>
          </properties>
          <testcase name="[BeforeSuite]" classname="K" status="passed" time="0.000241863">
              <system-err></system-err>
          </testcase>
          <testcase name="[It] d bad" classname="K" status="failed" time="0.000282519">
              <failure message="x" type="failed"></failure>
              <system-err></system-err>
          </testcase>
          <testcase name="[It] d last" classname="K" status="passed" time="8.7063e-05">
              <system-err></system-err>
          </testcase>
          <testcase name="[It] d ok" classname="K" status="passed" time="2.4015e-05">
              <system-err></system-err>
          </testcase>
          <testcase name="[It] d p" classname="K" status="pending" time="0">
              <skipped message="pending"></skipped>
          </testcase>
          <testcase name="[It] d retry" classname="K" status="passed" time="0.000158586">
              <system-err>Failure recorded during attempt 1:</system-err>
          </testcase>
      </testsuite>
  </testsuites>
