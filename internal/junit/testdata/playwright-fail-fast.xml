<testsuites id="" name="" tests="4" failures="1" skipped="1" errors="0" time="5.276097">
<testsuite name="a.spec.js" timestamp="2026-12-29T23:37:10.996Z" hostname="" tests="4" failures="1" skipped="1" time="0.129" errors="0">
<testcase name="ok" classname="a.spec.js" time="0.011">
</testcase>
<testcase name="retry" classname="a.spec.js" time="0.056">
<system-out></system-out>
</testcase>
<testcase name="bad" classname="a.spec.js" time="0.062">
<system-out></system-out>
<failure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe"></failure>
</testcase>
<testcase name="later" classname="a.spec.js">
<skipped></skipped>
</testcase>
</testsuite>
</testsuites>
