package cli_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testenv"
)

// diceCheckout copies a Go project whose TestRoll fails when DICE_SEED is a multiple of 6, and moves into it.
func diceCheckout(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "internal/conformance/testdata/go/project")))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	return dir
}

func saveFile(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestCommandsOnACheckoutSayWhatIsWrong(t *testing.T) {
	diceCheckout(t)
	for line, says := range map[string]string{
		"sweep":                                         "--test",
		"sweep TestRoll":                                "--test",
		"sweep --test TestRol --runs 1":                 "no such test was found",
		"sweep --test TestRoll --runs 0":                "runs is 0",
		"sweep --test TestRoll --scope all":             "alone or suite",
		"sweep --test TestRoll --seed 1;ls":             "not a seed",
		"sweep --test TestRoll --seed PATH=1":           "hold SEED",
		"sweep --test TestRoll --parallel 0":            "--parallel",
		"sweep --test TestRoll --runner rake":           "there is no runner",
		"sweep --test TestRoll --repo nowhere":          "not a folder",
		"sweep --test TestRoll --plan":                  "plan",
		"sweep --plan-file nowhere":                     "--plan-file",
		"sweep --test TestRoll --under crwd":            "did you mean crowd",
		"sweep --test TestRoll --under threads":         "threads=16",
		"sweep --test TestRoll --under load --diagnose": "leave it out",
		"reproduce --test TestRol":                      "TestRol",
		"reproduce --test TestRoll --like nowhere":      "--like",
		"verify --test TestRoll":                        "--before",
		"verify --test TestRoll --before=--all":         "not a revision",
		"verify --test TestRoll --before HEAD":          "no commit",
		"bisect --test TestRoll --good=--all":           "not a revision",
		"pin --test TestRoll":                           "one --seed",
		"unpin --test TestRoll":                         "no pin",
		"quarantine --test TestRol":                     "no such test",
		"quarantine --test TestRoll --mode hide":        "skip or gate",
		"quarantine --test TestRoll --issue */evil":     "plain URL",
		"gate":             "name the reports",
		"gate nowhere.xml": "nowhere.xml",
	} {
		operate(t, 2, says, strings.Fields(line)...)
	}
}

func TestReproduceStartsFromAReport(t *testing.T) {
	diceCheckout(t)
	saveFile(t, "ci.log", "--- FAIL: TestRoll (0.00s)\n    dice_test.go:99: rolled a zero; DICE_SEED=12\nFAIL\n")
	out := operate(t, 1, "This is the reported failure.", "reproduce", "--test", "TestRoll", "--like", "ci.log",
		"--budget", "10m")
	if !strings.Contains(out, "    (DICE_SEED=12 go test . -run '^TestRoll$' -count=1 || exit 1)\n") {
		t.Error(out)
	}
}

func TestSweepPrintsTheCauseAndACommand(t *testing.T) {
	diceCheckout(t)
	out := operate(t, 1, "Cause: the seed. 12 failed 5 times", "sweep", "--test", "TestRoll", "--runs", "60", "--seed",
		"DICE_SEED=12", "--diagnose")
	if !strings.Contains(out, "Reproduce: DICE_SEED=12 go test . -run '^TestRoll$' -count=1\n") {
		t.Error(out)
	}
}

func TestGateFromAFolderInsideTheRepository(t *testing.T) {
	dir := diceCheckout(t)
	saveFile(t, "reports/go.log", "--- FAIL: TestRoll (0.00s)\nFAIL\nFAIL\texample.com/dice\t0.1s\n")
	saveFile(t, "reports/empty.xml", "")
	git := testenv.Program(t, "git")
	if err := errors.Join(exec.Command(git, "init", "-q").Run(), exec.Command(git, "add", ".").Run()); err != nil {
		t.Fatal(err)
	}
	t.Chdir("reports")
	operate(t, 1, "FAILED example.com/dice.TestRoll", "gate", "go.log")
	operate(t, 0, "wrote .github/flaketender/quarantine/", "quarantine", "--test", "TestRoll", "--mode", "gate")
	operate(t, 0, "quarantined example.com/dice.TestRoll", "gate", "--repo", dir, "go.log")
	operate(t, 2, `"ok": false`, "gate", "--json", "go.log", "empty.xml")
	operate(t, 0, "deleted", "unquarantine", "--test", "TestRoll")
	if _, err := os.Stat(filepath.Join(dir, ".github")); err == nil {
		t.Error("an empty .github was left behind")
	}
}

const (
	dicePlan = `{"format": 1, "id": "p1", "tasks": [{"issue": 7, "test": {"name": "TestRoll"}, "runs": 3, "scope": ` +
		`"alone", "replay": [{"seed": "12"}]}]}`
	diceCommit = "0123456789012345678901234567890123456789"
)

func wantDiceReport(t *testing.T, data []byte, tags int) {
	t.Helper()
	var r sweep.Report
	if err := json.Unmarshal(data, &r); err != nil || r.Plan != "p1" || r.Commit != diceCommit ||
		len(r.Platform.Tags()) != tags ||
		len(r.Results) != 1 || r.Results[0].Issue != 7 || r.Results[0].Runs != 3 || r.Results[0].FailingSeeds[0] != "12" {
		t.Errorf("%v: %s", err, data)
	}
}

func TestAPlanFileGivesAReportAndStaysGreen(t *testing.T) {
	diceCheckout(t)
	saveFile(t, "plan.json", dicePlan)
	t.Setenv("GITHUB_ACTIONS", "true")
	t.Setenv("GITHUB_SHA", diceCommit)
	t.Setenv("GITHUB_EVENT_PATH", "")
	operate(t, 2, "--output", "sweep", "--plan-file", "plan.json", "--output", "nowhere/report.json")
	operate(t, 0, "Failing seeds: 12", "sweep", "--plan-file", "plan.json", "--output", "report.json")
	data, _ := os.ReadFile("report.json")
	wantDiceReport(t, data, 0)
}

func TestOutputIsCheckedBeforeAnyTrial(t *testing.T) {
	diceCheckout(t)
	out := operate(t, 2, "--output", "sweep", "--test", "TestRoll", "--output", "nowhere/report.json")
	if strings.Contains(out, "passed") {
		t.Error(out)
	}
}

func TestSweepAsksTheServerAndUploads(t *testing.T) {
	diceCheckout(t)
	t.Setenv("GITHUB_ACTIONS", "")
	uploads := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.FormValue("platform"), "+gpu") || r.Header.Get("Authorization") != "Bearer secret" {
			t.Errorf("%s came with %v", r.URL, r.Header)
		}
		reply := dicePlan
		if r.URL.Path == "/api/results" {
			body, _ := io.ReadAll(r.Body)
			uploads <- body
			reply = `{"cases": 3, "problems": ["it is not evidence"]}`
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	}))
	defer server.Close()
	args := []string{
		"sweep", "--plan", "--server", server.URL, "--token", "secret", "--platform", "gpu", "--commit", diceCommit,
	}
	operate(t, 2, "default branch", append(args, "--fork")...)
	if out := operate(t, 0, "this sweep: it is not evidence", args...); !strings.Contains(out, "Failing seeds: 12") {
		t.Error(out)
	}
	wantDiceReport(t, <-uploads, 1)
}

