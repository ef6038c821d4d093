// Package config reads the server's settings and a repository's .github/flaketender.yml.
package config

import _ "embed" // For Schema.

// Schema is the JSON Schema of that file, for editors.
//
//go:embed flaketender.schema.json
var Schema string

// version is the newest format of the file that this release reads.
const version = 1

// Repo is a repository's config. The tags are the one description of each key:
// the parser enforces range and enum, and the JSON Schema and the docs follow doc.
type Repo struct {
	Version   int        `json:"version" range:"1,1" doc:"The format of this file."`
	DryRun    bool       `json:"dry_run" doc:"Record what the bot would do, and write nothing."`
	Labels    Labels     `json:"labels" doc:"The labels of a tracked issue."`
	Automatic Automatic  `json:"automatic" doc:"What the bot does unasked. Slash commands work either way."`
	Close     Close      `json:"close" doc:"The thresholds for ending an issue."`
	Sweep     Sweep      `json:"sweep" doc:"When and how much the bot sweeps."`
	Remedies  Remedies   `json:"remedies" doc:"When the bot pins or quarantines, and how."`
	CI        CI         `json:"ci" doc:"How ordinary builds are read."`
	Platforms Platforms  `json:"platforms" doc:"What tells machines apart."`
	Paths     []PathRule `json:"paths" doc:"How to run the tests under a path. The first match wins."`
}

// Labels names the labels of a tracked issue.
type Labels struct {
	Flaky string `json:"flaky" doc:"The label that marks a flake. An empty name is not applied."`
	Test  string `json:"test" doc:"The label that marks a test problem. An empty name is not applied."`
}

// Automatic says which actions the bot takes unasked.
type Automatic struct {
	Label      bool `json:"label" doc:"Label reports of flaky tests."`
	Comment    bool `json:"comment" doc:"Keep a status comment on each tracked issue."`
	Sweep      bool `json:"sweep" doc:"Start sweeps."`
	Pin        bool `json:"pin" doc:"Open pull requests that pin a good seed."`
	Quarantine bool `json:"quarantine" doc:"Open pull requests that quarantine a test."`
	Lift       bool `json:"lift" doc:"Open the pull request that lifts a remedy once the evidence is in."`
	Close      bool `json:"close" doc:"Close issues. When off, none is closed for any reason."`
	CloseStale bool `json:"close_stale" doc:"Also close issues that went quiet with too few runs to verify."`
	Reopen     bool `json:"reopen" doc:"Reopen an issue whose test fails again."`
	FileIssues bool `json:"file_issues" doc:"File issues for flakes that CI shows and nobody has reported."`
	PRComment  bool `json:"pr_comment" doc:"Comment on a pull request whose failures are known flakes."`
}

// Close holds the thresholds for ending an issue.
type Close struct {
	QuietDays         int     `json:"quiet_days" range:"0,365" doc:"Days with no counted failure before a verified close."`
	MinPasses         int     `json:"min_passes" range:"1,1000000" doc:"The fewest passes in a row for a verified close."`
	MinRate           float64 `json:"min_rate" range:"0.00001,0.5" doc:"The rarest failure rate that the passes must rule out."`
	Risk              float64 `json:"risk" range:"0.000001,0.5" doc:"The accepted chance of closing a test that still fails."`
	Confidence        float64 `json:"confidence" range:"0.5,0.9999" doc:"The confidence of the lower bound on a measured failure rate."`
	StaleDays         int     `json:"stale_days" range:"1,3650" doc:"Quiet days before an unverified close."`
	StaleDaysAfterFix int     `json:"stale_days_after_fix" range:"1,3650" doc:"Quiet days before an unverified close, after a fix."`
	WarningDays       int     `json:"warning_days" range:"0,365" doc:"Days between the stale warning and the close. 0 gives no warning."`
	GoneDays          int     `json:"gone_days" range:"1,3650" doc:"Days missing from complete reports before a test is called gone."`
	HoldDays          int     `json:"hold_days" range:"1,3650" doc:"How long a hold with no length lasts."`
	ReopenDays        int     `json:"reopen_days" range:"0,3650" doc:"An issue closed for longer gets a new linked issue in place of a reopen."`
	BacklogPerDay     int     `json:"backlog_per_day" range:"1,1000" doc:"The most old issues a day that get a first comment, warning or close."`
}

// Sweep says when and how much the bot sweeps.
type Sweep struct {
	Schedule        string            `json:"schedule" doc:"When open issues are swept: five cron fields, in UTC."`
	Workflow        string            `json:"workflow" doc:"The sweep workflow's file name in .github/workflows."`
	MinutesPerDay   int               `json:"minutes_per_day" range:"0,100000" doc:"CI minutes a day for the whole repository."`
	MinutesPerIssue int               `json:"minutes_per_issue" range:"0,1000000" doc:"CI minutes for one issue in all."`
	RunsOn          map[string]string `json:"runs_on" doc:"The Actions runner label for each platform, such as linux or linux+gpu. An empty label turns a platform off."`
}

// Remedies says when the bot pins or quarantines, and how.
type Remedies struct {
	Mode         string `json:"mode" enum:"skip,gate" doc:"How to quarantine: the runner's skip mark, or a list for flaketender gate."`
	AfterBuilds  int    `json:"after_builds" range:"1,1000" doc:"Separate failing builds that call for a remedy."`
	WithinDays   int    `json:"within_days" range:"1,365" doc:"The days within which those builds must fall."`
	MaxOpen      int    `json:"max_open" range:"0,100" doc:"The most automatic remedy pull requests open at once."`
	ReminderDays int    `json:"reminder_days" range:"1,3650" doc:"The age at which a remedy gets its one reminder."`
}

// CI says how ordinary builds are read.
type CI struct {
	Artifacts       []string `json:"artifacts" doc:"Name patterns of the artifacts that may hold test reports."`
	MegabytesPerRun int      `json:"megabytes_per_run" range:"0,10000" doc:"The most to download from one workflow run."`
	OutageTests     int      `json:"outage_tests" range:"2,1000000" doc:"This many failed tests make a build an outage."`
	OutageJobs      int      `json:"outage_jobs" range:"2,10000" doc:"This many failed jobs make a build an outage."`
	IssuesPerDay    int      `json:"issues_per_day" range:"0,100" doc:"The most issues that the bot files in a day. A value over 10 counts as 10."`
}

// Platforms says what tells machines apart.
type Platforms struct {
	Tags  map[string][]string `json:"tags" doc:"For each tag, the words in a job, link or test name that show it. An empty list drops the tag."`
	Waive []string            `json:"waive" doc:"Platforms that need no passes of their own, such as windows or gpu."`
}

// PathRule says how to run the tests under a path.
type PathRule struct {
	Path         string `json:"path" doc:"A folder, file or glob, from the repository root. Without it the rule matches everything."`
	Runner       string `json:"runner" doc:"The test runner."`
	Dir          string `json:"dir" doc:"The working folder, from the repository root."`
	Command      string `json:"command" doc:"The words that start the runner, such as uv run pytest. No shell reads them."`
	SeedVariable string `json:"seed_variable" doc:"The environment variable that sets the seed. Its name must hold SEED."`
	PinPattern   string `json:"pin_pattern" doc:"A source line with {seed} in it, to put at the top of a test to pin it."`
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
			StaleDays: 90, StaleDaysAfterFix: 30, WarningDays: 7,
			GoneDays: 30, HoldDays: 30, ReopenDays: 180, BacklogPerDay: 10,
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
