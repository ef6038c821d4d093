package gather

import (
	"context"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// ancestryLookups bounds the API calls of one pass; the rest follow in the next.
	ancestryLookups = 50
	// ancestryPatience is how long a commit that GitHub does not know is asked about again.
	ancestryPatience = time.Hour
	// queuePatience is how long a commit of a merge queue may take to land.
	queuePatience = 6 * time.Hour
	// landedKey stands for the ancestor in the stored answers on whether the default branch holds a commit.
	landedKey = "landed"
)

// ancestry answers one question of many commits, and asks GitHub once for each.
type ancestry struct {
	Reader
	s     *Snapshot
	key   string
	known map[string]bool
	asked map[string]bool
	// ask returns the answer for a run's commit, and whether it is final.
	ask func(policy.Run) (holds, final bool, err error)
}

func (r Reader) ancestry(ctx context.Context, s *Snapshot, key string) (*ancestry, error) {
	known, err := r.Store.Ancestry(ctx, r.ID, key)
	return &ancestry{Reader: r, s: s, key: key, known: known, asked: map[string]bool{"": true}}, err
}

func (a *ancestry) of(ctx context.Context, run policy.Run) (holds, answered bool) {
	holds, answered = a.known[run.Commit]
	switch {
	case answered, a.asked[run.Commit], len(a.s.Failed) > 0:
	case len(a.asked) > ancestryLookups:
		a.s.note(store.Snooze(time.Minute))
	default:
		a.asked[run.Commit] = true
		var err error
		if holds, answered, err = a.ask(run); a.s.note(err) && answered {
			a.known[run.Commit] = holds
			a.s.note(a.Store.SaveAncestry(ctx, a.ID, a.key, run.Commit, holds))
		}
	}
	return holds && answered, answered
}

// markFixed says of each run that can count whether its commit holds the fix.
func (r Reader) markFixed(
	ctx context.Context, s *Snapshot, fix policy.Fix, h issue.History, reportedAt time.Time,
) error {
	if fix.Commit == "" {
		return nil
	}
	a, err := r.ancestry(ctx, s, fix.Commit)
	if err != nil {
		return err
	}
	a.known[fix.Commit] = true
	a.ask = func(run policy.Run) (bool, bool, error) {
		holds, err := r.GitHub.Contains(ctx, run.Commit, fix.Commit)
		givenUp := github.Absent(err) && r.Now().Sub(run.At) > ancestryPatience
		return holds, err == nil || givenUp, github.UnlessAbsent(err)
	}
	for _, runs := range [][]policy.Run{h.Runs, h.Aside} {
		for n := range slices.Backward(runs) {
			switch run := &runs[n]; {
			case run.At.Before(fix.At):
				run.HasFix, run.LacksFix = a.known[run.Commit], !a.known[run.Commit]
			case run.Commit == "":
				// It has been rolled up into a day that began after the fix.
				run.HasFix = run.OnDefault
			case !run.Predates(reportedAt):
				holds, answered := a.of(ctx, *run)
				run.HasFix, run.LacksFix = holds, answered && !holds
			}
		}
	}
	return nil
}

// markLanded puts a merge queue's passes on the default branch once their commits are.
func (r Reader) markLanded(ctx context.Context, s *Snapshot, runs []policy.Run, reportedAt time.Time) error {
	waits := func(run policy.Run) bool { return run.Queued && !run.Predates(reportedAt) && run.CanPass() }
	if !slices.ContainsFunc(runs, waits) {
		return nil
	}
	a, err := r.ancestry(ctx, s, landedKey)
	if err != nil {
		return err
	}
	a.ask = func(run policy.Run) (bool, bool, error) {
		landed, err := r.GitHub.Contains(ctx, r.DefaultBranch, run.Commit)
		err = github.UnlessAbsent(err)
		return landed, err == nil && (landed || r.Now().Sub(run.At) > queuePatience), err
	}
	for n := range slices.Backward(runs) {
		if waits(runs[n]) {
			runs[n].OnDefault, _ = a.of(ctx, runs[n])
		}
	}
	return nil
}
