package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mathext"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/git"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// The failure rate is measured until rateFailures are seen, or for rateRuns.
	rateRuns = 300
	// The look for a first failure grows from firstLook trials to rateRuns.
	firstLook, lookGrowth = 12, 5
	// rateDoubt is the chance that the true rate is below the bound that is used.
	rateDoubt = 0.05
	// bisectRisk is the chance of calling any bad commit good, given that bound.
	bisectRisk = 0.01
)

// runsPerStep is how many passes clear a commit, in a search of so many steps.
func runsPerStep(failures, runs, steps int) int {
	rate := mathext.InvRegIncBeta(float64(failures), float64(runs-failures+1), rateDoubt)
	return int(math.Ceil(math.Log(bisectRisk/float64(steps)) / math.Log1p(-rate)))
}

// commitSearch looks for the first commit on which a setup fails.
type commitSearch struct {
	*job
	checkout string
	history  *history
	setup    setup
	// seen is what the setup gave on the last commit.
	seen proof.Count
	runs int
	// missing is the last submodule whose commit could not be had.
	missing error
}

func (j *job) bisectCommits(ctx context.Context, checkout *workspace, found *Bisection) error {
	good, err := commitOf(ctx, checkout.root, j.task.Good)
	if err != nil {
		return err
	}
	bad := checkout.commit
	if _, err := git.Ask(ctx, checkout.root, "merge-base", "--is-ancestor", good, bad); err != nil || good == bad {
		return fmt.Errorf("%s is not an ancestor of HEAD; give an earlier commit, with its history fetched", j.task.Good)
	}
	span, err := git.Ask(ctx, checkout.root, "rev-list", "--count", good+".."+bad)
	if err != nil {
		return err
	}
	c := &commitSearch{job: j, checkout: checkout.root}
	present := j.stage
	if c.history, err = checkout.history(ctx); err != nil {
		return err
	}
	if err := j.moveTo(ctx, c.history, bad); err != nil {
		return fmt.Errorf("on HEAD: %w", err)
	}
	commits, _ := strconv.Atoi(span)
	// One more step checks the good commit.
	if err := c.measure(ctx, 1+bits.Len(uint(commits))); err != nil {
		return err
	}
	failing := setup{level: c.setup.level, seed: j.stage.badSeed(c.setup.level)}
	found.Recipe, found.Command = j.task.Under, c.command(ctx)
	switch outcome, err := c.judge(ctx, good); {
	case err != nil:
		return err
	case outcome == flake.Failed:
		return fmt.Errorf("the test fails on %s too; give an earlier commit", j.task.Good)
	case c.missing != nil:
		return fmt.Errorf("on %s, %w", j.task.Good, c.missing)
	}
	if found.FirstBadCommit, err = c.search(ctx, good, bad, found); err != nil || failing.level == alone {
		return err
	}
	if j.stage = present; failing.seed.Value != "" {
		j.task.Replay = []flake.Seed{failing.seed}
	}
	// The commit is an answer even if no polluter is found as well.
	_ = j.bisectSuite(ctx, found)
	return nil
}

// measure finds a setup that fails on HEAD, and from its rate the runs that a step needs.
func (c *commitSearch) measure(ctx context.Context, steps int) error {
	s := c.stage
	c.replay(ctx)
	l, ok := s.failing()
	// Short looks come first, so that a failure in the suite does not wait for every trial alone.
	for runs := firstLook; !ok && runs <= rateRuns; runs *= lookGrowth {
		c.look(ctx, func(l level) int { return split(runs, l, slices.Max(s.levels())) })
		l, ok = s.failing()
	}
	if s.neverRan() {
		return errors.New("the test does not run on HEAD: " + s.samples[0].Reason)
	}
	if !ok {
		if l, ok = c.provoke(ctx); !ok {
			return errors.New("the test did not fail on HEAD; give a seed that failed, or a recipe with --under")
		}
	}
	c.setup = setup{level: l, seed: s.badSeed(l), replay: true}
	// A seed that was given is kept, since it raises the rate. One that orders
	// tests is not, since a commit that adds a test reshuffles them.
	orders := s.seeding.Supported && s.seeding.Order && l != alone
	if len(c.task.Replay) == 0 || orders || !s.takes(c.setup.seed) {
		c.setup = setup{level: l}
	}
	failures := 0
	runs := c.batch(ctx, c.setup, rateRuns, func(run flake.Run) bool {
		if failed(run) {
			failures++
		}
		return failures >= rateFailures
	})
	if failures == 0 {
		return errors.New("the test fails too rarely on HEAD to bisect; give a seed that failed")
	}
	c.seen = proof.Count{Runs: failures + count(runs, passed), Failed: failures}
	c.runs = runsPerStep(c.seen.Failed, c.seen.Runs, steps)
	return nil
}

