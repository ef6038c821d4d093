// Package issue is the model of a flaky-test issue: its record, and the folding of
// its thread, its commands and its runs into facts for the policy. It is pure.
package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/triage"
)

// Record is what the bot keeps of one issue. It is stored as JSON: add fields
// freely, but change or remove one only with a migration.
type Record struct {
	Number int `json:"number"`
	// TrackedAt is zero while the issue is not tracked.
	TrackedAt time.Time `json:"tracked_at,omitzero"`
	// Backlog is true for an issue older than the installation, which is worked through slowly.
	Backlog bool `json:"backlog,omitempty"`
	// Gone is true once GitHub no longer shows the issue.
	Gone bool `json:"gone,omitempty"`

	// Confirmed is true when runs have shown a failure.
	Confirmed bool `json:"confirmed,omitempty"`
	// Refuted is true once it has been reopened after a verified close.
	Refuted bool `json:"refuted,omitempty"`
	// Uploaded is true once it has had runs from outside the repository's Actions, which may not be public.
	Uploaded bool `json:"uploaded,omitempty"`
	// Settled is true while it stays closed from before fixes were contrasted.
	Settled bool `json:"settled,omitempty"`
	// DuplicateOf is the issue that /flaky duplicate last named.
	DuplicateOf int `json:"duplicate_of,omitempty"`

	// Standing is what the repository knew of the thread's tests before the issue was tracked.
	Standing triage.Standing `json:"standing,omitzero"`

	Thread   Thread    `json:"thread"`
	Subjects []Subject `json:"subjects,omitempty"`
	// Filed holds the tests of an issue that the bot opened itself.
	Filed []flake.Test         `json:"filed,omitempty"`
	Links map[string]LinkedLog `json:"links,omitempty"`

	// LabelsAdded are the bot's own. LabelsSeen were on the issue once, so are never put back.
	LabelsAdded []string `json:"labels_added,omitempty"`
	LabelsSeen  []string `json:"labels_seen,omitempty"`
	// LabelsAskedAt is the last /flaky, which does put them back.
	LabelsAskedAt time.Time `json:"labels_asked_at,omitzero"`
	// UnflaggedAt is when a person took the flaky label off, while it stays off.
	UnflaggedAt time.Time `json:"unflagged_at,omitzero"`

	Comment StatusComment `json:"comment,omitzero"`
	// PullComments holds the comment with the contrast on each pull request.
	PullComments map[int]StatusComment `json:"pull_comments,omitempty"`
	PRs          []RemedyPR            `json:"prs,omitempty"`
	// Ending is why the bot closed it when Thread.StateChanges became EndingChange. It says nothing of any other close.
	Ending       policy.Ending `json:"ending,omitempty"`
	EndingChange int           `json:"ending_turn,omitempty"`

	Status Status `json:"status"`
	// Shape is the one that the Comment has once it tells of this Status.
	Shape      string `json:"shape,omitempty"`
	WantsSweep bool   `json:"wants_sweep,omitempty"`
	// Proving is true of a closed issue whose fix still wants the passes of builds.
	Proving bool      `json:"proving,omitempty"`
	SweptAt time.Time `json:"swept_at,omitzero"`
	// DueAt is when to look again if nothing happens; zero is never.
	DueAt time.Time `json:"-"`
}

// Tracked reports whether the bot looks after the issue.
func (r Record) Tracked() bool { return !r.TrackedAt.IsZero() && !r.Gone }

