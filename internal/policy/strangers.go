package policy

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
)

const (
	// maxAsks is how many sweeps strangers can ask for between one trusted failure or fix and the next.
	maxAsks = 3
	// askSpan makes one ask of the reports that follow each other closely.
	askSpan = day
	// askWait is how long a close waits for a sweep that never reports back.
	askWait = 7 * day
)

// countReports returns the reports whose seeds and platforms must be cleared, and when
// strangers last asked for a sweep. Their reports past the limit are only
// shown, so that repeating one can neither hold the issue nor use up its budget.
func (h *history) countReports(trackedAt time.Time) (countedReports []Report, askedAt time.Time) {
	since := clock.Latest(trackedAt, h.resetAt, h.fix.At)
	asks := 0
	for _, report := range h.reports {
		if !report.Trusted && report.At.After(since) && !report.At.Before(askedAt.Add(askSpan)) {
			if asks == maxAsks {
				continue
			}
			asks, askedAt = asks+1, report.At
		}
		countedReports = append(countedReports, report)
	}
	return countedReports, askedAt
}

// sweptSince is true once a sweep, the bot's or an uploaded one, has followed a time.
func (s *subject) sweptSince(t time.Time) bool {
	later := func(sweep *sweepTally) bool { return sweep.at.After(t) }
	return !s.facts.Sweeps.LastAt.Before(t) || slices.ContainsFunc(s.sweeps, later)
}

// awaitsSweep is true while a stranger's report holds the close. Where no
// sweep can be had, ordinary builds get the quiet days to confirm the report.
func (s *subject) awaitsSweep() bool {
	if s.askedAt.IsZero() || s.sweptSince(s.askedAt) {
		return false
	}
	if s.sweepable() {
		return s.before(s.askedAt.Add(askWait))
	}
	return s.before(afterDays(s.askedAt, s.cfg.Close.QuietDays))
}
