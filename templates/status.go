package templates

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/redact"
)

const (
	// More than openTests get a table of up to maxRows, and the first maxTests of them are told of in folds.
	openTests = 3
	maxTests  = 20
	maxRows   = 50
	maxPosted = 3
)

// Status writes the status comment. Shape is the same text with its running
// counts hidden, so that a caller can tell news from a change of counts alone.
func Status(view issue.Status) (text, shape string) {
	return writer{Status: view}.comment(), writer{Status: view, hideCounts: true}.comment()
}

type writer struct {
	issue.Status
	hideCounts bool
}

// running marks text that changes with every build. A date never is, since one that is out of date is early.
func (w writer) running(text string) string {
	if w.hideCounts && text != "" {
		return "…"
	}
	return text
}

// comment drops whole tests until it fits, so that no fence or fold is ever cut.
func (w writer) comment() string {
	open := w.State != policy.Closed
	for rows := min(len(w.Tests), maxRows); ; rows -= (rows + 3) / 4 {
		told := w.Tests[:min(rows, maxTests)]
		text := paragraphs(
			w.verdict(), w.tests(rows), w.failures(w.Failures), w.history(), w.next(),
			details("Evidence"+when(open, ", and what it takes to close"), w.eachTest(told, w.evidence)),
			details(either(open, "More commands, and advice", "Commands"), w.more(told)),
			w.footer(),
		)
		if len(text) <= maxBody || rows == 0 {
			return text + "\n"
		}
	}
}

// tests says what is wrong, and how to see it.
func (w writer) tests(rows int) string {
	tabled := len(w.Tests) > min(openTests, rows)
	parts := []string{when(tabled, w.table(rows))}
	for _, t := range w.Tests[:rows] {
		if w.unfolded(t) {
			parts = append(parts, w.summary(t), w.howToSee(t))
		} else if !tabled {
			parts = append(parts, w.summary(t))
		}
	}
	return paragraphs(parts...)
}

// unfolded is true of a test whose command is in sight: each that still fails, or under a table the first.
func (w writer) unfolded(test issue.TestStatus) bool {
	failing := list.Filter(w.Tests, func(t issue.TestStatus) bool { return !w.over(t) })
	if len(w.Tests) > openTests {
		failing = list.First(slices.Concat(list.Filter(failing, hasCommand), failing), 1)
	}
	return slices.ContainsFunc(failing, func(t issue.TestStatus) bool { return t.Test.ID == test.Test.ID })
}

// over is true of a test that nobody need work on.
func (w writer) over(test issue.TestStatus) bool {
	return w.State == policy.Closed || test.Evidence.Ending != "" || test.Evidence.State == policy.Lifting
}

// eachTest puts what there is to say of each test under its name, if there are several.
func (w writer) eachTest(tests []issue.TestStatus, say func(issue.TestStatus) string) string {
	return paragraphs(list.Map(tests, func(t issue.TestStatus) string {
		text := say(t)
		return when(text != "", paragraphs(when(len(w.Tests) > 1, "**Test** "+code(t.Test.ID)), text))
	})...)
}

func (w writer) table(rows int) string {
	lines := []string{"| Test | State | Fails with |", "|---|---|---|"}
	for _, t := range w.Tests[:rows] {
		lines = append(lines, row(code(t.Test.ID), standing(t), code(clip(mainFailure(t).Message, maxCell))))
	}
	rest := len(w.Tests) - rows
	return paragraphs(strings.Join(lines, "\n"), when(rest > 0, plural(rest, "more test")+" did not fit here."),
		when(rows > maxTests, "`/flaky repro test=ID` gives the command for any of them."))
}

func (w writer) verdict() string {
	switch {
	case w.State == policy.Closed:
		return "**" + endingHeadline(w.Status) + ".**"
	case len(w.Tests) == 0:
		return "**A test is reported to fail now and then, but it is not clear which.**"
	case len(w.Tests) == 1:
		return "**" + headline(w.Tests[0]) + ".**"
	case !w.anyTest(func(t issue.TestStatus) bool { return standing(t) != onlyReported }):
		return fmt.Sprintf("**%d tests are reported to fail now and then.**", len(w.Tests))
	}
	tally := list.Map(w.standings(), func(state string) string {
		alike := list.Filter(w.Tests, func(t issue.TestStatus) bool { return standing(t) == state })
		return either(len(alike) == len(w.Tests), "each", strconv.Itoa(len(alike))) + " " + state
	})
	return fmt.Sprintf("**%d flaky tests: %s.**", len(w.Tests), series(tally))
}

func (w writer) standings() []string { return list.Distinct(list.Map(w.Tests, standing)) }

// headline says what is wrong with an open issue's only test.
func headline(t issue.TestStatus) string {
	remains := either(fixStands(t), "; its fix is not yet verified", "; the bug remains")
	switch t.Evidence.State {
	case policy.Broken:
		return "This test is broken, not flaky: it fails every time"
	case policy.Pinned:
		return "This flaky test has a pinned seed" + remains
	case policy.Quarantined:
		return "This flaky test is " + quarantined(t) + remains
	case policy.Lifting:
		return "This test no longer fails, so its " + marks(t) + " can come out"
	case policy.Verifying:
		return either(fixStands(t), "This flaky test has a fix that is not yet verified",
			"This flaky test has stopped failing, with no known fix")
	}
	switch {
	case t.Evidence.FailedAfterFix:
		return "This flaky test still fails after the fix"
	case t.Evidence.State == policy.Failing:
		return "This test is flaky: runs confirm that it fails now and then"
	}
	return "This test is reported to fail now and then"
}

