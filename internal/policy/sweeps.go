package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
)

// The sizes of sweeps, in seconds of trials. The simulation in bench/simulation.md tests them.
const (
	// A search gets searchRuns times as long as one run takes, within these bounds.
	shortestSearch, longestSearch = 120, 600
	searchRuns                    = 300
	// lookRuns follow a search that needed no recipe, to find the cause.
	lookRuns = 150
	// A limit is slack times what the trials should take, and buildSeconds. Only the time taken is billed.
	slack, buildSeconds = 3, 180
	// leastRun allows for a runner's start-up, which a test's own time leaves out.
	leastRun = 5
	// A contrast goes on past the failures that it needs only if that should take less than cheapContrast.
	cheapContrast = 240
	// blindContrast is for one that must first search the old code.
	blindContrast = 900
	longestCheck  = 600
	// trialsToStart must fit in a day for a contrast to get anywhere.
	trialsToStart = 4
	// maxReplays keeps a plan within the size of a workflow's inputs.
	maxReplays = 100
	// maxPullContrasts is how many of one pull request's commits are contrasted unasked.
	maxPullContrasts = 3
	// Searches are a week apart. So are checks of a test that fails with no fix in sight, until they grow rarer.
	week, rarestCheck = 7 * day, 28 * day
)

// want is a sweep before the budgets have cut it to size.
type want struct {
	*subject
	machine Machine
	request SweepRequest
	reason  string
	// least is the fewest seconds worth starting it with today.
	least int
	// urgent is true when it does not wait for the schedule, and forFix when it may use the minutes kept for a fix.
	urgent, forFix bool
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
		key := fmt.Sprintf("sweep-%d-%d-p%x-%d",
			stamp(d.facts.Sweeps.LastAt), w.index, w.request.Platform, d.facts.Sweeps.Ended)
		if w.request.PR != 0 {
			key += fmt.Sprintf("-%d", w.request.PR)
		}
		d.act(Action{Kind: Sweep, Key: key, Test: w.index, Sweep: &w.request, Reason: w.reason})
	}
}

// wants returns a sweep for each machine that has something to show, and one for each pull request.
func (s *subject) wants() (wants []want) {
	if s.Ending != "" {
		return nil
	}
	for _, g := range s.grounds {
		if g.machine == nil || g.brokenSetup != "" {
			continue
		}
		taken := slices.ContainsFunc(wants, func(w want) bool { return w.machine == *g.machine })
		if w := s.want(g); w.reason != "" && !taken {
			w.subject, w.machine = s, *g.machine
			wants = append(wants, w)
		}
	}
	return append(wants, s.pullContrasts()...)
}

// want is the next sweep for a platform. It has no reason if there is none.
func (s *subject) want(g ground) want {
	switch {
	case g.proved():
		return s.confirmation(g)
	case s.fixStands() && (s.Fix.Commit != "" || g.way != nil):
		return s.contrast(g, "To run the test before and after the fix.")
	case !s.facts.Open:
		return want{}
	case g.way == nil:
		return s.search(g)
	case s.needsDiagnosis(s.failingBuilds()):
		return want{request: s.Search(), urgent: true, reason: "To find the cause before a pinned seed or a skip."}
	case !g.stillShows(s):
		return s.contrast(g, "What made it fail no longer does, so it is run on the old code and on the latest.")
	}
	return s.lookIn(g)
}

// Search is the sweep that looks for a way to make a test fail.
func (e Evidence) Search() SweepRequest {
	seconds := min(longestSearch, max(shortestSearch, int(searchRuns*e.SecondsPerRun)))
	return SweepRequest{
		Reproduce: true, Diagnose: true, Runs: lookRuns, Seconds: seconds, Replay: list.First(e.Seeds, maxReplays),
	}
}

// SecondsFor is the time limit of a sweep of so many runs that somebody asked for.
func (e Evidence) SecondsFor(runs int) int {
	each := max(leastRun, e.SecondsPerRun)
	if e.Way != nil {
		each = max(each, e.Way.secondsPerRun())
	}
	return max(longestSearch, int(slack*float64(runs)*each)+buildSeconds)
}

