package kit

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
)

// LogFormat is how to read a runner's console output.
type LogFormat struct {
	// Literals wake the reader: while it is not busy, it sees only lines that
	// hold one of them. Keep them specific, since they decide the speed.
	Literals []string
	// Owns, if set, is asked about each line while the reader is busy. A line
	// that it owns wakes no other reader, and so is not searched for Literals.
	Owns func(line string) bool
	// Covers names the runners whose output this reader reads too, as a wrapper
	// does. When both are in use, their own readers stay asleep.
	Covers []string
	// ReportSeed, if set, returns the seed that the runner's JUnit report records for a case.
	ReportSeed func(junit.Case) flake.Seed
	// FailFast lists the runner's options for stopping at a failure, where a log or a report may not show their effect.
	FailFast []FailFast
	// FailedExit, if set, is true of the exit codes besides 1 by which the runner says only that so many tests failed.
	FailedExit func(code, failures int) bool
	// OwnFailure, if set, says how a test with a failed subtest may have failed by itself too, or returns "".
	OwnFailure func(p Project, parent flake.Test, printed string) string
	// ShowsGroups is set if only the log, and no report, shows that a group of tests failed. It says how to get one.
	ShowsGroups string
	// New starts reading one log.
	New func(Sink) LogReader
}

// NumberedLiterals adds those that wake a reader on "1) title", however far down a paste starts.
func NumberedLiterals(more ...string) []string {
	return append(more, "0) ", "1) ", "2) ", "3) ", "4) ", "5) ", "6) ", "7) ", "8) ", "9) ")
}

// Exits returns a FailedExit for a runner that has fixed codes.
func Exits(codes ...int) func(code, failures int) bool {
	return func(code, _ int) bool { return slices.Contains(codes, code) }
}

// LogReader is the state of one log. It must hold a bounded amount of text.
type LogReader interface {
	// Line takes one line, free of timestamps, job prefixes and ANSI codes.
	// Indentation may have been lost in pasting. Returning true asks for the
	// next line too, whatever it holds.
	Line(line string) (busy bool)
	// Close reports what is still pending, as in a log that was cut off.
	Close()
}

// Sink takes what a reader finds, which reaches it through an Invocation.
type Sink interface {
	// Run reports one execution, once, however often the log mentions it. It
	// needs Test (with Runner), Outcome, and any Seed and Seconds. For a
	// failure, output is its text: the Failure and any project seed variable
	// are worked out from it.
	Run(run flake.Run, output string)
	// Seed reports a seed that the runner announced, with the outcome of that
	// whole invocation (NotRun if the log does not show it). It matters when a
	// pasted log shows a seed but no test.
	Seed(runner string, seed flake.Seed, outcome flake.Outcome)
	// Problem reports what keeps a log from being all green, apart from a
	// failed test: a broken build, a collection error, no tests found.
	Problem(text string)
	// Stop reports the problem that a failed test kept others from running.
	Stop(text string)
	// Gap reports the problem that the output does not show the whole run, which a report of it may.
	Gap(text string)
	// FailFast reports that the log repeats a command under which a runner stops at a failure.
	FailFast(runner string, option Option)
	// Finished reports that a runner printed its totals.
	Finished()
	// Cached reports that it showed an earlier run's result in place of running a package.
	Cached(pkg string)
}
