package templates

import (
	"strconv"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// needWords is how each condition for closing is put: in the comment after "To close:", and on the page.
var needWords = map[policy.NeedKind]struct {
	phrase func(writer, policy.Evidence, policy.Need) string
	label  string
}{
	policy.NeedPasses: {writer.passesNeeded, "Passes in a row"},
	policy.NeedReplays: {func(w writer, _ policy.Evidence, n policy.Need) string {
		return "a passing replay of " + w.running(plural(n.Goal-n.Have, "failing seed"))
	}, "Failing seeds that pass on replay"},
	policy.NeedQuiet: {func(w writer, _ policy.Evidence, n policy.Need) string {
		return when(!w.Preview, "no failure before "+w.runningDate(n.Until))
	}, "A quiet spell with no failure"},
	policy.NeedRunning:      {saying("a build that runs the test again"), "Builds that still run the test"},
	policy.NeedWorkingSweep: {saying("a pass after the sweep that had none"), "A pass after the sweep that had none"},
	policy.NeedSweep:        {saying("a sweep after the latest report"), "A sweep after the latest report"},
	policy.NeedNoRemedy:     {saying("the stopgap lifted"), "No pin or quarantine"},
	policy.NeedNoHold:       {saying("the end of the hold"), "No hold"},
}

func saying(phrase string) func(writer, policy.Evidence, policy.Need) string {
	return func(writer, policy.Evidence, policy.Need) string { return phrase }
}

// unmetNeeds gives the comment's phrases. The streaks of all platforms share one.
func (w writer) unmetNeeds(e policy.Evidence) []string {
	unmet := list.Filter(e.Needs, func(n policy.Need) bool { return !n.Met })
	return list.NonEmpty(list.Map(unmet, func(n policy.Need) string { return needWords[n.Kind].phrase(w, e, n) }))
}

func (w writer) passesNeeded(e policy.Evidence, n policy.Need) string {
	soFar := list.Map(e.Streaks, func(s policy.Streak) string {
		return w.running(strconv.Itoa(s.Passes)) + onPlatform(s.Platform)
	})
	return w.running(strconv.Itoa(n.Goal)) + " passes in a row" + when(len(soFar) > 1, " on each platform") +
		when(e.Scope == flake.Suite, " with its suite") + " (so far " + join(", ", soFar...) + ")"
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
				when(test.Evidence.Scope == flake.Suite, "Run with its suite."),
				when(n.Unreachable && !n.Met, "No runs come from there yet."),
			)
		case n.Kind == policy.NeedNoRemedy:
			row.Note = p.remedyNote(test.Remedies)
		case !n.Until.IsZero():
			// The page can be read later than the issue was last decided.
			row.Met = !n.Until.After(p.Now)
			row.Note = when(!row.Met, "Until "+dayName(n.Until)+".")
		}
		return row
	})
}
