package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
)

// History is all that builds and sweeps have shown of one test.
type History struct {
	// Runs is in order of time.
	Runs []policy.Run
	// Named is the fullest name that a run gave it.
	Named flake.Test
	// MissingSince and MissingLast bound the reports that have left it out since it was last in one.
	MissingSince, MissingLast time.Time
}

// variant is one exact name under which runs are stored.
type variant struct {
	id         int64
	test       flake.Test
	neighbours string
	failedAt   int64
}

func (s *Store) variants(ctx context.Context, repo int64, test flake.Test) ([]variant, error) {
	all, err := selectAll(ctx, s.read, func(v *variant) []any { return []any{&v.id, asJSON{&v.test}, &v.neighbours, &v.failedAt} },
		`SELECT test_id, test, neighbours, failed_at FROM tests WHERE repo_id = $1 AND test_key = $2`, repo, indexable(flake.Key(test)))
	all = slices.DeleteFunc(all, func(v variant) bool { return !flake.Same(v.test, test) })
	slices.SortFunc(all, func(a, b variant) int { return strings.Compare(a.test.ID, b.test.ID) })
	return oneTest(all), err
}

// oneTest keeps a loose name from borrowing passes. Where it fits several tests
// or parameters, only those that have failed speak for it. If none has, one
// parameter stands for the rest, and namesakes say nothing.
func oneTest(all []variant) []variant {
	differ := func(same func(a, b flake.Test) bool) bool {
		return slices.ContainsFunc(all, func(a variant) bool {
			return slices.ContainsFunc(all, func(b variant) bool { return !same(a.test, b.test) })
		})
	}
	if !differ(flake.Same) {
		return all
	}
	// A failure under a loose name fits every variant, so it cannot choose among them.
	loose := func(v variant) bool {
		return !slices.ContainsFunc(all, func(other variant) bool { return !flake.Same(v.test, other.test) })
	}
	anchors := slices.DeleteFunc(slices.Clone(all), func(v variant) bool { return v.failedAt == 0 || loose(v) })
	if len(anchors) == 0 && !differ(sameButParams) {
		anchors = []variant{all[slices.IndexFunc(all, func(v variant) bool { return !loose(v) })]}
	}
	return slices.DeleteFunc(slices.Clone(all), func(v variant) bool {
		return !loose(v) && !slices.ContainsFunc(anchors, func(a variant) bool { return flake.Same(a.test, v.test) })
	})
}

func sameButParams(a, b flake.Test) bool {
	a.Params, b.Params = "", ""
	return flake.Same(a, b)
}

// Neighbours returns the keys of the tests that have passed next to a test.
func (s *Store) Neighbours(ctx context.Context, repo int64, test flake.Test) ([]string, error) {
	variants, err := s.variants(ctx, repo, test)
	var keys []string
	for _, v := range variants {
		keys = append(keys, strings.FieldsFunc(v.neighbours, func(r rune) bool { return r == '\n' })...)
	}
	return keys, err
}

// runBuffers spares growing a slice for each history, which cost more than deciding on it.
var runBuffers = sync.Pool{New: func() any { return new([]policy.Run) }}

// History returns a test's runs, under whichever of its names they were stored.
func (s *Store) History(ctx context.Context, repo int64, test flake.Test) (History, error) {
	variants, err := s.variants(ctx, repo, test)
	if err != nil {
		return History{}, err
	}
	history := History{Named: test}
	all, _ := runBuffers.Get().(*[]policy.Run)
	defer func() {
		clear(*all)
		*all = (*all)[:0]
		runBuffers.Put(all)
	}()
	for _, v := range variants {
		if err := s.appendRuns(ctx, all, repo, v.id); err != nil {
			return History{}, err
		}
		if flake.Same(history.Named, v.test) {
			history.Named = flake.Merge(history.Named, v.test)
		}
	}
	history.Named.Params = test.Params
	if len(variants) > 1 {
		slices.SortStableFunc(*all, func(a, b policy.Run) int { return a.At.Compare(b.At) })
	}
	history.take(*all)
	return history, nil
}

func (h *History) take(rows []policy.Run) {
	h.Runs = slices.Grow(h.Runs, len(rows))
	var listedAt time.Time
	for _, r := range rows {
		if r.Outcome != Missing && r.Outcome != flake.NotRun && r.OnDefault {
			listedAt = r.At
		}
	}
	for _, r := range rows {
		switch {
		case r.Outcome == Missing && r.At.After(listedAt):
			if h.MissingSince.IsZero() {
				h.MissingSince = r.At
			}
			h.MissingLast = r.At
		case r.Outcome != Missing && r.Outcome != Listed:
			h.Runs = append(h.Runs, r)
		}
	}
}

// appendRuns is the inner loop of a scheduled pass. It scans only into types that need no reflection.
func (s *Store) appendRuns(ctx context.Context, runs *[]policy.Run, repo, id int64) error {
	rows, err := s.read.QueryContext(ctx, `SELECT at, outcome, times, commit_sha, platform, seed, seed_by, scope, source, millis, failure, reason, build, url, flags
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
		(*string)(&r.Scope), (*string)(&r.Source), asInt{&millis}, &failure, &r.Reason, &r.Build, &r.URL, asInt{&flags},
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if r.Failure = nil; failure != "" {
			if err := json.Unmarshal([]byte(failure), &r.Failure); err != nil {
				return err
			}
		}
		r.Count, r.Seconds = int(count), (time.Duration(millis) * time.Millisecond).Seconds()
		r.OnDefault, r.Replay, r.Pinned = flags&flagOnDefault != 0, flags&flagReplay != 0, flags&flagPinned != 0
		r.Outage, r.Opener, r.FailuresOnly = flags&flagOutage != 0, flags&flagOpener != 0, flags&flagFailuresOnly != 0
		*runs = append(*runs, r)
	}
	return rows.Err()
}
