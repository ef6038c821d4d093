package policy

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
)

// flake has a build pass, and the next one fail.
func (s *story) flake(days float64, changes ...func(*Run)) {
	s.pass(days-0.01, 1)
	s.fail(days, changes...)
}

func failThrice(s *story) { s.flake(7); s.flake(8); s.flake(9.5) }

func seedDecides(s *story) {
	s.test().Pinnable = true
	s.test().Finding = flake.Finding{
		Cause: flake.BySeed, GoodSeed: flake.Seed{Value: "1"}, GoodRuns: 10, BadSeed: flake.Seed{Value: "2"}, BadRuns: 3,
	}
}

func TestWhichBuildsCallForARemedy(t *testing.T) {
	checkStories(t, 10, func(s *story) { s.flake(8); s.flake(9) }, []storyCase{
		{"two", nothingMore, ""},
		{"three", func(s *story) { s.flake(4) }, "apply quarantine"},
		{"one is too old", func(s *story) { s.flake(2) }, ""},
		{"one build twice", func(s *story) { s.flake(9) }, ""},
		{"one is a sweep", func(s *story) { s.flake(7, swept) }, ""},
		{"one is an outage", func(s *story) { s.flake(7, func(r *Run) { r.Outage = true }) }, ""},
		{"one is of the same red spell", func(s *story) { s.fail(9.1) }, ""},
		{"one is provoked", func(s *story) { s.fail(7, paused) }, ""},
		{"one is a branch that never passed", func(s *story) { s.fail(7, onBranch) }, ""},
		{"one that did", func(s *story) { s.fail(7, onBranch); s.pass(7, 1, onBranch) }, "apply quarantine"},
		{"one is a stranger's word", func(s *story) { s.report(Report{At: on(7)}) }, ""},
		{"all before a fix", func(s *story) { s.flake(7); s.fix(9.5) }, ""},
	})
}

func TestAutomaticRemedies(t *testing.T) {
	pinAnd := func(more func(*story)) func(*story) { return func(s *story) { seedDecides(s); more(s) } }
	had := func(kind flake.Remedy, state PRState) func(*story) {
		return func(s *story) { s.pr(PR{Remedy: kind, State: state, At: on(1)}) }
	}
	checkStories(t, 10, failThrice, []storyCase{
		{"the seed decides", seedDecides, "apply pin"},
		{"no place for a pin", pinAnd(func(s *story) { s.test().Pinnable = false }), "apply quarantine"},
		{"the good seed is unproven", pinAnd(func(s *story) { s.test().Finding.GoodRuns = 1 }), "apply quarantine"},
		{"the order decides", pinAnd(func(s *story) { s.test().Finding.Cause = flake.ByOrder }), "apply quarantine"},
		{"no safe pin", pinAnd(had(flake.Pin, PRRefused)), "apply quarantine"},
		{"a pin is open", pinAnd(had(flake.Pin, PROpen)), ""},
		{"a pin was turned down", pinAnd(had(flake.Pin, PRClosed)), ""},
		{"pins are off", pinAnd(func(s *story) { s.cfg.Automatic.Pin = false }), "apply quarantine"},
		{"a pin did not help", pinAnd(func(s *story) { s.remedy(flake.Pin, 5) }), "apply quarantine, remedy_failed pin"},
		{"a pin came after the failures", pinAnd(func(s *story) { s.remedy(flake.Pin, 9.9) }), ""},
		{"a quarantine was turned down", had(flake.Quarantine, PRClosed), ""},
		{"no safe quarantine", had(flake.Quarantine, PRRefused), ""},
		{"quarantines are off", func(s *story) { s.cfg.Automatic.Quarantine = false }, ""},
		{"held", func(s *story) { s.Hold.At = on(1) }, ""},
		{"asked not to disable it", func(s *story) { s.KeepEnabledAt = on(1) }, ""},
		{"asked long ago", func(s *story) { s.KeepEnabledAt = on(-40) }, "apply quarantine"},
		{"assigned", func(s *story) { s.Assigned = true }, ""},
		{"a linked pull request", func(s *story) { s.OpenLinkedPR = true }, ""},
		{"three are open", func(s *story) { s.OpenAutomaticPRs = 3 }, ""},
		{
			"two tests share the last place",
			func(s *story) { s.OpenAutomaticPRs = 2; s.addTest(); failThrice(s) }, "apply quarantine for 2",
		},
		{
			"two remedies do not",
			func(s *story) { s.OpenAutomaticPRs = 2; s.addTest(); failThrice(s); seedDecides(s) }, "apply quarantine",
		},
		{"another test had the issue's one", func(s *story) { s.addTest(); had(flake.Quarantine, PROpen)(s) }, ""},
		{"broken", func(s *story) { s.run(9.9, flake.Failed, 20, swept) }, ""},
		{"a sweep can find the cause", func(s *story) { s.canSweep() }, "sweep"},
		{"that sweep is running", func(s *story) { s.canSweep(); s.Sweeps.Pending = true }, ""},
		{"that sweep found none", func(s *story) { s.canSweep(); s.search(9.6, 0) }, "apply quarantine"},
		{
			"that sweep never came back",
			func(s *story) { s.flake(8.5); s.canSweep(); s.Sweeps.Pending = true }, "apply quarantine",
		},
	})
}

