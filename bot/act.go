package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// dueActions returns the policy's actions that can be taken now.
func (i *issue) dueActions(ctx context.Context) ([]policy.Action, error) {
	var due []policy.Action
	for _, action := range i.decision.Actions {
		if action.Kind == policy.Close || action.Kind == policy.Reopen {
			action.Key += "-" + strconv.Itoa(i.rec.Thread.Turns)
		}
		if i.settled(action) {
			continue
		}
		allowed, err := i.withinPace(ctx, action)
		if err != nil {
			return nil, err
		}
		if allowed {
			due = append(due, action)
		}
	}
	return due, nil
}

// settled is true for an action that a dry run has recorded, that cannot be taken, or that another issue sees to.
func (i *issue) settled(action policy.Action) bool {
	notice := action.Kind == policy.WarnStale || action.Kind == policy.Remind || action.Kind == policy.RemedyFailed
	perIssue := action.Kind == policy.Close || action.Kind == policy.WarnStale
	elsewhere := !perIssue && action.Test < len(i.rec.Status.Tests) && i.rec.Status.Tests[action.Test].SameAs != 0
	recorded := i.dryRun() && slices.ContainsFunc(i.actions, func(a store.Action) bool { return strings.HasPrefix(a.Key, action.Key) })
	return recorded || elsewhere || notice && i.rec.Thread.Locked
}

// act takes actions, and assesses again if that changed the facts.
func (i *issue) act(ctx context.Context, actions []policy.Action) error {
	for _, action := range actions {
		if err := i.putUpWith(i.take(ctx, action, actions)); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(actions, func(a policy.Action) bool { return a.Kind != policy.Sweep }) {
		return nil
	}
	if err := i.assess(ctx); err != nil {
		return err
	}
	// A reopened issue may want a sweep at once.
	due, err := i.dueActions(ctx)
	if err != nil {
		return err
	}
	return i.act(ctx, filter(due, func(a policy.Action) bool { return a.Kind == policy.Sweep }))
}

func (i *issue) take(ctx context.Context, action policy.Action, all []policy.Action) error {
	record := store.Action{Number: i.rec.Number, Key: action.Key, Kind: string(action.Kind), Reason: action.Reason}
	view := i.rec.Status
	switch action.Kind {
	case policy.Close:
		reason := github.NotPlanned
		if i.decision.Completed {
			reason = github.Completed
		}
		return i.close(ctx, record, closing{ending: i.decision.Ending, reason: reason, comment: message.Closing{Issue: view}})
	case policy.Reopen:
		return i.reopen(ctx, record, message.Reopening{Issue: view, Action: action})
	case policy.Refile:
		return i.refile(ctx, record, action)
	case policy.WarnStale:
		return i.say(ctx, record, message.StaleWarning{Issue: view})
	case policy.RemedyFailed:
		return i.say(ctx, record, message.RemedyFailed{Test: view.Tests[action.Test], Action: action})
	case policy.Remind:
		return i.say(ctx, record, message.Reminder{Test: view.Tests[action.Test], Action: action})
	case policy.Apply, policy.Lift:
		return i.remedyAutomatically(ctx, record, action, all)
	case policy.Sweep:
		return i.queueOrder(ctx, record, action)
	default:
		return fmt.Errorf("unknown action %q", action.Kind)
	}
}

type closing struct {
	ending  policy.Ending
	reason  string
	comment message.Message
	// original is the id of the issue that this one duplicates.
	original int64
}

// announce posts the comment that goes with a close or a reopening. It comes
// first, as nothing would bring the bot back to post it after a crash.
func (i *issue) announce(ctx context.Context, action store.Action, comment message.Message) error {
	if i.rec.Thread.Locked || i.dryRun() {
		return nil
	}
	action.Key, action.Kind = action.Key+"-comment", "comment"
	return i.say(ctx, action, comment)
}

func (i *issue) close(ctx context.Context, action store.Action, c closing) error {
	if err := i.announce(ctx, action, c.comment); err != nil {
		return err
	}
	return i.repeatable(ctx, action, func() error {
		i.rec.Ending, i.rec.EndingTurn = c.ending, i.rec.Thread.Turns+1
		if err := i.checkpoint(ctx); err != nil {
			return err
		}
		if err := i.gh.CloseIssue(ctx, i.rec.Number, c.reason, c.original); err != nil {
			i.note(unknownOutcome(err))
			return err
		}
		t := &i.rec.Thread
		t.Open, t.Closed, t.Turns = false, policy.Closure{At: i.onGitHub(i.now()), Ending: c.ending}, t.Turns+1
		return nil
	})
}

func (i *issue) reopen(ctx context.Context, action store.Action, comment message.Message) error {
	if err := i.announce(ctx, action, comment); err != nil {
		return err
	}
	return i.repeatable(ctx, action, func() error {
		if err := i.gh.ReopenIssue(ctx, i.rec.Number); err != nil {
			i.note(unknownOutcome(err))
			return err
		}
		t := &i.rec.Thread
		t.Open, t.Closed, t.Turns = true, policy.Closure{}, t.Turns+1
		return nil
	})
}

// unknownOutcome keeps only an error after which the stored reading may be wrong.
func unknownOutcome(err error) error {
	if errors.Is(err, github.ErrUnknownOutcome) {
		return err
	}
	return nil
}

func (i *issue) refile(ctx context.Context, record store.Action, action policy.Action) error {
	if action.Test >= len(i.rec.Subjects) {
		return nil
	}
	test := i.rec.Subjects[action.Test].Test
	report := message.RefiledIssue{Earlier: i.rec.Number, Flake: message.Flake{Test: test, URL: action.URL}}
	return i.openIssue(ctx, record, report, func(number int) error { return i.adopt(ctx, number, []flake.Test{test}) })
}
