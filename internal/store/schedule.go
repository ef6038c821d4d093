package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"
)

// wakeChunk bounds the waiting jobs that one commit moves to the queue.
const wakeChunk = 1000

// Periodic enqueues Job on a cron schedule, in UTC by the store's clock, once
// among all replicas. Ticks missed while none ran are made up by one job.
type Periodic struct {
	Spec string
	Job  Job
}

type schedule struct {
	cron.Schedule
	id  string
	job Job
}

// register parses the schedules, and starts the count of any that is new.
func (s *Store) register(ctx context.Context, periodic []Periodic) ([]schedule, error) {
	schedules := make([]schedule, len(periodic))
	for i, p := range periodic {
		parsed, err := cron.ParseStandard(p.Spec)
		if err != nil {
			return nil, fmt.Errorf("schedule %q of job %s: %w", p.Spec, p.Job.Kind, err)
		}
		schedules[i] = schedule{parsed, p.Job.id(), p.Job}
		err = s.exec(ctx, `INSERT INTO schedules (id, last_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, p.Job.id(), s.now().UnixMilli())
		if err != nil {
			return nil, err
		}
	}
	return schedules, nil
}

// tick enqueues whatever has come due. It only reads unless something has.
func (r *runner) tick(ctx context.Context) error {
	now := r.now()
	for _, s := range r.schedules {
		if err := r.fire(ctx, s, now); err != nil {
			return err
		}
	}
	for {
		var due bool
		err := r.read.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM waiting_jobs WHERE due_at <= $1)`, now.UnixMilli()).Scan(&due)
		if err != nil || !due {
			return err
		}
		if err := r.wake(ctx, now); err != nil {
			return err
		}
	}
}

func (r *runner) fire(ctx context.Context, s schedule, now time.Time) error {
	var last int64
	if err := r.read.QueryRowContext(ctx, `SELECT last_at FROM schedules WHERE id = $1`, s.id).Scan(&last); err != nil {
		return err
	}
	if next := s.Next(time.UnixMilli(last).UTC()); next.IsZero() || next.After(now) {
		return nil
	}
	return r.write(ctx, func(tx *sql.Tx) error {
		won, err := changed(tx.ExecContext(ctx, `UPDATE schedules SET last_at = $1 WHERE id = $2 AND last_at = $3`, now.UnixMilli(), s.id, last))
		if !won {
			return err
		}
		return r.enqueueTx(ctx, tx, s.job)
	})
}

func (r *runner) wake(ctx context.Context, now time.Time) error {
	return r.write(ctx, func(tx *sql.Tx) error {
		tasks, err := selectAll(ctx, tx, func(t *task) []any { return []any{jobColumn{&t.Job}, &t.Failures} },
			`DELETE FROM waiting_jobs WHERE id IN (SELECT id FROM waiting_jobs WHERE due_at <= $1 ORDER BY due_at LIMIT $2)
			RETURNING job, failures`, now.UnixMilli(), wakeChunk)
		r.requeueTx(tx, tasks...)
		return err
	})
}
