package store

import (
	"context"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/issue"
)

const selectActions = `SELECT number, key, kind, reason, state, at FROM actions WHERE repo_id = $1 `

func actionFields(a *issue.Action) []any {
	return []any{&a.Number, &a.Key, &a.Kind, asRedacted{&a.Reason}, &a.State, asTime{&a.At}}
}

// Action returns one action by its key.
func (s *Store) Action(ctx context.Context, repo int64, number int, key string) (issue.Action, bool, error) {
	return selectOne(ctx, s.read, actionFields, selectActions+`AND number = $2 AND key = $3`, repo, number, key)
}

// Actions returns an issue's actions, oldest first.
func (s *Store) Actions(ctx context.Context, repo int64, number int) ([]issue.Action, error) {
	return selectAll(ctx, s.read, actionFields, selectActions+`AND number = $2 ORDER BY n`, repo, number)
}

// SaveAction stores an action, or its new state. It keeps the time of a first intent.
func (s *Store) SaveAction(ctx context.Context, repo int64, a issue.Action) error {
	return s.exec(ctx, `INSERT INTO actions (repo_id, number, key, kind, reason, state, at, n)
		VALUES ($1, $2, $3, $4, $5, $6, $7, (SELECT count(*) FROM actions WHERE repo_id = $1 AND number = $2))
		ON CONFLICT (repo_id, number, key) DO UPDATE SET reason = $5, state = $6,
			at = CASE WHEN actions.state = 'intended' THEN actions.at ELSE $7 END`,
		repo, a.Number, a.Key, a.Kind, redacted(a.Reason), string(a.State), stamp(s.now()))
}

const day = 24 * time.Hour

func dayOf(t time.Time) int64 { return t.UnixMilli() / day.Milliseconds() }

func (s *Store) holders(ctx context.Context, repo int64, name string, today int64) ([]string, error) {
	return selectAll(ctx, s.read, itself[string],
		`SELECT holder FROM allowances WHERE repo_id = $1 AND name = $2 AND day = $3`, repo, name, today)
}

// AllowancesTaken counts the places that are gone today (UTC), in each allowance where holder has none.
func (s *Store) AllowancesTaken(ctx context.Context, repo int64, holder string) (map[string]int, error) {
	type allowance struct {
		name  string
		taken int
	}
	all, err := selectAll(ctx, s.read, func(a *allowance) []any { return []any{&a.name, &a.taken} },
		`SELECT name, count(*) FROM allowances WHERE repo_id = $1 AND day = $2
		GROUP BY name HAVING count(NULLIF(holder, $3)) = count(*)`, repo, dayOf(s.now()), holder)
	taken := map[string]int{}
	for _, a := range all {
		taken[a.name] = a.taken
	}
	return taken, err
}

// Allow gives holder one of today's limit places in an allowance, if it has
// one already or one is free. A place is a row, so replicas cannot share one.
func (s *Store) Allow(ctx context.Context, repo int64, name, holder string, limit int) (bool, error) {
	today := dayOf(s.now())
	for {
		holders, err := s.holders(ctx, repo, name, today)
		if err != nil {
			return false, err
		}
		if slices.Contains(holders, holder) {
			return true, nil
		}
		if len(holders) >= limit {
			return false, nil
		}
		taken, err := s.change(ctx, `INSERT INTO allowances (repo_id, name, day, slot, holder)
			VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, repo, name, today, len(holders), holder)
		if err != nil || taken {
			return err == nil, err
		}
	}
}
