package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	// shownSeeds is how many failing seeds get a command; keptSeeds, how many a failure lists.
	shownSeeds = 10
	keptSeeds  = 20
	// shownBuilds is how many of a failure's latest builds are linked.
	shownBuilds  = 2
	keptFailures = 20
)

// describe puts the facts and the decision into the form that people are shown.
func (i *issue) describe(ctx context.Context) error {
	view := statusOf(i.rec, i.facts, i.decision)
	view.SweepProblem, view.ManualClose = sweepProblem(i.tasks), !i.cfg.Automatic.Close
	if i.facts.Sweeps.Available || !i.cfg.Automatic.Sweep {
		view.Sweeps = status.SweepsReady
	} else if !i.setup.Partial {
		view.Sweeps = status.SweepsMissing
	}
	if view.Ending == policy.Duplicate {
		view.DuplicateOf = i.wishes.duplicateOf
	}
	if i.server.PublicURL != "" && !i.polling() {
		view.DashboardURL = fmt.Sprintf("%s/repos/%s/issues/%d", i.server.PublicURL, i.FullName, i.rec.Number)
	}
	for n, link := range view.Links {
		if link.State == status.LinkPending && !i.readable(i.rec.Thread.Report.Links[n]) {
			view.Links[n].State = status.LinkUnreadable
		}
	}
	for n := range view.Tests {
		test := &view.Tests[n]
		test.Narrow = diagnosis(i.tasks, test.Test).Narrow
		test.Repro = i.repro(ctx, &i.rec.Subjects[n], failingOf(*test))
		if err := i.relate(ctx, test); err != nil {
			return err
		}
	}
	i.rec.Status = view
	return nil
}

// repro builds a test's commands again only when what they rest on has changed, as that may take API calls.
func (i *issue) repro(ctx context.Context, s *store.Subject, failing runner.Failing) runner.Repro {
	key := fingerprint(s.Test, failing, s.Source.Commit, i.cfg.Paths)
	if key == s.ReproKey {
		return s.Repro
	}
	var tree *remoteTree
	var err error
	if s.Source.Commit != "" {
		tree, _, err = i.tree(ctx)
	}
	repro := runner.Reproduce(i.project(tree), s.Test, failing)
	if tree != nil {
		err = tree.failure
	}
	i.note(err)
	switch {
	case err == nil:
		s.Repro, s.ReproKey = repro, key
	case s.ReproKey == "":
		s.Repro = repro
	}
	return s.Repro
}

// relate finds the other open issues with this test or its failure.
func (i *issue) relate(ctx context.Context, test *status.Test) error {
	other := func(w store.Watch) bool {
		return w.Open && (w.Number < i.rec.Number || !i.rec.Thread.Open && w.Number != i.rec.Number)
	}
	same, err := i.issuesAbout(ctx, test.Test)
	if err != nil {
		return err
	}
	if earlier := filter(same, other); len(earlier) > 0 {
		test.SameAs = earlier[0].Number
	}
	for _, signature := range signaturesOf(*test) {
		watches, err := i.store.Watchers(ctx, i.ID, store.WatchSignature, signature)
		if err != nil {
			return err
		}
		test.Similar = append(test.Similar, issuesOf(filter(watches, other))...)
	}
	const most = 3
	test.Similar = first(filter(distinct(test.Similar), func(n int) bool { return !slices.Contains(issuesOf(same), n) }), most)
	return nil
}

