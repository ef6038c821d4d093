package handlers_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/server/servertest"
	"github.com/flaketender/flaketender/internal/store/storetest"
	"github.com/flaketender/flaketender/internal/testenv/browser"
)

// TestSetupInABrowser goes from a first start to a labelled issue.
func TestSetupInABrowser(t *testing.T) {
	for name, enterprise := range map[string]bool{"laptop": false, "enterprise": true} {
		t.Run(name, func(t *testing.T) {
			tab, now := browser.Open(t), clock.NewManual(time.Now())
			sb := sandboxtest.New(t, sandbox.Options{Unregistered: true, Enterprise: enterprise, Clock: now.Now})
			repo := sb.CreateRepo("acme/widgets", sandbox.RepoOptions{
				Files: map[string]string{"README.md": "widgets"}, Roles: map[string]string{admin: "admin"},
			})
			env := map[string]string{
				"CREDENTIALS_PATH": filepath.Join(t.TempDir(), "app.json"), "DATABASE_URL": storetest.URL(t),
				"HOST": "127.0.0.1", "PORT": "0", "WRITE_PACING": "off",
			}
			if !enterprise {
				env["GITHUB_API_URL"] = sb.APIURL()
			}
			start := func() *server.Server {
				settings, err := config.LoadServer(func(name string) string { return env[name] })
				if err != nil {
					t.Fatal(err)
				}
				return servertest.Start(t, sb, server.Options{Settings: settings, Clock: now.Now})
			}
			s := start()
			link := strings.TrimPrefix(s.SetupLink(), s.URL())

			tab.Visit(s.URL())
			tab.Shows("not set up yet")
			tab.Visit(s.URL() + link)
			if enterprise {
				tab.Type("#organization", "acme")
				tab.Type("#enterprise", sb.WebURL())
				tab.Click("#webhooks")
				tab.Follow("#review")
				tab.Shows("must be an address")
				tab.Type("#public_url", s.URL())
			}
			tab.Inspect("setup-1-" + name)
			tab.Follow("#review")
			tab.Shows(sb.WebURL(), "pull_requests", "Label, comment")
			tab.Inspect("setup-2-" + name)
			tab.Follow("#create")
			tab.Follow("#submit")
			tab.Shows("is registered", env["CREDENTIALS_PATH"])
			tab.Inspect("setup-3-" + name)
			info, err := os.Stat(env["CREDENTIALS_PATH"])
			if err != nil || (info.Mode().Perm() != 0o600 && runtime.GOOS != "windows") {
				t.Errorf("the credentials: %v, %v", info, err)
			}
			tab.Follow("#install")
			if !enterprise {
				tab.Type("#account", "acme")
			}
			if status := tab.Follow("#submit"); status != http.StatusOK {
				t.Errorf("after installing, the page has status %d", status)
			}
			tab.Follow(".button.primary")
			tab.Follow("#submit")
			tab.Shows("Sign out", "acme/widgets")

			tended := func(s *server.Server) {
				t.Helper()
				servertest.Settle(t, sb, s)
				now.Advance(time.Second)
				issue := repo.OpenIssue("ann", "TestCheckout is flaky", "It fails now and then, and passes on a re-run.")
				now.Advance(time.Minute)
				servertest.Settle(t, sb, s)
				if labels := issue.State().Labels; !slices.Contains(labels, "flaky") {
					t.Errorf("the issue has the labels %v", labels)
				}
				if status := tab.Visit(s.URL() + link); status != http.StatusGone {
					t.Errorf("setup answers %d once finished", status)
				}
			}
			tended(s)
			if polled := len(sb.Deliveries()) == 0; polled == enterprise {
				t.Errorf("%d webhooks were sent", len(sb.Deliveries()))
			}
			if err := s.Stop(t.Context()); err != nil {
				t.Fatal(err)
			}
			tended(start())
		})
	}
}

func TestSetupKeepsAndChecksItsAnswersInABrowser(t *testing.T) {
	tab, wizard := browser.Open(t), newWizard(t, github.DefaultAPIURL)
	site := httptest.NewServer(wizard.routes)
	defer site.Close()
	kept := func(how string) {
		t.Helper()
		if got := tab.Evaluate(`document.querySelector("#organization").value`); got != "acme" {
			t.Errorf("after %s, the organisation is %q", how, got)
		}
	}
	tab.Visit(site.URL + wizard.link)
	tab.Type("#organization", "acme")
	tab.Follow("#review")
	tab.Back("#organization")
	kept("Back")

	tab.Visit(site.URL + wizard.link)
	for host, problem := range map[string]string{
		"git.invalid:99999": "must have a port", "a..b": "must have a host name", "api.github.com": "is no Enterprise",
	} {
		tab.Type("#enterprise", host)
		tab.Follow("#review")
		tab.Shows(problem)
	}
	tab.Inspect("setup-problem")
	tab.Type("#enterprise", "git.invalid")
	tab.Follow("#review")
	tab.Follow("a.button")
	kept("the link back")
}
