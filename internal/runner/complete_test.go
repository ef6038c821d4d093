package runner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

func TestALogThatStopsEarlyIsNotComplete(t *testing.T) {
	for file, log := range runnertest.Samples(t, "testdata/stopped/*.log") {
		if _, reading := readAll(t, log); reading.Complete || len(reading.Problems) == 0 {
			t.Errorf("%s: got %+v", file, reading)
		}
	}
}

// These are the tools that the conformance test does not run. Each log's last line ends its totals.
var wholeLogs = map[string]string{
	"gradle": `> Task :core:test
BellTest > hangs() PASSED
BellTest > rings() FAILED
    java.lang.AssertionError at BellTest.java:9
2 tests completed, 1 failed
> Task :core:test FAILED
FAILURE: Build failed with an exception.
BUILD FAILED in 3s`,
	"maven": `[INFO] Running org.ex.BellTest
[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in org.ex.BellTest
[ERROR] org.ex.BellTest.rings -- Time elapsed: 0.01 s <<< FAILURE!
java.lang.AssertionError: cracked
[INFO] Results:
[ERROR] Failures:
[ERROR]   BellTest.rings:9 cracked
[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0
[INFO] BUILD SUCCESS`,
	"junit 4": `There was 1 failure:
1) rings(org.ex.BellTest)
java.lang.AssertionError: cracked
FAILURES!!!
Tests run: 2,  Failures: 1`,
	"dotnet": `Test run for /src/A.Tests.dll (.NETCoreApp,Version=v8.0)
Test run for /src/B.Tests.dll (.NETCoreApp,Version=v8.0)
  Failed A.Tests.BellTests.Rings [3 ms]
  Error Message:
   cracked
Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4, Duration: 9 ms - B.Tests.dll (net8.0)
Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 9 ms - A.Tests.dll (net8.0)`,
	"bazel": `//bell:hang_test    PASSED in 0.1s
//bell:ring_test    FAILED in 0.1s
Executed 2 out of 2 tests: 1 test passes and 1 fails locally.`,
	"nextest": ` Nextest run ID 1b with nextest profile: default
        PASS [   0.004s] bell tests::hangs
        FAIL [   0.004s] bell tests::rings
     Summary [   0.010s] 2 tests run: 1 passed, 1 failed, 0 skipped`,
	"gotestsum": `PASS bell.TestHangs (0.00s)
FAIL bell.TestRings (0.00s)
=== Failed
=== FAIL: bell TestRings (0.00s)
    bell_test.go:9: cracked
DONE 2 tests, 1 failure in 0.301s`,
}

func TestALogIsWholeOnlyWithItsTotals(t *testing.T) {
	for name, log := range wholeLogs {
		if _, reading := readAll(t, log); reading.Failed != 1 || reading.Problems != nil {
			t.Errorf("%s: got %+v", name, reading)
		}
		lines := strings.SplitAfter(log, "\n")
		for cut := range lines {
			if _, reading := readAll(t, strings.Join(lines[:cut], "")); reading.Cases > 0 && reading.Problems == nil {
				t.Errorf("%s is whole when cut to %d lines", name, cut)
			}
		}
	}
}

func TestWhatKeepsALogFromBeingComplete(t *testing.T) {
	changed := func(name, from, to string) string { return strings.Replace(wholeLogs[name], from, to, 1) }
	const (
		goFailure = "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\texample.com/a\t0.1s\n"
		unnamed   = "counts more failures than its output names (2 against 1)"
		rspec     = "Failures:\n  1) a b\n     Failure/Error: no\n1 example, 1 failure\n"
	)
	for _, c := range []struct{ log, want string }{
		{changed("gradle", "1 failed", "2 failed"), unnamed},
		{changed("maven", "2, Failures: 1, Errors: 0, Skipped: 0\n", "2, Failures: 1, Errors: 1, Skipped: 0\n"), unnamed},
		{changed("maven", "[INFO] BUILD", "[INFO] clapper ........ SKIPPED\n[INFO] BUILD"), "-Dmaven.test.failure.ignore"},
		{changed("dotnet", "Failed:     1", "Failed:     2"), unnamed},
		{changed("bazel", "PASSED in 0.1s", "NO STATUS"), "--keep_going"},
		{changed("nextest", "2 tests run", "2/5 tests run"), "only 2 of 5 ran; run it with --no-fail-fast"},
		{changed("gotestsum", "1 failure", "1 failure, 1 error"), "errors outside its tests"},
		{changed("gotestsum", "bell TestRings (0.00s)", "bell TestRings (unknown)"), "ended the process"},
		{"ok  \texample.com/0\t0.1s\n" + goFailure, "cut off"},
		{"ok  \texample.com/0\t0.1s\n" + goFailure + "FAIL\n", ""},
		{`{"Action":"start","Package":"a"}
{"Action":"fail","Package":"a","Test":"TestA",warning: low on disk
{"Action":"pass","Package":"a"}`, "not whole JSON"},
		{"go test -race -failfast ./...\n" + goFailure, "stops at a failure under `go test -race -failfast`"},
		{"go test -failfast=false ./...\n" + goFailure, ""},
		{"go test -failfast ./...\nok  \texample.com/a\t0.1s\n", ""},
		{"+ bundle exec rspec --fail-fast\n" + rspec, "--no-fail-fast"},
		{"+ bundle exec rspec --fail-fast=2\n" + rspec, ""},
		{"Failures:\n  1) a b\n     Failure/Error: no\n2 examples, 2 failures\n", unnamed},
		{"  a\n    ✔ b\n    1) c\n\n  1 passing (1ms)\n", "(1 against 0)"},
		{"FAIL a.test.js\n  ● a › b\n    no\nTests:       2 failed, 2 total\n", unnamed},
		{"PASS a.test.js\nJest: \"global\" coverage threshold for lines (90%) not met: 5%\nTests:       2 passed, 2 total\n",
			"threshold"},
		{"Test Suites: 1 skipped, 1 passed, 1 of 2 total\nTests:       1 skipped, 1 passed, 2 total\n", ""},
		{"= short test summary info =\nFAILED t.py::test_a - no\nERROR t.py::test_a - no\n1 failed, 1 error in 0.1s\n", ""},
		{"= short test summary info =\nFAILED t.py::test_a - no\n2 failed in 0.1s\n", unnamed},
		{`<testsuite name="example.com/a"><testcase classname="example.com/a" name="TestA"><failure>=== RUN   TestA
2026/01/02 03:04:05 no rope</failure></testcase></testsuite>`, "kept the tests after it"},
	} {
		_, reading := readAll(t, c.log)
		found := slices.ContainsFunc(reading.Problems, func(problem string) bool { return strings.Contains(problem, c.want) })
		if found != (c.want != "") {
			t.Errorf("%s\ngave %q, want %q", c.log, reading.Problems, c.want)
		}
	}
}
