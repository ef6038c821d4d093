package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

const (
	// maxSearches is how often the recipes are searched in vain, a week apart.
	maxSearches = 3
	// maxBlank is how many contrasts of one change may end with no failure of the old code.
	maxBlank = 2
	// leastChecks is the fewest trials that show a recipe to have stopped working.
	leastChecks = 5
)

// Way is how sweeps make a test fail.
type Way struct {
	Recipe   recipe.Recipe  `json:"recipe"`
	Platform flake.Platform `json:"platform,omitempty"`
	Scope    flake.Scope    `json:"scope,omitempty"`
	Narrow   bool           `json:"narrow,omitempty"`
	proof.Count
	// Seconds is how long those trials took.
	Seconds float64        `json:"seconds,omitempty"`
	Failure *flake.Failure `json:"failure,omitempty"`
}

func (w Way) secondsPerRun() float64 { return w.Seconds / float64(w.Runs) }

// ContrastSeconds is how long old code should take to fail so often, while new code runs as long.
func (w Way) ContrastSeconds(failures int) float64 {
	return 2 * float64(failures) * w.Seconds / float64(max(1, w.Failed))
}

// made reports whether a run is a trial of this way.
func (w Way) made(r *Run) bool {
	return !r.ordinary() && cmp.Or(r.Recipe, recipe.Plain) == w.Recipe && (r.Scope == w.Scope || w.Scope == "")
}

// trials is what sweeps have shown on one platform where the test failed.
type trials struct {
	platform flake.Platform
	// searches are those that could run the test, since the last proof that a failure undid.
	searches []Search
	// way is the latest that worked, if any has.
	way *Way
	// shown is the last sweep that made the default branch fail.
	shown Swept
	// attempts are the contrasts of the change that is to be proved, and pooled is their sum.
	attempts []Contrast
	pooled   proof.Contrast
	// checks counts the passes under the way since the test last failed, and headChecks those on the present head.
	checks, headChecks int
	checkedAt          time.Time
	// brokenSetup says why sweeps cannot run the test there.
	brokenSetup string
}

// failsAlways is true where every plain trial failed, with no report to say that it is the flake and not the set-up.
func failsAlways(r recipe.Recipe, c proof.Count, compared bool) bool {
	return !r.Provokes() && !compared && c.Runs > 0 && c.Failed == c.Runs
}

// setupFault says why a search shows nothing about the test, or "".
func (found Search) setupFault() string {
	switch {
	case found.Passed > 0 || found.Reproduced && !failsAlways(found.Recipe, found.Count, found.Compared):
		return ""
	case found.Failure != nil:
		return cmp.Or(found.Failure.Message, neverPassed)
	case len(found.Others) > 0:
		return cmp.Or(found.Others[0].Failure.Message, neverPassed)
	}
	return cmp.Or(found.Reason, neverPassed)
}

const neverPassed = "the test never passed"

