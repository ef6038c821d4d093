package templates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

// evidence says how the test has failed, what the runs show, and what closing still needs.
func (w writer) evidence(test issue.TestStatus) string {
	e := test.Evidence
	open := e.Ending == "" && w.State != policy.Closed
	seen := sentences(
		when(e.Failures > 0, "It has failed "+w.running(sentences(rate(e.Failures, e.Runs)+".", leftOut(test)))),
		when(!w.over(test), sentences(w.inVain(e), w.contrasts(e))),
	)
	needs := when(open, strings.Join(w.unmetNeeds(e), "\n- "))
	return paragraphs(w.failures(test.Failures), seen,
		when(needs != "", "To close as verified, it needs:\n\n- "+needs), when(open, w.asOf(e)))
}

// leftOut says, in plain text, why the failed runs are more than the rate has.
func leftOut(test issue.TestStatus) string {
	omitted := -test.Evidence.Failures
	for _, f := range test.Failures {
		omitted += f.Runs
	}
	return when(omitted > 0, "That leaves out "+plural(omitted, "failed run")+" that would skew the rate, "+
		"such as the first one seen, a replay of a chosen seed, or a build of another branch.")
}

// asOf dates the counts, since a change of counts alone waits up to a day for an edit.
func (w writer) asOf(e policy.Evidence) string {
	counts := e.Failures > 0 || slices.ContainsFunc(e.Needs, func(n policy.Need) bool { return n.Have > 0 })
	if !counts || len(e.Chosen) == 0 {
		return ""
	}
	last := e.Chosen[len(e.Chosen)-1].At.UTC().Format("2006-01-02 15:04 UTC")
	return "Counts are as of " + w.running(last) + ", and are updated daily."
}

// inVain says what searches tried that did not make the test fail.
func (w writer) inVain(e policy.Evidence) string {
	return when(e.InVain.Runs > 0,
		either(e.Way != nil, "On one of the platforms where it has failed, it ", "It ")+w.running(tried(e.InVain))+".")
}

// tried follows the test as its subject.
func tried(s policy.Searched) string {
	const maxParts = 12
	parts := list.Filter(s.Parts, func(part string) bool { return recipe.Recipe(part).Provokes() })
	return "did not show this failure in " + plural(s.Runs, "repeated run") +
		when(len(parts) > 0, ", some of them under stress ("+strings.Join(some(parts, maxParts, code), ", ")+")")
}

// contrasts tells of those that have not proved the test.
func (w writer) contrasts(e policy.Evidence) string {
	proofs := e.Proofs
	if e.Refutation != nil {
		proofs = []policy.Proof{*e.Refutation}
	}
	return sentences(some(proofs, maxListed, func(p policy.Proof) string {
		return "It " + w.running(compared(p.Contrast, when(len(proofs) > 1, onPlatform(p.Platform)), p.URL)+"."+
			whyNot(p.Contrast))
	})...)
}

// compared follows the test as its subject, and gives a contrast with its setting and its link.
func compared(c proof.Contrast, where, url string) string {
	setting, runs := where+under(c.Recipe), link("see the runs", url)
	return sides(c) + when(setting != "", ", all run"+setting) + when(strings.HasPrefix(runs, "["), " ("+runs+")")
}

func sides(c proof.Contrast) string {
	if c.After.Runs == 0 {
		return "was not run before and after the change"
	}
	return fmt.Sprintf("failed %d of %s before the change and %d of %d after it",
		c.Before.Failed, plural(c.Before.Runs, "run"), c.After.Failed, c.After.Runs)
}

// whyNot gives the reason for any verdict but fixed. It may quote a build's output.
func whyNot(c proof.Contrast) string {
	switch {
	case c.Verdict == proof.Rarer:
		return " So it is rarer, but not gone."
	case c.Verdict == proof.Fixed, c.After.Failed > 0:
		return ""
	case c.Verdict == proof.Unknown && c.After.Runs > 0 && c.Before.Failed == 0:
		return " That shows nothing about the change."
	case c.Verdict == proof.Unknown && c.After.Runs > 0:
		return " That is too few to tell."
	}
	return " The reason given is " + code(c.Reason)
}

func under(r recipe.Recipe) string { return when(r.Provokes() && r.When() != "", " "+r.When()) }

// proved follows the test as its subject, and says what verified it.
func proved(e policy.Evidence) string {
	var parts []string
	for _, p := range e.Proofs {
		if p.Verdict == proof.Fixed {
			where := when(len(e.Streaks) > 1, onPlatform(p.Platform))
			parts = append(parts, compared(p.Contrast, where, p.URL))
		}
	}
	counted := list.Filter(e.Streaks, func(k policy.Streak) bool {
		contrasted := func(p policy.Proof) bool { return p.Verdict == proof.Fixed && p.Platform == k.Platform }
		return !slices.ContainsFunc(e.Proofs, contrasted)
	})
	if len(counted) > 0 {
		parts = append(parts, "passed "+series(some(counted, maxListed, func(k policy.Streak) string {
			return plural(k.Passes, "time") + " in a row" + inJob(k.Job, k.Platform)
		}))+fmt.Sprintf(", and %d rule out luck", e.Needed))
	}
	replays := when(len(e.Seeds) > 0, ", and passes under "+plural(len(e.Seeds), "seed")+" that used to fail")
	return strings.Join(parts, "; it ") + replays
}

// unproved says why nothing shows that the test is fixed.
func unproved(e policy.Evidence) string {
	passes := 0
	for _, k := range e.Streaks {
		passes += k.Passes
	}
	switch {
	case len(e.Proofs) > 0 || e.Refutation != nil:
		return "is not shown to be fixed. " + writer{}.contrasts(e)
	case e.Needed > 0:
		return fmt.Sprintf("has passed %s in a row in the jobs where it failed; "+
			"it takes %d, over enough days, to rule out luck.",
			plural(passes, "time"), e.Needed)
	case e.InVain.Runs > 0:
		return tried(e.InVain) + "."
	case e.Way != nil:
		return "failed " + rate(e.Way.Failed, e.Way.Runs) + under(e.Way.Recipe) +
			", and has not been run before and after a fix."
	}
	return "has not been seen to fail often enough for its passes to prove a fix."
}

func rate(failures, runs int) string {
	share := percent(failures, runs)
	return fmt.Sprintf("%d of %s", failures, plural(runs, "run")) + when(share != "", " ("+plain(share)+")")
}

func onPlatform(p flake.Platform) string { return when(p != "", " on "+platformName(p)) }
