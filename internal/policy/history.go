package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// history is one test's runs and reports, sorted into what counts.
type history struct {
	*Test
	// runs, aside and reports are oldest first, whatever order the facts came in.
	runs, aside []*Run
	reports     []Report
	// known holds how the test is known to fail.
	known []*flake.Failure
	// failures holds the counted failures, on any commit. flaked holds those whose very code also passed.
	failures []*Run
	flaked   map[*Run]bool
	// spells holds the stretches of builds that failed running, and unended those that still go on.
	spells, unended [][]*Run
	// broke holds those that were part of a breakage.
	broke  map[*Run]bool
	sweeps []*sweepTally
	// resetAt is the last failure or trusted report that counts against the fix, or came before it.
	resetAt time.Time
	// resetBy is that failure, or nil if it was a report.
	resetBy *Run
	// failedAfterFix is true when something shows the fix not to work.
	failedAfterFix bool
	sightings      sightings
}

// sweepTally is how the plain trials of one sweep went for the test.
type sweepTally struct {
	at       time.Time
	platform flake.Platform
	passes   []*Run
	// others holds the runs that did not pass.
	others []*Run
	// brokenSetup says why the sweep shows nothing about the test.
	brokenSetup string
}

func newHistory(f *Facts, t *Test, runs []Run) *history {
	h := &history{Test: t, runs: make([]*Run, len(runs)), reports: slices.Concat(t.Reports, f.Reports)}
	for i := range runs {
		h.runs[i] = &runs[i]
	}
	for i := range t.Aside {
		if r := &t.Aside[i]; !r.At.Before(t.ReportedAt) {
			h.aside = append(h.aside, r)
		}
	}
	slices.SortFunc(h.reports, func(a, b Report) int { return a.At.Compare(b.At) })
	h.tallySweeps()
	h.findFlaked()
	h.countFailures()
	h.findSpells()
	h.findBreakages()
	h.findReset()
	h.sightings = h.listSightings()
	return h
}

func (h *history) tallySweeps() {
	type key struct {
		build    buildID
		platform flake.Platform
	}
	index := map[key]*sweepTally{}
	for _, r := range h.runs {
		if r.ordinary() {
			continue
		}
		s := index[key{r.build(), r.Platform}]
		if s == nil {
			s = &sweepTally{platform: r.Platform}
			index[key{r.build(), r.Platform}] = s
			h.sweeps = append(h.sweeps, s)
		}
		if s.at = r.At; r.CanPass() {
			s.passes = append(s.passes, r)
		} else {
			s.others = append(s.others, r)
		}
	}
}

func (h *history) findFlaked() {
	failedOn := map[string][]*Run{}
	h.flaked = map[*Run]bool{}
	for _, r := range h.runs {
		if r.Failed() && r.ordinary() {
			failedOn[r.Commit], h.flaked[r] = append(failedOn[r.Commit], r), r.CanPass()
		}
	}
	for _, r := range h.runs {
		for _, failure := range failedOn[r.Commit] {
			h.flaked[failure] = h.flaked[failure] || r.CanPass() && failure.repeats(r)
		}
	}
}

// sure is true of a failure that no change on a branch can explain.
func (h *history) sure(r *Run) bool { return r.Failed() && !r.Outage && (r.OnDefault || h.flaked[r]) }

// familiar is true of a failure that is known, or that nothing known speaks against.
func (h *history) familiar(f *flake.Failure) bool { return len(h.known) == 0 || Matches(h.known, f) }

// countFailures takes the sure failures, and a merge queue's familiar ones, as its pull request had passed.
// A sweep with no pass must first show that its set-up is not to blame.
func (h *history) countFailures() {
	passless := list.Filter(h.sweeps, func(s *sweepTally) bool { return len(s.passes) == 0 })
	doubted := map[*Run]bool{}
	for _, s := range passless {
		for _, r := range s.others {
			doubted[r] = true
		}
	}
	known := list.Map(h.reports, func(r Report) *flake.Failure { return r.Failure })
	for _, r := range h.runs {
		if h.sure(r) && !doubted[r] {
			known = append(known, r.Failure)
		}
	}
	h.known = distinctFailures(known)
	for _, s := range passless {
		s.brokenSetup = s.setupFault(h.known)
		for _, r := range s.others {
			doubted[r] = s.brokenSetup != ""
		}
	}
	h.failures = list.Filter(h.runs, func(r *Run) bool {
		return h.sure(r) && !doubted[r] || r.Queued && r.Failed() && !r.Outage && h.familiar(r.Failure)
	})
}

// distinctFailures keeps one for each signature, so that matching stays quick.
func distinctFailures(failures []*flake.Failure) []*flake.Failure {
	described := list.Filter(failures, func(f *flake.Failure) bool { return f != nil })
	return list.DistinctBy(described, func(f *flake.Failure) string { return cmp.Or(f.Signature, f.Message) })
}

// setupFault says why a sweep with no pass could not run the test, or "" if the test really failed every time.
func (s *sweepTally) setupFault(known []*flake.Failure) string {
	familiar := slices.ContainsFunc(s.others, func(r *Run) bool { return r.Failed() && Matches(known, r.Failure) })
	// A few failing seeds that fail again are expected, even when no report said how they fail.
	expected := len(known) == 0 && !slices.ContainsFunc(s.others, func(r *Run) bool { return !r.Failed() || !r.Replay })
	if familiar || expected {
		return ""
	}
	return cmp.Or(s.others[0].why(), neverPassed)
}

func (h *history) findReset() {
	for _, r := range h.failures {
		if !h.ofOldCode(r) {
			h.resetAt, h.resetBy = r.At, r
			h.failedAfterFix = h.failedAfterFix || h.againstFix(r)
		}
	}
	for _, report := range h.reports {
		if !report.Trusted {
			continue
		}
		if report.At.After(h.resetAt) {
			h.resetAt, h.resetBy = report.At, nil
		}
		h.failedAfterFix = h.failedAfterFix || !h.Fix.At.IsZero() && report.At.After(h.Fix.At)
	}
	h.failedAfterFix = h.failedAfterFix && !h.Fix.Reverted
}

// ofOldCode is true of a run that came after the fix, but lacks it.
func (h *history) ofOldCode(r *Run) bool { return r.LacksFix && r.At.After(h.Fix.At) }

// againstFix gives the fix no benefit of the doubt when a commit's ancestry is unknown.
func (h *history) againstFix(r *Run) bool {
	return !h.Fix.At.IsZero() && !r.LacksFix && (r.HasFix || r.At.After(h.Fix.At))
}

// fixStands is true when there is a fix that nothing has refuted.
func (h *history) fixStands() bool {
	return !h.Fix.At.IsZero() && !h.Fix.Reverted && !h.failedAfterFix && !h.Retry.Added
}

// holdsFix is true of a run on the code that is to be proved.
func (h *history) holdsFix(r *Run) bool {
	if h.Fix.Commit == "" {
		return !r.At.Before(h.Fix.At)
	}
	return r.HasFix
}
