package doctor

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/release"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/store/storetest"
	"github.com/flaketender/flaketender/internal/testenv"
	"github.com/flaketender/flaketender/templates"
)

var workflowPath = ".github/workflows/" + config.Default().Sweep.Workflow

// patient is a healthy set-up, for a test to spoil.
type patient struct {
	Options
	github  *sandbox.Sandbox
	install *sandbox.Installation
	env     map[string]string
}

func newPatient(t *testing.T) *patient {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join(testenv.Root(), "app.yml"))
	manifest, err := config.ParseManifest(text)
	if err != nil {
		t.Fatal(err)
	}
	sb, url := sandboxtest.New(t, sandbox.Options{}), storetest.URL(t)
	storetest.OpenAt(t, url, store.Options{})
	c := sb.Credentials()
	p := &patient{github: sb, install: sb.Install("acme"), env: map[string]string{
		"APP_ID": fmt.Sprint(c.AppID), "PRIVATE_KEY": string(c.PrivateKey), "WEBHOOK_SECRET": c.WebhookSecret,
		"GITHUB_CLIENT_ID": c.ClientID, "GITHUB_CLIENT_SECRET": c.ClientSecret, "GITHUB_API_URL": sb.APIURL(),
		"DATABASE_URL": url,
	}}
	p.Options = Options{Getenv: func(name string) string { return p.env[name] }, Manifest: manifest, Now: time.Now()}
	p.addRepo("widgets", nil)
	return p
}

func (p *patient) addRepo(name string, changed map[string]string) {
	files := map[string]string{workflowPath: templates.Workflow(templates.WorkflowOptions{Source: "a.test/ft@v1.0.0"})}
	maps.Copy(files, changed)
	p.install.CreateRepo(name, sandbox.RepoOptions{Files: files})
}

func TestHealthySetUpHasNoFaultAndNoWrite(t *testing.T) {
	p := newPatient(t)
	report := Run(t.Context(), p.Options)
	var checks []string
	for _, f := range report.Findings {
		checks = append(checks, f.Check)
	}
	const want = "database credentials permissions events deliveries installation config workflow"
	if report.Failed+report.Warned > 0 || strings.Join(checks, " ") != want || len(p.github.Calls().Writes()) > 0 {
		t.Errorf("%s\ncalls:\n%s", report, p.github.Calls())
	}
}

