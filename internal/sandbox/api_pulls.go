package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

func (c *call) listPulls() reply {
	if c.repo.pullsOff {
		return notFound()
	}
	state, head := cmp.Or(c.query.Get("state"), "open"), c.query.Get("head")
	pulls := slices.DeleteFunc(c.repo.pulls(), func(p *Pull) bool {
		otherBase := cmp.Or(c.query.Get("base"), p.base) != p.base
		// GitHub ignores a head that names no owner.
		return !p.inState(state) || otherBase || strings.Contains(head, ":") && !strings.EqualFold(head, p.label())
	})
	if c.query.Get("sort") == "updated" {
		slices.SortStableFunc(pulls, func(a, b *Pull) int { return a.updated.Compare(b.updated) })
	}
	if c.query.Get("direction") != "asc" {
		slices.Reverse(pulls)
	}
	return list(c, pulls, func(p *Pull) json.RawMessage { return p.wirePull(false) })
}

func (c *call) getPull() reply { return ok200(c.issue.pull.wirePull(true)) }

type wirePullFile struct {
	SHA         string `json:"sha"`
	Name        string `json:"filename"`
	Status      string `json:"status"`
	Additions   int    `json:"additions"`
	Deletions   int    `json:"deletions"`
	Changes     int    `json:"changes"`
	BlobURL     string `json:"blob_url"`
	RawURL      string `json:"raw_url"`
	ContentsURL string `json:"contents_url"`
}

func (c *call) listPullFiles() reply {
	p := c.issue.pull
	return list(c, p.paths(), func(path string) wirePullFile {
		entry, _ := c.repo.git.Find(p.head.Tree, path)
		url := c.repo.apiURL() + "/git/blobs/" + entry.SHA
		return wirePullFile{SHA: entry.SHA, Name: path, Status: "changed", BlobURL: url, RawURL: url, ContentsURL: url}
	})
}

func (c *call) createPull() reply {
	var request struct{ Title, Body, Head, Base string }
	if !c.decode(&request) || request.Base == "" || !validThread(request.Title, request.Body) {
		return invalid("The title, body or base is missing or too long")
	}
	branch := strings.TrimPrefix(request.Head, c.repo.owner+":")
	p, err := c.repo.openPull(PullOptions{
		By: c.who.login, Title: request.Title, Body: request.Body, Branch: branch, Base: request.Base,
	})
	if err != nil {
		return invalid(err.Error())
	}
	return created(p.wirePull(true))
}

func (c *call) updatePull() reply {
	if refused := c.updateIssue(); refused.failed() {
		return refused
	}
	return c.getPull()
}

// mergePull models only a squash.
func (c *call) mergePull() reply {
	var request struct {
		Method string `json:"merge_method"`
	}
	if !c.decode(&request) || request.Method != "squash" {
		return refuse(http.StatusNotImplemented, "The sandbox merges only by squash")
	}
	sha, err := c.issue.pull.squash(c.who.login)
	if err != nil {
		return refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	}
	return ok200(struct {
		SHA     string `json:"sha"`
		Merged  bool   `json:"merged"`
		Message string `json:"message"`
	}{sha, true, "Pull Request successfully merged"})
}

func (c *call) requestReviewers() reply {
	var request struct {
		Reviewers []string
		Teams     []string `json:"team_reviewers"`
	}
	outsider := func(login string) bool { return c.repo.roles[strings.ToLower(login)] == "" }
	if !c.decode(&request) || slices.ContainsFunc(request.Reviewers, outsider) {
		return invalid("Reviews may only be requested from collaborators.")
	}
	p := c.issue.pull
	p.reviewers = slices.Concat(p.reviewers, request.Reviewers, request.Teams)
	return created(p.wirePull(false))
}

func (p *Pull) pullURL() string { return fmt.Sprintf("%s/pulls/%d", p.Repo.apiURL(), p.Number) }

func (p *Pull) mergedAt() *time.Time {
	if p.merge == nil {
		return nil
	}
	return &p.merge.At
}

type wireBranch struct {
	Label string          `json:"label,omitzero"`
	Ref   string          `json:"ref"`
	SHA   string          `json:"sha"`
	Repo  json.RawMessage `json:"repo"`
	User  json.RawMessage `json:"user,omitzero"`
}

func (r *Repo) wireBranch(name, sha string) wireBranch {
	return wireBranch{r.owner + ":" + name, name, sha, r.wire(), r.s.wireUser(r.owner)}
}

type wireLink struct {
	Href string `json:"href"`
}

type wirePull struct {
	wireThread
	*wirePullDetail
	Head        wireBranch          `json:"head"`
	Base        wireBranch          `json:"base"`
	Draft       bool                `json:"draft"`
	MergeCommit string              `json:"merge_commit_sha"`
	MergedAt    *time.Time          `json:"merged_at"`
	AutoMerge   *string             `json:"auto_merge"`
	Links       map[string]wireLink `json:"_links"`
	Reviewers   [0]string           `json:"requested_reviewers"`
	Teams       [0]string           `json:"requested_teams"`
}

// wirePullDetail is what lists leave out.
type wirePullDetail struct {
	Merged         bool            `json:"merged"`
	MergedBy       json.RawMessage `json:"merged_by"`
	Mergeable      *bool           `json:"mergeable"`
	MergeableState string          `json:"mergeable_state"`
	CanModify      bool            `json:"maintainer_can_modify"`
	Commits        int             `json:"commits"`
	Additions      int             `json:"additions"`
	Deletions      int             `json:"deletions"`
	ChangedFiles   int             `json:"changed_files"`
	ReviewComments int             `json:"review_comments"`
}

func (p *Pull) wirePull(detailed bool) json.RawMessage {
	w := wirePull{
		wireThread: p.wireThread(), Head: p.headRepo.wireBranch(p.branch, p.head.SHA),
		Base: p.Repo.wireBranch(p.base, p.target().SHA), MergedAt: p.mergedAt(), Links: map[string]wireLink{},
		MergeCommit: strings.Repeat("f", len(p.head.SHA)), // until the merge, GitHub gives a trial one that no branch holds
	}
	w.URL = p.pullURL()
	for name := range strings.FieldsSeq("comments commits html issue review_comment review_comments self statuses") {
		w.Links[name] = wireLink{w.URL + "/" + name}
	}
	detail := &wirePullDetail{MergeableState: "unknown"}
	if p.merge != nil {
		w.MergeCommit, detail.Merged, detail.MergedBy = p.merge.SHA, true, p.s.wireUser(p.closedBy)
	}
	if detailed {
		detail.Commits = len(gitstore.Between(p.target(), p.head))
		w.wirePullDetail = detail
	}
	return withLinks(w, w.URL, "commits diff issue patch review_comment review_comments statuses")
}
