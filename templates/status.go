package templates

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/redact"
)

const (
	// openTests are shown in full; up to maxTests more are folded.
	openTests = 3
	maxTests  = 20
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

// running marks text that changes with every build.
func (w writer) running(text string) string {
	if w.hideCounts && text != "" {
		return "…"
	}
	return text
}

func (w writer) runningDate(t time.Time) string { return w.running(date(t)) }

// comment drops whole tests until it fits, so that no fence or fold is ever cut.
func (w writer) comment() string {
	for shown := min(len(w.Tests), maxTests); ; shown-- {
		text := paragraphs(
			w.verdict(),
			w.tests(shown),
			w.failures(w.Failures),
			w.history(),
			w.next(),
			details("More commands", w.moreCommands(shown)),
			w.footer(),
		)
		if len(text) <= maxBody || shown == 0 {
			return text + "\n"
		}
	}
}

func (w writer) tests(shown int) string {
	var open, folded []string
	for i, test := range w.Tests[:shown] {
		if i > 0 && commandNote(test) == commandNote(w.Tests[i-1]) {
			test.Repro.HowToLog = ""
		}
		if i < openTests {
			open = append(open, w.test(test))
		} else {
			folded = append(folded, w.test(test))
		}
	}
	if hidden := len(w.Tests) - shown; hidden > 0 {
		folded = append(folded, plural(hidden, "more test")+" did not fit here.")
	}
	return paragraphs(paragraphs(open...), details(plural(len(w.Tests)-len(open), "more test"), paragraphs(folded...)))
}

func (w writer) verdict() string {
	subject := "Flaky test"
	if len(w.Tests) > 1 {
		subject = fmt.Sprintf("%d flaky tests", len(w.Tests))
	}
	var line string
	switch w.State {
	case policy.NeedsTest:
		line = "A flaky test is reported, but not yet which one"
	case policy.Reported:
		line = subject + ", reported" + when(w.allFixed(), "; a fix is not yet verified")
	case policy.Failing:
		line = subject + ", confirmed by runs"
		if w.anyTest(func(t issue.TestStatus) bool { return t.Evidence.FailedAfterFix }) {
			line = subject + ", still failing after the fix"
		}
	case policy.Broken:
		line = "Broken, not flaky: it fails every time"
	case policy.Pinned:
		line = subject + ", pinned to a good seed; " + w.underRemedy()
	case policy.Quarantined:
		line = subject + ", quarantined; " + w.underRemedy()
	case policy.Verifying:
		line = subject + ", which has stopped failing with no known fix"
		if hasFix(w.Fix) {
			line = subject + " with a fix that is not yet verified"
		}
	case policy.Lifting:
		line = "The runs are clean, and the stopgap can come off"
	case policy.Closed:
		line = endingHeadline(w.Status)
	}
	return "**" + line + ".**"
}

// underRemedy says what a pin or quarantine hides.
func (w writer) underRemedy() string {
	if hasFix(w.Fix) && !w.anyTest(func(t issue.TestStatus) bool { return t.Evidence.FailedAfterFix }) {
		return "its fix is not yet verified"
	}
	return "the bug remains"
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
	case w.Fix.Commit != "" && len(w.Tests) > 1:
	case w.Fix.Commit != "":
		fix = "**Fix:** " + fixName(w.Fix) + ", merged " + date(w.Fix.At) + "."
	case hasFix(w.Fix) && w.Fix.PR != 0:
		fix = "**Fix:** " + fixName(w.Fix) + ", by a maintainer's word."
	case hasFix(w.Fix):
		fix = "**Fix:** said to be merged, but not named."
	}
	var hold string
	switch {
	case w.State == policy.Closed:
	case !w.HeldUntil.IsZero():
		hold = "**Held** until " + date(w.HeldUntil) + ": no automatic remedy or close."
	case !w.RemediesHeldUntil.IsZero():
		until := when(!w.Preview, " until "+date(w.RemediesHeldUntil))
		hold = "**Held**" + until + ": no automatic pin or quarantine, as a maintainer asked."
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

func (w writer) moreCommands(shown int) string {
	var parts []string
	for _, test := range w.Tests[:shown] {
		name := when(len(w.Tests) > 1, " "+code(test.Test.Name))
		found := reproduced(test.Reproduction) != ""
		if replay := fence("sh", list.First(test.Repro.Replay, maxReplays)...); found && replay != "" {
			parts = append(parts, "Replay the seeds that failed"+name+":", replay)
		}
		if repeat := fence("sh", test.Repro.Repeat); len(test.Repro.Replay) > 0 && repeat != "" && !found {
			parts = append(parts, "Repeat"+name+" until it fails:", repeat)
		}
		if windows := fence("powershell", test.Repro.PowerShell...); windows != "" {
			parts = append(parts, "Run"+name+" in PowerShell:", windows)
		}
	}
	for _, posted := range list.First(w.Posted, maxPosted) {
		if command := fence("text", redact.Text(strings.ToValidUTF8(posted.Command, "?"))); command != "" {
			parts = append(parts, "Posted"+when(posted.Author != "", " by "+code(posted.Author))+", and not checked:", command)
		}
	}
	return paragraphs(parts...)
}

func (w writer) footer() string {
	dashboard := when(w.DashboardURL != "", ownLink("Dashboard", w.DashboardURL))
	return "<sub>" + join(" · ", "Edited in place", "`/flaky help` lists the commands",
		"`/flaky not` if this is no flaky test", dashboard) + "</sub>"
}
