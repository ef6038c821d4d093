package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	day = 24 * time.Hour
	// overdue is when the bot starts asking after a sweep that it has not heard of.
	overdue = 15 * time.Minute
	// taskPatience is how long a task waits for a machine to ask for it.
	taskPatience = 3 * day
)

// Recover finds the sweeps whose end went unheard, and gives up those that will not end.
func (d Dispatcher) Recover(ctx context.Context) error {
	stuck := false
	err := d.Locked(ctx, sweepsLock, func(ctx context.Context) error {
		sweeps, err := d.Store.Sweeps(ctx, d.ID)
		for _, sw := range sweeps {
			if d.Now().Sub(sw.At) > overdue {
				err = errors.Join(err, d.recover(ctx, sw))
			}
		}
		queued, listErr := d.Store.TasksIn(ctx, d.ID, issue.TaskQueued)
		olderThan := func(age time.Duration) []issue.Task {
			return list.Filter(queued, func(t issue.Task) bool { return d.Now().Sub(t.At) > age })
		}
		if old := olderThan(taskPatience); len(old) > 0 {
			err = errors.Join(err, d.end(ctx, "", lost(old, "no machine asked for it"), nil))
		}
		// Tasks that were queued just now are left alone, as a round may still be adding to their batch.
		stuck = slices.ContainsFunc(sweeps, unsent) || len(olderThan(overdue)) > 0
		return errors.Join(err, listErr)
	})
	if err != nil || !stuck {
		return err
	}
	return d.Send(ctx)
}

func (d Dispatcher) recover(ctx context.Context, sw store.Sweep) error {
	age := d.Now().Sub(sw.At)
	if sw.RunsOn == "" || !sw.Sent {
		if age > day {
			return d.lose(ctx, sw, "no result came within a day")
		}
		return nil
	}
	switch run, err := d.findRun(ctx, sw); {
	case err != nil:
		return err
	case run.ID == 0:
		return d.lose(ctx, sw, "its run never appeared, or was deleted")
	case run.Status == "completed":
		return d.readRun(ctx, sw, run)
	case age > job.LongestRun:
		return d.lose(ctx, sw, "its run did not finish; check that a runner has the label "+sw.RunsOn)
	default:
		return nil
	}
}
