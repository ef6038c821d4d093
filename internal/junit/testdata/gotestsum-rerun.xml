<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="12" failures="6" errors="0" time="3.806117">
	<testsuite tests="12" failures="6" time="0.014000" name="example.com/g" timestamp="2026-12-29T23:37:26Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/g" name="TestRetry" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestRetry&#xA;    a_test.go:5: x&#xA;--- FAIL: TestRetry (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/g" name="TestSub/a" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestSub/a&#xA;    a_test.go:6: x&#xA;--- FAIL: TestSub/a (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/g" name="TestSub" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestSub&#xA;--- FAIL: TestSub (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/g" name="TestAlways" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestAlways&#xA;    a_test.go:7: x&#xA;--- FAIL: TestAlways (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/g" name="TestAlways" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestAlways&#xA;    a_test.go:7: x&#xA;--- FAIL: TestAlways (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/g" name="TestAlways" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestAlways&#xA;    a_test.go:7: x&#xA;--- FAIL: TestAlways (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/g" name="TestOK" time="0.000000"></testcase>
		<testcase classname="example.com/g" name="TestSub/b" time="0.000000"></testcase>
		<testcase classname="example.com/g" name="TestLast" time="0.000000"></testcase>
		<testcase classname="example.com/g" name="TestRetry" time="0.000000"></testcase>
		<testcase classname="example.com/g" name="TestSub/a" time="0.000000"></testcase>
		<testcase classname="example.com/g" name="TestSub" time="0.000000"></testcase>
	</testsuite>
</testsuites>
