package policy

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
)

// lookedOnDayOne has a sweep of a two-second test that failed once in 150.
func lookedOnDayOne(s *story) {
	s.canSweep()
	s.pass(1, 149, swept, lasting(2))
	s.fail(1, swept, lasting(2), seeded("5"))
	s.Sweeps.LastAt, s.Sweeps.IssueMinutes = on(1), 5
	s.test().Finding.Cause = flake.BySeed
}

func tickedAnd(more func(*story)) func(*story) {
	return func(s *story) { s.Sweeps.Ticked = true; more(s) }
}

func TestTheFirstLook(t *testing.T) {
	checkStories(t, 0, func(s *story) { s.canSweep() }, []storyCase{
		{"at once", nothingMore, "sweep"},
		{"not of a test that was not found", func(s *story) { s.test().Found = false }, ""},
		{"with no workflow", func(s *story) { s.Sweeps.Available = false }, ""},
		{"turned off", func(s *story) { s.cfg.Automatic.Sweep = false }, ""},
		{"already under way", func(s *story) { s.Sweeps.Pending = true }, ""},
		{"not again if it came back empty", func(s *story) { s.Sweeps.LastAt = on(0) }, ""},
		{"out of reach", func(s *story) { s.report(Report{At: on(0), Platform: "+gpu"}) }, ""},
		{"on each platform that failed", func(s *story) {
			s.canSweep("windows", "macos")
			s.report(Report{At: on(0), Platform: "windows"})
			s.report(Report{At: on(0), Platform: "linux"})
		}, "sweep, sweep"},
	})
}

func TestWatchingLeavesMinutesForAFix(t *testing.T) {
	failsOnlyInBuilds := func(s *story) {
		s.canSweep()
		s.pass(1, 150, swept, lasting(2))
		s.fail(9)
		s.Sweeps.LastAt, s.Sweeps.Ticked = on(1), true
	}
	checkStories(t, 10, failsOnlyInBuilds, []storyCase{
		{"with most of them left", func(s *story) { s.Sweeps.IssueMinutes = 100 }, "sweep"},
		{"with half spent", func(s *story) { s.Sweeps.IssueMinutes = 150 }, ""},
	})
}

func TestLaterSweeps(t *testing.T) {
	slow := func(s *story) { s.pass(2, 1000, swept, lasting(60)) }
	checkStories(t, 10, lookedOnDayOne, []storyCase{
		{"wait for the schedule", nothingMore, ""},
		{"on the schedule", tickedAnd(nothingMore), "sweep"},
		{"at once after a fix", func(s *story) { s.fix(9) }, "sweep"},
		{"at once for a stranger", func(s *story) { s.report(Report{At: on(9)}) }, "sweep"},
		{"not once closed", tickedAnd(func(s *story) { s.Open, s.Closed.At = false, on(9) }), ""},
		{"not when the day's minutes are spent", tickedAnd(func(s *story) { s.Sweeps.TodayMinutes = 30 }), ""},
		{"not from the minutes kept for a fix", tickedAnd(func(s *story) { s.Sweeps.IssueMinutes = 150 }), ""},
		{"from those after a fix", func(s *story) { s.Sweeps.IssueMinutes = 150; s.fix(9) }, "sweep"},
		{"not when the issue's minutes are spent", func(s *story) { s.Sweeps.IssueMinutes = 300; s.fix(9) }, ""},
		{"not when they cannot reach the count", tickedAnd(func(s *story) { slow(s); s.fail(3) }), ""},
		{"but still once after a fix", func(s *story) { slow(s); s.fix(9) }, "sweep"},
		{"not while the set-up is broken", tickedAnd(func(s *story) { s.fail(2, swept, unfamiliar) }), ""},
		{"nor when the test cannot be run", tickedAnd(func(s *story) { s.run(2, flake.NotRun, 1, swept) }), ""},
		{"again once one works", tickedAnd(func(s *story) { s.fail(2, swept, unfamiliar); s.pass(3, 1, swept) }), "sweep"},
	})
}

