package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
)

// These ask flake.Verdict of a row of runs.
const (
	runPassed = `(outcome = 'passed' AND failure = '')`
	runFailed = `(outcome = 'failed' OR failure <> '')`
)

// The bits of runs.flags.
const (
	flagOnDefault = 1 << iota
	flagReplay
	flagPinned
	flagOutage
	flagOpener
	flagFailuresOnly
	flagQueued
	flagTrialMerge
	flagOnSide
	flagUnnamed
)

// TestRuns is one test with some of its runs.
type TestRuns struct {
	Test flake.Test
	// Neighbours holds the keys of tests that passed next to it.
	Neighbours []string
	Runs       []policy.Run
}

// Batch is the part of one build's output that is worth keeping.
type Batch struct {
	// Digest identifies the content, and Build where it came from. The pair counts once.
	Digest, Build string
	Tests         []TestRuns
}

func testID(t flake.Test) int64 { return hashID(t.Runner, t.ID, t.File, t.Package, t.Params) }

func flagsOf(r policy.Run) int64 {
	return bit(r.OnDefault)*flagOnDefault | bit(r.Replay)*flagReplay | bit(r.Pinned)*flagPinned |
		bit(r.Outage)*flagOutage | bit(r.Opener)*flagOpener | bit(r.FailuresOnly)*flagFailuresOnly |
		bit(r.Queued)*flagQueued | bit(r.TrialMerge)*flagTrialMerge | bit(r.OnSide)*flagOnSide | bit(r.Unnamed)*flagUnnamed
}

func setFlags(r *policy.Run, flags int64) {
	r.OnDefault, r.Replay, r.Pinned = flags&flagOnDefault != 0, flags&flagReplay != 0, flags&flagPinned != 0
	r.Outage, r.Opener, r.FailuresOnly = flags&flagOutage != 0, flags&flagOpener != 0, flags&flagFailuresOnly != 0
	r.Queued, r.TrialMerge, r.OnSide = flags&flagQueued != 0, flags&flagTrialMerge != 0, flags&flagOnSide != 0
	r.Unnamed = flags&flagUnnamed != 0
}

// BatchSeen says whether this content has been stored before, and whether from this very build.
func (s *Store) BatchSeen(ctx context.Context, repo int64, digest, build string) (content, exactly bool, err error) {
	batches, err := selectAll(ctx, s.read, itself[int64],
		`SELECT batch FROM reports WHERE repo_id = $1 AND digest = $2`, repo, digest)
	return len(batches) > 0, slices.Contains(batches, hashID(digest, build)), err
}

// WasRead reports whether a mark has been set. Marks are kept, and dropped, with the batches.
func (s *Store) WasRead(ctx context.Context, repo int64, mark string) (bool, error) {
	seen, _, err := s.BatchSeen(ctx, repo, mark, "")
	return seen, err
}

// MarkRead notes that some output of CI needs no second reading.
func (s *Store) MarkRead(ctx context.Context, repo int64, mark string) error {
	_, err := s.AddBatch(ctx, repo, Batch{Digest: mark})
	return err
}

