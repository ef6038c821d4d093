//go:build !windows

package sweep

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/testenv"
)

// snapshot describes everything in a folder, .git included.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(name)
		files[name] = fmt.Sprintf("%v %v %x", info.Mode(), info.ModTime(), sha256.Sum256(content))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func commitIn(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	write(t, dir, files)
	if !exists(filepath.Join(dir, ".git")) {
		gitIn(t, dir, "init", "-q", "-b", "main")
	}
	gitIn(t, dir, "add", ".")
	gitIn(t, dir, "commit", "-qm", "change")
	return gitIn(t, dir, "rev-parse", "HEAD")
}

// meddler is a test that writes to whatever repository git finds, and fails if a nested submodule says "bad".
const meddler = `package m
import ("os"; "os/exec"; "testing")
func TestA(t *testing.T) {
	for _, dir := range []string{".", "lib", "lib/deep"} {
		exec.Command("git", "-C", dir, "config", "meddled.with", "yes").Run()
	}
	if state, _ := os.ReadFile("lib/deep/state"); string(state) == "bad" { t.Fatal("bad state") }
}
`

// superproject makes app in a folder, with the submodule lib, which has the submodule deep.
// Only deep changes, and its third commit, which app's third takes in, breaks the test.
func superproject(t *testing.T, top string) (app string, commits []string) {
	t.Helper()
	app, lib, deep := filepath.Join(top, "app"), filepath.Join(top, "lib"), filepath.Join(top, "deep")
	commitIn(t, deep, map[string]string{"state": "good"})
	commitIn(t, lib, map[string]string{"notes": ""})
	gitIn(t, lib, "submodule", "add", deep, "deep")
	commitIn(t, lib, nil)
	commitIn(t, app, map[string]string{"go.mod": "module m\n", "a_test.go": meddler, ".gitignore": "tmp\n"})
	gitIn(t, app, "submodule", "add", lib, "lib")
	gitIn(t, app, "submodule", "update", "--init", "--recursive")
	commits = append(commits, commitIn(t, app, nil))
	for i, state := range []string{"fine", "bad", "bad"} {
		commitIn(t, filepath.Join(app, "lib", "deep"), map[string]string{"state": state, "notes": fmt.Sprint(i)})
		commitIn(t, filepath.Join(app, "lib"), nil)
		commits = append(commits, commitIn(t, app, nil))
	}
	return app, commits
}

func bisectUntouched(t *testing.T, top, checkout, good string) *Bisection {
	t.Helper()
	before := snapshot(t, top)
	b := execute(t, sweeperIn(checkout), bisectTask(runner.Parse("TestA", "go"), good))[0].Bisection
	after := snapshot(t, top)
	delete(before, os.TempDir())
	delete(after, os.TempDir())
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("the checkout was touched:\n%s", diff)
	}
	return b
}

func TestBisectFollowsSubmodulesAndTouchesNoGitState(t *testing.T) {
	top := t.TempDir()
	app, commits := superproject(t, top)
	write(t, app, map[string]string{"lib/staged": "work", "tmp/.keep": ""})
	gitIn(t, filepath.Join(app, "lib"), "add", "staged")
	hook := filepath.Join(top, "post-index-change")
	if err := os.WriteFile(hook, []byte("#!/bin/sh\ntouch "+top+"/hooked\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	for key, value := range map[string]string{
		"submodule.recurse": "true", "core.splitIndex": "true", "core.hooksPath": top, "core.worktree": app,
	} {
		gitIn(t, app, "config", key, value)
	}
	t.Setenv("GIT_DIR", filepath.Join(app, ".git"))
	t.Setenv("GIT_WORK_TREE", app)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(app, ".git", "index"))
	t.Setenv("TMPDIR", filepath.Join(app, "tmp"))
	if b := bisectUntouched(t, top, app, commits[0]); b.FirstBadCommit != commits[2] {
		t.Errorf("want %s: %+v", commits[2], b)
	}
}

