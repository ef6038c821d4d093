<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="3" skipped="1" failures="1" errors="0" time="0.118957" timestamp="2026-12-29T23:37:33+00:00" hostname="ci">
<properties>
<property name="seed" value="35375"/>
</properties>
<testcase classname="a_spec" name="a same" file="./a_spec.rb" time="0.043719"><failure message="
expected: 1
     got: 0

(compared using ==)
" type="RSpec::Expectations::ExpectationNotMetError"></failure></testcase>
<testcase classname="a_spec" name="a same" file="./a_spec.rb" time="0.000293"></testcase>
<testcase classname="a_spec" name="a p" file="./a_spec.rb" time="0.000024"><skipped/></testcase>
</testsuite>
