package templates

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

func endingHeadline(view issue.Status) string {
	switch view.Ending {
	case policy.Fixed:
		if view.Revert.Commit != "" {
			return "Closed as fixed, but the fix has since been reverted"
		}
		return "Fixed" + when(len(fixNames(view)) > 0, " by "+series(fixNames(view))) + ", and verified by runs"
	case policy.NoLongerFailing:
		return "No longer failing, as runs show" + when(!hasFix(view.Fix), "; no fix is known")
	case policy.NotReproduced:
		return "Closed because it could not be reproduced: no fix is verified"
	case policy.Stale:
		return "Closed as stale: no fix is verified"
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
		unverified := func(t issue.TestStatus) bool { return !t.Evidence.Ending.Verified() }
		if slices.ContainsFunc(view.Tests, func(t issue.TestStatus) bool { return t.Evidence.Refutation != nil }) {
			return "Closed, but the test still fails after the fix"
		}
		if len(view.Tests) > 0 && !slices.ContainsFunc(view.Tests, unverified) {
			return "Closed, and runs show that it no longer fails"
		}
		return "Closed, but runs have not verified a fix"
	}
}

func fixNames(view issue.Status) []string {
	names := list.NonEmpty(list.Map(view.Tests, func(t issue.TestStatus) string { return fixName(t.Fix) }))
	if len(names) == 0 {
		return list.NonEmpty([]string{fixName(view.Fix)})
	}
	return list.First(names, maxListed)
}

// perTestSentence writes a sentence about each test, as a list if there are several.
func perTestSentence(view issue.Status, say func(issue.TestStatus) string) string {
	if len(view.Tests) == 1 {
		return code(view.Tests[0].Test.ID) + " " + say(view.Tests[0])
	}
	lines := some(view.Tests, maxTests, func(t issue.TestStatus) string { return code(t.Test.ID) + " " + say(t) })
	return when(len(lines) > 0, "\n\n- "+join("\n- ", lines...))
}

// record follows the test as its subject, and says what runs have shown.
func record(test issue.TestStatus) string {
	switch e := test.Evidence; {
	case e.Ending == policy.Gone && test.Missing:
		return "is no longer in the source."
	case e.Ending == policy.Gone:
		return "no longer appears in the reports that list its neighbours."
	case e.Ending.Verified(), e.State == policy.Lifting:
		return sentences(proved(e)+".", remedies(test))
	}
	return sentences(unproved(test.Evidence), remedies(test))
}

// Closing closes an issue, with its evidence.
func Closing(view issue.Status) string {
	quiet := when(view.Ending == policy.Stale || view.Ending == policy.NotReproduced, silence(view))
	moved := when(view.Ending == policy.Duplicate, "Its reports now count there.")
	if moved != "" {
		view.Tests = nil
	}
	return sentences("**"+endingHeadline(view)+".**", quiet, moved, perTestSentence(view, record))
}

// silence says for how long nobody has seen a failure, and names any fix.
func silence(view issue.Status) string {
	var last time.Time
	for _, test := range view.Tests {
		last = clock.Latest(last, test.Evidence.LastSighting)
	}
	since := "for a long time"
	if !last.IsZero() {
		since = "since " + date(last)
	}
	fix := when(fixName(view.Fix) != "", ", and "+fixName(view.Fix)+" was meant to fix it")
	return "No failure has been seen or reported " + since + fix + "."
}

// ClosingOnCommand is for /flaky close: a person's call, beside the evidence there was.
func ClosingOnCommand(view issue.Status, login, as string) string {
	headline := "**Closed" + when(as != "", " as "+code(as)) + " at the request of " + code(login) + ".**"
	return sentences(headline, perTestSentence(view, record))
}

// StaleWarning is the one warning before an unverified close.
func StaleWarning(view issue.Status) string {
	as := either(view.StaleEnding == policy.NotReproduced, "not reproduced", "stale")
	headline := "**This issue will close as " + as + " on " + date(view.StaleAt) + ", with no verified fix.**"
	return paragraphs(
		sentences(headline, silence(view), perTestSentence(view, record)),
		writer{Status: view}.perTest(unnamedPasses)(),
		"If it still fails, say so here. `/flaky hold 90` keeps the issue open for 90 days.",
	)
}

// unnamedPasses is for a test whose green builds could not be counted.
func unnamedPasses(test issue.TestStatus) string {
	step := writer{}.uncounted(test)
	return when(step != "" && test.Evidence.Needed > 0, "For its passes to count, "+step)
}

// Reopening says why an issue is open again.
func Reopening(view issue.Status, action policy.Action) string {
	if action.Test >= len(view.Tests) {
		return "**Reopened.** " + action.Reason
	}
	test := view.Tests[action.Test]
	if c := test.Evidence.Refutation; c != nil && c.URL == action.URL {
		return "**Reopened.** " + code(test.Test.ID) + " still fails with " + fixName(test.Fix) + ". " +
			writer{}.contrasts(test.Evidence)
	}
	despiteFix := test.Evidence.FailedAfterFix && test.Fix.Commit != "" && action.URL != ""
	after := when(despiteFix, ", on a commit that includes "+fixName(test.Fix))
	failed := link("failed again", action.URL) + " on " + date(test.Evidence.LastFailure)
	return "**Reopened.** " + code(test.Test.ID) + " " + failed + after + "."
}

// RemedyFailed says that a merged remedy did not stop the failures.
func RemedyFailed(test issue.TestStatus, action policy.Action) string {
	return fmt.Sprintf("**The %s did not help.** %s %s after it was merged.",
		mark(action.Remedy), code(test.Test.ID), link("failed again", action.URL))
}

// Reminder is the one reminder about an old pin or quarantine.
func Reminder(test issue.TestStatus, action policy.Action) string {
	var since time.Time
	for _, s := range test.Remedies {
		if s.Kind == action.Remedy {
			since = s.Since
		}
	}
	advice := "Fix the test, or accept it with `/flaky close wontfix`."
	if fixStands(test) {
		advice = "A fix has merged since."
	}
	return fmt.Sprintf("**A reminder:** the %s of %s has been in place since %s. %s `/flaky un%s` takes it out.",
		mark(action.Remedy), code(test.Test.ID), date(since), advice, action.Remedy)
}
