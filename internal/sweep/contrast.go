package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

const (
	// The search for a recipe may take half of the budget. A recipe will do if it can fail so often in the other half,
	// of which the old code gets half.
	contrastFailures = 3 * proof.FullFailures
	// After a part of that half (one in so much), any recipe that fails is taken: a rare failure needs the time more.
	settleShare = 3
	// No trial starts in the last part of the budget (one in so much), so that those under way can end.
	lastShare = 10
)

// contrast is the running of two versions against each other.
type contrast struct {
	*job
	*proof.Contrast
	before, after *stage
	like          sought
	// unlike holds, for each side, the failures that are not the reported one.
	unlike map[*stage][]proof.Other
	// seeds are those under which the old code has failed.
	seeds []flake.Seed
	// skipped is why a trial of the new code did not run the test.
	skipped string
}

func (j *job) verify(ctx context.Context, checkout *workspace) {
	c := &contrast{job: j, Contrast: &proof.Contrast{Verdict: proof.Unknown}, unlike: map[*stage][]proof.Other{}}
	j.result.Contrast = c.Contrast
	if j.result.Trials != nil {
		c.Reason, j.result.Trials = sentence(j.stopReason), nil
		return
	}
	var err error
	j.timed(ctx, func(ctx context.Context) { err = c.run(ctx, checkout) })
	switch {
	case errors.As(err, new(hiddenError)):
		c.Verdict, c.Reason = proof.NotFixed, err.Error()
	case ctx.Err() != nil && c.Verdict == proof.Unknown:
		c.Reason = sentence(j.stopReason)
	case errors.Is(err, context.DeadlineExceeded):
		c.Reason = "The time ran out while the code was being built; allow more with --budget."
	case err != nil:
		c.Reason = sentence(err.Error())
	}
}

func sentence(words string) string {
	return strings.ToUpper(words[:1]) + strings.TrimSuffix(words[1:], ".") + "."
}

func (c *contrast) run(ctx context.Context, checkout *workspace) (err error) {
	c.OnStep("building both versions")
	if c.before, c.after, err = c.versions(ctx, checkout, c.Contrast); err != nil {
		return err
	}
	c.like = c.before.soughtIn(c.task.Like)
	c.Compared = len(c.like) > 0
	u, err := c.choose(ctx)
	if err != nil {
		return err
	}
	c.Recipe, c.Scope, c.Narrow = u.under, u.level.scope(), u.level == ownFile
	for _, s := range []*stage{c.before, c.after} {
		if err := s.buildFor(ctx, u); err != nil {
			return err
		}
	}
	if err := c.measure(ctx, c.after, u.level); err != nil {
		return hiddenOrBroken(err)
	}
	if err := c.toss(ctx, u); err != nil {
		return err
	}
	c.replaySeeds(ctx, u)
	c.weighOthers()
	c.Cut = c.after.cut > 0
	if c.Verdict, c.Reason = proof.Judge(c.Before, c.After, c.Cut); c.After.Failed == 0 && c.Verdict == proof.NotFixed {
		c.Reason = strings.TrimSuffix(c.Reason, ".") + ": " + c.skipped + "."
	}
	return nil
}

func hiddenOrBroken(err error) error {
	if strings.HasPrefix(err.Error(), wasSkipped) {
		return hiddenError("skips the test")
	}
	return fmt.Errorf("the new code cannot run the test: %w", err)
}

// choose finds how to make the old code fail. It never looks at the new code, so the choice cannot favour it.
func (c *contrast) choose(ctx context.Context) (setup, error) {
	if under := c.task.Under; under != "" {
		u := setup{stage: c.before, under: under, aside: true}
		if l, fixed := c.before.levelFor(c.task); fixed {
			u.level = l
		} else if under.Conditions().Order {
			u.level = slices.Max(c.before.levels())
		}
		if err := c.measure(ctx, c.before, u.level); err != nil {
			return u, fmt.Errorf("the old code cannot run the test: %w", err)
		}
		return u, nil
	}
	deadline, _ := ctx.Deadline()
	half := time.Until(deadline) / 2
	ctx, cancel := context.WithTimeoutCause(ctx, half, errBudget)
	defer cancel()
	s := c.newSearch(c.before, goal{failures: contrastFailures, budget: half, settle: time.Now().Add(half / settleShare)})
	chosen, err := s.run(ctx, nil)
	if err != nil {
		return setup{}, fmt.Errorf("the old code cannot run the test: %w", err)
	}
	if chosen == nil {
		c.Others = s.others
		for _, a := range s.attempts {
			c.Before.Runs += a.Runs
		}
		return setup{}, errors.New("no recipe made the old code fail, so passes of the new code would show nothing; " +
			"allow more with --budget, or give a recipe with --under")
	}
	return s.setupOf(chosen), nil
}

