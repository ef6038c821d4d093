package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/templates"
)

const day = 24 * time.Hour

// commentMissing is true when a status comment should be posted. A closed issue gets its first only on request.
func (p *planner) commentMissing() bool {
	c, t, askedAt := p.Record.Comment, p.Record.Thread, p.s.Requests.TrackedAt
	asked := !askedAt.IsZero() && !askedAt.Before(c.DeletedAt)
	automatic := p.cfg.Automatic.Comment && t.Open && c.DeletedAt.IsZero()
	absent := c.ID == 0 && !p.s.Actions.Keys(issue.DryRun)[templates.StatusKey]
	return absent && !t.Locked && (asked || automatic)
}

// updateComment posts the comment, edits it when there is news, and daily at most when only counts have changed.
func (p *planner) updateComment() {
	text, shape := templates.Status(p.Record.Status)
	write := effect.SetStatus{Body: templates.Marked(templates.StatusKey, text), Shape: digest.Of(shape)}
	c := p.Record.Comment
	p.Record.Shape = write.Shape
	sweptOnCommand := slices.ContainsFunc(p.s.Tasks, func(t issue.Task) bool {
		return t.Command != "" && t.State == issue.TaskDone && !t.EndedAt.Before(c.At)
	})
	switch next := c.At.Add(day); {
	case p.commentMissing():
		p.do(newEffect(templates.StatusKey, "comment", p.Record.WhyTracked(), write))
	case c.Shape != write.Shape || c.Says == nil || sweptOnCommand || !p.now.Before(next):
		p.editComment(write)
	case c.Text != digest.Of(write.Body):
		p.lookAgainAt(next)
	}
}

func (p *planner) retireComment() {
	if p.s.Live != nil {
		p.editComment(effect.SetStatus{Body: templates.Marked(templates.StatusKey, templates.Untracked)})
	}
}

func (p *planner) editComment(write effect.SetStatus) {
	if c := &p.Record.Comment; c.ID == 0 || c.Text == digest.Of(write.Body) {
		if c.Shape = write.Shape; c.ID != 0 {
			c.Says = p.Record.Says()
		}
		return
	}
	p.do(newEffect(p.editKey(), "edit", "The status changed, or its counts did.", write))
}

// editKey puts one edit a day on record.
func (p *planner) editKey() string { return fmt.Sprintf("edit-%d", p.now.Truncate(day).Unix()) }

// deleteDoubles mends what no look can prevent: a comment that GitHub applied after the bot had posted it again.
func (p *planner) deleteDoubles() {
	const reason = "GitHub applied a comment late, after it had been posted again."
	for _, c := range p.s.Doubles {
		p.do(optional(newEffect(fmt.Sprintf("double-%d", c.ID), "delete", reason, effect.DeleteComment{ID: c.ID})))
	}
}
