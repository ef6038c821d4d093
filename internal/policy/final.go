package policy

import (
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/list"
)

// finish leaves the actions that are to be taken now, each under the key by which it is stored.
func (d *decider) finish() {
	proposed := list.Filter(d.decision.Actions, d.possible)
	d.decision.Actions = nil
	for _, a := range sharePullRequests(proposed) {
		if !d.facts.Recorded[a.Key] && d.pace(&a) {
			d.act(a)
		}
	}
}

// possible is false for an action that cannot be taken, or that another issue sees to.
func (d *decider) possible(a Action) bool {
	elsewhere := a.Test < len(d.facts.Tests) && d.facts.Tests[a.Test].TrackedElsewhere
	switch a.Kind {
	case Close, Withdraw:
		return true
	case WarnStale:
		return !d.facts.Locked
	case Remind, RemedyFailed:
		return !d.facts.Locked && !elsewhere
	case Sweep:
		asking := d.facts.Sweeps.Asking
		return !elsewhere && (asking == nil || *asking == a.Sweep.Platform)
	default:
		return !elsewhere
	}
}

// sharePullRequests makes one action of those that apply, or that lift, the same remedy.
func sharePullRequests(actions []Action) (shared []Action) {
	for _, a := range actions {
		n := slices.IndexFunc(shared, func(b Action) bool {
			return b.Kind == a.Kind && b.Remedy == a.Remedy && b.Unproved == a.Unproved
		})
		if n >= 0 && len(a.Targets) > 0 {
			shared[n].Targets = append(shared[n].Targets, a.Targets...)
		} else {
			shared = append(shared, a)
		}
	}
	return shared
}

// pullKey completes the key of a pull request. A test's index changes with an edit to the
// thread, and one that the bot withdrew must not stand for the next.
func (s *subject) pullKey(start string) string {
	return start + "-" + digest.Of(s.Test.Test.ID, s.facts.WithdrawnPRs)
}

// withdraw closes the pull requests that events have overtaken.
func (d *decider) withdraw(tests []*subject) {
	closedByBot := !d.facts.Open && d.facts.Closed.Ending != ""
	for _, pr := range d.facts.OpenPRs {
		action := Action{Kind: Withdraw, Key: "withdraw-" + strconv.Itoa(pr.Number), PR: pr.Number}
		failedAgain := slices.ContainsFunc(pr.Tests, func(n int) bool {
			return clock.Latest(tests[n].resetAt, tests[n].sightings.lastInBuild).After(pr.At) || tests[n].shownSince(pr.At)
		})
		unfixed := func(n int) bool { return !tests[n].fixStands() || tests[n].Fix.At.Before(pr.At) }
		switch {
		case pr.Lift && pr.Automatic && failedAgain:
			action.Reason = "The test failed again, so its pin or quarantine stays."
		case pr.Lift:
			continue
		case len(pr.Tests) > 0 && !slices.ContainsFunc(pr.Tests, unfixed):
			action.Reason = "A fix has merged, so no pin or quarantine is needed."
		case pr.Automatic && closedByBot:
			action.Reason = "The issue is closed, so no pin or quarantine is needed."
		default:
			continue
		}
		d.act(action)
	}
}

func (s *subject) shownSince(t time.Time) bool {
	return slices.ContainsFunc(s.grounds, func(g ground) bool { return g.shown.At.After(t) })
}
