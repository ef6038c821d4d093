// Package config reads the server's settings and a repository's .github/flaketender.yml.
package config

// Path is where a repository, or its organisation's .github repository, keeps its config.
const Path = ".github/flaketender.yml"

// Repo is a repository's config.
type Repo struct {
	Version int `json:"version"`
	// DryRun records what the bot would do, and writes nothing.
	DryRun    bool       `json:"dry_run"`
	Labels    Labels     `json:"labels"`
	Automatic Automatic  `json:"automatic"`
	Close     Close      `json:"close"`
	Sweep     Sweep      `json:"sweep"`
	Remedies  Remedies   `json:"remedies"`
	CI        CI         `json:"ci"`
	Platforms Platforms  `json:"platforms"`
	Paths     []PathRule `json:"paths"`
}

// Labels names the labels of a tracked issue. An empty name is not applied.
type Labels struct {
	Flaky string `json:"flaky"`
	Test  string `json:"test"`
}

// Automatic says which actions the bot takes unasked.
type Automatic struct {
	Label      bool `json:"label"`
	Comment    bool `json:"comment"`
	Sweep      bool `json:"sweep"`
	Pin        bool `json:"pin"`
	Quarantine bool `json:"quarantine"`
	Lift       bool `json:"lift"`
	Close      bool `json:"close"`
	CloseStale bool `json:"close_stale"`
	Reopen     bool `json:"reopen"`
	FileIssues bool `json:"file_issues"`
	PRComment  bool `json:"pr_comment"`
}

// Close holds the thresholds for ending an issue.
type Close struct {
	QuietDays         int     `json:"quiet_days"`
	MinPasses         int     `json:"min_passes"`
	MinRate           float64 `json:"min_rate"`
	Risk              float64 `json:"risk"`
	StaleDays         int     `json:"stale_days"`
	StaleDaysAfterFix int     `json:"stale_days_after_fix"`
	WarningDays       int     `json:"warning_days"`
	GoneDays          int     `json:"gone_days"`
	HoldDays          int     `json:"hold_days"`
	ReopenDays        int     `json:"reopen_days"`
	BacklogPerDay     int     `json:"backlog_per_day"`
}

// Sweep says when and how much the bot sweeps.
type Sweep struct {
	Schedule        string `json:"schedule"`
	Workflow        string `json:"workflow"`
	MinutesPerDay   int    `json:"minutes_per_day"`
	MinutesPerIssue int    `json:"minutes_per_issue"`
	// RunsOn maps a platform such as "linux" or "linux+gpu" to its Actions runner label.
	RunsOn map[string]string `json:"runs_on"`
}

// Remedies says when the bot pins or quarantines, and how.
type Remedies struct {
	// Mode is "skip" or "gate".
	Mode         string `json:"mode"`
	AfterBuilds  int    `json:"after_builds"`
	WithinDays   int    `json:"within_days"`
	MaxOpen      int    `json:"max_open"`
	ReminderDays int    `json:"reminder_days"`
}

// CI says how ordinary builds are read.
type CI struct {
	// Artifacts holds name patterns of the artifacts that may hold test reports.
	Artifacts       []string `json:"artifacts"`
	MegabytesPerRun int      `json:"megabytes_per_run"`
	// OutageTests or OutageJobs failing in one build make it an outage.
	OutageTests  int `json:"outage_tests"`
	OutageJobs   int `json:"outage_jobs"`
	IssuesPerDay int `json:"issues_per_day"`
}

// Platforms says what tells machines apart.
type Platforms struct {
	// Tags maps a tag to the words in a job, link or test name that show it.
	Tags map[string][]string `json:"tags"`
	// Waive lists the platforms that need no passes of their own.
	Waive []string `json:"waive"`
}

// PathRule says how to run the tests under a path. The first match wins.
type PathRule struct {
	Path         string `json:"path"`
	Runner       string `json:"runner"`
	Dir          string `json:"dir"`
	Command      string `json:"command"`
	SeedVariable string `json:"seed_variable"`
	PinPattern   string `json:"pin_pattern"`
}

// Default returns the config of a repository that has no file.
func Default() Repo {
	return Repo{
		Version: 1,
		Labels:  Labels{Flaky: "flaky", Test: "test"},
		Automatic: Automatic{
			Label: true, Comment: true, Sweep: true, Pin: true, Quarantine: true, Lift: true,
			Close: true, CloseStale: true, Reopen: true, PRComment: true,
		},
		Close: Close{
			QuietDays: 3, MinPasses: 300, MinRate: 0.005, Risk: 0.01,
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
