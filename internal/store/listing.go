package store

import (
	"context"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
)

// Entries lists the tests of a repository's tracked issues, open and closed, in no order.
func (s *Store) Entries(ctx context.Context, repo int64) ([]issue.Entry, error) {
	lists, err := selectAll(ctx, s.read, fromJSON[[]issue.Entry],
		`SELECT entries FROM issues WHERE repo_id = $1 AND tracked = 1`, repo)
	return slices.Concat(lists...), err
}

// UnsureIssues returns the newest of the issues that may be about a flaky test, and how many there are.
func (s *Store) UnsureIssues(ctx context.Context, repo int64, most int) (newest []issue.Record, all int, err error) {
	const unsure = `FROM issues WHERE repo_id = $1 AND unsure = 1`
	newest, err = selectAll(ctx, s.read, func(r *issue.Record) []any { return []any{asJSON{r}, &all} },
		`SELECT record, (SELECT count(*) `+unsure+`) `+unsure+` ORDER BY number DESC LIMIT $2`, repo, most)
	return newest, all, err
}

// IssueCount is how many issues are tracked in a repository.
type IssueCount struct {
	Repo        int64
	Open, Total int
}

// IssueCounts counts for every repository that has a tracked issue.
func (s *Store) IssueCounts(ctx context.Context) ([]IssueCount, error) {
	return selectAll(ctx, s.read, func(c *IssueCount) []any { return []any{&c.Repo, &c.Open, &c.Total} },
		`SELECT repo_id, count(NULLIF(is_open, 0)), count(*) FROM issues WHERE tracked = 1 GROUP BY repo_id`)
}

// DailyPasses counts a test's clean passes on each day since a time, but for replays. A day may come more than once.
func (s *Store) DailyPasses(ctx context.Context, repo int64, test flake.Test, match func(flake.Test) flake.Match,
	since time.Time,
) ([]issue.Day, error) {
	variants, err := s.variants(ctx, repo, test, match)
	if err != nil {
		return nil, err
	}
	var all []issue.Day
	for _, v := range slices.DeleteFunc(variants, func(v variant) bool { return v.match == flake.Unsure }) {
		days, err := selectAll(ctx, s.read, func(d *issue.Day) []any { return []any{asTime{&d.Date}, &d.Passed} },
			`SELECT at / 86400000 * 86400000, CAST(sum(times) AS BIGINT) FROM runs
			WHERE repo_id = $1 AND test_id = $2 AND at >= $3 AND `+runPassed+` AND (flags & $4) = 0 GROUP BY 1`,
			repo, v.id, stamp(since), int64(flagReplay))
		if err != nil {
			return nil, err
		}
		all = append(all, days...)
	}
	return all, nil
}
