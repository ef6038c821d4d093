package bot

import (
	"context"
	"slices"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/triage"
)

// assess gathers the facts, has the policy decide, and describes the result.
func (i *issue) assess(ctx context.Context) (err error) {
	if i.tasks, err = i.store.Tasks(ctx, i.ID, i.rec.Number); err != nil {
		return err
	}
	if i.actions, err = i.store.Actions(ctx, i.ID, i.rec.Number); err != nil {
		return err
	}
	facts := threadFacts(i.rec, i.wishes, i.actions)
	if facts.Sweeps, err = i.sweepFacts(ctx); err != nil {
		return err
	}
	automatic, err := i.store.Watches(ctx, i.ID, store.WatchAutomaticPR)
	if err != nil {
		return err
	}
	facts.OpenAutomaticPRs = len(automatic)
	for n, s := range i.rec.Subjects {
		history, err := i.history(ctx, &i.rec.Subjects[n])
		if err != nil {
			return err
		}
		s.Test = runner.Provoke(s.Test, knownFailures(reportsOf(s.Sightings), history.Runs))
		i.rec.Subjects[n].Test = s.Test
		test := testFacts(s, history, i.rec, i.wishes, i.tasks)
		if err := i.markFixed(ctx, test.Runs); err != nil {
			return err
		}
		if test.Superseded, err = i.superseded(ctx, s.Test); err != nil {
			return err
		}
		facts.Tests = append(facts.Tests, test)
	}
	i.facts, i.decision = facts, policy.Decide(facts, i.cfg, i.now())
	return i.describe(ctx)
}

func threadFacts(rec store.Issue, w wishes, actions []store.Action) policy.Facts {
	t := rec.Thread
	facts := policy.Facts{
		TrackedAt: rec.TrackedAt, Open: t.Open, Locked: t.Locked, Closed: t.Closed,
		ReopenedAt: w.unlessUnheld(t.ReopenedAt), Hold: w.hold,
		Assigned: len(t.Assignees) > 0, OpenLinkedPR: t.OpenLinkedPR, Fix: t.Fix,
		Reports: reportsOf(weighed(t.Report.Unplaced, rec)),
		Said:    map[string]bool{},
	}
	for _, s := range t.Report.Statements {
		switch post := t.Posts[s.Post]; {
		case !post.Trusted:
		case s.Claim == triage.KeepEnabled:
			facts.KeepEnabledAt = w.unlessUnheld(post.At)
		case s.Claim == triage.WontFix:
			facts.WontFix = !post.At.Before(clock.Latest(t.ReopenedAt, t.Fix.At))
		}
	}
	for _, a := range actions {
		if a.State == store.Done {
			facts.Said[a.Key] = true
			if a.Kind == string(policy.WarnStale) {
				facts.WarnedAt = clock.Latest(facts.WarnedAt, a.At)
			}
		}
	}
	return facts
}

func reportsOf(sightings []store.Sighting) []policy.Report {
	reports := make([]policy.Report, len(sightings))
	for n, s := range sightings {
		reports[n] = policy.Report{At: s.At, Trusted: s.Trusted, Failure: s.Failure, Seeds: s.Seeds, Platform: s.Platform, Scope: s.Scope}
	}
	return reports
}

func testFacts(s store.Subject, history store.History, rec store.Issue, w wishes, tasks []store.Task) policy.Test {
	test := policy.Test{
		Test: s.Test, RemovedAt: s.Source.RemovedAt, MissingSince: history.MissingSince, MissingLast: history.MissingLast,
		Reports: reportsOf(s.Sightings), Runs: history.Runs, Pinnable: s.Source.Pinnable, Stopgaps: stopgapsOf(s, rec, w),
	}
	inCI := slices.ContainsFunc(history.Runs, func(r policy.Run) bool { return r.Source != flake.FromSweep })
	test.Known = s.Source.Found || inCI && s.Source.RemovedAt.IsZero()
	markPinned(test.Runs, s.Source, test.Stopgaps)
	for _, pr := range rec.PRs {
		if !pr.Withdrawn && containsTest(pr.Tests, s.Test) {
			test.PRs = append(test.PRs, pr.PR)
		}
	}
	if test.Finding = diagnosis(tasks, s.Test).Finding; test.Finding.Cause == flake.ByChance {
		forgetDrawnSeeds(test.Runs)
	}
	return test
}

// forgetDrawnSeeds takes off the seeds that sweeps happened to draw for a test that
// no seed decides. They are not failing seeds, so they are neither listed nor replayed.
func forgetDrawnSeeds(runs []policy.Run) {
	drawn := map[flake.Seed]bool{}
	for n, run := range runs {
		if run.Source == flake.FromSweep && run.Failed() && (!run.Replay || drawn[run.Seed]) {
			drawn[run.Seed], runs[n].Seed = true, flake.Seed{}
		}
	}
}

// diagnosis returns the latest sweep that found a cause, or failing that, a scope that fails.
func diagnosis(tasks []store.Task, test flake.Test) (best sweep.Result) {
	for _, task := range tasks {
		if r := task.Result; r != nil && isEvidence(task) && flake.Same(task.Test, test) && (r.Cause != "" || best.Cause == "" && r.FailsIn != "") {
			best = *r
		}
	}
	return best
}

// markPinned marks the builds that ran under a pin. A sweep undoes the pins that it can see, and marks its own runs.
func markPinned(runs []policy.Run, source store.Source, gaps []policy.Stopgap) {
	unseen := slices.IndexFunc(gaps, ofRemedy(flake.Pin))
	if slices.ContainsFunc(source.Stopgaps, ofRemedy(flake.Pin)) {
		unseen = -1
	}
	for n, run := range runs {
		lifted := slices.ContainsFunc(source.Lifted, func(p status.Period) bool {
			return p.Remedy == flake.Pin && !run.At.Before(p.From) && run.At.Before(p.To)
		})
		if lifted && run.Source != flake.FromSweep || unseen >= 0 && !run.At.Before(gaps[unseen].Since) {
			runs[n].Pinned = true
		}
	}
}
