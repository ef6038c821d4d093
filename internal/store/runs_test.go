package store

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

// shop is past 2^53, where a number that goes through a float is rounded.
const shop int64 = 1<<53 + 1

// awkward is text that Postgres refuses as it stands, and cleaned is what is kept of it.
const awkward, cleaned = "a\x00b\xffc'$1é", "abc'$1é"

func (r *rig) same(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// must and must2 panic on an error, so that a call can stand where its result is wanted.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func must2[A, B any](a A, b B, err error) []any { return []any{must(a, err), b} }

func pytest(file, name string) flake.Test {
	return flake.Test{ID: file + "::" + name, Runner: "pytest", File: file, Name: name}
}

func discount() flake.Test { return pytest("tests/test_cart.py", "test_discount") }

func (r *rig) run(outcome flake.Outcome, ago time.Duration, commit string) policy.Run {
	return policy.Run{
		At: r.now().Add(-ago), Outcome: outcome, Count: 1, Commit: commit,
		Source: flake.FromActions, OnDefault: true, Build: "build-" + commit,
	}
}

func (r *rig) addRuns(test flake.Test, runs ...policy.Run) {
	r.t.Helper()
	must(r.AddBatch(r.t.Context(), shop, Batch{Digest: rand.Text(), Tests: []TestRuns{{Test: test, Runs: runs}}}))
}

func (r *rig) runsOfTest(test flake.Test) []policy.Run {
	return must(r.History(r.t.Context(), shop, test)).Runs
}

func TestARunComesBackAsItWasStored(t *testing.T) {
	r := newRig(t)
	full := policy.Run{
		At: r.now(), Outcome: flake.Failed, Count: 3, Commit: "abc", Platform: "linux+gpu",
		Seed:  flake.Seed{Value: "007", By: "TEST_SEED"},
		Scope: flake.Suite, Source: flake.FromSweep, Seconds: 1.25, Failure: &flake.Failure{Message: "nul \x00 here"},
		Reason: awkward, Build: "sweep-1", URL: "https://ci.example/1?a=b,c",
	}
	runs := slices.Repeat([]policy.Run{full}, 6)
	runs[0].OnDefault, runs[1].Replay, runs[2].Pinned = true, true, true
	runs[3].Outage, runs[4].Opener, runs[5].FailuresOnly = true, true, true
	runs = append(runs, policy.Run{At: r.now(), Outcome: flake.Passed})
	r.addRuns(discount(), runs...)
	for n := range 6 {
		runs[n].Reason = cleaned
	}
	r.same("runs", r.runsOfTest(discount()), runs)
}

func TestAReportCountsOncePerBuild(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	batch := Batch{
		Digest: "d", Build: "1", Tests: []TestRuns{{Test: discount(), Runs: []policy.Run{r.run(flake.Passed, 0, "a")}}},
	}
	r.same("unseen", must2(r.BatchSeen(ctx, shop, "d", "1")), []any{false, false})
	for _, fresh := range []bool{true, false} {
		r.same("fresh", must(r.AddBatch(ctx, shop, batch, Job{Kind: "review"})), fresh)
	}
	r.same("this build", must2(r.BatchSeen(ctx, shop, "d", "1")), []any{true, true})
	r.same("another build", must2(r.BatchSeen(ctx, shop, "d", "2")), []any{true, false})
	r.same("runs", len(r.runsOfTest(discount())), 1)
	r.wantDepth(Depth{Ready: 1})
}

func TestFailingTestsIncludeAPassThatNeededARetry(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	failed, retried := pytest("a.py", "test_failed"), pytest("a.py", "test_retried")
	pass := r.run(flake.Passed, 0, "c")
	pass.Failure = &flake.Failure{Message: "once"}
	r.addRuns(retried, pass)
	r.addRuns(failed, r.run(flake.Failed, time.Hour, "b"), r.run(flake.Failed, 9*day, "a"))
	r.addRuns(failed, r.run(flake.Failed, 8*day, "a"))
	r.addRuns(pytest("a.py", "test_old"), r.run(flake.Failed, 8*day, "a"))
	r.addRuns(pytest("a.py", "test_fine"), r.run(flake.Passed, 0, "d"))
	r.same("failing", must(r.FailingTests(ctx, shop, r.now().Add(-day))), []flake.Test{failed, retried})
	failedOn := []bool{must(r.FailedOn(ctx, shop, "b")), must(r.FailedOn(ctx, shop, "d"))}
	r.same("failed on b, d", failedOn, []bool{true, false})
}

func TestSQLiteFindsAFailedCommitWithoutReadingEveryRun(t *testing.T) {
	r := rigAt(t, database.SQLite(t), newClock())
	lastColumn := func(step *string) []any { return []any{new(int), new(int), new(int), step} }
	plan := must(selectAll(t.Context(), r.read, lastColumn,
		`EXPLAIN QUERY PLAN `+selectFailedOn, shop, "a"))
	if !strings.Contains(plan[0], "runs_failed") {
		t.Errorf("the plan is %q", plan)
	}
}

func TestALooseNameBorrowsNoPasses(t *testing.T) {
	r := newRig(t)
	loose := flake.Test{ID: "test_discount", Name: "test_discount"}
	namesake := pytest("tests/test_till.py", "test_discount")
	pass, failure := r.run(flake.Passed, time.Hour, "a"), r.run(flake.Failed, 0, "b")
	r.addRuns(discount(), pass)
	r.same("the only test of that name", r.runsOfTest(loose), []policy.Run{pass})
	r.addRuns(namesake, pass, pass)
	r.same("namesakes that never failed", r.runsOfTest(loose), []policy.Run(nil))
	r.addRuns(discount(), failure)
	r.same("the namesake that failed", r.runsOfTest(loose), []policy.Run{pass, failure})
	r.same("its name", must(r.History(t.Context(), shop, loose)).Named.File, discount().File)
}

func TestATestIsMissingOnlySinceItWasLastListed(t *testing.T) {
	r := newRig(t)
	for ago, outcome := range []flake.Outcome{issue.Missing, issue.Missing, issue.Listed, issue.Missing, flake.Passed} {
		r.addRuns(discount(), r.run(outcome, time.Duration(ago)*day, "a"))
	}
	r.same("history", must(r.History(t.Context(), shop, discount())), issue.History{
		Runs: []policy.Run{r.run(flake.Passed, 4*day, "a")}, Named: discount(),
		MissingSince: r.now().Add(-day), MissingLast: r.now(),
	})
}

func TestNeighboursOutlastAReportThatNamesNone(t *testing.T) {
	r := newRig(t)
	for _, neighbours := range [][]string{{"a"}, {"b", "c"}, nil} {
		twice := slices.Repeat([]TestRuns{{Test: discount(), Neighbours: neighbours}}, 2)
		must(r.AddBatch(t.Context(), shop, Batch{Digest: rand.Text(), Tests: twice}))
	}
	r.same("neighbours", must(r.Neighbours(t.Context(), shop, discount())), []string{"b", "c"})
}

// Postgres refuses an index entry of more than about 2,700 bytes.
func TestANameOfAnyLengthIsStored(t *testing.T) {
	r, name := newRig(t), ""
	for range 400 {
		name += rand.Text() + "é"
	}
	test := pytest("a.py", name)
	r.track(shop, test)
	r.addRuns(test, r.run(flake.Passed, 0, "a"))
	r.ok(r.Tidy(t.Context(), shop))
	r.same("runs", len(r.runsOfTest(test)), 1)
	r.same("watchers", len(must(r.Watchers(t.Context(), shop, issue.WatchTest, flake.Key(test)))), 1)
}

func TestBuildsThatListTestsInOtherOrdersAreStoredTogether(t *testing.T) {
	const builds, size = 6, 300
	r := newRig(t)
	var all sync.WaitGroup
	for build := range builds {
		batch := Batch{Digest: fmt.Sprint(build)}
		for n := range size {
			test := pytest("a.py", fmt.Sprint("test_", n))
			batch.Tests = append(batch.Tests, TestRuns{Test: test, Runs: []policy.Run{r.run(flake.Failed, 0, "a")}})
		}
		if build%2 == 1 {
			slices.Reverse(batch.Tests)
		}
		all.Go(func() {
			if _, err := r.AddBatch(t.Context(), shop, batch); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	r.same("runs", r.count("runs"), builds*size)
}

func TestAncestryKeepsItsFirstAnswer(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.ok(r.SaveAncestry(ctx, shop, "fix", "a", true))
	r.ok(r.SaveAncestry(ctx, shop, "fix", "a", false))
	r.ok(r.SaveAncestry(ctx, shop, "fix", "b", false))
	r.ok(r.SaveAncestry(ctx, shop, "other", "c", true))
	r.same("ancestry", must(r.Ancestry(ctx, shop, "fix")), map[string]bool{"a": true, "b": false})
}

func TestTheDatabaseGivesTheSameVerdicts(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	var runs []policy.Run
	want := map[string][]string{}
	for _, outcome := range []flake.Outcome{flake.Passed, flake.Failed, flake.Skipped, flake.NotRun, issue.Missing} {
		for _, failure := range []*flake.Failure{nil, {}} {
			run := r.run(outcome, 0, strconv.Itoa(len(runs)))
			run.Failure = failure
			runs = append(runs, run)
			if run.Passed() {
				want[runPassed] = append(want[runPassed], run.Commit)
			}
			if run.Failed() {
				want[runFailed] = append(want[runFailed], run.Commit)
			}
		}
	}
	r.addRuns(discount(), runs...)
	for condition, commits := range want {
		query := `SELECT commit_sha FROM runs WHERE ` + condition + ` ORDER BY 1`
		r.same(condition, must(selectAll(ctx, r.read, itself[string], query)), commits)
	}
	days := must(r.DailyPasses(ctx, shop, discount(), byName, time.Time{}))
	r.same("passes of the day", days[0].Passed, 1)
}
