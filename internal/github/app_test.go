package github_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

func TestApp(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{PageSize: 1}), t.Context()
	equal(t, must(w.app.Login(ctx)), botLogin)
	equal(t, must(w.app.Login(ctx)), botLogin)
	equal(t, len(w.sb.Calls()), 1)
	equal(t, must(w.app.Info(ctx)).Permissions["issues"], "write")

	other := w.sb.Install("other")
	other.SetPermission("issues", "read")
	other.Suspend()
	equal(t, each(must(w.app.Installations(ctx)), func(i github.Installation) string {
		return fmt.Sprintf("%s %v %s", i.Account, i.Suspended, i.Permissions["issues"])
	}), []string{"acme false write", "other true read"})

	secret := w.install.CreateRepo("secret", sandbox.RepoOptions{Private: true, DefaultBranch: "trunk"})
	secret.Archive()
	equal(t, must(w.app.Repositories(ctx, w.install.ID))[1:], []github.Repository{
		{ID: secret.ID, FullName: "acme/secret", DefaultBranch: "trunk", Private: true, Archived: true,
			HTMLURL: w.sb.WebURL() + "/acme/secret"},
	})
	equal(t, must(w.app.InstallationFor(ctx, "acme/secret")).ID, w.install.ID)
	w.install.Remove(secret)
	is(t, second(w.app.InstallationFor(ctx, "acme/secret")), github.ErrNotFound)
}

func TestBadOptions(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, func(o *github.Options) { o.AppID++ })
	is(t, second(w.app.Info(t.Context())), github.ErrUnauthorized)
	is(t, second(w.repo.Info(t.Context())), github.ErrUnauthorized)
	for want, o := range map[string]github.Options{
		"private key": {PrivateKey: []byte("nonsense")}, "not an API root": {APIURL: "github.example/api/v3"},
	} {
		if _, err := github.NewApp(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWebURL(t *testing.T) {
	for api, want := range map[string]string{
		"": "https://github.com", "https://api.github.com/": "https://github.com",
		"https://api.acme.ghe.com": "https://acme.ghe.com", "https://api.corp.example/api/v3/": "https://api.corp.example",
		"http://127.0.0.1:81": "http://127.0.0.1:81",
	} {
		equal(t, github.WebURL(api), want)
	}
}

func TestMissedDeliveries(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{PageSize: 2}), t.Context()
	open := func(title string, drop float64) {
		w.sb.SetDisorder(sandbox.Disorder{Drop: drop})
		w.widgets.OpenIssue("reporter", title, "")
		w.heard()
		w.clock.Advance(time.Minute)
	}
	open("too old", 1)
	open("first", 1)
	open("arrived", 0)
	open("second", 1)
	since := start.Add(time.Minute)
	is(t, w.app.Redeliver(ctx, must(w.app.MissedDeliveries(ctx, since))[1].ID), nil) // dropped again
	w.heard()

	w.sb.SetDisorder(sandbox.Disorder{})
	missed := must(w.app.MissedDeliveries(ctx, since))
	equal(t, len(missed), 2)
	for _, d := range missed {
		is(t, w.app.Redeliver(ctx, d.ID), nil)
	}
	equal(t, each(w.heard(), func(e github.Event) string { return e.Issue.Title }), []string{"first", "second"})
	equal(t, len(must(w.app.MissedDeliveries(ctx, since))), 0)
}

func TestTokenAndAnonymousClients(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{}), t.Context()
	w.widgets.OpenIssue("reporter", "Public", "")
	w.install.CreateRepo("secret",
		sandbox.RepoOptions{Private: true, Roles: map[string]string{"maintainer": "read"}}).OpenIssue("maintainer",
		"Private", "")
	client := func(token string) *github.Client {
		return must(github.NewClient(github.Options{APIURL: w.sb.APIURL()}, token))
	}
	equal(t, must(client("").Repo("acme/widgets").Issue(ctx, 1)).Title, "Public")
	is(t, second(client("").Repo("acme/secret").Issue(ctx, 1)), github.ErrNotFound)
	is(t, second(client("").Repo("acme/widgets").Writer().CreateComment(ctx, 1, "Hello")), github.ErrUnauthorized)
	is(t, second(client("wrong").Repo("acme/widgets").Issue(ctx, 1)), github.ErrUnauthorized)
	equal(t, must(client(w.sb.Token("maintainer")).Repo("acme/secret").Issue(ctx, 1)).Title, "Private")
}

// submit presses a sandbox page's button, and returns the query that the browser is sent back with.
func submit(t *testing.T, address string, form url.Values) url.Values {
	t.Helper()
	form.Set("confirmed", "1")
	req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(form.Encode())))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return must(resp.Location()).Query()
}

func TestManifestFlow(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{Unregistered: true, Enterprise: true})
	back := submit(t, github.ManifestURL(sb.APIURL(), "acme", "a&b"), url.Values{
		"manifest": {`{"name": "Acme Flakes", "url": "https://example.org", "redirect_url": ` +
			`"https://example.org/done", "default_permissions": {"issues": "write"}}`},
	})
	equal(t, back.Get("state"), "a&b")
	client := must(github.NewClient(github.Options{APIURL: sb.APIURL()}, ""))
	made := must(client.ConvertManifest(t.Context(), back.Get("code")))
	equal(t, []string{made.Slug, made.WebhookSecret, made.ClientSecret},
		[]string{"acme-flakes", "", sb.Credentials().ClientSecret})
	is(t, second(client.ConvertManifest(t.Context(), back.Get("code"))), github.ErrNotFound)

	app := must(github.NewApp(github.Options{APIURL: sb.APIURL(), AppID: made.ID, PrivateKey: []byte(made.PrivateKey)}))
	equal(t, must(app.Login(t.Context())), "acme-flakes[bot]")
}

func TestSignIn(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{PageSize: 1}), t.Context()
	w.widgets.SetRole("maintainer", "admin")
	w.install.CreateRepo("secret", sandbox.RepoOptions{Private: true})
	w.install.CreateRepo("shared", sandbox.RepoOptions{Private: true, Roles: map[string]string{"maintainer": "read"}})
	paused := w.sb.Install("paused")
	paused.CreateRepo("r", sandbox.RepoOptions{Roles: map[string]string{"maintainer": "read"}})
	paused.Suspend()

	c, verifier := w.sb.Credentials(), strings.Repeat("v", 43)
	oauth := github.OAuth{APIURL: w.sb.APIURL(), ClientID: c.ClientID, ClientSecret: c.ClientSecret,
		RedirectURL: "https://example.org/callback"}
	code := func() string {
		return submit(t, oauth.AuthorizeURL("state", verifier), url.Values{"login": {"maintainer"}}).Get("code")
	}
	_, err := oauth.Exchange(ctx, code(), "another verifier")
	if err == nil || !strings.Contains(err.Error(), "incorrect or expired") {
		t.Errorf("a wrong verifier gave %v", err)
	}
	token := must(oauth.Exchange(ctx, code(), verifier))
	equal(t, token.ExpiresIn, 8*time.Hour)

	client := must(github.NewClient(github.Options{APIURL: w.sb.APIURL()}, token.Token))
	equal(t, must(client.User(ctx)).Login, "maintainer")
	equal(t,
		each(must(client.UserRepositories(ctx)), func(a github.Access) string { return fmt.Sprintln(a.FullName, a.Admin) }),
		[]string{"acme/widgets true\n", "acme/shared false\n"})
}
