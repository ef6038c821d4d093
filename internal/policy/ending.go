package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/list"
)

const (
	// goneSlackDays lets the last report that misses a test fall a little short of the days that make it gone.
	goneSlackDays = 7
	// lateBuild is how long after a test's removal a build of older code may still report it.
	lateBuild = day
)

func (s *subject) gone() bool {
	if !s.RemovedAt.IsZero() {
		return !slices.ContainsFunc(s.runs, func(r *Run) bool {
			return r.OnDefault && (r.Passed() || r.Failed()) && r.At.After(s.RemovedAt.Add(lateBuild))
		})
	}
	// Another CI may run what these reports leave out.
	since := clock.Latest(s.MissingSince, s.sightings.last)
	due := clock.Latest(afterDays(since, s.cfg.Close.GoneDays), s.sightings.last.Add(s.sightings.spell))
	stillMissing := s.MissingLast.After(s.MissingSince) && !s.MissingLast.Before(afterDays(due, -goneSlackDays))
	return s.Missing && !s.facts.Disabling && !s.before(due) && stillMissing
}

// ending is how the test can end now, other than unverified.
func (s *subject) ending() Ending {
	switch {
	case s.gone():
		return Gone
	case s.proved() && s.liftRefused():
		return Accepted
	// On a closed issue, the head has moved on from what was proved.
	case !allMet(s.Needs) && (s.facts.Open || !allMet(s.Needs, NeedHead)):
		return ""
	case s.fixStands() && !slices.ContainsFunc(s.grounds, func(g ground) bool { return g.proved() && !g.creditsFix() }):
		return Fixed
	}
	return NoLongerFailing
}

// end closes the issue if each test has an ending, or warns that it will. It reports whether it closed.
func (d *decider) end(tests []*subject) bool {
	if d.held() || !d.cfg.Automatic.Close || d.facts.OpenLinkedPR {
		return false
	}
	undecided := list.Filter(tests, func(s *subject) bool { return s.Ending == "" })
	// Only a newly proved fix overrules a person who wants the issue open.
	fixed := slices.ContainsFunc(tests, func(s *subject) bool { return s.Ending.Verified() })
	if !d.keptOpenAt().IsZero() && (!fixed || len(undecided) > 0) || len(undecided) > 0 && !d.giveUp(undecided) {
		return false
	}
	strongestFirst := []Ending{Fixed, NoLongerFailing, NotReproduced, Stale, Gone, Accepted}
	weakest := slices.MaxFunc(tests, func(a, b *subject) int {
		return cmp.Compare(slices.Index(strongestFirst, a.Ending), slices.Index(strongestFirst, b.Ending))
	})
	d.decision.Ending = weakest.Ending
	d.decision.Completed = !slices.ContainsFunc(tests, func(s *subject) bool { return !s.completed(s.Ending) })
	// Each reopening follows a failure or a person's act, so a second close has a key of its own.
	epoch := clock.Latest(d.facts.TrackedAt, d.facts.ReopenedAt)
	for _, s := range tests {
		epoch = clock.Latest(epoch, s.resetAt)
	}
	key := fmt.Sprintf("close-%d-%d", stamp(epoch), d.facts.StateChanges)
	d.act(Action{Kind: Close, Key: key, Reason: weakest.endingReason(), Test: weakest.index})
	return true
}

func (s *subject) completed(ending Ending) bool {
	return ending.Verified() || (ending == Stale || ending == NotReproduced) && s.fixStands()
}

// proofReason is a sentence on what proved the test.
func (s *subject) proofReason() string {
	if g := s.grounds[0]; g.proved() {
		return fmt.Sprintf("The test failed %d times before the change, and never after it.", g.pooled.Before.Failed)
	}
	passes := 0
	for _, k := range s.grounds[0].count.streaks {
		passes += k.Passes
	}
	return fmt.Sprintf("The test passed %d times in a row in the jobs where it had failed.", passes)
}

func (s *subject) endingReason() string {
	switch s.Ending {
	case Fixed:
		return s.proofReason()
	case NoLongerFailing:
		return s.proofReason() + " No change is shown to be the fix."
	case Stale:
		return fmt.Sprintf("No failure was seen or reported for %d days. It is unverified.", s.now.Sub(s.quietSince())/day)
	case NotReproduced:
		return fmt.Sprintf("Nothing made it fail in %d repeated runs, and nobody saw it fail for %d days. It is unverified.",
			s.InVain.Runs, s.now.Sub(s.quietSince())/day)
	case Accepted:
		return "The pull request that restores the test was closed unmerged, so its pin or quarantine stays."
	default:
		if s.RemovedAt.IsZero() {
			return fmt.Sprintf("The test has been missing from reports for %d days. It was not fixed.",
				s.now.Sub(s.MissingSince)/day)
		}
		return "The test was removed from the source. It was not fixed."
	}
}

func (d *decider) keptOpenAt() time.Time { return clock.Latest(d.facts.ReopenedAt, d.facts.KeepOpenAt) }
