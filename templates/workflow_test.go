package templates

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/release"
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
	found, err := testjob.Find(kit.MapTree{".github/workflows/ci.yml": string(text)}, "")
	if found.Job == nil {
		t.Fatalf("no test job in %s: %v", name, err)
	}
	return Workflow(WorkflowOptions{Found: found})
}

func TestWorkflowCopiesTheTestJob(t *testing.T) {
	for _, name := range []string{"matrix", "reusable", "locked"} {
		text := strings.Replace(workflowCopiedFrom(t, name), workflowIndent(10, installScript), "          install.sh\n", 1)
		testenv.Golden(t, filepath.Join("testdata", "workflow", name+".out.yml"), text)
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
		"locked":       workflowCopiedFrom(t, "locked"),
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

// step returns what the step printed, and whether it passed.
func (r workflowRunner) step(workflow, name string, env ...string) (string, bool) {
	r.t.Helper()
	var parsed struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run, Shell string
				Env              map[string]string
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
		options := strings.Fields(map[string]string{"bash": "-eo pipefail -c", "sh": "-e -c"}[step.Shell])
		cmd := exec.CommandContext(r.t.Context(), testenv.Program(r.t, step.Shell), append(options, step.Run)...)
		cmd.Dir = r.temp
		path := filepath.Join(r.temp, "flaketender") + string(os.PathListSeparator) + os.Getenv("PATH")
		cmd.Env = append(os.Environ(), "RUNNER_TEMP="+r.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
			"SOURCE="+step.Env["SOURCE"], "GITHUB_PATH="+filepath.Join(r.temp, "path"), "PATH="+path)
		cmd.Env = append(cmd.Env, env...)
		out, err := cmd.CombinedOutput()
		return string(out), err == nil
	}
	r.t.Fatal("no step is named " + name)
	return "", false
}

const install = "Install flaketender"

// serveRelease serves an archive, to whoever has the token, and the list of checksums.
func serveRelease(t *testing.T, program string) (source release.Source, archiveSum string) {
	t.Helper()
	for _, program := range []string{"curl", "tar", "gzip", "sha256sum"} {
		testenv.Program(t, program)
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	err := archive.WriteHeader(&tar.Header{Name: "flaketender", Mode: 0o755, Size: int64(len(program))})
	_, written := archive.Write([]byte(program))
	if err := errors.Join(err, written, archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	archiveSum = fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/checksums.txt":
			fmt.Fprintln(w, archiveSum+"  ft_linux_amd64.tar.gz")
		case r.URL.Path == "/ft_linux_amd64.tar.gz" && r.Header.Get("Authorization") == "Bearer secret":
			_, _ = w.Write(packed.Bytes())
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return release.Source(server.URL + "/ft_{os}_{arch}.{ext}"), archiveSum
}

func TestWorkflowInstallsAnArchiveAndPassesThePlanAsText(t *testing.T) {
	source, _ := serveRelease(t, "#!/bin/sh\ncp \"$3\" \"$5\"\nexit \"$CODE\"\n")
	workflow, r := Workflow(WorkflowOptions{Source: source}), workflowRunner{t, t.TempDir()}
	if out, ok := r.step(workflow, install, "TOKEN=secret"); !ok {
		t.Fatal(out)
	}
	const plan = "{\"name\": \"it's $(false) `false` %s \\n\"}"
	for code, green := range map[string]bool{"0": true, "2": false} {
		out, ok := r.step(workflow, "Sweep", "FLAKETENDER_PLAN="+plan, "CODE="+code)
		report, _ := os.ReadFile(filepath.Join(r.temp, sweep.ReportFile))
		if ok != green || string(report) != plan {
			t.Errorf("exit code %s: %s, and the plan arrived as %s", code, out, report)
		}
	}
}

func TestWorkflowInstallsOnlyWhatWasChosen(t *testing.T) {
	source, archiveSum := serveRelease(t, "ours")
	checked, err := source.Checked(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	swapped, _ := serveRelease(t, "theirs")
	// In a container the script runs in sh.
	workflow := Workflow(WorkflowOptions{Found: testjob.Found{Job: &testjob.Job{Container: "alpine"}}})
	for variable, refusal := range map[release.Source]string{
		checked: "", source + "#sha256=" + release.Source(archiveSum): "",
		swapped + checked[len(source):]: "does not match its checksum", "": release.Variable + " is not set",
	} {
		r := workflowRunner{t, t.TempDir()}
		out, ok := r.step(workflow, install, "TOKEN=secret", "SOURCE="+string(variable))
		_, err := os.Stat(filepath.Join(r.temp, "flaketender", "flaketender"))
		if wanted := refusal == ""; ok != wanted || (err == nil) != wanted || !strings.Contains(out, refusal) {
			t.Errorf("%q: %v, %s", variable, err, out)
		}
	}
}

func TestWorkflowBuildsAForkFromGitOnce(t *testing.T) {
	testenv.Program(t, "git")
	fork := t.TempDir()
	create := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-ec", `
		echo 'module example.com/flaketender' > go.mod
		echo 'package main; func main() { print("the fork") }' > main.go
		git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one && git tag v1.0.0`)
	create.Dir = fork
	if out, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	r := workflowRunner{t, t.TempDir()}
	workflow := Workflow(WorkflowOptions{Source: release.Source("file://" + fork + "#v1.0.0")})
	if out, ok := r.step(workflow, install, "TOKEN=", "GOEXPERIMENT=unheard", "GOOS=plan9"); !ok {
		t.Fatal(out)
	}
	dir, _ := os.ReadFile(filepath.Join(r.temp, "path"))
	installed := filepath.Join(strings.TrimSpace(string(dir)), "flaketender")
	if out, err := exec.CommandContext(t.Context(), installed).CombinedOutput(); string(out) != "the fork" {
		t.Errorf("the installed program printed %q: %v", out, err)
	}
	if err := errors.Join(os.RemoveAll(fork), os.RemoveAll(filepath.Join(r.temp, "flaketender-source"))); err != nil {
		t.Fatal(err)
	}
	for ref, cached := range map[string]bool{"#v1.0.0": true, "#main": false} {
		if out, ok := r.step(workflow, install, "TOKEN=", "SOURCE=file://"+fork+ref); ok != cached {
			t.Errorf("%s with only the cache: %s", ref, out)
		}
	}
}
