package issue

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	// MaxReplays is how many failing seeds get a command.
	MaxReplays = 10
	// maxSignatures of a test's failures can join it to other issues, of which maxSimilar are shown.
	maxSignatures = 5
	maxSimilar    = 3
)

// Assessment is where a tracked issue stands. Its tests match Record.Subjects by index.
type Assessment struct {
	// Record holds the new Status, but for the commands that reproduce each test.
	Record   Record
	Facts    policy.Facts
	Decision policy.Decision
	// Failing is how each test fails, from which those commands are made.
	Failing []runner.Failing
}

// Assess has the policy decide on what is known, and describes the result.
// readable holds the addresses of the links that can be followed.
func (k Known) Assess(cfg config.Repo, readable map[string]bool, now time.Time) Assessment {
	a := Assessment{Record: k.Record, Facts: k.Facts(cfg, now)}
	a.Decision = policy.Decide(a.Facts, cfg, now)
	rec := &a.Record
	rec.Subjects, rec.Status = slices.Clone(rec.Subjects), k.status(a.Decision, cfg)
	rec.DuplicateOf, rec.Confirmed, rec.Uploaded = k.Requests.DuplicateOf, false, k.uploaded()
	rec.WantsSweep, rec.SweptAt, rec.Proving = a.Decision.WantsSweep, a.Facts.Sweeps.LastAt, a.Decision.Proving
	rec.Refuted, rec.Settled, rec.Shape = a.Facts.Refuted, rec.Settled && !rec.Thread.Open, ""
	for _, link := range rec.Thread.Report.Links {
		state := cmp.Or(rec.Links[link.URL].State, LinkPending)
		if state == LinkPending && !readable[link.URL] {
			state = LinkUnreadable
		}
		rec.Status.Links = append(rec.Status.Links, Link{URL: link.URL, State: state})
	}
	for n := range rec.Subjects {
		s, facts, evidence := &rec.Subjects[n], a.Facts.Tests[n], a.Decision.Tests[n]
		failures := failuresOf(s.Sightings, evidence.Counted)
		failing := s.failing(facts.Finding, evidence, failures)
		failing.Narrow = k.Tasks.Diagnosis(*s).Narrow
		s.Test, s.Signatures = runner.Provoke(s.Test, FailuresIn(s.Sightings, evidence.Chosen)), signaturesOf(failures)
		rec.Confirmed = rec.Confirmed || evidence.Failures > 0 || evidence.Way != nil

		test := rec.testStatus(*s, facts, evidence)
		test.Failures, test.Seeds, test.Scope, test.Narrow = failures, failing.Seeds, failing.Scope, failing.Narrow
		if a.Decision.State == policy.Closed {
			test.Evidence = k.Record.evidenceAtClose(test)
		}
		test.SameAs, test.Similar = rec.related(*s, k.Tests[n])
		rec.Status.Tests[n], a.Failing = test, append(a.Failing, failing)
	}
	return a
}

// evidenceAtClose keeps what proved a closed issue's test until it fails again. Old runs lose their commits, and an
// earlier release had other rules.
func (r Record) evidenceAtClose(test TestStatus) policy.Evidence {
	now := test.Evidence
	for _, earlier := range r.Status.Tests {
		then := earlier.Evidence
		undisturbed := now.LastFailure.Equal(then.LastFailure) && now.FailedAfterFix == then.FailedAfterFix
		if earlier.Test.ID == test.Test.ID && then.Ending.Verified() && (undisturbed || r.Settled) {
			then.LastSighting = now.LastSighting
			return then
		}
	}
	return now
}

func (s Subject) failing(finding flake.Finding, evidence policy.Evidence, failures []Failure) (f runner.Failing) {
	if reported := s.ReportedSeeds(); finding.Cause != flake.ByChance {
		proven := list.Filter([]flake.Seed{finding.BadSeed}, func(seed flake.Seed) bool { return seed.Value != "" })
		f.Seeds = DistinctSeeds(slices.Concat(reported, proven, evidence.Seeds))
		f.Seeds = list.First(f.Seeds, max(1, min(MaxReplays, len(reported))))
	}
	for _, sighting := range s.Sightings {
		if sighting.Scope != "" && f.Scope != flake.Suite {
			f.Scope = sighting.Scope
		}
	}
	f.Scope = cmp.Or(finding.FailsIn, f.Scope)
	for _, failure := range failures {
		f.Windows = f.Windows || slices.Contains(list.Map(failure.Platforms, flake.Platform.OS), "windows")
	}
	return f
}

