package store

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

const (
	releasedInstallation = 1002
	releasedRepo         = 1005
	releasedDelivery     = "00000000-0000-4000-8000-000000000416"
)

// releasedAt is when the first release's server was stopped.
var releasedAt = time.Date(2026, time.March, 2, 19, 27, 0, 0, time.UTC)

// onReleasedDatabases runs a test on what the first release left in SQLite, and in Postgres.
func onReleasedDatabases(t *testing.T, test func(t *testing.T, url, token string)) {
	t.Parallel()
	for name, c := range map[string]struct {
		database func(testing.TB) string
		token    string
	}{
		"sqlite":   {database.SQLite, "7KUEJDND2PBLWP5FR5Q23R4HRU"},
		"postgres": {database.Postgres, "WCS6N27ZI56OZ6UI6JRBT4MI7W"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := c.database(t)
			dump, err := os.ReadFile("testdata/released_" + name + ".sql")
			if err == nil {
				_, err = database.Connect(t, url).ExecContext(t.Context(), string(dump))
			}
			if err != nil {
				t.Fatal(err)
			}
			test(t, url, "flkt_"+c.token)
		})
	}
}

func TestReleasedDatabaseOpensWhole(t *testing.T) {
	onReleasedDatabases(t, func(t *testing.T, url, token string) {
		r, ctx := rigAt(t, url, clock.NewManual(releasedAt)), t.Context()
		var found []string
		note := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }

		repo, _, err := r.UseToken(ctx, token)
		r.ok(err)
		note("token %s of %s", must(r.Tokens(ctx, repo.ID))[0].Name, repo.FullName)
		for _, rec := range must(r.Issues(ctx, repo.ID)) {
			subject := rec.Subjects[0]
			due := !rec.DueAt.IsZero() && rec.DueAt.Before(releasedAt)
			note("issue %d %q, confirmed: %t, to be decided again: %t", rec.Number, rec.Thread.Title, rec.Confirmed, due)
			note("has a comment: %t, labels %v", rec.Comment.ID > 0, rec.LabelsAdded)
			note("test %s, seen %d time", subject.Test.ID, len(subject.Sightings))
			for _, run := range must(r.History(ctx, repo.ID, subject.Test)).Runs {
				note("run %s from %s on %.7s", run.Outcome, run.Source, run.Commit)
			}
			for _, c := range must(r.Commands(ctx, repo.ID, rec.Number)) {
				note("command %s by %s: %s", c.Name, c.Author, c.State)
			}
			note("%d actions", len(must(r.Actions(ctx, repo.ID, rec.Number))))
		}
		note("%d listed, %d watched", len(must(r.Entries(ctx, repo.ID))), len(must(r.Watches(ctx, repo.ID, issue.WatchTest))))
		delivery := must(r.Delivery(ctx, releasedDelivery))
		note("%s with a command: %t", delivery.Event, strings.Contains(string(delivery.Payload), "/flaky help"))
		for _, f := range must(r.FailedJobs(ctx)) {
			note("%s at %s: %s: %s", f.ID, f.FailedAt.UTC().Format(time.DateTime), f.Job, f.Error)
		}
		want := []string{
			"token ci of acme/shop",
			`issue 1 "test_discount is flaky", confirmed: true, to be decided again: true`,
			"has a comment: true, labels [flaky test]",
			"test tests/test_cart.py::test_discount, seen 1 time",
			"run failed from actions on 56fb0d5",
			"run passed from upload on 56fb0d5",
			"command hold by maintainer: done",
			"4 actions",
			"1 listed, 1 watched",
			"issue_comment with a command: true",
			"999e7668c2276f4c425f at 2026-03-02 19:27:00: issue installation=1002 repo=1005 number=4: GitHub said no",
		}
		if diff := cmp.Diff(want, found); diff != "" {
			t.Errorf("(-want +found):\n%s", diff)
		}
		r.wantDepth(Depth{Ready: 2, Running: 2, Waiting: 2, Failed: 1})
		// The retry is due in a second, and the snoozed job in an hour.
		for wait, due := range map[time.Duration]int{0: 0, time.Second: 1, time.Hour: 2} {
			const query = `SELECT id FROM river_job WHERE state = 'scheduled' AND scheduled_at <= $1`
			ids := must(selectAll(ctx, r.read, itself[int], query, r.engine.riverTime(releasedAt.Add(wait))))
			if len(ids) != due {
				t.Errorf("%d waiting jobs are due after %s, want %d", len(ids), wait, due)
			}
		}
	})
}

func TestOnlyAnIssueThatWasClosedAlreadyIsSettled(t *testing.T) {
	for _, open := range []int{0, 1} {
		t.Run(fmt.Sprint("open=", open), func(t *testing.T) {
			onReleasedDatabases(t, func(t *testing.T, url, _ string) {
				const set = `UPDATE issues SET is_open = $1, due_at = 0`
				if _, err := database.Connect(t, url).ExecContext(t.Context(), set, open); err != nil {
					t.Fatal(err)
				}
				r := rigAt(t, url, clock.NewManual(releasedAt))
				if rec := must(r.Issues(t.Context(), releasedRepo))[0]; rec.Settled != (open == 0) || rec.DueAt.IsZero() {
					t.Errorf("settled: %t, and due at %s", rec.Settled, rec.DueAt)
				}
			})
		})
	}
}

func releasedJob(kind string, number int) Job {
	return Job{Kind: kind, Installation: releasedInstallation, Repo: releasedRepo, Number: number}
}

func TestReleasedJobsEachRunOnce(t *testing.T) {
	onReleasedDatabases(t, func(t *testing.T, url, _ string) {
		urgent := releasedJob("issue", 5)
		urgent.Urgent = true
		want := []Job{
			{Kind: "delivery", Installation: releasedInstallation, Delivery: releasedDelivery, Urgent: true},
			releasedJob("review", 1),                          // queued, like the delivery
			releasedJob("review", 2), releasedJob("issue", 3), // snoozed, and between retries
			releasedJob("issue", 4),         // set aside
			urgent, releasedJob("issue", 6), // running
		}
		s, ran := must(Open(t.Context(), url, Options{})), make(chan Job, 2*len(want))
		r := &rig{Store: s, t: t}
		r.ok(s.RetryJobs(t.Context(), "999e7668c2276f4c425f"))
		r.ok(s.Start(t.Context(), Work{Handle: func(_ context.Context, job Job) error { ran <- job; return nil }}))
		var got []Job
		for range want {
			got = append(got, <-ran)
		}
		r.ok(s.Stop(t.Context()))
		r.wantDepth(Depth{})
		r.ok(s.Close())
		slices.SortFunc(got, func(a, b Job) int { return a.Number - b.Number })
		if diff := cmp.Diff(want, got); diff != "" || len(ran) > 0 {
			t.Errorf("%d more ran, and (-want +got):\n%s", len(ran), diff)
		}
	})
}
