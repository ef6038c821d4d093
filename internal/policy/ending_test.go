package policy

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
)

func TestVerifiedEndings(t *testing.T) {
	const closes = "close no_longer_failing"
	checkStories(t, 45, func(s *story) { s.flaky(20); s.clean(20, 45) }, []storyCase{
		{"no fix", nothingMore, closes},
		{"only a word of a fix", func(s *story) { s.setFix(Fix{At: on(20)}) }, "close fixed"},
		{"a fix that a failure refuted", func(s *story) { s.setFix(Fix{At: on(1), PR: 7}) }, closes},
		{"tracked two days ago", func(s *story) { s.TrackedAt = on(43) }, ""},
		{"held", func(s *story) { s.Hold = Hold{At: on(16)} }, ""},
		{"a hold that lapsed", func(s *story) { s.Hold = Hold{At: on(15)} }, closes},
		{"a long hold", func(s *story) { s.Hold = Hold{At: on(1), Days: 60} }, ""},
		{"reopened by a person", func(s *story) { s.ReopenedAt = on(1) }, ""},
		{"and fixed since", func(s *story) { s.ReopenedAt = on(1); s.setFix(Fix{At: on(20)}) }, "close fixed"},
		{"asked to stay open", func(s *story) { s.KeepOpenAt = on(1) }, ""},
		{"a linked pull request is open", func(s *story) { s.OpenLinkedPR = true }, ""},
		{"assigned and exempt", func(s *story) { s.Assigned, s.AssigneeActiveAt, s.Exempt = true, on(44), true }, closes},
		{"asked not to disable it", func(s *story) { s.KeepEnabledAt = on(39) }, closes},
		{"closing is off", func(s *story) { s.cfg.Automatic.Close = false }, ""},
		{"a second test is open", func(s *story) { s.addTest() }, ""},
		{"a second test is gone", func(s *story) { s.addTest(); s.test().RemovedAt = on(5) }, "close gone"},
	})
}

func TestGone(t *testing.T) {
	missing := func(since, last float64) func(*story) {
		return func(s *story) { s.test().MissingSince, s.test().MissingLast = on(since), on(last) }
	}
	checkStories(t, 40, nothingMore, []storyCase{
		{"removed", func(s *story) { s.test().RemovedAt = on(39) }, "close gone"},
		{"removed after enough passes", func(s *story) { s.pass(1, 3000); s.test().RemovedAt = on(2) }, "close gone"},
		{"not found, but still run", func(s *story) { s.test().RemovedAt = on(2); s.pass(39, 1) }, ""},
		{"missing for 30 days", missing(10, 39), "close gone"},
		{"missing for 29 days", missing(11, 40), ""},
		{"missing, and then no reports", missing(1, 3), ""},
		{"missing because it is skipped", func(s *story) { missing(1, 39)(s); s.remedy(flake.Quarantine, 1) }, ""},
	})
}

func TestStale(t *testing.T) {
	checkStories(t, 90, func(s *story) { s.WarnedAt = on(83) }, []storyCase{
		{"warned a week ago", nothingMore, "close stale"},
		{"with no test", func(s *story) { s.Tests = nil }, "close stale"},
		{"never warned", func(s *story) { s.WarnedAt = Facts{}.WarnedAt }, "warn_stale"},
		{"warned late", func(s *story) { s.WarnedAt = on(86) }, ""},
		{"a failure since", func(s *story) { s.fail(85) }, ""},
		{"a stranger's report since", func(s *story) { s.report(Report{At: on(85)}) }, ""},
		{"a report that names no test", func(s *story) { s.Tests, s.Reports = nil, []Report{{At: on(85)}} }, ""},
		{"pinned", func(s *story) { s.remedy(flake.Pin, 5) }, ""},
		{"skipped", func(s *story) { s.run(5, flake.Skipped, 1) }, ""},
		{"held", func(s *story) { s.Hold.At = on(84) }, ""},
		{"turned off", func(s *story) { s.cfg.Automatic.CloseStale = false }, ""},
		{"beside a verified test", func(s *story) { s.addTest(); s.flaky(20); s.clean(20, 90) }, "close stale"},
		{"exempt", func(s *story) { s.Exempt = true }, ""},
		{"an active assignee", func(s *story) { s.Assigned, s.AssigneeActiveAt = true, on(20) }, ""},
		{"a silent one", func(s *story) { s.Assigned, s.AssigneeActiveAt = true, on(0) }, "close stale"},
		{"closing it would turn the test on", func(s *story) { s.Disabling = true }, ""},
		{"a recipe fails it", func(s *story) { s.search(1, 10) }, ""},
		{"failures a month apart", func(s *story) { s.report(Report{At: on(-31)}) }, ""},
		{"searched in vain", searchedInVain, "close not_reproduced"},
	})
}

func searchedInVain(s *story) {
	for week := range maxSearches {
		s.search(float64(7*week), 0)
	}
}

