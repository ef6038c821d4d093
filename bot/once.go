package bot

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

// once makes a write at most once. Its intent is stored first. If an earlier
// try has an unknown outcome, write is given the time of that try, and must
// look for its result before it writes.
func (r *repository) once(ctx context.Context, action store.Action, write func(tried time.Time) error) error {
	earlier, found, err := r.store.Action(ctx, r.ID, action.Number, action.Key)
	switch {
	case err != nil:
		return err
	case earlier.State == store.Done, earlier.State == store.DryRun && r.dryRun():
		return nil
	case r.dryRun():
		return r.record(ctx, action)
	}
	if _, err := r.mayWrite(); err != nil {
		return err
	}
	var tried time.Time
	if found && earlier.State != store.DryRun {
		tried = r.onGitHub(earlier.At)
	}
	action.State = store.Intended
	if err := r.store.SaveAction(ctx, r.ID, action); err != nil {
		return err
	}
	return r.conclude(ctx, action, write(tried))
}

// writeLands is how long after it began GitHub may still apply a write whose reply was lost.
const writeLands = 10 * time.Second

// create makes something that this job has looked for and not found. The look
// shows nothing if an earlier try could still land after it, so the job then starts again.
func (r *repository) create(ctx context.Context, action store.Action, write func() error) error {
	name := fmt.Sprintf("creating/%d/%s", action.Number, action.Key)
	var tried time.Time
	if err := r.store.Value(ctx, r.ID, name, &tried); err != nil {
		return err
	}
	if landed := tried.Add(writeLands); r.began.Before(landed) {
		return store.Snooze(max(0, landed.Sub(r.now())))
	}
	if err := r.store.SetValue(ctx, r.ID, name, r.now()); err != nil {
		return err
	}
	err := write()
	if _, limited := errors.AsType[*github.Wait](err); err == nil || limited || refused(err) {
		// One that is left behind only makes a later try wait.
		_ = r.store.DeleteValue(ctx, r.ID, name)
	}
	return err
}

// postComment posts a comment that has been looked for.
func (r *repository) postComment(ctx context.Context, action store.Action, body string) (comment github.Comment, err error) {
	err = r.create(ctx, action, func() (err error) {
		comment, err = r.gh.CreateComment(ctx, action.Number, body)
		return err
	})
	return comment, err
}

// repeatable makes a write that does no harm twice, and so needs no intent.
func (r *repository) repeatable(ctx context.Context, action store.Action, write func() error) error {
	if r.dryRun() {
		return r.record(ctx, action)
	}
	if _, err := r.mayWrite(); err != nil {
		return err
	}
	return r.conclude(ctx, action, write())
}

func (r *repository) conclude(ctx context.Context, action store.Action, err error) error {
	switch {
	case err == nil:
		action.State = store.Done
	case refused(err):
		action.State, action.Reason = store.Blocked, action.Reason+" It could not be done: "+err.Error()
	default:
		return fmt.Errorf("%s: %w", action.Kind, err)
	}
	return errors.Join(err, r.record(ctx, action))
}

// record keeps an action with its reason. One with no state is a dry run's.
func (r *repository) record(ctx context.Context, action store.Action) error {
	if action.State == "" {
		action.State = store.DryRun
	}
	r.acted.WithLabelValues(action.Kind, string(action.State)).Inc()
	r.log.InfoContext(ctx, "action", "issue", action.Number, "kind", action.Kind, "state", action.State, "reason", action.Reason)
	return r.store.SaveAction(ctx, r.ID, action)
}

// refused reports whether GitHub said no in a way that trying again soon will not mend.
func refused(err error) bool {
	_, missing := errors.AsType[*github.MissingPermission](err)
	api, ok := errors.AsType[*github.APIError](err)
	return missing || errors.Is(err, github.ErrLocked) || errors.Is(err, github.ErrBranchTaken) ||
		ok && api.Status < http.StatusInternalServerError && !errors.Is(err, github.ErrUnknownOutcome)
}

func absent(err error) bool {
	_, moved := errors.AsType[*github.Moved](err)
	return moved || errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone)
}

func unlessAbsent(err error) error {
	if absent(err) {
		return nil
	}
	return err
}

// findComment returns the bot's own comment with a key. Anyone can paste a marker, so the author counts too.
func (r *repository) findComment(ctx context.Context, comments []github.Comment, key string) (github.Comment, bool, error) {
	for _, comment := range comments {
		if templates.MarkerKey(comment.Body) == key {
			if own, err := r.isSelf(ctx, comment.Author); own || err != nil {
				return comment, own, err
			}
		}
	}
	return github.Comment{}, false, nil
}

// say posts a comment once, if there is anything to say.
func (r *repository) say(ctx context.Context, action store.Action, m message.Message) error {
	body := templates.Body(m)
	if body == "" {
		return nil
	}
	return r.once(ctx, action, func(tried time.Time) error {
		if !tried.IsZero() {
			comments, err := r.gh.Comments(ctx, action.Number)
			if err != nil {
				return err
			}
			if _, found, err := r.findComment(ctx, comments, action.Key); found || err != nil {
				return err
			}
		}
		_, err := r.postComment(ctx, action, templates.Marked(action.Key, body))
		return err
	})
}

// openIssue opens an issue once, and hands its number to keep before the action counts as done.
func (r *repository) openIssue(ctx context.Context, action store.Action, report message.Titled, keep func(number int) error) error {
	marker := fmt.Sprintf("%s-%d", action.Key, action.Number)
	return r.once(ctx, action, func(tried time.Time) error {
		if !tried.IsZero() {
			issues, err := r.gh.IssuesSince(ctx, github.All, tried.Add(-clockSlack))
			if err != nil {
				return err
			}
			for _, issue := range issues {
				own, err := r.isSelf(ctx, issue.Author)
				if err != nil {
					return err
				}
				if own && templates.MarkerKey(issue.Body) == marker {
					return keep(issue.Number)
				}
			}
		}
		return r.create(ctx, action, func() error {
			issue, err := r.gh.CreateIssue(ctx, templates.Title(report), templates.Marked(marker, templates.Body(report)), nil)
			if err != nil {
				return err
			}
			return keep(issue.Number)
		})
	})
}

// done marks an action that needed no write of its own.
func done(action store.Action, dryRun bool) store.Action {
	if !dryRun {
		action.State = store.Done
	}
	return action
}
