package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
)

// freshFor is how long a run speaks for the head after that has moved. A busy branch would never stand still for one.
const freshFor = 2 * time.Hour

// subject is one test under decision.
type subject struct {
	*decider
	*history
	Evidence
	index int
	// grounds has one for each platform where the test failed.
	grounds []ground
	// unreplayedOn holds the seeds to replay, with where each failed.
	unreplayedOn []failingSeed
}

// ground is the two cases for a close on one platform.
type ground struct {
	*trials
	count count
	// countNeeds is what a close by that count takes.
	countNeeds []Need
	// machine is where sweeps can run for it, if anywhere.
	machine *Machine
}

func (d *decider) examine(index int, t *Test) *subject {
	runs := chooseRuns(t)
	s := &subject{decider: d, history: newHistory(d.facts, t, runs), index: index}
	s.Chosen = runs
	s.Known = t.Found || t.Likely || t.RemovedAt.IsZero() && slices.ContainsFunc(s.runs, (*Run).ordinary)
	s.Scope = s.countedScope()
	s.findGrounds()
	s.countRate()
	s.checkSeeds()
	s.describe()
	s.Remedy = s.suitableRemedy()
	s.Restores = slices.ContainsFunc(s.Remedies, s.willLift)
	s.Needs = s.needs()
	s.Ending = s.ending()
	s.State = s.state()
	return s
}

// findGrounds reads sweeps before counts, since a contrast on any platform can refute the fix for all.
func (s *subject) findGrounds() {
	platforms := neededPlatforms(s.failedPlatforms(), s.cfg.Platforms.Waive)
	for _, platform := range platforms {
		g := ground{trials: s.trialsOn(platform)}
		if machine, ok := MachineFor(s.facts.Sweeps.Machines, platform); ok && s.cfg.Automatic.Sweep && s.Known {
			g.machine = &machine
		}
		if g.refutes(s.Fix) {
			s.failedAfterFix, s.Refutation = true, new(g.proof(g.pool(s.Fix.Commit)))
		}
		// A mere word of a fix has no commit to contrast.
		s.failedAfterFix = s.failedAfterFix || s.Fix.Commit == "" && !s.Fix.At.IsZero() && g.shown.At.After(s.Fix.At)
		s.grounds = append(s.grounds, g)
	}
	for n := range s.grounds {
		g := &s.grounds[n]
		g.settle(s)
		g.count = s.countOn(g.platform, s.witnesses(g.platform, platforms))
		g.countNeeds = g.count.needs(s)
	}
}

func (g ground) proof(c proof.Contrast) Proof {
	return Proof{Contrast: c, Platform: g.platform, URL: g.attempts[len(g.attempts)-1].URL}
}

// describe fills in what the comment and the page show.
func (s *subject) describe() {
	s.LastFailure, s.LastSighting, s.FailedAfterFix = s.resetAt, s.sightings.last, s.failedAfterFix
	if s.resetBy != nil {
		s.LastFailureURL = s.resetBy.URL
	}
	s.SecondsPerRun = s.secondsPerRun()
	s.OldCommit, s.OldAt = s.oldCode(s.grounds[0])
	s.Missing, s.Retried = !s.MissingSince.IsZero() && len(s.Remedies) == 0, s.Retry.Present
	for _, g := range s.grounds {
		s.Streaks = append(s.Streaks, g.count.streaks...)
		if len(g.countNeeds) > 0 {
			s.Needed = max(s.Needed, g.count.passesNeeded(s.cfg.Close))
		}
		s.Skipped = s.Skipped || s.skippedOn(g.platform)
		s.SetupBroken, s.Way = cmp.Or(s.SetupBroken, g.brokenSetup), cmp.Or(s.Way, g.way)
		if g.proved() && !g.onHead(s) {
			s.HeadCheck = new(s.check(g, "").request)
		}
		if len(g.attempts) > 0 {
			s.Proofs = append(s.Proofs, g.proof(g.pooled))
		}
		if g.way != nil {
			continue
		}
		for _, found := range g.searches {
			s.InVain.Add(found.Reproduction)
		}
	}
}

// Add takes in one more search.
func (v *Searched) Add(found proof.Reproduction) {
	v.Runs += found.Runs
	for _, tried := range found.Tried {
		for _, part := range tried.Recipe.Parts() {
			v.Parts = list.Distinct(append(v.Parts, part.Name()))
		}
	}
}

func (s *subject) failedPlatforms() (platforms []flake.Platform) {
	for _, r := range s.failures {
		if !slices.Contains(platforms, r.Platform) {
			platforms = append(platforms, r.Platform)
		}
	}
	for _, report := range s.reports {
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
	for _, report := range s.reports {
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

// inScope is true of a run in a scope where the test has failed.
func (s *subject) inScope(r *Run) bool { return s.Scope == "" || r.scope() == s.Scope }

// onHead reports whether a run was of the default branch as it now is, as far as is known.
func (s *subject) onHead(commit string, at time.Time) bool {
	return commit == s.Head || !at.Before(s.HeadAt) || s.before(at.Add(freshFor))
}

// latestCommit is the head, or the commit of a later run than the last reading.
func (h *history) latestCommit() string {
	commit, at := h.Head, h.HeadAt
	for _, r := range slices.Concat(h.runs, h.aside) {
		if r.OnDefault && r.Commit != "" && r.At.After(at) {
			commit, at = r.Commit, r.At
		}
	}
	return commit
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

// countRate gives people the everyday rate of the code that failed, undiluted by a fix or by runs that cannot fail.
func (s *subject) countRate() {
	type setting struct {
		jobID
		swept bool
	}
	of := func(r *Run) setting { return setting{r.job(), !r.ordinary()} }
	counts := func(r *Run) bool { return s.drawn(r) && s.inScope(r) && (!s.fixStands() || !s.againstFix(r)) }
	failed := map[setting]bool{}
	for _, r := range s.failures {
		failed[of(r)] = true
	}
	s.Failures = countRuns(s.failures, counts)
	s.Runs = s.Failures + countRuns(s.runs, func(r *Run) bool { return r.Passed() && failed[of(r)] && counts(r) })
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

func (s *subject) state() State {
	switch {
	case s.broken():
		return Broken
	case len(s.Remedies) > 0 && s.proved():
		return Lifting
	case s.inForce(flake.Quarantine):
		return Quarantined
	case s.inForce(flake.Pin):
		return Pinned
	case s.fixStands() || s.proved() || s.wentQuiet():
		return Verifying
	case len(s.failures) > 0 || s.Way != nil:
		return Failing
	}
	return Reported
}

// wentQuiet is true of a test with no fix whose failures have stopped for longer than they ever did.
func (s *subject) wentQuiet() bool {
	shows := slices.ContainsFunc(s.grounds, func(g ground) bool { return g.stillShows(s) })
	passes := slices.ContainsFunc(s.grounds, func(g ground) bool { return g.count.first != nil || g.checks > 0 })
	return s.QuietUntil.IsZero() && passes && !shows
}
