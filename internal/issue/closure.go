package issue

import (
	"cmp"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// StateChanges is how an issue was closed and reopened.
type StateChanges struct {
	Count  int
	Closer github.User
	// ReopenedAt is the last reopening that was not the bot's.
	ReopenedAt time.Time
	// relapsedAt is set if the very last reopening was the bot's.
	relapsedAt time.Time
}

// StateChangesOf folds a timeline. own tells the bot from everybody else.
func StateChangesOf(events []github.TimelineEvent, own func(github.User) bool) (c StateChanges) {
	for _, event := range events {
		switch {
		case event.Kind == github.EventClosed:
			c.Count, c.Closer = c.Count+1, event.Actor
		case event.Kind != github.EventReopened:
		case own(event.Actor):
			c.Count, c.relapsedAt = c.Count+1, event.At
		default:
			c.Count, c.ReopenedAt, c.relapsedAt = c.Count+1, event.At, time.Time{}
		}
	}
	return c
}

// Closure says what a close means. Only a maintainer accepts a flake, not a stale bot or the reporter:
// with byRole, it is NotPlanned if the closer has triage rights.
func (r Record) Closure(live github.Issue, c StateChanges) (closed policy.Closure, byRole bool) {
	if live.State == github.Open {
		return closed, false
	}
	// A close that follows a new fix does not overrule a reopening.
	again := !c.relapsedAt.IsZero() && !c.Closer.Bot && r.Thread.Fix.At.Before(c.relapsedAt)
	closed = policy.Closure{At: live.ClosedAt, Again: again}
	switch known := r.Thread.Closed; {
	case c.Count == r.EndingChange && r.Ending != "":
		closed.Ending = r.Ending
	case live.StateReason == github.Duplicate:
		closed.Ending = policy.Duplicate
	case live.StateReason != github.NotPlanned, c.Closer.Bot:
	case c.Closer.Login == "", known.NotPlanned && known.At.Equal(closed.At):
		// Rights count as they were at the close, and a deleted account's cannot be asked for.
		closed.NotPlanned = true
	default:
		byRole = true
	}
	return closed, byRole
}

// ClosedAsDuplicate is true while its reports count on another issue.
func (t Thread) ClosedAsDuplicate() bool { return !t.Open && t.Closed.Ending == policy.Duplicate }

// ClosedAfter is true when this issue, and not the other on the same test, is the one to reopen.
func (r Record) ClosedAfter(other Record) bool {
	return cmp.Or(r.Thread.Closed.At.Compare(other.Thread.Closed.At), other.Number-r.Number) > 0
}

// AssigneeActiveAt is when one of an issue's assignees was last given it, or wrote on it.
func AssigneeActiveAt(live github.Issue, events []github.TimelineEvent, comments []github.Comment) time.Time {
	if len(live.Assignees) == 0 {
		return time.Time{}
	}
	at := live.CreatedAt
	for _, event := range events {
		if event.Kind == github.EventAssigned {
			at = clock.Latest(at, event.At)
		}
	}
	for _, c := range comments {
		if list.ContainsFold(live.Assignees, c.Author.Login) {
			at = clock.Latest(at, c.CreatedAt)
		}
	}
	return at
}
