package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivertype"
)

// jobsMigration hands River the waiting and failed jobs, which had tables of
// their own. It is in Go because River's table differs between the databases.
func (s *Store) jobsMigration() *goose.Migration {
	const version = 3
	return goose.NewGoMigration(version, &goose.GoFunc{RunTx: s.moveJobsToRiver}, nil)
}

func (s *Store) moveJobsToRiver(ctx context.Context, tx *sql.Tx) error {
	type old struct {
		job      Job
		state    rivertype.JobState
		failures int
		at       time.Time
		cause    string
	}
	fields := func(o *old) []any { return []any{asJSON{&o.job}, &o.state, &o.failures, asTime{&o.at}, &o.cause} }
	// A replica of the first release may still be adding rows.
	if _, shared := s.engine.(*postgresEngine); shared {
		if _, err := tx.ExecContext(ctx, `LOCK TABLE waiting_jobs, failed_jobs`); err != nil {
			return err
		}
	}
	all, err := selectAll(ctx, tx, fields, `SELECT job, 'scheduled', failures, due_at, '' FROM waiting_jobs
		UNION ALL SELECT job, 'discarded', 1, failed_at, error FROM failed_jobs`)
	if err != nil {
		return err
	}
	for _, o := range all {
		row := &rivertype.JobRow{State: o.state, Attempt: o.failures, ScheduledAt: o.at}
		if o.state == rivertype.JobStateDiscarded {
			row.FinalizedAt, row.Errors = &o.at, []rivertype.AttemptError{{At: o.at, Error: o.cause}}
		}
		if err := s.restoreJob(ctx, tx, o.job, row); err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, `DROP TABLE waiting_jobs; DROP TABLE failed_jobs; DROP TABLE schedules`)
	return err
}
