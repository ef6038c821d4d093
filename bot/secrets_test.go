package bot_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testenv/database"
	"github.com/flaketender/flaketender/internal/upload"
)

// Each secret holds "Leak" and the name of its route, so that a failure says which one is open.
var leak = regexp.MustCompile(`.{0,60}Leak\w+`)

func tokenVia(route string) string {
	return "ghp" + "_" + ("Leak" + route + strings.Repeat("0", 32))[:36]
}

func secretsVia(route string) string {
	return fmt.Sprintf("password=Leak%s %s postgres://ci:Leak%[1]s@db/app", route, tokenVia(route))
}

// wiretap keeps the body of every request to GitHub.
type wiretap struct {
	sync.Mutex
	sent bytes.Buffer
}

func (tap *wiretap) before(t *testing.T, api string) string {
	t.Helper()
	host, path, _ := strings.Cut(strings.TrimPrefix(api, "http://"), "/")
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", host
		if r.Out.Body != nil {
			body, _ := io.ReadAll(r.Out.Body)
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
			tap.Lock()
			defer tap.Unlock()
			tap.sent.Write(body)
		}
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL + "/" + path
}

func TestSecretsReachNeitherGitHubNorTheDatabase(t *testing.T) {
	t.Parallel()
	var tap wiretap
	file := database.SQLite(t)
	logs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("token") == "LeakLink" {
			fmt.Fprintf(w, "FAILED %s - OSError: linked %s\n=== 1 failed in 0.1s ===\n", discountID, secretsVia("Log"))
		}
	}))
	defer logs.Close()
	w := newWorld(t, scene{sweeps: true, config: fileIssues, settings: func(s *config.Server) {
		s.DatabaseURL, s.GitHubAPIURL = file, tap.before(t, s.GitHubAPIURL)
		s.LogHosts = []string{logs.Listener.Addr().String()}
	}})
	w.setBug(bug{fails: func(_ sweep.Task, seed string) *flake.Failure {
		if !strings.HasSuffix(seed, "7") {
			return nil
		}
		// An older release does not mask what it sweeps.
		return &flake.Failure{Kind: flake.Assertion, Message: "swept " + secretsVia("Sweep"), Signature: "1"}
	}})

	issue := w.open(triager, discountTitle+" with "+secretsVia("Title"),
		strings.ReplaceAll(discountReport, discountError, "ValueError: pasted "+secretsVia("Paste"))+
			"\nTo reproduce:\n```sh\nDB_PASSWORD=LeakPosted pytest "+discountID+"\n```\n"+
			logs.URL+"/ci/build.log?token=LeakLink")
	w.contains(w.status(issue), "pasted password=***", "linked password=***", "DB_PASSWORD=*** pytest")

	w.flake(sandbox.RunOptions{}, map[string]string{"test_total": "KeyError: filed " + secretsVia("Report")})
	w.commit()
	w.flake(sandbox.RunOptions{}, map[string]string{"test_total": "KeyError: filed " + secretsVia("Report")})

	report := strings.NewReplacer(`message="skipped"`, `message="`+secretsVia("Skip")+`"`,
		`"test_shipping"`, `"test_shipping[`+tokenVia("Name")+`]"`,
	).Replace(w.cartReport(map[string]string{"test_discount": skips, "test_shipping": "KeyError: 'home'"}))
	build := upload.Build{Commit: w.repo.Head(""), Branch: "main", URL: "https://ci:LeakURL@ci.example/1?token=LeakQuery"}
	w.upload(w.token(), build, report)

	w.say(issue, maintainer, "/flaky quarantine it needs "+secretsVia("Reason"))
	w.say(issue, maintainer, "/flaky test test_shipping["+tokenVia("Command")+"]")
	w.repo.Push(sandbox.Push{Message: "Use " + secretsVia("Commit"), Files: map[string]string{"README.md": "new"}})
	w.step()

	tap.Lock()
	defer tap.Unlock()
	var stored strings.Builder
	names, _ := filepath.Glob(file + "*")
	for _, name := range names {
		data, _ := os.ReadFile(name)
		stored.Write(data)
	}
	for place, c := range map[string]struct{ text, holds string }{
		"sent":   {tap.sent.String(), "filed password=***|it needs password=***|swept password=***"},
		"stored": {stored.String(), "test_shipping[***|https://ci:***@ci.example|Use password=***|with password=***"},
	} {
		for part := range strings.SplitSeq(c.holds, "|") {
			if !strings.Contains(c.text, part) {
				t.Errorf("%q was never %s", part, place)
			}
		}
		if strings.Contains(c.text, "Leak") {
			t.Errorf("%s: %q", place, leak.FindAllString(c.text, 10))
		}
	}
}

func TestACaseWithASecretInItsNameIsToldFromItsSiblings(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	name := func(route string) string { return "test_discount[" + tokenVia(route) + "]" }
	issue := w.open(triager, discountTitle, strings.ReplaceAll(discountReport, "test_discount", name("Ours")))
	for _, route := range []string{"Ours", "Other", "Ours"} {
		report := strings.ReplaceAll(w.cartReport(nil), "test_discount", name(route))
		w.upload(w.token(), upload.Build{Commit: w.repo.Head(""), Branch: "main"}, report)
	}
	if got := w.passes(issue); got != 2 {
		t.Errorf("%d passes, want 2:\n%s", got, issue.Transcript())
	}
}
