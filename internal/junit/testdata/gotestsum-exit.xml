<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="1" errors="0" time="0.022152">
	<testsuite tests="2" failures="1" time="0.022000" name="example.com/g" timestamp="2026-12-29T23:37:32Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/g" name="TestAlways" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestAlways&#xA;</failure>
		</testcase>
		<testcase classname="example.com/g" name="TestOK" time="0.000000"></testcase>
	</testsuite>
</testsuites>
