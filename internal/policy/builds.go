package policy

import (
	"math"
	"slices"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
)

// Red is what failed in one build.
type Red struct {
	// Tests counts each that failed once, however many jobs it failed in. AllTests is 0 if no passes are listed.
	Tests, AllTests int
	// Jobs failed, and Explained of them showed a failed test.
	Jobs, Explained int
}

// IsOutage reports whether so much failed in one build that none of it is a flake. Half the limit of tests is enough
// when they are most of the build. Jobs that one test turned red count as one.
func (r Red) IsOutage(cfg config.Repo) bool {
	most := r.AllTests > 0 && 2*r.Tests > r.AllTests && r.Tests > 1
	causes := max(0, r.Jobs-r.Explained) + min(r.Jobs, r.Explained, r.Tests)
	return causes >= cfg.CI.OutageJobs || r.Tests >= cfg.CI.OutageTests || most && 2*r.Tests >= cfg.CI.OutageTests
}

// Unlikely reports whether a flake that has failed so often would seldom fail so many attempts running.
func Unlikely(attempts, failures, runs int, cfg config.Repo) bool {
	// With few runs, the rate is taken to be nearer a half.
	rate := float64(failures+1) / float64(runs+2)
	return attempts > 1 && math.Pow(rate, float64(attempts)) < cfg.Close.Risk
}

// Matches reports whether a test's failure is one of those known for it. A
// failure that nothing describes matches none.
func Matches(known []*flake.Failure, seen *flake.Failure) bool {
	return seen != nil && slices.ContainsFunc(known, func(k *flake.Failure) bool {
		return k != nil && flake.SameFailure(k, seen)
	})
}

// Recognise says whether a branch's failure is a known one, or whether nothing can tell: none is known, or it only
// has the shape of one whose words any failure could have.
func Recognise(known []*flake.Failure, seen *flake.Failure) (familiar, unclear bool) {
	if !Matches(known, seen) {
		return false, len(known) == 0 || seen == nil
	}
	sameWords := func(k *flake.Failure) bool { return k.Message == seen.Message }
	familiar = !seen.Generic || slices.ContainsFunc(known, sameWords)
	return familiar, !familiar
}

// EverydayRate counts a test's failures and runs in builds of the default branch.
func EverydayRate(all []Run) (failures, runs int) {
	for _, r := range all {
		if r.ordinary() && r.OnDefault && !r.Outage && r.Failed() {
			failures, runs = failures+r.Count, runs+r.Count
		} else if r.ordinary() && r.OnDefault && r.Passed() {
			runs += r.Count
		}
	}
	return failures, runs
}
