package bot

import (
	"context"
	"strconv"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

// doubles returns those of the bot's comments that repeat the key of an earlier one.
func doubles(own []github.Comment) []github.Comment {
	seen := map[string]bool{}
	return filter(own, func(c github.Comment) bool {
		key := templates.MarkerKey(c.Body)
		again := seen[key]
		seen[key] = key != ""
		return again
	})
}

// deleteDoubles mends what no look can prevent: a comment that GitHub applied after the bot had posted it again.
func (i *issue) deleteDoubles(ctx context.Context) {
	if i.app == nil {
		return // With a token, any bot's comment would pass for this one's.
	}
	own := filter(i.comments, func(c github.Comment) bool { return i.self(ctx, c.Author) })
	for _, c := range doubles(own) {
		action := store.Action{
			Number: i.rec.Number, Key: "double-" + strconv.FormatInt(c.ID, 10), Kind: "delete",
			Reason: "GitHub applied a comment late, after it had been posted again.",
		}
		i.goOnAfter(i.repeatable(ctx, action, func() error { return unlessAbsent(i.gh.DeleteComment(ctx, c.ID)) }))
	}
}

// onOwnEvent looks at an issue again when a status comment appears that is not the one on record.
func (r *repository) onOwnEvent(ctx context.Context, event github.Event) error {
	if event.Comment == nil || event.Action != "created" || templates.MarkerKey(event.Comment.Body) != statusKey {
		return nil
	}
	rec, _, err := r.store.Issue(ctx, r.ID, event.Issue.Number)
	if err != nil || rec.Comment.ID == 0 || rec.Comment.ID == event.Comment.ID {
		return err
	}
	return r.store.Enqueue(ctx, r.job(jobIssue, event.Issue.Number))
}
