<?xml version="1.0" encoding="UTF-8"?>
  <testsuites tests="6" disabled="1" errors="0" failures="0" time="0.000957753">
      <testsuite name="K" package="/shop" tests="6" disabled="1" skipped="0" errors="0" failures="0" time="0.000957753" timestamp="2026-12-29T23:38:07">
          <properties>
              <property name="SuiteSucceeded" value="true"></property>
              <property name="SpecialSuiteFailureReason" value=""></property>
              <property name="FailFast" value="false"></property>
              <property name="DryRun" value="true"></property>
          </properties>
          <testcase name="[BeforeSuite]" classname="K" status="passed" time="0"></testcase>
          <testcase name="[It] d bad" classname="K" status="passed" time="0"></testcase>
          <testcase name="[It] d last" classname="K" status="passed" time="0"></testcase>
          <testcase name="[It] d ok" classname="K" status="passed" time="0"></testcase>
          <testcase name="[It] d p" classname="K" status="pending" time="0">
              <skipped message="pending"></skipped>
          </testcase>
          <testcase name="[It] d retry" classname="K" status="passed" time="0"></testcase>
      </testsuite>
  </testsuites>
