package message

import (
	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/sweep"
)

// Mistyped answers a command that could not be read, with the parser's own Markdown.
type Mistyped struct{ Problem string }

// Denied answers a command from somebody without the role.
type Denied struct{ Command command.Command }

// WhichTest answers a test=ID that picks none of an issue's tests, or more than one.
type WhichTest struct{ Tests []flake.Test }

// NotFound answers a command about a test that is not in the repository.
type NotFound struct{ Test flake.Test }

// NoSuchIssue answers a command that names an issue that is not there.
type NoSuchIssue struct{ Number int }

// NoSuchPull answers a command that names a pull request that is not there.
type NoSuchPull struct{ Number int }

// NoSafeEdit says why no pull request was opened.
type NoSafeEdit struct {
	Test   flake.Test
	Remedy flake.Remedy
	Reason string
}

// CannotLift says why a pin or skip has to be taken out by hand.
type CannotLift struct {
	Test   flake.Test
	Reason string
}

// AlreadyOpen answers a command whose pull request is open.
type AlreadyOpen struct{ Number int }

// MissingPermission names the permission that the App needs.
type MissingPermission struct{ Name string }

// GitHubRefused passes on GitHub's reason for refusing a write.
type GitHubRefused struct{ Reason string }

// Status answers /flaky status.
type Status struct{ Issue status.Issue }

// Repro answers /flaky repro.
type Repro struct{ Tests []status.Test }

// Setup answers /flaky setup.
type Setup struct{ Path, Workflow string }

// SweptPR tells whether a pull request's fix holds.
type SweptPR struct {
	Number int
	Result sweep.Result
	// Needed is how many passes verify a fix.
	Needed int
}

// Bisected answers /flaky bisect.
type Bisected struct{ Result sweep.Result }

// SweepLost answers a command whose sweep gave no result.
type SweepLost struct{ Problem string }

func (Mistyped) message()          {}
func (Denied) message()            {}
func (WhichTest) message()         {}
func (NotFound) message()          {}
func (NoSuchIssue) message()       {}
func (NoSuchPull) message()        {}
func (NoSafeEdit) message()        {}
func (CannotLift) message()        {}
func (AlreadyOpen) message()       {}
func (MissingPermission) message() {}
func (GitHubRefused) message()     {}
func (Status) message()            {}
func (Repro) message()             {}
func (Setup) message()             {}
func (SweptPR) message()           {}
func (Bisected) message()          {}
func (SweepLost) message()         {}
