package bot

import (
	"context"
	"slices"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

func (r *repository) onEvent(ctx context.Context, event github.Event) error {
	switch {
	case event.Push != nil:
		return r.onPush(ctx, *event.Push)
	case event.Run != nil && event.Action == "completed":
		return r.onRun(ctx, *event.Run)
	case event.Issue == nil && event.Pull == nil:
		return nil
	}
	switch own, err := r.IsSelf(ctx, event.Sender); {
	case err != nil:
		return err
	case own:
		return r.onOwnEvent(ctx, event)
	case event.Issue != nil:
		return r.onIssue(ctx, event)
	default:
		return r.onPull(ctx, *event.Pull)
	}
}

// onOwnEvent looks at an issue again when a status comment appears that is not the one on record.
func (r *repository) onOwnEvent(ctx context.Context, event github.Event) error {
	posted := event.Comment != nil && event.Action == "created"
	if !posted || templates.MarkerKey(event.Comment.Body) != templates.StatusKey {
		return nil
	}
	rec, _, err := r.Store.Issue(ctx, r.ID, event.Issue.Number)
	if err != nil || rec.Comment.ID == 0 || rec.Comment.ID == event.Comment.ID {
		return err
	}
	return r.Enqueue(ctx, job.ReadIssue, event.Issue.Number)
}

// onIssue judges an unknown issue from the payload alone, so that an unrelated one costs no API call.
func (r *repository) onIssue(ctx context.Context, event github.Event) error {
	number := event.Issue.Number
	commanded, err := r.addCommands(ctx, event)
	switch {
	case err != nil, event.Issue.IsPull && !commanded:
		return err
	case event.Issue.IsPull:
		return r.answerOnPull(ctx, number)
	}
	_, known, err := r.Store.IssueUpdatedAt(ctx, r.ID, number)
	if err == nil && known && event.Transfer != nil {
		err = r.followTransfer(ctx, *event.Transfer)
	}
	if matters := known || commanded || mayReport(event, r.Config); err != nil || !matters {
		return err
	}
	visit := gather.Visit{Read: true, Prompted: !event.Sender.Bot, Heard: event.Issue}
	if event.Name == "issues" && slices.Contains([]string{"deleted", "transferred"}, event.Action) {
		visit.Heard = nil
	}
	return r.reconcile(ctx, number, visit)
}

func mayReport(event github.Event, cfg config.Repo) bool {
	live := *event.Issue
	return live.State == github.Open &&
		(issue.MayReport(live, live.Body, cfg) || event.Comment != nil && issue.MayReport(live, event.Comment.Body, cfg))
}

// addCommands stores those of a new comment, and reports whether it has any.
func (r *repository) addCommands(ctx context.Context, event github.Event) (bool, error) {
	if event.Comment == nil || event.Action != "created" {
		return false, nil
	}
	commands := issue.CommandsIn(*event.Comment)
	if len(commands) == 0 {
		return false, nil
	}
	return true, r.Store.AddCommands(ctx, r.ID, event.Issue.Number, commands)
}

// followTransfer looks at a tracked issue in its new home, if the App is there too.
func (r *repository) followTransfer(ctx context.Context, to github.Transfer) error {
	home, found, err := r.Store.Repo(ctx, to.Repo.ID)
	if err != nil || !found || home.Installation != r.Installation {
		return err
	}
	return r.Store.Enqueue(ctx, store.Job{
		Kind: job.ReadIssue, Installation: home.Installation, Repo: home.ID, Number: to.Number,
	})
}
