package sandbox

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// wireThread is what issues and pull requests share.
type wireThread struct {
	wireID
	wireURLs
	wireTimes
	Number      int               `json:"number"`
	Title       string            `json:"title"`
	Body        *string           `json:"body"`
	User        json.RawMessage   `json:"user"`
	Association string            `json:"author_association"`
	Labels      []wireLabel       `json:"labels"`
	State       string            `json:"state"`
	ClosedAt    *time.Time        `json:"closed_at"`
	Locked      bool              `json:"locked"`
	LockReason  *string           `json:"active_lock_reason"`
	Assignee    json.RawMessage   `json:"assignee"`
	Assignees   []json.RawMessage `json:"assignees"`
	Milestone   *string           `json:"milestone"`
	Comments    int               `json:"comments"`
	CommentsURL string            `json:"comments_url"`
}

type wireIssue struct {
	wireThread
	StateReason   *string         `json:"state_reason"`
	ClosedBy      json.RawMessage `json:"closed_by,omitzero"`
	Reactions     wireReactions   `json:"reactions"`
	RepositoryURL string          `json:"repository_url"`
	LabelsURL     string          `json:"labels_url"`
	EventsURL     string          `json:"events_url"`
	Pull          *wirePullLink   `json:"pull_request,omitzero"`
}

type wirePullLink struct {
	wireURLs
	DiffURL  string     `json:"diff_url"`
	PatchURL string     `json:"patch_url"`
	MergedAt *time.Time `json:"merged_at"`
}

// wireReactions are totals that the sandbox leaves at zero.
type wireReactions struct {
	URL      string `json:"url"`
	Total    int    `json:"total_count"`
	Up       int    `json:"+1"`
	Down     int    `json:"-1"`
	Laugh    int    `json:"laugh"`
	Confused int    `json:"confused"`
	Heart    int    `json:"heart"`
	Hooray   int    `json:"hooray"`
	Eyes     int    `json:"eyes"`
	Rocket   int    `json:"rocket"`
}

func (i *Issue) apiURL() string { return fmt.Sprintf("%s/issues/%d", i.Repo.apiURL(), i.Number) }

func (i *Issue) htmlURL() string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", i.Repo.htmlURL(), i.Number)
	}
	return fmt.Sprintf("%s/issues/%d", i.Repo.htmlURL(), i.Number)
}

func (i *Issue) stateName() string {
	if i.closed.IsZero() {
		return "open"
	}
	return "closed"
}

// association says nothing of rights: a collaborator may be one who can only read.
func (r *Repo) association(login string) string {
	if r.roles[strings.ToLower(login)] != "" {
		return "COLLABORATOR"
	}
	return "NONE"
}

func (i *Issue) wireThread() wireThread {
	w := wireThread{
		wireID: identify(i.ID), wireURLs: wireURLs{i.apiURL(), i.htmlURL()}, wireTimes: wireTimes{i.created, i.updated},
		Number: i.Number, Title: i.title, Body: orNull(i.body), User: i.s.wireUser(i.author),
		Association: i.Repo.association(i.author), Labels: convert(i.labels, i.Repo.wireLabel), State: i.stateName(),
		ClosedAt: orNull(i.closed), Locked: i.locked, Assignees: convert(i.assignees, i.s.wireUser),
		Comments: len(i.comments), CommentsURL: i.apiURL() + "/comments",
	}
	if len(w.Assignees) > 0 {
		w.Assignee = w.Assignees[0]
	}
	return w
}

// wire is the issue as webhooks have it, without closed_by.
func (i *Issue) wire() *wireIssue {
	w := &wireIssue{wireThread: i.wireThread(), StateReason: orNull(i.reason), RepositoryURL: i.Repo.apiURL()}
	w.Reactions.URL, w.LabelsURL, w.EventsURL = w.URL+"/reactions", w.URL+"/labels{/name}", w.URL+"/events"
	if p := i.pull; p != nil {
		w.Pull = &wirePullLink{wireURLs{p.pullURL(), w.HTMLURL}, w.HTMLURL + ".diff", w.HTMLURL + ".patch", p.mergedAt()}
	}
	return w
}

func (i *Issue) wireFull() *wireIssue {
	w := i.wire()
	w.ClosedBy = i.s.wireUser(i.closedBy)
	return w
}

type wireComment struct {
	wireID
	wireURLs
	wireTimes
	Body        string          `json:"body"`
	User        json.RawMessage `json:"user"`
	Association string          `json:"author_association"`
	IssueURL    string          `json:"issue_url"`
	App         *wireApp        `json:"performed_via_github_app"`
	Reactions   wireReactions   `json:"reactions"`
}

func (c *Comment) wire() *wireComment {
	i := c.issue
	url := fmt.Sprintf("%s/issues/comments/%d", i.Repo.apiURL(), c.ID)
	w := &wireComment{
		wireID: identify(c.ID), wireURLs: wireURLs{url, fmt.Sprintf("%s#issuecomment-%d", i.htmlURL(), c.ID)},
		wireTimes: wireTimes{c.created, c.updated}, Body: c.body, User: i.s.wireUser(c.author),
		Association: i.Repo.association(c.author), IssueURL: i.apiURL(),
		Reactions: wireReactions{URL: url + "/reactions"},
	}
	if c.author == i.s.bot() {
		w.App = new(i.s.wireApp())
	}
	return w
}

type wireAction struct {
	Event string          `json:"event"`
	Actor json.RawMessage `json:"actor"`
}

type wireIssueEvent struct {
	wireID
	wireAction
	URL         string          `json:"url"`
	CreatedAt   time.Time       `json:"created_at"`
	CommitID    *string         `json:"commit_id"`
	CommitURL   *string         `json:"commit_url"`
	App         *wireApp        `json:"performed_via_github_app"`
	StateReason string          `json:"state_reason,omitzero"`
	Label       *wireLabel      `json:"label,omitzero"`
	Assignee    json.RawMessage `json:"assignee,omitzero"`
	Rename      struct {
		From string `json:"from"`
		To   string `json:"to"`
	} `json:"rename,omitzero"`
}

type wireSource struct {
	Type  string     `json:"type"`
	Issue *wireIssue `json:"issue"`
}

func (i *Issue) wireEvent(e event) json.RawMessage {
	action := wireAction{e.kind, i.s.wireUser(e.by)}
	switch {
	case e.comment != nil:
		return encode(struct {
			wireAction
			*wireComment
		}{action, e.comment.wire()})
	case e.source != nil:
		return encode(struct {
			wireAction
			wireTimes
			Source wireSource `json:"source"`
		}{action, wireTimes{e.at, e.at}, wireSource{"issue", e.source.wire()}})
	}
	w := wireIssueEvent{wireID: identify(e.id), wireAction: action,
		URL: fmt.Sprintf("%s/issues/events/%d", i.Repo.apiURL(), e.id), CreatedAt: e.at}
	if e.commit != "" {
		w.CommitID, w.CommitURL = &e.commit, new(e.repo.apiURL()+"/commits/"+e.commit)
	}
	switch e.kind {
	case "closed":
		w.StateReason = e.detail
	case "labeled", "unlabeled":
		w.Label = new(i.Repo.wireLabel(&label{e.id, e.detail})) // It may have been deleted since.
	case "assigned", "unassigned":
		w.Assignee = i.s.wireUser(e.detail)
	case "renamed":
		w.Rename.From, w.Rename.To = e.detail, e.title
	}
	return encode(w)
}