// statusOf is the part of the description that needs no look-up.
func statusOf(rec store.Issue, facts policy.Facts, d policy.Decision) status.Issue {
	t := rec.Thread
	view := status.Issue{
		State: d.State, Ending: d.Ending, Fix: t.Fix, ProposedFix: t.ProposedFix,
		HeldUntil: d.HeldUntil, RemediesHeldUntil: d.RemediesHeldUntil, StaleAt: d.StaleAt, StaysClosed: d.State == policy.Closed && !d.Reopens,
		Failures: failuresOf(weighed(t.Report.Unplaced, rec), nil),
		Tests:    make([]status.Test, len(rec.Subjects)),
	}
	if t.Fix.Reverted {
		view.Fix, view.Revert = policy.Fix{}, t.Fix
	}
	if len(rec.Subjects) > 0 {
		view.Failures = nil
	}
	for _, s := range t.Report.Statements {
		switch {
		case s.Number == 0:
		case s.Claim == triage.Suspect:
			view.Suspects = distinct(append(view.Suspects, s.Number))
		case s.Claim == triage.Fix && !t.Posts[s.Post].Trusted && t.Fix.At.IsZero():
			view.ProposedFix = cmp.Or(view.ProposedFix, s.Number)
		}
	}
	for _, p := range t.Report.Posted {
		view.Posted = append(view.Posted, status.Posted{Author: t.Posts[p.Post].Author, Command: p.Command})
	}
	for _, link := range t.Report.Links {
		view.Links = append(view.Links, status.Link{URL: link.URL, State: cmp.Or(rec.Links[link.URL].State, status.LinkPending)})
	}
	for n, s := range rec.Subjects {
		view.Tests[n] = testStatus(s, facts.Tests[n], d.Tests[n], rec.PRs)
	}
	return view
}

func testStatus(s store.Subject, facts policy.Test, evidence policy.Evidence, prs []store.RemedyPR) status.Test {
	test := status.Test{
		Test: s.Test, Evidence: evidence, Finding: facts.Finding, Stopgaps: facts.Stopgaps, PRs: facts.PRs,
		Kinds: s.Kinds, Missing: s.Source.Missing, Owners: s.Source.Owners,
		Lifted: s.Source.Lifted, Days: status.Days(facts.Runs, evidence.Counted),
	}
	failed := evidence.Counted
	var builds []string
	var misses []flake.Miss
	for _, run := range failed {
		if run.Source != flake.FromSweep {
			builds = append(builds, run.Build)
		}
	}
	for _, f := range knownFailures(facts.Reports, failed) {
		if f.Miss != nil {
			misses = append(misses, *f.Miss)
		}
	}
	test.Failures, test.FailedBuilds = failuresOf(s.Sightings, failed), len(distinct(builds))
	if advice, ok := flake.Advise(misses); ok {
		test.Advice = &advice
	}
	if facts.Finding.Cause != flake.ByChance {
		proven := filter([]flake.Seed{facts.Finding.BadSeed}, func(seed flake.Seed) bool { return seed.Value != "" })
		test.Seeds = distinctValues(slices.Concat(reportedSeeds(s), proven, evidence.Seeds))
		test.Seeds = first(test.Seeds, max(1, min(shownSeeds, len(reportedSeeds(s)))))
	}
	for _, pr := range prs {
		if pr.State == policy.PRRefused && pr.Remedy == flake.Quarantine && !pr.Lift && containsTest(pr.Tests, s.Test) {
			test.Refusal = pr.Refusal
		}
	}
	for _, sighting := range s.Sightings {
		if sighting.Scope != "" && test.Scope != flake.Suite {
			test.Scope = sighting.Scope
		}
	}
	test.Scope = cmp.Or(facts.Finding.FailsIn, test.Scope)
	return test
}

func distinctValues(seeds []flake.Seed) []flake.Seed {
	return distinctBy(seeds, func(seed flake.Seed) string { return seed.Value })
}

func knownFailures(reports []policy.Report, runs []policy.Run) []*flake.Failure {
	var known []*flake.Failure
	for _, report := range reports {
		known = append(known, report.Failure)
	}
	for _, run := range runs {
		known = append(known, run.Failure)
	}
	return filter(known, func(f *flake.Failure) bool { return f != nil })
}

func failingOf(test status.Test) runner.Failing {
	onWindows := func(p flake.Platform) bool { return p.OS() == "windows" }
	return runner.Failing{
		Seeds: test.Seeds, Scope: test.Scope, Narrow: test.Narrow,
		Windows: slices.ContainsFunc(test.Failures, func(f status.Failure) bool { return slices.ContainsFunc(f.Platforms, onWindows) }),
	}
}
