package issue

import (
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// Checks is what the builds of a pull request's head have shown, by workflow or job. It is stored as JSON.
type Checks struct {
	Commit  string           `json:"commit"`
	At      time.Time        `json:"at"`
	Checks  map[string]Check `json:"checks"`
	Comment StatusComment    `json:"comment,omitzero"`
	// Running counts, by check and test, the attempts that have failed it in a row, over all commits.
	Running map[string]map[string]int `json:"running,omitempty"`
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
	// Familiar is true when the failure matches one on that issue, and Unclear when nothing there can tell.
	Familiar bool   `json:"familiar,omitempty"`
	Unclear  bool   `json:"unclear,omitempty"`
	Message  string `json:"message,omitempty"`
	// Failures of Runs is its rate on the default branch.
	Failures int `json:"failures,omitempty"`
	Runs     int `json:"runs,omitempty"`
	// Attempts is set once it has failed here more often in a row than that rate explains.
	Attempts int `json:"-"`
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
	if !check.At.Equal(c.Checks[name].At) {
		c.count(name, check)
	}
	c.At, c.Checks[name] = clock.Latest(c.At, check.At), check
	return true
}

func (c *Checks) count(name string, check Check) {
	running := map[string]int{}
	for _, t := range check.Failed {
		running[t.ID] = c.Running[name][t.ID] + 1
	}
	if c.Running == nil {
		c.Running = map[string]map[string]int{}
	}
	c.Running[name] = running
}

// Sum joins them all.
func (c *Checks) Sum(cfg config.Repo) (all Check) {
	for _, name := range slices.Sorted(maps.Keys(c.Checks)) {
		check := c.Checks[name]
		for _, t := range check.Failed {
			if attempts := c.Running[name][t.ID]; policy.Unlikely(attempts, t.Failures, t.Runs, cfg) {
				t.Attempts = attempts
			}
			all.Failed = list.Distinct(append(all.Failed, t))
		}
		all.Unexplained, all.CanRerun = all.Unexplained || check.Unexplained, all.CanRerun || check.CanRerun
	}
	return all
}

// OnlyFlakes is true when it failed, and every failed test is a tracked flake.
func (c Check) OnlyFlakes() bool {
	untracked := slices.ContainsFunc(c.Failed, func(t FailedTest) bool { return t.Issue == 0 })
	return len(c.Failed) > 0 && !c.Unexplained && !untracked
}
