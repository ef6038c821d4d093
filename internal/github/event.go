package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// Event is what the bot needs of any webhook. Parts that the event lacks are zero.
type Event struct {
	Name           string // as in X-GitHub-Event
	Action         string
	InstallationID int64
	Account        string // the installation's, or the repository's owner
	Repo           Repository
	Sender         User

	Issue   *Issue
	Comment *Comment
	Label   string // the one added or removed
	Pull    *Pull
	Run     *Run
	Push    *Push

	// Repositories that an installation gained or lost. They have only an id, a
	// name and Private, and GitHub may leave the lists out.
	Added, Removed []Repository
	Transfer       *Transfer
}

// Push is a push to a branch or tag.
type Push struct {
	Ref           string
	Branch        string // empty for a tag
	Before, After string
	Deleted       bool
	Forced        bool
	Commits       []PushedCommit // at most 2,048
}

// PushedCommit is a commit in a Push.
type PushedCommit struct {
	SHA     string
	Message string
	Author  string // a login, if GitHub knows one
	At      time.Time
	Paths   []string // added, changed or removed
}

// Transfer is where an issue went.
type Transfer struct {
	Repo    Repository
	Number  int
	IssueID int64
}

// payload leaves the large parts that the bot never reads undecoded.
type payload struct {
	Action       string           `json:"action"`
	Installation wireInstallation `json:"installation"`
	Repository   Repository       `json:"repository"`
	Sender       struct {
		ID          *int64
		Login, Type *string
	} `json:"sender"`

	Issue   *gh.Issue             `json:"issue"`
	Comment *gh.IssueComment      `json:"comment"`
	Label   struct{ Name string } `json:"label"`
	Pull    *gh.PullRequest       `json:"pull_request"`
	Run     *gh.WorkflowRun       `json:"workflow_run"`

	Ref     string           `json:"ref"`
	Before  string           `json:"before"`
	After   string           `json:"after"`
	Deleted bool             `json:"deleted"`
	Forced  bool             `json:"forced"`
	Commits []*gh.HeadCommit `json:"commits"`

	Repositories []Repository `json:"repositories"`
	Added        []Repository `json:"repositories_added"`
	Removed      []Repository `json:"repositories_removed"`
	Changes      struct {
		NewIssue      *gh.Issue  `json:"new_issue"`
		NewRepository Repository `json:"new_repository"`
	} `json:"changes"`
}

// ParseEvent reads a webhook's JSON. An event that the bot has no use for is no error.
func ParseEvent(name string, body []byte) (Event, error) {
	var p payload
	return p.parse(name, body, &p)
}

// PeekEvent is ParseEvent without a push's commits, which can take several times the payload's size.
func PeekEvent(name string, body []byte) (Event, error) {
	var p payload
	return p.parse(name, body, &struct {
		*payload
		Commits []struct{} `json:"commits"`
	}{payload: &p})
}

// parse decodes body into target, which is p or holds it.
func (p *payload) parse(name string, body []byte, target any) (Event, error) {
	if err := json.Unmarshal(body, target); err != nil {
		return Event{}, fmt.Errorf("read the %s event: %w", name, err)
	}
	owner, _, _ := strings.Cut(p.Repository.FullName, "/")
	e := Event{
		Name: name, Action: p.Action, InstallationID: p.Installation.ID, Account: cmp.Or(p.Installation.Account.Login, owner),
		Repo: p.Repository, Sender: toUser(&gh.User{ID: p.Sender.ID, Login: p.Sender.Login, Type: p.Sender.Type}),
		Issue: optional(p.Issue, toIssue), Comment: optional(p.Comment, toComment), Label: p.Label.Name,
		Pull: optional(p.Pull, toPull), Run: optional(p.Run, toRun), Added: p.Added, Removed: p.Removed,
	}
	switch {
	case name == "push":
		e.Push = p.push()
	case name == "installation" && p.Action == "created":
		e.Added = p.Repositories
	case name == "installation" && p.Action == "deleted":
		e.Removed = p.Repositories
	case p.Changes.NewIssue != nil:
		e.Transfer = &Transfer{p.Changes.NewRepository, p.Changes.NewIssue.GetNumber(), p.Changes.NewIssue.GetID()}
	}
	return e, nil
}

func (p *payload) push() *Push {
	push := &Push{Ref: p.Ref, Before: p.Before, After: p.After, Deleted: p.Deleted, Forced: p.Forced}
	if branch, ok := strings.CutPrefix(p.Ref, "refs/heads/"); ok {
		push.Branch = branch
	}
	for _, c := range p.Commits {
		if c != nil {
			push.Commits = append(push.Commits, PushedCommit{
				SHA: c.GetID(), Message: c.GetMessage(), Author: c.GetAuthor().GetLogin(), At: c.GetTimestamp().Time,
				Paths: slices.Concat(c.Added, c.Modified, c.Removed),
			})
		}
	}
	return push
}

func optional[Wire, T any](item *Wire, convert func(*Wire) T) *T {
	if item == nil {
		return nil
	}
	return new(convert(item))
}
