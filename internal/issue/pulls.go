package issue

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
)

// RemedyPR is a pull request of the bot's, or its refusal to open one.
type RemedyPR struct {
	policy.PR
	// Key is the action or command that it answers.
	Key       string       `json:"key"`
	Tests     []flake.Test `json:"tests"`
	Automatic bool         `json:"automatic,omitempty"`
	// Withdrawn is true when the bot closed it, which is nobody's refusal.
	Withdrawn bool   `json:"withdrawn,omitempty"`
	Refusal   string `json:"refusal,omitempty"`
	// Branch is set from when it is open until that has been deleted, or left for a reason.
	Branch string `json:"branch,omitempty"`
	// Unannounced is true until it has had its labels, and its reviewers have been asked.
	Unannounced bool `json:"unannounced,omitempty"`
}

// Edits reports whether it edits one of the issue's tests, under any name that that has had.
func (pr RemedyPR) Edits(s Subject) bool { return slices.ContainsFunc(pr.Tests, s.Is) }

func (pr RemedyPR) applied(remedy flake.Remedy) bool {
	return pr.Remedy == remedy && !pr.Lift && pr.State == policy.PRMerged
}

// MayChange is true until it merges or is withdrawn, as a closed one can be reopened.
func (pr RemedyPR) MayChange() bool {
	return pr.State == policy.PROpen || pr.State == policy.PRClosed && !pr.Withdrawn
}

// Follow takes the state that GitHub gives.
func (pr *RemedyPR) Follow(pull github.Pull) {
	// A branch that somebody restores stays, unless they also reopen the pull request.
	if pr.State != policy.PRClosed || pull.Merged || pull.State != github.Closed {
		pr.Branch = pull.HeadRef
	}
	switch {
	case pull.Merged:
		pr.State, pr.At = policy.PRMerged, pull.MergedAt
	case pull.State == github.Closed:
		pr.State, pr.At = policy.PRClosed, pull.ClosedAt
	default:
		pr.State, pr.Lapsed = policy.PROpen, false
	}
}
