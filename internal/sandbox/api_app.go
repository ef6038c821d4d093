package sandbox

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// How far back the delivery log goes.
const (
	deliveryLogSpan           = 3 * 24 * time.Hour
	enterpriseDeliveryLogSpan = 7 * 24 * time.Hour
)

func (c *call) getApp() reply { return ok200(c.wireApp()) }

func (c *call) listInstallations() reply { return list(c, c.installations, (*Installation).wire) }

func (c *call) getRepoInstallation() reply {
	if c.repo.installation == nil {
		return notFound()
	}
	return ok200(c.repo.installation.wire())
}

func (c *call) createToken() reply {
	if !c.installation.suspended.IsZero() {
		return suspended()
	}
	who := identity{login: c.bot(), installation: c.installation, expires: time.Now().Add(installationTokenLife)}
	return created(struct {
		Token     string    `json:"token"`
		ExpiresAt time.Time `json:"expires_at"`
	}{c.issueToken("ghs_", who), who.expires.UTC().Truncate(time.Second)})
}

func (c *call) listInstallationRepos() reply {
	return counted(c, "repositories", c.who.installation.repos, (*Repo).wire)
}

type wireDelivery struct {
	ID           int64     `json:"id"`
	GUID         string    `json:"guid"`
	At           time.Time `json:"delivered_at"`
	Redelivery   bool      `json:"redelivery"`
	Duration     float64   `json:"duration"`
	Status       string    `json:"status"`
	StatusCode   int       `json:"status_code"`
	Event        string    `json:"event"`
	Action       *string   `json:"action"`
	Installation int64     `json:"installation_id"`
	Repository   *int64    `json:"repository_id"`
}

func (d Delivery) wire() wireDelivery {
	status := fmt.Sprint("Invalid HTTP Response: ", d.Status)
	switch {
	case d.Status == 0:
		status = "failed to connect to host"
	case d.Status < http.StatusMultipleChoices:
		status = "OK"
	}
	return wireDelivery{d.ID, d.GUID, d.At, d.Redelivery, 0, status, d.Status, d.Event, orNull(d.Action),
		d.hook.installation, d.hook.repo}
}

func (c *call) listDeliveries() reply {
	span := deliveryLogSpan
	if c.options.Enterprise {
		span = enterpriseDeliveryLogSpan
	}
	cursor, err := strconv.ParseInt(strings.TrimPrefix(c.query.Get("cursor"), "v1_"), 10, 64)
	var rows []Delivery
	for _, d := range slices.Backward(c.hooks.log) {
		if err == nil && d.ID > cursor || c.now().Sub(d.At) > span {
			continue
		}
		if len(rows) == c.pageSize() {
			c.linkNext("cursor", fmt.Sprint("v1_", d.ID))
			break
		}
		rows = append(rows, d)
	}
	return ok200(convert(rows, Delivery.wire))
}

func (c *call) redeliver() reply {
	id := c.number("delivery_id")
	delivery, found := find(c.hooks.log, func(d Delivery) bool { return d.ID == id })
	if !found {
		return notFound()
	}
	again := *delivery.hook
	again.redelivery = true
	c.hooks.enqueue(again)
	c.changed.Broadcast()
	return reply{status: http.StatusAccepted, body: struct{}{}}
}

func (c *call) getRepo() reply { return ok200(c.repo.wire()) }

func (c *call) getPermission() reply {
	login := c.PathValue("username")
	switch {
	case c.who.installation == nil && !c.who.may(c.repo, "contents", write):
		return refuse(http.StatusForbidden, "Must have push access to view collaborator permission.")
	case login == "ghost":
		return refuse(http.StatusNotFound, login+" is not a user")
	}
	role, user := c.repo.role(login), c.account(login).user
	if user.Type == "Bot" {
		role = ""
	}
	return ok200(struct {
		Permission string          `json:"permission"`
		Role       string          `json:"role_name"`
		User       json.RawMessage `json:"user"`
	}{rightsOf(role).permission(), role, wireCollaborator(user, role)})
}

func (c *call) listCollaborators() reply {
	if c.who.installation == nil && !c.who.may(c.repo, "contents", write) {
		return refuse(http.StatusForbidden, "Must have push access to view repository collaborators.")
	}
	return list(c, slices.Sorted(maps.Keys(c.repo.roles)), func(login string) json.RawMessage {
		return wireCollaborator(c.account(login).user, c.repo.role(login))
	})
}

func wireCollaborator(user wireUser, role string) json.RawMessage {
	return withLinks(struct {
		wireUser
		Role   string      `json:"role_name"`
		Rights *wireRights `json:"permissions"`
	}{user, role, rightsOf(role)}, user.URL, userLinks)
}

func (c *call) getUser() reply {
	user := c.account(c.who.login).user
	return ok200(withLinks(struct {
		wireUser
		wireTimes
		View      string  `json:"user_view_type"`
		Name      string  `json:"name"`
		Bio       *string `json:"bio"`
		Blog      *string `json:"blog"`
		Company   *string `json:"company"`
		Email     *string `json:"email"`
		Hireable  *bool   `json:"hireable"`
		Location  *string `json:"location"`
		Followers int     `json:"followers"`
		Following int     `json:"following"`
		Gists     int     `json:"public_gists"`
		Repos     int     `json:"public_repos"`
	}{wireUser: user, wireTimes: wireTimes{c.app.created, c.app.created}, View: "public", Name: user.Login},
		user.URL, userLinks))
}

// userRepos lists the installation's repositories where the caller has been given a role.
func (c *call) userRepos(in *Installation) []*Repo {
	return slices.DeleteFunc(slices.Clone(in.repos), func(r *Repo) bool {
		return r.roles[strings.ToLower(c.who.login)] == ""
	})
}

func (c *call) listUserInstallations() reply {
	mine := slices.DeleteFunc(slices.Clone(c.installations), func(in *Installation) bool {
		return len(c.userRepos(in)) == 0
	})
	return counted(c, "installations", mine, (*Installation).wire)
}

func (c *call) listUserRepos() reply {
	if !c.installation.suspended.IsZero() {
		return suspended()
	}
	return counted(c, "repositories", c.userRepos(c.installation), func(r *Repo) json.RawMessage {
		return r.wireWith(rightsOf(r.role(c.who.login)))
	})
}
