<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="1"
	disabled="0"
	skipped="1"
	hostname=""
	time="0"
	timestamp="2026-12-29T23:37:38"
	>
	<testcase name="ok" classname="ok" time="0.00552876" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="bad" classname="bad" time="0.00568" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="gone" classname="gone" time="0" status="notrun">
		<skipped message="Unable to find executable"/>
		<system-out></system-out>
	</testcase>
	<testcase name="last" classname="last" time="0.00297546" status="run">
		<system-out></system-out>
	</testcase>
</testsuite>
