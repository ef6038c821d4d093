package issue

import (
	"cmp"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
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
