package policy

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

const (
	// brokenBuilds failures running in one job, or brokenTrials in a sweep with no pass, show a broken test.
	brokenBuilds = 5
	brokenTrials = 10
)

// jobID tells CI jobs apart.
type jobID struct {
	name     string
	platform flake.Platform
}

func (r *Run) job() jobID { return jobID{r.Job, r.Platform} }

// findSpells notes each stretch of builds in which one job failed on the default branch with no pass between, and
// those of them that have not ended. A failure whose code also passed is in none.
func (h *history) findSpells() {
	open := map[jobID]int{}
	for _, r := range h.runs {
		n, failing := open[r.job()]
		switch {
		case !r.ordinary() || !r.OnDefault || r.Outage || r.FailuresOnly || h.ofOldCode(r):
		case r.CanPass() || h.flaked[r]:
			delete(open, r.job())
		case r.Failed() && failing:
			h.spells[n] = append(h.spells[n], r)
		case r.Failed():
			open[r.job()], h.spells = len(h.spells), append(h.spells, []*Run{r})
		}
	}
	for _, n := range open {
		h.unended = append(h.unended, h.spells[n])
	}
}

// findBreakages marks the failures of a test that was broken for a while: several running, of a kind that it has
// shown in no other way.
func (h *history) findBreakages() {
	h.broke = map[*Run]bool{}
	for _, spell := range h.spells {
		for _, r := range spell {
			h.broke[r] = len(spell) > 1
		}
	}
	elsewhere := list.Map(h.reports, func(r Report) *flake.Failure { return r.Failure })
	for _, r := range h.failures {
		if !h.broke[r] {
			elsewhere = append(elsewhere, r.Failure)
		}
	}
	elsewhere = distinctFailures(elsewhere)
	for r, running := range h.broke {
		h.broke[r] = running && !Matches(elsewhere, r.Failure)
	}
}

// flakes returns the failures in builds that each show a flake afresh. A test that fails every build has only one.
func (h *history) flakes() []*Run {
	again := map[*Run]bool{}
	for _, spell := range h.spells {
		for _, r := range spell[1:] {
			again[r] = true
		}
	}
	return list.Filter(h.failures, func(r *Run) bool {
		return r.ordinary() && h.sure(r) && !r.Unsure && !h.broke[r] && !again[r]
	})
}

// broken is true when a job fails the test in every build, or the last sweep did under every seed and scope.
func (s *subject) broken() bool {
	if s.fixStands() {
		return false
	}
	if slices.ContainsFunc(s.unended, func(spell []*Run) bool { return len(spell) >= brokenBuilds }) {
		return true
	}
	sweep := s.lastSweepOn("")
	if sweep == nil || len(sweep.passes) > 0 || sweep.brokenSetup != "" {
		return false
	}
	passedSince := func(r *Run) bool { return r.Passed() && r.OnDefault && r.At.After(sweep.at) }
	fresh := countRuns(sweep.others, func(r *Run) bool { return r.Failed() && !r.Replay })
	always := s.Finding.Cause == flake.AlwaysFails || s.Finding.Cause == "" && fresh >= brokenTrials
	return always && !slices.ContainsFunc(s.runs, passedSince)
}

func countRuns(runs []*Run, is func(*Run) bool) (n int) {
	for _, r := range runs {
		if is(r) {
			n += r.Count
		}
	}
	return n
}
