package store

import (
	"context"
	"database/sql"
	"time"
)

const (
	// rollUpAfter is when passes lose their commit and build, and become a count a day.
	rollUpAfter = 90 * day
	// untrackedFor is how long the runs of a test with no issue are kept after its last failure.
	untrackedFor = 30 * day
	// PurgeAfter is the grace period between an uninstall and the deletion of its data.
	PurgeAfter = 30 * day
	// rolledUp is the batch of a rolled-up row; hashID never gives it.
	rolledUp = "-1"
)

// repoTables ends with repos, so that a purge that is cut short is taken up again.
var repoTables = []string{
	"runs", "reports", "tests", "ancestry", "sweep_tasks", "sweeps", "watches", "commands",
	"actions", "allowances", "issues", "tokens", "repo_values", "repos",
}

// Tidy rolls up a repository's old runs and drops what no issue needs.
func (s *Store) Tidy(ctx context.Context, repo int64) error {
	now := s.now()
	const untracked = `SELECT test_id FROM tests WHERE repo_id = $1 AND failed_at < $2
		AND test_key NOT IN (SELECT value FROM watches WHERE repo_id = $1 AND kind = 'test')`
	for _, step := range []struct {
		query  string
		cutoff int64
	}{
		{`DELETE FROM runs WHERE repo_id = $1 AND test_id IN (` + untracked + `)`, stamp(now.Add(-untrackedFor))},
		{`DELETE FROM tests WHERE repo_id = $1 AND test_id IN (` + untracked + `)`, stamp(now.Add(-untrackedFor))},
		{`DELETE FROM reports WHERE repo_id = $1 AND at < $2`, stamp(now.Add(-rollUpAfter))},
		{`DELETE FROM allowances WHERE repo_id = $1 AND day < $2`, dayOf(now)},
	} {
		if err := s.exec(ctx, step.query, repo, step.cutoff); err != nil {
			return err
		}
	}
	ids, err := s.testIDs(ctx, repo)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := s.rollUp(ctx, repo, id, now.Add(-rollUpAfter).UTC().Truncate(day)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) testIDs(ctx context.Context, repo int64) ([]int64, error) {
	return selectAll(ctx, s.read, itself[int64], `SELECT test_id FROM tests WHERE repo_id = $1`, repo)
}

// rollUp works a test at a time, so that deliveries never wait long for the writer.
//
// Failures, replays, sightings and runs on a commit that also failed stay as they are, and so do a merge queue's,
// which count by their commit. The rest keep their setting, move to the start of their day and lose their commit,
// so a roll-up can shorten a streak of passes but never lengthen one.
func (s *Store) rollUp(ctx context.Context, repo, id int64, before time.Time) error {
	const old = `FROM runs WHERE repo_id = $1 AND test_id = $2 AND at < $3 AND batch <> ` + rolledUp + `
		AND NOT ` + runFailed + ` AND times > 0 AND (flags & $4) = 0 AND outcome <> 'sighted'
		AND commit_sha NOT IN (SELECT commit_sha FROM runs WHERE repo_id = $1 AND test_id = $2 AND ` + runFailed + `)`
	args := []any{repo, id, stamp(before), int64(flagReplay | flagQueued)}
	if _, some, err := selectOne(ctx, s.read, itself[int], `SELECT 1 `+old+` LIMIT 1`, args...); err != nil || !some {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO `+runsTable+`
			SELECT repo_id, test_id, at / 86400000 * 86400000, `+rolledUp+`,
				row_number() OVER () +
					(SELECT count(*) FROM runs WHERE repo_id = $1 AND test_id = $2 AND batch = `+rolledUp+`),
				outcome, sum(times), '', platform, '', '',
				scope, source, sum(millis * times) / sum(times), '', '', '', '', flags, job, recipe `+old+`
			GROUP BY repo_id, test_id, at / 86400000 * 86400000, outcome, platform, scope, source, flags, job, recipe`,
			args...); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE `+old, args...)
		return err
	})
}

// Purge deletes everything about the repositories that were removed more than PurgeAfter ago.
func (s *Store) Purge(ctx context.Context) error {
	ids, err := selectAll(ctx, s.read, itself[int64],
		`SELECT repo_id FROM repos WHERE removed_at > 0 AND removed_at <= $1`, stamp(s.now().Add(-PurgeAfter)))
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := s.purge(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) purge(ctx context.Context, repo int64) error {
	// A delivery names only its installation, so it goes with the last of that one's repositories.
	if err := s.exec(ctx, `DELETE FROM deliveries WHERE installation IN (SELECT installation FROM repos WHERE repo_id = $1
		AND NOT EXISTS (SELECT 1 FROM repos other WHERE other.installation = repos.installation AND other.repo_id <> $1))`,
		repo); err != nil {
		return err
	}
	// There may be millions of runs, so as in rollUp they go a test at a time.
	tests, err := s.testIDs(ctx, repo)
	if err != nil {
		return err
	}
	for _, id := range tests {
		if err := s.exec(ctx, `DELETE FROM runs WHERE repo_id = $1 AND test_id = $2`, repo, id); err != nil {
			return err
		}
	}
	for _, table := range repoTables {
		if err := s.exec(ctx, `DELETE FROM `+table+` WHERE repo_id = $1`, repo); err != nil {
			return err
		}
	}
	return nil
}
