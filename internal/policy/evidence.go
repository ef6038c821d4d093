package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
)

const (
	// reachDays is how long a build shows that CI runs on its platform.
	reachDays = 30
	// brokenAfter failures in a sweep with no pass show a broken test.
	brokenAfter = 10
)

// subject is one test under decision.
type subject struct {
	*decider
	*history
	Evidence
	index          int
	countedReports []Report
	askedAt        time.Time
	// unreplayedOn holds the seeds to replay, with where each failed.
	unreplayedOn []failingSeed
	lastPassAt   time.Time
}

func (d *decider) examine(index int, t *Test) *subject {
	runs := chooseRuns(t)
	s := &subject{decider: d, history: newHistory(d.facts, t, runs), index: index}
	s.Chosen, s.Known = runs, t.Found || t.RemovedAt.IsZero() && slices.ContainsFunc(s.runs, (*Run).ordinary)
	s.countedReports, s.askedAt = s.countReports(d.facts.TrackedAt)
	s.LastFailure, s.FailedAfterFix = s.resetAt, s.failedAfterFix
	if s.resetBy != nil {
		s.LastFailureURL = s.resetBy.URL
	}
	if until := afterDays(clock.Latest(d.facts.TrackedAt, s.resetAt), d.cfg.Close.QuietDays); s.before(until) {
		s.QuietUntil = until
	}
	s.Scope = s.countedScope()
	for _, platform := range neededPlatforms(s.failedPlatforms(), d.cfg.Platforms.Waive) {
		s.Streaks = append(s.Streaks, s.streak(platform))
		s.Needed = max(s.Needed, s.measure(platform).passesNeeded(d.cfg.Close))
		s.Skipped = s.Skipped || s.skippedOn(platform)
		s.SetupBroken = cmp.Or(s.SetupBroken, s.pausedOn(platform))
	}
	s.countRate()
	s.checkSeeds()
	s.Missing = !t.MissingSince.IsZero() && len(t.Remedies) == 0
	s.AwaitsSweep = s.awaitsSweep()
	s.Remedy = s.suitableRemedy()
	s.Needs = s.needs()
	s.Ending = s.ending()
	s.State = s.state()
	return s
}

func (s *subject) failedPlatforms() (platforms []flake.Platform) {
	for _, r := range s.failures {
		if !slices.Contains(platforms, r.Platform) {
			platforms = append(platforms, r.Platform)
		}
	}
	for _, report := range s.countedReports {
		platforms = append(platforms, report.Platform)
	}
	return platforms
}

// countedScope is the one scope that failed, or "" if both did or neither is known to.
// A stranger's word stands in only where nothing trusted says, so it cannot widen what counts.
func (s *subject) countedScope() flake.Scope {
	trusted, reported := map[flake.Scope]bool{}, map[flake.Scope]bool{}
	for _, r := range s.failures {
		trusted[r.scope()] = true
	}
	if s.Finding.Cause != flake.AlwaysFails {
		trusted[s.Finding.FailsIn] = true
	}
	for _, report := range s.countedReports {
		scope := report.Scope
		if scope == "" && report.Failure != nil && report.Failure.Kind == flake.Order {
			scope = flake.Suite
		}
		reported[scope] = true
		trusted[scope] = trusted[scope] || report.Trusted
	}
	switch {
	case trusted[flake.Alone] && trusted[flake.Suite]:
		return ""
	case trusted[flake.Alone]:
		return flake.Alone
	case trusted[flake.Suite] || reported[flake.Suite]:
		return flake.Suite
	case reported[flake.Alone]:
		return flake.Alone
	}
	return ""
}

// couldFail is true of a default-branch run that had the failure's conditions.
func (s *subject) couldFail(r *Run, platform flake.Platform) bool {
	inScope := s.Scope == "" || r.scope() == s.Scope
	return r.OnDefault && inScope && covers(r.Platform, platform) && !s.pinned(r)
}

// clears is true of a pass that speaks for the present code on a platform.
func (s *subject) clears(r *Run, platform flake.Platform) bool {
	return r.Passed() && (r.HasFix || s.fix.Commit == "") && s.couldFail(r, platform)
}

// pinned is true of an ordinary run under a pin, which only sweeps undo.
func (h *history) pinned(r *Run) bool {
	if r.Pinned || !r.ordinary() {
		return r.Pinned
	}
	for _, remedy := range h.Remedies {
		// Somebody's own pin may be older than our first sight of it.
		if remedy.Kind == flake.Pin && (!remedy.Ours || !r.At.Before(remedy.Since)) {
			return true
		}
	}
	var pinnedAt, liftedAt time.Time
	for _, pr := range h.PRs {
		switch {
		case pr.Remedy != flake.Pin || pr.State != PRMerged:
		case pr.Lift:
			liftedAt = clock.Latest(liftedAt, pr.At)
		default:
			pinnedAt = clock.Earliest(pinnedAt, pr.At)
		}
	}
	return r.At.Before(liftedAt) && !r.At.Before(pinnedAt)
}

