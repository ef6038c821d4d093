package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// searchSeeds is how many orders are tried to see an outcome when no seed is known.
	searchSeeds = 30
	// reshuffles is how many other orders a part of the suite gets, for runners
	// that order a subset differently. One in two puts a polluter first.
	reshuffles = 8
	// confirmRuns is how often a finding must repeat, with the other tests and without.
	confirmRuns = 3
	// Under a recipe that acts by chance, a set of tests is cleared by chanceRuns passes.
	chanceRuns = 30
	// maxSuspects is the most tests that a stopped bisect lists.
	maxSuspects = 50
)

// bisect works in a scratch copy, since tests that pollute often do so on disk.
func (j *job) bisect(ctx context.Context, checkout *workspace) {
	found := &Bisection{Polluters: []string{}, Recipe: j.task.Under}
	if j.stage == nil {
		found.Reason = j.stopReason
	} else {
		var err error
		j.timed(ctx, func(ctx context.Context) {
			if j.task.Good == "" {
				err = j.bisectSuite(ctx, found)
			} else {
				err = j.bisectCommits(ctx, checkout, found)
			}
			j.stopReason = ""
		})
		if j.left() == 0 {
			j.stopReason = "the runs allowed were used up"
		}
		if err != nil {
			found.Reason, j.result.Stopped = cmp.Or(j.stopReason, err.Error()), j.stopReason
		}
	}
	found.Runs, j.result.Trials, j.result.Bisection = len(j.result.Trials), nil, found
}

// once makes one trial, or under a recipe that acts by chance enough for a failure to show. One that does not run
// the test is an error.
func (j *job) once(ctx context.Context, u setup) (flake.Run, *observation, error) {
	runs, made := 1, 0
	if u.under = j.task.Under; u.under.Conditions().Timing() {
		runs = chanceRuns
	}
	var last *observation
	err := j.trials(ctx, u, min(runs, j.left()), func(o *observation) bool {
		if made++; last == nil || passed(last.run) {
			last = o
		}
		return !passed(o.run)
	})
	switch {
	case last == nil && err != nil:
		return flake.Run{}, nil, err
	case last == nil || passed(last.run) && made < runs:
		return flake.Run{}, nil, errStopped
	case last.run.Outcome == flake.NotRun:
		return last.run, last, errors.New("the test did not run: " + last.run.Reason)
	}
	return last.run, last, nil
}

var errStopped = errors.New("stopped before the end")

// knownSeeds are the task's seeds, or else the runner's own order.
func (j *job) knownSeeds() []flake.Seed {
	seeds := slices.Clone(j.task.Replay)
	for i := range seeds {
		seeds[i].By = cmp.Or(seeds[i].By, j.stage.seedingUnder(j.task.Under).By)
	}
	if len(seeds) == 0 {
		return []flake.Seed{{}}
	}
	return seeds
}

// bisectSuite finds the fewest other tests that turn the outcome the test has alone.
func (j *job) bisectSuite(ctx context.Context, found *Bisection) error {
	if err := j.stage.isolate(ctx); err != nil {
		return err
	}
	apart, _, err := j.once(ctx, setup{level: alone, seed: j.knownSeeds()[0], replay: true})
	if err != nil {
		return err
	}
	b := &shrinker{job: j, want: flake.Failed}
	if failed(apart) {
		b.want = flake.Passed
	}
	suite, err := b.findSuite(ctx)
	if err != nil {
		return err
	}
	culprits, err := b.shrink(ctx, suite)
	if err != nil {
		if len(culprits) <= maxSuspects {
			found.Suspects = list.Map(culprits, func(t flake.Test) string { return t.ID })
		}
		return err
	}
	together := setup{level: b.level, seed: b.seed, replay: true, with: culprits, under: j.task.Under}
	solo := setup{level: alone, seed: b.seed, replay: true}
	for range confirmRuns {
		with, _, withErr := j.once(ctx, together)
		without, _, withoutErr := j.once(ctx, solo)
		if err := cmp.Or(withErr, withoutErr); err != nil {
			return err
		}
		if with.Outcome != b.want || without.Outcome == b.want {
			return errors.New(
				"the outcome does not follow from which other tests run; `sweep --diagnose` finds what it follows from")
		}
	}
	ids := &found.Polluters
	if b.want == flake.Passed {
		ids, together = &found.Needs, setup{level: alone}
	}
	for _, culprit := range culprits {
		*ids = append(*ids, culprit.ID)
	}
	found.Command = j.stage.bisectedLine(together)
	return nil
}

// shrinker holds a seed and level under which the suite gives the wanted outcome.
type shrinker struct {
	*job
	want  flake.Outcome
	seed  flake.Seed
	level level
}

func (b *shrinker) seeding() kit.Seeding { return b.stage.seedingUnder(b.task.Under) }

