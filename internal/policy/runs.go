package policy

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

// Predates is true of a pass or a sweep from before a test was reported, which the report came in spite of.
func (r *Run) Predates(reportedAt time.Time) bool {
	return r.At.Before(reportedAt) && !r.Opener && (!r.ordinary() || !r.Failed())
}

// chooseRuns copies the runs that speak for a test on this issue, oldest first.
func chooseRuns(t *Test) []Run {
	runs := make([]Run, 0, len(t.Runs))
	for _, r := range t.Runs {
		if r.Count == 0 || r.Predates(t.ReportedAt) {
			continue
		}
		// An earlier issue's failed builds stay, but measure no rate.
		r.Opener = r.Opener || r.At.Before(t.ReportedAt)
		r.Pinned = r.Pinned || t.pinnedUnseen(&r)
		if !r.Unnamed || t.surelyRan(&r) {
			runs = append(runs, r)
		}
	}
	byTime := func(a, b Run) int { return a.At.Compare(b.At) }
	if !slices.IsSortedFunc(runs, byTime) {
		slices.SortStableFunc(runs, byTime)
	}
	if t.Finding.Cause == flake.ByChance {
		forgetDrawnSeeds(runs)
	}
	return runs
}

// surelyRan is true if the source shows that a green job ran the test: it is there, and was not skipped.
func (t *Test) surelyRan(r *Run) bool {
	skips := func(remedy Remedy) bool {
		// Somebody's own skip may be older than our first sight of it.
		return remedy.Kind == flake.Quarantine && (!remedy.Ours || !r.At.Before(remedy.Since))
	}
	skipped := func(p Period) bool { return p.Remedy == flake.Quarantine && p.holds(r.At.Add(-buildInFlight), r.At) }
	return t.Found && !slices.ContainsFunc(t.Remedies, skips) && !slices.ContainsFunc(t.Lifted, skipped)
}

// pinnedUnseen is true of a run under a pin that the source does not show now.
// A sweep undoes the pins that it can see, and marks its own runs.
func (t *Test) pinnedUnseen(r *Run) bool {
	for _, p := range t.Lifted {
		if p.Remedy == flake.Pin && r.ordinary() && p.holds(r.At, r.At) {
			return true
		}
	}
	for _, remedy := range t.Remedies {
		if remedy.Kind == flake.Pin {
			return remedy.Unseen && !r.At.Before(remedy.Since)
		}
	}
	return false
}

// forgetDrawnSeeds takes off the seeds that sweeps happened to draw for a test that
// no seed decides. They are not failing seeds, so they are neither listed nor replayed.
func forgetDrawnSeeds(runs []Run) {
	drawn := map[flake.Seed]bool{}
	for n := range runs {
		if r := &runs[n]; !r.ordinary() && r.Failed() && (!r.Replay || drawn[r.Seed]) {
			drawn[r.Seed], r.Seed = true, flake.Seed{}
		}
	}
}

// Period is when a pin or skip was in force.
type Period struct {
	Remedy flake.Remedy `json:"remedy"`
	From   time.Time    `json:"from"`
	To     time.Time    `json:"to"`
}

// holds reports whether it was in force at some time from one to another.
func (p Period) holds(from, to time.Time) bool { return !to.Before(p.From) && from.Before(p.To) }

// FlakeIn finds a failure that a retry, or another run of the same code in the same job, did not repeat.
func FlakeIn(runs []Run) (Run, bool) {
	for _, run := range runs {
		passedToo := func(other Run) bool { return other.CanPass() && run.repeats(&other) }
		if run.Failed() && !run.Outage && (run.CanPass() || slices.ContainsFunc(runs, passedToo)) {
			return run, true
		}
	}
	return Run{}, false
}
