package bot

import (
	"context"
	"slices"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// history returns the runs that speak for one of this issue's tests, from wherever in the source it has been.
func (i *issue) history(ctx context.Context, s *store.Subject) (store.History, error) {
	if s.Source.Matches == nil {
		s.Source.Matches = store.Matches{}
	}
	names := i.namesakes(ctx)
	defer func() { i.note(names.err()) }()
	history, err := i.historyOf(ctx, names, s.Test, s.Source.Matches)
	if err != nil {
		return history, err
	}
	for _, former := range s.Source.Formerly {
		earlier, err := i.historyOf(ctx, names, former, s.Source.Matches)
		if err != nil {
			return history, err
		}
		// A report that gives no file fits both names, and must count once.
		builds := map[string]bool{}
		for _, run := range history.Runs {
			builds[run.Build] = true
		}
		history.Runs = slices.Concat(filter(earlier.Runs, func(run policy.Run) bool { return !builds[run.Build] }), history.Runs)
	}
	history.Runs = sinceReported(history.Runs, i.rec, *s)
	return history, nil
}

// sinceReported leaves out the passes and sweeps of an earlier issue on the test, which
// this one's report came in spite of. That issue's failed builds stay, but measure no rate.
func sinceReported(runs []policy.Run, rec store.Issue, s store.Subject) []policy.Run {
	began := rec.TrackedAt
	for _, post := range rec.Thread.Posts {
		began = clock.Earliest(began, post.At)
	}
	for _, sighting := range s.Sightings {
		began = clock.Earliest(began, sighting.At)
	}
	kept := runs[:0]
	for _, run := range runs {
		if run.At.Before(began) && !run.Opener {
			if run.Source == flake.FromSweep || !run.Failed() {
				continue
			}
			run.Opener = true
		}
		kept = append(kept, run)
	}
	return kept
}
