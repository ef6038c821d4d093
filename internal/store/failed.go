package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river/rivertype"
)

// errNoJob means that no job with that id is set aside.
var errNoJob = errors.New("no such job is set aside")

// FailedJob is a job that was set aside after its last retry.
type FailedJob struct {
	ID       string    `json:"id"`
	Job      Job       `json:"job"`
	Error    string    `json:"error"`
	FailedAt time.Time `json:"failed_at"`
	// rows holds River's id for each time that an equal job was set aside.
	rows []int64
}

// FailedJobs lists the jobs that are set aside, newest first. Equal ones count as one.
func (s *Store) FailedJobs(ctx context.Context) ([]FailedJob, error) {
	snapshot, err := s.read.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer snapshot.Rollback()
	return s.failedJobs(ctx, snapshot)
}

func (s *Store) failedJobs(ctx context.Context, tx *sql.Tx) ([]FailedJob, error) {
	var failed []FailedJob
	places := map[Job]int{}
	discarded := []rivertype.JobState{rivertype.JobStateDiscarded}
	err := s.eachJob(ctx, tx, discarded, func(job Job, row *rivertype.JobRow) error {
		if _, listed := places[job]; !listed {
			places[job], failed = len(failed), append(failed, FailedJob{ID: job.id(), Job: job})
		}
		f := &failed[places[job]]
		f.rows = append(f.rows, row.ID)
		if len(row.Errors) > 0 && !row.FinalizedAt.Before(f.FailedAt) {
			f.FailedAt, f.Error = row.FinalizedAt.UTC(), row.Errors[len(row.Errors)-1].Error
		}
		return nil
	})
	slices.SortStableFunc(failed, func(a, b FailedJob) int { return b.FailedAt.Compare(a.FailedAt) })
	return failed, err
}

// RetryJobs gives jobs that were set aside a fresh start: all of them, or none.
// River's own retry would allow each only one more try.
func (s *Store) RetryJobs(ctx context.Context, ids ...string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		failed, err := s.failedJobs(ctx, tx)
		if err != nil {
			return err
		}
		var jobs []Job
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			at := slices.IndexFunc(failed, func(f FailedJob) bool { return f.ID == id })
			if at < 0 {
				return fmt.Errorf("%w: %s", errNoJob, id)
			}
			for _, row := range failed[at].rows {
				if _, err := s.jobs.JobDeleteTx(ctx, tx, row); err != nil {
					return err
				}
			}
			jobs = append(jobs, failed[at].Job)
		}
		return s.enqueueTx(ctx, tx, jobs...)
	})
}
