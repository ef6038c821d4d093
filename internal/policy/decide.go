package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
)

// decider holds one call of Decide.
type decider struct {
	facts    *Facts
	cfg      *config.Repo
	now      time.Time
	decision Decision
}

// Decide says where an issue stands and what to do about it now.
func Decide(facts Facts, cfg config.Repo, now time.Time) Decision {
	d := &decider{facts: &facts, cfg: &cfg, now: now}
	if facts.Open {
		d.applyHolds()
	}
	tests := make([]*subject, len(facts.Tests))
	for i := range facts.Tests {
		tests[i] = d.examine(i, &facts.Tests[i])
	}
	d.decision.State = headline(tests)
	// An issue that names no test can still go stale, or be reopened by a report.
	judged := tests
	if len(tests) == 0 {
		judged = []*subject{d.examine(0, &Test{Fix: facts.Fix})}
	}
	if facts.Open {
		if !d.end(judged) {
			d.planRemedies(tests)
			d.planSweeps(tests)
		}
	} else if d.watch(judged) || !d.tend(tests) {
		d.decision.Wake = time.Time{}
	}
	d.withdraw(tests)
	d.finish()
	d.decision.Tests = make([]Evidence, len(tests))
	for i, s := range tests {
		s.Counted = slices.Grow(s.Counted, len(s.failures))
		for _, r := range s.failures {
			s.Counted = append(s.Counted, *r)
		}
		d.decision.Tests[i] = s.Evidence
	}
	return d.decision
}

// before reports whether a time is still to come, and if so asks to be woken then.
func (d *decider) before(t time.Time) bool {
	if !d.now.Before(t) {
		return false
	}
	d.decision.Wake = clock.Earliest(d.decision.Wake, t)
	return true
}

func (d *decider) act(a Action) { d.decision.Actions = append(d.decision.Actions, a) }

// actOnce drops an action that was already taken, here or earlier.
func (d *decider) actOnce(a Action) {
	if !d.facts.Said[a.Key] && !slices.ContainsFunc(d.decision.Actions, func(b Action) bool { return a.Key == b.Key }) {
		d.act(a)
	}
}

// headline is the state of the test that is furthest from an ending.
func headline(tests []*subject) State {
	if len(tests) == 0 {
		return NeedsTest
	}
	order := []State{Broken, Failing, Reported, Quarantined, Pinned, Verifying, Lifting}
	rank := func(s *subject) int {
		if s.Ending != "" {
			return len(order) + slices.Index(order, s.State)
		}
		return slices.Index(order, s.State)
	}
	return slices.MinFunc(tests, func(a, b *subject) int { return cmp.Compare(rank(a), rank(b)) }).State
}

func (d *decider) applyHolds() {
	until := func(at time.Time, days int) time.Time {
		if end := afterDays(at, cmp.Or(days, d.cfg.Close.HoldDays)); !at.IsZero() && d.before(end) {
			return end
		}
		return time.Time{}
	}
	d.decision.HeldUntil = until(d.facts.Hold.At, d.facts.Hold.Days)
	d.decision.RemediesHeldUntil = clock.Latest(
		d.decision.HeldUntil, until(d.facts.KeepEnabledAt, 0), until(d.facts.ReopenedAt, 0))
}

func (d *decider) held() bool { return !d.decision.HeldUntil.IsZero() }
