package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/runner"
)

// Status is where a tracked issue stands, as the status comment and the dashboard show it.
// Nothing is decided from it. Its text is untrusted, and its JSON is stored and public.
type Status struct {
	// Number is 0 in a preview.
	Number int           `json:"number,omitempty"`
	State  policy.State  `json:"state"`
	Ending policy.Ending `json:"ending,omitempty"`
	Tests  []TestStatus  `json:"tests"`
	// Failures holds the reports of an issue that names no test.
	Failures []Failure `json:"failures,omitempty"`
	// Fix is the merged fix; ProposedFix, one that is named but not seen to be merged.
	Fix         policy.Fix `json:"fix,omitzero"`
	ProposedFix int        `json:"proposed_fix,omitempty"`
	// Revert is the change that undid the fix, which is then not set.
	Revert policy.Fix `json:"revert,omitzero"`
	// Suspects are pull requests that somebody blamed.
	Suspects    []int    `json:"suspects,omitempty"`
	Posted      []Posted `json:"posted,omitempty"`
	Links       []Link   `json:"links,omitempty"`
	DuplicateOf int      `json:"duplicate_of,omitempty"`

	HeldUntil         time.Time `json:"held_until,omitzero"`
	RemediesHeldUntil time.Time `json:"remedies_held_until,omitzero"`
	StaleAt           time.Time `json:"stale_at,omitzero"`
	// StaleEnding is how it will close then.
	StaleEnding policy.Ending `json:"stale_ending,omitempty"`
	ClosedAt    time.Time     `json:"closed_at,omitzero"`

	// StaysClosed is true when no failure in CI reopens the issue; ManualClose, when the config leaves closing to people.
	StaysClosed bool `json:"stays_closed,omitempty"`
	ManualClose bool `json:"manual_close,omitempty"`

	// HasLog is true when the thread holds pasted output.
	HasLog bool `json:"has_log,omitempty"`
	// Preview is true for a thread that was read alone, so that nothing is known of its dates or of CI.
	Preview bool `json:"-"`

	Sweeps Sweeps `json:"sweeps,omitempty"`
	// SweepProblem says why the last sweep gave no answer.
	SweepProblem string `json:"sweep_problem,omitempty"`
	DashboardURL string `json:"dashboard_url,omitempty"`
}

// Sweeps says whether the repository can be swept. Empty means unknown.
type Sweeps string

// The answers.
const (
	SweepsReady   Sweeps = "ready"
	SweepsMissing Sweeps = "missing"
	SweepsOff     Sweeps = "off"
)

// TestStatus is where one of an issue's tests stands.
type TestStatus struct {
	Test     flake.Test      `json:"test"`
	Evidence policy.Evidence `json:"evidence"`
	Repro    runner.Repro    `json:"repro"`
	// OwnCommand is the runner's own, where Repro and Reproduction hold commands that take a pin or skip out first.
	OwnCommand string `json:"own_command,omitempty"`
	// Reproduction is the last search that made it fail.
	Reproduction *proof.Reproduction `json:"reproduction,omitempty"`
	// Fix is the latest that concerns this test.
	Fix policy.Fix `json:"fix,omitzero"`
	// Seeds are the failing seeds that Repro replays.
	Seeds    []flake.Seed `json:"seeds,omitempty"`
	Failures []Failure    `json:"failures,omitempty"`
	// Kinds are what the thread says of the failure, in logs or in prose.
	Kinds []flake.Kind `json:"kinds,omitempty"`
	// Narrow says whether its own file is enough to show the failure; Scope, where that shows, if known.
	Narrow   bool            `json:"narrow,omitempty"`
	Scope    flake.Scope     `json:"scope,omitempty"`
	Advice   *flake.Advice   `json:"advice,omitempty"`
	Finding  flake.Finding   `json:"finding,omitzero"`
	Remedies []policy.Remedy `json:"stopgaps,omitempty"`
	PRs      []policy.PR     `json:"prs,omitempty"`
	// Refusal says why an automatic remedy could not be made.
	Refusal string `json:"refusal,omitempty"`
	// Missing is true when the default branch was searched and the test was not found.
	Missing bool `json:"missing,omitempty"`
	// Vague is true when its name fits a test there, but may fit another too.
	Vague bool `json:"vague,omitempty"`
	// SameAs is an earlier open issue about this test; Similar, ones with the same failure.
	SameAs  int      `json:"same_as,omitempty"`
	Similar []int    `json:"similar,omitempty"`
	Owners  []string `json:"owners,omitempty"`
	// FailedBuilds counts the ordinary builds that it broke, which is the harm that it does.
	FailedBuilds int   `json:"failed_builds,omitempty"`
	Days         []Day `json:"days,omitempty"`
	// Lifted holds its earlier pins and skips.
	Lifted []policy.Period `json:"lifted,omitempty"`
}

// SetCommands gives a test the runner's commands, or ones that get past its pin or skip.
func (t *TestStatus) SetCommands(own runner.Repro, failing runner.Failing) {
	t.Repro, t.OwnCommand = own, ""
	if !slices.ContainsFunc(t.Remedies, func(r policy.Remedy) bool { return r.Liftable && !r.Gate }) {
		return
	}
	t.Repro, t.OwnCommand = runner.Unmarked(t.Test, failing, ""), own.Line()
	if t.Reproduction != nil {
		found := *t.Reproduction
		shown := runner.Failing{Seeds: []flake.Seed{found.Seed}, Scope: found.Scope, Narrow: found.Narrow}
		found.Command, t.Reproduction = runner.Unmarked(t.Test, shown, string(found.Recipe)).Line(), &found
	}
}

// Failure is one distinct way in which a test fails. Kind is empty if no log shows it.
type Failure struct {
	Kind    flake.Kind `json:"kind,omitempty"`
	Message string     `json:"message,omitempty"`
	// Signature is empty for a message too generic to tell failures apart.
	Signature string           `json:"signature,omitempty"`
	Reports   int              `json:"reports,omitempty"`
	Runs      int              `json:"runs,omitempty"`
	Seeds     []string         `json:"seeds,omitempty"`
	Platforms []flake.Platform `json:"platforms,omitempty"`
	Links     []string         `json:"links,omitempty"`
	// RunLinks holds the latest builds that showed it.
	RunLinks []string `json:"run_links,omitempty"`
}

// Posted is a command from the thread, shown as its author's.
type Posted struct {
	Author  string `json:"author"`
	Command string `json:"command"`
}

// Link is a linked build.
type Link struct {
	URL   string    `json:"url"`
	State LinkState `json:"state"`
}
