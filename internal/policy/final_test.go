package policy

import (
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

func TestWhatACloseNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want []NeedKind
	}{
		"nothing": {func(*story) {}, nil},
		"a new failure": {
			func(s *story) { s.fail(9.5, seeded("5")) }, []NeedKind{NeedWitness, NeedReplays, NeedQuiet},
		},
		"a build skipped it":    {func(s *story) { s.run(9, flake.Skipped, 1) }, []NeedKind{NeedRunning}},
		"a stranger's report":   {func(s *story) { s.report(Report{At: on(9.5)}) }, []NeedKind{NeedQuiet}},
		"a later commit":        {func(s *story) { s.push(9, "later") }, []NeedKind{NeedHead}},
		"a linked pull request": {func(s *story) { s.OpenLinkedPR = true }, []NeedKind{NeedNoPull}},
		"reopened":              {func(s *story) { s.ReopenedAt = on(5) }, []NeedKind{NeedNewFix}},
		"a quarantine":          {func(s *story) { s.remedy(flake.Quarantine, 3) }, []NeedKind{NeedNoRemedy}},
		"a hold":                {func(s *story) { s.Hold.At = on(9) }, []NeedKind{NeedNoHold}},
	} {
		s := newStory()
		provedFix(s)
		c.tell(s)
		d := s.decide(10)
		unmet := list.Filter(d.Tests[0].Needs, func(n Need) bool { return !n.Met })
		got := list.Map(unmet, func(n Need) NeedKind { return n.Kind })
		if closes := summary(d) == "close fixed"; !slices.Equal(got, c.want) || closes != (len(got) == 0) {
			t.Errorf("%s: needs %v, want %v; does %q", name, got, c.want, summary(d))
		}
	}
}

func TestClosesKeepTheirPace(t *testing.T) {
	spent := func(name string) func(*story) { return func(s *story) { s.Pace.Taken = map[string]int{name: 1000} } }
	checkStories(t, 10, provedFix, []storyCase{
		{"with room", func(s *story) { s.Pace.Backlog = true }, "close fixed"},
		{"the breaker", spent(closeAllowance), ""},
		{"an old issue", func(s *story) { spent(backlogAllowance)(s); s.Pace.Backlog = true }, ""},
		{"a new one", spent(backlogAllowance), "close fixed"},
		{"a survey", func(s *story) { spent(closeAllowance)(s); s.Pace.Off = true }, "close fixed"},
		{"recorded already", func(s *story) { s.Recorded = map[string]bool{s.decide(10).Actions[0].Key: true} }, ""},
	})
	s := newStory()
	provedFix(s)
	spent(closeAllowance)(s)
	if d := s.decide(10.5); len(d.Breaker) != 1 || !d.Wake.Equal(on(11)) {
		t.Errorf("the breaker holds %v until %v", d.Breaker, d.Wake)
	}
}

func TestActionsThatAreLeftOut(t *testing.T) {
	asking := func(p flake.Platform) func(*story) { return func(s *story) { s.canSweep(); s.Sweeps.Asking = &p } }
	checkStories(t, 11, failThrice, []storyCase{
		{"none", func(*story) {}, "apply quarantine"},
		{"an earlier issue has the test", func(s *story) { s.test().TrackedElsewhere = true }, ""},
		{"a machine for its platform", asking("linux"), "apply quarantine, sweep"},
		{"one for another", asking("macos"), "apply quarantine"},
		{"a notice", func(s *story) { s.remedy(flake.Quarantine, 1) }, "remedy_failed quarantine"},
		{"on a locked issue", func(s *story) { s.remedy(flake.Quarantine, 1); s.Locked = true }, ""},
	})
}

func TestOvertakenPullRequestsAreWithdrawn(t *testing.T) {
	open := func(s *story, lift bool) {
		s.OpenPRs = []OpenPR{{PR{Number: 7, Lift: lift, State: PROpen, At: on(5)}, []int{0}, true}}
	}
	closed := func(s *story, ending Ending) { s.Open, s.Closed = false, Closure{At: on(9), Ending: ending} }
	checkStories(t, 10, func(*story) {}, []storyCase{
		{"a lift that stands", func(s *story) { open(s, true); s.fail(4) }, ""},
		{"one after which the test failed", func(s *story) { open(s, true); s.fail(6) }, "withdraw"},
		{"a remedy for an issue that the bot closed", func(s *story) { open(s, false); closed(s, Fixed) }, "withdraw"},
		{"a remedy for a test since fixed", func(s *story) { open(s, false); s.fix(6) }, "withdraw"},
		{"not one that a person closed", func(s *story) { open(s, false); closed(s, "") }, ""},
	})
}

// A key that changed between releases would repeat a write that is on record as intended or done.
func TestKeysAreThoseOfTheFirstRelease(t *testing.T) {
	for want, tell := range map[string]func(*story){
		"close-1767225600-2": func(s *story) { provedFix(s); s.StateChanges = 2 },
		"reopen-1767657600-1": func(s *story) {
			s.Open, s.Closed.At, s.StateChanges = false, on(5), 1
			s.fail(9)
		},
		"sweep-0-0-p6c696e7578-3": func(s *story) { s.canSweep(); s.Sweeps.Ended = 3 },
		"apply-quarantine-0-64404fee63979f3e": func(s *story) {
			failThrice(s)
			s.test().Test.ID, s.WithdrawnPRs = "TestA", 1
		},
	} {
		s := newStory()
		if tell(s); s.decide(10).Actions[0].Key != want {
			t.Errorf("the key is %s, want %s", s.decide(10).Actions[0].Key, want)
		}
	}
}

func TestAnEarlierIssuesRunsAreLeftOut(t *testing.T) {
	s := newStory()
	s.pass(1, 5000)
	s.fail(2)
	s.fail(2, swept)
	s.pass(6, 7)
	s.test().ReportedAt = on(5)
	if e := s.decide(10).Tests[0]; len(e.Counted) != 1 || e.Failures != 0 || e.Streaks[0].Passes != 7 {
		t.Errorf("%d failures count, and the rate is %d of %d", len(e.Counted), e.Failures, e.Runs)
	}
}
