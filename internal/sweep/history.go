package sweep

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/flaketender/flaketender/internal/git"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var errNoSubmodule = errors.New("a submodule's commit is missing")

// layer is the files that one repository, the checkout's or a submodule's, puts in a folder of the copy.
type layer struct{ folder, tree string }

// history is a scratch copy that can be moved to any commit, submodules and all.
type history struct {
	origin *workspace
	root   string
	git    *scratchGit
	// prefix is the checkout's place in the repository.
	prefix string
	// layers are what the copy holds, each before those inside it.
	layers []layer
	// unused holds the submodules that the checkout does without. They stay empty at every commit.
	unused []string
}

func (w *workspace) history(ctx context.Context) (h *history, err error) {
	h = &history{origin: w}
	if h.prefix, err = git.Ask(ctx, w.root, "rev-parse", "--show-prefix"); err != nil {
		return nil, err
	}
	if h.git, err = newScratchGit(ctx, w.root, w.temp); err != nil {
		return nil, err
	}
	if h.root, err = w.copy(ctx); err != nil {
		return nil, err
	}
	return h, h.addLayer(ctx, layer{".", w.commit + ":" + h.prefix})
}

// addLayer records the files that a layer, and those inside it, gave the checkout.
func (h *history) addLayer(ctx context.Context, l layer) error {
	if err := h.git.shareObjects(ctx, filepath.Join(h.origin.root, l.folder)); err != nil {
		return err
	}
	if err := h.run(ctx, l.folder, "read-tree", l.tree); err != nil {
		return err
	}
	// Files that the index knows to be unchanged keep their times, and so their builds.
	_ = h.run(ctx, l.folder, "update-index", "-q", "--ignore-submodules", "--refresh")
	h.layers = append(h.layers, l)
	inside, err := h.git.submodules(ctx, l)
	if err != nil {
		return err
	}
	for _, sub := range inside {
		original := filepath.Join(h.origin.root, sub.folder)
		if files, _ := os.ReadDir(original); len(files) == 0 {
			h.unused = append(h.unused, sub.folder)
			continue
		}
		// It may be at another commit than its parent records.
		sub.tree = h.git.emptyTree
		if head, err := commitOf(ctx, original, "HEAD"); err == nil && exists(filepath.Join(original, ".git")) {
			sub.tree = head
		}
		if err := h.addLayer(ctx, sub); err != nil {
			return err
		}
	}
	return nil
}

// run runs git on one layer, which has an index of its own.
func (h *history) run(ctx context.Context, folder string, args ...string) error {
	dir := filepath.Join(h.root, folder)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if actual, err := filepath.EvalSymlinks(dir); err != nil || actual != dir {
		return fmt.Errorf("the submodule %s is reached through a link; check it out in place", filepath.ToSlash(folder))
	}
	index := filepath.Join(h.git.dir, fmt.Sprintf("index-%x", sha256.Sum256([]byte(folder))))
	_, err := h.git.run(ctx, dir, []string{"GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + index}, args...)
	return err
}

// layersOf returns a layer and all that are inside it.
func (h *history) layersOf(ctx context.Context, l layer) ([]layer, error) {
	inside, err := h.git.submodules(ctx, l)
	if err != nil {
		return nil, err
	}
	layers := []layer{l}
	for _, sub := range inside {
		if slices.Contains(h.unused, sub.folder) {
			continue
		}
		if _, err := h.git.run(ctx, h.root, []string{"GIT_NO_LAZY_FETCH=1"}, "cat-file", "-e", sub.tree); err != nil {
			return nil, fmt.Errorf("%w: %s needs %s; fetch its full history, or if it is gone, run "+
				"`git submodule update --init --recursive` once on a commit that has it",
				errNoSubmodule, filepath.ToSlash(sub.folder), sub.tree)
		}
		nested, err := h.layersOf(ctx, sub)
		if err != nil {
			return nil, err
		}
		layers = append(layers, nested...)
	}
	return layers, nil
}

func (h *history) checkOut(ctx context.Context, layers []layer) error {
	for _, old := range slices.Backward(h.layers) {
		if slices.ContainsFunc(layers, func(l layer) bool { return l.folder == old.folder }) {
			continue
		}
		if err := h.run(ctx, old.folder, "read-tree", "--reset", "-u", h.git.emptyTree); err != nil {
			return err
		}
	}
	h.layers = layers
	for _, l := range layers {
		if err := h.run(ctx, l.folder, "read-tree", "--reset", "-u", l.tree); err != nil {
			return err
		}
	}
	return nil
}

// at moves the copy to a commit. It ends the use of any workspace returned before.
func (h *history) at(ctx context.Context, commit string) (*workspace, error) {
	layers, err := h.layersOf(ctx, layer{".", commit + ":" + h.prefix})
	if err == nil {
		err = h.checkOut(ctx, layers)
	}
	if err != nil {
		return nil, err
	}
	w := h.origin.sibling(h.root, commit, kit.Project{Tree: kit.DirTree(h.root), For: h.origin.project.For})
	w.scratch, w.moves = true, true
	return w, nil
}
