package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/rehearsal"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

// scratchRepository has the App installed, and no server running.
func scratchRepository(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	t.Chdir(t.TempDir())
	sb := sandboxtest.New(t, sandbox.Options{})
	sb.Install("acme").CreateRepo("scratch", sandbox.RepoOptions{Files: map[string]string{"README.md": "# scratch\n"}})
	c := sb.Credentials()
	for name, value := range map[string]string{
		"APP_ID": fmt.Sprint(c.AppID), "PRIVATE_KEY": string(c.PrivateKey), "POLL_INTERVAL": "1m",
		"GITHUB_API_URL": sb.APIURL(), "GITHUB_TOKEN": sb.Token("admin"), "DATABASE_URL": "none.db",
	} {
		t.Setenv(name, value)
	}
	return sb
}

func TestRehearseAsksNothingOfGitHubUntilTheRepositoryIsNamedTwice(t *testing.T) {
	sb := scratchRepository(t)
	operate(t, 2, "add --confirm acme/scratch", "rehearse", "acme/scratch")
	operate(t, 2, "not confirmed", "rehearse", "acme/scratch", "--confirm", "acme/other")
	operate(t, 2, "give OWNER/REPO", "rehearse", "scratch", "--confirm", "scratch")
	for _, bad := range [][]string{{"--wait", "0s"}, {"--runs-on", ""}, {"--source", "./here"}} {
		operate(t, 2, bad[0], "rehearse", "acme/scratch", "--confirm", "acme/scratch", bad[0], bad[1])
	}
	t.Setenv("GITHUB_TOKEN", "")
	operate(t, 2, "GITHUB_TOKEN is not set", "rehearse", "acme/scratch", "--confirm", "acme/scratch")
	if calls := sb.Calls(); len(calls) > 0 {
		t.Errorf("it made the calls:\n%s", calls)
	}
}

func TestRehearseExitsWith1ForABrokenAssumptionAnd2ForWhatItLeft(t *testing.T) {
	sb := scratchRepository(t)
	args := []string{"rehearse", "acme/scratch", "--confirm", "acme/scratch", "--wait", "1ms"}
	var report rehearsal.Report
	if err := json.Unmarshal([]byte(operate(t, 1, "", append(args, "--json")...)), &report); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(report.With(rehearsal.Broken), []string{"report"}) || len(report.Left) > 0 {
		t.Errorf("got:\n%s", report)
	}
	sb.FailNext(sandbox.Forbidden, http.MethodPatch, "/issues/{issue_number}")
	operate(t, 2, "Not removed: the open issue", args...)
}
