package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/list"
)

// closedAs says how a closed issue ended.
func (d *decider) closedAs(tests []*subject) Ending {
	closed := d.facts.Closed
	// Whoever turned a lift down and then took the remedy out has accepted nothing.
	redone := func(s *subject) bool {
		return slices.ContainsFunc(s.PRs, func(pr PR) bool { return pr.Lift && pr.State == PRClosed }) &&
			len(s.Remedies) == 0 && slices.ContainsFunc(s.Lifted, func(p Period) bool { return p.To.After(closed.At) })
	}
	switch {
	case closed.Ending == Accepted && slices.ContainsFunc(tests, redone):
		return ByPerson
	case closed.Ending != "" && closed.Ending != ByPerson:
		return closed.Ending
	case closed.NotPlanned || d.facts.WontFix:
		return Accepted
	}
	return ByPerson
}

// watch decides for a closed issue, which comes back if its test fails again. It reports whether it does.
func (d *decider) watch(tests []*subject) bool {
	closed, openState, ending := d.facts.Closed, d.decision.State, d.closedAs(tests)
	d.decision.State, d.decision.Ending = Closed, ending
	incomplete := func(s *subject) bool { return !s.completed(ending) }
	d.decision.Completed = ending == ByPerson || !slices.ContainsFunc(tests, incomplete)
	final := ending == Accepted || ending == Duplicate || closed.Again
	if final || closed.At.IsZero() || !d.cfg.Automatic.Reopen {
		return false
	}
	d.decision.Reopens = slices.ContainsFunc(tests, func(s *subject) bool { return !s.Superseded })
	for _, s := range tests {
		action, found := s.relapse()
		if !found {
			continue
		}
		if d.facts.Locked || d.now.After(afterDays(closed.At, d.cfg.Close.ReopenDays)) {
			action.Kind, action.Key = Refile, fmt.Sprintf("refile-%d", stamp(closed.At))
			d.actOnce(action)
			return false
		}
		action.Kind, action.Key = Reopen, fmt.Sprintf("reopen-%d-%d", stamp(closed.At), d.facts.StateChanges)
		d.decision.State, d.decision.Ending, d.decision.Completed = openState, "", false
		d.act(action)
		return true
	}
	return false
}

// tend sees to the loose ends of a closed issue: a fix that nothing has proved, and a remedy that is still there.
// It reports whether there are any.
func (d *decider) tend(tests []*subject) bool {
	if ending := d.decision.Ending; ending == Accepted || ending == Duplicate {
		return false
	}
	loose := list.Filter(tests, func(s *subject) bool {
		unproved := d.decision.Ending == ByPerson && !d.facts.Settled && s.fixStands() && !s.Ending.Verified() &&
			d.before(afterDays(s.Fix.At, d.cfg.Close.StaleDays))
		return !s.Superseded && s.Ending != Gone && (unproved || len(s.Remedies) > 0)
	})
	for _, s := range loose {
		s.tendRemedies()
		d.decision.Proving = d.decision.Proving || s.fixStands()
	}
	d.planSweeps(loose)
	return len(loose) > 0
}

// relapse finds a failure that came after the close, on the code that was said to work.
func (s *subject) relapse() (Action, bool) {
	if s.Ending == Gone && !s.RemovedAt.IsZero() {
		return Action{}, false
	}
	closedAt := s.facts.Closed.At
	failedBefore := map[string]bool{}
	for _, r := range s.failures {
		if !r.At.After(closedAt) {
			failedBefore[r.Commit] = r.Commit != ""
			continue
		}
		if !s.Superseded && s.sure(r) && s.ofClosedCode(r, failedBefore[r.Commit]) {
			return Action{Test: s.index, URL: r.URL, Reason: "The test failed again after the issue was closed."}, true
		}
	}
	if s.failsPlainlySince(closedAt) && !s.Superseded {
		return Action{Test: s.index, URL: s.Refutation.URL, Reason: "Plain runs of the fix still fail."}, true
	}
	if slices.ContainsFunc(s.reports, func(r Report) bool { return r.Trusted && r.At.After(closedAt) }) {
		const reason = "Somebody with triage rights reported a failure after the issue was closed."
		return Action{Test: s.index, Reason: reason}, true
	}
	return Action{}, false
}

// failsPlainlySince is true if a contrast has since refuted the fix with no recipe. What is provoked reopens nothing.
func (s *subject) failsPlainlySince(closedAt time.Time) bool {
	// GitHub's clock is not ours, and the contrast starts as the merge closes the issue.
	c := s.Refutation
	return c != nil && c.After.Failed > 0 && !c.Recipe.Provokes() && s.shownSince(closedAt.Add(-buildInFlight))
}

// ofClosedCode is true of a run whose commit holds whatever the issue was closed for, as far as is known.
func (s *subject) ofClosedCode(r *Run, commitFailedBefore bool) bool {
	if r.HasFix || r.LacksFix {
		return r.HasFix
	}
	// A person who closes may know of a fix that we do not, which a branch or a commit that had already failed may lack.
	byPerson := s.decision.Ending == ByPerson
	oldBranch := !r.OnDefault && (byPerson || !s.Fix.At.IsZero())
	unchecked := s.Fix.Commit != "" && r.Commit != ""
	return !oldBranch && !unchecked && (!byPerson || !commitFailedBefore)
}
