package templates

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testenv"
	"github.com/flaketender/flaketender/internal/testjob"
)

func workflowCopiedFrom(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "workflow", name+".in.yml"))
	if err != nil {
		t.Fatal(err)
	}
	job, _, err := testjob.Find(kit.MapTree{".github/workflows/ci.yml": string(text)})
	if job == nil {
		t.Fatalf("no test job in %s: %v", name, err)
	}
	return Workflow(WorkflowOptions{Job: job})
}

func TestWorkflowCopiesTheTestJob(t *testing.T) {
	for _, name := range []string{"matrix", "reusable"} {
		testenv.Golden(t, filepath.Join("testdata", "workflow", name+".out.yml"), workflowCopiedFrom(t, name))
	}
}

func TestWorkflowPassesActionlint(t *testing.T) {
	actionlint := testenv.Program(t, "actionlint")
	var everyRunner []runner.Use
	for _, name := range runner.Names() {
		everyRunner = append(everyRunner, runner.Use{Runner: name, Dir: "a dir: #1"})
	}
	for name, text := range map[string]string{
		"bare":         Workflow(WorkflowOptions{}),
		"every runner": Workflow(WorkflowOptions{Runners: everyRunner}),
		"git":          Workflow(WorkflowOptions{Source: "https://git.example/ft.git#v1"}),
		"archive":      Workflow(WorkflowOptions{Source: "https://files.example/ft_{os}_{arch}.{ext}"}),
		"enterprise":   Workflow(WorkflowOptions{Enterprise: true}),
		"matrix":       workflowCopiedFrom(t, "matrix"),
		"reusable":     workflowCopiedFrom(t, "reusable"),
	} {
		cmd := exec.CommandContext(t.Context(), actionlint, "-")
		if name == "enterprise" {
			// actionlint knows only github.com, which has retired the version that Enterprise Server needs.
			cmd = exec.CommandContext(t.Context(), actionlint, "-ignore", `upload-artifact@v3" action is too old`, "-")
		}
		cmd.Stdin, cmd.Dir = strings.NewReader(text), t.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

// workflowRunner runs a workflow's steps as Actions would on Linux.
type workflowRunner struct {
	t    *testing.T
	temp string
}

func (r workflowRunner) step(workflow, name string, env ...string) error {
	r.t.Helper()
	var parsed struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(workflow), &parsed); err != nil {
		r.t.Fatal(err)
	}
	for _, step := range parsed.Jobs["sweep"].Steps {
		if strings.Contains(step.Run, "${{") {
			r.t.Fatalf("an expression is pasted into a script:\n%s", step.Run)
		}
		if step.Name != name {
			continue
		}
		bash := testenv.Program(r.t, "bash")
		cmd := exec.CommandContext(r.t.Context(), bash, "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = r.temp
		path := filepath.Join(r.temp, "flaketender") + string(os.PathListSeparator) + os.Getenv("PATH")
		cmd.Env = append(os.Environ(), "RUNNER_TEMP="+r.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
			"SOURCE="+step.Env["SOURCE"], "GITHUB_PATH="+filepath.Join(r.temp, "path"), "PATH="+path)
		cmd.Env = append(cmd.Env, env...)
		out, err := cmd.CombinedOutput()
		r.t.Logf("%s: %s", name, out)
		return err
	}
	return errors.New("no step is named " + name)
}

func TestWorkflowInstallsAnArchiveAndPassesThePlanAsText(t *testing.T) {
	for _, program := range []string{"curl", "tar", "gzip"} {
		testenv.Program(t, program)
	}
	const echoPlan = "#!/bin/sh\ncp \"$3\" \"$5\"\nexit \"$CODE\"\n"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/ft_linux_amd64.tar.gz" || r.Header.Get("Authorization") != "Bearer secret" {
			http.NotFound(w, r)
			return
		}
		zipped := gzip.NewWriter(w)
		archive := tar.NewWriter(zipped)
		err := archive.WriteHeader(&tar.Header{Name: "flaketender", Mode: 0o755, Size: int64(len(echoPlan))})
		_, written := archive.Write([]byte(echoPlan))
		if err := errors.Join(err, written, archive.Close(), zipped.Close()); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	workflow, r := Workflow(WorkflowOptions{Source: server.URL + "/ft_{os}_{arch}.{ext}"}), workflowRunner{t, t.TempDir()}
	if err := r.step(workflow, "Install flaketender", "TOKEN=secret"); err != nil {
		t.Fatal(err)
	}
	const plan = "{\"name\": \"it's $(false) `false` %s \\n\"}"
	for code, green := range map[string]bool{"0": true, "2": false} {
		err := r.step(workflow, "Sweep", "FLAKETENDER_PLAN="+plan, "CODE="+code)
		report, _ := os.ReadFile(filepath.Join(r.temp, sweep.ReportFile))
		if (err == nil) != green || string(report) != plan {
			t.Errorf("exit code %s: %v, and the plan arrived as %s", code, err, report)
		}
	}
}

func TestWorkflowBuildsAForkFromGit(t *testing.T) {
	testenv.Program(t, "git")
	fork := t.TempDir()
	create := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-ec", `
		echo 'module example.com/flaketender' > go.mod
		echo 'package main; func main() { print("the fork") }' > main.go
		git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one && git tag v1`)
	create.Dir = fork
	if out, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	r := workflowRunner{t, t.TempDir()}
	workflow := Workflow(WorkflowOptions{Source: "file://" + fork + "#v1"})
	if err := r.step(workflow, "Install flaketender", "TOKEN="); err != nil {
		t.Fatal(err)
	}
	dir, _ := os.ReadFile(filepath.Join(r.temp, "path"))
	installed := filepath.Join(strings.TrimSpace(string(dir)), "flaketender")
	if out, err := exec.CommandContext(t.Context(), installed).CombinedOutput(); string(out) != "the fork" {
		t.Errorf("the installed program printed %q: %v", out, err)
	}
}
