package issue

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/triage"
)

// Known is all that is known of an issue: its record, and what is stored beside it.
type Known struct {
	Record   Record
	Requests Requests
	Actions  Actions
	Tasks    Tasks
	// Tests matches Record.Subjects by index.
	Tests    []KnownTest
	Machines Machines
	Pace     policy.Pace
	// OpenAutomaticPRs counts the repository's open remedies that nobody asked for.
	OpenAutomaticPRs int
}

// KnownTest is a test's runs, and the other issues that bear on it.
type KnownTest struct {
	History
	// Superseded is true when another issue on the test was closed after this one.
	Superseded bool
	// Same watches the test on any issue. Alike does so for each signature of its failures.
	Same  []Watch
	Alike map[string][]Watch
}

// Facts folds what is known into the form that the policy reads.
func (k Known) Facts(cfg config.Repo, now time.Time) policy.Facts {
	rec, t := k.Record, k.Record.Thread
	facts := policy.Facts{
		TrackedAt: rec.TrackedAt, Open: t.Open, Locked: t.Locked, Closed: t.Closed, StateChanges: t.StateChanges,
		ReopenedAt: k.Requests.unlessUnheld(t.ReopenedAt), Hold: k.Requests.hold,
		Refuted: rec.refuted(), Settled: rec.Settled, Disabling: t.Report.Disables,
		AssigneeActiveAt: t.AssigneeActiveAt, Assigned: len(t.Assignees) > 0, OpenLinkedPR: t.OpenLinkedPR, Fix: t.Fix,
		Reports: reportsOf(rec.weigh(t.Report.Unplaced)), Sweeps: k.Tasks.facts(k.Machines, rec.TrackedAt, now),
		OpenAutomaticPRs: k.OpenAutomaticPRs, Pace: k.Pace, WarnedAt: k.Actions.lastDone(policy.WarnStale),
		Said: k.Actions.Keys(Done), Recorded: k.Actions.Keys(DryRun),
	}
	facts.Pace.Backlog = rec.Backlog
	facts.Exempt = slices.ContainsFunc(t.Labels, func(name string) bool {
		return list.ContainsFold(cfg.Close.ExemptLabels, name)
	})
	facts.KeepOpenAt = k.Requests.unlessUnheld(t.keepOpenAt())
	for _, s := range t.Report.Statements {
		switch post := t.Posts[s.Post]; {
		case !post.Trusted:
		case s.Claim == triage.KeepEnabled:
			facts.KeepEnabledAt = k.Requests.unlessUnheld(post.At)
		case s.Claim == triage.WontFix:
			facts.WontFix = !post.At.Before(clock.Latest(t.ReopenedAt, t.Fix.At))
		}
	}
	for _, pr := range rec.PRs {
		if pr.Withdrawn {
			facts.WithdrawnPRs++
		}
		if pr.State == policy.PROpen {
			facts.OpenPRs = append(facts.OpenPRs, policy.OpenPR{PR: pr.PR, Tests: rec.coveredBy(pr), Automatic: pr.Automatic})
		}
	}
	for n, s := range rec.Subjects {
		facts.Tests = append(facts.Tests, k.testFacts(s, k.Tests[n]))
	}
	return facts
}

func (r Record) refuted() bool {
	return r.Refuted || r.Thread.Open && r.Ending.Verified() && r.Thread.StateChanges > r.EndingChange
}

func (r Record) coveredBy(pr RemedyPR) (tests []int) {
	for n, s := range r.Subjects {
		if pr.Edits(s) {
			tests = append(tests, n)
		}
	}
	return tests
}

func (k Known) testFacts(s Subject, known KnownTest) policy.Test {
	rec := k.Record
	test := policy.Test{
		Test: s.Test, Found: s.Source.Found, Likely: s.Source.Likely,
		RemovedAt: s.Source.RemovedAt, Pinnable: s.Source.Pinnable,
		ReportedAt: rec.ReportedAt(s), Reports: reportsOf(s.Sightings), Finding: k.Tasks.Diagnosis(s).Finding,
		Runs: known.Runs, MissingSince: known.MissingSince, MissingLast: known.MissingLast,
		Superseded: known.Superseded, TrackedElsewhere: len(rec.ahead(known.Same)) > 0,
		Remedies: rec.remediesOf(s, k.Requests), Lifted: s.Source.Lifted,
		Head: s.Source.Commit, HeadAt: s.Source.LookedAt, Retry: *cmp.Or(s.Source.Retry, &policy.Retry{}),
		Fix: k.FixOf(s, known.History), Proposals: rec.Thread.proposalsFor(s), Aside: known.Aside,
	}
	test.Searches, test.Contrasts = k.Tasks.findings(s)
	for _, pr := range rec.PRs {
		if !pr.Withdrawn && pr.Edits(s) {
			test.PRs = append(test.PRs, pr.PR)
		}
	}
	return test
}

// ReportedAt is when the issue first heard of one of its tests.
func (r Record) ReportedAt(s Subject) time.Time {
	return s.firstSighting(r.Thread.firstPost(r.TrackedAt))
}

// ahead returns the open issues, among some watches, that come before this one. Any does once it is closed.
func (r Record) ahead(watches []Watch) []int {
	return Numbers(list.Filter(watches, func(w Watch) bool {
		return w.Open && (w.Number < r.Number || !r.Thread.Open && w.Number != r.Number)
	}))
}

func reportsOf(sightings []Sighting) []policy.Report {
	return list.Map(sightings, func(s Sighting) policy.Report {
		return policy.Report{
			At: s.At, Trusted: s.Trusted, Failure: s.Failure, Seeds: s.Seeds, Platform: s.Platform, Scope: s.Scope,
		}
	})
}

// FailuresIn lists the failures that some sightings and runs describe.
func FailuresIn(sightings []Sighting, runs []policy.Run) (known []*flake.Failure) {
	for _, s := range sightings {
		if s.Failure != nil {
			known = append(known, s.Failure)
		}
	}
	for n := range runs {
		if runs[n].Failure != nil {
			known = append(known, runs[n].Failure)
		}
	}
	return known
}

// keepOpenAt is when somebody with triage rights last asked that the issue stay open.
func (t Thread) keepOpenAt() (at time.Time) {
	for _, s := range t.Report.Statements {
		if post := t.Posts[s.Post]; post.Trusted && s.Claim == triage.KeepOpen {
			at = post.At
		}
	}
	return at
}
