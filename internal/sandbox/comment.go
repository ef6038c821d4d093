package sandbox

import (
	"slices"
	"time"
)

// Comment is a comment on an issue or pull request.
type Comment struct {
	ID int64

	issue     *Issue
	author    string
	body      string
	created   time.Time
	updated   time.Time
	edits     int
	reactions []reaction
}

type reaction struct {
	id          int64
	by, content string
}

// Comment posts a comment.
func (i *Issue) Comment(by, body string) *Comment {
	defer i.s.lock()()
	return i.comment(by, body)
}

func (i *Issue) comment(by, body string) *Comment {
	c := i.addComment(by, body)
	c.announce("created", by, nil)
	i.link(by, body)
	return c
}

func (i *Issue) addComment(by, body string) *Comment {
	c := &Comment{ID: i.s.nextID(), issue: i, author: by, body: body, created: i.s.now(), updated: i.s.now()}
	i.comments, i.Repo.comments[c.ID] = append(i.comments, c), c
	i.record(event{kind: "commented", by: by, comment: c})
	return c
}

// Edit changes the comment's text.
func (c *Comment) Edit(by, body string) {
	defer c.issue.s.lock()()
	c.edit(by, body)
}

func (c *Comment) edit(by, body string) {
	if body == c.body {
		return
	}
	changes := &wireChanges{Body: &wireFrom{c.body}}
	c.body, c.updated, c.issue.updated = body, c.issue.s.now(), c.issue.s.now()
	c.edits++
	c.announce("edited", by, changes)
	c.issue.link(by, body)
}

// Delete deletes the comment.
func (c *Comment) Delete(by string) {
	defer c.issue.s.lock()()
	c.remove(by)
}

func (c *Comment) remove(by string) {
	i := c.issue
	i.comments = slices.DeleteFunc(i.comments, func(other *Comment) bool { return other == c })
	i.timeline = slices.DeleteFunc(i.timeline, func(e event) bool { return e.comment == c })
	i.updated = i.s.now()
	delete(i.Repo.comments, c.ID)
	c.announce("deleted", by, nil)
}