func TestEachFaultIsTheOnlyFindingAndHasItsMend(t *testing.T) {
	for _, c := range []struct {
		check        string
		status       status
		detail, mend string
		spoil        func(*testing.T, *patient)
	}{
		{"settings", statusFail, "PORT", "environment", func(_ *testing.T, p *patient) { p.env["PORT"] = "http" }},
		{"credentials", statusFail, "App 99", "APP_ID", func(_ *testing.T, p *patient) { p.env["APP_ID"] = "99" }},
		{"credentials", statusFail, "could not be checked", "GITHUB_API_URL", func(_ *testing.T, p *patient) {
			p.github.SetFaults(sandbox.Faults{Rate: 1, Kinds: []sandbox.Fault{sandbox.ServerError}})
		}},
		{"database", statusWarn, "no database", "start it", func(t *testing.T, p *patient) {
			p.env["DATABASE_URL"] = filepath.Join(t.TempDir(), "x.db")
		}},
		{"sign-in", statusWarn, "dashboard", "GITHUB_CLIENT_SECRET", func(_ *testing.T, p *patient) {
			delete(p.env, "GITHUB_CLIENT_SECRET")
		}},
		{"permissions", statusFail, "lacks checks: read", "Grant", func(_ *testing.T, p *patient) {
			p.Manifest.Permissions["checks"] = "read"
		}},
		{"permissions", statusWarn, "not need actions: write", "Remove", func(_ *testing.T, p *patient) {
			p.Manifest.Permissions["actions"] = "read"
		}},
		{"events", statusFail, "subscribed to label", "Tick", func(_ *testing.T, p *patient) {
			p.Manifest.Events = append(p.Manifest.Events, "label")
		}},
		{"events", statusFail, "no webhook secret", "WEBHOOK_SECRET", func(_ *testing.T, p *patient) {
			delete(p.env, "WEBHOOK_SECRET")
		}},
		{"deliveries", statusFail, "(issues)", "webhook URL", func(t *testing.T, p *patient) {
			wrongServer := httptest.NewServer(http.NotFoundHandler())
			defer wrongServer.Close()
			p.github.SetWebhookURL(wrongServer.URL)
			p.github.Repo("acme/widgets").OpenIssue("ann", "Hello", "")
			sandboxtest.Settle(t, p.github)
		}},
		{"installation", statusFail, "not installed", "/installations/new", func(_ *testing.T, p *patient) {
			p.install.Uninstall()
		}},
		{"installation", statusWarn, "suspended", "Unsuspend", func(_ *testing.T, p *patient) { p.install.Suspend() }},
		{"installation", statusWarn, "ALLOWED_ACCOUNTS", "Add it", func(_ *testing.T, p *patient) {
			p.env["ALLOWED_ACCOUNTS"] = "other"
		}},
		{"installation", statusFail, "issues: write", "accept", func(_ *testing.T, p *patient) {
			p.install.SetPermission("issues", "read")
		}},
		{"repository", statusFail, "not installed on it", "name", func(_ *testing.T, p *patient) {
			p.Repos = []string{"acme/widgets", "acme/typo"}
		}},
		{"config", statusFail, "in acme/gears, line 2", "dry_run", func(_ *testing.T, p *patient) {
			p.addRepo("gears", map[string]string{config.Path: "version: 1\ndry_rnu: true\n"})
		}},
		{"config", statusWarn, "in acme/.github asks for a dry run", "Remove", func(_ *testing.T, p *patient) {
			p.addRepo(".github", map[string]string{config.Path: "dry_run: true\n"})
		}},
		{"workflow", statusWarn, "no .github/workflows/nightly.yml", "flaketender init", func(_ *testing.T, p *patient) {
			p.addRepo("gears", map[string]string{config.Path: "sweep:\n  workflow: nightly.yml\n"})
		}},
		{"workflow", statusWarn, release.Variable, "gh variable set", func(_ *testing.T, p *patient) {
			p.addRepo("gears", map[string]string{workflowPath: templates.Workflow(templates.WorkflowOptions{})})
		}},
		{"workflow", statusFail, "whoever takes that name", "flaketender init", func(_ *testing.T, p *patient) {
			old := templates.Workflow(templates.WorkflowOptions{Source: release.Unowned})
			p.addRepo("gears", map[string]string{workflowPath: old})
		}},
		{"workflow", statusFail, "workflow_dispatch", "flaketender init", func(_ *testing.T, p *patient) {
			p.addRepo("gears", map[string]string{workflowPath: "on: push\n"})
		}},
		{"workflow", statusWarn, "no sweeps", "flaketender init", func(t *testing.T, p *patient) {
			p.Checkout = t.TempDir()
		}},
	} {
		t.Run(c.check+" "+c.detail, func(t *testing.T) {
			t.Parallel()
			p := newPatient(t)
			c.spoil(t, p)
			report := Run(t.Context(), p.Options)
			for _, f := range report.Findings {
				if f.Check == c.check && f.Status == c.status && strings.Contains(f.Detail, c.detail) &&
					strings.Contains(f.Mend, c.mend) &&
					report.Failed+report.Warned == 1 {
					return
				}
			}
			t.Errorf("want only a %s with the mend %q, got:\n%s", c.status, c.mend, report)
		})
	}
}

func TestWorkflowFault(t *testing.T) {
	good := templates.Workflow(templates.WorkflowOptions{})
	for _, c := range []struct{ old, replacement, want string }{
		{"\non:", "\n\"on\":", ""},
		{"\non:", "\non:\n  push:", ""},
		{"      plan:", "      plans:", "lacks the inputs plan"},
		{"workflow_dispatch:", "workflow_call:", "has no workflow_dispatch"},
		{"run-name: ", "# run-name: ", "has no run-name"},
		{"name: flaketender-sweep", "name: results", "uploads no artifact"},
		{"jobs:", "jobs: [", "is not valid YAML"},
	} {
		edited := strings.Replace(good, c.old, c.replacement, 1)
		if got := workflowFault(edited); edited == good || !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("with %q: %q, want %q", c.replacement, got, c.want)
		}
	}
}
