// Package config reads the server's settings and a repository's .github/flaketender.yml.
package config

import _ "embed" // For Schema.

// Schema is the JSON Schema of that file, for editors.
//
//go:embed flaketender.schema.json
var Schema string

// version is the newest format of the file that this release reads.
const version = 1

// Repo is a repository's config. The parser enforces the range and enum tags. Each field's comment is its
// key's description in the JSON Schema and the docs.
type Repo struct {
	// The format of this file.
	Version int `json:"version" range:"1,1"`
	// Record what the bot would do, and write nothing.
	DryRun bool `json:"dry_run"`
	// People and bots, such as watchflakes[bot], whose reports of a failure count as a triager's do.
	TrustedReporters []string `json:"trusted_reporters"`
	// The labels of a tracked issue.
	Labels Labels `json:"labels"`
	// What the bot does unasked. Slash commands work either way.
	Automatic Automatic `json:"automatic"`
	// The thresholds for ending an issue.
	Close Close `json:"close"`
	// When and how much the bot sweeps.
	Sweep Sweep `json:"sweep"`
	// When the bot pins or quarantines, and how.
	Remedies Remedies `json:"remedies"`
	// How the bot's pull requests fit the repository's rules.
	PullRequests PullRequests `json:"pull_requests"`
	// How ordinary builds are read.
	CI CI `json:"ci"`
	// What tells machines apart.
	Platforms Platforms `json:"platforms"`
	// How to run the tests under a path. The first match wins.
	Paths []PathRule `json:"paths"`
}

// Labels names the labels of a tracked issue.
type Labels struct {
	// The label that marks a flake. An empty name is not applied.
	Flaky string `json:"flaky"`
	// The label that marks a test problem. An empty name is not applied.
	Test string `json:"test"`
}

// Automatic says which actions the bot takes unasked.
type Automatic struct {
	// Label reports of flaky tests.
	Label bool `json:"label"`
	// Keep a status comment on each tracked issue.
	Comment bool `json:"comment"`
	// Start sweeps.
	Sweep bool `json:"sweep"`
	// Open pull requests that pin a good seed.
	Pin bool `json:"pin"`
	// Open pull requests that quarantine a test.
	Quarantine bool `json:"quarantine"`
	// Open the pull request that lifts a remedy once the evidence is in.
	Lift bool `json:"lift"`
	// Close issues. When off, none is closed for any reason.
	Close bool `json:"close"`
	// Also close issues that went quiet with too few runs to verify.
	CloseStale bool `json:"close_stale"`
	// Reopen an issue whose test fails again.
	Reopen bool `json:"reopen"`
	// File issues for flakes that CI shows and nobody has reported.
	FileIssues bool `json:"file_issues"`
	// Comment on a pull request whose failures are known flakes.
	PRComment bool `json:"pr_comment"`
}

// Close holds the thresholds for ending an issue.
type Close struct {
	// Days on which nobody sees a failure before a verified close.
	QuietDays int `json:"quiet_days" range:"0,365"`
	// The fewest passes in a row for a close by count.
	MinPasses int `json:"min_passes" range:"1,1000000"`
	// The rarest failure rate that searches try to rule out before a test is called not reproduced.
	MinRate float64 `json:"min_rate" range:"0.00001,0.5"`
	// The accepted chance of closing a test that still fails.
	Risk float64 `json:"risk" range:"0.000001,0.5"`
	// The confidence of the lower bound on a measured failure rate.
	Confidence float64 `json:"confidence" range:"0.5,0.9999"`
	// Quiet days before an unverified close.
	StaleDays int `json:"stale_days" range:"1,3650"`
	// Quiet days before an unverified close, after a fix.
	StaleDaysAfterFix int `json:"stale_days_after_fix" range:"1,3650"`
	// Quiet days before an unverified close, when no recipe made the test fail.
	NotReproducedDays int `json:"not_reproduced_days" range:"1,3650"`
	// Labels that keep an issue from an unverified close.
	ExemptLabels []string `json:"exempt_labels"`
	// Days between the stale warning and the close. 0 gives no warning.
	WarningDays int `json:"warning_days" range:"0,365"`
	// Days missing from complete reports before a test is called gone.
	GoneDays int `json:"gone_days" range:"1,3650"`
	// How long a hold with no length lasts.
	HoldDays int `json:"hold_days" range:"1,3650"`
	// An issue closed for longer gets a new linked issue in place of a reopen.
	ReopenDays int `json:"reopen_days" range:"0,3650"`
	// The most old issues a day that get a first comment, warning or close.
	BacklogPerDay int `json:"backlog_per_day" range:"1,1000"`
}

// Sweep says when and how much the bot sweeps.
type Sweep struct {
	// When the sweeps that are in no hurry start: five cron fields, in UTC.
	Schedule string `json:"schedule"`
	// The sweep workflow's file name in .github/workflows.
	Workflow string `json:"workflow"`
	// Billed CI minutes a day for the whole repository. A minute on Windows counts as 2, and on macOS as 10.
	MinutesPerDay int `json:"minutes_per_day" range:"0,100000"`
	// Billed CI minutes for one issue in all.
	MinutesPerIssue int `json:"minutes_per_issue" range:"0,1000000"`
	// The Actions runner label for each platform, such as linux or linux+gpu. An empty label turns a platform off.
	RunsOn map[string]string `json:"runs_on"`
	// The parts of recipes never to use, such as crowd or pause.
	RecipesOff []string `json:"recipes_off"`
}

