package policy

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
)

func TestWhichPassesCount(t *testing.T) {
	const closes, staysOpen = "close fixed", ""
	passes := func(changes ...func(*Run)) func(*story) { return func(s *story) { s.clean(20, 45, changes...) } }
	passesAnd := func(more func(*story)) func(*story) { return func(s *story) { passes()(s); more(s) } }
	unnamed := func(r *Run) { r.Unnamed = true }
	failedThenFixed := func(s *story) { s.fix(20); s.flaky(20); s.cfg.Automatic.CloseStale = false }
	checkStories(t, 45, failedThenFixed, []storyCase{
		{"enough", passes(), closes},
		{"too few", passes(func(r *Run) { r.Count = 11 }), staysOpen},
		{"many, on too few days", func(s *story) { s.clean(30, 45, func(r *Run) { r.Count = 500 }) }, staysOpen},
		{"in sweeps that never saw it fail", passes(swept), staysOpen},
		{"on an unknown system", passes(platform("")), closes},
		{"on another system", passes(platform("macos")), staysOpen},
		{"in another job", passes(job("test (3.9)")), staysOpen},
		{"on a branch", passes(onBranch), staysOpen},
		{"without the fix", passes(oldCommit), staysOpen},
		{"not known to hold the fix", passes(func(r *Run) { r.HasFix = false }), staysOpen},
		{"of a commit that failed", passes(func(r *Run) { r.Commit = "commit 3.2" }), staysOpen},
		{"pinned", passes(func(r *Run) { r.Pinned = true }), staysOpen},
		{"under a pin since lifted", passesAnd(func(s *story) {
			s.pr(PR{Remedy: flake.Pin, State: PRMerged, At: on(20)})
			s.pr(PR{Remedy: flake.Pin, Lift: true, State: PRMerged, At: on(40)})
		}), staysOpen},
		{"only on a retry", passes(func(r *Run) { r.Failure = usualFailure() }), "apply quarantine"},
		{"under a retry that the fix added", passesAnd(func(s *story) { s.test().Retry.Added = true }), staysOpen},
		{"under one since taken out", passesAnd(func(s *story) { s.test().Retry.Until = on(40) }), staysOpen},
		{"in a green job that names no test", passes(unnamed), closes},
		{"there, with a retry", func(s *story) { passes(unnamed)(s); s.test().Retry.Present = true }, staysOpen},
		{"there, of a test not in the source", func(s *story) { passes(unnamed)(s); s.test().Found = false }, staysOpen},
		{"skipped", passes(func(r *Run) { r.Outcome = flake.Skipped }), staysOpen},
		{"skipped since", passesAnd(func(s *story) { s.run(44.9, flake.Skipped, 1) }), staysOpen},
		{"skipped in one job of a build", passesAnd(func(s *story) { s.run(44.5, flake.Skipped, 1) }), closes},
		{"left out since", passesAnd(func(s *story) { s.test().MissingSince = on(44.9) }), staysOpen},
		{"before the head moved", passesAnd(func(s *story) { s.push(44.9, "revert") }), staysOpen},
	})
}

func TestNoRateIsAssumed(t *testing.T) {
	for name, tell := range map[string]func(*story){
		"a report":                           nothingMore,
		"one failure":                        func(s *story) { s.flaky(1) },
		"the failure that opened the issue":  func(s *story) { s.fail(0, func(r *Run) { r.Opener = true }) },
		"failures whose passes are not kept": func(s *story) { s.flaky(20, func(r *Run) { r.FailuresOnly = true }) },
	} {
		s := newStory()
		s.fix(20)
		tell(s)
		s.clean(20, 400, func(r *Run) { r.Count = 1000 })
		if e := s.decide(400).Tests[0]; e.Ending.Verified() || e.Needs[0].Kind != NeedWitness {
			t.Errorf("%s: ends as %q, and needs %+v", name, e.Ending, e.Needs)
		}
	}
}

func TestWhichFailuresCount(t *testing.T) {
	const ignored, counted = "close fixed", ""
	checkStories(t, 10, provedFix, []storyCase{
		{"on the default branch", func(s *story) { s.fail(3, unfamiliar) }, "sweep"},
		{"on a branch", func(s *story) { s.fail(3, onBranch, unfamiliar) }, ignored},
		{"on a branch that also passed", func(s *story) { s.fail(3, onBranch, unfamiliar); s.pass(3, 1, onBranch) }, "sweep"},
		{"on a branch that passed only in another job", func(s *story) {
			s.fail(3, onBranch, unfamiliar)
			s.pass(3, 1, onBranch, job("lint"))
		}, ignored},
		{"in a merge queue", func(s *story) { s.fail(3, onBranch, func(r *Run) { r.Queued = true }) }, "sweep"},
		{"on a commit that lacks the fix", func(s *story) { s.fail(9, oldCommit) }, ignored},
		{"on a commit that may hold it", func(s *story) { s.fail(3, func(r *Run) { r.HasFix = false }) }, "sweep"},
		{"in an outage", func(s *story) { s.fail(0.5, func(r *Run) { r.Outage = true }) }, ignored},
		{"under the recipe", func(s *story) { s.fail(3, paused) }, counted},
		{"under the recipe, in another way", func(s *story) { s.fail(3, paused, unfamiliar) }, ignored},
		{"reported by a triager", func(s *story) { s.report(Report{At: on(3), Trusted: true}) }, "sweep"},
	})
}

