package policy

import (
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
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
	// StaleEnding is how it will close then.
	StaleEnding Ending `json:"-"`
	// Proving is true of a closed issue whose fix still wants the passes of builds.
	Proving bool `json:"-"`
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
	// Reported: no trusted run has shown the failure.
	Reported State = "reported"
	// Failing: trusted runs show a flake, and there is no later fix.
	Failing State = "failing"
	// Broken: it fails in every build, or under every seed and scope.
	Broken      State = "broken"
	Pinned      State = "pinned"
	Quarantined State = "quarantined"
	// Verifying: proof is being gathered, after a fix or a quiet spell.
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
	NotReproduced   Ending = "not_reproduced"
	Stale           Ending = "stale"
	Gone            Ending = "gone"
	Accepted        Ending = "accepted"
	Duplicate       Ending = "duplicate"
	ByPerson        Ending = "closed_by_person"
)

// Verified is true of an ending that runs have proved.
func (e Ending) Verified() bool { return e == Fixed || e == NoLongerFailing }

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
	// OldCommit is the last code that is known to have failed. Without it, that is the default branch at OldAt.
	OldCommit string    `json:"-"`
	OldAt     time.Time `json:"-"`
	// SecondsPerRun is how long one takes, or 0 if that is not known.
	SecondsPerRun float64 `json:"-"`
	// Needs lists the conditions for closing, met or not.
	Needs []Need `json:"needs,omitempty"`
	// LastFailure is the last counted failure or trusted report, and LastFailureURL its build.
	LastFailure    time.Time `json:"last_failure,omitzero"`
	LastFailureURL string    `json:"last_failure_url,omitempty"`
	// LastSighting is the last failure that anybody saw.
	LastSighting time.Time `json:"last_sighting,omitzero"`
	// FailedAfterFix is true when the test failed on a commit that holds the fix, and Refutation the contrast that
	// showed it, if one did.
	FailedAfterFix bool   `json:"failed_after_fix,omitempty"`
	Refutation     *Proof `json:"refutation,omitempty"`
	// Way is how sweeps make it fail. InVain is what they tried on the platforms where nothing has.
	Way    *Way     `json:"way,omitempty"`
	InVain Searched `json:"in_vain,omitzero"`
	// HeadCheck is the sweep that would bear a proof out on the present head, while that is lacking.
	HeadCheck *SweepRequest `json:"-"`
	// Proofs holds the contrasts of the present code, by platform.
	Proofs []Proof `json:"proofs,omitempty"`
	// Needed is the most passes in a row that a platform's jobs must reach together. It is 0 with no measured rate.
	Needed  int      `json:"needed"`
	Streaks []Streak `json:"streaks"`
	// Seeds are the known failing seeds; Unreplayed, those with no passing replay yet.
	Seeds      []flake.Seed `json:"seeds,omitempty"`
	Unreplayed []flake.Seed `json:"unreplayed,omitempty"`
	// QuietUntil is set while the quiet days have not passed.
	QuietUntil time.Time `json:"quiet_until,omitzero"`
	// Scope is where it fails; empty if in either, or if that is not known.
	Scope flake.Scope `json:"scope,omitempty"`
	// Remedy is what suits the cause.
	Remedy flake.Remedy `json:"remedy,omitempty"`
	// Restores is true when the bot will offer to take the pin or skip out unasked, should the fix stand.
	Restores bool `json:"restores,omitempty"`
	// Skipped is true when the latest build skipped the test; Missing, when it left the test out.
	Skipped bool `json:"skipped,omitempty"`
	Missing bool `json:"missing,omitempty"`
	// Retried is true when its source has it tried again, so that a green job does not show a pass.
	Retried bool `json:"retried,omitempty"`
	// SetupBroken says, in a log's untrusted words, why sweeps are paused.
	// OutOfBudget is true when their minutes cannot buy the sweep that is needed.
	SetupBroken string `json:"setup_broken,omitempty"`
	OutOfBudget bool   `json:"out_of_budget,omitempty"`
}

// Streak is the counted passes in a row of one job where the test failed. A platform with no such job has an empty one.
type Streak struct {
	Platform flake.Platform `json:"platform,omitempty"`
	Job      string         `json:"job,omitempty"`
	Passes   int            `json:"passes"`
	Goal     int            `json:"goal,omitempty"`
	// Unreachable is true when no runs have come from the job of late.
	Unreachable bool `json:"unreachable,omitempty"`
}

// Proof is the sum of the contrasts of one change on one platform.
type Proof struct {
	proof.Contrast
	Platform flake.Platform `json:"platform,omitempty"`
	// URL is the last sweep's.
	URL string `json:"url,omitempty"`
}

// Searched is the trials of some searches, and the parts of the recipes that they had.
type Searched struct {
	Runs  int      `json:"runs"`
	Parts []string `json:"parts"`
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
	// Unproved marks a Lift of a remedy whose fix only builds can prove.
	Unproved bool `json:"unproved,omitempty"`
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
	// Builds holds the addresses of those whose failures call for the remedy.
	Builds []string `json:"builds,omitempty"`
}

// SweepRequest is the sweep that one test needs on one platform. Its fields are those of sweep.Task.
type SweepRequest struct {
	Platform  flake.Platform `json:"platform,omitempty"`
	Runs      int            `json:"runs"`
	Seconds   int            `json:"seconds"`
	Replay    []flake.Seed   `json:"replay,omitempty"`
	Scope     flake.Scope    `json:"scope,omitempty"`
	Narrow    bool           `json:"narrow,omitempty"`
	Diagnose  bool           `json:"diagnose,omitempty"`
	Reproduce bool           `json:"reproduce,omitempty"`
	Under     recipe.Recipe  `json:"under,omitempty"`
	FailFast  bool           `json:"fail_fast,omitempty"`
	Before    string         `json:"before,omitempty"`
	BeforeAt  time.Time      `json:"before_at,omitzero"`
	After     string         `json:"after,omitempty"`
	Failures  int            `json:"failures,omitempty"`
	// PR is set for a contrast of a pull request, whose head is After.
	PR int `json:"pr,omitempty"`
}
