package bot

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

const statusKey = "status"

// present brings the labels and the status comment up to date.
func (i *issue) present(ctx context.Context) error {
	if i.setback == nil {
		i.goOnAfter(i.addLabels(ctx))
	}
	if !i.commentMissing() {
		if err := i.updateComment(ctx); !errors.Is(err, errMustRead) {
			return err
		}
		return nil
	}
	return i.putUpWith(i.createComment(ctx))
}

func (i *issue) whyTracked() string {
	switch {
	case i.rec.Thread.Report.Flaky:
		return i.rec.Thread.Report.Reason
	case len(i.rec.Filed) > 0:
		return "CI showed the flake."
	default:
		return "A maintainer asked for it to be tracked."
	}
}

// locateComment finds the status comment in a fresh listing, or notices that somebody deleted it.
func (i *issue) locateComment(ctx context.Context) error {
	comment, found, err := i.findComment(ctx, i.comments, statusKey)
	known := &i.rec.Comment
	switch {
	case err != nil:
		return err
	case found:
		if known.ID != comment.ID || known.Text != fingerprint(comment.Body) {
			// What stands is not what was last written, as after a crash or a person's edit.
			*known = store.StatusComment{ID: comment.ID, Text: fingerprint(comment.Body)}
		}
	case known.ID != 0:
		*known = store.StatusComment{DeletedAt: i.now()}
	}
	return nil
}

// commentMissing is true when a status comment should be posted. A closed issue gets its first only on request.
func (i *issue) commentMissing() bool {
	c := i.rec.Comment
	asked := !i.wishes.trackedAt.IsZero() && !i.wishes.trackedAt.Before(c.DeletedAt)
	planned := i.dryRun() && slices.ContainsFunc(i.actions, func(a store.Action) bool { return a.Kind == "comment" })
	return c.ID == 0 && !i.rec.Thread.Locked && !planned && (asked || i.cfg.Automatic.Comment && i.rec.Thread.Open && c.DeletedAt.IsZero())
}

// createComment needs no search of its own: the checkpoint makes any later pass list the comments first.
func (i *issue) createComment(ctx context.Context) error {
	text, shape := templates.Status(i.rec.Status)
	body := templates.Marked(statusKey, text)
	if !i.stored {
		if err := i.checkpoint(ctx); err != nil {
			return err
		}
	}
	action := store.Action{Number: i.rec.Number, Key: statusKey, Kind: "comment", Reason: i.whyTracked()}
	return i.repeatable(ctx, action, func() error {
		comment, err := i.postComment(ctx, action, body)
		if err != nil {
			// It may have been posted, so no review may go by the stored reading.
			i.note(err)
			return err
		}
		i.rec.Comment = store.StatusComment{ID: comment.ID, Text: fingerprint(comment.Body), Shape: fingerprint(shape), At: i.now()}
		return nil
	})
}

// updateComment edits the comment when there is news, and daily at most when only counts have changed.
func (i *issue) updateComment(ctx context.Context) error {
	text, shape := templates.Status(i.rec.Status)
	c := i.rec.Comment
	asked := slices.ContainsFunc(i.tasks, func(t store.Task) bool { return t.Order != "" && t.State == store.TaskDone && !t.EndedAt.Before(c.At) })
	if next := c.At.Add(day); c.Shape == fingerprint(shape) && i.now().Before(next) && !asked {
		if c.Text != fingerprint(templates.Marked(statusKey, text)) {
			i.lookAgainAt(next)
		}
		return nil
	}
	return i.editComment(ctx, text, shape)
}

func (i *issue) retireComment(ctx context.Context) error {
	if err := i.editComment(ctx, templates.Body(message.Untracked), ""); !errors.Is(err, errMustRead) {
		return err
	}
	return nil
}

func (i *issue) editComment(ctx context.Context, text, shape string) error {
	c, body := &i.rec.Comment, templates.Marked(statusKey, text)
	if c.ID == 0 || c.Text == fingerprint(body) {
		c.Shape = fingerprint(shape)
		return nil
	}
	action := store.Action{
		Number: i.rec.Number, Key: "edit-" + strconv.FormatInt(i.now().Truncate(day).Unix(), 10), Kind: "edit",
		Reason: "The status changed, or its counts did.",
	}
	err := i.repeatable(ctx, action, func() error { return i.gh.UpdateComment(ctx, c.ID, body) })
	switch {
	case absent(err):
		return errMustRead
	case errors.Is(err, github.ErrLocked):
		return nil
	case err == nil && !i.dryRun():
		c.Text, c.Shape, c.At = fingerprint(body), fingerprint(shape), i.now()
	}
	return i.putUpWith(err)
}
