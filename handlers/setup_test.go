package handlers_test

import (
	"context"
	"encoding/json"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/handlers"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

// wizard is setup's routes, used without a browser.
type wizard struct {
	t           *testing.T
	routes      http.Handler
	link, saved string
	started     []config.Server
	log         strings.Builder
}

func newWizard(t *testing.T, apiURL string) *wizard {
	w := &wizard{t: t, saved: filepath.Join(t.TempDir(), "app.json")}
	w.routes, w.link = handlers.NewSetup(handlers.SetupOptions{
		Settings: config.Server{GitHubAPIURL: apiURL, CredentialsPath: w.saved},
		Manifest: config.Manifest{
			Name: "bot", URL: "https://example.com",
			Permissions: map[string]string{"issues": "write"}, Events: []string{"issues"},
		},
		Log: slog.New(slog.NewTextHandler(&w.log, nil)),
		Registered: func(_ context.Context, s config.Server) error {
			w.started = append(w.started, s)
			return nil
		},
	})
	return w
}

func (w *wizard) expect(status int, says string, r *http.Request) string {
	w.t.Helper()
	reply := answer(w.routes, r)
	if reply.Code != status || !strings.Contains(html.UnescapeString(reply.Body.String()), says) {
		w.t.Fatalf("%s %s: status %d, want %d and %q:\n%s", r.Method, r.URL, reply.Code, status, says, reply.Body)
	}
	return reply.Body.String()
}

func get(target string) *http.Request { return httptest.NewRequest(http.MethodGet, target, nil) }

func submit(target, form string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://localhost:3000"+target, strings.NewReader(form))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

var reviewForm = regexp.MustCompile(`action="([^"]+)"[^>]*>\s*<input type="hidden" name="manifest" value="([^"]+)"`)

// review answers the first page, and returns what the second would post, and where.
func (w *wizard) review(form string) (action, manifest string) {
	w.t.Helper()
	match := reviewForm.FindStringSubmatch(w.expect(http.StatusOK, "Create it on GitHub", submit(w.link, form)))
	return html.UnescapeString(match[1]), html.UnescapeString(match[2])
}

// create confirms an App in the sandbox, and returns where that sends the browser.
func (w *wizard) create() string {
	w.t.Helper()
	action, manifest := w.review("events=poll")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.PostForm(action, url.Values{"manifest": {manifest}, "confirmed": {"yes"}})
	if err != nil {
		w.t.Fatal(err)
	}
	defer reply.Body.Close()
	back, err := reply.Location()
	if err != nil {
		w.t.Fatalf("%s: %v", reply.Status, err)
	}
	return back.String()
}

func TestSetupAnswersBecomeTheManifest(t *testing.T) {
	type manifest struct {
		Public    bool
		Hook      *struct{ URL string } `json:"hook_attributes"`
		Events    []string              `json:"default_events"`
		Redirect  string                `json:"redirect_url"`
		Callbacks []string              `json:"callback_urls"`
	}
	const local = "http://localhost:3000"
	polling := manifest{Redirect: local + "/setup/callback", Callbacks: []string{local + "/auth/callback"}}
	hooked := func(home string, public bool) manifest {
		return manifest{public, &struct{ URL string }{home + "/api/github/webhooks"}, []string{"issues"},
			polling.Redirect, []string{home + "/auth/callback", local + "/auth/callback"}}
	}
	for _, c := range []struct {
		form, action string
		want         manifest
	}{
		{"events=poll&public_url=ignored", "https://github.com/settings/apps/new?state=", polling},
		{"events=poll&enterprise=GitHub.com", "https://github.com/settings/apps/new?state=", polling},
		{"events=webhooks&organization=+@Acme&public_url=flaky.example.com/&shared=true",
			"https://github.com/organizations/Acme/settings/apps/new?state=", hooked("https://flaky.example.com", true)},
		{"events=webhooks&enterprise=git.example.com&public_url=http://10.0.0.5:3000",
			"https://git.example.com/settings/apps/new?state=", hooked("http://10.0.0.5:3000", false)},
	} {
		action, text := newWizard(t, github.DefaultAPIURL).review(c.form)
		var got manifest
		if err := json.Unmarshal([]byte(text), &got); err != nil || !strings.HasPrefix(action, c.action) {
			t.Errorf("%s: posts to %s; %v", c.form, action, err)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.form, diff)
		}
	}
}

func TestSetupExplainsWrongAnswers(t *testing.T) {
	w := newWizard(t, github.DefaultAPIURL)
	for form, says := range map[string]string{
		"events=poll&organization=acme/widgets":               "Give the name",
		"events=poll&organization=%22%3E%3Cb%3E":              "Give the name",
		"events=poll&enterprise=https://git.example.com/acme": "must have no path",
		"events=poll&enterprise=git.example.com:0":            "must have a port",
		"events=poll&enterprise=-git.example.com":             "must have a host name",
		"events=poll&enterprise=www.github.com":               "is no Enterprise Server",
		"events=poll&enterprise=api.acme.ghe.com":             "is no Enterprise Server",
		"events=webhooks&public_url=flaky..example.com":       "must have a host name",
		"events=webhooks": "must be an address",
		"events=webhooks&public_url=http://localhost:3000":     "cannot reach",
		"events=webhooks&public_url=http://192.168.1.20:3000/": "cannot reach",
	} {
		if page := w.expect(http.StatusUnprocessableEntity, says, submit(w.link, form)); strings.Contains(page, "<b>") {
			t.Errorf("%s: an answer became HTML", form)
		}
	}
}

func TestSetupNeedsItsLink(t *testing.T) {
	w := newWizard(t, github.DefaultAPIURL)
	_, token, _ := strings.Cut(w.link, "=")
	for _, r := range []*http.Request{
		get("/setup"), get("/setup?token=wrong"), get(newWizard(t, github.DefaultAPIURL).link),
		submit("/setup", "events=poll"),
		get("/setup/callback?code=c"), get("/setup/callback?code=c&state=unknown"),
	} {
		if strings.Contains(w.expect(http.StatusForbidden, "setup link", r), token) {
			t.Errorf("%s shows the token", r.URL)
		}
	}
	w.expect(http.StatusServiceUnavailable, "no App yet", webhook("", "{}"))
}

func TestSetupLosesNoAppToAFailure(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{Unregistered: true})
	w := newWizard(t, sb.APIURL())
	callback := w.create()
	w.expect(http.StatusBadRequest, "start again", get(strings.Replace(callback, "code=", "code=spent", 1)))

	sb.FailNext(sandbox.ServerError, http.MethodPost, "/conversions")
	w.expect(http.StatusBadGateway, "Try again", get(callback))
	if code := get(callback).FormValue("code"); strings.Contains(w.log.String(), code) {
		t.Errorf("the log holds the code:\n%s", &w.log)
	}

	// GitHub gives the keys once, and then they cannot be saved.
	folder := filepath.Dir(w.saved)
	if err := os.Remove(folder); err != nil {
		t.Fatal(err)
	}
	w.expect(http.StatusInternalServerError, "CREDENTIALS_PATH", get(callback))
	w.expect(http.StatusInternalServerError, "CREDENTIALS_PATH", submit(w.link, "events=poll"))
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	w.expect(http.StatusOK, "Install on GitHub", get(callback))
	w.expect(http.StatusGone, "finished", get(callback))
	if len(w.started) != 1 || w.started[0].AppID != sb.Credentials().AppID {
		t.Errorf("the App was started %d times", len(w.started))
	}
}