// follow decides only when a decision asks to be woken, as the bot does on a quiet issue.
func follow(t *testing.T, s *story, from float64) (warnings []float64, last Decision, closedOn float64) {
	t.Helper()
	for days := from; ; days = float64(last.Wake.Sub(on(0))) / float64(day) {
		switch last = s.decide(days); {
		case summary(last) == "warn_stale":
			warnings, s.WarnedAt = append(warnings, days), on(days)
		case last.Ending != "":
			return warnings, last, days
		case !last.Wake.After(on(days)):
			t.Fatalf("day %v: nothing will wake the issue: %+v", days, last)
		}
	}
}

func TestAQuietIssueWakesItselfUntilItCloses(t *testing.T) {
	for name, c := range map[string]struct {
		tell           func(*story)
		from, closedOn float64
		completed      bool
	}{
		"no fix":            {nothingMore, 0, 90, false},
		"a fix":             {func(s *story) { s.fix(10) }, 10, 40, true},
		"a fix that failed": {func(s *story) { s.fix(10); s.fail(20) }, 20, 110, false},
		"a void warning":    {func(s *story) { s.WarnedAt = on(13); s.fail(15) }, 15, 105, false},
		"a hold":            {func(s *story) { s.Hold.At = on(80) }, 80, 117, false},
		"a long gap":        {func(s *story) { s.fail(85) }, 85, 340, false},
		"an old issue":      {func(s *story) { s.TrackedAt = on(500) }, 500, 590, false},
	} {
		s := newStory()
		c.tell(s)
		warnings, d, closedOn := follow(t, s, c.from)
		if len(warnings) != 1 || warnings[0] != c.closedOn-7 || closedOn != c.closedOn ||
			d.Ending != Stale || d.Completed != c.completed {
			t.Errorf("%s: warned on %v, closed on %v: %+v", name, warnings, closedOn, d)
		}
	}
}

func TestReopening(t *testing.T) {
	closedAsFixed := func(s *story) {
		s.fix(5)
		s.Open, s.Closed = false, Closure{At: on(10), Ending: Fixed}
	}
	failedAnd := func(more func(*story)) func(*story) { return func(s *story) { s.fail(11); more(s) } }
	byPerson := func(s *story) { s.setFix(Fix{}); s.Closed.Ending = "" }
	sameCommit := func(r *Run) { r.Commit = "same" }
	checkStories(t, 12, closedAsFixed, []storyCase{
		{"no failure", nothingMore, ""},
		{"a failure", failedAnd(nothingMore), "reopen"},
		{"a failure before the close", func(s *story) { s.fail(9) }, ""},
		{"on a commit older than the fix", func(s *story) { s.fail(11, oldCommit) }, ""},
		{"on a commit of unknown ancestry", func(s *story) { s.fail(11, func(r *Run) { r.HasFix = false }) }, ""},
		{"on a branch", func(s *story) { s.fail(11, onBranch) }, ""},
		{"on one whose code also passed", func(s *story) { s.fail(11, onBranch); s.pass(11, 1, onBranch) }, "reopen"},
		{"provoked", func(s *story) { s.fail(11, paused) }, ""},
		{"in an outage", func(s *story) { s.fail(11, func(r *Run) { r.Outage = true }) }, ""},
		{"a triager's report", func(s *story) { s.report(Report{At: on(11), Trusted: true}) }, "reopen"},
		{"a stranger's report", func(s *story) { s.report(Report{At: on(11)}) }, ""},
		{"locked", failedAnd(func(s *story) { s.Locked = true }), "refile"},
		{"long closed", failedAnd(func(s *story) { s.cfg.Close.ReopenDays = 1 }), "refile"},
		{"already refiled", failedAnd(func(s *story) {
			s.Locked = true
			s.Said = map[string]bool{s.decide(11).Actions[0].Key: true}
		}), ""},
		{"accepted", failedAnd(func(s *story) { s.Closed.Ending = Accepted }), ""},
		{"a duplicate", failedAnd(func(s *story) { s.Closed.Ending = Duplicate }), ""},
		{"closed by a person", failedAnd(byPerson), "reopen"},
		{"closed by a person again", failedAnd(func(s *story) { byPerson(s); s.Closed.Again = true }), ""},
		{"closed as not planned", failedAnd(func(s *story) { byPerson(s); s.Closed.NotPlanned = true }), ""},
		{"closed with won't fix", failedAnd(func(s *story) { byPerson(s); s.WontFix = true }), ""},
		{
			"a re-run of a commit that had failed",
			func(s *story) { byPerson(s); s.fail(9, sameCommit); s.fail(11, sameCommit) }, "",
		},
		{"turned off", failedAnd(func(s *story) { s.cfg.Automatic.Reopen = false }), ""},
	})
}

func TestASecondCloseHasAKeyOfItsOwn(t *testing.T) {
	s := newStory()
	provedFix(s)
	first, later := s.decide(5).Actions[0].Key, s.decide(6).Actions[0].Key
	s.fail(7, oldCommit)
	s.setFix(Fix{At: on(8), Commit: "second fix"})
	s.contrast(9, 20, 0)
	if d := s.decide(20); d.Ending != Fixed || first != later || first == d.Actions[0].Key {
		t.Errorf("keys %s and %s, and then %+v", first, later, d.Actions)
	}
}
