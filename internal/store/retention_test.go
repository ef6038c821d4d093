package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/sweep"
)

func TestOldPassesBecomeACountADay(t *testing.T) {
	r := newRig(t)
	r.track(shop, discount())
	pass := func(ago time.Duration, commit string, change func(*policy.Run)) policy.Run {
		run := r.run(flake.Passed, ago, commit)
		change(&run)
		return run
	}
	const old = rollUpAfter + 2*day
	kept := []policy.Run{
		r.run(flake.Failed, old-3*time.Minute, "bad"),
		r.run(flake.Passed, old-4*time.Minute, "bad"),
		pass(old-5*time.Minute, "c", func(run *policy.Run) { run.Replay, run.Seed.Value = true, "7" }),
		pass(old-6*time.Minute, "d", func(run *policy.Run) { run.Failure = &flake.Failure{Message: "passed on a retry"} }),
		r.run(flake.Passed, old-7*time.Minute, "d"),
		r.run(flake.Passed, rollUpAfter-day, "e"),
	}
	r.addRuns(discount(), append([]policy.Run{
		pass(old, "a", func(run *policy.Run) { run.Count, run.Seconds = 3, 2 }),
		pass(old-time.Minute, "b", func(run *policy.Run) { run.Seconds = 6 }),
		pass(old+day, "a", func(run *policy.Run) { run.Platform = "windows" }),
	}, kept...)...)
	count := func(ago time.Duration, n int, seconds float64, platform flake.Platform) policy.Run {
		return policy.Run{
			At: r.now().Add(-ago).Truncate(day), Outcome: flake.Passed, Count: n,
			Seconds: seconds, Platform: platform, Source: flake.FromActions, OnDefault: true,
		}
	}
	want := append([]policy.Run{count(old+day, 1, 0, "windows"), count(old, 4, 3, "")}, kept...)
	for range 2 {
		r.ok(r.Tidy(t.Context(), shop))
		r.same("runs", r.runsOfTest(discount()), want)
	}

	// A late report of a day that is already rolled up adds to it, and one of no runs breaks nothing.
	r.addRuns(discount(), r.run(flake.Passed, old, "f"), pass(old+5*day, "g", func(run *policy.Run) { run.Count = 0 }))
	r.ok(r.Tidy(t.Context(), shop))
	runs := slices.DeleteFunc(r.runsOfTest(discount()), func(run policy.Run) bool { return run.Count == 0 })
	r.same("runs after a late report", runs, slices.Insert(want, 2, count(old, 1, 0, "")))
}

func TestTidyDropsWhatNoIssueNeeds(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	lately, forgotten := pytest("a.py", "test_lately"), pytest("a.py", "test_forgotten")
	r.track(shop, discount())
	r.addRuns(discount(), r.run(flake.Failed, 0, "a"))
	r.addRuns(forgotten, r.run(flake.Failed, 0, "a"))
	must(r.Allow(ctx, shop, "close", "1", 1))
	r.clock.Advance(rollUpAfter + day)
	r.addRuns(lately, r.run(flake.Failed, untrackedFor-day, "b"))
	must(r.Allow(ctx, shop, "close", "2", 1))
	r.ok(r.Tidy(ctx, shop))
	r.same("tests", must(r.FailingTests(ctx, shop, time.Time{})), []flake.Test{discount(), lately})
	r.same("runs, reports, allowances", []int{r.count("runs"), r.count("reports"), r.count("allowances")}, []int{2, 1, 1})
}

// fill gives a repository a row in every table. All repositories get the same keys.
func (r *rig) fill(installation, repo int64) {
	r.t.Helper()
	ctx := r.t.Context()
	r.ok(r.SaveRepo(ctx, Repo{ID: repo, Installation: installation, FullName: fmt.Sprint("acme/", repo)}))
	r.track(repo, discount())
	must(r.AddBatch(ctx, repo, Batch{Digest: "d", Tests: []TestRuns{{
		Test: discount(), Neighbours: []string{"n"},
		Runs: []policy.Run{r.run(flake.Failed, 0, "a"), r.run(flake.Passed, 0, "b")},
	}}}))
	r.ok(r.SaveAncestry(ctx, repo, "fix", "a", true))
	task := issue.Task{Task: sweep.Task{Issue: 1, Seconds: 5}, Key: "k", State: issue.TaskRunning, At: r.now()}
	r.ok(r.SaveSweep(ctx, repo, Sweep{Plan: sweep.Plan{ID: "s"}}, task))
	r.ok(r.AddCommands(ctx, repo, 1, []issue.Command{{Comment: 1, Author: "triager", At: r.now()}}))
	r.ok(r.SaveAction(ctx, repo, issue.Action{Number: 1, Key: "k", State: issue.Intended}))
	must(r.Allow(ctx, repo, "close", "1", 1))
	must2(r.CreateToken(ctx, repo, "ci"))
	r.ok(Value[int]("v").Set(ctx, r.Store, repo, 1))
	delivery := Delivery{GUID: fmt.Sprint(repo), Installation: installation, Payload: []byte("{}")}
	must(r.SaveDelivery(ctx, delivery, Job{Kind: "delivery"}))
}

