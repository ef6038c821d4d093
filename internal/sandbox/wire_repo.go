package sandbox

import (
	"encoding/json"
	"net/url"
	"slices"
	"time"
)

type wireRepoName struct {
	wireID
	Name     string `json:"name"`
	FullName string `json:"full_name"`
	Private  bool   `json:"private"`
}

func (r *Repo) wireName() wireRepoName {
	return wireRepoName{identify(r.ID), r.name, r.fullName(), r.private}
}

type wireRepo struct {
	wireRepoName
	wireURLs
	wireTimes
	wireRepoTrivia
	Owner         json.RawMessage `json:"owner"`
	DefaultBranch string          `json:"default_branch"`
	Fork          bool            `json:"fork"`
	Archived      bool            `json:"archived"`
	Visibility    string          `json:"visibility"`
	HasIssues     bool            `json:"has_issues"`
	PushedAt      time.Time       `json:"pushed_at"`
	Topics        [0]string       `json:"topics"`
	Permissions   *wireRights     `json:"permissions,omitzero"`
}

// wireRepoTrivia are required fields that the sandbox leaves at zero.
type wireRepoTrivia struct {
	Description      *string `json:"description"`
	Homepage         *string `json:"homepage"`
	Language         *string `json:"language"`
	License          *string `json:"license"`
	Disabled         bool    `json:"disabled"`
	HasDiscussions   bool    `json:"has_discussions"`
	HasDownloads     bool    `json:"has_downloads"`
	HasPages         bool    `json:"has_pages"`
	HasProjects      bool    `json:"has_projects"`
	HasWiki          bool    `json:"has_wiki"`
	Forks            int     `json:"forks"`
	ForksCount       int     `json:"forks_count"`
	NetworkCount     int     `json:"network_count"`
	OpenIssues       int     `json:"open_issues"`
	OpenIssuesCount  int     `json:"open_issues_count"`
	Size             int     `json:"size"`
	StargazersCount  int     `json:"stargazers_count"`
	SubscribersCount int     `json:"subscribers_count"`
	Watchers         int     `json:"watchers"`
	WatchersCount    int     `json:"watchers_count"`
}

const repoLinks = `archive assignees blobs branches clone collaborators comments commits compare contents
	contributors deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events
	issues keys labels languages merges milestones mirror notifications pulls releases ssh stargazers statuses
	subscribers subscription svn tags teams trees`

func (r *Repo) wire() json.RawMessage {
	if r.rendered == nil {
		r.rendered = r.wireWith(nil)
	}
	return r.rendered
}

func (r *Repo) wireWith(rights *wireRights) json.RawMessage {
	visibility := "public"
	if r.internal {
		visibility = "internal"
	} else if r.private {
		visibility = "private"
	}
	return withLinks(wireRepo{
		wireRepoName: r.wireName(), wireURLs: wireURLs{r.apiURL(), r.htmlURL()}, wireTimes: wireTimes{r.created, r.created},
		Owner: r.s.wireUser(r.owner), DefaultBranch: r.DefaultBranch, Fork: r.parent != nil, Archived: r.archived,
		Visibility: visibility, HasIssues: !r.issuesOff, PushedAt: r.created, Permissions: rights,
	}, r.apiURL(), repoLinks)
}

type wireRights struct {
	Pull     bool `json:"pull"`
	Triage   bool `json:"triage"`
	Push     bool `json:"push"`
	Maintain bool `json:"maintain"`
	Admin    bool `json:"admin"`
}

func rightsOf(role string) *wireRights {
	rank := slices.Index([]string{"", read, "triage", write, "maintain", "admin"}, role)
	if rank < 0 {
		return rightsOf("triage")
	}
	return &wireRights{rank >= 1, rank >= 2, rank >= 3, rank >= 4, rank >= 5}
}

// permission is the coarse name, in which triage shows as read and maintain as write.
func (w *wireRights) permission() string {
	switch {
	case w.Admin:
		return "admin"
	case w.Push:
		return write
	case w.Pull:
		return read
	}
	return "none"
}

type wireLabel struct {
	wireID
	URL         string `json:"url"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Color       string `json:"color"`
	Default     bool   `json:"default"`
}

func (r *Repo) wireLabel(l *label) wireLabel {
	return wireLabel{
		wireID: identify(l.id), URL: r.apiURL() + "/labels/" + url.PathEscape(l.name), Name: l.name, Color: "ededed",
	}
}