// AddBatch stores a batch's runs and enqueues the jobs that follow, unless it is already stored.
func (s *Store) AddBatch(ctx context.Context, repo int64, batch Batch, then ...Job) (fresh bool, err error) {
	id := hashID(batch.Digest, batch.Build)
	err = s.write(ctx, func(tx *sql.Tx) error {
		fresh, err = changed(tx.ExecContext(ctx,
			`INSERT INTO reports (repo_id, digest, batch, at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			repo, batch.Digest, id, stamp(s.now())))
		if !fresh {
			return err
		}
		if err := s.insertRuns(ctx, tx, repo, id, batch.Tests); err != nil {
			return err
		}
		return s.enqueueTx(ctx, tx, then...)
	})
	return fresh, err
}

func (s *Store) insertRuns(ctx context.Context, tx *sql.Tx, repo, batch int64, tests []TestRuns) error {
	rowOf, runsOf := map[int64][]any{}, map[int64][][]any{}
	for _, t := range tests {
		id := testID(t.Test)
		var failedAt time.Time
		for _, r := range t.Runs {
			var failure string
			if r.Failure != nil {
				var err error
				if failure, err = toJSON(r.Failure); err != nil {
					return err
				}
			}
			if r.Failed() && r.Everyday() && r.At.After(failedAt) {
				failedAt = r.At
			}
			runsOf[id] = append(runsOf[id], []any{
				repo, id, stamp(r.At), batch, len(runsOf[id]), string(r.Outcome), r.Count,
				storable(r.Commit), storable(string(r.Platform)), storable(r.Seed.Value), storable(r.Seed.By),
				string(r.Scope), string(r.Source), int64(r.Seconds * float64(time.Second.Milliseconds())),
				failure, redacted(r.Reason), redacted(r.Build), redacted(r.URL), flagsOf(r),
				redacted(r.Job), storable(string(r.Recipe)),
			})
		}
		raw, err := toJSON(t.Test)
		if err != nil {
			return err
		}
		row := []any{repo, id, indexable(flake.Key(t.Test)), raw, storable(strings.Join(t.Neighbours, "\n")), stamp(failedAt)}
		// Postgres refuses to touch a row twice in one statement.
		if rowOf[id] == nil || !failedAt.IsZero() {
			rowOf[id] = row
		}
	}
	// Builds that lock their tests' rows in one order cannot deadlock, and this one visits each page once.
	var testRows, runRows [][]any
	for _, id := range slices.Sorted(maps.Keys(rowOf)) {
		testRows, runRows = append(testRows, rowOf[id]), append(runRows, runsOf[id]...)
	}
	const testsTable = `tests (repo_id, test_id, test_key, test, neighbours, failed_at)`
	const onConflict = `(repo_id, test_id) DO UPDATE SET
		neighbours = CASE WHEN excluded.neighbours = '' THEN tests.neighbours ELSE excluded.neighbours END,
		failed_at = CASE WHEN excluded.failed_at > tests.failed_at THEN excluded.failed_at ELSE tests.failed_at END
		WHERE excluded.failed_at > tests.failed_at OR excluded.neighbours NOT IN ('', tests.neighbours)`
	if err := s.insertAll(ctx, tx, testsTable, onConflict, testRows); err != nil {
		return err
	}
	return s.insertAll(ctx, tx, runsTable, `DO NOTHING`, runRows)
}

const runsTable = `runs (repo_id, test_id, at, batch, n, outcome, times, commit_sha, platform, seed, seed_by,
	scope, source, millis, failure, reason, build, url, flags, job, recipe)`

const selectFailedOn = `SELECT 1 FROM runs WHERE repo_id = $1 AND commit_sha = $2 AND outcome = 'failed' LIMIT 1`

// FailedOn reports whether any test is known to have failed on a commit with no retry that passed.
func (s *Store) FailedOn(ctx context.Context, repo int64, commit string) (bool, error) {
	_, found, err := selectOne(ctx, s.read, itself[int], selectFailedOn, repo, storable(commit))
	return found, err
}

// FailingTests lists the tests that have failed since a time, whether tracked or not.
func (s *Store) FailingTests(ctx context.Context, repo int64, since time.Time) ([]flake.Test, error) {
	return selectAll(ctx, s.read, fromJSON[flake.Test],
		`SELECT test FROM tests WHERE repo_id = $1 AND failed_at >= $2 ORDER BY failed_at, test_key, test_id`,
		repo, stamp(since))
}

// FailedIn reports whether a test has failed in a CI job, under any name that could be its own.
func (s *Store) FailedIn(ctx context.Context, repo int64, test flake.Test, job string) (bool, error) {
	_, found, err := selectOne(ctx, s.read, itself[int], `SELECT 1 FROM runs WHERE repo_id = $1
		AND test_id IN (SELECT test_id FROM tests WHERE repo_id = $1 AND test_key = $2 AND failed_at > 0)
		AND job = $3 AND `+runFailed+` LIMIT 1`, repo, indexable(flake.Key(test)), redacted(job))
	return found, err
}

// Ancestry maps commits to whether they hold an ancestor, as far as that has been asked.
func (s *Store) Ancestry(ctx context.Context, repo int64, ancestor string) (map[string]bool, error) {
	type answer struct {
		commit string
		holds  bool
	}
	answers, err := selectAll(ctx, s.read, func(a *answer) []any { return []any{&a.commit, &a.holds} },
		`SELECT commit_sha, holds FROM ancestry WHERE repo_id = $1 AND ancestor = $2`, repo, ancestor)
	known := make(map[string]bool, len(answers))
	for _, a := range answers {
		known[a.commit] = a.holds
	}
	return known, err
}

// SaveAncestry stores whether a commit holds an ancestor, which never changes.
func (s *Store) SaveAncestry(ctx context.Context, repo int64, ancestor, commit string, holds bool) error {
	return s.exec(ctx,
		`INSERT INTO ancestry (repo_id, ancestor, commit_sha, holds) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		repo, ancestor, commit, bit(holds))
}
