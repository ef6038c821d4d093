<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="8" failures="1" errors="0" time="0.088791148">
    <testsuite name="v/a.test.js" timestamp="2026-12-29T23:37:03.661Z" hostname="ci" tests="8" failures="1" errors="0" skipped="2" time="0.088791148">
        <testcase classname="v/a.test.js" name="same" time="0.058079623">
            <failure message="expected +0 to be 1 // Object.is equality" type="AssertionError"></failure>
        </testcase>
        <testcase classname="v/a.test.js" name="same" time="0">
        </testcase>
        <testcase classname="v/a.test.js" name="retry" time="0">
        </testcase>
        <testcase classname="v/a.test.js" name="todo" time="0">
            <skipped/>
        </testcase>
        <testcase classname="v/a.test.js" name="skip" time="0">
            <skipped/>
        </testcase>
        <testcase classname="v/a.test.js" name="soft" time="0">
        </testcase>
        <testcase classname="v/a.test.js" name="d &gt; two" time="0">
        </testcase>
        <testcase classname="v/a.test.js" name="rej" time="0">
        </testcase>
    </testsuite>
</testsuites>