func (s *subject) streak(platform flake.Platform) Streak {
	streak := Streak{Platform: platform}
	for _, r := range slices.Backward(s.runs) {
		if r == s.resetBy || r.At.Before(s.resetAt) {
			break
		}
		if !r.Replay && !r.Opener && s.clears(r, platform) {
			streak.Passes += r.Count
			s.lastPassAt = clock.Latest(s.lastPassAt, r.At)
		}
	}
	swept := s.facts.Sweeps.Available && anyCovers(s.facts.Sweeps.Reach, platform)
	streak.Unreachable = platform != "" && !swept && !s.ranLately(platform)
	return streak
}

func (s *subject) ranLately(platform flake.Platform) bool {
	since := afterDays(s.now, -reachDays)
	for _, r := range slices.Backward(s.runs) {
		if r.At.Before(since) {
			break
		}
		if r.OnDefault && (r.Passed() || r.Failed()) && covers(r.Platform, platform) {
			return true
		}
	}
	return false
}

// drawn is true of a run that was collected whatever its outcome, with a seed that nobody chose.
func (s *subject) drawn(r *Run, platform flake.Platform) bool {
	return !r.Opener && !r.Replay && !r.Outage && s.couldFail(r, platform)
}

// measure takes each platform by itself, so that a common failure on one does
// not shorten the streak for a rare one on another.
func (s *subject) measure(platform flake.Platform) (m sample) {
	var last *Run
	for _, r := range s.failures {
		switch {
		case !s.drawn(r, platform):
		case r.FailuresOnly:
			m.unmeasured += r.Count
		default:
			m.failures += r.Count
			last = r
		}
	}
	m.runs = m.failures
	for _, r := range s.runs {
		if last == nil || r == last {
			break
		}
		if r.Passed() && s.drawn(r, platform) {
			m.runs += r.Count
		}
	}
	return m
}

// countRate gives people the rate of the code that failed, undiluted by a fix.
func (s *subject) countRate() {
	counts := func(r *Run) bool {
		fixed := s.fixStands() && s.againstFix(r)
		drawn := func(k Streak) bool { return s.drawn(r, k.Platform) }
		return !fixed && !r.FailuresOnly && slices.ContainsFunc(s.Streaks, drawn)
	}
	for _, r := range s.failures {
		if counts(r) {
			s.Failures += r.Count
		}
	}
	s.Runs = s.Failures
	for _, r := range s.runs {
		if r.Passed() && counts(r) {
			s.Runs += r.Count
		}
	}
}

// skippedOn is true when the latest commit to reach a platform skipped the test in every job.
func (s *subject) skippedOn(platform flake.Platform) bool {
	var liftedAt time.Time
	for _, pr := range s.PRs {
		if pr.Lift && pr.State == PRMerged {
			liftedAt = clock.Latest(liftedAt, pr.At)
		}
	}
	var skip *Run
	for _, r := range slices.Backward(s.runs) {
		switch {
		case !r.OnDefault || r.Outcome == flake.NotRun || !covers(r.Platform, platform):
		case r.Outcome != flake.Skipped:
			return skip != nil && skip.At.After(r.At) && skip.build() != r.build()
		case skip == nil && r.At.After(liftedAt):
			skip = r
		}
	}
	return skip != nil
}

// lastSweepOn returns the latest sweep that could clear a platform, or nil.
func (h *history) lastSweepOn(platform flake.Platform) *sweepTally {
	for _, sweep := range slices.Backward(h.sweeps) {
		if covers(sweep.platform, platform) {
			return sweep
		}
	}
	return nil
}

// pausedOn says why sweeps are paused on a platform. A later fix, or a sweep on command that works, ends the pause.
func (h *history) pausedOn(platform flake.Platform) string {
	if sweep := h.lastSweepOn(platform); sweep != nil && !h.fix.At.After(sweep.at) {
		return sweep.brokenSetup
	}
	return ""
}

// broken is true when the last sweep failed under every seed and scope, and nothing has passed since.
func (s *subject) broken() bool {
	sweep := s.lastSweepOn("")
	alwaysFailed := sweep != nil && !sweep.passed && sweep.brokenSetup == ""
	if !alwaysFailed || s.fixStands() || s.lastPassAt.After(sweep.at) {
		return false
	}
	fresh := 0
	for _, r := range sweep.others {
		if r.Failed() && !r.Replay {
			fresh += r.Count
		}
	}
	return s.Finding.Cause == flake.AlwaysFails || s.Finding.Cause == "" && fresh >= brokenAfter
}

func (s *subject) state() State {
	switch {
	case s.broken():
		return Broken
	case len(s.Remedies) > 0 && s.verified():
		return Lifting
	case s.inForce(flake.Quarantine):
		return Quarantined
	case s.inForce(flake.Pin):
		return Pinned
	case s.fixStands() || !s.lastPassAt.IsZero() && (s.QuietUntil.IsZero() || len(s.failures) == 0):
		return Verifying
	case len(s.failures) > 0:
		return Failing
	}
	return Reported
}
