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
	due := afterDays(s.MissingSince, s.cfg.Close.GoneDays)
	stillMissing := s.MissingLast.After(s.MissingSince) && !s.MissingLast.Before(afterDays(due, -goneSlackDays))
	return s.Missing && !s.before(due) && stillMissing
}

// ending is how the test can end now, other than by going stale.
func (s *subject) ending() Ending {
	switch {
	case s.gone():
		return Gone
	case !s.verified():
		return ""
	case s.liftRefused():
		return Accepted
	case !s.met(NeedNoHold):
		return ""
	case s.fixStands():
		return Fixed
	}
	return NoLongerFailing
}

// quietSince starts the stale clock. Anyone's report restarts it.
func (s *subject) quietSince() time.Time {
	return clock.Latest(s.facts.TrackedAt, s.facts.ReopenedAt, s.fix.At, s.lastSighting())
}

// end closes the issue if each test has an ending, or warns that it will. It reports whether it closed.
func (d *decider) end(tests []*subject) bool {
	if d.held() || !d.cfg.Automatic.Close {
		return false
	}
	undecided := list.Filter(tests, func(s *subject) bool { return s.Ending == "" })
	if len(undecided) > 0 && !d.goStale(undecided) {
		return false
	}
	strongestFirst := []Ending{Fixed, NoLongerFailing, Stale, Gone, Accepted}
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
	return ending == Fixed || ending == NoLongerFailing || ending == Stale && s.fixStands()
}

// goStale gives the one warning, and reports whether its time has run out.
func (d *decider) goStale(tests []*subject) bool {
	if !d.cfg.Automatic.CloseStale {
		return false
	}
	var since, due time.Time
	for _, s := range tests {
		if len(s.Remedies) > 0 || s.Skipped {
			return false
		}
		days := d.cfg.Close.StaleDays
		if s.fixStands() {
			days = d.cfg.Close.StaleDaysAfterFix
		}
		since, due = clock.Latest(since, s.quietSince()), clock.Latest(due, afterDays(s.quietSince(), days))
	}
	if notice := d.cfg.Close.WarningDays; notice > 0 {
		// A failure or report since the warning makes it void.
		warnedAt := d.facts.WarnedAt
		if warnedAt.Before(since) || warnedAt.IsZero() {
			warnedAt = d.now
			if !d.before(afterDays(due, -notice)) {
				d.act(Action{Kind: WarnStale, Key: fmt.Sprintf("warn-stale-%d", stamp(since)),
					Reason: fmt.Sprintf("No failure was seen or reported for %d days, with too few runs to verify.",
						d.now.Sub(since)/day)})
			}
		}
		due = clock.Latest(due, afterDays(warnedAt, notice))
	}
	d.decision.StaleAt = due
	if d.before(due) {
		return false
	}
	for _, s := range tests {
		s.Ending = Stale
	}
	return true
}

func (s *subject) fewestPasses() int {
	return slices.MinFunc(s.Streaks, func(a, b Streak) int { return cmp.Compare(a.Passes, b.Passes) }).Passes
}

func (s *subject) endingReason() string {
	switch s.Ending {
	case Fixed:
		return fmt.Sprintf("The test passed %d times in a row with the fix; %d were needed.", s.fewestPasses(), s.Needed)
	case NoLongerFailing:
		return fmt.Sprintf("The test passed %d times in a row, with no known fix; %d were needed.",
			s.fewestPasses(), s.Needed)
	case Stale:
		return fmt.Sprintf(
			"No failure was seen or reported for %d days. Unverified: there were %d clean runs of the %d needed.",
			s.now.Sub(s.quietSince())/day, s.fewestPasses(), s.Needed)
	case Accepted:
		return "The pull request that lifts the remedy was closed unmerged, so the remedy stays."
	default:
		if s.RemovedAt.IsZero() {
			return fmt.Sprintf("The test has been missing from reports for %d days. It was not fixed.",
				s.now.Sub(s.MissingSince)/day)
		}
		return "The test was removed from the source. It was not fixed."
	}
}
