package junit

import (
	"fmt"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// stops looks for the traces that a run leaves in its report when it stops early.
type stops struct {
	// afterFailure is a problem if the report has a failure. Without one, its cause is an ordinary skip.
	afterFailure Problem
	// lastFailed is true when the last test that GoogleTest started failed.
	lastFailed bool
}

func failedFast(option string) Problem {
	return Problem{"the run stopped at a failure, so some tests did not run; run them without " + option, true}
}

// see takes back the result of a case that never ran, and returns the problem that the case shows, if any.
func (st *stops) see(c *testCase, s *suite, r *Result) Problem {
	switch {
	case c.writer == ginkgo && r.clean() && c.Properties["DryRun"] == "true":
		r.Outcome, r.Reason = flake.NotRun, "it was a dry run"
		return Problem{Text: "the report is of a dry run, in which no test ran"}
	case c.writer == vitest && r.clean() && s.finelyTimed && c.time == "0":
		// Vitest writes a test that it never reached as a pass that took no time.
		r.Outcome, r.Reason = flake.NotRun, "the run stopped before it"
		return failedFast("--bail")
	case r.Outcome == flake.Skipped && ctestCouldNotRun(r.Reason):
		r.Outcome = flake.NotRun
		return Problem{Text: fmt.Sprintf("%.*q could not be run: %s", maxQuoted, c.Name, r.Reason)}
	case r.Outcome == flake.Failed && c.endsOthers():
		text := fmt.Sprintf("the failure of %.*q kept the tests after it from running", maxQuoted, c.Name)
		return Problem{text, c.writer != pytest} // What stops pytest is no test's failure.
	}
	st.seeSkip(c, r.Outcome)
	return Problem{}
}

// seeSkip finds a case that is written as skipped because the runner never reached it.
func (st *stops) seeSkip(c *testCase, outcome flake.Outcome) {
	switch {
	case c.writer == gtest && c.status == "skipped" && neverStarted(c.Properties["@timestamp"]):
		// A suite's set-up can skip its tests in the same way, but then others run after the failure.
		if st.lastFailed {
			st.afterFailure = failedFast("--gtest_fail_fast")
		}
	case c.writer == gtest && c.status != "suppressed":
		st.afterFailure, st.lastFailed = Problem{}, outcome == flake.Failed
	case c.writer == playwright && outcome == flake.Skipped && !c.hasProperty("skip") && !c.hasProperty("fixme"):
		st.afterFailure = failedFast("-x, --max-failures or serial mode")
	}
}

func (c *testCase) hasProperty(name string) bool {
	_, has := c.Properties[name]
	return has
}

// neverStarted is true of the start of Unix time, in any zone.
func neverStarted(timestamp string) bool {
	return strings.HasPrefix(timestamp, "1970-01-01") || strings.HasPrefix(timestamp, "1969-12-31")
}

// ctestCouldNotRun knows the tests that CTest fails a run for, but writes as skipped.
func ctestCouldNotRun(reason string) bool {
	return reason == "Unable to find executable" || reason == "Required Files Missing" ||
		reason == "Fixture dependency failed"
}

// endsOthers is true of a failure after which the runner leaves out other tests.
func (c *testCase) endsOthers() bool {
	switch c.writer {
	case pytest:
		return c.message == "collection failure" || c.message == "internal error"
	case goTest:
		return c.crashed || c.message == "No test result found"
	case ginkgo:
		return c.status == "aborted"
	default:
		// Mocha gives up on the rest of a suite when a hook fails.
		has := func(hook string) bool { return strings.Contains(c.Name, hook) }
		return c.crashed || has(`"before all" hook`) || has(`"before each" hook`) || has(`"after each" hook`)
	}
}

// suiteStop reads what Ginkgo says of a suite as a whole.
func suiteStop(s *suite) Problem {
	switch reason := s.Properties["SpecialSuiteFailureReason"]; {
	case s.writer != ginkgo || s.Properties["SuiteSucceeded"] != "false":
	case reason != "":
		return Problem{Text: fmt.Sprintf("%s failed outside its tests: %.*s", s.title(), maxQuoted, reason)}
	case s.Properties["FailFast"] == "true":
		return failedFast("--fail-fast")
	}
	return Problem{}
}
