package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

const (
	// minGoodRuns is the fewest passes that prove a seed good.
	minGoodRuns = 3
	// diagnosisWait is how long a remedy waits for a sweep to find the cause.
	diagnosisWait = day
	// buildInFlight is how long after a merge a build of the code before it may still finish.
	buildInFlight = time.Hour
	// proofWait is how long a fix waits for sweeps to prove it, before builds are given the test again.
	proofWait = 14 * day
)

func (h *history) inForce(kind flake.Remedy) bool {
	return slices.ContainsFunc(h.Remedies, func(remedy Remedy) bool { return remedy.Kind == kind })
}

// applied is true when a pull request that applies the remedy is in one of the states.
func (h *history) applied(kind flake.Remedy, states ...PRState) bool {
	return slices.ContainsFunc(h.PRs, func(pr PR) bool {
		return pr.Remedy == kind && !pr.Lift && slices.Contains(states, pr.State)
	})
}

// suitableRemedy is a pin when experiment showed that the seed decides, unless one was already tried.
func (s *subject) suitableRemedy() flake.Remedy {
	f := s.Finding
	proven := f.Cause == flake.BySeed && f.BadRuns > 0 && f.GoodRuns >= minGoodRuns && flake.ValidSeed(f.GoodSeed.Value)
	if proven && s.Pinnable && !s.inForce(flake.Pin) && !s.applied(flake.Pin, PRMerged, PRRefused) {
		return flake.Pin
	}
	return flake.Quarantine
}

// liftRefused is true when somebody closed the lift although no failure had spoken against it.
func (s *subject) liftRefused() bool {
	return slices.ContainsFunc(s.PRs, func(pr PR) bool {
		declined := pr.Lift && pr.State == PRClosed && !pr.Lapsed
		return declined && s.inForce(pr.Remedy) && pr.At.After(clock.Latest(s.resetAt, s.facts.ReopenedAt))
	}) && !slices.ContainsFunc(s.PRs, func(pr PR) bool { return pr.Lift && pr.State == PROpen })
}

func (d *decider) planRemedies(tests []*subject) {
	// An issue gets one pull request for each remedy, which the tests that are due share.
	taken := map[flake.Remedy]bool{}
	for _, s := range tests {
		for _, remedy := range []flake.Remedy{flake.Pin, flake.Quarantine} {
			taken[remedy] = taken[remedy] || s.applied(remedy, PROpen, PRMerged, PRClosed)
		}
	}
	room := d.cfg.Remedies.MaxOpen - d.facts.OpenAutomaticPRs
	opening := map[flake.Remedy]bool{}
	for _, s := range tests {
		if s.Ending != "" {
			continue
		}
		s.tendRemedies()
		if action, due := s.dueRemedy(); due && !taken[action.Remedy] && (opening[action.Remedy] || len(opening) < room) {
			d.act(action)
			opening[action.Remedy] = true
		}
	}
}

func (s *subject) tendRemedies() {
	for _, remedy := range s.Remedies {
		if !s.lift(remedy) && remedy.Ours {
			s.warnOf(remedy)
		}
	}
}

// mayLift is true of a remedy that the bot can take out, and has not yet offered to.
func (s *subject) mayLift(remedy Remedy) bool {
	tried := slices.ContainsFunc(s.PRs, func(pr PR) bool {
		return pr.Lift && pr.Remedy == remedy.Kind && !pr.At.Before(remedy.Since)
	})
	return remedy.Liftable && !tried && s.cfg.Automatic.Lift && !s.held()
}

func (s *subject) liftable() bool { return slices.ContainsFunc(s.Remedies, s.mayLift) }

// willLift is true of a remedy that lift comes to once a fix is proved, or has waited long enough.
func (s *subject) willLift(remedy Remedy) bool {
	contrasts := slices.ContainsFunc(s.grounds, func(g ground) bool { return g.mayContrast(s) })
	return s.mayLift(remedy) && (contrasts || remedy.Gate || !s.fixStands() || s.fixedSince(remedy))
}

func (s *subject) fixedSince(remedy Remedy) bool {
	return !s.Fix.At.Before(remedy.Since.Add(-buildInFlight))
}

// onlyBuildsCanProve is true of a fix that sweeps have had their chance with. A remedy keeps builds from trying.
func (s *subject) onlyBuildsCanProve(remedy Remedy) bool {
	if !s.fixStands() || remedy.Gate || !s.fixedSince(remedy) {
		return false
	}
	sweeping := len(s.wants()) > 0 || s.facts.Sweeps.Pending ||
		slices.ContainsFunc(s.grounds, func(g ground) bool { return g.proved() })
	quiet := !s.before(afterDays(clock.Latest(s.Fix.At, s.sightings.last), s.cfg.Close.QuietDays))
	return quiet && (!sweeping || !s.before(s.Fix.At.Add(proofWait)))
}

