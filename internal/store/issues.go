package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
)

const selectIssues = `SELECT record, due_at FROM issues `

func issueFields(i *issue.Record) []any { return []any{asJSON{i}, asTime{&i.DueAt}} }

// Issue returns the record of an issue.
func (s *Store) Issue(ctx context.Context, repo int64, number int) (issue.Record, bool, error) {
	return selectOne(ctx, s.read, issueFields, selectIssues+`WHERE repo_id = $1 AND number = $2`, repo, number)
}

// Issues returns a repository's tracked issues, open and closed.
func (s *Store) Issues(ctx context.Context, repo int64) ([]issue.Record, error) {
	return selectAll(ctx, s.read, issueFields, selectIssues+`WHERE repo_id = $1 AND tracked = 1 ORDER BY number`, repo)
}

// IssueUpdatedAt returns GitHub's time of change at an issue's last reading, if it has a record.
func (s *Store) IssueUpdatedAt(ctx context.Context, repo int64, number int) (time.Time, bool, error) {
	ms, found, err := selectOne(ctx, s.read, itself[int64],
		`SELECT updated_at FROM issues WHERE repo_id = $1 AND number = $2`, repo, number)
	return unstamp(ms), found, err
}

// Tracking says whether a repository has tracked issues, and among them any that want passes.
func (s *Store) Tracking(ctx context.Context, repo int64) (some, counting bool, err error) {
	isOpen, some, err := selectOne(ctx, s.read, itself[bool],
		`SELECT is_open FROM issues WHERE repo_id = $1 AND tracked = 1 ORDER BY is_open DESC LIMIT 1`, repo)
	if err != nil || !some || isOpen {
		return some, isOpen, err
	}
	proving, err := s.Watches(ctx, repo, issue.WatchProof)
	return some, len(proving) > 0, err
}

// OpenIssues lists the tracked issues that want a sweep, and unless only those are wanted, the other open ones.
// The longest unswept comes first.
func (s *Store) OpenIssues(ctx context.Context, repo int64, wantingSweep bool) ([]int, error) {
	return selectAll(ctx, s.read, itself[int], `SELECT number FROM issues
		WHERE repo_id = $1 AND tracked = 1 AND (wants_sweep = 1 OR is_open > $2) ORDER BY swept_at, number`,
		repo, bit(wantingSweep))
}

// SaveIssue stores an issue's record with all that it watches, and enqueues the jobs that follow.
func (s *Store) SaveIssue(ctx context.Context, repo int64, rec issue.Record, watches []issue.Watch, then ...Job) error {
	record, err := toJSON(rec)
	if err != nil {
		return err
	}
	entries, err := toJSON(rec.Status.Entries(rec.Heading()))
	if err != nil {
		return err
	}
	rows := make([][]any, len(watches))
	for n, w := range watches {
		rows[n] = []any{repo, rec.Number, n, string(w.Kind), indexable(w.Value), storable(w.Detail), bit(rec.Thread.Open)}
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO issues
			(repo_id, number, tracked, is_open, due_at, wants_sweep, swept_at, updated_at, record, entries, unsure)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
			ON CONFLICT (repo_id, number) DO UPDATE SET
				tracked = $3, is_open = $4, due_at = $5, wants_sweep = $6, swept_at = $7,
				updated_at = $8, record = $9, entries = $10, unsure = $11`,
			repo, rec.Number, bit(rec.Tracked()), bit(rec.Thread.Open), stamp(rec.DueAt), bit(rec.WantsSweep),
			stamp(rec.SweptAt), stamp(rec.Thread.UpdatedAt), record, entries, bit(rec.Unsure())); err != nil {
			return err
		}
		const unwatch = `DELETE FROM watches WHERE repo_id = $1 AND number = $2`
		if _, err := tx.ExecContext(ctx, unwatch, repo, rec.Number); err != nil {
			return err
		}
		const table = `watches (repo_id, number, n, kind, value, detail, is_open)`
		if err := s.insertAll(ctx, tx, table, `DO NOTHING`, rows); err != nil {
			return err
		}
		return s.enqueueTx(ctx, tx, then...)
	})
}

const selectWatches = `SELECT kind, value, detail, number, is_open FROM watches WHERE repo_id = $1 AND kind = $2 `

func watchFields(w *issue.Watch) []any {
	return []any{&w.Kind, &w.Value, &w.Detail, &w.Number, &w.Open}
}

// Watches lists a repository's watches of one kind.
func (s *Store) Watches(ctx context.Context, repo int64, kind issue.WatchKind) ([]issue.Watch, error) {
	return selectAll(ctx, s.read, watchFields, selectWatches, repo, string(kind))
}

// Watchers lists the watches on one thing, oldest issue first. "+ 0" keeps
// SQLite from walking all of a repository's watches to save a sort.
func (s *Store) Watchers(ctx context.Context, repo int64, kind issue.WatchKind, value string) ([]issue.Watch, error) {
	return selectAll(ctx, s.read, watchFields,
		selectWatches+`AND value = $3 ORDER BY number + 0`, repo, string(kind), indexable(value))
}