func (s *subject) trialsOn(platform flake.Platform) *trials {
	t, since := &trials{platform: platform}, s.disprovedAt()
	type event struct {
		at   time.Time
		take func()
	}
	var events []event
	add := func(sw Swept, take func()) {
		if covers(sw.Platform, platform) && !sw.At.Before(since) {
			events = append(events, event{sw.At, take})
		}
	}
	for _, found := range s.Searches {
		add(found.Swept, func() { t.takeSearch(found, s) })
	}
	for _, tally := range s.sweeps {
		add(Swept{At: tally.at, Platform: tally.platform}, func() { t.takeTally(tally, s) })
	}
	for _, c := range s.Contrasts {
		add(c.Swept, func() { t.takeContrast(c, s) })
	}
	for _, r := range s.aside {
		add(Swept{At: r.At, Platform: r.Platform}, func() { t.takeProvoked(r, s) })
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	for _, e := range events {
		e.take()
	}
	return t
}

// disprovedAt is the last failure in a build after a contrast that called the test fixed. It has another cause than
// the one that sweeps knew how to provoke.
func (s *subject) disprovedAt() (at time.Time) {
	for _, c := range s.Contrasts {
		if c.Verdict != proof.Fixed || c.PR != 0 || !s.resetAt.After(c.At) {
			continue
		}
		n := slices.IndexFunc(s.failures, func(r *Run) bool { return r.At.After(c.At) && !s.ofOldCode(r) })
		if at = s.resetAt; n >= 0 {
			at = s.failures[n].At
		}
	}
	return at
}

func (t *trials) takeSearch(found Search, s *subject) {
	if t.pause(found.setupFault(), found.At, s); found.setupFault() != "" {
		return
	}
	if t.searches = append(t.searches, found); !found.Reproduced {
		return
	}
	// A harsher recipe than the one that proved a fix can break a sound test.
	if !s.fixStands() || found.At.Before(s.Fix.At) || t.way == nil || t.way.Recipe == found.Recipe {
		t.way = &Way{found.Recipe, found.Platform, found.Scope, found.Narrow, found.Count, found.Seconds, found.Failure}
		t.shown = found.Swept
	}
}

// pause notes whether the latest sweep could run the test. A later fix ends the pause too.
func (t *trials) pause(fault string, at time.Time, s *subject) {
	if t.brokenSetup = fault; s.Fix.At.After(at) {
		t.brokenSetup = ""
	}
}

func (t *trials) takeTally(tally *sweepTally, s *subject) {
	if t.pause(tally.brokenSetup, tally.at, s); tally.brokenSetup != "" {
		return
	}
	all := slices.Concat(tally.others, tally.passes)
	n := slices.IndexFunc(all, func(r *Run) bool { return r.Failed() && !r.Replay })
	if n < 0 {
		return
	}
	first := all[n]
	way := Way{Recipe: recipe.Plain, Platform: first.Platform, Scope: first.Scope, Failure: first.Failure}
	for _, r := range list.Filter(all, func(r *Run) bool { return r.Scope == first.Scope && !r.Replay }) {
		way.Runs, way.Seconds = way.Runs+r.Count, way.Seconds+r.Seconds*float64(r.Count)
		way.Failed += countRuns([]*Run{r}, (*Run).Failed)
	}
	// One failure ends a check, which measures little.
	if t.way == nil || way.Failed > 1 {
		t.way = &way
	}
	t.shown = Swept{At: first.At, Platform: first.Platform, Commit: first.Commit, URL: first.URL}
}

func (t *trials) takeContrast(c Contrast, s *subject) {
	if failsAlways(c.Recipe, c.After.Count, c.Compared) {
		t.pause(cmp.Or(c.After.Failure, &flake.Failure{Message: neverPassed}).Message, c.At, s)
		return
	}
	if c.PR != 0 {
		return
	}
	if t.attempts = append(t.attempts, c); c.Before.Failed > 0 {
		oldShare := float64(c.Before.Runs) / float64(c.Before.Runs+c.After.Runs)
		t.way = &Way{c.Recipe, c.Platform, c.Scope, c.Narrow, c.Before.Count, c.Seconds * oldShare, c.Before.Failure}
	}
	if c.After.Failed > 0 {
		t.shown = Swept{At: c.At, Platform: c.Platform, Commit: c.After.Commit, URL: c.URL}
	}
}

func (t *trials) takeProvoked(r *Run, s *subject) {
	if t.way == nil || r.Recipe != t.way.Recipe || !r.Failed() {
		return
	}
	if t.way.Failure == nil || r.Failure != nil && flake.Alike(*r.Failure, *t.way.Failure) {
		t.shown = Swept{At: r.At, Platform: r.Platform, Commit: r.Commit, URL: r.URL}
		s.failedAfterFix = s.failedAfterFix || r.HasFix && !s.Fix.Reverted && !t.sawRarer(s.Fix.Commit)
	}
}

func (t *trials) sawRarer(fix string) bool { return t.pool(fix).Verdict == proof.Rarer }

// pool sums the contrasts of one commit, or with "" those of the head since the test last failed.
func (t *trials) pool(of string) proof.Contrast {
	var all []proof.Contrast
	for _, c := range t.attempts {
		if c.Of == of {
			all = append(all, c.Contrast)
		}
	}
	return proof.Pool(all)
}

// refutes reports whether the contrasts of the fix show that the test still fails. Rarer is good enough under a
// recipe, but not in plain runs.
func (t *trials) refutes(fix Fix) bool {
	c := t.pool(fix.Commit)
	return fix.Commit != "" && !fix.Reverted && (c.Verdict == proof.NotFixed || c.After.Failed > 0 && !c.Recipe.Provokes())
}

// settle picks the contrasts and the checks that speak for the present code, once it is known whether the fix stands.
func (t *trials) settle(s *subject) {
	of, since := "", clock.Latest(s.resetAt, t.shown.At, s.Fix.At)
	if s.fixStands() {
		of = s.Fix.Commit
	}
	t.attempts = list.Filter(t.attempts, func(c Contrast) bool {
		return c.Of == of && (of != "" || !c.At.Before(since) && c.After.Failed == 0)
	})
	if t.pooled = t.pool(of); t.way == nil {
		return
	}
	for _, r := range slices.Concat(s.runs, s.aside) {
		if !t.way.made(r) || !covers(r.Platform, t.platform) {
			continue
		}
		if t.checkedAt = clock.Latest(t.checkedAt, r.At); r.At.After(since) && !r.Replay && s.clears(r) {
			if t.checks += r.Count; s.onHead(r.Commit, r.At) {
				t.headChecks += r.Count
			}
		}
	}
}

// creditsFix is false once the code just before the fix has failed to fail.
func (t *trials) creditsFix() bool { return len(t.attempts) == 0 || t.attempts[0].Before.Failed > 0 }

func (t *trials) proved() bool { return t.pooled.Verdict == proof.Fixed }

// checksNeeded is how many trials under the way would show the failure, as far as one sweep can pay for them.
func (t *trials) checksNeeded(s *subject) int {
	wanted := max(leastChecks, runsToSee(float64(t.way.Failed)/float64(t.way.Runs+1), s.cfg.Close.Risk))
	return max(1, min(wanted, int(longestCheck/max(t.way.secondsPerRun(), time.Millisecond.Seconds()))))
}

// stillShows is true while the last word of sweeps is that the present code fails.
func (t *trials) stillShows(s *subject) bool {
	return !t.shown.At.IsZero() && !s.fixStands() && !t.proved() && (t.way == nil || t.checks < t.checksNeeded(s))
}

// onHead reports whether a proof has been borne out on the present head, which catches any revert.
func (t *trials) onHead(s *subject) bool {
	ofHead := func(c Contrast) bool { return c.After.Commit == s.Head || c.Of == "" && s.onHead(c.After.Commit, c.At) }
	return slices.ContainsFunc(t.attempts, ofHead) || t.headChecks >= t.checksNeeded(s)
}

// gaveUp is true when more contrasts of the change would add nothing.
func (t *trials) gaveUp() bool {
	blank := list.Filter(t.attempts, func(c Contrast) bool { return c.Before.Failed == 0 })
	// With no recipe to go by, a contrast has searched them all.
	return t.pooled.Verdict == proof.Rarer || len(blank) >= maxBlank || len(blank) > 0 && t.way == nil
}

// searchedOut is true once searches have found nothing, in trials enough to rule out the rarest rate that matters.
func (t *trials) searchedOut(c config.Close) bool {
	runs := 0
	for _, found := range t.searches {
		runs += found.Runs
	}
	enough := runs >= runsToSee(c.MinRate, c.Risk) && t.triedAll()
	return t.way == nil && (enough || len(t.searches) >= maxSearches)
}

func (t *trials) triedAll() bool {
	return slices.ContainsFunc(t.searches, func(found Search) bool { return found.Complete })
}
