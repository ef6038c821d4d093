package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/cli"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

// description is a case.yml. Commands are run by sh in a copy of the folder "project".
type description struct {
	Runner  string `json:"runner"`
	Wrapper string `json:"wrapper"`

	// Needs lists programs. OnlyGo is true if nothing from .ci/install is needed.
	Needs  []string `json:"needs"`
	OnlyGo bool     `json:"only_go"`
	// Path holds folders to put first on PATH, Env variables, and Links symbolic
	// links to make in the project. All three may use $FLAKETENDER_TOOLS.
	Path  []string          `json:"path"`
	Env   map[string]string `json:"env"`
	Links map[string]string `json:"links"`
	// Setup is run once.
	Setup string `json:"setup"`

	// CI runs every test as a build would, under {seed}. Its output, or else the
	// file Report, must name the tests that pass.
	CI     string `json:"ci"`
	Report string `json:"report"`
	// Unseeded runs them with no seed given. It is for runners whose command line beats a pin.
	Unseeded string `json:"unseeded"`

	// Test is the flaky test as a person might type it, and Name its innermost name.
	Test string `json:"test"`
	Name string `json:"name"`
	// Message is part of its failure's text.
	Message string `json:"message"`
	// Other is the name of a test that always passes, best one that starts like Name.
	Other string `json:"other"`
	// Missing is an id in the runner's notation that matches no test.
	Missing string `json:"missing"`

	// The test always fails under BadSeed and passes under GoodSeed. SeedBy is
	// the variable that sets them, if the runner's own flag does not.
	BadSeed  string `json:"bad_seed"`
	GoodSeed string `json:"good_seed"`
	SeedBy   string `json:"seed_by"`
	// SeedUnlogged is true where the log does not show the seed, so that a person has to say it.
	SeedUnlogged bool `json:"seed_unlogged"`
	// Scope is where it fails: alone or suite.
	Scope string `json:"scope"`
	// NoPin is true where `pin` must refuse.
	NoPin bool `json:"no_pin"`

	Gate gateCase `json:"gate"`
}

func descriptions(t *testing.T) map[string]description {
	t.Helper()
	files, err := filepath.Glob("testdata/*/case.yml")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases: ", err)
	}
	all := map[string]description{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		var d description
		if err := errors.Join(err, yaml.UnmarshalWithOptions(data, &d, yaml.Strict())); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, required := range []string{
			d.Runner, d.CI, d.Test, d.Name, d.Message, d.Other, d.Missing, d.BadSeed, d.GoodSeed, d.Scope,
		} {
			if required == "" {
				t.Fatalf("%s lacks a field: %+v", file, d)
			}
		}
		all[filepath.Base(filepath.Dir(file))] = d
	}
	return all
}

// asCLI makes the test binary act as flaketender, so that each case has an environment of its own.
const asCLI = "FLAKETENDER_CONFORMANCE_CLI"

func TestMain(m *testing.M) {
	if os.Getenv(asCLI) != "" {
		os.Exit(cli.Main(nil, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// project is a case's copy on disk.
type project struct {
	description
	t           *testing.T
	source, dir string
	env         []string
	// otherID is the other test's id in the last build.
	otherID string
	// thread reports the flaky test, with its log.
	thread string
	// tree is listed once for the many logs that are judged against it.
	tree kit.Tree
}

func newProject(t *testing.T, name string, d description, overlays ...string) *project {
	t.Helper()
	testenv.Program(t, "sh")
	if !d.OnlyGo {
		testenv.Variable(t, "FLAKETENDER_TOOLS")
	}
	p := &project{
		description: d, t: t, source: filepath.Join("testdata", name, "project"), dir: filepath.Join(t.TempDir(), name),
	}
	p.must(os.CopyFS(p.dir, os.DirFS(p.source)))
	for _, folder := range overlays {
		p.overlay(filepath.Join("testdata", name, folder))
	}
	p.env = append(os.Environ(), "PATH="+os.ExpandEnv(strings.Join(append(d.Path, "$PATH"), string(os.PathListSeparator))))
	for name, value := range d.Env {
		p.env = append(p.env, name+"="+os.ExpandEnv(value))
	}
	for _, program := range d.Needs {
		if _, code := p.shell("command -v " + program); code != 0 {
			testenv.Missing(t, program)
		}
	}
	for name, target := range d.Links {
		if _, err := os.Stat(os.ExpandEnv(target)); err != nil {
			testenv.Missing(t, target)
		}
		p.must(os.Symlink(os.ExpandEnv(target), filepath.Join(p.dir, name)))
	}
	if output, code := p.shell(d.Setup); code != 0 {
		t.Fatalf("setup gave %d:\n%s", code, output)
	}
	return p
}

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) run(cmd *exec.Cmd) int {
	p.t.Helper()
	cmd.Dir, cmd.Env = p.dir, append(cmd.Env, p.env...)
	cmd.Env = append(cmd.Env, "PWD="+p.dir)
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		p.must(err)
	}
	return cmd.ProcessState.ExitCode()
}

func (p *project) shell(line string) (output string, code int) {
	p.t.Helper()
	var out bytes.Buffer
	cmd := exec.CommandContext(p.t.Context(), "sh", "-c", line)
	cmd.Stdout, cmd.Stderr = &out, &out
	code = p.run(cmd)
	return out.String(), code
}

// flaketender runs a command that must give an exit code, and reads its JSON into result unless that is nil.
func (p *project) flaketender(want int, stdin string, result any, args ...string) (stderr string) {
	p.t.Helper()
	self, err := os.Executable()
	p.must(err)
	var out, problems bytes.Buffer
	cmd := exec.CommandContext(p.t.Context(), self, append([]string{"--json"}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = []string{asCLI + "=1"}, strings.NewReader(stdin), &out, &problems
	if code := p.run(cmd); code != want {
		p.t.Fatalf("flaketender %q gave %d, want %d:\n%s%s%s", args, code, want, &problems, &out, stdin)
	}
	if result != nil {
		if err := json.Unmarshal(out.Bytes(), result); err != nil {
			p.t.Fatalf("flaketender %q: %v:\n%s%s", args, err, &problems, &out)
		}
	}
	return problems.String()
}

// snapshot returns the present content of the files that the case came with.
func (p *project) snapshot() map[string]string {
	p.t.Helper()
	files := map[string]string{}
	p.must(fs.WalkDir(os.DirFS(p.source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(p.dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}
