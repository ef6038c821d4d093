package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const defaultPage = 30

// call is one API request, with the things that its path names.
type call struct {
	*Sandbox
	*http.Request
	route  route
	query  url.Values
	body   []byte
	header http.Header // of the reply

	who          identity
	installation *Installation
	repo         *Repo
	issue        *Issue
	comment      *Comment
	run          *Run
}

// reply is an answer. The zero value is "no objection".
type reply struct {
	status int
	header http.Header
	body   any
}

func (r reply) failed() bool { return r.status >= http.StatusMultipleChoices }

func ok200(body any) reply   { return reply{status: http.StatusOK, body: body} }
func created(body any) reply { return reply{status: http.StatusCreated, body: body} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }

func invalid(message string) reply { return refuse(http.StatusUnprocessableEntity, message) }

func refuse(status int, message string) reply {
	return reply{status: status, body: struct {
		Message       string `json:"message"`
		Documentation string `json:"documentation_url"`
	}{message, "https://docs.github.com/rest"}}
}

func redirect(status int, location string) reply {
	moved := refuse(status, "Moved Permanently")
	moved.header = http.Header{"Location": {location}}
	return moved
}

func (c *call) decode(request any) bool { return json.Unmarshal(c.body, request) == nil }

// number returns a path parameter, or 0 if it is not a number.
func (c *call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return n
}

func (c *call) checkCaller() reply {
	who, ok := c.authenticate(c.Header.Get("Authorization"))
	if !ok {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	c.who = who
	switch in := who.installation; {
	case !who.is(c.route.need):
		return refuse(http.StatusUnauthorized, "This endpoint needs another kind of credential")
	case in != nil && !in.suspended.IsZero():
		return suspended()
	case in != nil && in.quota.spent(c.now()):
		return refuse(http.StatusForbidden, "API rate limit exceeded for installation")
	}
	return reply{}
}

// after returns the request's path and query after so many segments.
func (c *call) after(segments int) string {
	path := strings.SplitN(strings.TrimPrefix(c.URL.EscapedPath(), c.apiPrefix()+"/"), "/", segments+1)
	rest := strings.Join(append([]string{""}, path[segments:]...), "/")
	if c.URL.RawQuery != "" {
		rest += "?" + c.URL.RawQuery
	}
	return rest
}

func (c *call) findRepo() reply {
	if !strings.HasPrefix(c.route.path, repoPath) {
		return reply{}
	}
	name := c.PathValue("owner") + "/" + c.PathValue("repo")
	c.repo = cmp.Or(c.repos[strings.ToLower(name)], c.reposByID[c.number("repository_id")])
	level, moved := write, http.StatusTemporaryRedirect
	if c.Method == http.MethodGet {
		level, moved = read, http.StatusMovedPermanently
	}
	switch r := c.repo; {
	case r == nil || !c.who.sees(r):
		return notFound()
	case name != "/" && !strings.EqualFold(name, r.fullName()):
		return redirect(moved, fmt.Sprint(c.api, "/repositories/", r.ID, c.after(strings.Count(repoPath, "/"))))
	case !c.who.may(r, c.route.need, level):
		return c.who.forbid(c.route.need, level)
	case r.archived && level == write:
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	}
	return reply{}
}

// findSubject looks up the installation, issue, pull request, comment or run in the path.
func (c *call) findSubject() reply {
	found := true
	switch {
	case c.PathValue("installation_id") != "":
		id := c.number("installation_id")
		c.installation, found = find(c.installations, func(in *Installation) bool { return in.ID == id })
	case c.PathValue("run_id") != "":
		id := c.number("run_id")
		c.run, found = find(c.repo.runs, func(run *Run) bool { return run.ID == id })
	case c.PathValue("comment_id") != "":
		c.comment = c.repo.comments[c.number("comment_id")]
		found = c.comment != nil && c.comment.issue.present()
	case c.PathValue("pull_number") != "":
		c.issue = c.repo.issue(int(c.number("pull_number")))
		found = c.issue != nil && c.issue.pull != nil
	case c.PathValue("issue_number") != "":
		return c.findIssue()
	}
	if !found {
		return notFound()
	}
	return reply{}
}

func (c *call) findIssue() reply {
	c.issue = c.repo.issue(int(c.number("issue_number")))
	switch i := c.issue; {
	case i == nil, i.movedTo != nil && !c.who.sees(i.movedTo.Repo):
		return notFound()
	case i.deleted:
		return refuse(http.StatusGone, "This issue was deleted")
	case i.movedTo != nil:
		_, rest, _ := strings.Cut(c.URL.RequestURI(), fmt.Sprint("/issues/", i.Number))
		return redirect(http.StatusMovedPermanently, i.movedTo.apiURL()+rest)
	}
	return reply{}
}

func find[T any](items []T, match func(T) bool) (item T, found bool) {
	if at := slices.IndexFunc(items, match); at >= 0 {
		return items[at], true
	}
	return item, false
}

func (c *call) positive(name string, fallback int) int {
	if n, err := strconv.ParseInt(c.query.Get(name), 10, 32); err == nil && n > 0 {
		return int(n)
	}
	return fallback
}

func (c *call) pageSize() int { return min(c.positive("per_page", defaultPage), c.options.PageSize) }

func (c *call) linkNext(name, value string) {
	query := maps.Clone(c.query)
	query.Set(name, value)
	c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.web, c.URL.EscapedPath(), query.Encode()))
}

// page converts the items on the page asked for, and links to the next.
func page[T, Wire any](c *call, items []T, each func(T) Wire) []Wire {
	size, number := c.pageSize(), c.positive("page", 1)
	items = items[min(len(items), (number-1)*size):]
	if len(items) > size {
		items = items[:size]
		c.linkNext("page", strconv.Itoa(number+1))
	}
	return convert(items, each)
}

func list[T, Wire any](c *call, items []T, each func(T) Wire) reply {
	return ok200(page(c, items, each))
}

// counted is list for the endpoints that wrap their items with a total.
func counted[T, Wire any](c *call, name string, items []T, each func(T) Wire) reply {
	return ok200(map[string]json.RawMessage{"total_count": encode(len(items)), name: encode(page(c, items, each))})
}