// search is the sweep for a test that none has made fail.
func (s *subject) search(g ground) want {
	w := want{request: s.Search(), least: shortestSearch, reason: "To find a way to make the test fail."}
	if len(g.searches) == 0 {
		w.urgent = true
		return w
	}
	last := g.searches[len(g.searches)-1]
	switch {
	case s.oldCodeUntried(g):
		return s.contrast(g, "The latest code does not fail, so it is run beside the code that did.")
	case s.needsDiagnosis(s.failingBuilds()) && len(g.searches) < maxSearches:
		w.urgent = true
	case g.searchedOut(s.cfg.Close) || s.before(last.At.Add(week)):
		return want{}
	}
	return w
}

// oldCodeUntried is true of a test that has been quiet for a while, if no search has had the code that failed.
func (s *subject) oldCodeUntried(g ground) bool {
	commit, at := s.oldCode(g)
	had := func(found Search) bool {
		if commit != "" {
			return found.Commit == commit
		}
		return !found.At.Before(at) && found.At.Before(at.Add(day)) && (!s.fixStands() || found.At.Before(s.Fix.At))
	}
	ofHead := list.Filter(s.Contrasts, func(c Contrast) bool { return c.Of == "" })
	return !slices.ContainsFunc(g.searches, had) && len(ofHead) < maxBlank && !g.gaveUp() &&
		(commit == "" || commit != s.latestCommit()) && (s.fixStands() || !s.before(at.Add(week)))
}

// oldCode is the last code that is known to have failed: a commit, or else the default branch at a time.
func (s *subject) oldCode(g ground) (commit string, at time.Time) {
	switch {
	case !g.shown.At.IsZero() && !g.shown.At.Before(s.resetAt):
		return g.shown.Commit, g.shown.At
	case s.resetBy != nil && s.resetBy.OnDefault:
		return s.resetBy.Commit, s.resetAt
	case !s.resetAt.IsZero():
		return "", s.resetAt
	}
	return "", clock.Earliest(s.firstSighting(), s.facts.TrackedAt)
}

func (g ground) failuresLeft() int { return max(1, proof.LeastFailures-g.pooled.Before.Failed) }

// contrastUnder sizes a contrast that needs so many failures, under a way if one is known.
func contrastUnder(way *Way, failures int) SweepRequest {
	if way == nil {
		return SweepRequest{Seconds: blindContrast, Failures: failures}
	}
	each := way.ContrastSeconds(1)
	if more := failures + proof.FullFailures - proof.LeastFailures; float64(more)*each <= cheapContrast {
		failures = more
	}
	return SweepRequest{
		Under: way.Recipe, Scope: way.Scope, Narrow: way.Narrow, Failures: failures,
		Seconds: int(slack*float64(failures)*each) + 2*buildSeconds,
	}
}

// Contrast is the sweep that contrasts a change with the code before it.
func (e Evidence) Contrast(before, after string) SweepRequest {
	r := contrastUnder(e.Way, proof.LeastFailures)
	r.Before, r.After, r.Replay = before, after, list.First(e.Seeds, maxReplays)
	return r
}

func (s *subject) contrast(g ground, reason string) want {
	if g.gaveUp() {
		return want{}
	}
	w := want{reason: reason, urgent: true, forFix: true, least: blindContrast / 2}
	if g.way != nil {
		if s.beyondBudget(g) {
			s.OutOfBudget = true
			return want{}
		}
		w.least = int(g.way.ContrastSeconds(2*g.failuresLeft())) + buildSeconds
	}
	w.request = contrastUnder(g.way, g.failuresLeft())
	w.request.Replay = s.replaysOn(g.machine.Platform)
	if s.fixStands() {
		w.request.After = s.Fix.Commit
	}
	// If the fix's parent does not fail, an earlier change may have mended the test.
	if w.request.After != "" && g.creditsFix() {
		w.request.Before = s.Fix.Before()
	} else {
		w.request.Before, w.request.BeforeAt = s.oldCode(g)
	}
	if w.request.After == "" && w.request.Before != "" && w.request.Before == s.latestCommit() {
		return want{}
	}
	return w
}

