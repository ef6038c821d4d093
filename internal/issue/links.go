package issue

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
)

// LinkState is what came of following a link.
type LinkState string

// The states of a link.
const (
	LinkPending LinkState = "pending"
	LinkRead    LinkState = "read"
	LinkExpired LinkState = "expired"
	// LinkUnreadable is on a host that is not allowed, or gave no answer.
	LinkUnreadable LinkState = "unreadable"
)

// LinkedLog is what came of following a link.
type LinkedLog struct {
	State  LinkState   `json:"state"`
	Failed []flake.Run `json:"failed,omitempty"`
	Tries  int         `json:"tries,omitempty"`
	// Job is the first of its failed jobs, as runs name it, and Runner that job's label.
	Job    string `json:"job,omitempty"`
	Runner string `json:"runner,omitempty"`
	// EndedAt is when the last of its failed jobs ended, where GitHub says.
	EndedAt time.Time `json:"ended_at,omitzero"`
	// RetryAt is when a link that gave no answer is tried again.
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// Due reports whether to follow the link now.
func (l LinkedLog) Due(now time.Time) bool {
	return cmp.Or(l.State, LinkPending) == LinkPending && !now.Before(l.RetryAt)
}

// NextLinkTry is when a link that gave no answer is due again.
func (r Record) NextLinkTry(now time.Time) (at time.Time) {
	for _, log := range r.Links {
		if log.RetryAt.After(now) {
			at = clock.Earliest(at, log.RetryAt)
		}
	}
	return at
}

// FailedJob names the CI job in which a test last failed on a machine's platform, as far as is known.
func (r Record) FailedJob(s Subject, counted []policy.Run, machine flake.Platform) string {
	for _, run := range slices.Backward(counted) {
		if run.Source == flake.FromActions && run.Job != "" && machine.Covers(run.Platform) {
			return run.Job
		}
	}
	for _, sighting := range slices.Backward(s.Sightings) {
		for _, url := range sighting.Links {
			if job := r.Links[url].Job; job != "" && machine.Covers(sighting.Platform) {
				return job
			}
		}
	}
	return ""
}