func TestAnybodysSightingRestartsTheQuietSpell(t *testing.T) {
	for name, sight := range map[string]func(*story){
		"a stranger": func(s *story) { s.report(Report{At: on(3)}) },
		"a branch":   func(s *story) { s.fail(3, onBranch) },
		"an outage":  func(s *story) { s.fail(3, func(r *Run) { r.Outage = true }) },
		"a fork":     func(s *story) { s.run(3, Sighted, 1, onBranch) },
	} {
		s := newStory()
		provedFix(s)
		sight(s)
		// Three times the gap of three days.
		if early, late := s.decide(11.9), s.decide(12); early.Ending != "" || late.Ending != Fixed {
			t.Errorf("%s: ends as %q, and then as %q", name, early.Ending, late.Ending)
		}
	}
}

func TestEachPlatformNeedsItsOwnProof(t *testing.T) {
	alsoOn := func(p flake.Platform, more func(*story)) func(*story) {
		return func(s *story) { s.report(Report{At: on(0), Platform: p}); more(s) }
	}
	provedOn := func(p flake.Platform) func(*story) {
		return func(s *story) { s.contrast(2, 20, 0, func(c *Contrast) { c.Platform = p }) }
	}
	const closes = "close fixed"
	checkStories(t, 10, alsoOn("linux", provedFix), []storyCase{
		{"windows has none", alsoOn("windows", nothingMore), ""},
		{"windows has one", alsoOn("windows", provedOn("windows")), closes},
		{"windows is waived", alsoOn("windows+gpu", func(s *story) { s.cfg.Platforms.Waive = []string{"windows"} }), closes},
		{"only CPUs have one", alsoOn("+gpu", nothingMore), ""},
		{"a GPU has one", alsoOn("+gpu", provedOn("linux+gpu")), closes},
		{"another platform is waived", alsoOn("+gpu", func(s *story) { s.cfg.Platforms.Waive = []string{"windows"} }), ""},
	})
}

func TestEachJobThatFailedGivesItsShare(t *testing.T) {
	s := newStory()
	s.fix(20)
	s.flaky(20, job("mysql"))
	s.flaky(20, job("postgres"))
	s.clean(0, 45, job("sqlite"))
	s.clean(20, 45, job("mysql"))
	want := []Streak{
		{Platform: "linux", Job: "mysql", Passes: 500, Goal: 150},
		{Platform: "linux", Job: "postgres", Goal: 150, Unreachable: true},
	}
	if diff := cmp.Diff(want, s.decide(45).Tests[0].Streaks); diff != "" {
		t.Error(diff)
	}
}

func TestFailingSeedsMustBeReplayed(t *testing.T) {
	const closes, replays = "close fixed", "sweep"
	twoSeeds := func(s *story) {
		provedFix(s)
		s.report(Report{At: on(0), Seeds: []flake.Seed{{Value: "03", By: "MY_SEED"}}})
		s.fail(0.5, seeded("42"))
		s.pass(6, 1, replayOf("03"))
	}
	checkStories(t, 10, twoSeeds, []storyCase{
		{"one is left", nothingMore, replays},
		{"both passed", func(s *story) { s.pass(6, 1, replayOf("42")) }, closes},
		{"before the fix", func(s *story) { s.pass(0.7, 1, replayOf("42")) }, replays},
		{"written another way", func(s *story) { s.pass(6, 1, replayOf("042")) }, replays},
		{"on another system", func(s *story) { s.pass(6, 1, replayOf("42"), platform("macos")) }, replays},
	})
}

func TestPassesNeeded(t *testing.T) {
	for _, c := range []struct {
		sample
		want int
	}{
		{sample{}, 0},
		{sample{unmeasured: 1}, 0},
		{sample{failures: 1, runs: 1000}, 636_490},
		{sample{failures: 1, runs: 1}, 637},
		{sample{failures: 30, runs: 150}, 300},
	} {
		if got := c.passesNeeded(config.Default().Close); got != c.want {
			t.Errorf("%+v needs %d, want %d", c.sample, got, c.want)
		}
	}
}