// Thread is what GitHub showed at the last reading, so that time can pass without API calls.
type Thread struct {
	ReadAt    time.Time `json:"read_at,omitzero"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`
	// Partial is true when a visit did not get to its end, so that the next must read GitHub again.
	Partial bool `json:"partial,omitempty"`

	Title     string   `json:"title"`
	URL       string   `json:"url"`
	Open      bool     `json:"open"`
	Locked    bool     `json:"locked,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	Assignees []string `json:"assignees,omitempty"`
	// AssigneeActiveAt is when one of them was last given the issue, or wrote on it.
	AssigneeActiveAt time.Time `json:"assignee_active_at,omitzero"`

	Closed     policy.Closure `json:"closed,omitzero"`
	ReopenedAt time.Time      `json:"reopened_at,omitzero"`
	// StateChanges counts closes and reopenings, which tells one close from the next.
	StateChanges int `json:"turns,omitempty"`

	Report triage.Report `json:"report"`
	// Posts holds the posts that the Report cites, by its index.
	Posts map[int]Post `json:"posts,omitempty"`

	Changes
}

// Post says who wrote a post, and whether they had triage rights.
type Post struct {
	Author  string    `json:"author"`
	At      time.Time `json:"at"`
	Trusted bool      `json:"trusted,omitempty"`
	// Reporter is true when the config trusts their reports of failures, and nothing else that they say.
	Reporter bool `json:"reporter,omitempty"`
}

// Subject is one of an issue's tests.
type Subject struct {
	// Named is the test as people named it, and Test as the repository has it.
	Named     flake.Test   `json:"named"`
	Test      flake.Test   `json:"test"`
	Sightings []Sighting   `json:"sightings,omitempty"`
	Kinds     []flake.Kind `json:"kinds,omitempty"`
	GoodSeeds []flake.Seed `json:"good_seeds,omitempty"`
	Source    Source       `json:"source,omitzero"`
	// Guessed is true while only the wording of a thread says that the name is a test's.
	Guessed bool `json:"guessed,omitempty"`
	// Signatures are those of its failures that can join it to other issues.
	Signatures []string `json:"signatures,omitempty"`
	// Repro was built for ReproKey, and is built again when that changes.
	Repro    runner.Repro `json:"repro"`
	ReproKey string       `json:"repro_key,omitempty"`
}

// Sighting is a report with its time and trust, which stay with it when it moves to another issue.
type Sighting struct {
	triage.Sighting
	At      time.Time `json:"at"`
	Trusted bool      `json:"trusted,omitempty"`
}

// Source is what the default branch holds of a test.
type Source struct {
	// Commit is where it was last looked for. If neither Found nor Missing, the search could not tell.
	LookedAt  time.Time `json:"looked_at,omitzero"`
	Commit    string    `json:"commit,omitempty"`
	Found     bool      `json:"found,omitempty"`
	Missing   bool      `json:"missing,omitempty"`
	RemovedAt time.Time `json:"removed_at,omitzero"`
	// Vague is true when its name fits a test, but may fit another too. Likely is, while no other has been seen:
	// a sweep, which has the whole checkout, can then tell.
	Vague  bool `json:"vague,omitempty"`
	Likely bool `json:"likely,omitempty"`
	// Formerly holds the test as it was before each move to another file, or to another name.
	Formerly []flake.Test `json:"formerly,omitempty"`
	// Files maps the files that were read to their blobs: a change to one means looking again.
	Files    map[string]string `json:"files,omitempty"`
	Pinnable bool              `json:"pinnable,omitempty"`
	Remedies []policy.Remedy   `json:"stopgaps,omitempty"`
	Lifted   []policy.Period   `json:"lifted,omitempty"`
	// Retry is nil until the test has been read.
	Retry *policy.Retry `json:"retry,omitempty"`
	// OwnSeeds are pins that the test had when it flaked, which are part of it and no remedy.
	OwnSeeds []string `json:"own_seeds,omitempty"`
	Owners   []string `json:"owners,omitempty"`
	// Matches is forgotten with each new Commit.
	Matches Matches `json:"matches,omitempty"`
}

// StatusComment is the one comment as last written. Text and Shape are hashes.
type StatusComment struct {
	ID    int64     `json:"id,omitempty"`
	Text  string    `json:"text,omitempty"`
	Shape string    `json:"shape,omitempty"`
	At    time.Time `json:"at,omitzero"`
	// Says is Record.Says as of that text.
	Says map[string]Said `json:"says,omitempty"`
	// DeletedAt is set when a person deleted it; it stays away until somebody asks.
	DeletedAt time.Time `json:"deleted_at,omitzero"`
}

// Follow takes the comment as a fresh listing has it, with an ID of 0 if there is none.
func (c *StatusComment) Follow(live github.Comment, now time.Time) {
	switch text := digest.Of(live.Body); {
	case live.ID == 0 && c.ID != 0:
		*c = StatusComment{DeletedAt: now}
	case live.ID != 0 && (c.ID != live.ID || c.Text != text):
		// What stands is not what was last written, as after a crash or a person's edit.
		*c = StatusComment{ID: live.ID, Text: text}
	}
}

// Is reports whether a test is this one, as it is named now or was.
func (s Subject) Is(test flake.Test) bool {
	same := func(name flake.Test) bool { return flake.Same(name, test) }
	return same(s.Test) || slices.ContainsFunc(s.Source.Formerly, same)
}
