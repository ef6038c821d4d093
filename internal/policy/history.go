package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// history is one test's runs and reports, sorted into what counts.
type history struct {
	*Test
	fix Fix
	// runs and reports are oldest first, whatever order the facts came in.
	runs    []*Run
	reports []Report
	// failures holds the counted failures, on any commit.
	failures []*Run
	sweeps   []*sweepTally
	// resetAt is the last failure or trusted report that counts against the fix, or came before it.
	resetAt time.Time
	// resetBy is that failure, or nil if it was a report.
	resetBy *Run
	// failedAfterFix is true when that shows the fix not to work.
	failedAfterFix bool
}

// sweepTally is how one sweep went for the test.
type sweepTally struct {
	at       time.Time
	platform flake.Platform
	passed   bool
	// others holds the runs that did not pass.
	others []*Run
	// brokenSetup says why the sweep shows nothing about the test.
	brokenSetup string
}

func newHistory(f *Facts, t *Test, runs []Run) *history {
	h := &history{Test: t, fix: f.Fix, runs: make([]*Run, len(runs)), reports: slices.Concat(t.Reports, f.Reports)}
	for i := range runs {
		h.runs[i] = &runs[i]
	}
	slices.SortFunc(h.reports, func(a, b Report) int { return a.At.Compare(b.At) })
	h.tallySweeps()
	h.countFailures()
	h.findReset()
	return h
}

// Failed is true when any attempt failed, even if a retry then passed.
func (r *Run) Failed() bool { return flake.Verdict(r.Outcome, r.Failure) == flake.Failed }

// Passed is true when the test passed with no retry.
func (r *Run) Passed() bool { return flake.Verdict(r.Outcome, r.Failure) == flake.Passed }

// CanPass is true when the last attempt passed, which shows that neither the commit nor the set-up is broken.
func (r *Run) CanPass() bool { return r.Outcome == flake.Passed }

func (r *Run) ordinary() bool { return r.Source != flake.FromSweep }

// scope takes an ordinary build to have run the suite.
func (r *Run) scope() flake.Scope {
	if r.Scope == "" && r.ordinary() {
		return flake.Suite
	}
	return r.Scope
}

func (r *Run) why() string {
	if r.Failure != nil {
		return r.Failure.Message
	}
	return r.Reason
}

// buildID tells builds apart, by time if nothing names them.
type buildID struct {
	name string
	at   int64
}

func (r *Run) build() buildID {
	if name := cmp.Or(r.Build, r.URL); name != "" {
		return buildID{name: name}
	}
	return buildID{at: r.At.UnixNano()}
}

func (h *history) tallySweeps() {
	type key struct {
		build    buildID
		platform flake.Platform
	}
	index := make(map[key]*sweepTally, len(h.runs)/2)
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
		s.at = r.At
		if r.CanPass() {
			s.passed = true
		} else {
			s.others = append(s.others, r)
		}
	}
}

// countFailures first takes the failures that stand by themselves, and then those that match one.
func (h *history) countFailures() {
	passless := list.Filter(h.sweeps, func(s *sweepTally) bool { return !s.passed })
	counted, known := h.plainFailures(passless)
	for _, r := range h.runs {
		if counts, judged := counted[r]; judged && !counts {
			counted[r] = Matches(known, r.Failure)
		}
	}
	for _, s := range passless {
		s.brokenSetup = s.setupFault(known)
		for _, r := range s.others {
			counted[r] = s.brokenSetup == "" && !r.Outage
		}
	}
	h.failures = list.Filter(h.runs, func(r *Run) bool { return r.Failed() && counted[r] })
}

// plainFailures says of each failure, but for those in an outage or a sweep with no pass, whether it stands
// by itself: a branch's may be the branch's own fault. It returns how those that do, and the reports, failed.
func (h *history) plainFailures(passless []*sweepTally) (stands map[*Run]bool, known []*flake.Failure) {
	doubted := map[*Run]bool{}
	for _, s := range passless {
		for _, r := range s.others {
			doubted[r] = true
		}
	}
	known, stands = list.Map(h.reports, func(r Report) *flake.Failure { return r.Failure }), map[*Run]bool{}
	passes := h.passesOffDefault()
	for _, r := range h.runs {
		if !r.Failed() || r.Outage || doubted[r] {
			continue
		}
		if stands[r] = r.OnDefault || r.CanPass() || r.Commit != "" && anyCovers(passes[r.Commit], r.Platform); stands[r] {
			known = append(known, r.Failure)
		}
	}
	// One for each signature, so that matching stays quick.
	known = list.Filter(known, func(f *flake.Failure) bool { return f != nil })
	return stands, list.DistinctBy(known, func(f *flake.Failure) string { return cmp.Or(f.Signature, f.Message) })
}

// passesOffDefault gives, for each commit that failed on a branch, the platforms where it also passed.
func (h *history) passesOffDefault() map[string][]flake.Platform {
	passes := map[string][]flake.Platform{}
	for _, r := range h.runs {
		if r.Failed() && !r.OnDefault {
			passes[r.Commit] = nil
		}
	}
	for _, r := range h.runs {
		if platforms, wanted := passes[r.Commit]; wanted && r.CanPass() && !slices.Contains(platforms, r.Platform) {
			passes[r.Commit] = append(platforms, r.Platform)
		}
	}
	return passes
}

// setupFault says why a sweep with no pass could not run the test, or "" if the test really failed every time.
func (s *sweepTally) setupFault(known []*flake.Failure) string {
	familiar := slices.ContainsFunc(s.others, func(r *Run) bool { return r.Failed() && Matches(known, r.Failure) })
	// A few failing seeds that fail again are expected, even when no report said how they fail.
	expected := len(known) == 0 && !slices.ContainsFunc(s.others, func(r *Run) bool { return !r.Failed() || !r.Replay })
	if familiar || expected {
		return ""
	}
	return cmp.Or(s.others[0].why(), "the test never passed")
}

func (h *history) findReset() {
	for _, r := range h.failures {
		if r.LacksFix && r.At.After(h.fix.At) {
			continue
		}
		h.resetAt, h.resetBy = r.At, r
		h.failedAfterFix = h.failedAfterFix || h.againstFix(r)
	}
	for _, report := range h.reports {
		if !report.Trusted {
			continue
		}
		if report.At.After(h.resetAt) {
			h.resetAt, h.resetBy = report.At, nil
		}
		h.failedAfterFix = h.failedAfterFix || !h.fix.At.IsZero() && report.At.After(h.fix.At)
	}
	h.failedAfterFix = h.failedAfterFix && !h.fix.Reverted
}

// againstFix gives the fix no benefit of the doubt when a commit's ancestry is unknown.
func (h *history) againstFix(r *Run) bool {
	return !h.fix.At.IsZero() && !r.LacksFix && (r.HasFix || r.At.After(h.fix.At))
}

// fixStands is true when there is a fix that no failure has refuted.
func (h *history) fixStands() bool { return !h.fix.At.IsZero() && !h.fix.Reverted && !h.failedAfterFix }

// lastSighting is the last failure that was seen, or that anyone reported.
func (h *history) lastSighting() time.Time {
	if len(h.reports) == 0 {
		return h.resetAt
	}
	return clock.Latest(h.resetAt, h.reports[len(h.reports)-1].At)
}

// firstSighting is when the issue first heard of the test.
func (h *history) firstSighting() (first time.Time) {
	if len(h.reports) > 0 {
		first = h.reports[0].At
	}
	if len(h.failures) > 0 {
		first = clock.Earliest(first, h.failures[0].At)
	}
	return first
}
