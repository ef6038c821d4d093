package store

import (
	"context"
	"slices"

	"github.com/flaketender/flaketender/internal/status"
)

// Heading returns what GitHub said of the issue at its last reading.
func (i Issue) Heading() status.Heading {
	t := i.Thread
	return status.Heading{Number: i.Number, Title: t.Title, URL: t.URL, Open: t.Open, Assignees: t.Assignees}
}

// Entries lists the tests of a repository's tracked issues, open and closed, in no order.
func (s *Store) Entries(ctx context.Context, repo int64) ([]status.Entry, error) {
	lists, err := selectAll(ctx, s.read, fromJSON[[]status.Entry], `SELECT entries FROM issues WHERE repo_id = $1 AND tracked = 1`, repo)
	return slices.Concat(lists...), err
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
