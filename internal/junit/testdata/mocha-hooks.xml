<testsuite name="Mocha Tests" tests="6" failures="0" errors="4" skipped="-2" timestamp="Tue, 29 Dec 2026 23:37:05 GMT" time="0.032">
<testcase classname="a" name="same" file="/shop/m/a.js" time="0"><failure></failure></testcase>
<testcase classname="a" name="same" file="/shop/m/a.js" time="0"/>
<testcase classname="a" name="retry" file="/shop/m/a.js" time="0"/>
<testcase classname="a" name="pending" file="/shop/m/a.js" time="0"><skipped/></testcase>
<testcase classname="a" name="twice" file="/shop/m/a.js" time="0.002"><failure></failure></testcase>
<testcase classname="a" name="twice" file="/shop/m/a.js" time="0.002"><failure></failure></testcase>
<testcase classname="b" name="&#x22;before all&#x22; hook for &#x22;x&#x22;" file="/shop/m/a.js" time="0"><failure></failure></testcase>
<testcase classname="c" name="x" file="/shop/m/a.js" time="0"/>
<testcase classname="c" name="&#x22;after each&#x22; hook for &#x22;x&#x22;" file="/shop/m/a.js" time="0"><failure></failure></testcase>
</testsuite>