// check is some trials of the head under the way.
func (s *subject) check(g ground, reason string) want {
	replay, runs := s.replaysOn(g.way.Platform), g.checksNeeded(s)
	runs += len(replay)
	r := SweepRequest{
		Scope: g.way.Scope, Narrow: g.way.Narrow, Runs: runs, Replay: replay,
		Seconds: int(slack*float64(runs)*g.way.secondsPerRun()) + buildSeconds,
	}
	if g.way.Recipe.Provokes() {
		r.Under = g.way.Recipe
	}
	return want{request: r, reason: reason, least: r.Seconds / 2}
}

// confirmation is the check that a close or a lift waits for, once nothing else is lacking.
func (s *subject) confirmation(g ground) want {
	ready := allMet(s.Needs, NeedHead, NeedReplays) || s.liftable() && allMet(s.Needs, NeedHead, NeedReplays, NeedNoRemedy)
	if !ready || g.onHead(s) && len(s.replaysOn(g.machine.Platform)) == 0 {
		return want{}
	}
	w := s.check(g, "To see that the latest commit still holds the fix.")
	// One that came back short is not repeated at once.
	w.urgent = !s.before(g.checkedAt.Add(freshFor)) || g.checks == 0 && g.checkedAt.Before(g.attempts[0].At)
	w.forFix = true
	return w
}

// lookIn checks now and then whether a test that sweeps can fail has been mended with no word of it.
func (s *subject) lookIn(g ground) want {
	last := clock.Latest(g.shown.At, g.checkedAt, s.resetAt)
	// The wait grows with the time for which it has kept failing.
	wait := min(rarestCheck, max(week, last.Sub(s.facts.TrackedAt)/2))
	if g.shown.Commit != "" && g.shown.Commit == s.latestCommit() {
		wait = rarestCheck
	}
	if s.before(last.Add(wait)) {
		return want{}
	}
	w := s.check(g, "To see whether the test still fails.")
	w.request.FailFast, w.request.Replay = true, nil
	return w
}

func (s *subject) pullContrasts() (wants []want) {
	n := slices.IndexFunc(s.grounds, func(g ground) bool { return g.mayContrast(s) })
	if n < 0 || !s.facts.Open {
		return nil
	}
	g := s.grounds[n]
	for _, p := range s.Proposals {
		earlier := list.Filter(s.Contrasts, func(c Contrast) bool { return c.PR == p.PR })
		if len(earlier) >= maxPullContrasts || slices.ContainsFunc(earlier, func(c Contrast) bool { return c.Of == p.Head }) {
			continue
		}
		r := contrastUnder(g.way, proof.LeastFailures)
		r.Before, r.After, r.PR, r.Replay = p.Base, p.Head, p.PR, list.First(s.Seeds, maxReplays)
		wants = append(wants, want{
			subject: s, machine: *g.machine, request: r, urgent: true, least: int(g.way.ContrastSeconds(proof.LeastFailures)),
			reason: fmt.Sprintf("To run the test before and after #%d.", p.PR),
		})
	}
	return wants
}

func (s *subject) replaysOn(machine flake.Platform) []flake.Seed {
	covered := list.Filter(s.unreplayedOn, func(f failingSeed) bool { return covers(machine, f.platform) })
	return list.First(distinctSeeds(covered), maxReplays)
}

// secondsPerRun is how long the test took when it last passed, or 0 if that is not known.
func (s *subject) secondsPerRun() float64 {
	for _, r := range slices.Backward(s.runs) {
		if r.Seconds > 0 && r.Passed() {
			return r.Seconds
		}
	}
	return 0
}
