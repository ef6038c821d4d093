package policy

import (
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// The sizes of sweeps. The simulation in docs/evidence.md tests them: an issue
// saves its runs while the test is known to fail, and spends them after a fix.
const (
	// lookRuns are for seeing a failure and finding its cause.
	lookRuns = 150
	// watchRuns and watchSeeds are for a test that failed lately, with no fix in sight.
	watchRuns  = 20
	watchSeeds = 3
	// spareShare is asked for on top of a count. Some trials will not count, and a
	// sweep that stops at the very number gives a lucky streak its best chance.
	spareShare = 0.2
	// maxReplays keeps a plan within the size of a workflow's inputs.
	maxReplays = 100
)

// purpose is why a test is swept, which sets how much is spent on it.
type purpose int

const (
	toLook purpose = iota
	toWatch
	toVerify
	toVerifyFix
)

// want is a sweep before the budgets have cut it to size.
type want struct {
	*subject
	purpose purpose
	// urgent is true when it does not wait for the schedule.
	urgent  bool
	request SweepRequest
}

// sweepable is true when the bot could sweep the test somewhere that it failed.
func (s *subject) sweepable() bool {
	return s.issueSecondsLeft() >= minSweepSeconds && s.cfg.Sweep.MinutesPerDay > 0 &&
		slices.ContainsFunc(s.Streaks, func(k Streak) bool { _, ok := s.machineFor(k.Platform); return ok })
}

func (s *subject) machineFor(failed flake.Platform) (flake.Platform, bool) {
	if !s.cfg.Automatic.Sweep || !s.facts.Sweeps.Available || !s.Known || s.pausedOn(failed) != "" {
		return "", false
	}
	return sweepPlatform(s.facts.Sweeps.Reach, failed)
}

func (d *decider) planSweeps(tests []*subject) {
	var due []want
	for _, s := range tests {
		for _, w := range s.wants() {
			d.decision.WantsSweep = true
			if !d.facts.Sweeps.Pending && (w.urgent || d.facts.Sweeps.Ticked) {
				due = append(due, w)
			}
		}
	}
	for _, w := range d.fitBudgets(due) {
		// LastAt stays the same until a sweep answers, so a lost one needs the count beside it.
		key := fmt.Sprintf("sweep-%d-%d-p%x-%d",
			stamp(d.facts.Sweeps.LastAt), w.index, w.request.Platform, d.facts.Sweeps.Lost)
		d.act(Action{Kind: Sweep, Key: key, Test: w.index, Sweep: &w.request, Reason: w.reason()})
	}
}

// wants returns one sweep for each machine that has something to show.
func (s *subject) wants() (wants []want) {
	if s.Ending != "" || s.State == Lifting {
		return nil
	}
	short := map[flake.Platform]int{}
	var machines []flake.Platform
	for _, k := range s.Streaks {
		if machine, ok := s.machineFor(k.Platform); ok {
			if _, seen := short[machine]; !seen {
				machines = append(machines, machine)
			}
			short[machine] = max(short[machine], s.Needed-k.Passes)
		}
	}
	s.OutOfBudget = s.beyondBudget(short)
	if !s.sweepable() {
		return nil
	}
	for _, machine := range machines {
		// Once the budget cannot reach the count, only a new question is worth a sweep.
		if w := s.want(machine, short[machine]); w.request.Runs > 0 && (w.urgent || !s.OutOfBudget) {
			wants = append(wants, w)
		}
	}
	return wants
}

func (s *subject) want(machine flake.Platform, short int) want {
	unswept, diagnose := s.lastSweepOn("") == nil, s.needsDiagnosis(s.failingBuilds())
	w := want{subject: s, urgent: s.hasNewQuestion(unswept) || diagnose, request: SweepRequest{
		Platform: machine, Scope: s.cheapestScope(), Replay: s.replaysOn(machine),
		Diagnose: s.Finding.Cause == "" && !s.fixStands(),
	}}
	fresh := short
	if short > 0 {
		fresh += int(spareShare * float64(s.Needed))
	}
	switch {
	case s.fixStands():
		w.purpose = toVerifyFix
	case unswept || diagnose:
		// With no scope, the sweep finds the cheapest one that fails.
		w.purpose, fresh, w.request.Scope, w.request.FailedOn = toLook, lookRuns, "", s.lastFailedCommit()
	case s.now.Before(afterDays(s.resetAt, s.cfg.Close.QuietDays)):
		w.purpose, fresh = toWatch, watchRuns
		w.request.Replay = list.First(w.request.Replay, watchSeeds)
		if !w.urgent && s.facts.Sweeps.IssueMinutes >= (1-fixReserve)*float64(s.cfg.Sweep.MinutesPerIssue) {
			// Builds show that it fails, even if no sweep has. A daily job must not eat what a fix will need.
			fresh, w.request.Replay = 0, nil
		}
	default:
		w.purpose = toVerify
	}
	if s.AwaitsSweep || s.OutOfBudget {
		fresh = lookRuns
	}
	w.request.Runs = fresh + len(w.request.Replay)
	return w
}

// hasNewQuestion is true of a first look, a new fix and a stranger's report.
func (s *subject) hasNewQuestion(unswept bool) bool {
	lastAt := s.facts.Sweeps.LastAt
	first := unswept && (lastAt.IsZero() || s.firstSighting().After(lastAt))
	return first || s.fixStands() && !s.sweptSince(s.fix.At) || s.AwaitsSweep
}

// cheapestScope picks alone where both scopes failed, unless the test has never passed alone and so may need its suite.
func (s *subject) cheapestScope() flake.Scope {
	switch {
	case s.Scope != "" || len(s.failures) == 0:
		return s.Scope
	case slices.ContainsFunc(s.runs, func(r *Run) bool { return r.Passed() && r.Scope == flake.Alone }):
		return flake.Alone
	}
	return flake.Suite
}

func (s *subject) replaysOn(machine flake.Platform) []flake.Seed {
	covered := list.Filter(s.unreplayedOn, func(f failingSeed) bool { return covers(machine, f.platform) })
	return list.First(distinctSeeds(covered), maxReplays)
}

func (h *history) lastFailedCommit() string {
	for _, r := range slices.Backward(h.failures) {
		if r.OnDefault && r.Commit != "" {
			return r.Commit
		}
	}
	return ""
}

func (w want) reason() string {
	switch {
	case w.AwaitsSweep:
		return "Somebody reported a failure that no trusted run has shown."
	case w.purpose == toLook:
		return "To see the failure, measure its rate and find its cause."
	case w.purpose == toWatch:
		return "To see whether the test still fails."
	case w.purpose == toVerifyFix:
		return fmt.Sprintf("To verify the fix: %d of %d passes so far.", w.fewestPasses(), w.Needed)
	}
	return fmt.Sprintf("The test has gone quiet: %d of %d passes so far.", w.fewestPasses(), w.Needed)
}
