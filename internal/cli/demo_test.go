package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/demo"
	"github.com/flaketender/flaketender/internal/testenv"
)

// leavesNoFiles fails a test that ends with anything in the temporary folder.
func leavesNoFiles(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
}

func demoJSON(t *testing.T, args ...string) (outcome demo.Outcome) {
	t.Helper()
	printed := operate(t, 0, "", append([]string{"demo", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(printed), &outcome); err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestDemoPlaysThreadsWithNoGo(t *testing.T) {
	t.Chdir(t.TempDir())
	leavesNoFiles(t)
	t.Setenv("PATH", "")
	saveFile(t, "flaky.txt", refundThread+"\n[maintainer]\n/flaky seed 99\n")
	saveFile(t, "other.json", `{"title": "Add dark mode", "body": null}`)
	saveFile(t, "log.txt", "--- FAIL: TestRefund (0.01s)\nFAIL\n")

	issues := demoJSON(t, "flaky.txt", "other.json", "log.txt").Issues
	if len(issues) != 3 || issues[0].File != "flaky.txt" || !slices.Equal(issues[0].Labels, []string{"flaky", "test"}) ||
		!strings.Contains(issues[0].Comment, "-shuffle=71") || !strings.Contains(issues[0].Comment, "99") {
		t.Fatalf("got %+v", issues)
	}
	if len(issues[1].Labels) > 0 || issues[1].Comment != "" {
		t.Errorf("an unrelated issue got %+v", issues[1])
	}
	text := operate(t, 0, "Labels: flaky, test", "demo", "flaky.txt", "other.json")
	if !strings.Contains(text, "No status comment") || strings.Contains(text, "\x1b") {
		t.Errorf("got:\n%s", text)
	}
}

func TestDemoPlaysTheRealThreads(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "threads", "real"), "*.txt"))
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	outcome := demoJSON(t, files...)
	for n, file := range files {
		issue := outcome.Issues[n]
		if issue.File != file || len(issue.Labels) != 2 || !strings.Contains(issue.Comment, "```sh") {
			t.Errorf("%s: %+v", file, issue)
		}
	}
}

func TestDemoSaysWhyItCannotRun(t *testing.T) {
	leavesNoFiles(t)
	operate(t, 2, "give a thread's file", "demo", "missing.txt")
	operate(t, 2, "--port is 70000", "demo", "--serve", "--port", "70000")
	t.Setenv("GOFLAGS", "-no-such-flag")
	operate(t, 2, "cannot build the demo's project", "demo")
	t.Setenv("PATH", "")
	operate(t, 2, "go is not on PATH", "demo")
}
