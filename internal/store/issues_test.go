package store

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
)

func (r *rig) openIssue(number int) issue.Record {
	return issue.Record{Number: number, TrackedAt: r.now(), Thread: issue.Thread{Open: true, UpdatedAt: r.now()}}
}

func (r *rig) track(repo int64, test flake.Test) {
	r.t.Helper()
	r.ok(r.SaveIssue(r.t.Context(), repo, r.openIssue(1), []issue.Watch{{Kind: issue.WatchTest, Value: flake.Key(test)}}))
}

func TestSavingAnIssueReplacesItsRecordAndWatches(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	rec := r.openIssue(7)
	many := slices.Repeat([]issue.Watch{{Kind: issue.WatchFile, Value: "old"}}, 2*rowsPerInsert+1)
	r.ok(r.SaveIssue(ctx, shop, rec, many))
	r.same("watches", len(must(r.Watches(ctx, shop, issue.WatchFile))), len(many))

	rec.Thread.Open, rec.Thread.Title, rec.DueAt = false, "nul \x00 and 'quote'", r.now().Add(day)
	rec.Subjects = []issue.Subject{{Test: discount(), Source: issue.Source{Files: map[string]string{"a.py": "blob"}}}}
	watches := []issue.Watch{
		{Kind: issue.WatchFile, Value: awkward, Detail: awkward}, {Kind: issue.WatchPull, Value: awkward},
	}
	r.ok(r.SaveIssue(ctx, shop, rec, watches))
	r.same("issue", must2(r.Issue(ctx, shop, 7)), []any{rec, true})
	r.same("updated at", must2(r.IssueUpdatedAt(ctx, shop, 7)), []any{r.now(), true})
	r.same("another issue", must2(r.Issue(ctx, shop, 8)), []any{issue.Record{}, false})
	want := []issue.Watch{{Kind: issue.WatchFile, Value: cleaned, Detail: cleaned, Number: 7}}
	r.same("watches", must(r.Watches(ctx, shop, issue.WatchFile)), want)
	r.same("watchers", must(r.Watchers(ctx, shop, issue.WatchFile, awkward)), want)
}

func TestAnIssueAndTheJobThatFollowsAreStoredTogether(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	if err := r.SaveIssue(ctx, shop, r.openIssue(1), nil, Job{}); err == nil || r.count("issues") > 0 {
		t.Errorf("an issue was stored without its job: %v", err)
	}
	r.ok(r.SaveIssue(ctx, shop, r.openIssue(1), nil, Job{Kind: "issue"}))
	r.wantDepth(Depth{Ready: 1})
}

func TestOpenIssuesComeLongestUnsweptFirst(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	save := func(number int, change func(*issue.Record)) {
		rec := r.openIssue(number)
		change(&rec)
		r.ok(r.SaveIssue(ctx, shop, rec, nil))
	}
	save(1, func(i *issue.Record) { i.Gone = true })
	r.same("tracking", must2(r.Tracking(ctx, shop)), []any{false, false})
	save(2, func(i *issue.Record) { i.Thread.Open = false })
	r.same("tracking", must2(r.Tracking(ctx, shop)), []any{true, false})
	save(3, func(i *issue.Record) { i.WantsSweep, i.SweptAt = true, r.now() })
	save(4, func(*issue.Record) {})
	save(5, func(i *issue.Record) { i.WantsSweep, i.SweptAt = true, r.now().Add(-day) })
	r.same("tracking", must2(r.Tracking(ctx, shop)), []any{true, true})
	r.same("open", must(r.OpenIssues(ctx, shop, false)), []int{4, 5, 3})
	r.same("wanting a sweep", must(r.OpenIssues(ctx, shop, true)), []int{5, 3})
	r.same("tracked", len(must(r.Issues(ctx, shop))), 4)
}

func TestWhatIsDueIsEnqueuedOnceAndNeverForgotten(t *testing.T) {
	const installation, suspended = shop + 2, 20
	r, ctx := newRig(t), t.Context()
	r.start(succeed)
	rec := r.openIssue(1)
	rec.DueAt = r.now().Add(time.Hour)
	repos := []Repo{{ID: shop, Installation: installation}, {ID: suspended, Installation: 3, Suspended: true}}
	for _, repo := range repos {
		r.ok(r.SaveRepo(ctx, repo))
		r.ok(r.SaveIssue(ctx, repo.ID, rec, nil))
		r.ok(r.SaveIssue(ctx, repo.ID, r.openIssue(2), nil))
		r.ok(r.ScheduleSweeps(ctx, repo.ID, rec.DueAt))
	}
	tick := func(after time.Duration, want ...Job) {
		t.Helper()
		r.clock.Advance(after)
		r.same("count", must(r.EnqueueDue(ctx, Due{Issue: "issue", Scan: "scan", Sweeps: "sweeps", Again: day})), len(want))
		byKind := func(a, b Job) int { return strings.Compare(a.Kind, b.Kind) }
		r.same("jobs", slices.SortedFunc(slices.Values(r.after(0)), byKind), want)
	}
	job := func(kind string, number int) Job {
		return Job{Kind: kind, Installation: installation, Repo: shop, Number: number}
	}
	tick(0, job("scan", 0))
	tick(time.Hour, job("issue", 1), job("sweeps", 0))
	tick(time.Hour)
	r.ok(r.ScheduleScan(ctx, shop, r.now().Add(9*day)))
	r.ok(r.ScheduleSweeps(ctx, shop, time.Time{}))
	tick(day, job("issue", 1))
}

