package sandbox

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// GitHub's limits, in characters.
const (
	maxTitle = 256
	maxBody  = 65536
	maxLabel = 50
)

func fits(text string, limit int) bool {
	return strings.TrimSpace(text) != "" && utf8.RuneCountInString(text) <= limit
}

func validThread(title, body string) bool {
	return fits(title, maxTitle) && utf8.RuneCountInString(body) <= maxBody
}

func validLabels(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !fits(name, maxLabel) })
}

func (i *Issue) inState(state string) bool { return state == "all" || state == i.stateName() }

func (c *call) listIssues() reply {
	since, err := time.Parse(time.RFC3339, cmp.Or(c.query.Get("since"), "0001-01-01T00:00:00Z"))
	if err != nil {
		return invalid("The since parameter needs to be in ISO 8601 format")
	}
	state := cmp.Or(c.query.Get("state"), "open")
	issues := slices.DeleteFunc(slices.Clone(c.repo.issues), func(i *Issue) bool {
		return !i.present() || !i.inState(state) || i.updated.Before(since)
	})
	if c.query.Get("direction") != "asc" {
		slices.Reverse(issues)
	}
	return list(c, issues, (*Issue).wireFull)
}

func (c *call) getIssue() reply { return ok200(c.issue.wireFull()) }

func (c *call) createIssue() reply {
	var request struct {
		Title, Body string
		Labels      []string
	}
	if !c.decode(&request) || !validThread(request.Title, request.Body) || !validLabels(request.Labels) {
		return invalid("The title, body or a label is missing or too long")
	}
	return created(c.repo.newIssue(c.who.login, request.Title, request.Body).open(request.Labels).wireFull())
}

func (c *call) updateIssue() reply {
	i, by := c.issue, c.who.login
	request := struct {
		Title, Body, State string
		Reason             string `json:"state_reason"`
		Original           int64  `json:"duplicate_issue_id"`
	}{Title: i.title, Body: i.body}
	if !c.decode(&request) || !validThread(request.Title, request.Body) {
		return invalid("The title or body is missing or too long")
	}
	original := slices.IndexFunc(c.repo.issues, func(other *Issue) bool {
		return other.ID == request.Original && other != i
	})
	if request.Reason == "duplicate" && original < 0 {
		return invalid("duplicate_issue_id is not the id of another issue")
	}
	i.edit(by, request.Title, request.Body)
	switch {
	case request.State == "open":
		i.reopen(by)
	case request.State == "closed" && i.closed.IsZero():
		if request.Reason == "duplicate" {
			i.duplicateOf = c.repo.issues[original]
		}
		i.close(event{by: by, detail: request.Reason})
	}
	return c.getIssue()
}

func (c *call) timeline() reply {
	visible := slices.DeleteFunc(slices.Clone(c.issue.timeline), func(e event) bool {
		return e.source != nil && (c.options.NoCrossReferences || !e.source.present() || !c.who.sees(e.source.Repo))
	})
	return list(c, visible, c.issue.wireEvent)
}

func (c *call) listLabels() reply { return list(c, c.repo.labels, c.repo.wireLabel) }

func (c *call) deleteLabel() reply {
	name := c.PathValue("name")
	if !slices.ContainsFunc(c.repo.labels, named(name)) {
		return notFound()
	}
	for _, i := range c.repo.issues {
		i.unlabel(c.who.login, name)
	}
	c.repo.labels = slices.DeleteFunc(c.repo.labels, named(name))
	return reply{status: http.StatusNoContent}
}

func (c *call) addLabels() reply {
	var request struct{ Labels []string }
	if !c.decode(&request.Labels) && !c.decode(&request) || !validLabels(request.Labels) {
		return invalid("A label is missing or too long")
	}
	c.issue.announceLabels("labeled", c.who.login, c.issue.attach(c.who.login, request.Labels))
	return ok200(convert(c.issue.labels, c.repo.wireLabel))
}

func (c *call) removeLabel() reply {
	if !c.issue.unlabel(c.who.login, c.PathValue("name")) {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	return ok200(convert(c.issue.labels, c.repo.wireLabel))
}

func (c *call) listComments() reply { return list(c, c.issue.comments, (*Comment).wire) }

func locked() reply {
	return refuse(http.StatusForbidden, "Unable to create comment because issue is locked.")
}

func (c *call) commentBody() (string, reply) {
	var request struct{ Body string }
	if !c.decode(&request) || !fits(request.Body, maxBody) {
		return "", invalid("Body is missing or too long (maximum is 65536 characters)")
	}
	return request.Body, reply{}
}

func (c *call) createComment() reply {
	body, refused := c.commentBody()
	switch {
	case refused.failed():
		return refused
	case c.issue.locked:
		return locked()
	}
	return created(c.issue.comment(c.who.login, body).wire())
}

func (c *call) updateComment() reply {
	body, refused := c.commentBody()
	if refused.failed() {
		return refused
	}
	c.comment.edit(c.who.login, body)
	return ok200(c.comment.wire())
}

func (c *call) deleteComment() reply {
	c.comment.remove(c.who.login)
	return reply{status: http.StatusNoContent}
}

func (c *call) react() reply {
	var request struct{ Content string }
	if !c.decode(&request) ||
		!slices.Contains(strings.Fields("+1 -1 laugh confused heart hooray rocket eyes"), request.Content) {
		return invalid("content is not a reaction")
	}
	if c.comment.issue.locked {
		return locked()
	}
	status := http.StatusOK
	at := slices.IndexFunc(c.comment.reactions, func(r reaction) bool {
		return r.by == c.who.login && r.content == request.Content
	})
	if at < 0 {
		status, at = http.StatusCreated, len(c.comment.reactions)
		c.comment.reactions = append(c.comment.reactions, reaction{c.nextID(), c.who.login, request.Content})
	}
	return reply{status: status, body: struct {
		wireID
		User      json.RawMessage `json:"user"`
		Content   string          `json:"content"`
		CreatedAt time.Time       `json:"created_at"`
	}{identify(c.comment.reactions[at].id), c.wireUser(c.who.login), request.Content, c.now()}}
}
