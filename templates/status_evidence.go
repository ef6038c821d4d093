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

// evidence says what the runs show, and what closing still needs.
func (w writer) evidence(test issue.TestStatus) string {
	e := test.Evidence
	seen := when(e.Failures > 0, "Failed "+w.running(rate(e.Failures, e.Runs))+".")
	switch {
	case e.Ending == policy.Gone:
		return "**Evidence:** " + sentences(seen, "The test is gone, not fixed.")
	case e.Ending.Verified():
		return "**Evidence:** " + sentences(seen, "It "+w.running(proved(e))+".")
	}
	seen = sentences(seen, w.inVain(e), w.contrasts(e))
	toClose := ""
	if needs := w.unmetNeeds(e); len(needs) > 0 && w.State != policy.Closed {
		toClose = "**To close:** " + series(needs) + "."
	}
	return sentences(when(seen != "", "**Evidence:** "+seen), toClose)
}

// inVain says what searches tried that did not make the test fail.
func (w writer) inVain(e policy.Evidence) string {
	return when(e.InVain.Runs > 0, "Sweeps could not reproduce it"+when(e.Way != nil, " everywhere")+": "+
		w.running(tried(e.InVain))+".")
}

func tried(s policy.Searched) string {
	const maxParts = 12
	return "it never failed that way in " + plural(s.Runs, "trial") + " under " + series(some(s.Parts, maxParts, code))
}

// contrasts tells of those that have not proved the test.
func (w writer) contrasts(e policy.Evidence) string {
	proofs := e.Proofs
	if e.Refutation != nil {
		proofs = []policy.Proof{*e.Refutation}
	}
	return sentences(some(proofs, maxListed, func(p policy.Proof) string {
		return "In a " + link("contrast", when(!w.hideCounts, p.URL)) + when(len(proofs) > 1, onPlatform(p.Platform)) +
			under(p.Recipe) + ", " + w.running(sides(p.Contrast)) + "." + w.running(whyNot(p.Contrast))
	})...)
}

func sides(c proof.Contrast) string {
	if c.After.Runs == 0 {
		return "the two versions were not run"
	}
	return fmt.Sprintf("the old code failed %d of %s and the new code %d of %d",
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
	return " The sweep says: " + code(c.Reason)
}

func under(r recipe.Recipe) string { return when(r.Provokes(), " under "+code(string(r))) }

// proved follows the test as its subject, and says what verified it.
func proved(e policy.Evidence) string {
	var parts []string
	for _, p := range e.Proofs {
		if p.Verdict == proof.Fixed {
			where := when(len(e.Streaks) > 1, onPlatform(p.Platform))
			parts = append(parts, "held in a "+link("contrast", p.URL)+where+under(p.Recipe)+": "+sides(p.Contrast))
		}
	}
	counted := list.Filter(e.Streaks, func(k policy.Streak) bool {
		contrasted := func(p policy.Proof) bool { return p.Verdict == proof.Fixed && p.Platform == k.Platform }
		return !slices.ContainsFunc(e.Proofs, contrasted)
	})
	if len(counted) > 0 {
		parts = append(parts, "passed "+series(some(counted, maxListed, func(k policy.Streak) string {
			return plural(k.Passes, "time") + " in a row" + inJob(k.Job, k.Platform)
		}))+fmt.Sprintf(", where %d were needed", e.Needed))
	}
	replays := when(len(e.Seeds) > 0, "; "+plural(len(e.Seeds), "failing seed")+" passed on replay")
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
		return "is not proved. " + writer{}.contrasts(e)
	case e.Needed > 0:
		return fmt.Sprintf("has passed %s in a row in the jobs where it failed; proof takes %d, over enough days.",
			plural(passes, "time"), e.Needed)
	case e.InVain.Runs > 0:
		return "was not reproduced: " + tried(e.InVain) + "."
	case e.Way != nil:
		return "failed " + rate(e.Way.Failed, e.Way.Runs) + " in a sweep" + under(e.Way.Recipe) +
			", and no contrast proves a fix."
	}
	return "has not failed often enough in any build or sweep for passes to prove anything."
}

func rate(failures, runs int) string {
	// A percentage of a few runs would claim too much.
	const percent, enoughRuns = 100, 20
	share := " (" + number(percent*float64(failures)/float64(max(runs, 1))) + "%)"
	return fmt.Sprintf("%d of %s", failures, plural(runs, "run")) + when(runs >= enoughRuns, share)
}

func onPlatform(p flake.Platform) string { return when(p != "", " on "+platformName(p)) }
