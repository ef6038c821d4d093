package message

import (
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/status"
)

// Closing closes an issue, with its evidence.
type Closing struct{ Issue status.Issue }

// ClosingOnCommand is for /flaky close: a person's call, beside the evidence there was.
type ClosingOnCommand struct {
	Issue     status.Issue
	Login, As string
}

// StaleWarning is the one warning before an unverified close.
type StaleWarning struct{ Issue status.Issue }

// Reopening reopens an issue.
type Reopening struct {
	Issue  status.Issue
	Action policy.Action
}

// RemedyFailed says that a merged remedy did not stop the failures.
type RemedyFailed struct {
	Test   status.Test
	Action policy.Action
}

// Reminder is the one reminder about an old pin or quarantine.
type Reminder struct {
	Test   status.Test
	Action policy.Action
}

// KnownFlakes is the one comment on a pull request whose checks hit flaky tests.
type KnownFlakes struct {
	Tests []FailedTest
	// Unexplained is true when a job failed with no failed test to show for it.
	Unexplained bool
	CanRerun    bool
}

// FailedTest is a test that failed on a pull request.
type FailedTest struct {
	ID string `json:"id"`
	// Issue is where it is tracked as flaky, or 0.
	Issue int `json:"issue,omitempty"`
	// Familiar is true when the failure matches one on that issue.
	Familiar bool   `json:"familiar,omitempty"`
	Message  string `json:"message,omitempty"`
}

func (Closing) message()          {}
func (ClosingOnCommand) message() {}
func (StaleWarning) message()     {}
func (Reopening) message()        {}
func (RemedyFailed) message()     {}
func (Reminder) message()         {}
func (KnownFlakes) message()      {}
