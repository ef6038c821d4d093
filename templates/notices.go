package templates

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/status"
)

func endingHeadline(issue status.Issue) string {
	switch issue.Ending {
	case policy.Fixed:
		if issue.Revert.Commit != "" {
			return "Closed as fixed, but the fix has since been reverted"
		}
		return "Fixed" + when(fixName(issue.Fix) != "", " by "+fixName(issue.Fix)) + ", and verified by runs"
	case policy.NoLongerFailing:
		return "No longer failing, as runs show; no fix is known"
	case policy.Stale:
		return "Closed as stale, and not verified"
	case policy.Gone:
		return "Closed because the test is gone: it was not fixed"
	case policy.Accepted:
		return "Accepted as it is, and not fixed"
	case policy.Duplicate:
		if issue.DuplicateOf == 0 {
			return "Closed as a duplicate"
		}
		return fmt.Sprintf("Duplicate of #%d", issue.DuplicateOf)
	default:
		unverified := func(t status.Test) bool {
			return t.Evidence.Ending != policy.Fixed && t.Evidence.Ending != policy.NoLongerFailing
		}
		if len(issue.Tests) > 0 && !slices.ContainsFunc(issue.Tests, unverified) {
			return "Closed, and runs show that it no longer fails"
		}
		return "Closed, but runs have not verified a fix"
	}
}

// perTestSentence writes a sentence about each test, as a list if there are several.
func perTestSentence(issue status.Issue, say func(status.Test) string) string {
	if len(issue.Tests) == 1 {
		return code(issue.Tests[0].Test.ID) + " " + say(issue.Tests[0])
	}
	lines := some(issue.Tests, maxTests, func(t status.Test) string { return code(t.Test.ID) + " " + say(t) })
	return when(len(lines) > 0, "\n\n- "+join("\n- ", lines...))
}

func record(test status.Test) string {
	e := test.Evidence
	switch e.Ending {
	case policy.Gone:
		if test.Missing {
			return "is no longer in the source."
		}
		return "no longer appears in the reports that list its neighbours."
	case policy.Fixed, policy.NoLongerFailing:
		return when(e.Failures > 0, "had failed "+rate(e.Failures, e.Runs)+", and ") + "has now passed " + streaks(e) +
			fmt.Sprintf(", where %d were needed", e.Needed) +
			when(len(e.Seeds) > 0, "; "+plural(len(e.Seeds), "failing seed")+" passed on replay") + "."
	default:
		return fmt.Sprintf("has %s; %d in a row would verify it.", cleanRuns(e), e.Needed) +
			when(len(test.Stopgaps) > 0, " "+stopgaps(test))
	}
}

func closing(issue status.Issue) string {
	quiet := when(issue.Ending == policy.Stale, "No failure has been seen or reported for a long time"+
		when(hasFix(issue.Fix), " since the fix")+", but there are too few runs to call it fixed.")
	moved := when(issue.Ending == policy.Duplicate, "Its reports now count there.")
	if moved != "" {
		issue.Tests = nil
	}
	return sentences("**"+endingHeadline(issue)+".**", quiet, moved, perTestSentence(issue, record))
}

func closingOnCommand(issue status.Issue, login, as string) string {
	return sentences("**Closed"+when(as != "", " as "+code(as))+" at the request of "+code(login)+".**", perTestSentence(issue, record))
}

func staleWarning(issue status.Issue) string {
	return paragraphs(
		sentences("**This issue will close as stale on "+date(issue.StaleAt)+", unverified.** No failure has been seen or reported lately.", perTestSentence(issue, record)),
		"If it still fails, paste a log. `/flaky hold` keeps the issue open.",
	)
}

func reopening(issue status.Issue, action policy.Action) string {
	if action.Test >= len(issue.Tests) {
		return "**Reopened.** " + action.Reason
	}
	test := issue.Tests[action.Test]
	after := when(test.Evidence.FailedAfterFix && issue.Fix.Commit != "" && action.URL != "", ", on a commit that holds "+fixName(issue.Fix))
	return "**Reopened.** " + code(test.Test.ID) + " " + link("failed again", action.URL) + " on " + date(test.Evidence.LastFailure) + after + "."
}

func remedyFailed(test status.Test, action policy.Action) string {
	return fmt.Sprintf("**The %s did not help.** %s %s after it was merged.", action.Remedy, code(test.Test.ID), link("failed again", action.URL))
}

func reminder(test status.Test, action policy.Action) string {
	var since time.Time
	for _, s := range test.Stopgaps {
		if s.Remedy == action.Remedy {
			since = s.Since
		}
	}
	return fmt.Sprintf("**A reminder:** the %s of %s has been in place since %s, and hides a bug. Fix the test, or accept it with `/flaky close wontfix`.",
		action.Remedy, code(test.Test.ID), date(since))
}
