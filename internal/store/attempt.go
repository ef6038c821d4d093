package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

const (
	// maxCrashes is how often a process may die in one job before the job is
	// taken for the cause.
	maxCrashes = 25
	// settleTimeout bounds the write that records how a job ended.
	settleTimeout = time.Minute
	// maxErrorBytes bounds the stored text of an error.
	maxErrorBytes = 4000
)

var errCrashes = errors.New("the server died every time that it ran this job")

// retryDelay gives the wait after a job's nth failure, or false to give up.
// The waits add up to about 10 hours, which outlasts most outages.
func retryDelay(failures int) (time.Duration, bool) {
	delays := [...]time.Duration{
		0, time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second, 15 * time.Second, 30 * time.Second,
		time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour,
	}
	if failures > len(delays) {
		return 0, false
	}
	return delays[failures-1], true
}

// Work runs a job for River, then deletes its row and stores what follows in
// one commit.
func (r *runner) Work(ctx context.Context, row *river.Job[task]) error {
	r.running.Store(row.ID, nil)
	defer r.running.Delete(row.ID)
	defer r.settled.raise()

	next := r.attempt(ctx, row)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	err := r.write(ctx, func(tx *sql.Tx) error {
		// A job that was rescued meanwhile is no longer ours to settle.
		ours, err := changed(tx.ExecContext(ctx, `DELETE FROM river_job WHERE id = $1 AND attempt = $2`, row.ID, row.Attempt))
		if !ours || next == nil {
			return err
		}
		return next(ctx, tx)
	})
	if err != nil {
		r.jobLog(row.Args.Job).ErrorContext(ctx, "could not record the end of a job; it will run again", "error", err)
		return river.JobSnooze(time.Second)
	}
	return nil
}

// sequel stores a job that is not finished.
type sequel func(context.Context, *sql.Tx) error

func (r *runner) attempt(ctx context.Context, row *river.Job[task]) sequel {
	t := row.Args
	if row.Attempt > maxCrashes {
		return r.setAside(ctx, t.Job, errCrashes)
	}
	if !t.Job.Urgent {
		r.rush.giveWay(ctx, longestGiveWay)
	}
	limited, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	err := recovering(func() error { return r.handle(limited, t.Job) })
	if err == nil {
		return nil
	}
	if snooze, ok := errors.AsType[*SnoozeError](err); ok {
		return r.later(t, snooze.For)
	}
	if ctx.Err() != nil {
		// A shutdown is not the job's fault.
		return r.later(t, 0)
	}
	t.Failures++
	delay, again := retryDelay(t.Failures)
	if !again {
		return r.setAside(ctx, t.Job, err)
	}
	r.jobLog(t.Job).WarnContext(ctx, "job failed", "error", err, "failures", t.Failures, "retry_in", delay.String())
	return r.later(t, delay)
}

// insertWaiting merges a job with an equal one that already waits.
const insertWaiting = `INSERT INTO waiting_jobs (id, job, failures, due_at) VALUES ($1, $2, $3, $4)
	ON CONFLICT (id) DO UPDATE SET
		due_at = CASE WHEN excluded.due_at < waiting_jobs.due_at THEN excluded.due_at ELSE waiting_jobs.due_at END,
		failures = CASE WHEN excluded.failures > waiting_jobs.failures THEN excluded.failures ELSE waiting_jobs.failures END`

func (r *runner) later(t task, delay time.Duration) sequel {
	due := r.now().Add(delay).UnixMilli()
	return func(ctx context.Context, tx *sql.Tx) error {
		if delay <= 0 {
			r.requeueTx(tx, t)
			return nil
		}
		_, err := tx.ExecContext(ctx, insertWaiting, t.Job.id(), jobColumn{&t.Job}, t.Failures, due)
		return err
	}
}

func (r *runner) setAside(ctx context.Context, job Job, cause error) sequel {
	r.jobLog(job).ErrorContext(ctx, "job set aside; see `flaketender db jobs`", "error", cause, "id", job.id())
	text := cause.Error()
	text = storable(text[:min(len(text), maxErrorBytes)])
	return func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO failed_jobs (id, job, error, failed_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id) DO UPDATE SET error = excluded.error, failed_at = excluded.failed_at`,
			job.id(), jobColumn{&job}, text, r.now().UnixMilli())
		return err
	}
}

func (r *runner) jobLog(job Job) *slog.Logger {
	return r.log.With("job", job.Kind, "installation", job.Installation, "repo", job.Repo, "number", job.Number, "delivery", job.Delivery)
}
