<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="top" time="0.004902" classname="test"/>
	<testsuite name="d" time="0.005882" disabled="0" errors="0" tests="4" failures="2" skipped="2" hostname="ci">
		<testcase name="a" time="0.000479" classname="test"/>
		<testsuite name="e" time="0.001775" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="ci">
			<testcase name="b" time="0.000836" classname="test" failure="x">
				<failure type="testCodeFailure" message="x"></failure>
			</testcase>
			<testcase name="c" time="0.000461" classname="test"/>
		</testsuite>
		<testcase name="s" time="0.000219" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="t" time="0.000301" classname="test" failure="x">
			<skipped type="todo" message="true"/>
			<failure type="testCodeFailure" message="x"></failure>
		</testcase>
	</testsuite>
	<testsuite name="parent" time="0.003723" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="ci">
		<testcase name="kid" time="0.000828" classname="test"/>
	</testsuite>
	<testsuite name="cancel" time="0.000940" disabled="0" errors="0" tests="1" failures="1" skipped="0" hostname="ci">
		<testcase name="slow" time="0.001005" classname="test" failure="test did not finish before its parent and was cancelled">
			<failure type="cancelledByParent" message="test did not finish before its parent and was cancelled"></failure>
		</testcase>
	</testsuite>
	<!-- tests 10 -->
	<!-- suites 2 -->
	<!-- pass 4 -->
	<!-- fail 3 -->
	<!-- cancelled 1 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 552.357776 -->
</testsuites>