func TestGateExcusesNoNamesake(t *testing.T) {
	testenv.Program(t, "git")
	root := t.TempDir()
	t.Chdir(root)
	for _, folder := range []string{"", "other/", "services/billing/", "services/shipping/"} {
		file := "tests/test_a.py"
		if strings.HasPrefix(folder, "services") {
			file = "checks/test_b.py"
		}
		saveFile(t, folder+file, "def test_x():\n    pass\n")
	}
	if out, err := exec.Command("sh", "-c", "git init -q . && git add .").CombinedOutput(); err != nil {
		t.Fatal(string(out), err)
	}
	operate(t, 0, "", "quarantine", "--mode", "gate", "--test", "services/billing/checks/test_b.py::test_x")
	t.Chdir("other")
	operate(t, 0, "", "quarantine", "--mode", "gate", "--test", "tests/test_a.py::test_x")
	for _, c := range []struct {
		in, report, module string
		exit               int
		says               string
	}{
		{".", "r.xml", "other.tests.test_a", 0, "quarantined"},
		{".", "r.xml", "tests.test_a", 1, "FAILED"},
		{"other", "r.xml", "tests.test_a", 0, "quarantined"},
		{".", "r.xml", "checks.test_b", 1, "or its namesake"},
		{".", "junit-billing.xml", "checks.test_b", 0, "quarantined"},
		{".", "services/shipping/r.xml", "checks.test_b", 1, "FAILED"},
		{"services/billing", "r.xml", "checks.test_b", 0, "quarantined"},
		{"services/shipping", "r.xml", "checks.test_b", 1, "FAILED"},
	} {
		t.Chdir(filepath.Join(root, c.in))
		saveFile(t, c.report,
			`<testsuite name="pytest"><testcase classname="`+c.module+`" name="test_x"><failure/></testcase></testsuite>`)
		operate(t, c.exit, c.says, "gate", c.report)
	}
}