func TestBisectInALinkedWorktreeWhoseGitFileIsALink(t *testing.T) {
	top := t.TempDir()
	app, commits := superproject(t, top)
	linked := filepath.Join(top, "linked")
	gitIn(t, app, "worktree", "add", "-q", linked)
	for _, folder := range []string{"lib", "lib/deep"} {
		gitIn(t, top, "clone", "-q", "--depth=1", "file://"+filepath.Join(app, folder), filepath.Join(linked, folder))
	}
	if err := os.Remove(filepath.Join(linked, ".git")); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(app, ".git", "worktrees", "linked"), filepath.Join(linked, ".git")); err != nil {
		t.Fatal(err)
	}
	if b := bisectUntouched(t, top, linked, commits[0]); b.FirstBadCommit != commits[2] {
		t.Errorf("want %s: %+v", commits[2], b)
	}
}

func TestBisectSaysWhenASubmodulesCommitIsMissing(t *testing.T) {
	top := t.TempDir()
	app, commits := superproject(t, top)
	clone := filepath.Join(top, "clone")
	gitIn(t, top, "clone", "-q", app, clone)
	for _, folder := range []string{"lib", "lib/deep"} {
		gitIn(t, top, "clone", "-q", "--depth=1", "file://"+filepath.Join(app, folder), filepath.Join(clone, folder))
	}
	// The commit before the first has no submodule, so it is only the search that cannot go on.
	for _, good := range []string{commits[0], commits[0] + "~1"} {
		b := bisectUntouched(t, top, clone, good)
		if b.FirstBadCommit != "" || !strings.Contains(b.Reason, "a submodule's commit is missing: lib needs") {
			t.Errorf("from %s: %+v", good, b)
		}
	}
}

func TestTheCopyHoldsWhatEachCommitHeld(t *testing.T) {
	top := t.TempDir()
	app, lib := filepath.Join(top, "app"), filepath.Join(top, "lib")
	commitIn(t, lib, map[string]string{"file": "of the submodule"})
	folder := commitIn(t, app, map[string]string{"old/file": "of the folder", "keep": ""})
	gitIn(t, app, "rm", "-qr", "old")
	gitIn(t, app, "submodule", "add", lib, "old")
	gitIn(t, app, "submodule", "add", lib, "unused")
	submodule := commitIn(t, app, nil)
	gitIn(t, app, "mv", "old", "new")
	moved := commitIn(t, app, nil)
	gitIn(t, app, "rm", "-q", "new")
	removed := commitIn(t, app, nil)
	gitIn(t, app, "submodule", "deinit", "-f", "unused")
	want := map[string]string{
		folder: "old of the folder", submodule: "old of the submodule", moved: "new of the submodule",
	}

	w, err := Sweeper{Checkout: app}.open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer removeAll(w.temp)
	h, err := w.history(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, commit := range []string{submodule, folder, moved, submodule, removed, folder, submodule, moved, removed} {
		if _, err := h.at(t.Context(), commit); err != nil {
			t.Fatal(err)
		}
		var held []string
		for _, name := range []string{"old", "new", "unused"} {
			if content, err := os.ReadFile(filepath.Join(h.root, name, "file")); err == nil {
				held = append(held, name, string(content))
			}
		}
		if got := strings.Join(held, " "); got != want[commit] {
			t.Errorf("got %q, want %q", got, want[commit])
		}
	}
}

func TestUndoingASkipNeverWritesThroughALink(t *testing.T) {
	testenv.Program(t, "go")
	const skipped = "package m\nimport \"testing\"\nfunc TestA(t *testing.T) {\n\tt.Skip(\"flaky\")\n}\n"
	for target, passes := range map[string]int{"m/source.txt": 1, "alias/source.txt": 1, "outside.txt": 0} {
		top := t.TempDir()
		write(t, top, map[string]string{"m/go.mod": "module m\n", "m/source.txt": skipped, "outside.txt": skipped})
		for link, to := range map[string]string{"alias": "m", "m/a_test.go": target} {
			if err := os.Symlink(filepath.Join(top, to), filepath.Join(top, link)); err != nil {
				t.Fatal(err)
			}
		}
		before := snapshot(t, top)
		r := execute(t, sweeperIn(filepath.Join(top, "m")), goTask("TestA", 1))[0]
		if r.Passed != passes || passes == 0 && !strings.Contains(r.Stopped, "leads outside") {
			t.Errorf("%s: %s", target, brief(r))
		}
		if diff := cmp.Diff(before, snapshot(t, top)); diff != "" {
			t.Errorf("%s:\n%s", target, diff)
		}
	}
}
