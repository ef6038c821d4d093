package sweep

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/git"
)

func commitOf(ctx context.Context, checkout, rev string) (string, error) {
	commit, err := git.Ask(ctx, checkout, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git finds no commit %q here; check the name, or fetch the full history", rev)
	}
	return commit, nil
}

// gitPath returns where the repository around a folder keeps one of its files.
func gitPath(ctx context.Context, folder, name string) (string, error) {
	path, err := git.Ask(ctx, folder, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	return path, err
}

// scratchGit is a git folder of the sweep's own. It reads the objects of the user's repositories, and their
// settings for filters and line ends. Whatever git writes, it writes here.
type scratchGit struct {
	dir      string
	settings []string
	// stores are the folders of objects that it reads.
	stores    []string
	emptyTree string
}

// overrides are the user's settings that would run their hooks, reach into submodules or leave files out.
var overrides = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "submodule.recurse=false", "core.sparseCheckout=false",
	"core.ignoreStat=false", "core.checkStat=default", "gc.auto=0", "maintenance.auto=false",
}

func newScratchGit(ctx context.Context, checkout, temp string) (*scratchGit, error) {
	config, err := gitPath(ctx, checkout, "config")
	if err != nil {
		return nil, err
	}
	g := &scratchGit{}
	for _, setting := range slices.Concat([]string{"include.path=" + config}, overrides) {
		g.settings = append(g.settings, "-c", setting)
	}
	hash, err := git.Ask(ctx, checkout, "rev-parse", "--show-object-format")
	if err != nil {
		return nil, err
	}
	if g.dir, err = os.MkdirTemp(temp, "git"); err != nil {
		return nil, err
	}
	sameHash := []string{"GIT_DEFAULT_HASH=" + hash}
	if _, err := git.Run(ctx, g.dir, sameHash, "init", "--bare", "--template="); err != nil {
		return nil, err
	}
	g.emptyTree, err = g.run(ctx, g.dir, nil, "hash-object", "-t", "tree", "--stdin")
	return g, err
}

func (g *scratchGit) run(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	return git.Run(ctx, dir, append(env, "GIT_DIR="+g.dir), slices.Concat(g.settings, args)...)
}

// shareObjects reads from now on the objects of the repository around a folder, and of every submodule that it has had.
func (g *scratchGit) shareObjects(ctx context.Context, folder string) error {
	objects, err := gitPath(ctx, folder, "objects")
	if err != nil {
		return err
	}
	modules, err := gitPath(ctx, folder, "modules")
	if err != nil {
		return err
	}
	// A linked worktree has submodules of its own, beside those of the main one.
	shared := filepath.Join(filepath.Dir(objects), "modules")
	g.stores = slices.Concat(g.stores, []string{objects}, storesIn(modules), storesIn(shared))
	slices.Sort(g.stores)
	g.stores = slices.Compact(g.stores)
	list := filepath.ToSlash(strings.Join(g.stores, "\n")) + "\n"
	return os.WriteFile(filepath.Join(g.dir, "objects", "info", "alternates"), []byte(list), 0o644)
}

func storesIn(modules string) (stores []string) {
	// What cannot be read holds no commit that can be used.
	_ = filepath.WalkDir(modules, func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Base(name) == "objects" && exists(filepath.Join(name, "pack")) {
			stores = append(stores, name)
			return fs.SkipDir
		}
		return nil
	})
	return stores
}

// submodules lists those of a tree that belongs in a folder, without the nested ones.
func (g *scratchGit) submodules(ctx context.Context, parent layer) ([]layer, error) {
	listing, err := g.run(ctx, g.dir, nil, "ls-tree", "-r", "-d", "-z", "--full-tree", parent.tree)
	var found []layer
	for entry := range strings.SplitSeq(listing, "\x00") {
		if rest, ok := strings.CutPrefix(entry, "160000 commit "); ok {
			commit, name, _ := strings.Cut(rest, "\t")
			found = append(found, layer{filepath.Join(parent.folder, filepath.FromSlash(name)), commit})
		}
	}
	return found, err
}
