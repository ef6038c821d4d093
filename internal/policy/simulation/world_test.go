package simulation_test

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
)

const (
	days          = 180
	fixDay        = 10
	ciRunsPerDay  = 20
	maxRunsPerDay = 170
	secondsPerRun = 2
)

type fixKind int

const (
	noFix fixKind = iota
	emptyFix
	realFix
)

// world is one flaky test, whose runs fail independently of each other.
type world struct {
	random     *rand.Rand
	rate       float64
	fix        fixKind
	fromReport bool
	merged     bool
}

// outcome is what a rule did with one test.
type outcome struct {
	// closedOn is the day of a close that called the test fixed, or 0.
	closedOn int
	// stale is true after a close that said it was unverified.
	stale      bool
	runsPerDay float64
}

// run makes n runs, and gives the passes up to the last failure, the failures, and the passes after.
func (w *world) run(n int) (before, failures, after int) {
	if w.merged && w.fix == realFix {
		return 0, 0, n
	}
	for range n {
		if w.random.Float64() < w.rate {
			before, failures, after = before+after, failures+1, 0
		} else {
			after++
		}
	}
	return before, failures, after
}

// peerRule closes after some quiet days and passes in a row, from ordinary builds.
type peerRule struct {
	name              string
	quietDays, passes int
}

func peerRules() []peerRule {
	return []peerRule{{"7 quiet days", 7, 0}, {"21 quiet days", 21, 0}, {"150 passes and 14 quiet days", 14, 150}}
}

func (p peerRule) follow(w *world) outcome {
	failedOn, streak := 0, 0
	for day := 1; day <= days; day++ {
		w.merged = w.fix != noFix && day > fixDay
		_, failures, after := w.run(ciRunsPerDay)
		if streak += after; failures > 0 {
			failedOn, streak = day, after
		}
		if day-failedOn >= p.quietDays && streak >= p.passes {
			return outcome{closedOn: day, runsPerDay: ciRunsPerDay}
		}
	}
	return outcome{runsPerDay: ciRunsPerDay}
}

// issue plays the bot's part: it keeps the facts, and carries out sweeps and closes.
type issue struct {
	*world
	cfg   config.Repo
	facts policy.Facts
	runs  int
}

func followPolicy(w *world) outcome {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	is := newIssue(w, start)
	is.reconcile(start)
	for day := 1; day <= days; day++ {
		now := start.AddDate(0, 0, day)
		is.record(now.Add(-time.Hour), ciRunsPerDay, flake.FromActions)
		if day == fixDay && w.fix != noFix {
			w.merged, is.facts.Fix = true, policy.Fix{At: now, PR: 1, Commit: "fix"}
		}
		is.facts.Sweeps.Ticked, is.facts.Sweeps.TodayMinutes = true, 0
		switch ending := is.reconcile(now); ending {
		case "":
		case policy.Stale:
			return outcome{stale: true, runsPerDay: float64(is.runs) / float64(day)}
		default:
			return outcome{closedOn: day, runsPerDay: float64(is.runs) / float64(day)}
		}
	}
	return outcome{runsPerDay: float64(is.runs) / days}
}

func newIssue(w *world, start time.Time) *issue {
	test := policy.Test{Found: true, ReportedAt: start}
	if w.fromReport {
		test.Reports = []policy.Report{{At: start, Failure: theFailure()}}
	} else {
		test.Runs = []policy.Run{{
			At: start, Outcome: flake.Failed, Count: 1, Source: flake.FromActions,
			Failure: theFailure(), OnDefault: true, Opener: true,
		}}
	}
	cfg := config.Default()
	cfg.Close.Confidence = *confidence
	return &issue{world: w, cfg: cfg, facts: policy.Facts{
		TrackedAt: start, Open: true, Assigned: true, Tests: []policy.Test{test},
		Sweeps: policy.Sweeps{Available: true, Reach: []flake.Platform{"linux"}},
	}}
}

func theFailure() *flake.Failure {
	return &flake.Failure{Kind: flake.Assertion, Message: "got 2, want 1", Signature: "got-want"}
}

// reconcile decides again after each sweep, as the bot does when one reports back.
func (is *issue) reconcile(now time.Time) policy.Ending {
	for again := true; again; {
		again = false
		decision := policy.Decide(is.facts, is.cfg, now)
		for _, action := range decision.Actions {
			switch action.Kind {
			case policy.Close:
				return decision.Ending
			case policy.WarnStale:
				is.facts.WarnedAt = now
			case policy.Sweep:
				is.sweep(now, action.Sweep)
				again = true
			default:
			}
		}
	}
	return ""
}

func (is *issue) sweep(now time.Time, request *policy.SweepRequest) {
	runs := min(request.Runs, request.Seconds/secondsPerRun)
	if is.record(now, runs, flake.FromSweep) > 0 && request.Diagnose {
		is.facts.Tests[0].Finding = flake.Finding{Cause: flake.ByChance, FailsIn: flake.Suite}
	}
	sweeps, minutes := &is.facts.Sweeps, float64(runs*secondsPerRun)/60
	sweeps.LastAt, sweeps.Ticked = now, false
	sweeps.IssueMinutes += minutes
	sweeps.TodayMinutes += minutes
}

func (is *issue) record(at time.Time, n int, source flake.Source) (failures int) {
	test := &is.facts.Tests[0]
	run := policy.Run{
		At: at, Source: source, Scope: flake.Suite, Platform: "linux", Seconds: secondsPerRun,
		Build: strconv.Itoa(len(test.Runs)), OnDefault: true, HasFix: is.merged,
	}
	before, failures, after := is.run(n)
	for i, count := range []int{before, failures, after} {
		run.Count, run.Outcome, run.Failure = count, flake.Passed, nil
		if i == 1 {
			run.Outcome, run.Failure = flake.Failed, theFailure()
		}
		if count > 0 {
			test.Runs = append(test.Runs, run)
		}
	}
	is.runs += n
	return failures
}
