package js_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

// workspace is a copy of testdata/sharing, which has a package for each runner. A test there fails if and only if
// its name has "flaky" in it, or it holds one that does.
type workspace struct {
	*testing.T
	dir  string
	tree kit.MapTree
}

func newWorkspace(t *testing.T) *workspace {
	tools := filepath.Join(testenv.Variable(t, "FLAKETENDER_TOOLS"), "node")
	t.Setenv("PATH", filepath.Join(tools, "runtime/bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("npm_config_offline", "true")
	w := &workspace{t, t.TempDir(), kit.MapTree{}}
	w.must(os.Symlink(filepath.Join(tools, "node_modules"), filepath.Join(w.dir, "node_modules")))
	files := os.DirFS("testdata/sharing")
	w.must(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		w.change([]kit.Change{{Path: name, Content: content}}, err)
		return nil
	}))
	return w
}

func (w *workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) project() kit.Project { return kit.Project{Tree: w.tree} }

func (w *workspace) change(changes []kit.Change, err error) {
	w.Helper()
	w.must(err)
	w.tree = apply(w.tree, changes)
	for _, change := range changes {
		file := filepath.Join(w.dir, change.Path)
		w.must(os.MkdirAll(filepath.Dir(file), 0o755))
		w.must(os.WriteFile(file, change.Content, 0o644))
	}
}

func (w *workspace) start(c kit.Command) (string, error) {
	cmd := exec.CommandContext(w.Context(), c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = filepath.Join(w.dir, c.Dir), append(os.Environ(), c.Env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// run does what a sweep would, and reports whether the runner succeeded.
func (w *workspace) run(spec kit.Spec) (runs []flake.Run, output string, ok bool) {
	spec.Scratch = w.TempDir()
	c, err := runner.Command(w.project(), spec)
	w.must(err)
	for name, content := range c.Files {
		w.must(os.WriteFile(filepath.Join(spec.Scratch, name), []byte(content), 0o644))
	}
	output, failure := w.start(c)
	report, err := os.ReadFile(filepath.Join(spec.Scratch, c.Reports))
	if err != nil {
		w.Fatalf("%q left no report:\n%s", c.Args, output)
	}
	_, err = runner.Read(strings.NewReader(string(report)), spec.Test.Runner, func(run flake.Run) {
		runs = append(runs, run)
	})
	w.must(err)
	return runs, output, failure == nil
}

func isFlaky(run flake.Run) bool {
	return strings.Contains(strings.Join(kit.Titles(run.Test), " "), "flaky")
}

// quarantineAll skips a runner's flaky tests by the ids that it gave them, and sees the others pass.
func (w *workspace) quarantineAll(name string, want int) (skipped []flake.Test) {
	whole := kit.Spec{Test: flake.Test{Runner: name, File: name + "/x.js"}, Scope: flake.Suite, Whole: true}
	before, output, _ := w.run(whole)
	for _, run := range slices.DeleteFunc(slices.Clone(before), func(run flake.Run) bool { return !isFlaky(run) }) {
		test, err := runner.Resolve(w.only(name), run.Test)
		if err != nil || run.Outcome != flake.Failed {
			w.Fatalf("%s %s: %v\n%s", run.Outcome, run.Test.ID, err, output)
		}
		if again, err := runner.Find(w.only(name), test.ID, ""); err != nil || again.ID != test.ID || again.Runner != name {
			w.Errorf("%s came back as %+v, %v", test.ID, again, err)
		}
		issue := kit.Note{IssueURL: "https://github.com/some-organisation/some-project/issues/12345"}
		w.change(runner.Quarantine(w.project(), test, runner.ModeSkip, issue))
		skipped = append(skipped, test)
	}
	after, output, ok := w.run(whole)
	if !ok || len(after) != len(before) || len(skipped) != want {
		w.Errorf("%s: %d skipped, and %d of %d reported:\n%s", name, len(skipped), len(after), len(before), output)
	}
	for _, run := range after {
		if isFlaky(run) && run.Outcome != flake.Skipped || !isFlaky(run) && run.Outcome != flake.Passed {
			w.Errorf("%s: %s %s", name, run.Outcome, run.Test.ID)
		}
	}
	return skipped
}

// only is the project with one runner's package.
func (w *workspace) only(name string) kit.Project {
	tree := maps.Clone(w.tree)
	maps.DeleteFunc(tree, func(file, _ string) bool { return !strings.HasPrefix(file, name+"/") })
	return kit.Project{Tree: tree}
}

// failsAgain undoes one test's marks as a sweep does, and runs it alone.
func (w *workspace) failsAgain(test flake.Test) {
	w.change(runner.Lift(w.project(), test, flake.Quarantine))
	runs, output, _ := w.run(kit.Spec{Test: test, Scope: flake.Alone})
	failed := func(run flake.Run) bool { return run.Outcome == flake.Failed && flake.Same(run.Test, test) }
	if !slices.ContainsFunc(runs, failed) {
		w.Errorf("%s did not fail once lifted:\n%s", test.ID, output)
	}
}

func TestAnyTestIsSkippedAloneForReal(t *testing.T) {
	w := newWorkspace(t)
	original := w.tree
	flaky := map[string]int{"jest": 11, "vitest": 11, "mocha": 3, "jasmine": 2, "playwright": 2, "node": 8}
	skipped := map[string][]flake.Test{}
	for _, name := range slices.Sorted(maps.Keys(flaky)) {
		skipped[name] = w.quarantineAll(name, flaky[name])
	}
	for _, check := range []string{"prettier --check .", "eslint --max-warnings 0 .", "tsc"} {
		if output, err := w.start(kit.Command{Args: strings.Fields("node_modules/.bin/" + check)}); err != nil {
			t.Errorf("%s: %v\n%s", check, err, output)
		}
	}
	for _, tests := range skipped {
		last := len(tests) - 1
		w.failsAgain(tests[last])
		for _, test := range tests[:last] {
			w.change(runner.Lift(w.project(), test, flake.Quarantine))
		}
	}
	for file, text := range w.tree {
		if text != original[file] {
			t.Errorf("%s was left as\n%s", file, text)
		}
	}
}
