package sweep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

// A suite that nothing points to is left if one run takes 1/suiteShare of the budget.
const suiteShare = 6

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
	others  []proof.Other
	leftOut []proof.LeftOut
	passes  int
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
		if s.play(ctx, a); s.goal.settles(s.attempts, time.Now()) {
			break
		}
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
		s.dropFrom(a)
	case a.dropped == nil && before.Failed == 0:
		a.dropped = s.crowdFought(ctx, u, a.Count)
	}
	if ctx.Err() != nil && a.Runs == before.Runs {
		a.dropped = nil
	}
	s.sortOut()
}

// dropFrom leaves a suite that is too slow, and those as wide that nothing points to.
func (s *search) dropFrom(slow *attempt) {
	for _, a := range s.attempts {
		if a == slow || a.level >= slow.level && a.Runs == 0 && !a.reported {
			a.dropped = errTooSlow
		}
	}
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
	default:
		s.passes++
	}
	s.OnStep(fmt.Sprintf("%s: %d of %d failed", a.Recipe, a.Failed, a.Runs))
}
