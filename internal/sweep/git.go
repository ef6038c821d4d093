package sweep

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, lastWords(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

func commitOf(ctx context.Context, checkout, rev string) (string, error) {
	commit, err := git(ctx, checkout, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git finds no commit %q here; check the name, or fetch the full history", rev)
	}
	return commit, nil
}

func tracked(ctx context.Context, folder string) bool {
	_, err := git(ctx, folder, nil, "ls-files", "--error-unmatch", ".")
	return err == nil
}

// history is a scratch copy that can be moved to any commit. It has an index of
// its own, so the checkout's HEAD, index and files are never touched.
type history struct {
	origin *workspace
	root   string
	env    []string
	// folder is the checkout's place in the repository.
	folder string
}

func (w *workspace) history(ctx context.Context) (*history, error) {
	place, err := git(ctx, w.root, nil, "rev-parse", "--absolute-git-dir", "--show-prefix")
	if err != nil {
		return nil, err
	}
	gitDir, folder, _ := strings.Cut(place, "\n")
	root, err := w.copy(ctx)
	if err != nil {
		return nil, err
	}
	index := filepath.Join(filepath.Dir(root), ".flaketender-index")
	h := &history{w, root, []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + root, "GIT_INDEX_FILE=" + index}, folder}
	if _, err := git(ctx, root, h.env, "read-tree", "HEAD:"+folder); err != nil {
		return nil, err
	}
	// Files that the index knows to be unchanged keep their times, and so their builds.
	_, _ = git(ctx, root, h.env, "update-index", "-q", "--refresh")
	return h, nil
}

// at moves the copy to a commit. It ends the use of any workspace returned before.
func (h *history) at(ctx context.Context, commit string) (*workspace, error) {
	if _, err := git(ctx, h.root, h.env, "read-tree", "--reset", "-u", commit+":"+h.folder); err != nil {
		return nil, err
	}
	w := newWorkspace(h.root, h.origin.temp, commit, kit.Project{Tree: kit.DirTree(h.root), For: h.origin.project.For})
	w.scratch = true
	// Python would import a package installed from the checkout, and it trusts its
	// cache if a file's size and second are unchanged, as they can be between two commits.
	imports := append([]string{h.root, filepath.Join(h.root, "src")}, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
	w.env = []string{"PYTHONPATH=" + strings.Join(imports, string(filepath.ListSeparator)), "PYTHONDONTWRITEBYTECODE=1"}
	return w, nil
}
