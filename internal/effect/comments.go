package effect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/templates"
)

// Say posts a comment once.
type Say struct{ Text string }

func (e Say) apply(ctx context.Context, s step) error { return s.say(ctx, s.action, e.Text) }

func (w Writer) say(ctx context.Context, action issue.Action, text string) error {
	if text == "" {
		return nil
	}
	return w.once(ctx, action, func(tried time.Time) error {
		if !tried.IsZero() {
			if posted, err := w.findComment(ctx, action); posted.ID != 0 || err != nil {
				return err
			}
		}
		_, err := w.postComment(ctx, action, templates.Marked(action.Key, text))
		return err
	})
}

func (w Writer) findComment(ctx context.Context, action issue.Action) (github.Comment, error) {
	comments, err := w.GitHub.Comments(ctx, action.Number)
	if err != nil {
		return github.Comment{}, err
	}
	return w.OwnComment(ctx, comments, action.Key)
}

// postComment posts a comment that has been looked for.
func (w Writer) postComment(ctx context.Context, action issue.Action, body string) (comment github.Comment, err error) {
	err = w.create(ctx, action, func() (err error) {
		comment, err = w.write().CreateComment(ctx, action.Number, body)
		return err
	})
	return comment, err
}

// SetStatus posts the status comment, or edits it if there is one. Shape is the digest of its text without counts.
type SetStatus struct{ Body, Shape string }

func (e SetStatus) apply(ctx context.Context, s step) error {
	return s.repeatable(ctx, s.action, func() (err error) {
		comment := github.Comment{ID: s.rec.Comment.ID, Body: e.Body}
		if comment.ID != 0 {
			err = s.write().UpdateComment(ctx, comment.ID, e.Body)
		} else if err = s.checkpoint(ctx); err == nil {
			// The checkpoint makes any later visit list the comments first.
			comment, err = s.postComment(ctx, s.action, e.Body)
		}
		if err == nil {
			s.rec.Comment = issue.StatusComment{ID: comment.ID, Text: digest.Of(comment.Body), Shape: e.Shape, At: s.Now()}
			s.rec.Comment.Says = s.rec.Says()
		}
		return err
	})
}

// DeleteComment deletes one of the bot's own.
type DeleteComment struct{ ID int64 }

func (e DeleteComment) apply(ctx context.Context, s step) error {
	return s.repeatable(ctx, s.action, func() error { return github.UnlessAbsent(s.write().DeleteComment(ctx, e.ID)) })
}

// Acknowledge gives a comment with commands one reaction and at most one reply. Only
// then are its commands stored in their new states, so each step before must bear repeating.
type Acknowledge struct {
	Reaction, Reply string
	Commands        []issue.Command
}

func (e Acknowledge) apply(ctx context.Context, s step) error {
	may, err := s.MayWrite()
	if may && e.Reaction != "" {
		err = github.UnlessAbsent(s.write().React(ctx, e.Commands[0].Comment, e.Reaction))
	}
	if err == nil || github.Refused(err) {
		reply := s.action
		if c := e.Commands[0]; c.OnPull {
			reply.Number = c.PR
		}
		err = s.say(ctx, reply, e.Reply)
	}
	if err != nil && !github.Refused(err) {
		return err
	}
	return s.Store.SetCommandStates(ctx, s.ID, s.rec.Number, e.Commands...)
}

// Forward has an issue carry out a command that was given on a pull request.
type Forward struct {
	Issue   int
	Command issue.Command
}

func (e Forward) apply(ctx context.Context, s step) error {
	if err := s.Store.AddCommands(ctx, s.ID, e.Issue, []issue.Command{e.Command}); err != nil {
		return err
	}
	return s.Enqueue(ctx, job.ReadIssue, e.Issue)
}

// SetPullComment writes the issue's part of a comment on a pull request, which all the issues that it fixes share.
type SetPullComment struct {
	Pull int
	Text string
}

func (e SetPullComment) apply(ctx context.Context, s step) error {
	action := s.action
	action.Number, action.Key = e.Pull, templates.ContrastKey
	id := s.rec.PullComments[e.Pull].ID
	err := s.Locked(ctx, fmt.Sprint("contrast/", e.Pull), func(ctx context.Context) error {
		shared, err := s.findComment(ctx, action)
		if err == nil {
			id, err = s.KeepComment(ctx, action, cmp.Or(shared.ID, id), templates.WithPart(shared.Body, s.rec.Number, e.Text))
		}
		return err
	})
	if github.UnlessOutOfReach(err) != nil || s.DryRun() {
		return err
	}
	// One that was deleted, or cannot be written, is not tried again until there is more to say.
	comments := map[int]issue.StatusComment{}
	maps.Copy(comments, s.rec.PullComments)
	comments[e.Pull] = issue.StatusComment{ID: id, Text: digest.Of(e.Text)}
	s.rec.PullComments = comments
	return nil
}

// KeepComment posts or edits the one comment on a pull request that has the action's key, and returns its id.
func (w Writer) KeepComment(ctx context.Context, action issue.Action, id int64, body string) (int64, error) {
	err := w.repeatable(ctx, action, func() (err error) {
		comment := github.Comment{ID: id}
		if id == 0 {
			if comment, err = w.findComment(ctx, action); err != nil {
				return err
			}
		}
		if id = comment.ID; id != 0 {
			return w.write().UpdateComment(ctx, id, body)
		}
		comment, err = w.postComment(ctx, action, body)
		id = comment.ID
		return err
	})
	return id, err
}
