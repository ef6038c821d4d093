package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

// pastShare is the part of a look (one in so many trials) that is kept for the commit that failed.
const pastShare = 3

// A wider level gets as long as the cheaper ones took, but at least leastLook and leastLookRuns.
const leastLook, leastLookRuns = 5 * time.Second, 2

// levelFor is the level that a task's scope asks for.
func (s *stage) levelFor(task Task) (level, bool) {
	switch {
	case task.Scope == flake.Alone:
		return alone, true
	case task.Scope != flake.Suite:
		return alone, false
	case task.Narrow || !runner.NeedsWhole(s.test, s.seeding):
		return ownFile, true
	}
	// Passes in the file alone would say nothing of a polluter in another.
	return slices.Max(s.levels()), true
}

// quota is how many fresh trials a level gets before a failure is seen. In a
// look each level gets half of what the cheaper ones leave, and the last one all.
func (j *job) quota(l level) int {
	if fixed, ok := j.stage.levelFor(j.task); ok {
		if l == fixed {
			return j.task.Runs
		}
		return 0
	}
	runs := j.task.Runs - len(j.task.Replay)
	if j.task.FailedOn != "" && j.task.FailedOn != j.stage.commit {
		runs -= runs / pastShare
	}
	return split(runs, l, slices.Max(j.stage.levels()))
}

func split(runs int, l, widest level) int {
	for range l {
		runs /= 2
	}
	switch {
	case l > widest:
		return 0
	case l == widest:
		return runs
	}
	return runs - runs/2
}

// replay runs each known failing seed, where it has its best chance to fail again.
func (j *job) replay(ctx context.Context) {
	s := j.stage
	first, fixed := j.stage.levelFor(j.task)
	if !fixed && (s.seeding.Order || !s.seeding.Alone) {
		first = ownFile
	}
	j.replayAt(ctx, first)
	_, seen := s.failing()
	widen := !fixed && !seen && first == ownFile
	if widen && runner.NeedsWhole(s.test, s.seeding) && slices.Contains(s.levels(), whole) {
		j.replayAt(ctx, whole)
	}
}

func (j *job) replayAt(ctx context.Context, l level) {
	s := j.stage
	for _, seed := range j.task.Replay {
		seed.By = cmp.Or(seed.By, s.seedingUnder(j.task.Under).By)
		j.used[seed.Value] = true
		u := setup{level: l, seed: seed, replay: true}
		if j.left() > 0 && s.line(setup{level: l}) != "" && !s.takes(seed) {
			j.recordUnstarted(u,
				fmt.Errorf("nothing shows how %s is given a seed; set seed_variable in the config", s.test.Runner))
		} else {
			j.batch(ctx, u, 1, never)
		}
	}
}

// sample makes the trials that follow the replays.
func (j *job) sample(ctx context.Context, checkout *workspace) {
	defer j.disown(ctx)
	l, fixed := j.stage.levelFor(j.task)
	j.seek(ctx, checkout)
	if failing, seen := j.stage.failing(); seen {
		if j.task.Diagnose {
			j.diagnose(ctx)
			if failing, seen = j.stage.failing(); !seen {
				return
			}
		}
		j.result.FailsIn, j.result.Narrow = failing.scope(), failing < whole
		if !fixed {
			l = failing
		}
	} else if !fixed && len(j.stage.at(alone, flake.Passed)) == 0 {
		if l = ownFile; j.stage.neverRan() {
			return
		}
	}
	j.finish(ctx, l)
}

// seek looks for a first failure, and for the cheapest level that shows it.
func (j *job) seek(ctx context.Context, checkout *workspace) {
	l, fixed := j.stage.levelFor(j.task)
	switch _, replayed := j.stage.failing(); {
	case replayed && j.task.FailFast && !j.task.Diagnose:
	case fixed && j.task.Diagnose && !replayed:
		j.batch(ctx, setup{level: l}, j.left(), failed)
	case !fixed:
		j.look(ctx, j.quota)
		j.lookOnFailedCommit(ctx, checkout)
	}
}

// finish makes the trials that are left.
func (j *job) finish(ctx context.Context, l level) {
	if !j.task.FailFast {
		j.batch(ctx, setup{level: l}, j.left(), never)
		return
	}
	if _, seen := j.stage.failing(); seen || slices.ContainsFunc(j.batch(ctx, setup{level: l}, j.left(), failed), failed) {
		j.stopReason = "a trial failed"
	}
}

// look tries to see the failure: alone, then in wider scopes. A level ends with its trials or with its time, since one
// run of a suite can cost as much as hundreds alone.
func (j *job) look(ctx context.Context, quota func(level) int) {
	s, start := j.stage, time.Now()
	for _, l := range s.levels() {
		failing, seen := s.failing()
		done := seen && (l >= failing || !s.redrawsAlone())
		// A mistyped name is not worth a run of the suite.
		if done || s.neverRan() && (l == whole || !s.test.Resolved) {
			break
		}
		j.batch(ctx, setup{level: l}, quota(l)-s.drawn(l), lookEnds(ctx, l, time.Since(start)))
	}
	// The seed that failed in a suite may also fail at a cheaper level.
	for _, l := range s.levels() {
		failing, seen := s.failing()
		if bad := s.badSeed(failing); seen && l < failing && bad.Value != "" && s.takes(bad) {
			j.batch(ctx, setup{level: l, seed: bad, replay: true}, 1, never)
		}
	}
}

// lookEnds returns the stopping rule of one level of a look, given the time that the cheaper ones took.
func lookEnds(ctx context.Context, l level, cheaper time.Duration) func(flake.Run) bool {
	deadline, limited := ctx.Deadline()
	halfway, fair := time.Now().Add(time.Until(deadline)/2), time.Now().Add(max(leastLook, cheaper))
	made := 0
	return func(run flake.Run) bool {
		made++
		costly := l != alone && made >= leastLookRuns && time.Now().After(fair)
		return failed(run) || costly || limited && time.Now().After(halfway)
	}
}

// lookOnFailedCommit looks on the commit that failed, if the checkout has shown nothing.
func (j *job) lookOnFailedCommit(ctx context.Context, checkout *workspace) {
	present := j.stage
	if _, seen := present.failing(); seen || present.neverRan() || j.task.FailedOn == "" || j.left() == 0 {
		return
	}
	// A commit that cannot be had, as in a shallow clone, leaves the trials to the checkout.
	commit, err := commitOf(ctx, checkout.root, j.task.FailedOn)
	if err != nil || commit == present.commit {
		return
	}
	past, err := checkout.history(ctx)
	if err != nil || j.moveTo(ctx, past, commit) != nil {
		return
	}
	j.replay(ctx)
	runs, widest := j.left(), slices.Max(j.stage.levels())
	j.look(ctx, func(l level) int { return split(runs, l, widest) })
	if _, seen := j.stage.failing(); !seen {
		j.stage = present
	}
}

// moveTo has the job go on at another commit.
func (j *job) moveTo(ctx context.Context, h *history, commit string) error {
	w, err := h.at(ctx, commit)
	if err != nil {
		return err
	}
	task := j.task
	task.Test, task.SeedBy, task.Seeded = j.stage.test, j.stage.seeding.By, j.stage.seeding.Supported
	if task.Test, err = findAgain(w.project, task.Test); err != nil {
		return err
	}
	moved, err := newStage(ctx, w, task)
	if err == nil {
		j.stage.forks.retire(false)
		j.stage = moved
	}
	return err
}
