package runner_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
	"github.com/flaketender/flaketender/internal/testenv"
)

func readAll(t *testing.T, text string) (runs []flake.Run, reading runner.Reading) {
	t.Helper()
	reading, err := runner.Read(strings.NewReader(text), "", func(run flake.Run) { runs = append(runs, run) })
	if err != nil {
		t.Fatal(err)
	}
	return runs, reading
}

func countsOf(r runner.Reading) string {
	return fmt.Sprint(r.Cases, r.Passed, r.Failed, r.Skipped, r.Flaky)
}

func TestSharedReportsCountAsTheirIndex(t *testing.T) {
	index, err := os.ReadFile(testenv.Shared(t, "junit", "index.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	// The index counts each attempt, and gives up on what a strict parser would.
	differ := map[string]string{
		"gotestsum-rerun.xml": "3 1 0 1 1", "surefire-all-retry-kinds.xml": "7 2 2 1 2",
		"derived-control-characters.xml": "6 1 4 1 0", "false-utf16-declaration.xml": "3 1 2 0 0",
		"truncated.xml": "1 1 0 0 0",
	}
	troubled := []string{
		"truncated.xml", "not-junit.xml", "nested-suites.xml", "suite-error-no-cases.xml", "totals-without-cases.xml",
		"go-junit-report-build-failed.xml", "surefire-all-retry-kinds.xml",
		// These count a failure or tests that they do not list, or could not start a test.
		"gotestsum.xml", "repeated-cases.xml", "bom.xml", "generated-ctest.xml",
	}
	reports := runnertest.Samples(t, filepath.Join(testenv.Shared(t, "junit"), "*.xml"))
	for _, row := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		want, ok := differ[fields[0]]
		if !ok {
			want = strings.Join(fields[4:], " ")
		}
		_, got := readAll(t, reports[testenv.Shared(t, "junit", fields[0])])
		if countsOf(got) != want || (got.Problems != nil) != slices.Contains(troubled, fields[0]) ||
			got.Complete && got.Problems != nil {
			t.Errorf("%s: got %+v, want %s", fields[0], got, want)
		}
	}
}

func TestSharedLogs(t *testing.T) {
	want := map[string]string{
		"go-build-failed.log":            "2 2 0 0 0 []",
		"go-ci-sigquit.log":              "1 0 1 0 0 [timeout]",
		"go-ci-test-failure.log":         "1 0 1 0 0 [assertion]",
		"go-ci-timeout.log":              "2 0 2 0 0 [timeout]",
		"go-json-flaky-rerun.log":        "9 3 3 1 2 [assertion]",
		"go-json-misattributed.log":      "5 4 1 0 0 [assertion]",
		"go-json-missing-fail-event.log": "1 0 1 0 0 [crash]",
		"go-parallel.log":                "3 0 3 0 0 [assertion]",
		"go-race.log":                    "1 0 1 0 0 [race]",
		"go-subtests.log":                "11 6 4 1 0 [assertion]",
	}
	for file, log := range runnertest.Samples(t, filepath.Join(testenv.Shared(t, "logs"), "*.log")) {
		runs, reading := readAll(t, log)
		var kinds []flake.Kind
		for _, run := range runs {
			if run.Failure != nil {
				kinds = append(kinds, run.Failure.Kind)
			}
		}
		if got := fmt.Sprint(countsOf(reading), " ", slices.Compact(kinds)); got != want[filepath.Base(file)] {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

// With every runner awake, none may claim another's lines.
func TestNoOtherRunnerReadsNativeLogs(t *testing.T) {
	for folder, names := range map[string][]string{
		"golang": {"go", "ginkgo"}, "cpp": {"gtest", "catch2", "ctest"}, "rust": {"cargo"},
	} {
		for file, log := range runnertest.Samples(t, folder+"/testdata/*.log") {
			runs, _ := readAll(t, log)
			foreign := func(run flake.Run) bool { return !slices.Contains(names, run.Test.Runner) }
			if len(runs) == 0 || slices.ContainsFunc(runs, foreign) {
				t.Errorf("%s: got %+v", file, runs)
			}
		}
	}
}

func TestLogAndReportAgree(t *testing.T) {
	for _, c := range []struct{ log, report string }{
		{
			"--- FAIL: TestA/b_c (0.00s)\n    a_test.go:3: the till is empty\nFAIL\texample.org/a\t0.1s",
			`<testsuite name="example.org/a"><testcase classname="a" name="TestA/b_c">` +
				`<failure message="Failed">=== RUN   TestA/b_c
    a_test.go:3: the till is empty</failure></testcase></testsuite>`,
		},
		{
			"Note: Randomizing tests' orders with a seed of 7 .\n[ RUN      ] Hot/Glaze.Sets/1\na.cc:3: Failure\nit ran\n" +
				"[  FAILED  ] Hot/Glaze.Sets/1 (0 ms)",
			`<testsuites name="AllTests" random_seed="7"><testcase classname="Hot/Glaze" name="Sets/1">` +
				`<failure>a.cc:3&#10;it ran</failure></testcase></testsuites>`,
		},
		{
			"Running tests/table.rs (target/debug/deps/table-0a)\n---- tests::folds stdout ----\n" +
				"thread 'tests::folds' panicked at a.rs:1:1:\nno cards",
			`<testsuites name="nextest-run"><testcase classname="deck::table" name="tests::folds">` +
				`<failure>thread 'tests::folds' panicked at a.rs:1:1:&#10;no cards</failure></testcase></testsuites>`,
		},
		{
			"  [FAILED] no trees\nSummarizing 1 Failure:\n  [FAIL] Grove when dry [It] wilts [slow]",
			`<testsuite><testcase name="[It] Grove when dry wilts [slow]"><failure>[FAILED] no trees</failure>` +
				`</testcase></testsuite>`,
		},
	} {
		logged, _ := readAll(t, c.log)
		reported, _ := readAll(t, c.report)
		if len(logged) != 1 || len(reported) != 1 || !flake.Same(logged[0].Test, reported[0].Test) ||
			!flake.SameFailure(logged[0].Failure, reported[0].Failure) || logged[0].Seed != reported[0].Seed {
			t.Errorf("the log gives %+v %+v\nthe report %+v %+v", logged, logged[0].Failure, reported, reported[0].Failure)
		}
	}
}

func TestPastesLeaveOutInheritedFailures(t *testing.T) {
	var ids []string
	runner.ReadText("--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\n", func(run flake.Run) {
		ids = append(ids, run.Test.ID)
	})
	if !slices.Equal(ids, []string{"TestA/b"}) {
		t.Errorf("got %q", ids)
	}
}

func TestReadReportsAFailureToRead(t *testing.T) {
	broken := errors.New("connection lost")
	for _, start := range []string{
		"", strings.Repeat("--- PASS: TestA (0.00s)\n", 9000), "<testsuite>" + strings.Repeat("<testcase/>", 9000),
	} {
		_, err := runner.Read(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken)), "", func(flake.Run) {})
		if !errors.Is(err, broken) {
			t.Errorf("%.20q: got %v", start, err)
		}
	}
}

func TestLongPackageLosesNoResult(t *testing.T) {
	const tests = 110_000
	var log strings.Builder
	for i := range tests {
		fmt.Fprintf(&log, "=== RUN   Test%d\n--- PASS: Test%d (0.00s)\n", i, i)
	}
	reading, err := runner.Read(strings.NewReader(log.String()+"PASS\n"), "go", func(flake.Run) {})
	if err != nil || reading.Passed != tests || !reading.Complete {
		t.Errorf("got %+v, %v", reading, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, log := range runnertest.Samples(f, "*/testdata/*.log") {
		f.Add(log)
	}
	f.Add(`<testsuites name="AllTests"><testsuite name="a.test.js"><testcase classname="a.B" name="c[1]" file="a.py">` +
		`<failure>no</failure></testcase></testsuite></testsuites>`)
	f.Fuzz(func(t *testing.T, text string) {
		runs, r := readAll(t, text)
		_, err := json.Marshal(runs)
		if err != nil || len(runs) != r.Cases || r.Cases != r.Passed+r.Failed+r.Skipped+r.Flaky {
			t.Errorf("%d runs, %+v, %v", len(runs), r, err)
		}
		for _, run := range runs {
			if run.Outcome == "" || run.Outcome == flake.Failed && run.Failure == nil ||
				run.Value != "" && !flake.ValidSeed(run.Value) {
				t.Errorf("got %+v", run)
			}
		}
	})
}

func TestWhatAGoTestLogsIsNotAnotherRunners(t *testing.T) {
	runs, _ := readAll(t,
		"=== RUN   TestA\n    a_test.go:3: [  FAILED  ] Kiln.Fires (0 ms)\n--- PASS: TestA (0.00s)\nPASS\n")
	if len(runs) != 1 || runs[0].Outcome != flake.Passed {
		t.Errorf("got %+v", runs)
	}
}

func TestBazelsSummary(t *testing.T) {
	runs, reading := readAll(t, `==================== Test output for //kiln:fire_test:
[ RUN      ] Kiln.Fires
[  FAILED  ] Kiln.Fires (0 ms)
//kiln:fire_test                FAILED in 0.1s
//kiln:old_test        (cached) PASSED in 0.1s
//kiln:glaze_test                FLAKY, failed in 1 out of 2 in 0.2s
//kiln:slow_test               TIMEOUT in 60.0s
//kiln:bad_test         FAILED TO BUILD
`)
	got := runnertest.Result{Runs: runs}.Lines()
	slices.Sort(got)
	want := []string{
		"failed //kiln:fire_test inherited kind=assertion", "failed //kiln:slow_test kind=timeout",
		"failed Kiln.Fires kind=assertion",
		"not_run //kiln:old_test", "passed //kiln:glaze_test flaky kind=assertion",
	}
	if !slices.Equal(got, want) || !slices.Contains(reading.Problems, "//kiln:bad_test failed to build") {
		t.Errorf("got %q, %q", got, reading.Problems)
	}
}
