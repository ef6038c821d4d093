<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" failures="1" errors="0" time="0.010100">
	<testsuite tests="4" failures="1" time="0.010000" name="example.com/g" timestamp="2026-12-29T23:37:31Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/g" name="TestRetry" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestRetry&#xA;    a_test.go:5: x&#xA;--- FAIL: TestRetry (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/g" name="TestOK" time="0.000000"></testcase>
		<testcase classname="example.com/g" name="TestOK" time="0.000000"></testcase>
		<testcase classname="example.com/g" name="TestRetry" time="0.000000"></testcase>
	</testsuite>
</testsuites>