// lift takes out a remedy whose test is proved without it, or cannot be with it. It reports whether it did.
func (s *subject) lift(remedy Remedy) bool {
	action := Action{
		Kind: Lift, Key: s.pullKey(fmt.Sprintf("lift-%s-%d-%d", remedy.Kind, s.index, stamp(remedy.Since))),
		Test: s.index, Remedy: remedy.Kind, Targets: []Target{{Test: s.index}},
	}
	switch {
	case !s.mayLift(remedy):
		return false
	case s.State == Lifting && !s.lacks(NeedHead):
		action.Reason = s.proofReason()
	case s.onlyBuildsCanProve(remedy):
		action.Unproved = true
		action.Reason = "A fix has merged that only builds can verify, so they must run the test again."
	default:
		return false
	}
	s.act(action)
	return true
}

// warnOf says, once each, that a remedy has grown old or has failed.
func (s *subject) warnOf(remedy Remedy) {
	action, name := Action{Test: s.index, Remedy: remedy.Kind}, fmt.Sprintf("%s-%d", remedy.Kind, stamp(remedy.Since))
	if !s.held() && !s.before(afterDays(remedy.Since, s.cfg.Remedies.ReminderDays)) {
		action.Kind, action.Key = Remind, "remind-"+name
		action.Reason = fmt.Sprintf("The %s has been in force for %d days.", remedy.Kind, s.now.Sub(remedy.Since)/day)
		s.actOnce(action)
	}
	// A gate lets the test go on failing, and a sweep takes the remedy out on purpose.
	i := slices.IndexFunc(s.failures, func(r *Run) bool {
		return r.ordinary() && r.OnDefault && !r.Unsure && r.At.After(remedy.Since.Add(buildInFlight))
	})
	if i >= 0 && !remedy.Gate {
		action.Kind, action.Key, action.URL = RemedyFailed, "remedy-failed-"+name, s.failures[i].URL
		action.Reason = fmt.Sprintf("The test failed in a build after its %s was merged.", remedy.Kind)
		s.actOnce(action)
	}
}

// failingBuilds returns a failure of each recent build in which the test flaked, oldest
// first. Failures from before a fix or a pin say nothing about the present code.
func (s *subject) failingBuilds() []*Run {
	since := afterDays(s.now, -s.cfg.Remedies.WithinDays)
	for _, remedy := range s.Remedies {
		since = clock.Latest(since, remedy.Since)
	}
	recent := list.Filter(s.flakes(), func(r *Run) bool {
		return !r.At.Before(since) && (s.Fix.At.IsZero() || s.againstFix(r))
	})
	// A remedy goes on the default branch, which may not have what a release's does.
	if !slices.ContainsFunc(recent, func(r *Run) bool { return !r.OnSide }) {
		return nil
	}
	return list.DistinctBy(recent, (*Run).build)
}

// needsDiagnosis is true when builds call for a remedy and no sweep has yet looked at their failure.
func (s *subject) needsDiagnosis(builds []*Run) bool {
	if len(builds) < s.cfg.Remedies.AfterBuilds || s.Finding.Cause != "" || !s.mayRemedy() {
		return false
	}
	// A failure that needs a recipe of timing has no seed to pin.
	mayTell := func(g ground) bool {
		return g.machine != nil && g.brokenSetup == "" && (g.way == nil || !g.way.Recipe.Conditions().Timing())
	}
	return s.facts.Sweeps.LastAt.Before(builds[0].At) && slices.ContainsFunc(s.grounds, mayTell)
}

// mayRemedy is false while somebody is at work, and once a remedy has been had or turned down.
func (s *subject) mayRemedy() bool {
	attended := s.facts.Assigned || s.facts.OpenLinkedPR || !s.decision.RemediesHeldUntil.IsZero()
	// Whoever turned a pin down does not want the test skipped in its place.
	settled := s.inForce(flake.Quarantine) || s.Skipped || s.applied(flake.Pin, PROpen, PRClosed) ||
		s.applied(flake.Quarantine, PROpen, PRMerged, PRClosed, PRRefused)
	return !attended && !settled && s.Known && s.State != Broken
}

func (s *subject) dueRemedy() (Action, bool) {
	if !s.mayRemedy() {
		return Action{}, false
	}
	builds, enough := s.failingBuilds(), s.cfg.Remedies.AfterBuilds
	if len(builds) < enough || s.needsDiagnosis(builds) && s.before(builds[enough-1].At.Add(diagnosisWait)) {
		return Action{}, false
	}
	target := Target{Test: s.index, Builds: list.NonEmpty(list.Map(builds, func(r *Run) string { return r.URL }))}
	action := Action{
		Kind: Apply, Test: s.index, Remedy: flake.Quarantine, Targets: []Target{target},
		Reason: fmt.Sprintf("The test failed in %d separate builds within %d days.", len(builds), s.cfg.Remedies.WithinDays),
	}
	if s.Remedy == flake.Pin && s.cfg.Automatic.Pin {
		action.Remedy, action.Targets[0].Seed = flake.Pin, s.Finding.GoodSeed
	}
	action.Key = s.pullKey(fmt.Sprintf("apply-%s-%d", action.Remedy, s.index))
	return action, action.Remedy == flake.Pin || s.cfg.Automatic.Quarantine
}
