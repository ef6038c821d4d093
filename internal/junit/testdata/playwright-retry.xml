<testsuites id="" name="" tests="4" failures="1" skipped="0" errors="0" time="6.896253">
<testsuite name="a.spec.js" timestamp="2026-12-29T23:37:18.251Z" hostname="" tests="4" failures="1" skipped="0" time="0.116" errors="0">
<testcase name="ok" classname="a.spec.js" time="0.007">
</testcase>
<testcase name="retry" classname="a.spec.js" time="0.021">
<flakyFailure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe" time="0.032">
<stackTrace></stackTrace>
<system-out></system-out>
</flakyFailure>
</testcase>
<testcase name="bad" classname="a.spec.js" time="0.026">
<system-out></system-out>
<rerunFailure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe" time="0.023">
<stackTrace></stackTrace>
<system-out></system-out>
</rerunFailure>
<failure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe"></failure>
</testcase>
<testcase name="later" classname="a.spec.js" time="0.007">
</testcase>
</testsuite>
</testsuites>
