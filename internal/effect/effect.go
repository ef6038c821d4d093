// Package effect makes every write to GitHub. It alone knows what a dry run
// does, how intent is stored before a write, and how a write is found again after a crash.
package effect

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// Effect is one thing that a plan wants done. Its key is unique within a visit, and with its reason goes on record.
type Effect struct {
	issue.Action
	Write Write
	// Allowances must each have a place for Holder, or else for the issue, before the write is made.
	Allowances []policy.Allowance
	Holder     string
	// Optional is true of a write on which nothing waits.
	Optional bool
}

// Write is one of this package's writes. It keeps the issue's record in step with what it does.
type Write interface {
	apply(ctx context.Context, s step) error
}

// Outcome is what came of an effect.
type Outcome struct {
	Err      error
	Optional bool
	// NoRoom is true when an allowance or the budget was spent, so that nothing was written.
	NoRoom bool
}

// Outcomes holds those of one visit, by key.
type Outcomes map[string]Outcome

// Writer writes to one repository.
type Writer struct {
	*job.Repo
	// BeforeRerun reads a run's artifacts, which a re-run can replace.
	BeforeRerun func(context.Context, github.Run) error
}

func (w Writer) write() github.Writer { return w.GitHub.Writer() }

// step is one effect on one issue.
type step struct {
	Writer
	action issue.Action
	rec    *issue.Record
}

// Apply makes effects happen in order, and notes each outcome. It stops
// at the first that does not go as planned, and reports whether all did.
func (w Writer) Apply(ctx context.Context, rec *issue.Record, effects []Effect, outcomes Outcomes) bool {
	for _, e := range effects {
		e.Number = rec.Number
		room, err := w.reserve(ctx, cmp.Or(e.Holder, strconv.Itoa(rec.Number)), e.Allowances...)
		if room && e.Write != nil {
			err = e.Write.apply(ctx, step{w, e.Action, rec})
		}
		if errors.Is(err, store.ErrNoBudget) {
			room, err = false, nil
		}
		outcomes[e.Key] = Outcome{Err: err, Optional: e.Optional, NoRoom: !room && err == nil}
		if !room || err != nil {
			return false
		}
	}
	return true
}

func (w Writer) reserve(ctx context.Context, holder string, allowances ...policy.Allowance) (bool, error) {
	for _, a := range allowances {
		if room, err := w.Store.Allow(ctx, w.ID, a.Name, holder, a.Limit); !room {
			return false, err
		}
	}
	return true, nil
}

// checkpoint stores the record before a write, in a form that is read afresh after a crash.
func (s step) checkpoint(ctx context.Context, then ...store.Job) error {
	rec := *s.rec
	rec.Thread.Partial, rec.DueAt = true, s.Now().Add(job.RetryAfter)
	return s.Store.SaveIssue(ctx, s.ID, rec, rec.Watches(), then...)
}

// Save stores the record at the end of a visit.
type Save struct{}

func (Save) apply(ctx context.Context, s step) error {
	return s.Store.SaveIssue(ctx, s.ID, *s.rec, s.rec.Watches())
}

// Wake has another issue read, once this one's record is stored for it to find.
type Wake struct{ Issue int }

func (e Wake) apply(ctx context.Context, s step) error {
	return s.checkpoint(ctx, s.Job(job.ReadIssue, e.Issue))
}

// Note puts on record something that needs no write.
type Note struct{}

func (Note) apply(ctx context.Context, s step) error {
	return s.repeatable(ctx, s.action, func() error { return nil })
}

// Breaker tells the operator that an action waits until tomorrow.
type Breaker struct{}

var _ Write = Breaker{}

func (Breaker) apply(ctx context.Context, s step) error {
	s.Log.WarnContext(ctx, "the breaker holds an action until tomorrow", "issue", s.rec.Number, "kind", s.action.Kind)
	s.Acted.WithLabelValues(s.action.Kind, "held_by_breaker").Inc()
	return nil
}
