package sandbox

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"time"
)

// The wire types are GitHub's JSON. They owe nothing to the client's types, so
// that a mistake there cannot hide here.

func encode(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // every wire type can be encoded
	}
	return data
}

// withLinks adds the NAME_url fields that GitHub's objects must have and the bot never reads.
func withLinks(value any, base, names string) json.RawMessage {
	object := encode(value)
	object = object[:len(object)-1]
	for name := range strings.FieldsSeq(names) {
		object = append(append(object, `,"`+name+`_url":`...), encode(base+"/"+name)...)
	}
	return append(object, '}')
}

// convert never returns nil, which would be encoded as null.
func convert[T, Wire any](items []T, each func(T) Wire) []Wire {
	converted := make([]Wire, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}

// orNull makes a zero value null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

type wireID struct {
	ID     int64  `json:"id"`
	NodeID string `json:"node_id"`
}

func identify(id int64) wireID { return wireID{id, "N_" + strconv.FormatInt(id, 36)} }

type wireURLs struct {
	URL     string `json:"url"`
	HTMLURL string `json:"html_url"`
}

type wireTimes struct {
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// account is a person, an organization or an App's bot. Any login exists once it is used.
type account struct {
	user     wireUser
	rendered json.RawMessage
}

type wireUser struct {
	wireID
	wireURLs
	Login      string `json:"login"`
	Type       string `json:"type"`
	GravatarID string `json:"gravatar_id"`
	SiteAdmin  bool   `json:"site_admin"`
}

const userLinks = "avatar events followers following gists organizations received_events repos starred subscriptions"

func (s *Sandbox) account(login string) *account {
	a := s.accounts[strings.ToLower(login)]
	if a == nil {
		name, bot := strings.CutSuffix(login, botSuffix)
		urls := wireURLs{s.api + "/users/" + name, s.web + "/" + name}
		a = &account{user: wireUser{wireID: identify(s.nextID()), wireURLs: urls, Login: login, Type: "User"}}
		if bot {
			a.user.Type = "Bot"
		}
		s.accounts[strings.ToLower(login)] = a
	}
	return a
}

func (s *Sandbox) organization(login string) {
	a := s.account(login)
	a.user.Type, a.rendered = "Organization", nil
}

// wireUser gives null for "".
func (s *Sandbox) wireUser(login string) json.RawMessage {
	if login == "" {
		return nil
	}
	a := s.account(login)
	if a.rendered == nil {
		a.rendered = withLinks(a.user, a.user.URL, userLinks)
	}
	return a.rendered
}

type wireApp struct {
	wireID
	wireTimes
	Slug        string            `json:"slug"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Owner       json.RawMessage   `json:"owner"`
	ExternalURL string            `json:"external_url"`
	HTMLURL     string            `json:"html_url"`
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
}

func (s *Sandbox) wireApp() wireApp {
	a := s.app
	return wireApp{
		wireID: identify(appID), wireTimes: wireTimes{a.created, a.created}, Slug: a.slug, Name: a.Name,
		Owner: s.wireUser(a.owner), ExternalURL: a.URL, HTMLURL: s.web + "/apps/" + a.slug,
		Permissions: a.Permissions, Events: a.Events,
	}
}

func (in *Installation) wire() json.RawMessage {
	s, suspender := in.s, ""
	if !in.suspended.IsZero() {
		suspender = admin
	}
	return withLinks(struct {
		wireTimes
		ID          int64             `json:"id"`
		AppID       int64             `json:"app_id"`
		AppSlug     string            `json:"app_slug"`
		Account     json.RawMessage   `json:"account"`
		TargetID    int64             `json:"target_id"`
		TargetType  string            `json:"target_type"`
		Selection   string            `json:"repository_selection"`
		Permissions map[string]string `json:"permissions"`
		Events      []string          `json:"events"`
		SuspendedBy json.RawMessage   `json:"suspended_by"`
		SuspendedAt *time.Time        `json:"suspended_at"`
		SingleFile  *string           `json:"single_file_name"`
	}{
		wireTimes{in.created, in.created}, in.ID, appID, s.app.slug, s.wireUser(in.Account),
		s.account(in.Account).user.ID, "Organization", "selected", maps.Clone(in.permissions), s.app.Events,
		s.wireUser(suspender), orNull(in.suspended), nil,
	}, s.api+"/app/installations/"+strconv.FormatInt(in.ID, 10), "access_tokens html repositories")
}
