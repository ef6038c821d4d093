package store

import (
	"context"
	"database/sql"
	"time"
)

// Repo is a repository that the App is, or lately was, installed on.
type Repo struct {
	ID           int64
	Installation int64
	FullName     string
	// DefaultBranch and URL are empty while only an installation event has named the repository.
	DefaultBranch, URL string
	Private, Archived  bool
	Suspended          bool
	RemovedAt          time.Time
	// SeenAt is when the bot first heard of it: older issues are backlog.
	SeenAt time.Time
	// SweepAt is when its sweep schedule next fires, and TickedAt when it last did.
	SweepAt, TickedAt time.Time
}

// Active reports whether the bot may work on the repository.
func (r Repo) Active() bool { return !r.Archived && !r.Suspended && r.RemovedAt.IsZero() }

const (
	selectRepos = `SELECT repo_id, installation, full_name, default_branch, url, private, archived, suspended,
		removed_at, seen_at, sweep_at, ticked_at FROM repos `
	activeRepo = `archived = 0 AND suspended = 0 AND removed_at = 0`
)

func repoFields(r *Repo) []any {
	return []any{
		&r.ID, &r.Installation, &r.FullName, &r.DefaultBranch, &r.URL, &r.Private, &r.Archived, &r.Suspended,
		asTime{&r.RemovedAt}, asTime{&r.SeenAt}, asTime{&r.SweepAt}, asTime{&r.TickedAt},
	}
}

// Repo returns a repository by GitHub's id.
func (s *Store) Repo(ctx context.Context, id int64) (Repo, bool, error) {
	return selectOne(ctx, s.read, repoFields, selectRepos+`WHERE repo_id = $1`, id)
}

// RepoNamed returns an installed repository by "owner/name", in any letter case.
func (s *Store) RepoNamed(ctx context.Context, fullName string) (Repo, bool, error) {
	return selectOne(ctx, s.read, repoFields,
		selectRepos+`WHERE lower(full_name) = lower($1) AND removed_at = 0 ORDER BY seen_at DESC`, storable(fullName))
}

// Repos lists the installed repositories by name.
func (s *Store) Repos(ctx context.Context) ([]Repo, error) {
	return selectAll(ctx, s.read, repoFields, selectRepos+`WHERE removed_at = 0 ORDER BY full_name`)
}

// InstallationRepos lists one installation's repositories.
func (s *Store) InstallationRepos(ctx context.Context, installation int64) ([]Repo, error) {
	return selectAll(ctx, s.read, repoFields, selectRepos+`WHERE installation = $1 AND removed_at = 0`, installation)
}

// SaveRepo stores all but a repository's schedule. A new or restored one is scanned at the next tick.
func (s *Store) SaveRepo(ctx context.Context, r Repo) error {
	return s.exec(ctx, `INSERT INTO repos
		(repo_id, installation, full_name, default_branch, url, private, archived, suspended, removed_at, seen_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repo_id) DO UPDATE SET installation = $2, full_name = $3, default_branch = $4, url = $5,
			private = $6, archived = $7, suspended = $8, removed_at = $9,
			scan_at = CASE WHEN repos.archived + repos.suspended + repos.removed_at > 0 THEN 0 ELSE repos.scan_at END`,
		r.ID, r.Installation, r.FullName, r.DefaultBranch, r.URL, bit(r.Private), bit(r.Archived), bit(r.Suspended),
		stamp(r.RemovedAt), stamp(s.now()))
}

// ScheduleScan sets when a repository is next scanned for missed changes.
func (s *Store) ScheduleScan(ctx context.Context, repo int64, at time.Time) error {
	return s.exec(ctx, `UPDATE repos SET scan_at = $2 WHERE repo_id = $1`, repo, stamp(at))
}

// ScheduleSweeps sets when a repository's sweep schedule next fires; zero is never.
func (s *Store) ScheduleSweeps(ctx context.Context, repo int64, at time.Time) error {
	return s.exec(ctx, `UPDATE repos SET sweep_at = $2 WHERE repo_id = $1`, repo, stamp(at))
}

// Due names the jobs for what falls due.
type Due struct {
	Issue, Scan, Sweeps string
	// Again is how soon it all falls due again, unless its job reschedules it. So nothing is forgotten if a job is lost.
	Again time.Duration
}

// EnqueueDue enqueues a job for each issue, scan and sweep schedule whose time
// has come, however long ago that was, and returns how many.
func (s *Store) EnqueueDue(ctx context.Context, due Due) (count int, err error) {
	now, again := stamp(s.now()), stamp(s.now().Add(due.Again))
	claims := []struct{ kind, query string }{
		{due.Scan, `UPDATE repos SET scan_at = $2 WHERE scan_at <= $1 AND ` + activeRepo + `
			RETURNING installation, repo_id, 0`},
		{due.Sweeps, `UPDATE repos SET sweep_at = $2, ticked_at = $1
			WHERE sweep_at > 0 AND sweep_at <= $1 AND ` + activeRepo + ` RETURNING installation, repo_id, 0`},
		{due.Issue, `UPDATE issues SET due_at = $2 WHERE due_at > 0 AND due_at <= $1
			AND repo_id IN (SELECT repo_id FROM repos WHERE ` + activeRepo + `)
			RETURNING (SELECT installation FROM repos WHERE repos.repo_id = issues.repo_id), repo_id, number`},
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		var jobs []Job
		for _, claim := range claims {
			claimed, err := selectAll(ctx, tx, func(j *Job) []any {
				j.Kind = claim.kind
				return []any{&j.Installation, &j.Repo, &j.Number}
			}, claim.query, now, again)
			if err != nil {
				return err
			}
			jobs = append(jobs, claimed...)
		}
		count = len(jobs)
		return s.enqueueTx(ctx, tx, jobs...)
	})
	return count, err
}
