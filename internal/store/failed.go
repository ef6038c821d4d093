package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// ErrNoJob means that no job with that id is set aside.
var ErrNoJob = errors.New("no such job is set aside")

// FailedJob is a job that was set aside after its last retry.
type FailedJob struct {
	ID       string    `json:"id"`
	Job      Job       `json:"job"`
	Error    string    `json:"error"`
	FailedAt time.Time `json:"failed_at"`
}

// FailedJobs lists the jobs that are set aside, newest first.
func (s *Store) FailedJobs(ctx context.Context) ([]FailedJob, error) {
	return selectAll(ctx, s.read, func(f *FailedJob) []any {
		return []any{&f.ID, jobColumn{&f.Job}, &f.Error, asTime{&f.FailedAt}}
	}, `SELECT id, job, error, failed_at FROM failed_jobs ORDER BY failed_at DESC, id`)
}

// RetryJob gives a job that was set aside a fresh start.
func (s *Store) RetryJob(ctx context.Context, id string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		var job Job
		err := tx.QueryRowContext(ctx, `DELETE FROM failed_jobs WHERE id = $1 RETURNING job`, id).Scan(jobColumn{&job})
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("%w: %s", ErrNoJob, id)
		}
		if err != nil {
			return err
		}
		return s.enqueueTx(ctx, tx, job)
	})
}

// Depth counts the jobs in each state.
type Depth struct {
	Ready   int `json:"ready"`
	Running int `json:"running"`
	// Waiting jobs are snoozed, or between retries.
	Waiting int `json:"waiting"`
	Failed  int `json:"failed"`
}

// QueueDepth counts the jobs of all replicas.
func (s *Store) QueueDepth(ctx context.Context) (d Depth, err error) {
	err = s.read.QueryRowContext(ctx, `SELECT
		(SELECT count(*) FROM river_job WHERE state = 'available'),
		(SELECT count(*) FROM river_job WHERE state = 'running'),
		(SELECT count(*) FROM waiting_jobs),
		(SELECT count(*) FROM failed_jobs)`).Scan(&d.Ready, &d.Running, &d.Waiting, &d.Failed)
	return d, err
}
