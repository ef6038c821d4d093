// Package job is what every job in the server works with: the kinds of job, and
// one repository with its config, its store and its way to GitHub.
package job

import "time"

// The kinds of job. They are stored in the queue, so keep their names.
const (
	Delivery      = "delivery"
	Tick          = "tick"
	CatchUp       = "catch-up"
	Redeliver     = "redeliver"
	Installations = "installations"
	Installation  = "installation"
	Upkeep        = "upkeep"

	// ReadIssue starts from GitHub, and Review from what is stored.
	ReadIssue     = "issue"
	Review        = "review"
	Backlog       = "backlog"
	Scan          = "scan"
	SweepRound    = "sweep-round"
	Dispatch      = "dispatch"
	ReadSetup     = "setup"
	SetupChanged  = "setup-changed"
	ConfigChanged = "config-changed"
	ConfigReport  = "config-report"
	File          = "file"
	PullComment   = "pull-comment"
	Tidy          = "tidy"
)

const (
	// RetryAfter is when the bot comes back to work that was lost, refused or left half done.
	RetryAfter = 6 * time.Hour
	// ClockSlack allows for what GitHub lists late, and for a difference of clocks that is not yet known.
	ClockSlack = 5 * time.Minute
	// LongestRun is GitHub's limit on an Actions job, with time in the queue.
	LongestRun = 8 * time.Hour
)