// provoke looks for a recipe, unless one was given, and has every later trial use it.
func (c *commitSearch) provoke(ctx context.Context) (level, bool) {
	if c.task.Under != "" {
		return alone, false
	}
	ctx, cancel := context.WithTimeoutCause(ctx, ReproduceBudget, errBudget)
	defer cancel()
	g := goal{failures: contrastFailures, budget: ReproduceBudget}
	chosen, _ := c.newSearch(c.stage, g).run(ctx, nil) // The look has run it.
	if chosen == nil {
		return alone, false
	}
	c.task.Under = chosen.Recipe
	return chosen.level, true
}

// command shows the failure on the last commit. One run would not, unless a seed decides it.
func (c *commitSearch) command(ctx context.Context) string {
	u := c.setup
	u.stage, u.under, u.aside = c.stage, cmp.Or(c.task.Under, recipe.Plain), true
	failure := kit.Last(c.stage.at(u.level, flake.Failed))
	if seeded := u; failure.Value != "" && c.stage.takes(failure.Seed) {
		seeded.seed, seeded.replay = failure.Seed, true
		if count(c.batch(ctx, seeded, badRuns, passed), failed) == badRuns {
			u = seeded
		} else if u.replay = false; u.level != alone && c.stage.seeding.Order && !u.under.Provokes() {
			u.under = recipe.Order
		}
	}
	return c.commandFor(ctx, u, c.seen, failure.KnownFailure())
}

// judge is NotRun for a commit that cannot be tested. One that lacks the test is good.
func (c *commitSearch) judge(ctx context.Context, commit string) (flake.Outcome, error) {
	if err := c.moveTo(ctx, c.history, commit); errors.Is(err, runner.ErrNotFound) {
		return flake.Passed, nil
	} else if err != nil {
		if errors.Is(err, errNoSubmodule) {
			c.missing = err
		}
		return flake.NotRun, ctx.Err()
	}
	switch runs := c.batch(ctx, c.setup, c.runs, failed); {
	case slices.ContainsFunc(runs, failed):
		return flake.Failed, nil
	case count(runs, passed) == c.runs:
		return flake.Passed, nil
	case ctx.Err() != nil || c.left() == 0:
		return flake.NotRun, errStopped
	}
	return flake.NotRun, nil
}

// search lets git choose the commit that halves what is left, merges included.
func (c *commitSearch) search(ctx context.Context, good, bad string, found *Bisection) (string, error) {
	goods := []string{"^" + good}
	var skipped []string
	for {
		out, err := git.Ask(ctx, c.checkout, slices.Concat([]string{"rev-list", "--bisect-all", bad}, goods)...)
		if err != nil {
			return "", err
		}
		var left []string
		for line := range strings.Lines(out) {
			if commit := strings.Fields(line)[0]; commit != bad {
				left = append(left, commit)
			}
		}
		if len(left) == 0 {
			return bad, nil
		}
		next := slices.IndexFunc(left, func(commit string) bool { return !slices.Contains(skipped, commit) })
		if next < 0 {
			return "", c.undecided(bad, left)
		}
		c.OnStep(fmt.Sprintf("%d commits are left", len(left)+1))
		switch outcome, err := c.judge(ctx, left[next]); {
		case err != nil:
			found.LastGood, found.FirstKnownBad = kit.Last(goods)[1:], bad
			return "", err
		case outcome == flake.Failed:
			bad = left[next]
		case outcome == flake.Passed:
			goods = append(goods, "^"+left[next])
		default:
			skipped = append(skipped, left[next])
		}
	}
}

func (c *commitSearch) undecided(bad string, skipped []string) error {
	err := fmt.Errorf("the first bad commit is %s, or one on which the test cannot run: %s",
		bad, strings.Join(skipped, " "))
	if c.missing != nil {
		return fmt.Errorf("%w; %w", err, c.missing)
	}
	return err
}
