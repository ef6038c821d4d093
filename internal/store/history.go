package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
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
	// unsure is true of a name that fits a namesake too.
	unsure bool
}

// Matches holds what the repository said of each name that runs are stored under, so that it is asked once.
type Matches map[int64]flake.Match

// Of returns what is known of a stored name and a test.
func (m Matches) Of(test, stored flake.Test) (flake.Match, bool) {
	match, known := m[matchKey(test, stored)]
	return match, known
}

// Set notes it.
func (m Matches) Set(test, stored flake.Test, match flake.Match) { m[matchKey(test, stored)] = match }

// MatchFor gives what the bot found of the names of one of the issue's tests. A name that it has yet to see is taken as it is.
func (i Issue) MatchFor(test flake.Test) func(flake.Test) flake.Match {
	return func(stored flake.Test) flake.Match {
		for _, s := range i.Subjects {
			if match, known := s.Source.Matches.Of(test, stored); known {
				return match
			}
		}
		return flake.Identical
	}
}

func matchKey(test, stored flake.Test) int64 {
	return hashID(strconv.FormatInt(testID(test), 10), strconv.FormatInt(testID(stored), 10))
}

// byName takes any name that could be the test's to be so.
func byName(flake.Test) flake.Match { return flake.Identical }

func (s *Store) variants(ctx context.Context, repo int64, test flake.Test, match func(flake.Test) flake.Match) ([]variant, error) {
	all, err := selectAll(ctx, s.read, func(v *variant) []any { return []any{&v.id, asJSON{&v.test}, &v.neighbours, &v.failedAt} },
		`SELECT test_id, test, neighbours, failed_at FROM tests WHERE repo_id = $1 AND test_key = $2`, repo, indexable(flake.Key(test)))
	slices.SortFunc(all, func(a, b variant) int { return strings.Compare(a.test.ID, b.test.ID) })
	var kept []variant
	for _, v := range all {
		if !flake.Same(v.test, test) {
			continue
		}
		if m := match(v.test); m != flake.Different {
			v.unsure = m == flake.Unsure
			kept = append(kept, v)
		}
	}
	return oneTest(kept), err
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
	variants, err := s.variants(ctx, repo, test, byName)
	var keys []string
	for _, v := range variants {
		keys = append(keys, strings.FieldsFunc(v.neighbours, func(r rune) bool { return r == '\n' })...)
	}
	return keys, err
}

// History returns a test's runs, under whichever of its names they were stored. It goes by the names alone.
func (s *Store) History(ctx context.Context, repo int64, test flake.Test) (History, error) {
	return s.HistoryBy(ctx, repo, test, byName)
}

// HistoryBy is History for a caller that can say which names are a namesake's.
// Under a name that fits both, only the failures are kept: they may be this test's.
func (s *Store) HistoryBy(ctx context.Context, repo int64, test flake.Test, match func(flake.Test) flake.Match) (History, error) {
	variants, err := s.variants(ctx, repo, test, match)
	if err != nil {
		return History{}, err
	}
	history := History{Named: test}
	var all []policy.Run
	for _, v := range variants {
		before := len(all)
		if err := s.appendRuns(ctx, &all, repo, v.id); err != nil {
			return History{}, err
		}
		if v.unsure {
			all = append(all[:before], unsureFailures(all[before:])...)
		}
		if len(all) > before && flake.Same(history.Named, v.test) {
			history.Named = flake.Merge(history.Named, v.test)
		}
	}
	history.Named.Params = test.Params
	if len(variants) > 1 {
		slices.SortStableFunc(all, func(a, b policy.Run) int { return a.At.Compare(b.At) })
	}
	history.take(all)
	return history, nil
}

func unsureFailures(runs []policy.Run) (failures []policy.Run) {
	for _, r := range runs {
		if r.Failed() {
			r.Unsure, r.FailuresOnly = true, true
			failures = append(failures, r)
		}
	}
	return failures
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
		(*string)(&r.Scope), (*string)(&r.Source), asInt{&millis}, &failure,
		asRedacted{&r.Reason}, asRedacted{&r.Build}, asRedacted{&r.URL}, asInt{&flags},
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
		r.OnDefault, r.Replay, r.Pinned = flags&flagOnDefault != 0, flags&flagReplay != 0, flags&flagPinned != 0
		r.Outage, r.Opener, r.FailuresOnly = flags&flagOutage != 0, flags&flagOpener != 0, flags&flagFailuresOnly != 0
		*runs = append(*runs, r)
	}
	return rows.Err()
}
