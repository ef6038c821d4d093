package effect

import (
	"context"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// AddLabels puts labels on the issue.
type AddLabels struct{ Names []string }

func (e AddLabels) apply(ctx context.Context, s step) error {
	return s.repeatable(ctx, s.action, func() error {
		// Stored first, so that after a crash the bot does not take its own labels for a person's.
		s.rec.LabelsAdded = list.Distinct(slices.Concat(s.rec.LabelsAdded, e.Names))
		if err := s.checkpoint(ctx); err != nil {
			return err
		}
		if err := s.write().AddLabels(ctx, s.rec.Number, e.Names...); err != nil {
			return err
		}
		s.rec.LabelsSeen = list.Distinct(slices.Concat(s.rec.LabelsSeen, e.Names))
		return nil
	})
}

// RemoveLabel takes a label off the issue.
type RemoveLabel struct{ Name string }

func (e RemoveLabel) apply(ctx context.Context, s step) error {
	return s.repeatable(ctx, s.action, func() error {
		if err := s.write().RemoveLabel(ctx, s.rec.Number, e.Name); err != nil {
			return err
		}
		other := func(name string) bool { return !strings.EqualFold(name, e.Name) }
		s.rec.LabelsSeen, s.rec.LabelsAdded = list.Filter(s.rec.LabelsSeen, other), list.Filter(s.rec.LabelsAdded, other)
		return nil
	})
}

// Close closes the issue. If it is closed already, the Ending says why.
type Close struct {
	Ending policy.Ending
	// Reason is GitHub's state_reason, and Original its id of the issue that this one duplicates.
	Reason   string
	Original int64
	Comment  string
}

func (e Close) apply(ctx context.Context, s step) error {
	rec, t := s.rec, &s.rec.Thread
	if !t.Open {
		rec.Ending, rec.EndingChange, t.Closed.Ending = e.Ending, t.StateChanges, e.Ending
		return nil
	}
	return s.changeState(ctx, e.Comment, func() error {
		rec.Ending, rec.EndingChange = e.Ending, t.StateChanges+1
		if err := s.checkpoint(ctx); err != nil {
			return err
		}
		if err := s.write().CloseIssue(ctx, rec.Number, e.Reason, e.Original); err != nil {
			return err
		}
		t.Open, t.Closed = false, policy.Closure{At: s.OnGitHub(s.Now()), Ending: e.Ending}
		return nil
	})
}

// Reopen reopens the issue.
type Reopen struct{ Comment string }

func (e Reopen) apply(ctx context.Context, s step) error {
	return s.changeState(ctx, e.Comment, func() error {
		if err := s.write().ReopenIssue(ctx, s.rec.Number); err != nil {
			return err
		}
		s.rec.Thread.Open, s.rec.Thread.Closed = true, policy.Closure{}
		return nil
	})
}

// changeState posts the comment first, as nothing would bring the bot back to post it after a crash.
func (s step) changeState(ctx context.Context, comment string, write func() error) error {
	if !s.rec.Thread.Locked && !s.DryRun() {
		announce := s.action
		announce.Key, announce.Kind = announce.Key+"-comment", "comment"
		if err := s.say(ctx, announce, comment); err != nil {
			return err
		}
	}
	return s.repeatable(ctx, s.action, func() error {
		err := write()
		if err == nil {
			s.rec.Thread.StateChanges++
		}
		return err
	})
}