// findSuite returns the other tests of a suite run that has the wanted outcome.
func (b *shrinker) findSuite(ctx context.Context) ([]flake.Test, error) {
	s := b.stage
	var tries []setup
	for _, l := range s.levels()[1:] {
		for _, seed := range b.knownSeeds() {
			tries = append(tries, setup{level: l, seed: seed, replay: true})
		}
	}
	if b.seeding().Supported && (len(b.task.Replay) == 0 || b.want == flake.Passed) {
		for range searchSeeds {
			for _, l := range s.levels()[1:] {
				tries = append(tries, setup{level: l})
			}
		}
	}
	for _, u := range tries {
		run, o, err := b.once(ctx, u)
		if err != nil {
			return nil, err
		}
		if run.Outcome == b.want {
			b.seed, b.level = cmp.Or(o.seed, run.Seed), u.level
			return s.otherTests(o)
		}
	}
	if b.want == flake.Passed {
		return nil, errors.New(
			"the test fails alone and in its suite, so no other test is to blame; to find the commit, give a good revision")
	}
	return nil, errors.New("the test passed alone and in its suite; give a seed that failed")
}

// otherTests lists the other tests that ran in a suite: those in the source, and those that only the runner knows,
// such as doctests and the other cases of the test itself.
func (s *stage) otherTests(o *observation) ([]flake.Test, error) {
	tests, err := runner.List(s.project, s.test)
	if err != nil {
		return nil, err
	}
	tests = slices.DeleteFunc(tests, func(t flake.Test) bool {
		return s.matcher.Covers(t, s.test) == flake.Identical || s.matcher.Covers(s.test, t) == flake.Identical
	})
	runs := slices.Concat(o.reported, o.logged)
	from := o.origin(runs)
	for _, run := range runs {
		tests = append(tests, s.suspectsIn(s.matcher.Place(run.Test, from), o.level)...)
	}
	return list.DistinctBy(tests, func(t flake.Test) string { return t.ID }), nil
}

// suspectsIn returns what to run for a test that ran, unless the listing of the test's own file has it.
func (s *stage) suspectsIn(ran flake.Test, l level) []flake.Test {
	exact := runner.FactsOf(s.test.Runner).ExactIDs
	whole := ran
	whole.Params = ""
	own := s.test
	own.Params = ""
	if s.matcher.Covers(own, whole) == flake.Identical || s.matcher.Covers(whole, own) == flake.Identical {
		if sibling := s.test; exact && sibling.Params != "" && ran.Params != sibling.Params {
			sibling.Params = ran.Params
			return []flake.Test{runner.Identify(sibling)}
		}
		return nil
	}
	// Any of the tests that share a name may be the one to blame.
	defined := s.matcher.Definitions(whole)
	switch {
	case len(defined) == 0 && exact && s.project.Has(whole.File):
		return []flake.Test{runner.Identify(whole)}
	case l == ownFile && !exact:
		return nil
	}
	return defined
}

// shrink is delta debugging: it keeps a part, or else all but a part, that
// still gives the outcome, and cuts finer when none does. With an error, it returns the tests that were left.
func (b *shrinker) shrink(ctx context.Context, tests []flake.Test) ([]flake.Test, error) {
	if len(tests) == 0 {
		return nil, errors.New("no other test was found in the suite")
	}
	// No part of them will give the outcome if all of them do not.
	if kept, err := b.first(ctx, [][]flake.Test{tests}, true); err != nil {
		return tests, err
	} else if kept < 0 {
		return nil, fmt.Errorf("the suite turns the outcome, but its %d other tests, picked by name, do not; "+
			"the cause is chance, or in code that loading the suite runs: try `flaketender reproduce`", len(tests))
	}
	for n := 2; len(tests) > 1; {
		b.OnStep(fmt.Sprintf("%d tests are left", len(tests)))
		parts := slices.Collect(slices.Chunk(tests, (len(tests)+n-1)/n))
		tries, cut := slices.Clone(parts), len(parts)
		if cut > 2 {
			for i := range parts {
				tries = append(tries, slices.Concat(slices.Delete(slices.Clone(parts), i, i+1)...))
			}
		}
		switch kept, err := b.first(ctx, tries, n == 2); {
		case err != nil:
			return tests, err
		case kept >= cut:
			tests, n = tries[kept], max(2, n-1)
		case kept >= 0:
			tests, n = tries[kept], 2
		case n >= len(tests):
			return tests, nil
		default:
			n = min(2*n, len(tests))
		}
	}
	return tests, nil
}

// first returns the index of the first set of tests that gives the outcome, or -1.
func (b *shrinker) first(ctx context.Context, sets [][]flake.Test, reshuffle bool) (int, error) {
	seed := b.seed
	for round := 0; round == 0 || round <= reshuffles && reshuffle && b.seeding().Supported; round++ {
		for i, set := range sets {
			run, _, err := b.once(ctx, setup{level: b.level, seed: seed, replay: true, with: set})
			if err != nil {
				return -1, err
			}
			if run.Outcome == b.want {
				b.seed = seed
				return i, nil
			}
		}
		seed = b.freshSeed(b.seeding())
	}
	return -1, nil
}
