package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

const shownProblems = 30

// tally sums one kind of effect over all stories.
type tally struct{ wanted, lost, doubled int }

type result struct {
	tallies  map[string]*tally
	problems []string

	took                       time.Duration
	kills, aimedKills          int
	webhooks, attempts, failed int
	calls, faults, lostWrites  int
	// writes counts the writes that reached GitHub's state, or that it refused, by method and path.
	writes map[string]int
}

func (r *result) expect(kind, where string, got, want int) {
	if r.tallies[kind] == nil {
		r.tallies[kind] = &tally{}
	}
	t := r.tallies[kind]
	t.wanted, t.lost, t.doubled = t.wanted+want, t.lost+max(0, want-got), t.doubled+max(0, got-want)
	if got != want {
		r.problems = append(r.problems, fmt.Sprintf("%s: %s: got %d, want %d", where, kind, got, want))
	}
}

func (r *result) check(ctx context.Context, sb *sandbox.Sandbox, db *store.Store, stories []*story) error {
	r.countTraffic(sb)
	for _, s := range stories {
		r.checkIssues(s, sb.Credentials().Login)
		r.checkCommands(s)
		for test, want := range map[int]int{swept: sweepRuns, filed: 1} {
			history, err := db.History(ctx, s.repo.ID, rig.Test(test))
			if err != nil {
				return err
			}
			got := 0
			for _, run := range history.Runs {
				got += run.Count
			}
			r.expect("stored runs", s.repo.FullName()+" "+rig.Test(test).Name, got, want)
		}
	}
	setAside, err := db.FailedJobs(ctx)
	for _, job := range setAside {
		r.problems = append(r.problems, fmt.Sprintf("set aside: %s: %s", job.Job, job.Error))
	}
	return err
}

func (r *result) countTraffic(sb *sandbox.Sandbox) {
	log := sb.Deliveries()
	r.webhooks = len(acknowledged(log))
	r.attempts, r.failed = len(log), count(log, func(d sandbox.Delivery) bool { return d.Status != http.StatusAccepted })
	calls := sb.Calls()
	r.calls, r.faults = len(calls), count(calls, func(c sandbox.Call) bool { return c.Fault != "" })
	r.writes = map[string]int{}
	for _, c := range calls.Writes() {
		if c.Fault == sandbox.LostReply || c.Fault == sandbox.Timeout {
			r.lostWrites++
		} else if c.Fault != "" {
			continue
		}
		r.writes[c.Method+" "+c.Path]++
	}
}

func (r *result) checkIssues(s *story, app string) {
	opened := slices.DeleteFunc(s.repo.Issues(), func(i *sandbox.Issue) bool { return i.State().Author != app })
	r.expect("filed issues", s.repo.FullName(), len(opened), 1)
	for n, issue := range slices.Concat(s.reports, opened[:min(1, len(opened))]) {
		where, comments := fmt.Sprint(s.repo.FullName(), "#", issue.Number), issue.AppComments()
		marked := func(prefix string) int {
			return count(comments, func(c sandbox.CommentState) bool {
				return strings.HasPrefix(templates.MarkerKey(c.Body), prefix)
			})
		}
		r.expect("status comments", where, marked("status"), 1)
		r.expect("command replies", where, marked("reply"), one(n != filed))
		r.expect("closing comments", where, len(comments)-marked("status")-marked("reply"), one(n == closed))
		// GitHub's state hides a label or close that is sent twice, and the bot deletes
		// a comment that it finds twice, so the calls are counted.
		path := fmt.Sprint("/repos/", s.repo.FullName(), "/issues/", issue.Number)
		r.expect("comments posted", where, r.writes["POST "+path+"/comments"], 1+one(n != filed)+one(n == closed))
		r.expect("labellings", where, r.writes["POST "+path+"/labels"]*one(len(issue.State().Labels) > 0), 1)
		r.expect("closes", where, r.writes["PATCH "+path]*one(!issue.State().Open), one(n == closed))
	}
	state := s.unrelated.State()
	r.expect("writes to unrelated issues", s.repo.FullName(), len(state.Comments)+len(state.Labels), 0)
}

func (r *result) checkCommands(s *story) {
	where := s.repo.FullName()
	for _, comment := range s.commands {
		r.expect("reactions", fmt.Sprint(where, " comment ", comment.ID), len(comment.State().Reactions), 1)
	}
	r.expect("pull requests", where, len(s.repo.Pulls()), 1)
	r.expect("branches", where, len(s.repo.Branches())-1, 1)
	dispatched := func(run *sandbox.Run) bool { return run.Event == "workflow_dispatch" }
	r.expect("dispatches", where, count(s.repo.Runs(), dispatched), 1)
	rerunCall := fmt.Sprint("POST /repos/", where, "/actions/runs/", s.failedRun.ID, "/rerun-failed-jobs")
	r.expect("re-runs", where, r.writes[rerunCall], 1)
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		n += one(counts(item))
	}
	return n
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (r *result) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%d webhooks in %d attempts, of which %d failed\n", r.webhooks, r.attempts, r.failed)
	fmt.Fprintf(&out, "%d API calls, of which %d had a fault; %d writes were applied and lost their reply\n",
		r.calls, r.faults, r.lostWrites)
	fmt.Fprintf(&out, "%d kills, of which %d came between a write and its reply; %s in all\n\n",
		r.kills, r.aimedKills, r.took.Round(time.Second))
	table, total := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0), tally{}
	fmt.Fprintln(table, "\twanted\tlost\tdoubled")
	for _, kind := range slices.Sorted(maps.Keys(r.tallies)) {
		t := r.tallies[kind]
		total = tally{total.wanted + t.wanted, total.lost + t.lost, total.doubled + t.doubled}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", kind, t.wanted, t.lost, t.doubled)
	}
	fmt.Fprintf(table, "all\t%d\t%d\t%d\n", total.wanted, total.lost, total.doubled)
	_ = table.Flush() // to memory
	for _, problem := range r.problems[:min(len(r.problems), shownProblems)] {
		fmt.Fprintln(&out, problem)
	}
	return out.String()
}
