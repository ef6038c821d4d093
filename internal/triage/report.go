// Package triage reads an issue thread and says whether it reports a flaky
// test, and what is known about it. It is pure: the same thread gives the same report.
package triage

import (
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

// Thread is an issue and its comments.
type Thread struct {
	Title  string
	Labels []string
	// Repo is "owner/name", or "" if unknown.
	Repo string
	// Posts starts with the body. Facts name their post by index; the title is post 0's.
	Posts []Post
}

// Post is an issue's body or a comment.
type Post struct {
	Author string
	Body   string
	Time   time.Time
}

// Options is what the repository adds to a reading.
type Options struct {
	// FlakyLabels are label names that mean "flaky test", besides the usual ones.
	FlakyLabels []string
	// PlatformTags maps a tag such as "gpu" to the words that show it.
	PlatformTags map[string][]string
	// Linked holds the failed runs read from links, by Link.URL.
	Linked map[string][]flake.Run
}

// Report is what a thread says.
type Report struct {
	Verdict
	// Evidence names the features that the thread shows.
	Evidence []string `json:"evidence,omitempty"`
	Tests    []Named  `json:"tests"`
	// Disables is true where another bot skips the test for as long as the issue is open.
	Disables bool `json:"disables,omitempty"`
	// HasLog is true when somebody pasted the output of a failure, whether or not a test could be read from it.
	HasLog bool `json:"has_log,omitempty"`
	// Unplaced holds the sightings of a thread that names no test.
	Unplaced   []Sighting  `json:"unplaced,omitempty"`
	Links      []Link      `json:"links,omitempty"`
	Posted     []Posted    `json:"posted,omitempty"`
	Statements []Statement `json:"statements,omitempty"`
}

// Named is a test that the thread is about. It is not yet resolved against the repository.
type Named struct {
	Test flake.Test `json:"test"`
	// Guessed is true for a name that may as well be a file's, or that of the code under test.
	Guessed bool `json:"guessed,omitempty"`
	// Sightings is never empty: naming a test as flaky is one.
	Sightings []Sighting   `json:"sightings"`
	GoodSeeds []flake.Seed `json:"good_seeds,omitempty"`
	// Kinds holds the kind of each failure, and any that only the prose gives: no log says "order".
	Kinds []flake.Kind `json:"kinds,omitempty"`
}

// Sighting is one report that a test failed. Any field but Post may be unknown.
type Sighting struct {
	Post     int            `json:"post"`
	Failure  *flake.Failure `json:"failure,omitempty"`
	Seeds    []flake.Seed   `json:"seeds,omitempty"`
	Platform flake.Platform `json:"platform,omitempty"`
	Scope    flake.Scope    `json:"scope,omitempty"`
	Links    []string       `json:"links,omitempty"`
	// Recalled is true when the post tells how the test used to fail. Unsaid is
	// true when its prose tells of no failure, so that only a log can show one.
	Recalled bool `json:"recalled,omitempty"`
	Unsaid   bool `json:"unsaid,omitempty"`
}

// LinkKind is what a link points to.
type LinkKind string

// The kinds of link.
const (
	ActionsLink    LinkKind = "actions"
	AttachmentLink LinkKind = "attachment"
	JenkinsLink    LinkKind = "jenkins"
	RawLogLink     LinkKind = "log"
	// OtherCILink is a build page that cannot be read.
	OtherCILink LinkKind = "ci"
)

// Link is a link to a build or its log.
type Link struct {
	Post int      `json:"post"`
	URL  string   `json:"url"`
	Kind LinkKind `json:"kind"`
	// LogURL is where the plain text is, for Jenkins, raw logs and attachments.
	LogURL string `json:"log_url,omitempty"`
	// Repo, Run, Attempt and Job place an Actions link; Attempt may be 0, and so may one of Run and Job.
	Repo    string `json:"repo,omitempty"`
	Run     int64  `json:"run,omitempty"`
	Attempt int    `json:"attempt,omitempty"`
	Job     int64  `json:"job,omitempty"`
}

func (l Link) same(other Link) bool { return l.URL == other.URL }

// Posted is a command that somebody says reproduces the failure. It is shown, never run.
type Posted struct {
	Post    int    `json:"post"`
	Command string `json:"command"`
}

// Claim is what a Statement says.
type Claim string

// The claims.
const (
	// Fix says that Number or Commit fixes the test; with neither, that a fix has merged.
	Fix Claim = "fix"
	// Suspect blames Number or Commit.
	Suspect Claim = "suspect"
	// Mitigation says that Number hides the failure, and Statement.Remedy how, if known.
	Mitigation Claim = "mitigation"
	// KeepEnabled asks that the test not be disabled.
	KeepEnabled Claim = "keep_enabled"
	// KeepOpen asks that the issue not be closed.
	KeepOpen Claim = "keep_open"
	WontFix  Claim = "wont_fix"
	// Gone says that the test was removed or no longer runs.
	Gone Claim = "gone"
)

// Statement is something said in prose. The caller decides whose word counts.
type Statement struct {
	Post   int          `json:"post"`
	Claim  Claim        `json:"claim"`
	Number int          `json:"number,omitempty"`
	Commit string       `json:"commit,omitempty"`
	Remedy flake.Remedy `json:"remedy,omitempty"`
}
