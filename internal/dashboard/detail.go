package dashboard

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

// Detail is one test on one issue, in full.
type Detail struct {
	Repository Repository    `json:"repository"`
	Issue      issue.Heading `json:"issue"`
	// Status is what the status comment says, of all the issue's tests.
	Status issue.Status `json:"status"`
	// Summary, Timeline and Seeds are of the one at Summary.Position.
	Summary  Row      `json:"summary"`
	Timeline Timeline `json:"timeline"`
	Seeds    []Seed   `json:"seeds"`
	// Actions come newest first.
	Actions []Action `json:"actions"`
}

// Action is one thing that the bot did, or could not do, and why.
type Action struct {
	At     time.Time `json:"at"`
	Kind   string    `json:"kind"`
	State  string    `json:"state"`
	Reason string    `json:"reason"`
}

// Seed is a seed and what is known of it.
type Seed struct {
	flake.Seed
	State SeedState `json:"state"`
}

// SeedState is what is known of a seed.
type SeedState string

// The states of a seed.
const (
	// SeedFailing failed, and has not passed since.
	SeedFailing SeedState = "failing"
	// SeedReplayed failed, and has passed since in a run that counts.
	SeedReplayed SeedState = "replayed"
	// SeedReported is only somebody's word.
	SeedReported SeedState = "reported"
	// SeedGood passed again and again while others failed.
	SeedGood SeedState = "good"
)

// Facts is what a Detail is made from.
type Facts struct {
	Repository Repository
	Issue      issue.Heading
	Status     issue.Status
	// Index picks one of Status.Tests, whose runs are Runs. It is 0 if there are none.
	Index int
	Runs  []policy.Run
	// Actions come oldest first.
	Actions []Action
}

// NewDetail describes one test.
func NewDetail(f Facts, now time.Time) Detail {
	d := Detail{
		Repository: f.Repository, Issue: f.Issue, Status: f.Status, Actions: append([]Action{}, f.Actions...),
		Summary: newRow(f.Status.Entries(f.Issue)[f.Index], now),
	}
	slices.Reverse(d.Actions)
	slices.SortStableFunc(d.Actions, func(a, b Action) int { return b.At.Compare(a.At) })
	test, until := d.Test(), now
	if d.Summary.State == policy.Closed {
		// Otherwise the months since would squeeze the story into a corner.
		until = time.Time{}
	}
	d.Timeline, d.Seeds = newTimeline(f.Runs, marksOf(f.Status.Fix, test), until), seedsOf(test)
	return d
}

// Test returns the test that the detail is about. If the issue names none, it holds only the failures.
func (d Detail) Test() issue.TestStatus {
	if d.Summary.Position == 0 {
		return issue.TestStatus{Failures: d.Status.Failures}
	}
	return d.Status.Tests[d.Summary.Position-1]
}

// seedsOf lists each seed once, with the good one and those that still fail first.
func seedsOf(test issue.TestStatus) []Seed {
	seeds, seen := []Seed{}, map[string]bool{"": true}
	add := func(state SeedState, some ...flake.Seed) {
		for _, seed := range some {
			if !seen[seed.Value] {
				seen[seed.Value] = true
				seeds = append(seeds, Seed{seed, state})
			}
		}
	}
	isGood := func(s flake.Seed) bool { return s.Value == test.Finding.GoodSeed.Value }
	if !slices.ContainsFunc(test.Evidence.Seeds, isGood) {
		add(SeedGood, test.Finding.GoodSeed)
	}
	add(SeedFailing, test.Evidence.Unreplayed...)
	add(SeedReplayed, test.Evidence.Seeds...)
	add(SeedFailing, test.Finding.BadSeed)
	add(SeedReported, test.Seeds...)
	return seeds
}
