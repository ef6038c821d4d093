package sweep

import (
	"context"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

const (
	// A seed decides the outcome if a bad one fails badRuns times running and a
	// good one passes goodRuns times. Whatever its rate, a test that fails by
	// chance does both less than once in 250,000 tries.
	badRuns  = 5
	goodRuns = 20
	// goodCandidates is how many seeds are tried as the good one.
	goodCandidates = 3
	// alwaysRuns failures without a pass make a level "always failing".
	alwaysRuns = 20
	// redrawRuns fresh seeds must pass alone before order is blamed, where a seed's values depend on the other tests.
	redrawRuns = 30
	// otherLevelRuns are made at each other level before a test is called broken.
	otherLevelRuns = 3
)

// badSeed is the seed of the latest failure at a level.
func (s *stage) badSeed(l level) flake.Seed {
	failures := s.at(l, flake.Failed)
	if len(failures) == 0 {
		return flake.Seed{}
	}
	return failures[len(failures)-1].Seed
}

// diagnose finds by experiment what decides the outcome of a test that has
// failed. If the trials or the time run out first, the cause stays unknown.
func (j *job) diagnose(ctx context.Context) {
	s, finding := j.stage, &j.result.Finding
	l, _ := s.failing()
	bad := s.badSeed(l)
	if len(s.at(l, flake.Passed)) == 0 {
		j.batch(ctx, setup{level: l}, alwaysRuns-len(s.at(l, flake.Failed)), passed)
	}
	switch {
	case len(s.at(l, flake.Passed)) == 0:
		if len(s.at(l, flake.Failed)) >= alwaysRuns && !j.disown(ctx) {
			finding.Cause = j.brokenOrOrder(ctx, l)
		}
		return
	case bad.Value == "" || s.pinned || !s.takes(bad):
		finding.Cause = flake.ByChance
		return
	}
	again := j.batch(ctx, setup{level: l, seed: bad, replay: true}, badRuns, passed)
	if slices.ContainsFunc(again, passed) {
		finding.Cause = flake.ByChance
	}
	if count(again, failed) < badRuns {
		return
	}
	finding.BadSeed, finding.BadRuns = bad, badRuns
	if j.proveGood(ctx, l, bad.By) {
		finding.Cause = j.seedOrOrder(ctx, l, bad)
		j.provePin(ctx, l)
	}
}

// seedOrOrder tells whether a seed that decides the outcome does so by its values or by the order of the tests.
func (j *job) seedOrOrder(ctx context.Context, l level, bad flake.Seed) flake.Cause {
	s := j.stage
	switch {
	case l == alone && s.seeding.Order && j.ordersCases(ctx, bad):
		return flake.ByOrder
	case l == alone || !s.seeding.Order:
		return flake.BySeed
	}
	// A seed that also feeds values is to blame for a failure that needs no other test.
	apart := j.batch(ctx, setup{level: alone, seed: bad, replay: true}, 1, never)
	if s.redrawsAlone() && !slices.ContainsFunc(apart, failed) {
		apart = append(apart, j.batch(ctx, setup{level: alone}, redrawRuns-s.drawn(alone), failed)...)
	}
	switch {
	case slices.ContainsFunc(apart, failed):
		return flake.BySeed
	case slices.ContainsFunc(apart, passed):
		return flake.ByOrder
	}
	return ""
}

// ordersCases reports whether a seed acts by shuffling the test's own cases. The case that fails under it then ends
// alike, when run by itself, under the bad seed and the good one.
func (j *job) ordersCases(ctx context.Context, bad flake.Seed) bool {
	s, failing := j.stage, ""
	if s.test.Params != "" || !runner.FactsOf(s.test.Runner).ExactIDs {
		return false
	}
	_ = j.trials(ctx, setup{seed: bad, replay: true, aside: true}, 1, func(o *observation) bool {
		seen, _ := s.about(o).seen(s.test)
		failing = seen.Test.Params
		return true
	}) // One trial cannot give up.
	if failing == "" {
		return false
	}
	one := s.in(s.workspace)
	one.test.Params = failing
	var runs []flake.Run
	for _, seed := range []flake.Seed{bad, j.result.GoodSeed} {
		runs = append(runs, j.batch(ctx, setup{stage: one, seed: seed, replay: true, aside: true}, 1, never)...)
	}
	return count(runs, failed) == 2 || count(runs, passed) == 2
}

// brokenOrOrder tells a test that is broken from one that always fails only with, or only without, other tests.
func (j *job) brokenOrOrder(ctx context.Context, failing level) flake.Cause {
	s := j.stage
	for _, l := range s.levels() {
		if l != failing && len(s.at(l, flake.Passed)) == 0 {
			runs := otherLevelRuns
			if s.seeding.Supported && s.seeding.Order && l == ownFile {
				// The test that sets it up may come first in only some orders.
				runs = alwaysRuns
			}
			if len(j.batch(ctx, setup{level: l}, runs, passed)) < runs && len(s.at(l, flake.Passed)) == 0 {
				return ""
			}
		}
		if len(s.at(l, flake.Passed)) > 0 {
			// It may only fail nearly always, unless the other level passes again and again.
			again := setup{level: l, seed: s.at(l, flake.Passed)[0].Seed, replay: s.seeding.Supported}
			if count(j.batch(ctx, again, otherLevelRuns, failed), passed) < otherLevelRuns {
				return ""
			}
			return flake.ByOrder
		}
	}
	return flake.AlwaysFails
}

// proveGood looks for a seed that passes again and again.
func (j *job) proveGood(ctx context.Context, l level, by string) bool {
	var candidates []flake.Seed
	if j.task.Prove.Value != "" {
		candidates = append(candidates, flake.Seed{Value: j.task.Prove.Value, By: by})
	}
	for tried := range goodCandidates {
		for _, run := range j.stage.at(l, flake.Passed) {
			if run.Value != "" && run.By == by && !slices.Contains(candidates, run.Seed) {
				candidates = append(candidates, run.Seed)
			}
		}
		if tried == len(candidates) {
			runs := j.batch(ctx, setup{level: l}, alwaysRuns, passed)
			i := slices.IndexFunc(runs, passed)
			if i < 0 || runs[i].By != by || runs[i].Value == "" {
				return false
			}
			candidates = append(candidates, runs[i].Seed)
		}
		runs := j.batch(ctx, setup{level: l, seed: candidates[tried], replay: true}, goodRuns, failed)
		if count(runs, passed) == goodRuns {
			j.result.GoodSeed, j.result.GoodRuns = candidates[tried], goodRuns
			return true
		}
		if !slices.ContainsFunc(runs, failed) {
			return false
		}
	}
	j.result.Cause = flake.ByChance
	return false
}

func count(runs []flake.Run, has func(flake.Run) bool) (n int) {
	for _, run := range runs {
		if has(run) {
			n++
		}
	}
	return n
}
