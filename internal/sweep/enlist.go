package sweep

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
)

const (
	// Until they have been seen, a build is thought to take 1/buildShare of the budget, the test's file that long and
	// fileCost trials, and the whole project wholeCost times as long as the file.
	buildShare, fileCost, wholeCost = 60, 3, 3
	// pauseCost is how many times as long a paused trial takes, if it does not sleep.
	pauseCost = 10
	// knownSeedRuns is how often a reported seed is tried, and maxKnownSeeds how many of them.
	knownSeedRuns, maxKnownSeeds = 2, 10
)

// enlist adds the attempts that can be made here, after the plain one.
func (s *search) enlist(known []flake.Seed) {
	on := s.on
	body := runner.Body(on.project, on.test)
	kinds := append(list.Map(s.like, func(f flake.Failure) flake.Kind { return f.Kind }), s.task.Kinds...)
	s.attempts = s.knownSeeds(known)
	for i, c := range recipe.Candidates {
		a := &attempt{Candidate: c}
		if i == 0 {
			a = s.plain
		}
		if c.Whole {
			a.level = whole
		} else if c.Suite {
			a.level = ownFile
		}
		if err := s.canApply(on, c.Recipe); err != nil {
			s.leftOut = append(s.leftOut, proof.LeftOut{Recipe: c.Recipe, Why: err.Error()})
			continue
		}
		a.reported = slices.ContainsFunc(c.Shows, func(k flake.Kind) bool { return slices.Contains(kinds, k) })
		if a.reported || c.Words != "" && regexp.MustCompile(c.Words).MatchString(body) {
			a.Share *= hintedShare
		}
		if slices.Contains(on.levels(), a.level) {
			s.estimate(a)
			s.attempts = append(s.attempts, a)
		}
	}
}

// knownSeeds returns an attempt for each reported seed, at each level where it could fail.
func (s *search) knownSeeds(known []flake.Seed) (attempts []*attempt) {
	on := s.on
	for _, l := range on.levels() {
		for _, seed := range list.First(known, maxKnownSeeds) {
			seed.By = cmp.Or(seed.By, on.seeding.By)
			c := recipe.Candidate{Recipe: recipe.Seed, Share: failingShare, Enough: knownSeedRuns, Whole: l == whole}
			if l != alone && on.seeding.Order {
				c.Recipe = recipe.Order
			}
			matters := l != alone || on.seeding.Values
			if matters && on.takes(seed) {
				a := &attempt{Candidate: c, level: l, known: seed, reported: true}
				s.estimate(a)
				attempts = append(attempts, a)
			}
		}
	}
	return attempts
}

// estimate guesses what an attempt's first turn will take, so that the cheap ones go first.
func (s *search) estimate(a *attempt) {
	one, asked := s.on.costs[alone], a.Recipe.Conditions()
	build := min(s.goal.budget, ReproduceBudget) / buildShare
	a.round = one.took
	if a.level != alone {
		a.round = build + fileCost*one.took
	}
	if a.level == whole {
		a.round *= wholeCost
	}
	if asked.Pause > 0 {
		a.round += pauseCost * one.cpu
	}
	a.round += asked.Waits()
	if asked.Crowd {
		a.round += one.cpu * time.Duration(crowdSize(one, asked, 1, process.FreeMemory()))
	}
	if c, _ := runner.Command(s.on.project, s.on.spec(s.setupOf(a), s.on.temp)); len(c.Before) > 0 && !a.reported {
		if asked.Yield > 0 {
			a.setUp = s.built / 4
		}
		if asked.Race {
			// The first build under the detector compiles every dependency again.
			a.setUp = 3 * s.goal.budget / buildShare / 2
		}
	}
}
