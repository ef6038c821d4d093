package junit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// tallied reads a report as counts of passed, failed, flaky and other cases, and its problems.
func tallied(report string) (counts, problems string) {
	var passed, failed, flaky, other int
	found, _ := Read(strings.NewReader(report), Known, func(r Result) {
		switch {
		case r.clean():
			passed++
		case red(r):
			failed++
		case r.Flaky:
			flaky++
		default:
			other++
		}
	})
	return fmt.Sprint(passed, failed, flaky, other), strings.Join(texts(found), "\n")
}

type reading struct{ counts, problem string }

func (want reading) check(t *testing.T, name, report string) {
	t.Helper()
	counts, problems := tallied(report)
	if counts != want.counts || !strings.Contains(problems, want.problem) || want.problem == "" && problems != "" {
		t.Errorf("%s: got %s and %q, want %+v", name, counts, problems, want)
	}
}

// The runners wrote these. Only the text of failures and output is left out.
func TestRealReports(t *testing.T) {
	want := map[string]reading{
		"ctest-missing-program":   {"2 1 0 1", `"gone" could not be run`},
		"ginkgo-abort":            {"1 1 0 4", "kept the tests after it from running"},
		"ginkgo-dry-run":          {"0 0 0 6", "dry run"},
		"ginkgo-fail-fast":        {"1 1 0 4", "without --fail-fast"},
		"ginkgo-interrupted":      {"1 1 0 4", "Interrupted by User"},
		"ginkgo-retry":            {"3 1 1 1", ""},
		"gotestsum-count":         {"3 1 0 0", ""},
		"gotestsum-exit":          {"1 1 0 0", "kept the tests after it from running"},
		"gotestsum-rerun":         {"3 3 3 0", ""},
		"gtest":                   {"1 1 0 3", ""},
		"gtest-fail-fast":         {"0 1 0 4", "without --gtest_fail_fast"},
		"jest":                    {"4 4 0 1", ""},
		"mocha-hooks":             {"3 5 0 1", "kept the tests after it from running"},
		"node":                    {"4 3 0 1", ""},
		"phpunit":                 {"3 2 0 2", ""},
		"playwright-fail-fast":    {"2 1 0 1", "without -x"},
		"playwright-retry":        {"2 1 1 0", ""},
		"pytest-collected-twice":  {"4 0 0 0", ""},
		"pytest-collection-error": {"0 1 0 0", "kept the tests after it from running"},
		"pytest-interrupted":      {"1 0 0 0", "interrupted"},
		"pytest-rerun-subtests":   {"1 0 1 0", ""},
		"pytest-rerun-xdist":      {"1 1 3 0", ""},
		"pytest-subtests":         {"4 10 0 3", ""},
		"rspec":                   {"1 1 0 1", ""},
		"vitest":                  {"3 4 0 3", ""},
		"vitest-bail":             {"0 1 0 7", "without --bail"},
	}
	for name, reading := range want {
		report, err := os.ReadFile(filepath.Join("testdata", name+".xml"))
		if err != nil {
			t.Fatal(err)
		}
		reading.check(t, name, string(report))
	}
}

const (
	passA = `<testcase name="a"/>`
	failA = `<testcase name="a"><failure/></testcase>`
	passB = `<testcase name="b"/>`
)

func suiteOf(attributes string, content ...string) string {
	return "<testsuite " + attributes + ">" + strings.Join(content, "") + "</testsuite>"
}

