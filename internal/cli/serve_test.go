//go:build unix

package cli_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/cli"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

const serveChildVariable = "FLAKETENDER_TEST_SERVE"

// serveProcess is `flaketender serve` in a process of its own.
type serveProcess struct {
	*exec.Cmd
	url, logFile string
	stdout       *bufio.Reader
}

// startServe runs the calling test again, as a process in which it is `serve`.
// So it must be called before the test does anything else.
func startServe(t *testing.T, env func() map[string]string) *serveProcess {
	t.Helper()
	// The child runs outside the module, where it cannot find app.yml.
	if manifest := os.Getenv(serveChildVariable); manifest != "" {
		os.Exit(cli.Main([]byte(manifest), []string{"serve"}, nil, os.Stdout, os.Stderr))
	}
	for name, value := range env() {
		t.Setenv(name, value)
	}
	dir := t.TempDir()
	p := &serveProcess{
		Cmd: exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$"), logFile: filepath.Join(dir, "log"),
	}
	p.Dir, p.Env = dir, append(os.Environ(), serveChildVariable+"="+string(appManifest(t)),
		"HOST=127.0.0.1", "PORT=0", "LOG_FORMAT=json", "LOG_LEVEL=debug")
	log, logErr := os.Create(p.logFile)
	p.Stderr = log
	stdout, err := p.StdoutPipe()
	if err := errors.Join(logErr, err, p.Start(), log.Close()); err != nil {
		t.Fatal(err)
	}
	p.stdout = bufio.NewReader(stdout)
	p.await(t, "listening", func() bool {
		for line := range strings.Lines(p.log()) {
			var entry struct{ Msg, URL string }
			if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg == "listening" {
				p.url = entry.URL
			}
		}
		return p.url != ""
	})
	return p
}

func (p *serveProcess) log() string {
	text, _ := os.ReadFile(p.logFile)
	return string(text)
}

func (p *serveProcess) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still no %s; the log:\n%s", what, p.log())
		}
	}
}

// terminate expects a clean exit, and a log that holds none of the secrets.
func (p *serveProcess) terminate(t *testing.T, secrets ...string) {
	t.Helper()
	if err := errors.Join(p.Process.Signal(syscall.SIGTERM), p.Wait()); err != nil {
		t.Errorf("%v; the log:\n%s", err, p.log())
	}
	for _, secret := range secrets {
		if strings.Contains(p.log(), secret) {
			t.Errorf("the log holds %q:\n%s", secret, p.log())
		}
	}
}

func TestServeWithNoAppPrintsTheSetupLink(t *testing.T) {
	p := startServe(t, func() map[string]string { return map[string]string{"APP_ID": "", "DATABASE_URL": ""} })
	var link string
	for !strings.HasPrefix(link, p.url+"/setup") {
		line, err := p.stdout.ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
		link = strings.TrimSpace(line)
	}
	reply, err := http.Get(link)
	if err != nil || reply.Body.Close() != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("%v, %v", reply, err)
	}
	_, token, _ := strings.Cut(link, "=")
	p.terminate(t, token)
}

func TestServeBesideTheOperatorsCommands(t *testing.T) {
	var sb *sandbox.Sandbox
	p := startServe(t, func() map[string]string {
		sb = sandboxtest.New(t, sandbox.Options{})
		c := sb.Credentials()
		return map[string]string{
			"APP_ID": fmt.Sprint(c.AppID), "PRIVATE_KEY": string(c.PrivateKey), "WEBHOOK_SECRET": c.WebhookSecret,
			"GITHUB_API_URL": sb.APIURL(), "DATABASE_URL": database.SQLite(t), "WRITE_PACING": "off",
			"HOST": "127.0.0.1", "PORT": "0",
		}
	})
	sb.SetWebhookURL(p.url + "/api/github/webhooks")
	repo := sb.Install("acme").CreateRepo("widgets", sandbox.RepoOptions{Files: map[string]string{"README.md": "widgets"}})
	issue := repo.OpenIssue("reporter", "TestCheckout is flaky", "It passes on a re-run.")
	p.await(t, "status comment", func() bool { return len(issue.AppComments()) == 1 })
	sandboxtest.Settle(t, sb)

	operate(t, 0, "acme/widgets: no file", "doctor")
	operate(t, 0, "Wrote", "db", "backup", filepath.Join(t.TempDir(), "backup.db"))
	operate(t, 2, "another flaketender server", "serve")
	operate(t, 2, "does not know acme/gears", "token", "create", "acme/gears")

	var made struct{ ID, Token string }
	created := operate(t, 0, "", "token", "create", "Acme/Widgets", "--name", "jenkins", "--json")
	if err := json.Unmarshal([]byte(created), &made); err != nil {
		t.Fatal(err)
	}
	operate(t, 0, "never", "token", "list", "acme/widgets")
	report := filepath.Join(t.TempDir(), "report.xml")
	const onePass = `<testsuite><testcase classname="shop" name="TestCheckout"/></testsuite>`
	if err := os.WriteFile(report, []byte(onePass), 0o600); err != nil {
		t.Fatal(err)
	}
	upload := []string{"upload", report, "--json", "--server", p.url, "--token", made.Token, "--commit",
		strings.Repeat("a", 40), "--branch", "main"}
	operate(t, 0, `"passed": 1`, upload...)
	listed := operate(t, 0, made.ID, "token", "list", "acme/widgets")
	if strings.Contains(listed, "never") || strings.Contains(listed, made.Token) {
		t.Errorf("after an upload:\n%s", listed)
	}
	operate(t, 0, "Revoked", "token", "revoke", "acme/widgets", made.ID)
	operate(t, 2, "no token with that id", "token", "revoke", "acme/widgets", made.ID)
	operate(t, 2, "revoked", upload...)

	c := sb.Credentials()
	p.terminate(t, made.Token, c.WebhookSecret, string(c.PrivateKey[40:80]), "ghs_", "passes on a re-run")
	if guid := sb.Deliveries()[0].GUID; !strings.Contains(p.log(), `"delivery":"`+guid+`"`) {
		t.Errorf("the log lacks delivery %s:\n%s", guid, p.log())
	}
}
