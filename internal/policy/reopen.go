package policy

import (
	"fmt"
	"slices"
)

// watch decides for a closed issue, which is never swept, but comes back if its test fails again.
func (d *decider) watch(tests []*subject) {
	closed := d.facts.Closed
	openState, ending := d.decision.State, closed.Ending
	switch {
	case ending != "" && ending != ByPerson:
	case closed.NotPlanned || d.facts.WontFix:
		ending = Accepted
	default:
		ending = ByPerson
	}
	d.decision.State, d.decision.Ending = Closed, ending
	incomplete := func(s *subject) bool { return !s.completed(ending) }
	d.decision.Completed = ending == ByPerson || !slices.ContainsFunc(tests, incomplete)
	final := ending == Accepted || ending == Duplicate || closed.Again
	if final || closed.At.IsZero() || !d.cfg.Automatic.Reopen {
		return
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
			return
		}
		action.Kind, action.Key = Reopen, fmt.Sprintf("reopen-%d-%d", stamp(closed.At), d.facts.StateChanges)
		d.decision.State, d.decision.Ending, d.decision.Completed = openState, "", false
		d.act(action)
		return
	}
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
		if !s.Superseded && s.ofClosedCode(r, failedBefore[r.Commit]) {
			return Action{Test: s.index, URL: r.URL, Reason: "The test failed again after the issue was closed."}, true
		}
	}
	if slices.ContainsFunc(s.reports, func(r Report) bool { return r.Trusted && r.At.After(closedAt) }) {
		const reason = "Somebody with triage rights reported a failure after the issue was closed."
		return Action{Test: s.index, Reason: reason}, true
	}
	return Action{}, false
}

// ofClosedCode is true of a run whose commit holds whatever the issue was closed for, as far as is known.
func (s *subject) ofClosedCode(r *Run, commitFailedBefore bool) bool {
	if r.HasFix || r.LacksFix {
		return r.HasFix
	}
	// A person who closes may know of a fix that we do not, which a branch or a commit that had already failed may lack.
	byPerson := s.decision.Ending == ByPerson
	oldBranch := !r.OnDefault && (byPerson || !s.fix.At.IsZero())
	unchecked := s.fix.Commit != "" && r.Commit != ""
	return !oldBranch && !unchecked && (!byPerson || !commitFailedBefore)
}
