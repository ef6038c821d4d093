package cli_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/internal/cli"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

const refundThread = "TestRefund is flaky\n\n[reporter]\n\n```\n-test.shuffle 71\n" +
	"--- FAIL: TestRefund (0.01s)\n    pay_test.go:5: got 1, want 2\nFAIL\n```\n"

func triageJSON(t *testing.T, stdin string, args ...string) bot.Triage {
	t.Helper()
	var out, problems bytes.Buffer
	args = append([]string{"triage", "--json"}, args...)
	if code := cli.Main(nil, args, strings.NewReader(stdin), &out, &problems); code != 0 {
		t.Fatalf("exit %d: %s", code, &problems)
	}
	var result bot.Triage
	if err := json.Unmarshal(out.Bytes(), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTriageLooksTheTestUpInACheckout(t *testing.T) {
	dir := t.TempDir()
	saveFile(t, filepath.Join(dir, "go.mod"), "module example.org/shop\n")
	saveFile(t, filepath.Join(dir, "pay", "pay_test.go"),
		"package pay\n\nimport \"testing\"\n\nfunc TestRefund(t *testing.T) {}\n")
	saveFile(t, filepath.Join(dir, ".github", "flaketender.yml"), "labels:\n  flaky: wobbly\n")
	got := triageJSON(t, refundThread, "--repo", dir, "-")
	if !slices.Equal(got.Labels, []string{"wobbly", "test"}) ||
		!slices.Equal(got.Seeds, []string{"71"}) || len(got.Tests) != 1 {
		t.Fatalf("got %+v", got)
	}
	if test := got.Tests[0]; test.File != "pay/pay_test.go" || !strings.Contains(test.Repro[0], "-shuffle=71") ||
		!strings.Contains(got.Comment, test.Repro[0]) {
		t.Errorf("got %+v and the comment\n%s", test, got.Comment)
	}
}

func TestTriageReadsAnIssueByItsAddress(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{})
	repo := sb.CreateRepo("acme/shop", sandbox.RepoOptions{Private: true, Roles: map[string]string{"reporter": "read"}})
	repo.OpenIssue("reporter", "test_refund failed", "On main.").
		Comment("reporter", "It only fails sometimes, such as with seed 0042.")
	address := sb.WebURL() + "/acme/shop/issues/1"

	t.Setenv("GITHUB_TOKEN", sb.Token("reporter"))
	t.Setenv("GITHUB_API_URL", "")
	operate(t, 2, "set GITHUB_API_URL", "triage", address)

	t.Setenv("GITHUB_API_URL", sb.APIURL())
	if got := triageJSON(t, "", address+"#issuecomment-1"); !got.Flaky || !slices.Equal(got.Seeds, []string{"0042"}) {
		t.Errorf("got %+v", got)
	}
	if writes := sb.Calls().Writes(); len(writes) > 0 {
		t.Errorf("it wrote:\n%s", writes)
	}
	operate(t, 2, "not an issue's address", "triage", sb.WebURL()+"/acme/shop")
	t.Setenv("GITHUB_TOKEN", sb.Token("stranger"))
	operate(t, 2, "GITHUB_TOKEN", "triage", address)
}

func TestTriageFollowsAnIssuesLinks(t *testing.T) {
	const log = "--- FAIL: TestRefund (0.01s)\n    pay_test.go:5: got 1, want 2\nFAIL\n"
	sb := sandboxtest.New(t, sandbox.Options{})
	repo := sb.CreateRepo("acme/shop", sandbox.RepoOptions{
		Files: map[string]string{"README.md": "A shop."}, Roles: map[string]string{"reporter": "read"},
	})
	result := sandbox.Result{Jobs: []sandbox.Job{{Name: "test", Conclusion: "failure", Log: log}}}
	run, old := repo.CompleteRun(sandbox.RunOptions{}, result), repo.CompleteRun(sandbox.RunOptions{}, result)
	old.Expire()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, _ := archive.Create("test/3_Run.txt")
	_, _ = io.WriteString(entry, log)
	_ = archive.Close()
	jenkins := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "" {
			t.Error("the token reached Jenkins")
		}
		_, _ = io.WriteString(w, log)
	}))
	defer jenkins.Close()
	t.Setenv("GITHUB_TOKEN", sb.Token("reporter"))
	t.Setenv("GITHUB_API_URL", sb.APIURL())

	for n, c := range []struct{ link, hosts, want string }{
		{run.State().URL, "", "TestRefund"},
		{old.State().URL, "", "has expired"},
		{sb.Attach("logs.zip", packed.String()), "", "TestRefund"},
		{jenkins.URL + "/job/shop/7/", "", "cannot read the linked log"},
		{jenkins.URL + "/job/shop/7/", jenkins.URL, "TestRefund"},
	} {
		t.Setenv("LOG_HOSTS", c.hosts)
		repo.OpenIssue("reporter", "Flaky test", c.link)
		got := triageJSON(t, "", sb.WebURL()+"/acme/shop/issues/"+strconv.Itoa(n+1))
		if !strings.Contains(got.Comment, c.want) {
			t.Errorf("%s: want %q in\n%s", c.link, c.want, got.Comment)
		}
	}
}

func TestTriageSpeaksToPeople(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFile(t, "flaky.txt", refundThread)
	saveFile(t, "other.txt", "Add dark mode\n")
	saveFile(t, "cut.json", `{"title": "a`)
	operate(t, 0, "Labels: flaky, test", "triage", "flaky.txt")
	operate(t, 0, "Not a flaky-test report", "triage", "other.txt")
	operate(t, 2, "cut.json: line 1 is not valid JSON", "triage", "cut.json")
	operate(t, 2, "give a thread's file", "triage", "missing.txt")
	operate(t, 2, "name one thread", "triage")
}
