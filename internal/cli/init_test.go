package cli_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/testenv"
)

// enterCheckout makes a git checkout with one commit on main, and changes to it.
func enterCheckout(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range []string{
		"init -q -b main", "add .", "-c user.name=t -c user.email=t@example.com commit -qm one",
	} {
		out, err := exec.CommandContext(t.Context(), testenv.Program(t, "git"), strings.Fields(args)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
	}
}

func TestInitWritesBothFilesAndOverwritesNothing(t *testing.T) {
	enterCheckout(t, map[string]string{
		"api/go.mod":    "module example.com/api\n",
		"api/a_test.go": "package api\n",
		".github/workflows/ci.yml": "on: push\njobs:\n  unit:\n    steps:\n      - run: make fixtures\n" +
			"      - run: go test ./...\n",
	})
	const workflow = "../.github/workflows/flaketender-sweep.yml"
	t.Chdir("api")
	operate(t, 2, "FLAKETENDER_SOURCE_TOKEN", "init", "--source", "https://me:token@git.example/ft.git")
	operate(t, 0, "Found go in api", "init", "--source", "https://git.example/ft.git#v1")
	if cfg, err := config.LoadFile(filepath.Join("..", config.Path)); err != nil || !cmp.Equal(cfg, config.Default()) {
		t.Errorf("the starter config gives %+v, %v", cfg, err)
	}
	operate(t, 0, "Kept .github/workflows/flaketender-sweep.yml", "init")
	if text, err := os.ReadFile(workflow); err != nil || !strings.Contains(string(text), "make fixtures") ||
		!strings.Contains(string(text), "ft.git#v1") {
		t.Errorf("the workflow: %v\n%s", err, text)
	}
}

func TestConfigCheck(t *testing.T) {
	enterCheckout(t, map[string]string{"good.yml": "dry_run: true\n", "bad.yml": "paths:\n  - runner: pytset\n"})
	operate(t, 0, "the defaults apply", "config", "check")
	operate(t, 0, `"dry_run": true`, "config", "check", "good.yml", "--json")
	operate(t, 2, `bad.yml: line 2: paths[0].runner: unknown runner "pytset"; did you mean "pytest"?`,
		"config", "check", "bad.yml")
	operate(t, 2, "does not exist", "config", "check", "none.yml")
	operate(t, 0, `"quiet_days"`, "config", "schema")
}

func TestUploadTakesTheBuildFromGit(t *testing.T) {
	enterCheckout(t, map[string]string{"out/junit.xml": "<testsuite/>", "empty.xml": ""})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		query := r.URL.Query()
		if string(body) != "<testsuite/>" || len(query.Get("commit")) < 40 || query.Get("branch") != "main" ||
			query.Get("platform") != "windows+gpu" {
			t.Errorf("got %s with %s", r.URL, body)
		}
		fmt.Fprint(w, `{"cases": 2, "passed": 2, "problems": ["one report is cut off"]}`)
	}))
	defer server.Close()
	for _, name := range []string{"GITHUB_ACTIONS", "BUILDKITE", "CIRCLECI", "GITLAB_CI", "JENKINS_URL", "JENKINS_HOME",
		"BUILD_URL", "FLAKETENDER_TOKEN"} {
		t.Setenv(name, "")
	}
	t.Setenv("FLAKETENDER_URL", server.URL)
	operate(t, 2, "flaketender token create", "upload", "out")
	t.Setenv("FLAKETENDER_TOKEN", "token")
	operate(t, 0, "Uploaded 2 cases", "upload", "out", "--job", "Windows CUDA tests")
	operate(t, 0, "one report is cut off", "upload", "**/junit.xml", "--platform", "GPU+Windows")
	operate(t, 2, "not a platform", "upload", "out", "--platform", "beos")
	operate(t, 2, "is empty", "upload", "empty.xml")
}

// gated has a test that passes only with a build tag, a flag and a variable.
var gated = map[string]string{
	"go.mod": "module m\n", "on.go": "//go:build on\n\npackage m\n\nfunc init() { on = true }\n",
	"m.go": "package m\n\nvar on bool\n",
	"m_test.go": `package m

import ("os"; "testing")

func TestOn(t *testing.T) {
	if !on || !testing.Short() || os.Getenv("Mode") != "ci" { t.Fatal("not as in CI") }
}
`,
	".github/workflows/ci.yml": "on: push\njobs:\n  unit:\n    steps:\n      - run: go test -tags on -short -v ./...\n" +
		"        env: {Mode: ci}\n",
}

func TestCIsCommandIsTheCommand(t *testing.T) {
	enterCheckout(t, gated)
	sweep := []string{"sweep", "--test", "TestOn", "--runs", "1", "--scope", "alone"}
	operate(t, 0, "1 passed", sweep...)
	operate(t, 0, "Checked: m.TestOn passed, as `Mode=ci go test . -tags=on -run '^TestOn$' -count=1 -short`",
		"init", "--check")
	operate(t, 1, "not as in CI", append(sweep, "--", "-short=false")...)

	saveFile(t, config.Path, "paths:\n  - env: {Mode: ci}\n")
	operate(t, 2, "m.TestOn did not pass", "init", "--check")
	operate(t, 0, "1 passed", append(sweep, "--", "--tags", "on", "-short")...)
	operate(t, 2, "give one of these: ci.yml/unit", "init", "--job", "none")
}

func TestAnUnapprovedRuleYieldsToTheMachine(t *testing.T) {
	for script, want := range map[string]string{
		"MODE=ci pytest --slow": "do pytest test_a.py::test_a --slow", "tox": "do pytest test_a.py::test_a |",
		"./absent/python -m pytest": "do pytest test_a.py::test_a |",
	} {
		enterCheckout(t, map[string]string{
			"test_a.py": "def test_a(): pass\n", "tox.ini": "[testenv]\ncommands = pytest {posargs}\n", "tox": "",
			"report.txt":               "test_a is flaky\n\nFAILED test_a.py::test_a - assert 0\n",
			".github/workflows/ci.yml": "on: push\njobs:\n  unit:\n    steps:\n      - run: " + script + "\n",
		})
		here, err := os.Getwd()
		if err := errors.Join(err, os.Chmod("tox", 0o755)); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", here+string(os.PathListSeparator)+os.Getenv("PATH"))
		t.Setenv("MODE", "mine")
		operate(t, 0, want, "triage", "--repo", ".", "report.txt")
	}
}