// standing is the headline of one test among several.
func standing(t issue.TestStatus) string {
	switch e := t.Evidence; {
	case e.Ending == policy.Fixed:
		return "fixed"
	case e.Ending == policy.Gone:
		return "gone"
	case e.Ending == policy.NoLongerFailing, e.State == policy.Lifting:
		return "no longer failing"
	case e.State == policy.Broken:
		return "failing every time"
	case e.State == policy.Pinned:
		return "on a pinned seed"
	case e.State == policy.Quarantined:
		return quarantined(t)
	case e.State == policy.Verifying:
		return either(fixStands(t), "with a fix to verify", "quiet with no known fix")
	case e.FailedAfterFix:
		return "still failing after a fix"
	}
	return either(t.Evidence.State == policy.Failing, "confirmed by runs", onlyReported)
}

const onlyReported = "reported"

func quarantined(t issue.TestStatus) string {
	return "quarantined " + either(slices.ContainsFunc(t.Remedies, isGate), "(failures ignored)", "(skipped)")
}

// mark is what people call a pin or a quarantine.
func mark(kind flake.Remedy) string { return either(kind == flake.Pin, "pinned seed", "quarantine") }

func marks(t issue.TestStatus) string {
	return series(list.Map(t.Remedies, func(r policy.Remedy) string { return mark(r.Kind) }))
}

func fixStands(t issue.TestStatus) bool {
	return hasFix(t.Fix) && !t.Fix.Reverted && !t.Evidence.FailedAfterFix
}

func (w writer) anyTest(is func(issue.TestStatus) bool) bool { return slices.ContainsFunc(w.Tests, is) }

func (w writer) allFixed() bool {
	return hasFix(w.Fix) && !w.anyTest(func(t issue.TestStatus) bool { return !hasFix(t.Fix) })
}

func hasFix(fix policy.Fix) bool { return !fix.At.IsZero() }

// fixName names a fix. Only a pull request that was seen to merge gets a live reference.
func fixName(fix policy.Fix) string {
	const shortCommit = 7
	switch {
	case fix.PR != 0 && fix.Commit != "":
		return "#" + strconv.Itoa(fix.PR)
	case fix.PR != 0:
		return quoted(fix.PR)
	default:
		return code(fix.Commit[:min(shortCommit, len(fix.Commit))])
	}
}

// quoted names an issue or pull request without leaving a backlink on it.
func quoted(number int) string { return code("#" + strconv.Itoa(number)) }

// history is the line about fixes, suspects and holds.
func (w writer) history() string {
	var fix string
	switch {
	case w.Revert.Commit != "":
		fix = "**Fix:** reverted by " + fixName(w.Revert) + " on " + date(w.Revert.At) + "."
	case w.Fix.Commit != "" && (len(w.Tests) > 1 || w.Ending == policy.Fixed):
	case w.Fix.Commit != "":
		fix = "**Fix:** " + fixName(w.Fix) + ", merged " + date(w.Fix.At) + "."
	case hasFix(w.Fix) && w.Fix.PR != 0:
		fix = "**Fix:** " + fixName(w.Fix) + ", a maintainer says."
	case hasFix(w.Fix):
		fix = "**Fix:** said to be merged, but not named."
	}
	var hold string
	switch {
	case w.State == policy.Closed:
	case !w.HeldUntil.IsZero():
		hold = "**Held** until " + date(w.HeldUntil) +
			": the bot will not close this issue, pin a seed or quarantine unasked."
	case !w.RemediesHeldUntil.IsZero():
		until := when(!w.Preview, " until "+date(w.RemediesHeldUntil))
		hold = "**Held**" + until + ": the bot will not pin a seed or quarantine unasked, as a maintainer wants."
	}
	return sentences(
		fix,
		when(w.ProposedFix != 0, "**Proposed fix:** "+quoted(w.ProposedFix)+"."),
		when(len(w.Suspects) > 0, "**Suspect:** "+series(some(w.Suspects, maxListed, quoted))+"."),
		hold,
		w.expiredLinks(),
	)
}

func (w writer) linksIn(state issue.LinkState) []issue.Link {
	return list.Filter(w.Links, func(l issue.Link) bool { return l.State == state })
}

func (w writer) expiredLinks() string {
	expired := w.linksIn(issue.LinkExpired)
	switch len(expired) {
	case 0:
		return ""
	case 1:
		return "The " + link("linked log", expired[0].URL) + " has expired."
	default:
		return fmt.Sprintf("%d linked logs have expired.", len(expired))
	}
}

// more holds the other commands, and advice for as long as the issue is open.
func (w writer) more(tests []issue.TestStatus) string {
	parts := []string{w.eachTest(tests, func(t issue.TestStatus) string {
		return paragraphs(when(!w.unfolded(t), w.howToSee(t)), otherCommands(t), when(!w.over(t), w.advice(t.Advice)))
	})}
	for _, posted := range list.First(w.Posted, maxPosted) {
		if command := fence("text", redact.Text(strings.ToValidUTF8(posted.Command, "?"))); command != "" {
			author := code(posted.Author)
			parts = append(parts, "Posted"+either(author != "", " by "+author, " in this thread")+", and not checked:", command)
		}
	}
	if w.State != policy.Closed {
		parts = append(parts, list.Distinct(list.Map(tests, seedAdvice))...)
	}
	return paragraphs(parts...)
}

func (w writer) footer() string {
	return "<sub>" + join(" · ", "A bot that looks after flaky tests keeps this comment up to date",
		"`/flaky help` lists its commands", when(w.State != policy.Closed, "`/flaky not` if this is not a flaky test"),
		when(w.DashboardURL != "", ownLink("Dashboard", w.DashboardURL))) + "</sub>"
}
