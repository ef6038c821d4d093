// Package policy decides what should happen to an issue. It is pure: facts,
// config and the time go in, and actions with their reasons come out.
package policy

import (
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

// Facts is all that is known about one tracked issue. A zero time means "never".
type Facts struct {
	TrackedAt time.Time
	Open      bool
	Locked    bool
	// Closed describes the last close, while the issue is closed.
	Closed Closure
	// StateChanges counts closes and reopenings, which tells one close from the next.
	StateChanges int
	// ReopenedAt is when a person last reopened it, which holds it.
	ReopenedAt time.Time
	// Hold is the last /flaky hold that was not lifted; KeepEnabledAt, a
	// maintainer's request not to disable the test.
	Hold          Hold
	KeepEnabledAt time.Time
	// WontFix is true when a maintainer said so.
	WontFix bool
	// Assigned and OpenLinkedPR show that somebody is at work.
	Assigned, OpenLinkedPR bool
	// Fix is the latest merged fix, or a maintainer's word of one.
	Fix Fix
	// WarnedAt is when the last stale warning was posted.
	WarnedAt time.Time
	// Reports holds the sightings that name no test. They bear on every test.
	Reports []Report
	Tests   []Test
	Sweeps  Sweeps
	// OpenAutomaticPRs counts the repository's open remedy PRs that nobody asked for.
	OpenAutomaticPRs int
	// AutomaticPRs are this issue's open ones, lifts included. WithdrawnPRs counts those that the bot has closed.
	AutomaticPRs []AutomaticPR
	WithdrawnPRs int
	Pace         Pace
	// Said holds the keys of the notices already given, each of which is given once.
	Said map[string]bool
	// Recorded holds the keys of the actions that were recorded in place of being taken.
	Recorded map[string]bool
}

// AutomaticPR is an open pull request that nobody asked for. Tests indexes Facts.Tests.
type AutomaticPR struct {
	PR
	Tests []int
}

// Closure is how an issue was closed.
type Closure struct {
	At time.Time `json:"at,omitzero"`
	// Ending is set when the bot closed it, by its own rule or on command, and for a duplicate.
	Ending Ending `json:"ending,omitempty"`
	// NotPlanned is true when a maintainer closed it as not planned.
	NotPlanned bool `json:"not_planned,omitempty"`
	// Again is true when a person closed it after the bot had reopened it, with no new fix.
	Again bool `json:"again,omitempty"`
}

// Hold stops automatic remedies and closes. Days of 0 means the default length.
type Hold struct {
	At   time.Time
	Days int
}

// Fix is a change said to fix the test. Commit is empty for a mere word of one.
type Fix struct {
	At     time.Time `json:"at,omitzero"`
	PR     int       `json:"pr,omitempty"`
	Commit string    `json:"commit,omitempty"`
	// Reverted is true when the change is the one that undid the fix. Passes count from it all the same.
	Reverted bool `json:"reverted,omitempty"`
}

// Test is what is known about one of an issue's tests.
type Test struct {
	Test flake.Test
	// Found is true when the test is in the default branch.
	Found bool
	// ReportedAt is when this issue first heard of it. Earlier runs are another issue's.
	ReportedAt time.Time
	// TrackedElsewhere is true when an earlier open issue is about it.
	TrackedElsewhere bool
	// Superseded is true when another issue on the test was closed after this one.
	Superseded bool
	// RemovedAt is when a test that was once found left the source.
	RemovedAt time.Time
	// MissingSince is the first complete report, after the test's last run, that
	// listed its neighbours' passes but not the test; MissingLast is the latest.
	MissingSince, MissingLast time.Time
	Reports                   []Report
	// Runs holds each once, in any order; those that share a time, in the order they ran.
	Runs    []Run
	Finding flake.Finding
	// Pinnable is true when the test has a place for a pin of its own, not a suite-wide one.
	Pinnable bool
	// Remedies holds the pins and skips in the default branch now.
	Remedies []Remedy
	// Lifted holds its earlier ones.
	Lifted []Period
	// PRs holds the bot's pull requests for this test, oldest first.
	PRs []PR
}

// Report is a person's word that the test failed.
type Report struct {
	At time.Time
	// Trusted is true for somebody with triage rights.
	Trusted  bool
	Failure  *flake.Failure
	Seeds    []flake.Seed
	Platform flake.Platform
	Scope    flake.Scope
}

// Run stands for Count alike runs from one trusted build or sweep. Runs from
// forks, cached reports and sweeps of a pull request never get here.
type Run struct {
	At       time.Time      `json:"at"`
	Outcome  flake.Outcome  `json:"outcome"`
	Count    int            `json:"count"`
	Commit   string         `json:"commit,omitempty"`
	Platform flake.Platform `json:"platform,omitempty"`
	Seed     flake.Seed     `json:"seed,omitzero"`
	Scope    flake.Scope    `json:"scope,omitempty"`
	Source   flake.Source   `json:"source"`
	// Seconds is the mean cost of one of the runs.
	Seconds float64        `json:"seconds,omitempty"`
	Failure *flake.Failure `json:"failure,omitempty"`
	// Reason says why it was skipped or did not run.
	Reason string `json:"reason,omitempty"`
	// Build is the same for all runs of one CI build (whatever the attempt) or sweep.
	Build string `json:"build,omitempty"`
	URL   string `json:"url,omitempty"`
	// OnDefault is true on the default branch.
	OnDefault bool `json:"on_default,omitempty"`
	// Replay, Pinned: as in flake.Run. Outage marks a build in which many tests or jobs failed.
	Replay bool `json:"replay,omitempty"`
	Pinned bool `json:"pinned,omitempty"`
	Outage bool `json:"outage,omitempty"`
	// Opener marks the failure that opened the issue, and any run kept while it was
	// untracked or closed. Such a failure counts, but is left out of the rate.
	Opener bool `json:"opener,omitempty"`
	// FailuresOnly marks a failure from a job whose passes are not collected, so it says nothing about the rate.
	FailuresOnly bool `json:"failures_only,omitempty"`
	// Unsure marks a failure under a name that fits a namesake too. It holds the issue open, but calls for no remedy.
	Unsure bool `json:"-"`
	// HasFix is true when Commit is known to hold Facts.Fix.Commit, LacksFix when known not to.
	HasFix   bool `json:"-"`
	LacksFix bool `json:"-"`
}

// Remedy is a pin or skip in force.
type Remedy struct {
	Kind  flake.Remedy `json:"remedy"`
	Since time.Time    `json:"since"`
	// Ours is true when the bot wrote it; Liftable, when it can take it out.
	Ours     bool `json:"ours,omitempty"`
	Liftable bool `json:"liftable,omitempty"`
	// Unseen is true when only a maintainer's word shows it, so only their word ends it.
	Unseen bool `json:"unseen,omitempty"`
	// Gate is true for a quarantine that leaves the test running.
	Gate bool   `json:"gate,omitempty"`
	Seed string `json:"seed,omitempty"`
	// PR is the pull request that brought it, if known.
	PR int `json:"pr,omitempty"`
}

// PRState is where a pull request stands.
type PRState string

// The states. PRRefused means that no safe edit existed, so none was opened.
const (
	PROpen    PRState = "open"
	PRMerged  PRState = "merged"
	PRClosed  PRState = "closed"
	PRRefused PRState = "refused"
)

// PR is a pull request of the bot's that applies or lifts a remedy.
type PR struct {
	Number int          `json:"number,omitempty"`
	Remedy flake.Remedy `json:"remedy"`
	Lift   bool         `json:"lift,omitempty"`
	State  PRState      `json:"state"`
	// At is when it reached that state.
	At time.Time `json:"at"`
}

// Sweeps is what sweeps can do for the issue, and have done.
type Sweeps struct {
	// Available is true when the repository has the workflow, or a machine that asks for plans.
	Available bool
	// Reach lists the platforms that sweeps can run on.
	Reach []flake.Platform
	// Pending is true while one is queued or running.
	Pending bool
	// LastAt is when the last one that reported back, or was given up, was started.
	LastAt time.Time
	// Lost counts the tasks that gave no answer.
	Lost int
	// Asking is set while a machine outside Actions asks for work, which is then only for its platform.
	Asking *flake.Platform
	// Ticked is true when the repository's sweep schedule has fired since LastAt.
	Ticked bool
	// IssueMinutes were spent on this issue; TodayMinutes, on the repository today.
	IssueMinutes, TodayMinutes float64
}
