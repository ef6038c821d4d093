package message

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/status"
)

// RemedyPR describes a pull request that applies or lifts a remedy.
type RemedyPR struct {
	Issue  int
	Remedy flake.Remedy
	Lift   bool
	Gate   bool
	Tests  []RemedyTest
	// AskedBy is who gave the command, with their Why; both are empty if the bot acts alone.
	AskedBy, Why string
	// Reason is the bot's own.
	Reason string
}

// RemedyTest is one test in a RemedyPR.
type RemedyTest struct {
	status.Test
	// Seed is the pinned seed, and SeedPasses how often runs have seen it pass.
	Seed       string
	SeedPasses int
	// SeedRuns links the sweep or build that showed it.
	SeedRuns  string
	SuiteWide bool
}

// Flake is a test that CI saw both fail and pass.
type Flake struct {
	Test    flake.Test
	Failure *flake.Failure
	// URL is the build that failed.
	URL string
}

// FiledIssue is the issue for flakes with one cause. It is the one place where owners are mentioned.
type FiledIssue struct {
	Flakes []Flake
	Owners []string
}

// RefiledIssue follows an issue that is locked or long closed.
type RefiledIssue struct {
	Earlier int
	Flake   Flake
}

// ConfigProblem is the one report of a bad config file.
type ConfigProblem struct {
	Path          string
	Line          int
	Problem, Mend string
	// DryRun is true when the bot writes nothing more until the file is mended.
	DryRun bool
}

func (FiledIssue) message()    {}
func (RefiledIssue) message()  {}
func (ConfigProblem) message() {}
func (RemedyPR) message()      {}

func (FiledIssue) titled()    {}
func (RefiledIssue) titled()  {}
func (ConfigProblem) titled() {}
func (RemedyPR) titled()      {}
