package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
)

const failingGoLog = "--- FAIL: TestA (0.00s)\n    a_test.go:3: <lost> with A_SEED=7\n--- PASS: TestB (0.00s)\nFAIL\n" +
	"FAIL\texample.org/a\t0.1s\n"

func runResults(stdin string, args ...string) (code int, stdout, stderr string) {
	var out, problems strings.Builder
	code = Main(nil, append([]string{"results"}, args...), strings.NewReader(stdin), &out, &problems)
	return code, out.String(), problems.String()
}

func TestResultsSummary(t *testing.T) {
	const want = "FAILED example.org/a.TestA (assertion, seed 7)\n       <lost> with A_SEED=7\n" +
		"2 cases: 1 passed, 1 failed, 0 skipped, 0 flaky\n"
	if code, got, stderr := runResults(failingGoLog, "-"); code != 0 || got != want {
		t.Errorf("exit %d: %s%s", code, got, stderr)
	}
}

func TestResultsJSONIsWholeWhenAFileIsNot(t *testing.T) {
	cut := filepath.Join(t.TempDir(), "cut.xml")
	if err := os.WriteFile(cut, []byte(`<testsuite><testcase name="c"/><testca`), 0o600); err != nil {
		t.Fatal(err)
	}
	code, stdout, stderr := runResults(failingGoLog, "--json", "-", cut)
	var got struct {
		resultTotals
		Runs []flake.Run
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil {
		t.Fatal(err, stdout)
	}
	if code != exitError || !strings.Contains(stderr, "cut.xml: the report is cut off") ||
		got.Cases != 3 || got.Failed != 1 || len(got.Runs) != 3 || got.Complete || len(got.Problems) != 1 {
		t.Errorf("exit %d: %s%s", code, stdout, stderr)
	}
}

func TestResultsRefusals(t *testing.T) {
	if code, _, stderr := runResults("", "-"); code != exitError || !strings.Contains(stderr, "is empty") {
		t.Errorf("exit %d: %s", code, stderr)
	}
	for want, args := range map[string][]string{
		"name a report": nil, "check the path": {"missing.xml"}, "is a folder": {"."}, "use one of": {"--runner", "tap", "-"},
		"names no test": {"-"},
	} {
		if code, _, stderr := runResults("hello", args...); code != exitError || !strings.Contains(stderr, want) {
			t.Errorf("%q: exit %d: %s", args, code, stderr)
		}
	}
}
