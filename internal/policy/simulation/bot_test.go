package simulation_test

import (
	"strconv"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

const (
	fixCommit = "fix"
	// A search gives the best recipe 1/bestShare of its time, and has tried them all after searchRuns.
	bestShare, searchRuns = 3, 20
)

var theFailure = &flake.Failure{Kind: flake.Assertion, Message: "the cart is empty", Signature: "empty"}

// issue plays the bot's part: it keeps the facts, and carries out sweeps, closes and reopenings.
type issue struct {
	*test
	outcome
	facts    policy.Facts
	subject  *policy.Test
	now      time.Time
	day      int
	failedOn int
	commits  int
}

func followPolicy(t *test) outcome {
	is := &issue{test: t, now: start, facts: policy.Facts{
		TrackedAt: start, Open: true, Tests: []policy.Test{{Found: true, ReportedAt: start}},
	}}
	if is.subject = &is.facts.Tests[0]; t.swept {
		is.facts.Sweeps.Machines = []policy.Machine{{Platform: "linux", Weight: 1, Setup: 2 * setupSeconds}}
	}
	if is.commit(); t.fromReport {
		is.subject.Reports = []policy.Report{{At: start, Failure: theFailure}}
	} else {
		is.record(policy.Run{Job: "0", Failure: theFailure, Count: 1})
		is.subject.Runs[0].Opener = true
	}
	is.reconcile()
	for is.day = 1; is.day <= days; is.day++ {
		is.now, is.facts.Sweeps.Ticked, is.facts.Sweeps.TodaySeconds = start.AddDate(0, 0, is.day), true, 0
		is.build(t.nextDay(is.day))
		if is.day == t.fixDay && t.fix != noFix {
			is.merge()
		}
		is.reconcile()
		if is.mended() && !is.facts.Open {
			break
		}
	}
	return is.outcome
}

func (is *issue) commit() {
	is.now, is.commits = is.now.Add(time.Minute), is.commits+1
	is.subject.Head, is.subject.HeadAt = strconv.Itoa(is.commits), is.now
}

func (is *issue) merge() {
	parent := is.subject.Head
	is.commit()
	is.merged, is.subject.Head, is.longestGap = true, fixCommit, max(is.longestGap, is.day-is.failedOn)
	is.facts.Fix = policy.Fix{At: is.now, PR: 1, Commit: fixCommit, Parent: parent}
	is.subject.Fix, is.subject.Retry.Added = is.facts.Fix, is.retried && is.fix == emptyFix
	for n := range is.subject.Runs {
		is.subject.Runs[n].LacksFix = true
	}
}

// build plays a day's builds. Passes in a row share a row.
func (is *issue) build(rate float64) {
	for left := is.builds; left > 0; {
		runs, failed := is.run(left, rate, 1)
		left -= runs
		if is.commit(); runs > failed {
			is.record(policy.Run{Job: "0", Count: runs - failed})
		}
		if failed == 0 {
			continue
		}
		is.commit()
		is.record(policy.Run{Job: "0", Count: 1, Failure: theFailure})
		if !is.merged {
			is.longestGap, is.failedOn = max(is.longestGap, is.day-is.failedOn), is.day
		}
	}
	if is.otherLegs > 0 {
		is.record(policy.Run{Job: "others", Count: is.builds * is.otherLegs})
	}
}

// record keeps a run as the server would. A build is one unless it has a Source.
func (is *issue) record(r policy.Run) {
	r.At, r.Commit, r.Platform, r.OnDefault, r.HasFix = is.now, is.subject.Head, "linux", true, is.merged
	r.Outcome, r.Scope, r.Seconds, r.Opener = flake.Passed, flake.Suite, is.seconds, !is.facts.Open
	if r.Failure != nil {
		r.Outcome = flake.Failed
	}
	if r.Source == "" {
		r.Source = flake.FromActions
	}
	switch {
	case r.Count == 0:
	case r.Everyday():
		is.subject.Runs = append(is.subject.Runs, r)
	default:
		is.subject.Aside = append(is.subject.Aside, r)
	}
}

// reconcile decides again after each action, as the bot does. Nobody merges its remedies.
func (is *issue) reconcile() {
	cfg := config.Default()
	for again := true; again; {
		decision := policy.Decide(is.facts, cfg, is.now)
		again = false
		for _, action := range decision.Actions {
			again = is.take(action, decision.Ending) || again
		}
	}
}

func (is *issue) take(action policy.Action, ending policy.Ending) (again bool) {
	f := &is.facts
	switch action.Kind {
	case policy.Close:
		f.Open, f.Closed = false, policy.Closure{At: is.now, Ending: ending}
		is.verified, is.closes, is.closedOn = is.verified || ending.Verified(), is.closes+1, is.day
	case policy.Reopen:
		f.Open, f.Refuted, f.Closed, is.closedOn = true, f.Refuted || f.Closed.Ending.Verified(), policy.Closure{}, 0
		return true
	case policy.WarnStale:
		f.WarnedAt = is.now
	case policy.Sweep:
		is.sweep(action.Sweep)
		return true
	default:
	}
	return false
}

func (is *issue) sweep(r *policy.SweepRequest) {
	is.now = is.now.Add(time.Second)
	at, most := policy.Swept{At: is.now, Platform: "linux", Commit: is.subject.Head}, int(float64(r.Seconds)/is.seconds)
	var runs int
	switch {
	case r.Reproduce:
		runs = is.search(r, at, most)
	case r.Before != "" || !r.BeforeAt.IsZero():
		runs = is.contrast(r, at, most)
	default:
		runs = is.trials(min(most, r.Runs), r.Under, r.FailFast)
	}
	seconds := int(float64(runs)*is.seconds) + setupSeconds
	sweeps, billed := &is.facts.Sweeps, policy.Machine{}.Price(seconds)
	sweeps.LastAt, sweeps.Ticked, sweeps.Ended = is.now, false, sweeps.Ended+1
	sweeps.IssueSeconds, sweeps.TodaySeconds = sweeps.IssueSeconds+billed, sweeps.TodaySeconds+billed
	if is.now = is.now.Add(time.Duration(seconds) * time.Second); is.merged {
		is.minutes += billed / 60
	}
}

func (is *issue) recipe() recipe.Recipe {
	if is.provoked > 0 {
		return "pause"
	}
	return recipe.Plain
}

// find searches some code, and returns the count of the best recipe and the trials of all.
func (is *issue) find(mended bool, most int) (best proof.Count, runs int) {
	best.Runs, best.Failed = is.run(most/bestShare, is.sweepRate(mended, true), proof.LeastFailures)
	if best.Failed < proof.LeastFailures {
		return best, most
	}
	return best, min(most, best.Runs*bestShare)
}

func (is *issue) search(r *policy.SweepRequest, at policy.Swept, most int) int {
	best, runs := is.find(is.mended(), most)
	found := proof.Reproduction{Count: proof.Count{Runs: runs}, Passed: runs - best.Failed, Complete: runs >= searchRuns}
	if found.Compared = true; best.Failed > 0 {
		found.Reproduced, found.Recipe, found.Scope, found.Failure = true, is.recipe(), flake.Suite, theFailure
		found.Count, found.Seconds = best, float64(best.Runs)*is.seconds
	}
	is.subject.Searches = append(is.subject.Searches, policy.Search{Reproduction: found, Swept: at})
	if found.Recipe == recipe.Plain {
		is.subject.Finding.Cause = flake.ByChance
		runs += is.trials(min(r.Runs, most-runs), "", false)
	}
	return runs
}

func (is *issue) trials(n int, under recipe.Recipe, failFast bool) int {
	enough := n
	if failFast {
		enough = 1
	}
	runs, failed := is.run(n, is.sweepRate(is.mended(), under != ""), enough)
	is.record(policy.Run{Source: flake.FromSweep, Recipe: under, Count: runs - failed})
	is.record(policy.Run{Source: flake.FromSweep, Recipe: under, Count: failed, Failure: theFailure})
	return runs
}

func (is *issue) contrast(r *policy.SweepRequest, at policy.Swept, most int) (runs int) {
	c := proof.Contrast{Verdict: proof.Unknown, Recipe: r.Under, Scope: flake.Suite, Compared: true}
	c.After.Commit = is.subject.Head
	if r.Under == "" {
		var best proof.Count
		if best, runs = is.find(false, most/2); best.Failed > 0 {
			c.Recipe = is.recipe()
		}
	}
	switch {
	case is.subject.Retry.Added && r.After != "":
		c.Verdict = proof.NotFixed
	case c.Recipe != "":
		runs += is.toss(&c, most*9/10-runs, r.Failures)
	}
	is.subject.Contrasts = append(is.subject.Contrasts, policy.Contrast{Contrast: c, Swept: at, Of: r.After})
	if is.merged && is.provedOn == 0 {
		if is.contrasts++; c.Verdict == proof.Fixed {
			is.provedOn = is.day
		}
	}
	return runs
}

func (is *issue) toss(c *proof.Contrast, most, enough int) (runs int) {
	rates := [2]float64{is.sweepRate(false, true), is.sweepRate(is.mended(), true)}
	for sides := [2]*proof.Side{&c.Before, &c.After}; runs < most && !proof.Settled(c.Before, c.After, enough); runs++ {
		side := is.random.IntN(2)
		if sides[side].Runs++; is.random.Float64() < rates[side] {
			sides[side].Failed, sides[side].Failure = sides[side].Failed+1, theFailure
		}
	}
	c.Seconds = float64(runs) * is.seconds
	c.Verdict, c.Reason = proof.Judge(c.Before, c.After, false)
	return runs
}
