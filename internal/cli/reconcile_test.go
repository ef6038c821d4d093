package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/templates"
)

// oldRepository has no App, three flaky issues that are open, and others that the bot must leave.
func oldRepository(t *testing.T, o sandbox.Options) (*sandbox.Sandbox, *sandbox.Repo) {
	t.Helper()
	o.PageSize = 2
	sb := sandboxtest.New(t, o)
	roles := map[string]string{"reader": "read", "maintainer": "write"}
	repo := sb.CreateRepo("acme/shop", sandbox.RepoOptions{Private: true, Roles: roles, Files: map[string]string{
		"go.mod":      "module example.org/shop\n",
		"pay_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestRefund(t *testing.T) {}\n",
		config.Path:   "close:\n  backlog_per_day: 2\n",
		".github/workflows/flaketender-sweep.yml": templates.Workflow(templates.WorkflowOptions{}),
	}})
	refund := repo.OpenIssue("reader", "TestRefund is flaky\x1b[2J", "It passes on a re-run.")
	refund.Comment("maintainer", "/flaky quarantine")
	repo.OpenIssue("reader", "Add dark mode", "")
	repo.OpenIssue("reader", "TestOld is flaky", "").Close("maintainer", "completed")
	repo.OpenPull(sandbox.PullOptions{
		By: "maintainer", Title: "Mend a flaky test", Branch: "b", Files: map[string]string{"b": "b"},
	})
	repo.OpenIssue("reader", "TestTax", "", "flaky", "test")
	repo.OpenIssue("reader", "TestTotal failed", "It only fails sometimes, and passes on a re-run.")
	repo.OpenIssue("reader", "Intermittent failure in the nightly run", "It went red again.")
	t.Setenv("GITHUB_API_URL", sb.APIURL())
	t.Setenv("GITHUB_TOKEN", sb.Token("reader"))
	return sb, repo
}

func TestReconcileShowsTheBacklogAndWritesNothing(t *testing.T) {
	for name, enterprise := range map[string]bool{"github.com": false, "Enterprise Server": true} {
		t.Run(name, func(t *testing.T) {
			leavesNoFiles(t)
			sb, repo := oldRepository(t, sandbox.Options{Enterprise: enterprise})
			var backlog bot.Backlog
			if err := json.Unmarshal([]byte(operate(t, 0, "", "reconcile", "acme/shop", "--json")), &backlog); err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, a := range backlog.Actions {
				if got = append(got, fmt.Sprint(a.Issue, " ", a.Kind)); a.Reason == "" || a.URL != repo.Issue(a.Issue).State().URL {
					t.Errorf("got %+v", a)
				}
			}
			want := []string{"1 label", "1 comment", "1 sweep", "5 comment", "6 label", "6 comment"}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
			if len(backlog.Unsure) != 1 || backlog.Unsure[0].Issue != 7 || backlog.Unsure[0].Reason == "" {
				t.Errorf("unsure of %+v, want #7", backlog.Unsure)
			}
			text := operate(t, 0, "3 of the 5 open issues", "reconcile", sb.WebURL()+"/acme/shop.git")
			if !strings.Contains(text, "2 old issues a day") || !strings.Contains(text, "/flaky:\n#7 Intermittent") ||
				strings.Contains(text, "\x1b") {
				t.Errorf("got %q", text)
			}
			t.Log(text)
			if writes := sb.Calls().Writes(); len(writes) > 0 {
				t.Errorf("it wrote:\n%s", writes)
			}
		})
	}
}

func TestReconcileKeepsWhatItFoundBeforeARateLimit(t *testing.T) {
	var sb *sandbox.Sandbox
	sb, _ = oldRepository(t, sandbox.Options{OnExchange: func(e sandbox.Exchange) {
		if strings.HasSuffix(e.Request.URL.Path, "/issues/5") {
			sb.FailNext(sandbox.UntimedLimit, http.MethodGet, "/issues/{issue_number}")
		}
	}})
	text := operate(t, 2, "try again in", "reconcile", "acme/shop")
	if !strings.Contains(text, "#1 TestRefund") || !strings.Contains(text, "2 left to read") {
		t.Errorf("got:\n%s", text)
	}
}

func TestReconcileNamesTheCauseAndTheMend(t *testing.T) {
	sb, repo := oldRepository(t, sandbox.Options{})
	operate(t, 2, "reconcile OWNER/REPO", "reconcile")
	for _, name := range []string{"shop", "acme/shop/issues", "acme/..", "acme/shop?x"} {
		operate(t, 2, "give OWNER/REPO", "reconcile", name)
	}
	operate(t, 2, "set GITHUB_API_URL", "reconcile", "https://git.example/acme/shop")
	operate(t, 2, "check the name", "reconcile", "acme/other")
	repo.Push(sandbox.Push{Files: map[string]string{config.Path: "close:\n  quite_days: 2\n"}})
	operate(t, 2, `did you mean "quiet_days"`, "reconcile", "acme/shop")
	causes := map[string]string{
		"": "GITHUB_TOKEN is not set", "ghp_expired": "refused GITHUB_TOKEN",
		sb.Token("stranger"): "GITHUB_TOKEN can read",
	}
	for token, says := range causes {
		t.Setenv("GITHUB_TOKEN", token)
		operate(t, 2, says, "reconcile", "acme/shop")
	}
	t.Setenv("GITHUB_TOKEN", sb.Token("reader"))
	t.Setenv("GITHUB_API_URL", "not an address")
	operate(t, 2, "GITHUB_API_URL: ", "reconcile", "acme/shop")
}
