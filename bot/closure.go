package bot

import (
	"context"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// turns is how an issue was closed and reopened.
type turns struct {
	count  int
	closer github.User
	// reopenedAt is the last reopening that was not the bot's; relapsedAt is set if the very last was.
	reopenedAt, relapsedAt time.Time
}

func turnsOf(events []github.TimelineEvent, own func(github.User) bool) (t turns) {
	for _, event := range events {
		switch {
		case event.Kind == github.EventClosed:
			t.count, t.closer = t.count+1, event.Actor
		case event.Kind != github.EventReopened:
		case own(event.Actor):
			t.count, t.relapsedAt = t.count+1, event.At
		default:
			t.count, t.reopenedAt, t.relapsedAt = t.count+1, event.At, time.Time{}
		}
	}
	return t
}

// closure says what a close means. Only a maintainer accepts a flake, not a stale
// bot or the reporter, and a close that follows a new fix does not overrule a reopening.
func (i *issue) closure(ctx context.Context, t turns) policy.Closure {
	thread := i.rec.Thread
	if thread.Open {
		return policy.Closure{}
	}
	closed := policy.Closure{At: i.live.ClosedAt, Again: !t.relapsedAt.IsZero() && !t.closer.Bot && thread.Fix.At.Before(t.relapsedAt)}
	switch {
	case t.count == i.rec.EndingTurn && i.rec.Ending != "":
		closed.Ending = i.rec.Ending
	case i.live.StateReason == github.Duplicate:
		closed.Ending = policy.Duplicate
	case i.live.StateReason != github.NotPlanned, t.closer.Bot:
	case t.closer.Login == "", thread.Closed.NotPlanned && thread.Closed.At.Equal(closed.At):
		// Rights count as they were at the close, and a deleted account's cannot be asked for.
		closed.NotPlanned = true
	default:
		role, err := i.role(ctx, t.closer.Login, trustMaxAge)
		closed.NotPlanned = i.note(err) && role >= github.RoleTriage
	}
	return closed
}

// superseded is true of a closed issue when another on the same test was closed later, and so is the one to reopen.
func (i *issue) superseded(ctx context.Context, test flake.Test) (bool, error) {
	if i.rec.Thread.Open {
		return false, nil
	}
	watches, err := i.issuesAbout(ctx, test)
	if err != nil {
		return false, err
	}
	for _, w := range filter(watches, func(w store.Watch) bool { return w.Number != i.rec.Number }) {
		other, _, err := i.store.Issue(ctx, i.ID, w.Number)
		if order := other.Thread.Closed.At.Compare(i.rec.Thread.Closed.At); err != nil || order > 0 || order == 0 && w.Number < i.rec.Number {
			return err == nil, err
		}
	}
	return false, nil
}
