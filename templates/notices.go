package templates

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

func endingHeadline(view issue.Status) string {
	switch view.Ending {
	case policy.Fixed:
		if view.Revert.Commit != "" {
			return "Closed as fixed, but the fix has since been reverted"
		}
		return "Fixed" + when(fixName(view.Fix) != "", " by "+fixName(view.Fix)) + ", and verified by runs"
	case policy.NoLongerFailing:
		return "No longer failing, as runs show; no fix is known"
	case policy.Stale:
		return "Closed as stale, and not verified"
	case policy.Gone:
		return "Closed because the test is gone: it was not fixed"
	case policy.Accepted:
		return "Accepted as it is, and not fixed"
	case policy.Duplicate:
		if view.DuplicateOf == 0 {
			return "Closed as a duplicate"
		}
		return fmt.Sprintf("Duplicate of #%d", view.DuplicateOf)
	default:
		unverified := func(t issue.TestStatus) bool {
			return t.Evidence.Ending != policy.Fixed && t.Evidence.Ending != policy.NoLongerFailing
		}
		if len(view.Tests) > 0 && !slices.ContainsFunc(view.Tests, unverified) {
			return "Closed, and runs show that it no longer fails"
		}
		return "Closed, but runs have not verified a fix"
	}
}

// perTestSentence writes a sentence about each test, as a list if there are several.
func perTestSentence(view issue.Status, say func(issue.TestStatus) string) string {
	if len(view.Tests) == 1 {
		return code(view.Tests[0].Test.ID) + " " + say(view.Tests[0])
	}
	lines := some(view.Tests, maxTests, func(t issue.TestStatus) string { return code(t.Test.ID) + " " + say(t) })
	return when(len(lines) > 0, "\n\n- "+join("\n- ", lines...))
}

func record(test issue.TestStatus) string {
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
			when(len(test.Remedies) > 0, " "+remedies(test))
	}
}

// Closing closes an issue, with its evidence.
func Closing(view issue.Status) string {
	quiet := when(view.Ending == policy.Stale, "No failure has been seen or reported for a long time"+
		when(hasFix(view.Fix), " since the fix")+", but there are too few runs to call it fixed.")
	moved := when(view.Ending == policy.Duplicate, "Its reports now count there.")
	if moved != "" {
		view.Tests = nil
	}
	return sentences("**"+endingHeadline(view)+".**", quiet, moved, perTestSentence(view, record))
}

// ClosingOnCommand is for /flaky close: a person's call, beside the evidence there was.
func ClosingOnCommand(view issue.Status, login, as string) string {
	headline := "**Closed" + when(as != "", " as "+code(as)) + " at the request of " + code(login) + ".**"
	return sentences(headline, perTestSentence(view, record))
}

// StaleWarning is the one warning before an unverified close.
func StaleWarning(view issue.Status) string {
	headline := "**This issue will close as stale on " + date(view.StaleAt) + ", unverified.**"
	return paragraphs(
		sentences(headline, "No failure has been seen or reported lately.", perTestSentence(view, record)),
		"If it still fails, paste a log. `/flaky hold` keeps the issue open.",
	)
}

// Reopening says why an issue is open again.
func Reopening(view issue.Status, action policy.Action) string {
	if action.Test >= len(view.Tests) {
		return "**Reopened.** " + action.Reason
	}
	test := view.Tests[action.Test]
	despiteFix := test.Evidence.FailedAfterFix && view.Fix.Commit != "" && action.URL != ""
	after := when(despiteFix, ", on a commit that holds "+fixName(view.Fix))
	failed := link("failed again", action.URL) + " on " + date(test.Evidence.LastFailure)
	return "**Reopened.** " + code(test.Test.ID) + " " + failed + after + "."
}

// RemedyFailed says that a merged remedy did not stop the failures.
func RemedyFailed(test issue.TestStatus, action policy.Action) string {
	return fmt.Sprintf("**The %s did not help.** %s %s after it was merged.",
		action.Remedy, code(test.Test.ID), link("failed again", action.URL))
}

// Reminder is the one reminder about an old pin or quarantine.
func Reminder(test issue.TestStatus, action policy.Action) string {
	var since time.Time
	for _, s := range test.Remedies {
		if s.Kind == action.Remedy {
			since = s.Since
		}
	}
	return fmt.Sprintf("**A reminder:** the %s of %s has been in place since %s, and hides a bug. "+
		"Fix the test, or accept it with `/flaky close wontfix`.",
		action.Remedy, code(test.Test.ID), date(since))
}