func TestWhatASweepIsAskedFor(t *testing.T) {
	seeds := []flake.Seed{{Value: "5"}}
	for name, c := range map[string]struct {
		tell func(*story)
		days float64
		want SweepRequest
	}{
		"a first look": {
			func(s *story) { s.canSweep("linux+gpu", "macos"); s.fail(0, seeded("5"), platform("")) }, 0,
			SweepRequest{Platform: "linux", Runs: 151, Seconds: 600, Replay: seeds, FailedOn: "commit 0", Diagnose: true},
		},
		"little while it fails": {
			tickedAnd(lookedOnDayOne), 2,
			SweepRequest{Platform: "linux", Runs: 21, Seconds: 243, Replay: seeds, Scope: flake.Suite},
		},
		"a day's pace once it is quiet": {
			tickedAnd(lookedOnDayOne), 10,
			SweepRequest{Platform: "linux", Runs: 150, Seconds: 600, Replay: seeds, Scope: flake.Suite},
		},
		"no seed that a sweep drew, where none decides": {
			tickedAnd(func(s *story) { lookedOnDayOne(s); s.test().Finding.Cause = flake.ByChance }), 10,
			SweepRequest{Platform: "linux", Runs: 150, Seconds: 600, Scope: flake.Suite},
		},
		"the whole day after a fix": {
			func(s *story) { lookedOnDayOne(s); s.fix(10); s.Sweeps.TodayMinutes = 10 }, 10,
			SweepRequest{Platform: "linux", Runs: 600, Seconds: 1200, Replay: seeds, Scope: flake.Suite},
		},
		"all that a quick test needs, alone": {
			func(s *story) {
				s.canSweep()
				s.fail(0)
				s.pass(1, 100, alone, lasting(0.1))
				s.run(1, flake.Failed, 50, alone, lasting(0.1))
				s.fix(2)
			}, 2,
			SweepRequest{Platform: "linux", Runs: 360, Seconds: 234, Scope: flake.Alone},
		},
	} {
		s := newStory()
		c.tell(s)
		d := s.decide(c.days)
		if summary(d) != "sweep" {
			t.Fatalf("%s: %+v", name, d)
		}
		if diff := cmp.Diff(c.want, *d.Actions[0].Sweep); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		if later := s.decide(c.days + 0.1).Actions[0].Key; later != d.Actions[0].Key {
			t.Errorf("%s: the key went from %s to %s with no sweep", name, d.Actions[0].Key, later)
		}
	}
}

func TestItSaysWhySweepsStopped(t *testing.T) {
	s := newStory()
	lookedOnDayOne(s)
	s.fix(2)
	s.Sweeps.TodayMinutes = 30
	if d := s.decide(10.5); !d.WantsSweep || !d.Wake.Equal(on(11)) || d.Tests[0].OutOfBudget {
		t.Errorf("with the day spent: %+v", d)
	}
	s.Sweeps.LastAt, s.Sweeps.IssueMinutes = on(3), 290
	if d := s.decide(10.5); d.WantsSweep || !d.Tests[0].OutOfBudget {
		t.Errorf("with the issue's minutes spent: %+v", d)
	}
	s.fail(4, swept, unfamiliar)
	if got := s.decide(10.5).Tests[0].SetupBroken; got != otherFailure().Message {
		t.Errorf("SetupBroken = %q", got)
	}
}

func TestACloseWaitsForAStrangersSweep(t *testing.T) {
	const closes = "close no_longer_failing"
	reported := func(s *story) {
		s.canSweep()
		s.pass(1, 3000, swept)
		s.Sweeps.LastAt = on(1)
		s.report(Report{At: on(19)})
	}
	checkStories(t, 20, reported, []storyCase{
		{"it is asked for", nothingMore, "sweep"},
		{"it is running", func(s *story) { s.Sweeps.Pending = true }, ""},
		{"it passed", func(s *story) { s.Sweeps.LastAt = on(19.5) }, closes},
		{"one was uploaded", func(s *story) { s.pass(19.5, 10, swept) }, closes},
		{"it never came back", func(s *story) { s.Sweeps.Pending, s.test().Reports[1].At = true, on(12) }, closes},
		{"none can be had, so builds get the quiet days", func(s *story) { s.Sweeps.Available = false }, ""},
	})
}

func TestRepeatedReportsCannotHoldAnIssueOrSpendItsBudget(t *testing.T) {
	s := newStory()
	s.canSweep()
	s.pass(0.5, 3000, swept)
	s.Sweeps.LastAt = on(0.5)
	sweeps := 0
	for hour := 24; hour < 24*10; hour++ {
		days := float64(hour) / 24
		s.report(Report{At: on(days)})
		switch d := s.decide(days); summary(d) {
		case "sweep":
			sweeps, s.Sweeps.LastAt = sweeps+1, on(days)
		case "close no_longer_failing":
			s.report(Report{At: on(9), Platform: "macos", Seeds: []flake.Seed{{Value: "9"}}})
			if late := s.decide(9); sweeps != maxAsks || late.Ending == "" {
				t.Errorf("after %d sweeps and one more report: %+v", sweeps, late)
			}
			return
		}
	}
	t.Errorf("still open after %d sweeps", sweeps)
}