// rowsOf counts a repository's rows in each table that the schema gives a repo_id.
func (r *rig) rowsOf(repo int64) map[string]int {
	query := `SELECT m.name FROM sqlite_schema m, pragma_table_info(m.name) c
		WHERE m.type = 'table' AND c.name = 'repo_id'`
	if IsPostgres(r.url) {
		query = `SELECT table_name FROM information_schema.columns
			WHERE table_schema = current_schema() AND column_name = 'repo_id'`
	}
	rows := map[string]int{}
	for _, table := range must(selectAll(r.t.Context(), r.read, itself[string], query)) {
		rows[table] = r.count(fmt.Sprint(table, " WHERE repo_id = ", repo))
	}
	return rows
}

func TestPurgeDeletesAllOfARemovedRepositoryAndNothingElse(t *testing.T) {
	const uninstalled, staying, removed, kept = 1, 2, 20, 21
	r, ctx := newRig(t), t.Context()
	r.fill(uninstalled, shop)
	r.fill(staying, removed)
	r.fill(staying, kept)
	full, empty := r.rowsOf(kept), r.rowsOf(404)
	for table, rows := range full {
		if rows == 0 {
			t.Errorf("fill leaves %s empty", table)
		}
	}
	r.ok(r.SaveRepo(ctx, Repo{ID: shop, Installation: uninstalled, RemovedAt: r.now()}))
	r.ok(r.SaveRepo(ctx, Repo{ID: removed, Installation: staying, RemovedAt: r.now()}))

	r.clock.Advance(PurgeAfter - time.Second)
	r.ok(r.Purge(ctx))
	r.same("within the grace period", r.rowsOf(shop), full)
	r.clock.Advance(time.Second)
	r.ok(r.Purge(ctx))
	r.same("rows", []any{r.rowsOf(shop), r.rowsOf(removed), r.rowsOf(kept)}, []any{empty, empty, full})
	stored := []bool{must(r.HasDelivery(ctx, fmt.Sprint(shop))), must(r.HasDelivery(ctx, fmt.Sprint(kept)))}
	r.same("deliveries", stored, []bool{false, true})
}

// view is all that can be read of a repository.
func (r *rig) view(repo int64) []any {
	ctx := r.t.Context()
	value := must(Value[int]("v").Get(ctx, r.Store, repo))
	return []any{
		value, must2(r.Repo(ctx, repo)), must2(r.Issue(ctx, repo, 1)), must(r.Issues(ctx, repo)),
		must2(r.IssueUpdatedAt(ctx, repo, 1)),
		must2(r.Tracking(ctx, repo)), must(r.OpenIssues(ctx, repo, false)), must(r.Watches(ctx, repo, issue.WatchTest)),
		must(r.Watchers(ctx, repo, issue.WatchTest, flake.Key(discount()))), must(r.History(ctx, repo, discount())),
		must(r.Neighbours(ctx, repo, discount())),
		must2(r.BatchSeen(ctx, repo, "d", "")), must(r.FailedOn(ctx, repo, "a")),
		must(r.FailingTests(ctx, repo, time.Time{})),
		must(r.Ancestry(ctx, repo, "fix")), must(r.Tasks(ctx, repo, 1)), must(r.TasksIn(ctx, repo, issue.TaskRunning)),
		must(r.Sweeps(ctx, repo)),
		must(r.SweepSecondsToday(ctx, repo)), must(r.Commands(ctx, repo, 1)),
		must2(r.Action(ctx, repo, 1, "k")), must(r.Actions(ctx, repo, 1)),
		must(r.CommandsBefore(ctx, repo, issue.Command{Comment: 2, Author: "triager", At: r.now()}, time.Hour)),
		must(r.AllowancesTaken(ctx, repo, "nobody")), must(r.Tokens(ctx, repo)),
	}
}

func TestOneInstallationNeverReadsOrChangesAnothers(t *testing.T) {
	const theirs = 20
	r, ctx := newRig(t), t.Context()
	nothing := r.view(theirs)
	r.fill(1, shop)
	r.same("an empty repository beside a full one", r.view(theirs), nothing)

	ours, rows := r.view(shop), r.rowsOf(shop)
	r.fill(2, theirs)
	r.ok(r.SaveIssue(ctx, theirs, issue.Record{Number: 1}, nil))
	r.ok(r.SetCommandStates(ctx, theirs, 1, issue.Command{Comment: 1, State: issue.CommandDone}))
	r.ok(r.SaveAction(ctx, theirs, issue.Action{Number: 1, Key: "k", State: issue.Done}))
	r.ok(r.EndSweep(ctx, theirs, "s", []issue.Task{{Task: sweep.Task{Issue: 1}, Key: "k", State: issue.TaskLost}}, nil))
	r.ok(r.ScheduleSweeps(ctx, theirs, r.now()))
	r.ok(Value[int]("v").Delete(ctx, r.Store, theirs))
	r.same("revoked by another", must(r.RevokeToken(ctx, theirs, must(r.Tokens(ctx, shop))[0].ID)), false)
	r.same("after another's writes", r.view(shop), ours)
	r.clock.Advance(2 * rollUpAfter)
	r.ok(r.Tidy(ctx, theirs))
	r.same("rows after another's tidying", r.rowsOf(shop), rows)
	r.same("runs after another's tidying", r.runsOfTest(discount())[1].Commit, "b")
}
