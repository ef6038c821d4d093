<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="10" failures="4" errors="0" time="0.080290907">
    <testsuite name="v/a.test.js" timestamp="2026-12-29T23:37:00.563Z" hostname="ci" tests="9" failures="3" errors="0" skipped="3" time="0.080290907">
        <testcase classname="v/a.test.js" name="same" time="0.04705673">
            <failure message="expected +0 to be 1 // Object.is equality" type="AssertionError"></failure>
        </testcase>
        <testcase classname="v/a.test.js" name="same" time="0.000529571">
        </testcase>
        <testcase classname="v/a.test.js" name="retry" time="0.011396953">
        </testcase>
        <testcase classname="v/a.test.js" name="todo" time="0">
            <skipped/>
        </testcase>
        <testcase classname="v/a.test.js" name="skip" time="0">
            <skipped/>
        </testcase>
        <testcase classname="v/a.test.js" name="soft" time="0.008658417">
            <failure message="expected 1 to be 2 // Object.is equality" type="AssertionError"></failure>
            <failure message="expected 1 to be 3 // Object.is equality" type="AssertionError"></failure>
        </testcase>
        <testcase classname="v/a.test.js" name="d &gt; two" time="0">
            <skipped/>
        </testcase>
        <testcase classname="v/a.test.js" name="rej" time="0.000479086">
        </testcase>
        <testcase classname="v/a.test.js" name="d" time="0.003031674">
            <failure message="before" type="Error"></failure>
        </testcase>
    </testsuite>
    <testsuite name="v/b.test.js" timestamp="2026-12-29T23:37:00.616Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="v/b.test.js" name="v/b.test.js" time="0">
            <failure message="Cannot find package &apos;nope&apos; imported from /shop/v/b.test.js" type="Error"></failure>
        </testcase>
    </testsuite>
</testsuites>
