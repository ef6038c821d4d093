// Package policy decides what should happen to an issue. It is pure: facts,
// config and the time go in, and actions with their reasons come out.
package policy

import (
	"cmp"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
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
	// ReopenedAt is when a person last reopened it, and KeepOpenAt when a maintainer last asked that it stay open.
	ReopenedAt, KeepOpenAt time.Time
	// Refuted is true once a failure has undone a verified close.
	Refuted bool
	// Settled is true of a close from before contrasts, which is not looked into.
	Settled bool
	// Exempt is true when a label keeps it from an unverified close. Disabling is true when CI skips the test
	// for as long as the issue is open.
	Exempt, Disabling bool
	// Hold is the last /flaky hold that was not lifted; KeepEnabledAt, a
	// maintainer's request not to disable the test.
	Hold          Hold
	KeepEnabledAt time.Time
	// WontFix is true when a maintainer said so.
	WontFix bool
	// Assigned and OpenLinkedPR show that somebody is at work.
	Assigned, OpenLinkedPR bool
	// AssigneeActiveAt is when an assignee was last given the issue, or wrote on it.
	AssigneeActiveAt time.Time
	// Fix is the latest merged fix of any of its tests, or a maintainer's word of one.
	Fix Fix
	// WarnedAt is when the last stale warning was posted.
	WarnedAt time.Time
	// Reports holds the sightings that name no test. They bear on every test.
	Reports []Report
	Tests   []Test
	Sweeps  Sweeps
	// OpenAutomaticPRs counts the repository's open remedy PRs that nobody asked for.
	OpenAutomaticPRs int
	// OpenPRs are the bot's on this issue, lifts included. WithdrawnPRs counts those that the bot has closed.
	OpenPRs      []OpenPR
	WithdrawnPRs int
	Pace         Pace
	// Said holds the keys of the notices already given, each of which is given once.
	Said map[string]bool
	// Recorded holds the keys of the actions that were recorded in place of being taken.
	Recorded map[string]bool
}

// OpenPR is one of the bot's that is open. Tests indexes Facts.Tests.
type OpenPR struct {
	PR
	Tests []int
	// Automatic is true when nobody asked for it.
	Automatic bool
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
	// Parent is a revision just before it.
	Parent string `json:"parent,omitempty"`
	// Reverted is true when the change is the one that undid the fix. Passes count from it all the same.
	Reverted bool `json:"reverted,omitempty"`
}

// Before is the code without it.
func (f Fix) Before() string { return cmp.Or(f.Parent, f.Commit+"~1") }

// Proposal is an open pull request, from the repository itself, that is meant as a fix.
type Proposal struct {
	PR int `json:"pr"`
	// Base is where its branch left the default one.
	Base string `json:"base"`
	Head string `json:"head"`
}

// Retry is what the source shows of a framework's retry around a test.
type Retry struct {
	Present bool `json:"present,omitempty"`
	// Added is true if the test had none when it was first read.
	Added bool `json:"added,omitempty"`
	// Until is when one that was added went again.
	Until time.Time `json:"until,omitzero"`
}

// Test is what is known about one of an issue's tests.
type Test struct {
	Test flake.Test
	// Found is true when the test is in the default branch.
	Found bool
	// Likely is true when a test of its name was seen there, which may have a namesake.
	Likely bool
	// Head is that branch's commit when it was last read, and HeadAt when it was first seen to be.
	Head   string
	HeadAt time.Time
	Retry  Retry
	// Fix is the latest of those that concern this test.
	Fix       Fix
	Proposals []Proposal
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
	Runs []Run
	// Aside holds, in order, the runs that say nothing of everyday ones: provoked trials, and what forks saw.
	Aside     []Run
	Searches  []Search
	Contrasts []Contrast
	Finding   flake.Finding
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
	// Lapsed is true when another bot closed it, which is nobody's refusal.
	Lapsed bool `json:"lapsed,omitempty"`
	// At is when it reached that state.
	At time.Time `json:"at"`
}

// Search is a sweep's search of the recipes.
type Search struct {
	proof.Reproduction
	Swept
}

// Contrast is a sweep's contrast of old code with new.
type Contrast struct {
	proof.Contrast
	Swept
	// Of is the commit of the fix or the pull request, and PR the latter's number. With neither, it was of the head.
	Of string
	PR int
}

// Swept says where and when a sweep ran.
type Swept struct {
	At       time.Time      `json:"at"`
	Platform flake.Platform `json:"platform,omitempty"`
	Commit   string         `json:"commit,omitempty"`
	URL      string         `json:"url,omitempty"`
}

// Sweeps is what sweeps can do for the issue, and have done.
type Sweeps struct {
	// Machines are those that sweeps can run on, the plainest and cheapest first.
	Machines []Machine
	// Pending is true while one is queued or running.
	Pending bool
	// LastAt is when the last one that reported back was started.
	LastAt time.Time
	// Ended counts the tasks that are done or lost.
	Ended int
	// Asking is set while a machine outside Actions asks for work, which is then only for its platform.
	Asking *flake.Platform
	// Ticked is true when the repository's sweep schedule has just fired.
	Ticked bool
	// IssueSeconds are billed to this issue; TodaySeconds, to the repository today.
	IssueSeconds, TodaySeconds int
}
