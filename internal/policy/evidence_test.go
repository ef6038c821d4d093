package policy

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
)

func TestWhichPassesCount(t *testing.T) {
	passes := func(changes ...func(*Run)) func(*story) {
		return func(s *story) { s.pass(6, floorPasses, changes...) }
	}
	failedThenFixed := func(s *story) {
		s.fix(5)
		s.fail(0, func(r *Run) { r.Opener = true })
	}
	checkStories(t, 10, failedThenFixed, []storyCase{
		{"enough", passes(), "close fixed"},
		{"one too few", func(s *story) { s.pass(6, floorPasses-1) }, ""},
		{"in a sweep", passes(swept), "close fixed"},
		{"on an unknown system", passes(platform("")), "close fixed"},
		{"on another system", passes(platform("macos")), ""},
		{"in a scope that never failed", passes(alone), ""},
		{
			"alone, once it failed alone",
			func(s *story) { s.test().Finding.FailsIn = flake.Alone; passes(alone)(s) }, "close fixed",
		},
		{"on a branch", passes(onBranch), ""},
		{"without the fix", passes(oldCommit), ""},
		{"not known to hold the fix", passes(func(r *Run) { r.HasFix = false }), ""},
		{"pinned", passes(func(r *Run) { r.Pinned = true }), ""},
		{"under a pin since lifted", func(s *story) {
			s.pr(PR{Remedy: flake.Pin, State: PRMerged, At: on(2)})
			s.pr(PR{Remedy: flake.Pin, Lift: true, State: PRMerged, At: on(8)})
			passes()(s)
		}, ""},
		{"under somebody's pin that was noticed later", func(s *story) {
			s.test().Remedies = []Remedy{{Kind: flake.Pin, Since: on(9), Liftable: true}}
			passes()(s)
		}, ""},
		{"with a chosen seed", passes(replayOf("1")), ""},
		{"only on a retry", passes(func(r *Run) { r.Failure = usualFailure() }), ""},
		{"skipped", func(s *story) { s.run(6, flake.Skipped, 5000) }, ""},
		{"filtered out", func(s *story) { s.run(6, flake.NotRun, 5000) }, ""},
		{"skipped since", func(s *story) { passes()(s); s.run(7, flake.Skipped, 1) }, ""},
		{"skipped in one job of a build", func(s *story) { passes()(s); s.run(6, flake.Skipped, 1) }, "close fixed"},
		{"renamed since", func(s *story) { passes()(s); s.test().MissingSince = on(7) }, ""},
		{"and then a sweep that only fails in a new way", func(s *story) { passes()(s); s.fail(7, swept, unfamiliar) }, ""},
	})
}

func TestWhichFailuresCount(t *testing.T) {
	const ignored, counted = "close fixed", ""
	verified := func(s *story) { s.fix(1); s.pass(2, 2000) }
	checkStories(t, 10, verified, []storyCase{
		{"on the default branch", func(s *story) { s.fail(3, unfamiliar) }, counted},
		{"on a branch, and new", func(s *story) { s.fail(3, onBranch, unfamiliar) }, ignored},
		{"on a branch, and known", func(s *story) { s.fail(3, onBranch) }, counted},
		{"on a branch that also passed", func(s *story) { s.fail(3, onBranch, unfamiliar); s.pass(3, 1, onBranch) }, counted},
		{"on a branch that passed only elsewhere", func(s *story) {
			s.fail(3, onBranch, unfamiliar)
			s.pass(3, 1, onBranch, platform("macos"))
		}, ignored},
		{"on a commit that lacks the fix", func(s *story) { s.fail(9, oldCommit) }, ignored},
		{"on a commit that may hold it", func(s *story) { s.fail(3, func(r *Run) { r.HasFix = false }) }, counted},
		{"in an outage", func(s *story) { s.fail(9, func(r *Run) { r.Outage = true }) }, ignored},
		{"kept while the issue was closed", func(s *story) { s.fail(3, func(r *Run) { r.Opener = true }) }, counted},
		{"in a broken set-up since mended", func(s *story) { s.fail(3, swept, unfamiliar); s.pass(4, 1, swept) }, ignored},
		{"reported by a triager", func(s *story) { s.report(Report{At: on(3), Trusted: true}) }, counted},
		{"reported by a stranger", func(s *story) { s.report(Report{At: on(3)}) }, ignored},
	})
}

