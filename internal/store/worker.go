package store

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"
)

const (
	// jobTimeout is the longest that one job may run.
	jobTimeout = 30 * time.Minute
	// maxErrorBytes bounds the stored text of an error.
	maxErrorBytes = 4000
	maxAttempts   = len(retryDelays) + 1
)

// retryDelays add up to about 10 hours, which outlasts most outages.
var retryDelays = [...]time.Duration{
	0, time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour,
}

func retryDelay(attempt int) time.Duration { return retryDelays[min(attempt, len(retryDelays))-1] }

// worker runs every job for River.
type worker struct {
	river.WorkerDefaults[jobArgs]
	store *Store
	// process is the name that River notes on each job that it hands to this worker.
	process string
	handle  func(context.Context, Job) error
}

func (w *worker) Work(ctx context.Context, row *river.Job[jobArgs]) error {
	job := row.Args.Job
	err := w.run(ctx, job)
	if err == nil {
		if w.store.simulation != nil {
			return w.store.simulation.complete(ctx, row)
		}
		return nil
	}
	if snooze, ok := errors.AsType[*SnoozeError](err); ok {
		return river.JobSnooze(max(0, snooze.For))
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		// A shutdown is not the job's fault.
		return river.JobSnooze(0)
	}
	log := w.store.log.With("job", job.Kind, "installation", job.Installation, "repo", job.Repo,
		"number", job.Number, "delivery", job.Delivery, "error", err)
	if row.Attempt < row.MaxAttempts {
		log.WarnContext(ctx, "job failed", "failures", row.Attempt, "retry_in", retryDelay(row.Attempt).String())
	} else {
		log.ErrorContext(ctx, "job set aside; see `flaketender db jobs`", "id", job.id())
	}
	// A text that Postgres refuses would hold up every job that ends along with this one.
	text := err.Error()
	return errors.New(storable(text[:min(len(text), maxErrorBytes)]))
}

// run makes a panic an error like any other, where River would store its text as it is.
func (w *worker) run(ctx context.Context, job Job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return w.handle(ctx, job)
}

func (w *worker) NextRetry(row *river.Job[jobArgs]) time.Time {
	return w.store.now().Add(retryDelay(row.Attempt))
}

// Timeout is also how long River waits before it rescues a running job. River
// cannot tell that a process has died, so this ends the wait for the jobs of one that has.
func (w *worker) Timeout(row *river.Job[jobArgs]) time.Duration {
	if n := len(row.AttemptedBy); n > 0 {
		if holder := row.AttemptedBy[n-1]; holder == w.process || w.store.engine.alive(holder) {
			return jobTimeout
		}
	}
	return atOnce
}
