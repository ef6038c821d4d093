package bot

import (
	"context"
	"strconv"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

func withState(pr store.RemedyPR, pull github.Pull) store.RemedyPR {
	switch {
	case pull.Merged:
		pr.State, pr.At = policy.PRMerged, pull.MergedAt
	case pull.State == github.Closed:
		pr.State, pr.At = policy.PRClosed, pull.ClosedAt
	default:
		pr.State = policy.PROpen
	}
	return pr
}

// readRemedyPRs follows the bot's pull requests until they merge. A closed one can still be reopened.
func (i *issue) readRemedyPRs(ctx context.Context) {
	for n, pr := range i.rec.PRs {
		if !mayChange(pr) {
			continue
		}
		pull, err := i.gh.Pull(ctx, pr.Number)
		if !i.note(unlessAbsent(err)) || err != nil {
			continue
		}
		if i.rec.PRs[n] = withState(pr, pull); pull.Merged {
			i.note(i.forgetHead(ctx))
		}
	}
}

func mayChange(pr store.RemedyPR) bool {
	return pr.State == policy.PROpen || pr.State == policy.PRClosed && !pr.Withdrawn
}

// staleRemedyPRs indexes the automatic pull requests that events have overtaken:
// a remedy for an issue that has closed, or a lift for a test that failed again.
func (i *issue) staleRemedyPRs() []int {
	var stale []int
	for n, pr := range i.rec.PRs {
		relapsed := false
		for t, s := range i.rec.Subjects {
			relapsed = relapsed || containsTest(pr.Tests, s.Test) && i.decision.Tests[t].LastFailure.After(pr.At)
		}
		closedByBot := !i.rec.Thread.Open && i.rec.Thread.Closed.Ending != ""
		if pr.State == policy.PROpen && pr.Automatic && !i.dryRun() && (pr.Lift && relapsed || !pr.Lift && closedByBot) {
			stale = append(stale, n)
		}
	}
	return stale
}

func (i *issue) withdrawRemedyPRs(ctx context.Context) error {
	stale := i.staleRemedyPRs()
	for _, n := range stale {
		pr := &i.rec.PRs[n]
		action := store.Action{Number: i.rec.Number, Key: "withdraw-" + strconv.Itoa(pr.Number), Kind: "withdraw", Reason: "The issue is closed, so its remedy is not needed."}
		if pr.Lift {
			action.Reason = "The test failed again, so its remedy stays."
		}
		// Stored first: a lift that is found closed must never be taken for a maintainer's refusal.
		pr.Withdrawn = true
		if err := i.checkpoint(ctx); err != nil {
			return err
		}
		if err := i.repeatable(ctx, action, func() error { return i.gh.ClosePull(ctx, pr.Number) }); err != nil {
			return i.putUpWith(err)
		}
		pr.State, pr.At = policy.PRClosed, i.now()
	}
	if len(stale) == 0 {
		return nil
	}
	return i.assess(ctx)
}