func TestEachPlatformNeedsItsOwnCount(t *testing.T) {
	linuxPassed := func(s *story) { s.report(Report{At: on(0), Platform: "linux"}); s.pass(1, 2000) }
	alsoOn := func(p flake.Platform, more func(*story)) func(*story) {
		return func(s *story) { s.report(Report{At: on(0), Platform: p}); more(s) }
	}
	const closes = "close no_longer_failing"
	checkStories(t, 10, linuxPassed, []storyCase{
		{"windows has none", alsoOn("windows", nothingMore), ""},
		{"windows passed too", alsoOn("windows", func(s *story) { s.pass(2, 2000, platform("windows")) }), closes},
		{"windows is waived", alsoOn("windows+gpu", func(s *story) { s.cfg.Platforms.Waive = []string{"windows"} }), closes},
		{"only CPUs passed", alsoOn("+gpu", nothingMore), ""},
		{"a GPU passed", alsoOn("+gpu", func(s *story) { s.pass(2, 2000, platform("linux+gpu")) }), closes},
		{"another platform is waived", alsoOn("+gpu", func(s *story) { s.cfg.Platforms.Waive = []string{"windows"} }), ""},
	})

	s := newStory()
	linuxPassed(s)
	alsoOn("windows", alsoOn("macos", func(s *story) { s.canSweep("macos") }))(s)
	want := []Streak{{Platform: "linux", Passes: 2000}, {Platform: "macos"}, {Platform: "windows", Unreachable: true}}
	if diff := cmp.Diff(want, s.decide(10).Tests[0].Streaks); diff != "" {
		t.Error(diff)
	}
}

func TestFailingSeedsMustBeReplayed(t *testing.T) {
	twoSeeds := func(s *story) {
		s.fix(5)
		s.report(Report{At: on(0), Seeds: []flake.Seed{{Value: "03", By: "MY_SEED"}}})
		s.fail(1, seeded("42"))
		s.pass(6, 3000)
		s.pass(6, 1, replayOf("03"))
	}
	checkStories(t, 10, twoSeeds, []storyCase{
		{"one is left", nothingMore, ""},
		{"both passed", func(s *story) { s.pass(6, 1, replayOf("42")) }, "close fixed"},
		{"before the fix", func(s *story) { s.pass(2, 1, replayOf("42")) }, ""},
		{"written another way", func(s *story) { s.pass(6, 1, replayOf("042")) }, ""},
		{"on another system", func(s *story) { s.pass(6, 1, replayOf("42"), platform("macos")) }, ""},
		{"in another scope", func(s *story) { s.pass(6, 1, replayOf("42"), alone) }, ""},
	})
}

func TestPassesNeeded(t *testing.T) {
	rule := config.Default().Close
	for _, c := range []struct {
		sample
		want int
	}{
		{sample{}, floorPasses},
		{sample{failures: 1, runs: 1000}, 1277},
		{sample{unmeasured: 1}, 1277},
		{sample{failures: 1, runs: 1}, 637},
		{sample{failures: 30, runs: 150}, 300},
	} {
		if got := c.passesNeeded(rule); got != c.want {
			t.Errorf("%+v needs %d, want %d", c.sample, got, c.want)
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
	s.pass(1, 120, swept)
	s.run(1, flake.Failed, 30, swept)
	s.run(1, flake.Failed, 9, replayOf("1"))
	s.pass(1, 50, swept)
	s.fail(2, onBranch)
	s.fail(3, func(r *Run) { r.FailuresOnly = true })
	s.pass(6, 100)
	if e := s.decide(7).Tests[0]; e.Failures != 30 || e.Runs != 200 || e.Needed != 300 || e.Streaks[0].Passes != 100 {
		t.Errorf("%+v", e)
	}
	// A rare failure on Windows is not excused by the common one on Linux.
	s.pass(4, 999, platform("windows"))
	s.fail(4, platform("windows"))
	if e := s.decide(7).Tests[0]; e.Needed != 1277 {
		t.Errorf("with Windows: %+v", e)
	}
}

func TestStates(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want State
	}{
		"no test":        {func(s *story) { s.Tests = nil }, NeedsTest},
		"a report":       {nothingMore, Reported},
		"a failure":      {func(s *story) { s.fail(9); s.pass(9.5, 5) }, Failing},
		"a quiet spell":  {func(s *story) { s.fail(1); s.pass(2, 5) }, Verifying},
		"a fix":          {func(s *story) { s.fix(9.5); s.fail(9) }, Verifying},
		"a failed fix":   {func(s *story) { s.fix(8); s.fail(9) }, Failing},
		"a pin":          {func(s *story) { s.remedy(flake.Pin, 1) }, Pinned},
		"a quarantine":   {func(s *story) { s.remedy(flake.Quarantine, 1) }, Quarantined},
		"no pass at all": {func(s *story) { s.run(9, flake.Failed, 20, swept) }, Broken},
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
	for _, c := range []struct {
		tests, total, jobs int
		want               bool
	}{
		{1, 1, 1, false}, {19, 5000, 4, false}, {20, 5000, 1, true}, {1, 5000, 5, true},
		{10, 12, 1, true}, {10, 0, 1, false}, {3, 4, 1, false},
	} {
		if got := IsOutage(c.tests, c.total, c.jobs, config.Default()); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestMatches(t *testing.T) {
	known := []*flake.Failure{nil, usualFailure()}
	if !Matches(known, usualFailure()) || Matches(known, otherFailure()) ||
		Matches(known, nil) || Matches(nil, usualFailure()) {
		t.Error("only the same failure may match")
	}
}