// toss runs the two versions in one batch, so that whatever else happens on the machine happens to both.
func (c *contrast) toss(ctx context.Context, u setup) error {
	deadline, _ := ctx.Deadline()
	lastStart := deadline.Add(-time.Duration(c.task.Seconds) * time.Second / lastShare)
	// No start-up from the search may carry over.
	c.before.forks.retire(false)
	c.after.forks.retire(false)
	u.rival, c.after.cut = c.after, 0
	began, enough := time.Now(), cmp.Or(c.task.Failures, proof.FullFailures)
	err := c.trials(ctx, u, math.MaxInt, func(o *observation) bool {
		c.count(o)
		skips := c.After.NotRun-c.Before.NotRun > proof.MostFailures
		return proof.Settled(c.Before, c.After, enough) || time.Now().After(lastStart) || skips
	})
	c.Seconds = seconds(time.Since(began))
	if c.Before.Runs == 0 && err != nil {
		return err
	}
	if u.rival = nil; c.task.Under != "" {
		return c.crowdFought(ctx, u, c.Before.Count)
	}
	return nil
}

func (c *contrast) count(o *observation) {
	side, run := &c.Before, o.run
	if o.stage == c.after {
		side = &c.After
	}
	switch firstOfNew := o.stage == c.after && failed(run) && side.Failed == 0; {
	case o.fought, o.stale && !firstOfNew:
		return
	case run.Outcome == flake.NotRun:
		if side.NotRun++; o.stage == c.after {
			c.skipped = run.Reason
		}
		return
	}
	if side.Runs++; !failed(run) {
		return
	}
	// The change may have moved a line or reworded a message, so only the old code's failures are told by the report.
	f := *run.KnownFailure()
	asOld := o.stage == c.after && c.Before.Failure != nil && flake.SameFailure(&f, c.Before.Failure)
	if !c.like.shownBy(run) && !asOld {
		c.unlike[o.stage] = withOther(c.unlike[o.stage], o.under, f)
		return
	}
	side.Failed, side.Failure = side.Failed+1, cmp.Or(side.Failure, &f)
	if o.stage == c.before && run.Value != "" {
		c.seeds = append(c.seeds, run.Seed)
	}
	c.OnStep(fmt.Sprintf("%s: old code %d of %d failed, new code %d of %d", o.under,
		c.Before.Failed, c.Before.Runs, c.After.Failed, c.After.Runs))
}

// replaySeeds gives the new code the seeds that are known to be bad: fresh ones may just have missed them.
func (c *contrast) replaySeeds(ctx context.Context, u setup) {
	known := list.Map(c.task.Replay, func(seed flake.Seed) flake.Seed {
		return flake.Seed{Value: seed.Value, By: cmp.Or(seed.By, c.after.seeding.By)}
	})
	if !u.under.Conditions().Timing() {
		known = append(known, list.First(c.seeds, badRuns)...)
	}
	u.stage, u.replay, u.copies = c.after, true, 1
	enough := min(proof.LeastFailures, cmp.Or(c.task.Failures, proof.LeastFailures))
	for i, seed := range known {
		again := u
		if again.seed = seed; i < len(c.task.Replay) {
			again.under = recipe.Plain
		}
		if c.After.Failed == 0 && c.Before.Failed >= enough && c.after.takes(seed) {
			c.replaySeed(ctx, again, i < len(c.task.Replay))
		}
	}
}

func (c *contrast) replaySeed(ctx context.Context, u setup, asked bool) {
	_ = c.trials(ctx, u, 1, func(o *observation) bool {
		if c.count(o); asked && passed(o.run) {
			c.Replayed = append(c.Replayed, u.seed)
		}
		return true
	}) // One cannot give up.
	if ctx.Err() != nil {
		c.after.cut++
	}
}

// weighOthers counts against the new code each of its other failures, but for those that the old code shows as often.
func (c *contrast) weighOthers() {
	c.Others = c.unlike[c.before]
	for _, other := range c.unlike[c.after] {
		i := slices.IndexFunc(c.Others, func(o proof.Other) bool { return flake.SameFailure(&o.Failure, &other.Failure) })
		asSought := c.Before.Failure != nil && flake.SameFailure(&other.Failure, c.Before.Failure)
		if i < 0 || asSought || proof.Outnumbers(other.Times, c.Others[i].Times) {
			c.After.Failed, c.After.Failure = c.After.Failed+other.Times, cmp.Or(c.After.Failure, &other.Failure)
		}
	}
}