// DistinctSeeds keeps the first seed with each value.
func DistinctSeeds(seeds []flake.Seed) []flake.Seed {
	return list.DistinctBy(seeds, func(seed flake.Seed) string { return seed.Value })
}

// signaturesOf lists the failures that are telling enough to join two issues.
func signaturesOf(failures []Failure) []string {
	return list.NonEmpty(list.Map(list.First(failures, maxSignatures), func(f Failure) string { return f.Signature }))
}

// related finds the other open issues with a test, and with its failure.
func (r Record) related(s Subject, known KnownTest) (sameAs int, similar []int) {
	for _, signature := range s.Signatures {
		similar = append(similar, r.ahead(known.Alike[signature])...)
	}
	same := Numbers(known.Same)
	similar = list.Filter(list.Distinct(similar), func(n int) bool { return !slices.Contains(same, n) })
	return cmp.Or(r.ahead(known.Same)...), list.First(similar, maxSimilar)
}

func (k Known) status(d policy.Decision, cfg config.Repo) Status {
	rec, t := k.Record, k.Record.Thread
	lastLost, _ := k.Tasks.keepFailing()
	s := Status{
		State: d.State, Ending: d.Ending, Tests: make([]TestStatus, len(rec.Subjects)), Fix: t.Fix,
		HeldUntil: d.HeldUntil, RemediesHeldUntil: d.RemediesHeldUntil, StaleAt: d.StaleAt,
		StaleEnding: d.StaleEnding, ClosedAt: t.Closed.At,
		StaysClosed: d.State == policy.Closed && !d.Reopens, ManualClose: !cfg.Automatic.Close,
		SweepProblem: lastLost.Problem, Number: rec.Number, HasLog: t.Report.HasLog,
	}
	s.ProposedFix, s.Suspects = t.pointedAt()
	if t.Fix.Reverted {
		s.Fix, s.Revert = policy.Fix{}, t.Fix
	}
	if len(rec.Subjects) == 0 {
		s.Failures = failuresOf(rec.weigh(t.Report.Unplaced), nil)
	}
	if d.Ending == policy.Duplicate {
		s.DuplicateOf = k.Requests.DuplicateOf
	}
	switch {
	case !cfg.Automatic.Sweep:
		s.Sweeps = SweepsOff
	case len(k.Machines.Reach) > 0:
		s.Sweeps = SweepsReady
	case !k.Machines.WorkflowUnread:
		s.Sweeps = SweepsMissing
	}
	for _, p := range t.Report.Posted {
		s.Posted = append(s.Posted, Posted{Author: t.Posts[p.Post].Author, Command: p.Command})
	}
	return s
}

// pointedAt returns a fix that is not known to be merged, and the pull requests that somebody blamed.
func (t Thread) pointedAt() (proposedFix int, suspects []int) {
	proposedFix = t.ProposedFix
	for _, s := range t.Report.Statements {
		switch {
		case s.Number == 0:
		case s.Claim == triage.Suspect:
			suspects = list.Distinct(append(suspects, s.Number))
		case s.Claim == triage.Fix && !t.Posts[s.Post].Trusted && t.Fix.At.IsZero():
			proposedFix = cmp.Or(proposedFix, s.Number)
		}
	}
	return proposedFix, suspects
}

func (r Record) testStatus(s Subject, facts policy.Test, evidence policy.Evidence) TestStatus {
	test := TestStatus{
		Test: s.Test, Evidence: evidence, Finding: facts.Finding, Remedies: facts.Remedies, PRs: facts.PRs,
		Kinds: s.Kinds, Missing: s.Source.Missing, Vague: s.Source.Vague, Owners: s.Source.Owners, Lifted: s.Source.Lifted,
		Days: Days(evidence.Chosen, evidence.Counted), Fix: facts.Fix,
	}
	for _, found := range facts.Searches {
		if found.Reproduced && evidence.Way != nil {
			test.Reproduction = &found.Reproduction
		}
	}
	inBuilds := list.Filter(evidence.Counted, func(run policy.Run) bool { return run.Source != flake.FromSweep })
	test.FailedBuilds = len(list.DistinctBy(inBuilds, func(run policy.Run) string { return run.Build }))
	var misses []flake.Miss
	for _, f := range FailuresIn(s.Sightings, evidence.Counted) {
		if f.Miss != nil {
			misses = append(misses, *f.Miss)
		}
	}
	if advice, ok := flake.Advise(misses); ok {
		test.Advice = &advice
	}
	for _, pr := range r.PRs {
		if pr.State == policy.PRRefused && pr.Remedy == flake.Quarantine && !pr.Lift && pr.Edits(s) {
			test.Refusal = pr.Refusal
		}
	}
	return test
}
