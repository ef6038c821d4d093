package bot

import (
	"context"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// ancestryLookups bounds the API calls of one pass; the rest follow in the next.
	ancestryLookups = 50
	// ancestryPatience is how long a commit that GitHub does not know is asked about again.
	ancestryPatience = time.Hour
)

// markFixed says of each run whether its commit holds the fix.
func (i *issue) markFixed(ctx context.Context, runs []policy.Run) error {
	fix := i.rec.Thread.Fix
	if fix.Commit == "" {
		return nil
	}
	known, err := i.store.Ancestry(ctx, i.ID, fix.Commit)
	if err != nil {
		return err
	}
	known[fix.Commit] = true
	asked := map[string]bool{"": true}
	for n, run := range slices.Backward(runs) {
		holds, answered := known[run.Commit]
		switch {
		case answered:
		case run.At.Before(fix.At):
			holds, answered = false, true
		case asked[run.Commit], i.trouble != nil:
		case len(asked) > ancestryLookups:
			i.note(store.Snooze(time.Minute))
		default:
			asked[run.Commit] = true
			holds, err = i.gh.Contains(ctx, run.Commit, fix.Commit)
			if answered = err == nil || absent(err) && i.now().Sub(run.At) > ancestryPatience; answered {
				known[run.Commit] = holds
				if err := i.store.SaveAncestry(ctx, i.ID, fix.Commit, run.Commit, holds); err != nil {
					return err
				}
			}
			i.note(unlessAbsent(err))
		}
		runs[n].HasFix, runs[n].LacksFix = answered && holds, answered && !holds
	}
	return nil
}
