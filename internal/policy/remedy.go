package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
)

const (
	// minGoodRuns is the fewest passes that prove a seed good.
	minGoodRuns = 3
	// diagnosisWait is how long a remedy waits for a sweep to find the cause.
	diagnosisWait = day
	// buildInFlight is how long after a merge a build of the code before it may still finish.
	buildInFlight = time.Hour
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
		declined := pr.Lift && pr.State == PRClosed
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
		for _, remedy := range s.Remedies {
			if !s.lift(remedy) && remedy.Ours {
				s.warnOf(remedy)
			}
		}
		if action, due := s.dueRemedy(); due && !taken[action.Remedy] && (opening[action.Remedy] || len(opening) < room) {
			d.act(action)
			opening[action.Remedy] = true
		}
	}
}

// lift takes out a remedy whose test has passed enough without it, and reports whether it did.
func (s *subject) lift(remedy Remedy) bool {
	tried := slices.ContainsFunc(s.PRs, func(pr PR) bool {
		return pr.Lift && pr.Remedy == remedy.Kind && !pr.At.Before(remedy.Since)
	})
	allowed := s.cfg.Automatic.Lift && !s.held()
	if s.State != Lifting || !remedy.Liftable || tried || !allowed {
		return false
	}
	s.act(Action{
		Kind: Lift, Key: s.pullKey(fmt.Sprintf("lift-%s-%d-%d", remedy.Kind, s.index, stamp(remedy.Since))),
		Test: s.index, Remedy: remedy.Kind, Targets: []Target{{Test: s.index}},
		Reason: fmt.Sprintf("The test passed %d times in a row without its %s; %d were needed.",
			s.fewestPasses(), remedy.Kind, s.Needed),
	})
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

// failingBuilds returns when each recent ordinary build first failed, oldest
// first. Failures from before a fix or a pin say nothing about the present code.
func (s *subject) failingBuilds() (times []time.Time) {
	since := afterDays(s.now, -s.cfg.Remedies.WithinDays)
	for _, remedy := range s.Remedies {
		since = clock.Latest(since, remedy.Since)
	}
	seen := map[buildID]bool{}
	for _, r := range s.failures {
		ofPresentCode := !r.At.Before(since) && (s.fix.At.IsZero() || s.againstFix(r))
		if ofPresentCode && r.ordinary() && !r.Unsure && !seen[r.build()] {
			seen[r.build()] = true
			times = append(times, r.At)
		}
	}
	return times
}

// needsDiagnosis is true when builds call for a remedy and no sweep has yet looked at their failure.
func (s *subject) needsDiagnosis(builds []time.Time) bool {
	return len(builds) >= s.cfg.Remedies.AfterBuilds && s.Finding.Cause == "" && !s.sweptSince(builds[0]) && s.sweepable()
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
	if len(builds) < enough || s.needsDiagnosis(builds) && s.before(builds[enough-1].Add(diagnosisWait)) {
		return Action{}, false
	}
	action := Action{
		Kind: Apply, Test: s.index, Remedy: flake.Quarantine, Targets: []Target{{Test: s.index}},
		Reason: fmt.Sprintf("The test failed in %d separate builds within %d days.", len(builds), s.cfg.Remedies.WithinDays),
	}
	if s.Remedy == flake.Pin && s.cfg.Automatic.Pin {
		action.Remedy, action.Targets[0].Seed = flake.Pin, s.Finding.GoodSeed
	}
	action.Key = s.pullKey(fmt.Sprintf("apply-%s-%d", action.Remedy, s.index))
	return action, action.Remedy == flake.Pin || s.cfg.Automatic.Quarantine
}
