package policy

import (
	"math"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

const (
	// A test earns paceRuns a day on each platform, or as many as fit in paceSeconds if that is more.
	paceRuns    = 150
	paceSeconds = 300
	// fixReserve is the share of an issue's minutes that a test seen to fail keeps for verifying a fix.
	fixReserve = 0.5
	// dayShare is the most of the repository's day that one sweep takes, unless it verifies a fix.
	dayShare = 1.0 / 3

	// A sweep's time limit is its runs' usual time times slack, plus buildSeconds.
	slack        = 1.5
	buildSeconds = 180
	// minSweepSeconds is the least time worth starting a CI job for.
	minSweepSeconds = 30
	// timedRuns is how many of the latest rows give a test's duration.
	timedRuns = 50
)

// TimeLeftToday is what is left of a repository's sweep budget, and whether it is worth asking for a sweep.
func TimeLeftToday(cfg config.Repo, spentSeconds int) (left time.Duration, enough bool) {
	left = time.Duration(cfg.Sweep.MinutesPerDay)*time.Minute - time.Duration(spentSeconds)*time.Second
	return left, left >= time.Minute
}

// secondsPerRun prefers sweeps' times, which include starting a process. It is 0 if unknown.
func (s *subject) secondsPerRun() float64 {
	var seconds, runs [2]float64
	rows := 0
	for _, r := range slices.Backward(s.runs) {
		if r.Seconds <= 0 || !r.Passed() && !r.Failed() {
			continue
		}
		source := 1
		if !r.ordinary() && (s.Scope == "" || r.Scope == s.Scope) {
			source, rows = 0, rows+1
		}
		seconds[source] += r.Seconds * float64(r.Count)
		runs[source] += float64(r.Count)
		if rows == timedRuns {
			break
		}
	}
	if runs[0] > 0 {
		return seconds[0] / runs[0]
	}
	return seconds[1] / max(1, runs[1])
}

func (s *subject) issueSecondsLeft() float64 {
	minutes := float64(s.cfg.Sweep.MinutesPerIssue)
	if !s.fixStands() && slices.ContainsFunc(s.failures, func(r *Run) bool { return !r.ordinary() }) {
		minutes *= 1 - fixReserve
	}
	return (minutes - s.facts.Sweeps.IssueMinutes) * 60
}

// beyondBudget is true when the issue's minutes cannot buy the passes that each machine is short of.
func (s *subject) beyondBudget(short map[flake.Platform]int) bool {
	runs := 0
	for _, n := range short {
		runs += n
	}
	return runs > 0 && max(minSweepSeconds, float64(runs)*s.secondsPerRun()) > s.issueSecondsLeft()
}

// pacedRuns is how many runs the test has earned on a machine and not spent. It may draw on
// the quiet days ahead, since it cannot close before they end.
func (w want) pacedRuns(perRun float64) float64 {
	if perRun == 0 {
		return math.Inf(1)
	}
	daily := max(paceRuns, paceSeconds/perRun)
	days := float64(clock.Latest(w.now, w.QuietUntil).Sub(w.facts.TrackedAt)) / float64(day)
	saved := daily * max(1, days)
	for _, r := range w.runs {
		if !r.ordinary() && covers(r.Platform, w.request.Platform) {
			saved -= float64(r.Count)
		}
	}
	if w.purpose != toVerifyFix {
		saved = min(saved, daily)
	}
	if w.urgent {
		return max(saved, watchRuns)
	}
	return saved
}

// fitBudgets shares the minutes left among the sweeps, and drops those that get none.
func (d *decider) fitBudgets(due []want) (fitted []want) {
	perDay := float64(d.cfg.Sweep.MinutesPerDay) * 60
	today := perDay - d.facts.Sweeps.TodayMinutes*60
	spent := 0.0
	for i, w := range due {
		perRun := w.secondsPerRun()
		least := max(minSweepSeconds, perRun)
		left := min(today, w.issueSecondsLeft()) - spent
		if left < least {
			if today-spent < least {
				d.before(d.now.Truncate(day).Add(day))
			}
			continue
		}
		seconds := left / float64(len(due)-i)
		if w.purpose != toVerifyFix {
			seconds = min(seconds, perDay*dayShare)
		}
		seconds = min(left, max(seconds, least*slack))
		runs := min(float64(w.request.Runs), w.pacedRuns(perRun))
		if perRun > 0 {
			runs = min(runs, seconds/perRun)
		}
		// A look may try a wider scope than the one that was timed.
		if perRun > 0 && w.request.Scope != "" {
			seconds = min(seconds, runs*perRun*slack+buildSeconds)
		}
		if runs < 1 {
			continue
		}
		w.request.Runs, w.request.Seconds = int(runs), int(seconds)
		w.request.Replay = list.First(w.request.Replay, w.request.Runs)
		spent += seconds
		fitted = append(fitted, w)
	}
	return fitted
}
