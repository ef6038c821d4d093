package sandbox

import (
	"slices"
	"time"
)

// Issue is an issue, or the conversation of a pull request.
type Issue struct {
	ID     int64
	Number int
	Repo   *Repo

	s           *Sandbox
	title, body string
	author      string
	labels      []*label
	assignees   []string
	reason      string
	closedBy    string
	duplicateOf *Issue
	locked      bool
	created     time.Time
	updated     time.Time
	closed      time.Time // zero while open
	comments    []*Comment
	timeline    []event
	pull        *Pull
	deleted     bool
	movedTo     *Issue
}

// event is an entry of a timeline, under GitHub's name for its kind.
type event struct {
	id      int64
	kind    string
	by      string
	at      time.Time
	detail  string // a label, an assignee, a reason or an old title
	title   string // renamed
	commit  string
	repo    *Repo    // that holds commit
	source  *Issue   // cross-referenced
	comment *Comment // commented
}

// OpenIssue opens an issue.
func (r *Repo) OpenIssue(by, title, body string, labels ...string) *Issue {
	defer r.s.lock()()
	return r.newIssue(by, title, body).open(labels)
}

func (r *Repo) newIssue(by, title, body string) *Issue {
	now := r.s.now()
	r.lastNumber++
	i := &Issue{ID: r.s.nextID(), Number: r.lastNumber, Repo: r, s: r.s, title: title, body: body, author: by,
		created: now, updated: now}
	r.issues = append(r.issues, i)
	return i
}

// open announces a new issue. As on GitHub, "opened" already shows the labels,
// and a "labeled" follows for each.
func (i *Issue) open(labels []string) *Issue {
	added := i.attach(i.author, labels)
	i.announce("opened", i.author, nil)
	i.announceLabels("labeled", i.author, added)
	i.link(i.author, i.title+"\n"+i.body)
	return i
}

func (i *Issue) record(e event) {
	e.id, e.at = i.s.nextID(), i.s.now()
	i.timeline = append(i.timeline, e)
	if e.kind != "cross-referenced" && e.kind != "referenced" { // a mention does not show in a "since" listing
		i.updated = e.at
	}
}

// Edit changes the title and body.
func (i *Issue) Edit(by, title, body string) {
	defer i.s.lock()()
	i.edit(by, title, body)
}

func (i *Issue) edit(by, title, body string) {
	var changes wireChanges
	if title != i.title {
		changes.Title = &wireFrom{i.title}
		i.record(event{kind: "renamed", by: by, detail: i.title, title: title})
	}
	if body != i.body {
		changes.Body = &wireFrom{i.body}
	}
	if changes.Title == nil && changes.Body == nil {
		return
	}
	i.title, i.body, i.updated = title, body, i.s.now()
	i.announce("edited", by, func(e *wireEvent) { e.Changes = &changes })
	i.link(by, title+"\n"+body)
}

// Label adds labels, creating those that the repository lacks.
func (i *Issue) Label(by string, names ...string) {
	defer i.s.lock()()
	i.announceLabels("labeled", by, i.attach(by, names))
}

func (i *Issue) attach(by string, names []string) (added []*label) {
	for _, name := range names {
		if l := i.Repo.label(name); !slices.Contains(i.labels, l) {
			i.labels, added = append(i.labels, l), append(added, l)
			i.record(event{kind: "labeled", by: by, detail: l.name})
		}
	}
	return added
}

// Unlabel takes a label off, and reports whether it was on.
func (i *Issue) Unlabel(by, name string) bool {
	defer i.s.lock()()
	return i.unlabel(by, name)
}

func (i *Issue) unlabel(by, name string) bool {
	at := slices.IndexFunc(i.labels, named(name))
	if at < 0 {
		return false
	}
	l := i.labels[at]
	i.labels = slices.Delete(i.labels, at, at+1)
	i.record(event{kind: "unlabeled", by: by, detail: l.name})
	i.announceLabels("unlabeled", by, []*label{l})
	return true
}

// Assign adds an assignee.
func (i *Issue) Assign(by, login string) {
	defer i.s.lock()()
	i.assignees = append(i.assignees, login)
	i.announceAssignee("assigned", by, login)
}

// Unassign removes an assignee.
func (i *Issue) Unassign(by, login string) {
	defer i.s.lock()()
	i.assignees = slices.DeleteFunc(i.assignees, func(a string) bool { return a == login })
	i.announceAssignee("unassigned", by, login)
}

func (i *Issue) announceAssignee(action, by, login string) {
	i.record(event{kind: action, by: by, detail: login})
	i.announce(action, by, func(e *wireEvent) { e.Assignee = i.s.wireUser(login) })
}

// Close closes as "completed", "not_planned" or "duplicate". A pull request takes "".
func (i *Issue) Close(by, reason string) {
	defer i.s.lock()()
	i.close(event{by: by, detail: reason})
}

func (i *Issue) close(e event) {
	if !i.closed.IsZero() {
		return
	}
	if e.kind = "closed"; e.detail == "" && i.pull == nil {
		e.detail = "completed"
	}
	i.closed, i.closedBy, i.reason = i.s.now(), e.by, e.detail
	i.record(e)
	i.announce("closed", e.by, nil)
}

// Reopen undoes Close.
func (i *Issue) Reopen(by string) {
	defer i.s.lock()()
	i.reopen(by)
}

func (i *Issue) reopen(by string) {
	if i.closed.IsZero() {
		return
	}
	i.closed, i.reason, i.duplicateOf = time.Time{}, "reopened", nil
	i.record(event{kind: "reopened", by: by})
	i.announce("reopened", by, nil)
}

// Lock makes the API refuse comments and reactions.
func (i *Issue) Lock(by string) { i.setLocked(by, true, "locked") }

// Unlock undoes Lock.
func (i *Issue) Unlock(by string) { i.setLocked(by, false, "unlocked") }

func (i *Issue) setLocked(by string, locked bool, action string) {
	defer i.s.lock()()
	i.locked = locked
	i.record(event{kind: action, by: by})
	i.announce(action, by, nil)
}

// Delete deletes the issue.
func (i *Issue) Delete(by string) {
	defer i.s.lock()()
	i.deleted = true
	i.announce("deleted", by, nil)
}

// Transfer moves the issue, with its comments and those labels that exist there.
func (i *Issue) Transfer(by string, to *Repo) *Issue {
	defer i.s.lock()()
	moved := to.newIssue(i.author, i.title, i.body)
	moved.created, moved.assignees = i.created, slices.Clone(i.assignees)
	for _, l := range i.labels {
		if at := slices.IndexFunc(to.labels, named(l.name)); at >= 0 {
			moved.labels = append(moved.labels, to.labels[at])
		}
	}
	for _, c := range i.comments {
		moved.addComment(c.author, c.body).created = c.created
	}
	i.movedTo = moved
	i.announce("transferred", by, func(e *wireEvent) {
		e.Changes = &wireChanges{NewIssue: moved.wire(), NewRepository: to.wire()}
	})
	moved.announce("opened", by, nil)
	return moved
}

func (i *Issue) present() bool { return !i.deleted && i.movedTo == nil }

// SkipTo makes a higher number that of the next issue or pull request.
func (r *Repo) SkipTo(number int) {
	defer r.s.lock()()
	r.lastNumber = max(r.lastNumber, number-1)
}
