package policy

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

const (
	// gapTimes is how many times the longest gap between failures a quiet spell must last, up to longestSpell.
	gapTimes     = 3
	longestSpell = 365 * day
)

// sightings is when anybody saw the test fail, trusted or not.
type sightings struct {
	last time.Time
	// lastInBuild is the last in a build of the repository's own.
	lastInBuild time.Time
	// spell is how long a silence must last to be more than a gap between two of them.
	spell time.Duration
}

func (h *history) listSightings() (s sightings) {
	times := list.Map(h.reports, func(r Report) time.Time { return r.At })
	for _, r := range h.runs {
		// A branch's unfamiliar failure is its own.
		if r.Failed() && r.ordinary() && !h.ofOldCode(r) && (h.sure(r) || h.familiar(r.Failure) || r.Outage) {
			times, s.lastInBuild = append(times, r.At), r.At
		}
	}
	for _, r := range h.aside {
		familiar := r.Reason == "" || h.familiar(&flake.Failure{Signature: r.Reason})
		if r.Outcome == Sighted && familiar && !h.ofOldCode(r) {
			times = append(times, r.At)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	for n, at := range times {
		s.last, s.spell = at, max(s.spell, min(longestSpell, gapTimes*at.Sub(times[max(0, n-1)])))
	}
	// A sweep's failure is one too, but the gaps between sweeps are of the bot's own making.
	s.last = clock.Latest(s.last, h.resetAt)
	return s
}

// firstSighting is when the issue first heard of the test.
func (h *history) firstSighting() (first time.Time) {
	if len(h.reports) > 0 {
		first = h.reports[0].At
	}
	if len(h.failures) > 0 {
		first = clock.Earliest(first, h.failures[0].At)
	}
	return first
}
