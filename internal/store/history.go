package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// variant is one exact name under which runs are stored.
type variant struct {
	id         int64
	test       flake.Test
	neighbours string
	failedAt   int64
	match      flake.Match
}

// byName takes any stored name that could be a test's to be so.
func byName(flake.Test) flake.Match { return flake.Identical }

// variants returns the names whose runs speak for a test.
func (s *Store) variants(
	ctx context.Context, repo int64, test flake.Test, ask func(flake.Test) flake.Match,
) ([]variant, error) {
	all, err := selectAll(ctx, s.read,
		func(v *variant) []any { return []any{&v.id, asJSON{&v.test}, &v.neighbours, &v.failedAt} },
		`SELECT test_id, test, neighbours, failed_at FROM tests WHERE repo_id = $1 AND test_key = $2`,
		repo, indexable(flake.Key(test)))
	slices.SortFunc(all, func(a, b variant) int { return strings.Compare(a.test.ID, b.test.ID) })
	names := list.Map(all, func(v variant) policy.Name { return policy.Name{Test: v.test, HasFailed: v.failedAt != 0} })
	for n, match := range policy.MatchNames(test, names, ask) {
		all[n].match = match
	}
	return slices.DeleteFunc(all, func(v variant) bool { return v.match == flake.Different }), err
}

// Neighbours returns the keys of the tests that have passed next to a test.
func (s *Store) Neighbours(ctx context.Context, repo int64, test flake.Test) ([]string, error) {
	variants, err := s.variants(ctx, repo, test, byName)
	var keys []string
	for _, v := range variants {
		keys = append(keys, strings.FieldsFunc(v.neighbours, func(r rune) bool { return r == '\n' })...)
	}
	return keys, err
}

// History returns a test's runs, under whichever of its names they were stored. It goes by the names alone.
func (s *Store) History(ctx context.Context, repo int64, test flake.Test) (issue.History, error) {
	return s.HistoryBy(ctx, repo, test, byName)
}

// HistoryBy is History for a caller that can say which names are a namesake's.
func (s *Store) HistoryBy(
	ctx context.Context, repo int64, test flake.Test, ask func(flake.Test) flake.Match,
) (issue.History, error) {
	variants, err := s.variants(ctx, repo, test, ask)
	named := make([]issue.Rows, len(variants))
	for n, v := range variants {
		named[n] = issue.Rows{Name: v.test, Match: v.match}
		err = errors.Join(err, s.appendRuns(ctx, &named[n].Runs, repo, v.id))
	}
	return issue.HistoryOf(test, named), err
}

// appendRuns is the inner loop of a scheduled pass. It scans only into types that need no reflection.
func (s *Store) appendRuns(ctx context.Context, runs *[]policy.Run, repo, id int64) error {
	rows, err := s.read.QueryContext(ctx, `SELECT at, outcome, times, commit_sha, platform, seed, seed_by,
			scope, source, millis, failure, reason, build, url, flags, job, recipe
		FROM runs WHERE repo_id = $1 AND test_id = $2 ORDER BY at, batch, n`, repo, id)
	if err != nil {
		return err
	}
	defer rows.Close()
	var r policy.Run
	var count, millis, flags int64
	var failure string
	fields := []any{
		asTime{&r.At}, (*string)(&r.Outcome), asInt{&count}, &r.Commit, (*string)(&r.Platform), &r.Seed.Value, &r.Seed.By,
		(*string)(&r.Scope), (*string)(&r.Source), asInt{&millis}, &failure,
		asRedacted{&r.Reason}, asRedacted{&r.Build}, asRedacted{&r.URL}, asInt{&flags}, &r.Job, (*string)(&r.Recipe),
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if r.Failure = nil; failure != "" {
			if err := (asJSON{&r.Failure}).Scan(failure); err != nil {
				return err
			}
		}
		r.Count, r.Seconds = int(count), (time.Duration(millis) * time.Millisecond).Seconds()
		setFlags(&r, flags)
		*runs = append(*runs, r)
	}
	return rows.Err()
}
