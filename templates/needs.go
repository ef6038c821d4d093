package templates

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// needWords is how each condition for closing is put: in the comment's list, and on the page.
var needWords = map[policy.NeedKind]struct {
	phrase func(writer, policy.Evidence, policy.Need) string
	label  string
}{
	policy.NeedWitness: {func(_ writer, _ policy.Evidence, n policy.Need) string {
		return "a way to make it fail" + onPlatform(n.Platform) + ", or enough failures in CI to tell a fix from luck"
	}, "A way to make it fail, or enough failures in CI"},
	policy.NeedContrast: {func(w writer, e policy.Evidence, n policy.Need) string {
		soFar := when(n.Have > 0, " (so far "+w.running(fmt.Sprintf("%d of %d failures", n.Have, n.Goal))+")")
		return "repeated runs in which it fails before the fix and never after" +
			when(len(e.Streaks) > 1, onPlatform(n.Platform)) + soFar
	}, "Failures before the fix, beside none after it"},
	policy.NeedPasses: {func(w writer, _ policy.Evidence, n policy.Need) string {
		return w.running(strconv.Itoa(n.Goal)) + " passes in a row" + inJob(n.Job, n.Platform) + w.soFar(n) +
			", which it would hardly manage at the rate at which it failed"
	}, "Passes in a row"},
	policy.NeedDays: {func(w writer, _ policy.Evidence, n policy.Need) string {
		return "passes on " + w.running(plural(n.Goal, "day")) + w.soFar(n)
	}, "Days with passes"},
	policy.NeedSpan: {func(w writer, _ policy.Evidence, n policy.Need) string {
		return w.running(plural(n.Goal, "day")) + " from the first pass to the last" + w.soFar(n)
	}, "Days from the first pass to the last"},
	policy.NeedReplays: {func(w writer, _ policy.Evidence, n policy.Need) string {
		return "a passing replay of " + w.running(plural(n.Goal-n.Have, "failing seed"))
	}, "Failing seeds that pass on replay"},
	policy.NeedQuiet: {func(w writer, _ policy.Evidence, n policy.Need) string {
		return when(!w.Preview, "no failure until "+date(n.Until))
	}, "A quiet spell with no failure"},
	policy.NeedRunning:  {saying("a build that runs the test again"), "Builds that still run the test"},
	policy.NeedHead:     {saying("a run on the latest commit"), "A run on the latest commit"},
	policy.NeedNewFix:   {saying("a new fix"), "A fix since it was kept open"},
	policy.NeedNoRetry:  {saying("the retry taken out"), "No added retry"},
	policy.NeedNoPull:   {saying("no linked pull request still open"), "No open linked pull request"},
	policy.NeedNoRemedy: {saying("no pinned seed or quarantine"), "No pinned seed or quarantine"},
	policy.NeedNoHold:   {saying("the end of the hold"), "No hold"},
}

func saying(phrase string) func(writer, policy.Evidence, policy.Need) string {
	return func(writer, policy.Evidence, policy.Need) string { return phrase }
}

// unmetNeeds gives the comment's phrases.
func (w writer) unmetNeeds(e policy.Evidence) []string {
	unmet := list.Filter(e.Needs, func(n policy.Need) bool { return !n.Met })
	phrases := list.NonEmpty(list.Map(unmet, func(n policy.Need) string { return needWords[n.Kind].phrase(w, e, n) }))
	return some(phrases, 2*maxListed, func(phrase string) string { return phrase })
}

func (w writer) soFar(n policy.Need) string {
	return " (so far " + w.running(strconv.Itoa(n.Have)) + ")"
}

// inJob names a CI job without its workflow, or else its platform.
func inJob(job string, platform flake.Platform) string {
	if file, name, _ := strings.Cut(job, "/"); path.Ext(file) == ".yml" || path.Ext(file) == ".yaml" {
		job = name
	}
	return when(job != "", " in "+code(job)) + onPlatform(platform)
}

// needRow is a condition on the page. One with a Goal gets a bar.
type needRow struct {
	policy.Need
	Label, Note string
}

// needs lists the conditions for closing as verified, met or not.
func (p testView) needs() []needRow {
	test := p.Test()
	return list.Map(test.Evidence.Needs, func(n policy.Need) needRow {
		row := needRow{n, needWords[n.Kind].label + when(n.Platform != "", " on "+platformLabel(n.Platform)), ""}
		switch {
		case n.Kind == policy.NeedPasses:
			row.Note = sentences(
				when(n.Job != "", "In the job "+oneLine(n.Job)+"."),
				when(n.Unreachable && !n.Met, "No runs have come from there of late."),
			)
		case n.Kind == policy.NeedNoRemedy:
			row.Note = p.remedyNote(test.Remedies)
		case !n.Until.IsZero():
			// The page can be read later than the issue was last decided.
			row.Met = !n.Until.After(p.Now)
			row.Note = when(!row.Met, "Until "+date(n.Until)+".")
		}
		return row
	})
}