// Remedies says when the bot pins or quarantines, and how.
type Remedies struct {
	// How to quarantine: the runner's skip mark, or a list for flaketender gate.
	Mode string `json:"mode" enum:"skip,gate"`
	// Separate failing builds that call for a remedy.
	AfterBuilds int `json:"after_builds" range:"1,1000"`
	// The days within which those builds must fall.
	WithinDays int `json:"within_days" range:"1,365"`
	// The most automatic remedy pull requests open at once.
	MaxOpen int `json:"max_open" range:"0,100"`
	// The age at which a remedy gets its one reminder.
	ReminderDays int `json:"reminder_days" range:"1,3650"`
}

// PullRequests says how the bot's pull requests fit the repository's rules.
type PullRequests struct {
	// What starts each title and commit subject, such as test(flaky):. After a colon the title is in lower case.
	TitlePrefix string `json:"title_prefix"`
	// The name and address for a Signed-off-by line in each commit, as git writes them.
	SignOff string `json:"sign_off"`
	// The labels to add.
	Labels []string `json:"labels"`
	// The people to ask for a review, and teams as org/team.
	Reviewers []string `json:"reviewers"`
}

// CI says how ordinary builds are read.
type CI struct {
	// Name patterns of the artifacts that may hold test reports.
	Artifacts []string `json:"artifacts"`
	// The most to download from one workflow run.
	MegabytesPerRun int `json:"megabytes_per_run" range:"0,10000"`
	// This many failed tests make a build an outage.
	OutageTests int `json:"outage_tests" range:"2,1000000"`
	// This many failed jobs make a build an outage. Those that one test failed count as one.
	OutageJobs int `json:"outage_jobs" range:"2,10000"`
	// The most issues that the bot files in a day. A value over 10 counts as 10.
	IssuesPerDay int `json:"issues_per_day" range:"0,100"`
}

// Platforms says what tells machines apart.
type Platforms struct {
	// For each tag, the words in a job, link or test name that show it. An empty list drops the tag.
	Tags map[string][]string `json:"tags"`
	// Platforms that need no passes of their own, such as windows or gpu.
	Waive []string `json:"waive"`
}

// PathRule says how to run the tests under a path.
type PathRule struct {
	// A folder, file or glob, from the repository root. Without it the rule matches everything.
	Path string `json:"path"`
	// The test runner. The rule then passes over files in other languages.
	Runner string `json:"runner"`
	// The working folder, from the repository root.
	Dir string `json:"dir"`
	// The words that start the runner, such as uv run pytest. No shell reads them. For the runner custom, the
	// whole command, with places such as {test}.
	Command string `json:"command"`
	// More arguments for the runner in every run, such as -race. No shell reads them.
	Args string `json:"args"`
	// Environment variables for every run. They show in commands, so write no secret here.
	Env map[string]string `json:"env" keys:"exact"`
	// The files, folders and globs of the whole suite, from the repository root, for a runner that takes paths.
	Suite []string `json:"suite"`
	// The environment variable that sets the seed. Its name must hold SEED.
	SeedVariable string `json:"seed_variable"`
	// A source line with {seed} in it, to put at the top of a test to pin it.
	PinPattern string `json:"pin_pattern"`
	// For the runner custom, the path or glob of the JUnit report that the command writes, from the repository root.
	Report string `json:"report"`
}

// Default returns the config of a repository that has no file.
func Default() Repo {
	return Repo{
		Version: version,
		Labels:  Labels{Flaky: "flaky", Test: "test"},
		Automatic: Automatic{
			Label: true, Comment: true, Sweep: true, Pin: true, Quarantine: true, Lift: true,
			Close: true, CloseStale: true, Reopen: true, PRComment: true,
		},
		Close: Close{
			QuietDays: 3, MinPasses: 300, MinRate: 0.005, Risk: 0.01, Confidence: 0.99,
			StaleDays: 90, StaleDaysAfterFix: 30, NotReproducedDays: 35, WarningDays: 7,
			ExemptLabels: []string{"pinned", "security", "keep-open", "never-stale", "lifecycle/frozen"},
			GoneDays:     30, HoldDays: 30, ReopenDays: 180, BacklogPerDay: 10,
		},
		Sweep: Sweep{
			Schedule: "17 3 * * *", Workflow: "flaketender-sweep.yml", MinutesPerDay: 30, MinutesPerIssue: 300,
			RunsOn: map[string]string{"linux": "ubuntu-latest", "windows": "windows-latest", "macos": "macos-latest"},
		},
		Remedies: Remedies{Mode: "skip", AfterBuilds: 3, WithinDays: 7, MaxOpen: 3, ReminderDays: 90},
		CI: CI{
			Artifacts:       []string{"*junit*", "*test*", "*report*", "*result*", "*surefire*"},
			MegabytesPerRun: 100, OutageTests: 20, OutageJobs: 5, IssuesPerDay: 3,
		},
		Platforms: Platforms{Tags: map[string][]string{"gpu": {"gpu", "cuda"}}},
	}
}
