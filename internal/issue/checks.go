package issue

import (
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/list"
)

// Checks is what the builds of a pull request's head have shown, by workflow or job. It is stored as JSON.
type Checks struct {
	Commit  string           `json:"commit"`
	At      time.Time        `json:"at"`
	Checks  map[string]Check `json:"checks"`
	Comment StatusComment    `json:"comment,omitzero"`
}

// Check is what one of them showed.
type Check struct {
	Failed []FailedTest `json:"failed,omitempty"`
	// Unexplained is true when something failed with no failed test to show for it.
	Unexplained bool      `json:"unexplained,omitempty"`
	CanRerun    bool      `json:"can_rerun,omitempty"`
	At          time.Time `json:"at"`
}

// FailedTest is a test that failed on a pull request.
type FailedTest struct {
	ID string `json:"id"`
	// Issue is where it is tracked as flaky, or 0.
	Issue int `json:"issue,omitempty"`
	// Familiar is true when the failure matches one on that issue.
	Familiar bool   `json:"familiar,omitempty"`
	Message  string `json:"message,omitempty"`
}

// Add takes in a check of a commit, and reports whether it is news.
func (c *Checks) Add(name, commit string, check Check) bool {
	green := len(check.Failed) == 0 && !check.Unexplained
	late := check.At.Before(c.Checks[name].At) || c.Commit != commit && check.At.Before(c.At)
	if late || green && c.Checks == nil {
		return false
	}
	if c.Commit != commit {
		c.Commit, c.Checks = commit, map[string]Check{}
	}
	c.At, c.Checks[name] = clock.Latest(c.At, check.At), check
	return true
}

// Sum joins them all.
func (c *Checks) Sum() (all Check) {
	for _, name := range slices.Sorted(maps.Keys(c.Checks)) {
		check := c.Checks[name]
		all.Failed = list.Distinct(append(all.Failed, check.Failed...))
		all.Unexplained, all.CanRerun = all.Unexplained || check.Unexplained, all.CanRerun || check.CanRerun
	}
	return all
}

// OnlyFlakes is true when it failed, and every failed test is a tracked flake.
func (c Check) OnlyFlakes() bool {
	untracked := slices.ContainsFunc(c.Failed, func(t FailedTest) bool { return t.Issue == 0 })
	return len(c.Failed) > 0 && !c.Unexplained && !untracked
}
