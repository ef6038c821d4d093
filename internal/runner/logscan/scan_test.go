package logscan

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

func TestCleanLineTakesPrefixesAndKeepsIndentation(t *testing.T) {
	for _, prefix := range []string{
		"", "2025-02-11T08:14:02.1180342Z ", "\uFEFF2025-02-11T08:14:02Z ##[error]",
		"unit (linux)\tRun tests\t2025-02-11T08:14:02.1Z ", "[2024-09-03T17:22:40.118Z] ", "17:22:40 ", "[04:51:18]\t",
		"[04:51:18]W:\t [Step 2/3] ", "[04:51:18][Step 1/1] ", "\x1b_bk;t=1700000000\a", "45: ", "[04:51:18] 45: ",
		"web_1  | ", "api-1 | ", "[ERROR] ", "Error:  ", "#12 3.456 ", "@shop/web:test: ", "| ",
		"2019-09-17 15:58:06.381228 STDOUT 2012] | ", "2024-01-01T00:00:00.1+01:00 stdout F ",
		"[task 2024-01-01T00:00:00.1Z] ", "\x1b[31m",
	} {
		for _, line := range []string{"--- FAIL: TestA (0.00s)", "  at a.b (c.js:1)"} {
			if got := CleanLine(prefix + line + " "); got != line {
				t.Errorf("%q: got %q", prefix+line, got)
			}
		}
	}
	for _, line := range []string{
		">       assert a == b", "> Task :test FAILED", "[gw0] PASSED a.py::t", "[  FAILED  ] A.B", "  12 | code",
		"1) a spec", "test_a[10m] ok", "Error:      \tNot equal", "Error: no", "0.001 s: case", "FAIL\texample.org/a\t0.1s",
	} {
		if got := CleanLine(line); got != line {
			t.Errorf("%q became %q", line, got)
		}
	}
	for _, line := range []string{"> > FAIL a", "[31mFAIL[0m a", "\uFFFD[1;31mFAIL a", "FAIL\u00a0a"} {
		if got := CleanLine(line); got != "FAIL a" {
			t.Errorf("%q became %q", line, got)
		}
	}
}

// recorder is busy from "begin" to "end".
type recorder struct {
	lines []string
	busy  bool
}

func (r *recorder) Line(line string) bool {
	r.lines, r.busy = append(r.lines, line), line == "begin" || r.busy && line != "end"
	return r.busy
}

func (r *recorder) Close() { r.lines = append(r.lines, "closed") }

func TestScanWakesOnlyWhoIsAsked(t *testing.T) {
	var outer, covered recorder
	runner := func(name string, r *recorder, covers ...string) kit.Runner {
		open := func(kit.Sink) kit.LogReader { return r }
		return kit.Runner{Name: name, Log: kit.LogFormat{Literals: []string{"begin"}, Covers: covers, New: open}}
	}
	long := strings.Repeat("x", MaxLine)
	log := "before\n> begin\n>     quoted\n> >   source\n" + long + long + "tail\nend\nafter\nbegin"
	err := New(runner("outer", &outer, "inner"), runner("inner", &covered)).Scan(strings.NewReader(log), nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"begin", "    quoted", ">   source", long, "end", "begin", "closed"}
	if !slices.Equal(outer.lines, want) || covered.lines != nil {
		t.Errorf("got %.20q and %.20q", outer.lines, covered.lines)
	}
}

func TestLiteralsAgreeWithContains(t *testing.T) {
	testenv.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		groups := rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching(`[abé]{1,4}`), 0, 3), 0, 6).Draw(t, "groups")
		line := rapid.StringMatching(`[abéc]{0,20}`).Draw(t, "line")
		var want uint64
		for i, group := range groups {
			if slices.ContainsFunc(group, func(literal string) bool { return strings.Contains(line, literal) }) {
				want |= 1 << i
			}
		}
		if got := newLiterals(groups).in(line); got != want {
			t.Fatalf("got %b, want %b", got, want)
		}
	})
}

func TestSeedsAreLearntFromFailuresAlone(t *testing.T) {
	for _, c := range []struct {
		outcome flake.Outcome
		output  string
		want    flake.Seed
	}{
		{flake.Failed, "use APP_TEST_SEED=0042 to reproduce.", flake.Seed{Value: "0042", By: "APP_TEST_SEED"}},
		{flake.Failed, "APP_TEST_SEED=-1\nAPP_MODULE_SEED=2", flake.Seed{Value: "-1", By: "APP_TEST_SEED"}},
		{flake.Failed, "RNG_SEED: 0xBEEF", flake.Seed{Value: "0xBEEF", By: "RNG_SEED"}},
		{flake.Passed, "APP_TEST_SEED=1", flake.Seed{}},
		{flake.Failed, "LD_PRELOAD=1 seed=2 SEED = 3 SEED: 4 A_SEED=$(id) B_SEED=1.5 C_SEED=face", flake.Seed{}},
	} {
		var got flake.Run
		tally := NewTally(nil, func(run flake.Run) { got = run })
		tally.Run(flake.Run{Test: flake.Test{Name: "t"}, Outcome: c.outcome}, c.output)
		if got.Seed != c.want || got.Test.ID != "t" || (got.Failure != nil) != (c.outcome == flake.Failed) {
			t.Errorf("%q: got %+v", c.output, got)
		}
	}
}
