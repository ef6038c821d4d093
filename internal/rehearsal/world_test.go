package rehearsal_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/rehearsal"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/server/servertest"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testenv"
)

const operator = "operator"

var readme = map[string]string{"README.md": "# scratch\n"}

// world is a sandbox with a new repository, and usually the real server. Time passes only while the rehearsal sleeps.
type world struct {
	rehearsal.Options
	t       *testing.T
	clock   *clock.Manual
	sb      *sandbox.Sandbox
	install *sandbox.Installation
	repo    *sandbox.Repo
	srv     *server.Server
	env     map[string]string
	// runner plays Actions. Without one, a run stays queued.
	runner func(*sandbox.Run) sandbox.Result
	// at holds what happens as a check begins.
	at map[string]func()
}

func newWorld(t *testing.T, o sandbox.Options) *world {
	t.Helper()
	w := &world{t: t, clock: clock.NewManual(time.Now()), at: map[string]func(){}}
	o.Clock, w.runner = w.clock.Now, w.sweep
	w.sb = sandboxtest.New(t, o)
	w.install = w.sb.Install("acme")
	w.repo = w.install.CreateRepo("scratch", sandbox.RepoOptions{
		Private: true, Files: readme, Labels: []string{"bug"}, Roles: map[string]string{operator: "write"},
	})
	c := w.sb.Credentials()
	w.env = map[string]string{
		"APP_ID": fmt.Sprint(c.AppID), "PRIVATE_KEY": string(c.PrivateKey), "WEBHOOK_SECRET": c.WebhookSecret,
		"GITHUB_API_URL": w.sb.APIURL(), "DATABASE_URL": filepath.Join(t.TempDir(), "none.db"),
	}
	text, _ := os.ReadFile(filepath.Join(testenv.Root(), "app.yml"))
	manifest, err := config.ParseManifest(text)
	if err != nil {
		t.Fatal(err)
	}
	w.Options = rehearsal.Options{
		Getenv: func(name string) string { return w.env[name] }, Manifest: manifest, Repo: "acme/scratch",
		Token: w.sb.Token(operator), RunsOn: "ubuntu-latest", Wait: 10 * time.Minute, Clock: w.clock.Now,
		Sleep: func(_ context.Context, d time.Duration) { w.pass(max(d, 30*time.Second)) },
		OnCheck: func(name string) {
			if happen := w.at[name]; happen != nil {
				happen()
			}
		},
	}
	return w
}

func (w *world) startServer() {
	testenv.Long(w.t)
	settings := servertest.Settings(w.t, w.sb)
	if w.env["POLL_INTERVAL"] != "" {
		settings.PollInterval, settings.WebhookSecret = time.Minute, ""
	}
	w.srv = servertest.Start(w.t, w.sb, server.Options{
		Settings: settings, Clock: w.clock.Now, Log: slog.New(slog.DiscardHandler),
	})
	w.pass(time.Minute)
}

func (w *world) pass(d time.Duration) {
	if w.srv == nil {
		w.clock.Advance(d)
		return
	}
	// A run takes one sleep more, so that the rehearsal sees it unfinished.
	runs := w.repo.Runs()
	servertest.Settle(w.t, w.sb, w.srv)
	w.clock.Advance(d)
	for _, run := range runs {
		if run.State().Conclusion == "" && w.runner != nil {
			run.Complete(w.runner(run))
		}
	}
	servertest.Settle(w.t, w.sb, w.srv)
}

// sweep does what the workflow does, and really runs the test.
func (w *world) sweep(run *sandbox.Run) sandbox.Result {
	export := func(commit string) (string, error) {
		dir := w.t.TempDir()
		return dir, w.repo.Checkout(commit, dir)
	}
	commit := run.Inputs[sweep.InputRef]
	dir, err := export(commit)
	plan, planErr := sweep.ReadPlan(strings.NewReader(run.Inputs[sweep.InputPlan]))
	if err := cmp.Or(err, planErr); err != nil {
		w.t.Fatal(err)
	}
	sweeper := sweep.Sweeper{
		Checkout: dir, Project: config.Default().Project(kit.DirTree(dir)), Commit: commit, Export: export,
	}
	report, _ := json.Marshal(sweeper.Execute(w.t.Context(), plan))
	return sandbox.Result{
		Jobs:      []sandbox.Job{{Log: "Current runner version\n"}},
		Artifacts: []sandbox.Artifact{{Name: sweep.ArtifactName, Files: map[string]string{sweep.ReportFile: string(report)}}},
	}
}

// twist has GitHub answer the rehearsal unlike the sandbox: in replies from a path, was becomes now.
type twist struct{ path, was, now string }

func (w *world) twist(twists ...twist) {
	target, _ := url.Parse(w.sb.WebURL())
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ModifyResponse: func(r *http.Response) error {
			body, err := io.ReadAll(r.Body)
			for _, t := range twists {
				if regexp.MustCompile(t.path).MatchString(r.Request.URL.Path) {
					body = regexp.MustCompile(t.was).ReplaceAll(body, []byte(t.now))
				}
			}
			r.Header.Del("Content-Length")
			r.Header.Set("Location", strings.TrimPrefix(r.Header.Get("Location"), w.sb.WebURL()))
			r.Body = io.NopCloser(bytes.NewReader(body))
			return err
		},
	})
	w.t.Cleanup(proxy.Close)
	w.env["GITHUB_API_URL"] = proxy.URL
}

func (w *world) rehearse() rehearsal.Report {
	w.t.Helper()
	report, err := rehearsal.Run(w.t.Context(), w.Options)
	if err != nil {
		w.t.Fatalf("%v\n%s", err, report)
	}
	return report
}

// isClean also lets days pass, in which the bot must not come back to any of it.
func (w *world) isClean(report rehearsal.Report) {
	w.t.Helper()
	w.sb.Recover()
	for range 3 {
		w.pass(24 * time.Hour)
	}
	left := slices.Clone(report.Left)
	for _, i := range w.repo.Issues() {
		if i.State().Open {
			left = append(left, i.Transcript())
		}
	}
	for _, p := range w.repo.Pulls() {
		if p.State().Open {
			left = append(left, p.Transcript())
		}
	}
	for _, run := range w.repo.Runs() {
		if run.State().Conclusion == "" {
			left = append(left, fmt.Sprint("run ", run.ID))
		}
	}
	client, _ := github.NewClient(github.Options{APIURL: w.sb.APIURL()}, w.sb.Token(operator))
	labels, err := client.Repo(w.Repo).Labels(w.t.Context())
	if names := slices.Concat(w.repo.Branches(), labels); err != nil || !slices.Equal(names, []string{"main", "bug"}) {
		left = append(left, fmt.Sprint(names, err))
	}
	if files := w.repo.Files(""); len(left) > 0 || !maps.Equal(files, readme) {
		w.t.Errorf("left behind: %s\nfiles: %v", strings.Join(left, "\n"), slices.Sorted(maps.Keys(files)))
	}
}
