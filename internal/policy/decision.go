package policy

import (
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

// Decision is where an issue stands and what to do about it.
type Decision struct {
	State State `json:"state"`
	// Ending is set when the issue is closed or is to be.
	Ending Ending `json:"ending,omitempty"`
	// Completed is true when that Ending's state_reason is "completed".
	Completed bool `json:"completed,omitempty"`
	// Reopens is true of a closed issue that a new failure in CI would bring back.
	Reopens bool `json:"reopens,omitempty"`
	// Tests matches Facts.Tests by index.
	Tests   []Evidence `json:"tests"`
	Actions []Action   `json:"actions,omitempty"`
	// Breaker holds those that must wait for tomorrow, as too many like them were taken today.
	Breaker []Action `json:"-"`
	// HeldUntil is set while closing and remedies are held; RemediesHeldUntil, while remedies are.
	HeldUntil         time.Time `json:"held_until,omitzero"`
	RemediesHeldUntil time.Time `json:"remedies_held_until,omitzero"`
	// StaleAt is when the issue will close unverified if nothing changes; zero if it will not.
	StaleAt time.Time `json:"stale_at,omitzero"`
	// WantsSweep is true when the next scheduled sweep should include the issue.
	WantsSweep bool `json:"wants_sweep,omitempty"`
	// Wake is when time alone next changes the decision; zero if never.
	Wake time.Time `json:"wake,omitzero"`
}

// State is the headline of an issue or a test.
type State string

// The states.
const (
	// NeedsTest: nothing names a test.
	NeedsTest State = "needs_test"
	// Reported: no trusted run has shown the failure or a counted pass.
	Reported State = "reported"
	// Failing: trusted runs show a flake, and there is no later fix.
	Failing State = "failing"
	// Broken: it fails under every seed and scope.
	Broken      State = "broken"
	Pinned      State = "pinned"
	Quarantined State = "quarantined"
	// Verifying: passes are being counted, after a fix or a quiet spell.
	Verifying State = "verifying"
	// Lifting: the evidence is in, and only the remedy stands in the way.
	Lifting State = "lifting"
	Closed  State = "closed"
)

// Ending is why an issue ends.
type Ending string

// The endings. ByPerson is a close that a person or a merge made, which the bot goes on watching.
const (
	Fixed           Ending = "fixed"
	NoLongerFailing Ending = "no_longer_failing"
	Stale           Ending = "stale"
	Gone            Ending = "gone"
	Accepted        Ending = "accepted"
	Duplicate       Ending = "duplicate"
	ByPerson        Ending = "closed_by_person"
)

// Evidence is what the runs show about one test.
type Evidence struct {
	State State `json:"state"`
	// Ending is set once this test could close.
	Ending Ending `json:"ending,omitempty"`
	// Failures of Runs were seen among runs collected whatever their outcome, up to a fix.
	Failures int `json:"failures"`
	Runs     int `json:"runs"`
	// Chosen holds the runs that speak for the test, and Counted the failures that count, oldest first.
	Chosen  []Run `json:"-"`
	Counted []Run `json:"-"`
	// Known is true when the test was found in the repository or in trusted CI.
	Known bool `json:"-"`
	// Needs lists the conditions for closing, met or not.
	Needs []Need `json:"needs,omitempty"`
	// LastFailure is the last counted failure or trusted report, and LastFailureURL its build.
	LastFailure    time.Time `json:"last_failure,omitzero"`
	LastFailureURL string    `json:"last_failure_url,omitempty"`
	// FailedAfterFix is true when a counted failure came on a commit that holds the fix.
	FailedAfterFix bool `json:"failed_after_fix,omitempty"`
	// Needed is the passes in a row that each Streak must reach.
	Needed  int      `json:"needed"`
	Streaks []Streak `json:"streaks"`
	// Seeds are the known failing seeds; Unreplayed, those with no passing replay yet.
	Seeds      []flake.Seed `json:"seeds,omitempty"`
	Unreplayed []flake.Seed `json:"unreplayed,omitempty"`
	// QuietUntil is set while the quiet days have not passed.
	QuietUntil time.Time `json:"quiet_until,omitzero"`
	// Scope is where passes count; empty if either does.
	Scope flake.Scope `json:"scope,omitempty"`
	// Remedy is what suits the cause.
	Remedy flake.Remedy `json:"remedy,omitempty"`
	// Skipped is true when the latest build skipped the test; Missing, when it left the test out.
	Skipped bool `json:"skipped,omitempty"`
	Missing bool `json:"missing,omitempty"`
	// AwaitsSweep is true while a stranger's report waits for its one sweep.
	AwaitsSweep bool `json:"awaits_sweep,omitempty"`
	// SetupBroken says, in a log's untrusted words, why sweeps are paused.
	// OutOfBudget is true when they cannot reach Needed.
	SetupBroken string `json:"setup_broken,omitempty"`
	OutOfBudget bool   `json:"out_of_budget,omitempty"`
}

// Streak is the counted passes in a row on one platform where the test failed.
type Streak struct {
	Platform flake.Platform `json:"platform,omitempty"`
	Passes   int            `json:"passes"`
	// Unreachable is true when neither CI nor sweeps run there.
	Unreachable bool `json:"unreachable,omitempty"`
}

// Kind is the sort of an Action.
type Kind string

// The kinds of action.
const (
	Close  Kind = "close"
	Reopen Kind = "reopen"
	// Refile opens a linked issue, since this one is locked or long closed.
	Refile    Kind = "refile"
	WarnStale Kind = "warn_stale"
	// Apply and Lift open a pull request, and Withdraw closes one.
	Apply    Kind = "apply"
	Lift     Kind = "lift"
	Withdraw Kind = "withdraw"
	Sweep    Kind = "sweep"
	// RemedyFailed and Remind are notices, each given once.
	RemedyFailed Kind = "remedy_failed"
	Remind       Kind = "remind"
)

// Action is one thing to do.
type Action struct {
	Kind Kind `json:"kind"`
	// Key is the same for the same effect, which happens once. It uses letters, digits and "-".
	Key string `json:"key"`
	// Reason is a plain sentence for the record, with no untrusted text.
	Reason string `json:"reason"`
	// Test indexes Facts.Tests, for the kinds that concern one test.
	Test   int          `json:"test"`
	Remedy flake.Remedy `json:"remedy,omitempty"`
	// Targets are the tests of an Apply or a Lift.
	Targets []Target `json:"targets,omitempty"`
	// PR is the pull request to withdraw.
	PR int `json:"pr,omitempty"`
	// URL is the build behind a Reopen, Refile or RemedyFailed, if known.
	URL   string        `json:"url,omitempty"`
	Sweep *SweepRequest `json:"sweep,omitempty"`
	// Allowances must each give the issue a place before the action is taken.
	Allowances []Allowance `json:"-"`
}

// Target is a test in a pull request.
type Target struct {
	// Test indexes Facts.Tests.
	Test int `json:"test"`
	// Seed is the seed to pin.
	Seed flake.Seed `json:"seed,omitzero"`
}

// SweepRequest is the sweep that one test needs on one platform. Its fields are those of sweep.Task.
type SweepRequest struct {
	Platform flake.Platform `json:"platform,omitempty"`
	Runs     int            `json:"runs"`
	Seconds  int            `json:"seconds"`
	Replay   []flake.Seed   `json:"replay,omitempty"`
	Scope    flake.Scope    `json:"scope,omitempty"`
	FailedOn string         `json:"failed_on,omitempty"`
	Diagnose bool           `json:"diagnose,omitempty"`
}
