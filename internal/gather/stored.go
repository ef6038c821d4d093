package gather

import (
	"context"
	"errors"
	"strconv"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

const (
	// maxSignatures bounds the failures of one test that are looked for on other issues.
	maxSignatures = 100
)

// Refresh loads what is stored beside an issue's record, which effects may have changed.
func (r Reader) Refresh(ctx context.Context, s *Snapshot) (err error) {
	number := s.Record.Number
	if s.Actions, err = r.Actions(ctx, number); err != nil || !s.Record.Tracked() {
		return err
	}
	if s.Tasks, err = r.Store.Tasks(ctx, r.ID, number); err != nil {
		return err
	}
	if s.Pace, err = r.pace(ctx, number); err != nil {
		return err
	}
	if s.Machines, err = r.machines(ctx, s.Visit.Asking); err != nil {
		return err
	}
	automatic, err := r.Store.Watches(ctx, r.ID, issue.WatchAutomaticPR)
	if err != nil {
		return err
	}
	s.OpenAutomaticPRs, s.Tests = len(automatic), make([]issue.KnownTest, len(s.Record.Subjects))
	for n := range s.Tests {
		subject, test := &s.Record.Subjects[n], &s.Tests[n]
		if test.History, err = r.history(ctx, s, subject); err != nil {
			return err
		}
		if err := r.relate(ctx, s.Record, *subject, test); err != nil {
			return err
		}
	}
	return nil
}

func (r Reader) pace(ctx context.Context, number int) (policy.Pace, error) {
	taken, err := r.Store.AllowancesTaken(ctx, r.ID, strconv.Itoa(number))
	return policy.Pace{Off: r.Surveying(), Taken: taken}, err
}

// history returns a test's runs, from wherever in the source it has been.
func (r Reader) history(ctx context.Context, s *Snapshot, subject *issue.Subject) (issue.History, error) {
	source, namesakes := &subject.Source, r.Namesakes(ctx)
	if source.Matches == nil {
		source.Matches = issue.Matches{}
	}
	history, err := namesakes.History(ctx, subject.Test, source.Matches)
	for _, former := range source.Formerly {
		earlier, formerErr := namesakes.History(ctx, former, source.Matches)
		history.AddFormer(earlier)
		err = errors.Join(err, formerErr)
	}
	if s.note(namesakes.Err()); err != nil {
		return history, err
	}
	reportedAt := s.Record.ReportedAt(*subject)
	if err := r.markLanded(ctx, s, history.Runs, reportedAt); err != nil {
		return history, err
	}
	return history, r.markFixed(ctx, s, s.FixOf(*subject, history), history, reportedAt)
}

// relate finds the other issues with a test, or with one of its failures.
func (r Reader) relate(ctx context.Context, rec issue.Record, s issue.Subject, test *issue.KnownTest) (err error) {
	if test.Same, err = r.issuesAbout(ctx, issue.WatchTest, s.Test, func(flake.Test) bool { return true }); err != nil {
		return err
	}
	for _, w := range test.Same {
		if rec.Thread.Open || w.Number == rec.Number {
			continue
		}
		other, _, err := r.Store.Issue(ctx, r.ID, w.Number)
		if err != nil {
			return err
		}
		test.Superseded = test.Superseded || other.ClosedAfter(rec)
	}
	telling := list.Filter(issue.FailuresIn(s.Sightings, test.Runs), func(f *flake.Failure) bool { return !f.Generic })
	signatures := list.NonEmpty(list.Map(telling, func(f *flake.Failure) string { return f.Signature }))
	test.Alike = map[string][]issue.Watch{}
	for _, signature := range list.First(signatures, maxSignatures) {
		if test.Alike[signature], err = r.Store.Watchers(ctx, r.ID, issue.WatchSignature, signature); err != nil {
			return err
		}
	}
	return nil
}
