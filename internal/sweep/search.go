package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
)

const (
	// Until they have been seen, a build is thought to take 1/buildShare of the budget, the test's file that long and
	// fileCost trials, and the whole project wholeCost times as long as the file.
	buildShare, fileCost, wholeCost = 60, 3, 3
	// A suite that nothing points to is left if one run takes 1/suiteShare of the budget.
	suiteShare = 6
	// pauseCost is how many times as long a paused trial takes, if it does not sleep.
	pauseCost = 10
	// knownSeedRuns is how often a reported seed is tried, and maxKnownSeeds how many of them.
	knownSeedRuns, maxKnownSeeds = 2, 10
)

var errTooSlow = errors.New("one run of it takes too much of the budget")

// search looks for the mildest recipe that makes one stage's test fail as was reported.
type search struct {
	*job
	on       *stage
	like     sought
	goal     goal
	attempts []*attempt
	// plain is the one of them that runs the test alone, with no recipe.
	plain   *attempt
	others  []Other
	leftOut []LeftOut
	// built is how long the plain build took.
	built time.Duration
}

func (j *job) newSearch(s *stage, g goal) *search {
	return &search{job: j, on: s, like: s.soughtIn(j.task.Like), goal: g}
}

// run returns the attempt to use, or nil. The error is why the test could not be searched at all.
func (s *search) run(ctx context.Context, known []flake.Seed) (*attempt, error) {
	plain := &attempt{Candidate: recipe.Candidates[0]}
	s.attempts, s.plain = []*attempt{plain}, plain
	began := time.Now()
	s.play(ctx, plain)
	s.built = min(time.Since(began)-plain.spent, time.Second)
	switch {
	case plain.dropped != nil:
		return nil, plain.dropped
	case plain.Runs == 0:
		return nil, errors.New("no trial ended; allow more with --budget")
	}
	// What is cheap enough to try depends on whether trials can be forks. A test that does not run has been dropped.
	_ = s.measure(ctx, s.on, alone)
	s.enlist(known)
	for a := next(s.attempts, s.goal); a != nil && ctx.Err() == nil; a = next(s.attempts, s.goal) {
		s.play(ctx, a)
	}
	for {
		chosen := best(s.attempts, s.goal)
		if chosen == nil {
			return nil, nil
		}
		if chosen.dropped = s.disproof(ctx, chosen); chosen == plain && chosen.dropped != nil {
			return nil, chosen.dropped
		} else if chosen.dropped == nil {
			return chosen, nil
		}
		s.sortOut()
	}
}

func (s *search) sortOut() {
	if len(s.like) == 0 {
		markAstray(s.attempts)
	}
}

// disproof says why an attempt's failures are of our own making, if they are.
func (s *search) disproof(ctx context.Context, a *attempt) error {
	if u := s.setupOf(a); a.Failed == a.Runs && !u.under.Provokes() {
		u.seed = a.failures[0].Seed
		return s.differsFromPlain(ctx, u)
	}
	return nil
}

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
			s.leftOut = append(s.leftOut, LeftOut{c.Recipe, err.Error()})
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

func (s *search) setupOf(a *attempt) setup {
	u := setup{stage: s.on, level: a.level, under: a.Recipe, aside: true}
	if a.known.Value != "" {
		u.under, u.seed, u.replay = recipe.Plain, a.known, true
	}
	return u
}

// play gives an attempt one turn.
func (s *search) play(ctx context.Context, a *attempt) {
	u := s.setupOf(a)
	if a.dropped = s.setUp(ctx, u); a.dropped != nil {
		return
	}
	limited, cancel := s.limitTurn(ctx, a)
	defer cancel()
	began, before, turn := time.Now(), a.Count, a.turn()
	a.dropped = s.trials(limited, u, maxRuns, func(o *observation) bool {
		s.count(a, o)
		return time.Since(began) > turn && a.Runs > 0 || a.Failed >= rateFailures || !a.open()
	})
	a.spent, a.setUp = a.spent+time.Since(began), 0
	a.round = max(s.on.slowest[u.pace()]/2, min(a.round, time.Since(began)))
	switch {
	case a.Runs == 0 && errors.Is(context.Cause(limited), errTooSlow):
		for _, wider := range s.attempts {
			if wider == a || wider.level >= a.level && wider.Runs == 0 && !wider.reported {
				wider.dropped = errTooSlow
			}
		}
	case a.dropped == nil && before.Failed == 0:
		a.dropped = s.crowdFought(ctx, u, a.Count)
	}
	if ctx.Err() != nil && a.Runs == before.Runs {
		a.dropped = nil
	}
	s.sortOut()
}

// limitTurn bounds the first run of a suite, which may take longer than the whole budget.
func (s *search) limitTurn(ctx context.Context, a *attempt) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	switch {
	case a.level == alone || a.Runs > 0:
		return context.WithCancel(ctx)
	case a.reported:
		return context.WithTimeoutCause(ctx, time.Until(deadline)/2, errTooSlow)
	}
	return context.WithTimeoutCause(ctx, s.goal.budget/suiteShare, errTooSlow)
}

// setUp builds what a setup needs, so that the time for that is not held against its recipe.
func (s *search) setUp(ctx context.Context, u setup) error {
	if u.under.Provokes() {
		deadline, _ := ctx.Deadline()
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Until(deadline)*2/3, errTooSlow)
		defer cancel()
	}
	if err := s.on.buildFor(ctx, u); errors.Is(context.Cause(ctx), errTooSlow) {
		return errTooSlow
	} else if ctx.Err() == nil && err != nil {
		return err
	}
	return nil
}

func (s *search) count(a *attempt, o *observation) {
	if o.run.Outcome == flake.NotRun {
		return
	}
	a.Runs++
	switch {
	case s.like.shownBy(o.run):
		if a.Failed++; len(a.failures) < 2*rateFailures {
			a.failures = append(a.failures, o.run)
		}
		if a.firstAt.IsZero() {
			a.firstAt = time.Now()
		}
	case failed(o.run):
		s.others = withOther(s.others, a.Recipe, *o.run.KnownFailure())
	}
	s.OnStep(fmt.Sprintf("%s: %d of %d failed", a.Recipe, a.Failed, a.Runs))
}
