package sweep

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// decidingRuns is how often running a seed must fail for a command to set it.
	decidingRuns = 10
	// wrapUpShare is the part of the budget (one in so much) that is kept for checking the command.
	wrapUpShare = 20
	// seedShare is the part that may go to finding a seed which decides.
	seedShare = 4
)

func (j *job) reproduce(ctx context.Context) {
	found := &proof.Reproduction{Tried: []proof.Tried{}, Reason: j.stopReason}
	j.result.Trials, j.result.Reproduction = nil, found
	if j.stage == nil {
		return
	}
	began, budget := time.Now().Add(-j.spent), time.Duration(j.task.Seconds)*time.Second
	s := j.newSearch(j.stage, goal{failures: rateFailures, budget: budget})
	j.timed(ctx, func(ctx context.Context) {
		searching, cancel := context.WithDeadlineCause(ctx, began.Add(budget-budget/wrapUpShare), errBudget)
		defer cancel()
		chosen, err := s.run(searching, j.task.Replay)
		if err != nil {
			found.Reason = err.Error()
		} else if chosen != nil {
			found.FirstFailure = seconds(s.firstFailure().Sub(began))
			s.describe(ctx, chosen, found)
		}
		s.report(found)
	})
	if ctx.Err() != nil {
		found.Reason = j.stopReason
	}
}

// explain follows a search with plain trials, which give a rate and a cause, if they are likely to fail.
func (j *job) explain(ctx context.Context, checkout *workspace) {
	found := j.result.Reproduction
	everyday := slices.Contains([]recipe.Recipe{recipe.Plain, recipe.Seed, recipe.Order}, found.Recipe)
	if j.task.Diagnose && j.task.Runs > 0 && everyday {
		j.timed(ctx, j.replay)
		j.timed(ctx, func(ctx context.Context) { j.sample(ctx, checkout) })
	}
}

func (s *search) firstFailure() (first time.Time) {
	for _, a := range s.attempts {
		if a.shows() && (first.IsZero() || a.firstAt.Before(first)) {
			first = a.firstAt
		}
	}
	return first
}

// report lists what was tried and what was not.
func (s *search) report(found *proof.Reproduction) {
	found.Compared, found.LeftOut, found.Passed = len(s.like) > 0, s.leftOut, s.passes
	untried := func(a *attempt) bool { return a.Runs == 0 && a.dropped == nil }
	found.Complete = found.Reason == "" && !slices.ContainsFunc(s.attempts, untried)
	for _, a := range s.attempts {
		switch {
		case a.dropped != nil:
			found.LeftOut = append(found.LeftOut, proof.LeftOut{Recipe: a.Recipe, Why: a.dropped.Error()})
			continue
		case a.Runs == 0 && !found.Reproduced:
			found.LeftOut = append(found.LeftOut, proof.LeftOut{Recipe: a.Recipe, Why: "the budget left no time for it"})
			continue
		case a.Runs == 0:
			continue
		case a.Recipe == recipe.Plain && a.level == alone:
			found.Plain = a.Count
		}
		if !found.Reproduced {
			found.Runs += a.Runs
		}
		found.Tried = append(found.Tried, proof.Tried{
			Recipe: a.Recipe, Scope: a.level.scope(), Whole: a.level == whole, Count: a.Count,
		})
		// With no report to go by, what else a recipe showed is still worth knowing.
		for _, run := range a.failures {
			if f := *run.KnownFailure(); found.Reproduced && !found.Compared && !flake.Alike(f, *found.Failure) {
				s.others = withOther(s.others, a.Recipe, f)
			}
		}
	}
	found.Others = s.others
}

// describe says how to see the failure again.
func (s *search) describe(ctx context.Context, a *attempt, found *proof.Reproduction) {
	a, seed := s.decidingSeed(ctx, a)
	found.Reproduced, found.Recipe, found.Scope, found.Count, found.Seed = true, a.Recipe, a.level.scope(), a.Count, seed
	found.Failure, found.Narrow, found.Seconds = commonest(a.failures), a.level == ownFile, seconds(a.spent)
	found.Hint = a.Recipe.Hint(s.on.lineOf(found.Failure))
	switch {
	case a.Recipe.Provokes() && seed.Value == "" && !s.plain.clearOf(a):
		found.Hint += " There were too few plain runs to be sure that it needs that."
	case a.Recipe == recipe.Plain && a.level != alone:
		found.Hint = "It fails after the tests before it: `flaketender bisect` finds which."
	case a.Recipe == recipe.Plain && a.Failed == a.Runs:
		found.Hint = "It fails every time that it runs alone: it is broken, or needs another test to run first."
	}
	u := s.setupOf(a)
	if seed.Value != "" {
		u.seed, u.replay = seed, true
	}
	found.Command = s.commandFor(ctx, u, a.Count, found.Failure)
}

func commonest(failures []flake.Run) *flake.Failure {
	var kinds []proof.Other
	for _, run := range failures {
		kinds = withOther(kinds, "", *run.KnownFailure())
	}
	return new(slices.MaxFunc(kinds, func(a, b proof.Other) int { return a.Times - b.Times }).Failure)
}

// decidingSeed returns a seed under which the test always fails, if there is one, and the attempt that drew it.
func (s *search) decidingSeed(ctx context.Context, a *attempt) (*attempt, flake.Seed) {
	if a.known.Value != "" || a.Failed == a.Runs || a.Recipe.Conditions().Timing() {
		return a, a.known
	}
	seeded := a
	if a == s.plain {
		seeded = cmp.Or(s.drawSeeds(ctx), a)
	}
	if seeded.Failed == 0 || seeded.failures[0].Value == "" {
		return a, flake.Seed{}
	}
	u := s.setupOf(seeded)
	u.seed, u.replay = seeded.failures[0].Seed, true
	// The rarer the failure, the fewer repeats it takes to rule out chance.
	runs := min(decidingRuns, max(giveUpAfter, 2*decidingRuns*a.Failed/a.Runs))
	if again := s.batch(ctx, u, runs, passed); !s.on.takes(u.seed) || count(again, s.like.shownBy) < runs {
		return a, flake.Seed{}
	}
	return seeded, u.seed
}

// drawSeeds gives the seed recipe a last chance, if there is one. A test that fails with no help may do so by a seed
// that nobody set, such as that of a hash.
func (s *search) drawSeeds(ctx context.Context) *attempt {
	a, ok := kit.First(s.attempts, func(a *attempt) bool { return a.Recipe == recipe.Seed && a.known.Value == "" })
	if !ok {
		return nil
	}
	for limit := a.spent + s.goal.budget/seedShare; a.Failed == 0 && a.open() && a.spent < limit && ctx.Err() == nil; {
		s.play(ctx, a)
	}
	return a
}