func TestLifting(t *testing.T) {
	lift := func(state PRState) func(*story) {
		return func(s *story) { s.pr(PR{Remedy: flake.Quarantine, Lift: true, State: state, At: on(9)}) }
	}
	provenUnderQuarantine := func(s *story) {
		s.remedy(flake.Quarantine, 0.5)
		provedFix(s)
		s.run(8, flake.Skipped, 1)
	}
	checkStories(t, 10, provenUnderQuarantine, []storyCase{
		{"all else holds", nothingMore, "lift quarantine"},
		{"a seed is left", func(s *story) { s.fail(0, seeded("1")) }, "sweep"},
		{"held", func(s *story) { s.Hold.At = on(9) }, ""},
		{"turned off", func(s *story) { s.cfg.Automatic.Lift = false }, ""},
		{"no safe edit", func(s *story) { s.test().Remedies[0].Liftable = false }, ""},
		{"open", lift(PROpen), ""},
		{"merged", func(s *story) { lift(PRMerged)(s); s.test().Remedies = nil }, "close fixed"},
		{"refused", lift(PRClosed), "close accepted"},
		{"closed since it failed again", func(s *story) { lift(PRClosed)(s); s.fail(8.5, paused) }, ""},
		{"closed by a bot", func(s *story) { lift(PRClosed)(s); s.test().PRs[1].Lapsed = true }, ""},
		{"with no proof yet", func(s *story) { s.test().Contrasts = nil }, "sweep"},
		{"where none can be had", func(s *story) { s.test().Contrasts, s.Sweeps.Machines = nil, nil }, "lift quarantine"},
		{"where they would cost too much", func(s *story) {
			s.test().Contrasts, s.test().Searches[0].Seconds = nil, 50*300
		}, "lift quarantine"},
	})
}

func TestNoticesAreGivenOnce(t *testing.T) {
	said := func(s *story) {
		s.Said = map[string]bool{}
		for _, a := range s.decide(95).Actions {
			s.Said[a.Key] = true
		}
	}
	checkStories(t, 100, func(s *story) { s.remedy(flake.Quarantine, 1) }, []storyCase{
		{"an old remedy", nothingMore, "remind quarantine"},
		{"somebody's own", func(s *story) { s.test().Remedies[0].Ours = false }, ""},
		{"it fails anyway", func(s *story) { s.fail(2) }, "remedy_failed quarantine, remind quarantine"},
		{"both were said", func(s *story) { s.fail(2); said(s); s.fail(99) }, ""},
		{"a sweep fails", func(s *story) { said(s); s.fail(2, swept) }, ""},
		{"a build was under way", func(s *story) { said(s); s.fail(1.01) }, ""},
		{"it fails behind a gate", func(s *story) { said(s); s.test().Remedies[0].Gate = true; s.fail(2) }, ""},
	})
}
