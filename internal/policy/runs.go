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
		runs = append(runs, r)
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

// pinnedUnseen is true of a run under a pin that the source does not show now.
// A sweep undoes the pins that it can see, and marks its own runs.
func (t *Test) pinnedUnseen(r *Run) bool {
	for _, p := range t.Lifted {
		if p.Remedy == flake.Pin && r.ordinary() && p.holds(r.At) {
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

func (p Period) holds(t time.Time) bool { return !t.Before(p.From) && t.Before(p.To) }

// FlakeIn finds a failure that a retry, or another run of the same commit on the same platform, did not repeat.
func FlakeIn(runs []Run) (Run, bool) {
	for _, run := range runs {
		passedToo := func(other Run) bool {
			return other.CanPass() && other.Commit == run.Commit && other.Platform == run.Platform
		}
		if run.Failed() && !run.Outage && slices.ContainsFunc(runs, passedToo) {
			return run, true
		}
	}
	return Run{}, false
}
