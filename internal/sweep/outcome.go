package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

const wasSkipped = "the runner skipped or left out the test"

// runsOf returns the executions of a test, or of its cases, under its own identity.
func runsOf(test flake.Test, runs []flake.Run) []flake.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run flake.Run) bool {
		// CTest says "Passed" of a binary that ran nothing.
		entry := flake.NamingOf(run.Test.Runner).Entries && run.Test.Runner != test.Runner
		return entry && run.Outcome == flake.Passed || !flake.Same(test, run.Test)
	})
}

// seen returns the execution that decides a test's outcome: a failure, else a pass, else a skip.
func (o *observation) seen(test flake.Test) (flake.Run, bool) {
	for _, runs := range [][]flake.Run{runsOf(test, o.reported), runsOf(test, o.logged)} {
		for _, decides := range []func(flake.Run) bool{failed, passed, func(flake.Run) bool { return true }} {
			if i := slices.IndexFunc(runs, decides); i >= 0 {
				return runs[i], true
			}
		}
	}
	return flake.Run{}, false
}

// verdict is what the process showed of the test that the observation is about.
// An exit code alone never makes a pass or a failure.
func (o *observation) verdict(test flake.Test) flake.Run {
	seen, found := o.seen(test)
	run := flake.Run{
		Test: test, Outcome: flake.NotRun, Seed: o.seedOf(test, seen), Scope: o.level.scope(), Source: flake.FromSweep,
		Time: o.began.UTC(), Seconds: o.took.Round(time.Millisecond).Seconds(), Replay: o.replay,
		Recipe: string(o.pace().under),
	}
	// The process ended, by an exit call or worse, while the test was running.
	died := seen.Reason == flake.Unfinished && o.exit.Code != 0
	mayBeTheHang := o.level == alone || !found || died || seen.Outcome == flake.Failed
	switch {
	case o.err != nil:
		run.Reason = o.err.Error()
	case o.hung && mayBeTheHang:
		run.Outcome = flake.Failed
		run.Failure = &flake.Failure{
			Kind: flake.Timeout, Generic: true, Signature: flake.Hang,
			Message: fmt.Sprintf("timed out: still running after %s", o.took.Round(time.Second)),
		}
	case seen.Failed():
		run.Outcome, run.Failure = flake.Failed, seen.Failure
	case died, o.exit.Crash != "" && o.level == alone:
		failure := flake.Describe(o.output + "\n" + cmp.Or(o.exit.Crash, "exit status "+strconv.Itoa(o.exit.Code)))
		if failure.Kind == flake.Assertion {
			failure.Kind = flake.Crash
		}
		run.Outcome, run.Failure = flake.Failed, &failure
	default:
		if run.Reason = o.whyNoPass(test, seen, found); run.Reason == "" {
			run.Outcome = flake.Passed
		}
	}
	return run
}

// whyNoPass says why a test that did not fail cannot count as passed, or "" if it can.
func (o *observation) whyNoPass(test flake.Test, seen flake.Run, found bool) string {
	switch {
	case seen.Passed() && o.skippedEverySubtest(test):
		return "the runner skipped each of its subtests"
	case seen.Passed() && len(o.problems) > 0:
		return "it passed in a run that is not complete" + detail(o.problems[0])
	case seen.Passed():
		return ""
	case o.unclear:
		return "the runner reports a namesake under the same name, and only one of the two failed"
	case found:
		return wasSkipped + detail(seen.Reason)
	}
	return fmt.Sprintf("the runner did not report the test (%s)", o.exit) +
		detail(cmp.Or(lastLines(o.output), strings.Join(o.problems, "; ")))
}

// skippedEverySubtest is true of a Go test that passed with nothing inside it run.
func (o *observation) skippedEverySubtest(test flake.Test) bool {
	inside := slices.DeleteFunc(slices.Clone(o.logged), func(run flake.Run) bool { return flake.Same(test, run.Test) })
	return len(inside) > 0 &&
		!slices.ContainsFunc(inside, func(run flake.Run) bool { return run.Outcome != flake.Skipped })
}

func detail(text string) string {
	if text == "" {
		return ""
	}
	return ": " + text
}

// seedOf returns the seed that the test itself logged, else the one that was set, else the runner's own.
func (o *observation) seedOf(test flake.Test, seen flake.Run) flake.Seed {
	logged := append([]flake.Run{seen}, runsOf(test, o.logged)...)
	for _, run := range logged {
		sameValue := strings.TrimLeft(run.Value, "0") == strings.TrimLeft(o.seed.Value, "0")
		if sameValue && run.By == o.seed.By && o.seed.Value != "" {
			break
		}
		// A logged variable wins, unless it is derived from the seed that was set, as a test's is from its module's.
		if run.Variable() != "" && (run.By == o.seed.By || !o.replay && o.seed.Variable() == "") {
			return run.Seed
		}
	}
	if o.seed.Value != "" {
		return o.seed
	}
	if i := slices.IndexFunc(logged, func(run flake.Run) bool { return run.Value != "" }); i >= 0 {
		return logged[i].Seed
	}
	if len(o.announced) == 1 {
		return o.announced[0].Seed
	}
	return flake.Seed{}
}
