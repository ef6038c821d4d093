package policy

import (
	"slices"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
)

// IsOutage reports whether so much failed in one build that none of it is a
// flake. Half the limit of tests is enough when they are most of the build.
// totalTests is 0 when the build's output does not list its passes.
func IsOutage(failedTests, totalTests, failedJobs int, cfg config.Repo) bool {
	most := totalTests > 0 && 2*failedTests > totalTests && failedTests > 1
	return failedJobs >= cfg.CI.OutageJobs || failedTests >= cfg.CI.OutageTests ||
		most && 2*failedTests >= cfg.CI.OutageTests
}

// Matches reports whether a test's failure is one of those known for it. A
// failure that nothing describes matches none.
func Matches(known []*flake.Failure, seen *flake.Failure) bool {
	return seen != nil && slices.ContainsFunc(known, func(k *flake.Failure) bool {
		return k != nil && flake.SameFailure(k, seen)
	})
}
