package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
)

// quietSince starts the clock of any close. Anybody's sighting restarts it.
func (s *subject) quietSince() time.Time {
	return clock.Latest(s.facts.TrackedAt, s.Fix.At, s.sightings.last)
}

// silenceTells is false where the test could not have been seen to fail, or sweeps can make it.
func (s *subject) silenceTells() bool {
	hidden := len(s.Remedies) > 0 || s.Skipped || s.facts.Disabling
	return !hidden && !slices.ContainsFunc(s.grounds, func(g ground) bool { return g.stillShows(s) })
}

// unverified says how and when the test ends if nothing more happens.
func (s *subject) unverified() (Ending, time.Time) {
	ending, days := Stale, s.cfg.Close.StaleDays
	unsearched := func(g ground) bool { return !g.searchedOut(s.cfg.Close) || !g.triedAll() }
	if !slices.ContainsFunc(s.grounds, unsearched) {
		ending, days = NotReproduced, min(days, s.cfg.Close.NotReproducedDays)
	}
	if s.fixStands() {
		days = min(days, s.cfg.Close.StaleDaysAfterFix)
	}
	// A skipped test is silent whether or not it is fixed.
	since := s.quietSince()
	for _, p := range s.Lifted {
		since = clock.Latest(since, p.To)
	}
	return ending, clock.Latest(afterDays(since, days), s.sightings.last.Add(s.sightings.spell))
}

// giveUp gives the one warning of an unverified close, and reports whether its time has run out.
func (d *decider) giveUp(tests []*subject) bool {
	if !d.cfg.Automatic.CloseStale || d.facts.Exempt {
		return false
	}
	var since, due time.Time
	if d.facts.Assigned {
		due = afterDays(d.facts.AssigneeActiveAt, d.cfg.Close.StaleDays)
	}
	overall, endings := NotReproduced, make([]Ending, len(tests))
	for n, s := range tests {
		if !s.silenceTells() {
			return false
		}
		var at time.Time
		if endings[n], at = s.unverified(); endings[n] == Stale {
			overall = Stale
		}
		since, due = clock.Latest(since, s.quietSince()), clock.Latest(due, at)
	}
	due = d.afterWarning(since, due)
	if d.decision.StaleAt, d.decision.StaleEnding = due, overall; d.before(due) {
		return false
	}
	for n, s := range tests {
		s.Ending = endings[n]
	}
	return true
}

// afterWarning gives the warning when it is due, and returns when the close may follow.
func (d *decider) afterWarning(quietSince, due time.Time) time.Time {
	notice, warnedAt := d.cfg.Close.WarningDays, d.facts.WarnedAt
	if notice == 0 {
		return due
	}
	// A sighting since the warning makes it void, and so does an assignee's word.
	if quietSince = clock.Latest(quietSince, d.facts.AssigneeActiveAt); warnedAt.Before(quietSince) || warnedAt.IsZero() {
		warnedAt = d.now
		if !d.before(afterDays(due, -notice)) {
			d.act(Action{
				Kind: WarnStale, Key: fmt.Sprintf("warn-stale-%d", stamp(quietSince)),
				Reason: fmt.Sprintf("No failure was seen or reported for %d days, and no run proves a fix.",
					d.now.Sub(quietSince)/day),
			})
		}
	}
	return clock.Latest(due, afterDays(warnedAt, notice))
}
