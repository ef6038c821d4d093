package sandbox

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

// wireEvent is the payload of any webhook.
type wireEvent struct {
	Action       string          `json:"action,omitzero"`
	Installation json.RawMessage `json:"installation"`
	Repository   json.RawMessage `json:"repository,omitzero"`
	Sender       json.RawMessage `json:"sender"`

	Issue    *wireIssue      `json:"issue,omitzero"`
	Comment  *wireComment    `json:"comment,omitzero"`
	Label    *wireLabel      `json:"label,omitzero"`
	Assignee json.RawMessage `json:"assignee,omitzero"`
	Changes  *wireChanges    `json:"changes,omitzero"`
	Number   int             `json:"number,omitzero"`
	Pull     json.RawMessage `json:"pull_request,omitzero"`
	Run      json.RawMessage `json:"workflow_run,omitzero"`
	Workflow *wireWorkflow   `json:"workflow,omitzero"`
	Before   string          `json:"before,omitzero"`
	After    string          `json:"after,omitzero"`
	*wirePush

	Repositories []wireRepoName  `json:"repositories,omitzero"`
	Added        []wireRepoName  `json:"repositories_added,omitzero"`
	Removed      []wireRepoName  `json:"repositories_removed,omitzero"`
	Selection    string          `json:"repository_selection,omitzero"`
	Requester    json.RawMessage `json:"requester,omitzero"`
}

type wireFrom struct {
	From string `json:"from"`
}

type wireChanges struct {
	Title         *wireFrom       `json:"title,omitzero"`
	Body          *wireFrom       `json:"body,omitzero"`
	NewIssue      *wireIssue      `json:"new_issue,omitzero"`
	NewRepository json.RawMessage `json:"new_repository,omitzero"`
	Repository    struct {
		Name wireFrom `json:"name"`
	} `json:"repository,omitzero"`
}

// announce sends a repository's event, if the App is there and subscribed.
func (r *Repo) announce(name, action, by string, fill func(*wireEvent)) {
	in := r.installation
	if in == nil || !in.suspended.IsZero() || !slices.Contains(r.s.app.Events, name) ||
		!in.may(eventPermission(name), read) {
		return
	}
	r.s.emit(name, by, in, &r.ID, func() *wireEvent {
		e := &wireEvent{Action: action, Installation: encode(identify(in.ID)), Repository: r.wire()}
		fill(e)
		return e
	})
}

func (i *Issue) announce(action, by string, fill func(*wireEvent)) {
	name := "issues"
	if i.pull != nil {
		name = "pull_request"
	}
	i.Repo.announce(name, action, by, func(e *wireEvent) {
		if i.pull != nil {
			e.Number, e.Pull = i.Number, i.pull.wirePull(true)
		} else {
			e.Issue = i.wire()
		}
		if fill != nil {
			fill(e)
		}
	})
}

func (i *Issue) announceLabels(action, by string, labels []*label) {
	for _, l := range labels {
		i.announce(action, by, func(e *wireEvent) { e.Label = new(i.Repo.wireLabel(l)) })
	}
}

func (c *Comment) announce(action, by string, changes *wireChanges) {
	c.issue.Repo.announce("issue_comment", action, by, func(e *wireEvent) {
		e.Issue, e.Comment, e.Changes = c.issue.wire(), c.wire(), changes
	})
}

func (run *Run) announce(action string) {
	run.Repo.announce("workflow_run", action, run.By, func(e *wireEvent) {
		e.Run, e.Workflow = run.wire(), run.wireWorkflow()
	})
}

func (in *Installation) announce(action string) {
	in.s.emit("installation", admin, in, nil, func() *wireEvent {
		return &wireEvent{Action: action, Installation: in.wire(), Repositories: convert(in.repos, (*Repo).wireName)}
	})
}

func (in *Installation) announceRepos(action string, added, removed []*Repo) {
	in.s.emit("installation_repositories", admin, in, nil, func() *wireEvent {
		return &wireEvent{
			Action: action, Installation: in.wire(), Selection: "selected", Requester: json.RawMessage("null"),
			Added: convert(added, (*Repo).wireName), Removed: convert(removed, (*Repo).wireName),
		}
	})
}

type wirePush struct {
	Ref        string             `json:"ref"`
	Created    bool               `json:"created"`
	Deleted    bool               `json:"deleted"`
	Forced     bool               `json:"forced"`
	BaseRef    *string            `json:"base_ref"`
	Compare    string             `json:"compare"`
	Commits    []wirePushedCommit `json:"commits"`
	HeadCommit wirePushedCommit   `json:"head_commit"`
	Pusher     wirePerson         `json:"pusher"`
}

type wirePushedCommit struct {
	ID        string     `json:"id"`
	TreeID    string     `json:"tree_id"`
	Distinct  bool       `json:"distinct"`
	Message   string     `json:"message"`
	Timestamp time.Time  `json:"timestamp"`
	URL       string     `json:"url"`
	Author    wirePerson `json:"author"`
	Committer wirePerson `json:"committer"`
	Added     []string   `json:"added,omitzero"`
	Modified  []string   `json:"modified,omitzero"`
	Removed   []string   `json:"removed,omitzero"`
}

func (r *Repo) wireHeadCommit(c *gitstore.Commit) wirePushedCommit {
	person := wirePerson{Name: c.Author, Email: c.Email(), Username: c.Author}
	return wirePushedCommit{
		ID: c.SHA, TreeID: c.Tree, Distinct: true, Message: c.Message, Timestamp: c.At,
		URL: r.htmlURL() + "/commit/" + c.SHA, Author: person, Committer: person,
	}
}

func (r *Repo) wirePushedCommit(c *gitstore.Commit) wirePushedCommit {
	var parent *gitstore.Commit
	if len(c.Parents) > 0 {
		parent = c.Parents[0]
	}
	w := r.wireHeadCommit(c)
	w.Added, w.Modified, w.Removed = gitstore.Diff(r.git.Files(parent), r.git.Files(c))
	return w
}

func (r *Repo) announcePush(by, branch string, from, to *gitstore.Commit, commits []*gitstore.Commit) {
	r.announce("push", "", by, func(e *wireEvent) {
		if e.Before, e.After = strings.Repeat("0", len(to.SHA)), to.SHA; from != nil {
			e.Before = from.SHA
		}
		e.wirePush = &wirePush{
			Ref: "refs/heads/" + branch, Created: from == nil, Forced: len(gitstore.Between(to, from)) > 0,
			Compare: r.htmlURL() + "/compare/" + e.Before + "..." + e.After, Pusher: wirePerson{Name: by, Email: to.Email()},
			Commits: convert(commits, r.wirePushedCommit), HeadCommit: r.wirePushedCommit(to),
		}
	})
}
