package handlers_test

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/server/servertest"
)

// The people, named for their rights in acme/shop, which is private.
const (
	admin    = "admin"
	reader   = "reader"
	stranger = "stranger"
)

const (
	day      = 24 * time.Hour
	shopPath = "/repos/acme/shop"
)

// world is the real server, a sandbox with one private repository, and a clock.
type world struct {
	t        testing.TB
	clock    *clock.Manual
	sb       *sandbox.Sandbox
	settings config.Server
	srv      *server.Server
	install  *sandbox.Installation
	shop     *sandbox.Repo
}

func newWorld(t testing.TB, adjust ...func(*config.Server)) *world {
	t.Helper()
	return newWorldOn(t, sandbox.Options{}, true, adjust...)
}

func newWorldOn(t testing.TB, github sandbox.Options, private bool, adjust ...func(*config.Server)) *world {
	t.Helper()
	w := &world{t: t, clock: clock.NewManual(time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC))}
	github.Clock = w.clock.Now
	w.sb = sandboxtest.New(t, github)
	w.settings = servertest.Settings(t, w.sb)
	for _, change := range adjust {
		change(&w.settings)
	}
	w.start()
	w.install = w.sb.Install("acme")
	roles := map[string]string{admin: "admin", reader: "read"}
	w.shop = w.install.CreateRepo("shop", sandbox.RepoOptions{Private: private, Files: shopFiles(), Roles: roles})
	w.settle()
	return w
}

func (w *world) start() {
	w.t.Helper()
	w.srv = servertest.Start(w.t, w.sb, server.Options{Settings: w.settings, Clock: w.clock.Now})
}

func (w *world) settle() {
	w.t.Helper()
	servertest.Settle(w.t, w.sb, w.srv)
}

// visitor is a browser without the browser: cookies, redirects and forms.
type visitor struct {
	*world
	client *http.Client
	bearer string
}

type page struct {
	*http.Response
	text string
}

func (w *world) visitor() *visitor {
	jar, _ := cookiejar.New(nil)
	return &visitor{world: w, client: &http.Client{Jar: jar}}
}

func (w *world) signIn(login string) *visitor {
	w.t.Helper()
	v := w.visitor()
	v.authorize(v.get("/auth/login", http.StatusOK), login, http.StatusOK)
	return v
}

// authorize presses the button on the sandbox's sign-in page.
func (v *visitor) authorize(form page, login string, status int) page {
	v.t.Helper()
	return v.post(form.Request.URL.String(), url.Values{"confirmed": {"1"}, "login": {login}}, status)
}

// staying returns the same visitor, who follows no redirect.
func (v *visitor) staying() *visitor {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{world: v.world, client: &http.Client{Jar: v.client.Jar, CheckRedirect: stay}}
}

func (v *visitor) get(address string, status int) page {
	v.t.Helper()
	return v.do(http.MethodGet, address, nil, status)
}

func (v *visitor) post(address string, form url.Values, status int) page {
	v.t.Helper()
	return v.do(http.MethodPost, address, form, status)
}

func (v *visitor) do(method, address string, form url.Values, status int) page {
	v.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = v.srv.URL() + address
	}
	r, err := http.NewRequestWithContext(v.t.Context(), method, address, strings.NewReader(form.Encode()))
	if err != nil {
		v.t.Fatal(err)
	}
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if v.bearer != "" {
		r.Header.Set("Authorization", "Bearer "+v.bearer)
	}
	reply, err := v.client.Do(r)
	if err != nil {
		v.t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != status {
		v.t.Fatalf("%s %s: %s, want %d; %v\n%s", method, address, reply.Status, status, err, body)
	}
	return page{reply, string(body)}
}

func (v *visitor) sees(address string, status int, phrases ...string) page {
	v.t.Helper()
	p := v.get(address, status)
	for _, phrase := range phrases {
		if !strings.Contains(html.UnescapeString(p.text), phrase) {
			v.t.Errorf("%s lacks %q:\n%s", address, phrase, p.text)
		}
	}
	return p
}

func (v *visitor) cookies() []*http.Cookie {
	address, _ := url.Parse(v.srv.URL())
	return v.client.Jar.Cookies(address)
}

func (v *visitor) setCookies(cookies ...*http.Cookie) {
	address, _ := url.Parse(v.srv.URL())
	v.client.Jar.SetCookies(address, cookies)
}

var csrfField = regexp.MustCompile(`name="csrf" value="(\w+)"`)

// form holds what the visitor's own pages put in every form.
func (v *visitor) form() url.Values {
	v.t.Helper()
	return url.Values{"csrf": {csrfField.FindStringSubmatch(v.get("/", http.StatusOK).text)[1]}}
}

func fetch[T any](v *visitor, address string) (value T) {
	v.t.Helper()
	if err := json.Unmarshal([]byte(v.get("/api"+address, http.StatusOK).text), &value); err != nil {
		v.t.Fatal(err)
	}
	return value
}
