package templates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/issue"
)

// KnownFlakes is the one comment on a pull request whose checks hit flaky tests.
func KnownFlakes(check issue.Check) string {
	tests, unexplained := check.Failed, check.Unexplained
	if len(tests) == 0 && !unexplained {
		return "The checks that hit known flaky tests have since passed."
	}
	isNew := func(t issue.FailedTest) bool { return !t.Familiar && !t.Unclear }
	lines := some(tests, maxTests, failedTest)
	if unexplained {
		lines = append(lines, "A job failed with no failed test in its output.")
	}
	list := "- " + strings.Join(lines, "\n- ")
	rerun := when(check.CanRerun, "`/flaky rerun` re-runs the failed jobs, with no push.")
	switch {
	case slices.ContainsFunc(tests, func(t issue.FailedTest) bool { return t.Issue != 0 && t.Attempts > 0 }):
		return paragraphs("**Your change is the likely cause of a failure here.**", list)
	case unexplained || slices.ContainsFunc(tests, isNew):
		return paragraphs("**Not every failure here is a known flake.**", list)
	case slices.ContainsFunc(tests, func(t issue.FailedTest) bool { return t.Unclear }):
		return paragraphs("**Each failed test here is flaky, but your change may have broken it too.**", list, rerun)
	}
	return paragraphs("**Every failed test here is a known flake.**", list, rerun)
}

func failedTest(t issue.FailedTest) string {
	switch name := code(t.ID); {
	case t.Issue == 0:
		return name + " is not known to be flaky."
	case t.Attempts > 0:
		return fmt.Sprintf("%s is flaky (#%d), but it has failed here %d times in a row.%s", name, t.Issue, t.Attempts,
			when(t.Runs > 0, " On the default branch it failed "+rate(t.Failures, t.Runs)+"."))
	case t.Familiar:
		return fmt.Sprintf("%s failed as it does in #%d.", name, t.Issue)
	case t.Unclear:
		return fmt.Sprintf("%s is flaky (#%d), but only a re-run can tell if this is that failure: %s",
			name, t.Issue, code(t.Message))
	default:
		return fmt.Sprintf("%s is flaky (#%d), but **this failure is new**: %s", name, t.Issue, code(t.Message))
	}
}