func TestTotals(t *testing.T) {
	root := func(attributes, content string) string {
		return "<testsuites " + attributes + ">" + content + "</testsuites>"
	}
	const goVersion = `<properties><property name="go.version" value="go1"/></properties>`
	for name, c := range map[string]struct {
		report string
		want   reading
	}{
		"a counted failure":      {suiteOf(`tests="2" failures="1"`, failA, passA), reading{"1 1 0 0", ""}},
		"counted as one test":    {suiteOf(`tests="1" failures="1"`, failA, passA), reading{"1 1 0 0", ""}},
		"a forgiven failure":     {suiteOf(`tests="1" failures="0"`, failA, failA, passA), reading{"0 0 1 0", ""}},
		"a failure after a pass": {suiteOf(`tests="1" failures="1"`, passA, failA), reading{"1 1 0 0", ""}},
		"clean namesakes":        {suiteOf(`tests="3"`, passA, passA, passB), reading{"3 0 0 0", ""}},
		"hidden attempts":        {suiteOf(`tests="2"`, passA, passA, passB), reading{"1 0 1 0", ""}},
		"as many subtests as reruns": {
			suiteOf(`name="pytest" tests="3"`, passA, passA, passB), reading{"1 0 1 0", ""},
		},
		"a Go namesake": {
			suiteOf(`tests="3" failures="1"`, goVersion, failA, passA, passB), reading{"2 1 0 0", ""},
		},
		"a missing case": {suiteOf(`tests="2"`, passA), reading{"1 0 0 0", "counts 2 tests but lists 1"}},
		"a missing suite": {
			root(`tests="2"`, suiteOf(`tests="1"`, passA)), reading{"1 0 0 0", "the report counts 2 tests"},
		},
		"errors beside a failure": {
			root("", suiteOf(`failures="1"`, failA)+suiteOf(`name="S" tests="4" errors="4"`)),
			reading{"0 1 0 0", `"S" counts 4 failures`},
		},
		"an error of the root": {
			root(`failures="1" errors="1"`, suiteOf(`failures="1"`, failA)), reading{"0 1 0 0", "counts 2 failures but lists 1"},
		},
		"a failure in a comment": {root("", passA+"<!-- fail 1 -->"), reading{"1 0 0 0", "counts 1 failures"}},
		"skips left out":         {root(`tests="3"`, suiteOf(`tests="3" skipped="2"`, passA)), reading{"1 0 0 0", ""}},
		"assertions": {
			root(`tests="9"`, suiteOf(`tests="9" hostname="tbd"`, passA)), reading{"1 0 0 0", ""},
		},
		"attempts": {
			suiteOf(`tests="3" failures="2"`, `<testcase name="a"><flakyFailure/><flakyError/></testcase>`),
			reading{"0 0 1 0", ""},
		},
		"a case in a case": {suiteOf("", `<testcase name="t">`+failA+passB+`</testcase>`), reading{"1 2 0 0", ""}},
		"printed markup": {
			suiteOf("", `<testcase name="t"><system-out>`+failA+`</system-out></testcase>`), reading{"1 0 0 0", ""},
		},
		"odd statuses": {
			suiteOf("", `<testcase name="a" status="broken"/><testcase name="b" status="run" result="Error"/>`),
			reading{"0 2 0 0", ""},
		},
		"an unknown status": {
			suiteOf("", `<testcase name="a" status="wobbly"/>`), reading{"0 0 0 1", "unknown status"},
		},
		"cancelled": {
			suiteOf("", `<testcase name="a" result="cancelled"/>`), reading{"0 0 0 1", "was cancelled"},
		},
		"cut in a failure": {`<testsuite>` + passA + passB + `<testcase name="a"><failure>no`, reading{"1 1 0 1", ""}},
		"cut in a case":    {`<testsuite>` + passA + passB + `<testcase name="a"><fail`, reading{"1 0 0 1", ""}},
	} {
		c.want.check(t, name, c.report)
	}
}

func TestAttemptsTooFarApartAreAProblem(t *testing.T) {
	const between = maxRecentBytes / caseOverhead
	var cases strings.Builder
	for i := range between {
		fmt.Fprintf(&cases, `<testcase name="t%d"/>`, i)
	}
	report := suiteOf(fmt.Sprintf(`name="pytest" tests="%d"`, between+1), passA, cases.String(), passA)
	reading{fmt.Sprint(between+2, 0, 0, 0), "some passes are attempts"}.check(t, "far apart", report)
}

func TestAFailureThatTheTotalsCountIsNeverARetry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cases := rapid.SliceOf(rapid.SampledFrom([]string{passA, failA, passB})).Draw(t, "cases")
		failures := strings.Count(strings.Join(cases, ""), "<failure")
		name := rapid.SampledFrom([]string{"", "rspec", "pytest"}).Draw(t, "name")
		totals := fmt.Sprintf(`name=%q tests="%d" failures="%d"`, name, len(cases), failures)
		counts, problems := tallied(suiteOf(totals, cases...))
		if strings.Fields(counts)[1] != fmt.Sprint(failures) || problems != "" {
			t.Fatalf("got %s and %q, want %d failed", counts, problems, failures)
		}
	})
}

func TestPytestsRerunsAreNoPassesWhereverTheReportIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var cases, want []string
		reruns, failures := rapid.SliceOfN(rapid.IntRange(0, 2), 1, 4).Draw(t, "reruns"), 0
		for i, n := range reruns {
			name, last := fmt.Sprint("t", i), "/>"
			if rapid.Bool().Draw(t, "fails") {
				last = "><failure>no</failure></testcase>"
				failures++
			} else if n == 0 {
				want = append(want, name)
			}
			cases = append(cases, strings.Repeat(`<testcase name="`+name+`"/>`, n), `<testcase name="`+name+`"`+last)
		}
		whole := suiteOf(fmt.Sprintf(`name="pytest" tests="%d" failures="%d"`, len(reruns), failures), cases...)
		passes := func(report string) (names []string) {
			_, _ = Read(strings.NewReader(report), Known, func(r Result) {
				if r.clean() {
					names = append(names, r.Name)
				}
			})
			return names
		}
		if diff := cmp.Diff(want, passes(whole)); diff != "" {
			t.Fatal(diff)
		}
		cut := whole[:rapid.IntRange(0, len(whole)).Draw(t, "cut")]
		if got := passes(cut); slices.ContainsFunc(got, func(name string) bool { return !slices.Contains(want, name) }) {
			t.Fatalf("%s passes %q", cut, got)
		}
	})
}
