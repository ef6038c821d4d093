package policy

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
)

func tickedAnd(more func(*story)) func(*story) {
	return func(s *story) { s.Sweeps.Ticked = true; more(s) }
}

func reproduced(s *story) { s.canSweep(); s.search(0, 10) }

func TestTheFirstSearch(t *testing.T) {
	checkStories(t, 0, func(s *story) { s.canSweep() }, []storyCase{
		{"at once", nothingMore, "sweep"},
		{"not of a test that was not found", func(s *story) { s.test().Found = false }, ""},
		{"with no workflow", func(s *story) { s.Sweeps.Machines = nil }, ""},
		{"turned off", func(s *story) { s.cfg.Automatic.Sweep = false }, ""},
		{"already under way", func(s *story) { s.Sweeps.Pending = true }, ""},
		{"not again if it found nothing", tickedAnd(func(s *story) { s.search(0, 0) }), ""},
		{"out of reach", func(s *story) { s.report(Report{At: on(0), Platform: "+gpu"}) }, ""},
		{"on each platform that failed", func(s *story) {
			s.canSweep("windows", "macos")
			s.report(Report{At: on(0), Platform: "windows"})
			s.report(Report{At: on(0), Platform: "linux"})
		}, "sweep, sweep"},
	})
}

func TestSearchesInVainAreFewAndFarApart(t *testing.T) {
	checkStories(t, 21, func(s *story) { s.canSweep(); s.search(0, 0); s.Sweeps.Ticked = true }, []storyCase{
		{"a second", nothingMore, "sweep"},
		{"not within a week", func(s *story) { s.search(15, 0) }, ""},
		{"no fourth", func(s *story) { s.search(7, 0); s.search(14, 0) }, ""},
		{"none after a thorough one", func(s *story) { s.test().Searches[0].Runs = 1000 }, ""},
		{"none while the set-up is broken", func(s *story) { s.test().Searches[0].Passed = 0 }, ""},
	})
}

func TestLaterSweeps(t *testing.T) {
	spent := func(today, issue int) func(*story) {
		return func(s *story) { s.Sweeps.TodaySeconds, s.Sweeps.IssueSeconds = today*minute, issue*minute }
	}
	fixedAnd := func(more func(*story)) func(*story) { return func(s *story) { s.fix(9); more(s) } }
	proposed := func(s *story) { s.test().Proposals = []Proposal{{PR: 7, Base: "base", Head: "tip"}} }
	checkStories(t, 10, func(s *story) { reproduced(s); s.push(5, "later") }, []storyCase{
		{"wait for the schedule", nothingMore, ""},
		{"on the schedule", tickedAnd(nothingMore), "sweep"},
		{"not of code that has not changed", tickedAnd(func(s *story) { s.push(0, "first") }), ""},
		{"at once after a fix", fixedAnd(nothingMore), "sweep"},
		{"at once for a pull request", proposed, "sweep"},
		{"once for each of its commits", func(s *story) {
			proposed(s)
			s.contrast(9, 20, 0, func(c *Contrast) { c.PR, c.Of = 7, "tip" })
		}, ""},
		{"not once closed", tickedAnd(func(s *story) { s.Open, s.Closed.At = false, on(9) }), ""},
		{"not when the day's minutes are spent", fixedAnd(spent(30, 0)), ""},
		{"not from the minutes kept for a fix", tickedAnd(spent(0, 150)), ""},
		{"from those after a fix", fixedAnd(spent(0, 150)), "sweep"},
		{"not when the issue's minutes are spent", fixedAnd(spent(0, 300)), ""},
		{"not on a machine that costs too much", fixedAnd(func(s *story) { s.Sweeps.Machines[0].Weight = 40 }), ""},
		{"not while the set-up is broken", tickedAnd(func(s *story) { s.fail(2, swept, unfamiliar) }), ""},
		{"nor when the test cannot be run", tickedAnd(func(s *story) { s.run(2, flake.NotRun, 1, swept) }), ""},
		{"again once one works", tickedAnd(func(s *story) { s.fail(2, swept, unfamiliar); s.pass(3, 1, swept) }), "sweep"},
	})
}

func TestWhatASweepIsAskedFor(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want SweepRequest
	}{
		"a search": {
			func(s *story) { s.canSweep("linux+gpu", "macos"); s.fail(0, seeded("5"), platform("")) },
			SweepRequest{Runs: 150, Seconds: 120, Replay: []flake.Seed{{Value: "5"}}, Diagnose: true, Reproduce: true},
		},
		"a longer one for a slow test": {
			func(s *story) { s.canSweep(); s.pass(1, 1, lasting(30)) },
			SweepRequest{Runs: 150, Seconds: 600, Diagnose: true, Reproduce: true},
		},
		"a contrast under the recipe": {
			reproducedThenFixed,
			SweepRequest{Seconds: 960, Scope: flake.Alone, Under: "pause", Before: "fix~1", After: "fix", Failures: 20},
		},
		"only what an earlier one lacks": {
			func(s *story) { reproducedThenFixed(s); s.contrast(2, 8, 0) },
			SweepRequest{Seconds: 510, Scope: flake.Alone, Under: "pause", Before: "fix~1", After: "fix", Failures: 2},
		},
		"one that searches the old code": {
			func(s *story) { s.canSweep(); s.fix(1) },
			SweepRequest{Seconds: 900, Before: "fix~1", After: "fix", Failures: 10},
		},
		"an old issue's, with the day of its report": {
			func(s *story) { s.canSweep(); s.test().Reports[0].At = on(-400); s.search(0, 0) },
			SweepRequest{Seconds: 900, BeforeAt: on(-400), Failures: 10},
		},
		"a check of the head": {
			func(s *story) { provedFix(s); s.push(2, "later") },
			SweepRequest{Runs: 21, Seconds: 243, Scope: flake.Alone, Under: "pause"},
		},
	} {
		s := newStory()
		c.tell(s)
		d := s.decide(10)
		if c.want.Platform = "linux"; summary(d) != "sweep" {
			t.Fatalf("%s: %+v", name, d)
		}
		if diff := cmp.Diff(c.want, *d.Actions[0].Sweep); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		if later := s.decide(10.1).Actions[0].Key; later != d.Actions[0].Key {
			t.Errorf("%s: the key went from %s to %s with no sweep", name, d.Actions[0].Key, later)
		}
	}
}

func TestItSaysWhySweepsStopped(t *testing.T) {
	s := newStory()
	reproducedThenFixed(s)
	s.Sweeps.TodaySeconds = 30 * minute
	if d := s.decide(10.5); !d.WantsSweep || !d.Wake.Equal(on(11)) || d.Tests[0].OutOfBudget {
		t.Errorf("with the day spent: %+v", d)
	}
	s.Sweeps.IssueSeconds = 299 * minute
	if d := s.decide(10.5); d.WantsSweep || !d.Tests[0].OutOfBudget {
		t.Errorf("with the issue's minutes spent: %+v", d)
	}
	s.fail(4, swept, unfamiliar)
	if got := s.decide(10.5).Tests[0].SetupBroken; got != otherFailure().Message {
		t.Errorf("SetupBroken = %q", got)
	}
}

func TestMachinesBillWholeMinutes(t *testing.T) {
	windows := Machine{Weight: 2, Setup: 90}
	if seconds, enough := windows.Buys(500); windows.Price(31) != 360 || seconds != 150 || !enough {
		t.Errorf("31 s cost %d, and 500 buy %d", windows.Price(31), seconds)
	}
}
