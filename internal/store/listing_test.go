package store

import (
	"testing"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/triage"
)

func TestUnsureIssuesAreListedUntilDecided(t *testing.T) {
	onReleasedDatabases(t, func(t *testing.T, url, _ string) {
		r, ctx := rigAt(t, url, clock.NewManual(releasedAt)), t.Context()
		rec := issue.Record{Thread: issue.Thread{Open: true, Report: triage.Report{Verdict: triage.Verdict{Unsure: true}}}}
		listed := func() []int {
			newest, all, err := r.UnsureIssues(ctx, releasedRepo, 2)
			r.ok(err)
			return append(list.Map(newest, func(rec issue.Record) int { return rec.Number }), all)
		}
		r.same("the count before any", listed(), []int{0})
		r.ok(r.SaveIssue(ctx, releasedRepo+1, rec, nil))
		for _, rec.Number = range []int{10, 11, 12} {
			r.ok(r.SaveIssue(ctx, releasedRepo, rec, nil))
		}
		r.same("the newest two, and the count", listed(), []int{12, 11, 3})
		rec.TrackedAt = releasedAt
		r.ok(r.SaveIssue(ctx, releasedRepo, rec, nil))
		r.same("once one is tracked", listed(), []int{11, 10, 2})
	})
}
