package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/store"
)

const (
	// sweepOverdue is when the bot starts asking after a sweep that it has not heard of.
	sweepOverdue = 15 * time.Minute
	// longestRun is GitHub's limit on a job, with time in the queue.
	longestRun = 8 * time.Hour
	// taskPatience is how long a task waits for a planner.
	taskPatience = 3 * day
)

// recoverSweeps finds the sweeps whose end went unheard, and gives up those that will not end.
func (r *repository) recoverSweeps(ctx context.Context) error {
	// Tasks that were queued just now are left alone, as a round may still be adding to their batch.
	unsent := false
	err := r.locked(ctx, sweepsLock, func(ctx context.Context) error {
		sweeps, err := r.store.Sweeps(ctx, r.ID)
		for _, sw := range sweeps {
			unsent = unsent || sw.RunsOn != "" && !sw.Sent
			if r.now().Sub(sw.At) > sweepOverdue {
				err = errors.Join(err, r.recoverSweep(ctx, sw))
			}
		}
		queued, listErr := r.store.TasksIn(ctx, r.ID, store.TaskQueued)
		if old := filter(queued, func(t store.Task) bool { return r.now().Sub(t.At) > taskPatience }); len(old) > 0 {
			err = errors.Join(err, r.endTasks(ctx, "", lost(old, "no machine asked for it"), nil))
		}
		unsent = unsent || slices.ContainsFunc(queued, func(t store.Task) bool { return r.now().Sub(t.At) > sweepOverdue })
		return errors.Join(err, listErr)
	})
	if err != nil || !unsent {
		return err
	}
	return r.dispatch(ctx)
}

func (r *repository) recoverSweep(ctx context.Context, sw store.Sweep) error {
	age := r.now().Sub(sw.At)
	if sw.RunsOn == "" || !sw.Sent {
		if age > day {
			return r.loseSweep(ctx, sw, "no result came within a day")
		}
		return nil
	}
	run, found, err := r.findRun(ctx, sw)
	switch {
	case err != nil:
		return err
	case !found:
		return r.loseSweep(ctx, sw, "its run never appeared, or was deleted")
	case run.Status == "completed":
		return r.readSweepRun(ctx, sw, run)
	case age > longestRun:
		return r.loseSweep(ctx, sw, "its run did not finish; check that a runner has the label "+sw.RunsOn)
	default:
		return nil
	}
}
