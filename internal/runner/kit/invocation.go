package kit

import (
	"cmp"
	"fmt"

	"github.com/flaketender/flaketender/internal/flake"
)

// Invocation collects one run of a runner from its log, and then the next. A
// reader only recognises lines; whether the run was whole is decided here.
type Invocation struct {
	Batch
	Runner string
	// Part says which of several invocations this is, as a Go package does.
	Part string
	// Seed goes to every run that has none of its own.
	Seed flake.Seed
	// Size is how many tests ran together, if the log says. It gives each run its scope.
	Size int

	sink Sink
	// started is true once totals are owed, and stopped once the log showed why tests were left out.
	started, stopped bool
	// troubled is true after a problem, which may be among the failures that the totals count.
	troubled bool
	failures int
}

// Follower is an Invocation for a runner that prints no end to a failure's text, so lines are followed up to a limit.
type Follower struct {
	*Invocation
	// Open takes the lines of the failure being read. It may be nil.
	Open *Entry
	// Budget counts down the lines still to follow.
	Budget int
}

// Busy spends a line of the budget. Once that is used up, it is false and no failure is open.
func (f *Follower) Busy() bool {
	if f.Budget == 0 {
		f.Open = nil
		return false
	}
	f.Budget--
	return true
}

// Totals is what a runner says at the end of an invocation. A count that it does not give is 0.
type Totals struct {
	// Outcome is NotRun if no test ran.
	Outcome flake.Outcome
	Failed  int
	// Named is how many of those the log named, for a runner that counts some runs more than once.
	Named int
	// Planned is how many tests were to run, and Ran how many came to an end, skips included.
	Planned, Ran int
	// Mend says how to have them all run.
	Mend string
}

// Counted returns the totals of an invocation in which so many tests ran, and so many failed.
func Counted(ran, failed int) Totals {
	switch {
	case failed > 0:
		return Totals{Outcome: flake.Failed, Failed: failed}
	case ran > 0:
		return Totals{Outcome: flake.Passed}
	}
	return Totals{Outcome: flake.NotRun}
}

// NewInvocation returns a collector that reports to sink.
func NewInvocation(sink Sink, runner string) *Invocation {
	in := &Invocation{sink: sink, Runner: runner}
	in.Report = in.report
	return in
}

func (in *Invocation) report(run flake.Run, output string) {
	// A wrapper's own entry, such as a Bazel target, has no runner.
	if run.Test.Wrapper != in.Runner {
		run.Test.Runner = cmp.Or(run.Test.Runner, in.Runner)
	}
	if run.Value == "" {
		run.Seed = in.Seed
	}
	switch {
	case in.Size == 1:
		run.Scope = flake.Alone
	case in.Size > 1:
		run.Scope = flake.Suite
	}
	if in.started = true; run.Outcome == flake.Failed {
		in.failures++
	}
	in.sink.Run(run, output)
}

// Start notes a line that only a running runner prints. Its totals must follow, as they must any run or seed.
func (in *Invocation) Start() { in.started = true }

// Started reports whether anything of this invocation has been seen.
func (in *Invocation) Started() bool { return in.started || len(in.entries) > 0 }

// Problem reports trouble outside the tests, such as a broken build.
func (in *Invocation) Problem(text string) {
	in.troubled = true
	in.sink.Problem(text)
}

// SkipInstead is the mend for a test whose failure ends the run.
const SkipInstead = "fix the test, or quarantine it in mode skip"

// Stop reports that a failed test kept others from running.
func (in *Invocation) Stop(why, mend string) {
	in.stopped = true
	in.sink.Stop(in.name() + " stopped before its last test: " + why + "; " + mend)
}

// Reseed reports the runs so far under their seed, and goes on under another.
func (in *Invocation) Reseed(seed flake.Seed) {
	if in.Seed.Value != "" && in.Seed != seed {
		in.Release()
		in.announce(flake.NotRun)
	}
	in.Seed = seed
}

// FailedUnder reports a seed that failed outside any test.
func (in *Invocation) FailedUnder(runner string, seed flake.Seed) {
	in.sink.Seed(runner, seed, flake.Failed)
}

// Finish ends an invocation at its totals, which must agree with what the log named.
func (in *Invocation) Finish(totals Totals) {
	in.Release()
	named := max(totals.Named, in.failures+in.repeats)
	switch {
	case in.troubled:
	case totals.Failed > named:
		in.sink.Gap(fmt.Sprintf("%s counts more failures than its output names (%d against %d); "+
			"keep all of its output, or give a JUnit report", in.Runner, totals.Failed, named))
	case totals.Ran >= totals.Planned, in.stopped:
	case totals.Outcome == flake.Failed:
		in.Stop(fmt.Sprintf("only %d of %d ran", totals.Ran, totals.Planned), totals.Mend)
	default:
		in.Problem(fmt.Sprintf("%s ended after %d of its %d tests", in.Runner, totals.Ran, totals.Planned))
	}
	in.sink.Finished()
	in.announce(totals.Outcome)
	in.Discard()
}

// Cached reports that a package was not run again.
func (in *Invocation) Cached(pkg string) { in.sink.Cached(pkg) }

// Close ends an invocation whose totals never came.
func (in *Invocation) Close() {
	in.Release()
	if !in.stopped && (in.started || in.Seed.Value != "") {
		in.sink.Gap("the output of " + in.name() + " is cut off before its totals")
	}
	in.announce(flake.NotRun)
	in.Discard()
}

// End is Finish if there are totals, and otherwise Close.
func (in *Invocation) End(totals *Totals) {
	if totals == nil {
		in.Close()
		return
	}
	in.Finish(*totals)
}

func (in *Invocation) name() string {
	if in.Part == "" {
		return in.Runner
	}
	return in.Runner + " (" + in.Part + ")"
}

func (in *Invocation) announce(outcome flake.Outcome) {
	if in.failures > 0 {
		outcome = flake.Failed
	}
	if in.Seed.Value != "" {
		in.sink.Seed(in.Runner, in.Seed, outcome)
	}
}

// Discard forgets the invocation, as when the lines turn out to be another runner's.
func (in *Invocation) Discard() {
	batch := Batch{Report: in.Report, Settle: in.Settle, KeepPasses: in.KeepPasses}
	*in = Invocation{Batch: batch, Runner: in.Runner, sink: in.sink}
}