func TestRepositoriesAreFoundUntilRemoved(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	repo := Repo{ID: shop, Installation: 1, FullName: "acme/old", SeenAt: r.now()}
	r.ok(r.SaveRepo(ctx, repo))
	r.clock.Advance(day)
	repo.FullName, repo.URL = "Acme/Shop", "https://github.example/Acme/Shop"
	repo.DefaultBranch, repo.Private = "trunk", true
	r.ok(r.SaveRepo(ctx, repo))
	r.ok(r.SaveRepo(ctx, Repo{ID: 20, Installation: 1, FullName: "acme/shop", RemovedAt: r.now()}))
	r.same("by name", must2(r.RepoNamed(ctx, "ACME/shop")), []any{repo, true})
	r.same("by a bad name", must2(r.RepoNamed(ctx, awkward)), []any{Repo{}, false})
	r.same("all", must(r.Repos(ctx)), []Repo{repo})
	installed := [][]Repo{must(r.InstallationRepos(ctx, 1)), must(r.InstallationRepos(ctx, 2))}
	r.same("by installation", installed, [][]Repo{{repo}, nil})
}

func TestCommandsCountOnceInTheOrderWritten(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	written := func(comment int64, n int, author string, ago time.Duration) issue.Command {
		return issue.Command{
			Command: command.Command{Name: command.Hold, Text: "why"}, Comment: comment, N: n,
			Author: author, At: r.now().Add(-ago), State: issue.CommandNew,
		}
	}
	all := []issue.Command{
		written(shop, 0, "triager", 2*time.Hour), written(shop+1, 0, "triager", 0),
		written(shop+1, 1, "triager", 0), written(shop+2, 0, "reporter", 0),
	}
	r.ok(r.AddCommands(ctx, shop, 1, all[1:]))
	all[2].State = issue.CommandDone
	r.ok(r.SetCommandStates(ctx, shop, 1, all[2]))
	r.ok(r.AddCommands(ctx, shop, 1, all))
	r.same("commands", must(r.Commands(ctx, shop, 1)), all)
	r.same("within the hour", must(r.CommandsBefore(ctx, shop, written(shop+3, 0, "triager", 0), time.Hour)), 2)
}

func TestAnActionKeepsTheTimeOfItsFirstIntent(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	first := issue.Action{Number: 1, Key: "z", Kind: "comment", State: issue.Intended, At: r.now()}
	second := issue.Action{Number: 1, Key: "a", Kind: "edit", State: issue.Done}
	for _, state := range []issue.ActionState{issue.Intended, issue.Intended, issue.Done} {
		first.State, first.Reason, second.At = state, awkward, r.now()
		r.ok(r.SaveAction(ctx, shop, first))
		r.ok(r.SaveAction(ctx, shop, second))
		r.clock.Advance(time.Minute)
	}
	first.Reason = cleaned
	r.same("actions", must(r.Actions(ctx, shop, 1)), []issue.Action{first, second})
}

func TestAnAllowanceIsNeverOverdrawn(t *testing.T) {
	const limit = 5
	r, ctx := newRig(t), t.Context()
	for range 2 {
		var all sync.WaitGroup
		var allowed atomic.Int32
		for n := range 8 * limit {
			all.Go(func() {
				// Each holder asks twice, and gets the same answer both times.
				if must(r.Allow(ctx, shop, "close", fmt.Sprint(n/2), limit)) {
					allowed.Add(1)
				}
			})
		}
		all.Wait()
		used := must(r.AllowancesTaken(ctx, shop, "nobody"))["close"]
		r.same("allowed, used", []int{int(allowed.Load()), used}, []int{2 * limit, limit})
		r.same("for a holder", must(r.AllowancesTaken(ctx, shop, must(r.holders(ctx, shop, "close", dayOf(r.now())))[0])),
			map[string]int{})
		r.same("another allowance", must(r.AllowancesTaken(ctx, shop, "nobody"))["file"], 0)
		r.clock.Advance(day)
	}
}