func TestDaysNeeded(t *testing.T) {
	for days, want := range map[string]int{
		"xxxxxxxxxxxxxxxxxxxx": 23,
		"x.x.x.x.x.x.x.x.x.x.": 24,
		"xxxxx":                151,
	} {
		s := sample{failures: 1, failedOn: map[int64]bool{}}
		for n, mark := range days {
			s.failedOn[int64(n)] = mark == 'x'
		}
		if got := s.daysNeeded(config.Default().Close); got != want {
			t.Errorf("%s needs %d clean days, want %d", days, got, want)
		}
	}
}

// The bound is the rate at which this many failures or more have the chance 1 - confidence.
func TestLowerBoundMeetsItsDefinition(t *testing.T) {
	for _, s := range []sample{{failures: 1, runs: 20}, {failures: 5, runs: 100}, {failures: 40, runs: 4000}} {
		p, fewer := s.lowerBound(0.95), 0.0
		term := math.Pow(1-p, float64(s.runs))
		for i := range s.failures {
			fewer += term
			term *= float64(s.runs-i) / float64(i+1) * p / (1 - p)
		}
		if math.Abs(fewer-0.95) > 1e-6 {
			t.Errorf("%+v: at the bound %v, fewer failures have the chance %v", s, p, fewer)
		}
	}
}

func TestTheRateComesOnlyFromUnselectedRuns(t *testing.T) {
	s := newStory()
	s.fix(5)
	s.fail(0, func(r *Run) { r.Opener = true })
	s.pass(1, 170)
	s.run(1, flake.Failed, 30)
	s.run(1, flake.Failed, 9, replayOf("1"))
	s.run(1, flake.Failed, 9, paused)
	s.pass(1, 500, job("never fails"))
	s.fail(2, onBranch)
	s.fail(3, func(r *Run) { r.FailuresOnly = true })
	s.pass(6, 100)
	if e := s.decide(7).Tests[0]; e.Failures != 30 || e.Runs != 200 || e.Streaks[0].Passes != 100 {
		t.Errorf("%+v", e)
	}
}

func TestStates(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want State
	}{
		"no test":         {func(s *story) { s.Tests = nil }, NeedsTest},
		"a report":        {nothingMore, Reported},
		"a failure":       {func(s *story) { s.fail(9); s.pass(9.5, 5) }, Failing},
		"a quiet spell":   {func(s *story) { s.fail(1); s.pass(2, 5) }, Verifying},
		"a fix":           {func(s *story) { s.fix(9.5); s.fail(9) }, Verifying},
		"a failed fix":    {func(s *story) { s.fix(8); s.fail(9) }, Failing},
		"a pin":           {func(s *story) { s.remedy(flake.Pin, 1) }, Pinned},
		"a quarantine":    {func(s *story) { s.remedy(flake.Quarantine, 1) }, Quarantined},
		"no pass at all":  {func(s *story) { s.run(9, flake.Failed, 20, swept) }, Broken},
		"five red builds": {func(s *story) { s.fail(5); s.fail(6); s.fail(7); s.fail(8); s.fail(9) }, Broken},
		"a recipe":        {func(s *story) { s.search(1, 10) }, Failing},
		"a broken set-up": {func(s *story) {
			s.run(9, flake.Failed, 20, swept, unfamiliar)
			s.test().Finding.Cause = flake.AlwaysFails
		}, Reported},
		"the worse of two": {func(s *story) { s.fail(9); s.addTest(); s.pass(1, 5) }, Failing},
	} {
		s := newStory()
		c.tell(s)
		if got := s.decide(10).State; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestIsOutage(t *testing.T) {
	for red, want := range map[Red]bool{
		{Tests: 1, AllTests: 1, Jobs: 1, Explained: 1}:      false,
		{Tests: 19, AllTests: 5000, Jobs: 4, Explained: 4}:  false,
		{Tests: 20, AllTests: 5000, Jobs: 1, Explained: 1}:  true,
		{Tests: 1, AllTests: 5000, Jobs: 5, Explained: 1}:   true,
		{Tests: 1, AllTests: 5000, Jobs: 12, Explained: 11}: false,
		{Tests: 10, AllTests: 12, Jobs: 1, Explained: 1}:    true,
		{Tests: 10, Jobs: 1, Explained: 1}:                  false,
		{Tests: 3, AllTests: 4, Jobs: 1, Explained: 1}:      false,
	} {
		if got := red.IsOutage(config.Default()); got != want {
			t.Errorf("%+v: got %v", red, got)
		}
	}
}

func TestUnlikely(t *testing.T) {
	cfg := config.Default()
	if !Unlikely(2, 1, 100, cfg) || Unlikely(1, 0, 5000, cfg) || Unlikely(3, 30, 100, cfg) || Unlikely(6, 0, 0, cfg) {
		t.Error("only several failures running of a test that seldom fails are unlikely")
	}
}

func TestMatches(t *testing.T) {
	known := []*flake.Failure{nil, usualFailure()}
	if !Matches(known, usualFailure()) || Matches(known, otherFailure()) ||
		Matches(known, nil) || Matches(nil, usualFailure()) {
		t.Error("only the same failure may match")
	}
}
