package sandbox

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

// Issue returns the issue or pull request with a number, or nil.
func (r *Repo) Issue(number int) *Issue {
	defer r.s.lock()()
	return r.issue(number)
}

func (r *Repo) issue(number int) *Issue {
	at, found := slices.BinarySearchFunc(r.issues, number, func(i *Issue, number int) int { return i.Number - number })
	if !found {
		return nil
	}
	return r.issues[at]
}

// Issues lists the issues, open and closed, oldest first.
func (r *Repo) Issues() []*Issue {
	defer r.s.lock()()
	return slices.DeleteFunc(slices.Clone(r.issues), func(i *Issue) bool { return i.pull != nil || !i.present() })
}

// Pulls lists the pull requests, open and closed, oldest first.
func (r *Repo) Pulls() []*Pull {
	defer r.s.lock()()
	return r.pulls()
}

func (r *Repo) pulls() []*Pull {
	var pulls []*Pull
	for _, i := range r.issues {
		if i.pull != nil {
			pulls = append(pulls, i.pull)
		}
	}
	return pulls
}

// IssueState is a copy of an issue as it stands.
type IssueState struct {
	Title, Body string
	Author      string
	Open        bool
	Reason      string // state_reason
	ClosedBy    string
	DuplicateOf int
	Labels      []string // sorted
	Comments    []CommentState
	URL         string
}

// State returns the issue as it stands.
func (i *Issue) State() IssueState {
	defer i.s.lock()()
	return i.state()
}

func (i *Issue) state() IssueState {
	state := IssueState{
		Title: i.title, Body: i.body, Author: i.author, Open: i.closed.IsZero(), Reason: i.reason, ClosedBy: i.closedBy,
		Labels: labelNames(i.labels), URL: i.htmlURL(),
	}
	slices.Sort(state.Labels)
	if i.duplicateOf != nil {
		state.DuplicateOf = i.duplicateOf.Number
	}
	for _, c := range i.comments {
		state.Comments = append(state.Comments, c.state())
	}
	return state
}

// AppComments lists the App's comments on the issue, oldest first.
func (i *Issue) AppComments() []CommentState {
	defer i.s.lock()()
	return slices.DeleteFunc(i.state().Comments, func(c CommentState) bool { return c.Author != i.s.bot() })
}

// CommentState is a copy of a comment as it stands.
type CommentState struct {
	ID        int64
	Author    string
	Body      string
	CreatedAt time.Time
	Edits     int
	Reactions []string
}

// State returns the comment as it stands.
func (c *Comment) State() CommentState {
	defer c.issue.s.lock()()
	return c.state()
}

func (c *Comment) state() CommentState {
	state := CommentState{ID: c.ID, Author: c.author, Body: c.body, CreatedAt: c.created, Edits: c.edits}
	for _, r := range c.reactions {
		state.Reactions = append(state.Reactions, r.content)
	}
	return state
}

// Comment returns the comment with an id, or nil.
func (r *Repo) Comment(id int64) *Comment {
	defer r.s.lock()()
	return r.comments[id]
}

// PullState is a copy of a pull request as it stands.
type PullState struct {
	IssueState
	Branch, Base string
	Head         string
	Message      string   // of Head
	MergeCommit  string   // empty unless merged
	Paths        []string // that it changes, sorted
	Reviewers    []string
}

// State returns the pull request as it stands.
func (p *Pull) State() PullState {
	defer p.s.lock()()
	state := PullState{IssueState: p.state(), Branch: p.branch, Base: p.base, Head: p.head.SHA, Paths: p.paths()}
	state.Message, state.Reviewers = p.head.Message, slices.Clone(p.reviewers)
	if p.merge != nil {
		state.MergeCommit = p.merge.SHA
	}
	return state
}

// target is the base branch as the pull request last saw it.
func (p *Pull) target() *gitstore.Commit {
	if p.merge != nil {
		return p.onto
	}
	return p.Repo.branches[p.base]
}

func (p *Pull) paths() []string {
	git := p.Repo.git
	added, modified, removed := gitstore.Diff(git.Files(gitstore.MergeBase(p.target(), p.head)), git.Files(p.head))
	return slices.Sorted(slices.Values(slices.Concat(added, modified, removed)))
}
