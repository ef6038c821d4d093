package kit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/flaketender/flaketender/internal/git"
)

// MapTree is a Tree in memory, from path to content.
type MapTree map[string]string

// Files lists the paths.
func (m MapTree) Files() ([]string, error) { return slices.Sorted(maps.Keys(m)), nil }

// Read returns one file.
func (m MapTree) Read(path string) ([]byte, error) {
	content, ok := m[path]
	if !ok {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return []byte(content), nil
}

type dirTree struct {
	root  string
	files func() ([]string, error)
}

// DirTree is the checkout in a folder. It lists, once, what git tracks or
// would track, or without git all but installed packages and caches.
func DirTree(root string) Tree {
	return dirTree{root, sync.OnceValues(func() ([]string, error) {
		files := gitFiles(root)
		if len(files) == 0 {
			var err error
			if files, err = walkFiles(root); err != nil {
				return nil, fmt.Errorf("%w: %w", ErrLookup, err)
			}
		}
		slices.Sort(files)
		return slices.Compact(files), nil
	})}
}

func (d dirTree) Files() ([]string, error) { return d.files() }

func (d dirTree) Read(path string) ([]byte, error) {
	missing := fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	if !filepath.IsLocal(filepath.FromSlash(path)) {
		return nil, missing
	}
	content, err := os.ReadFile(filepath.Join(d.root, filepath.FromSlash(path)))
	switch {
	case err == nil:
		return content, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.EISDIR):
		return nil, missing
	}
	return nil, fmt.Errorf("%w: %w", ErrLookup, err)
}

// Installed reports whether a folder of this name holds installed packages or caches.
func Installed(name string) bool { return slices.Contains(installedFolders, name) }

var installedFolders = []string{
	".git", ".hg", "node_modules", "__pycache__", ".venv", "venv", ".tox", ".nox", "site-packages",
	".pytest_cache", ".mypy_cache", ".hypothesis", ".gradle", "_build", "CMakeFiles",
}

func gitFiles(root string) []string {
	out, err := git.Ask(context.Background(), root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil
	}
	var files []string
	for name := range strings.SplitSeq(out, "\x00") {
		if name == "" || slices.ContainsFunc(strings.Split(name, "/"), Installed) {
			continue
		}
		// The index also lists deleted files and submodules.
		if info, err := os.Lstat(filepath.Join(root, name)); err == nil && !info.IsDir() {
			files = append(files, name)
		}
	}
	return files
}

func walkFiles(root string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == ".":
			return err
		case err != nil, entry.IsDir() && Installed(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && !Installed(entry.Name()):
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

type overlay struct {
	base    Tree
	changes []Change
}

// Overlay is base as it would be after the changes.
func Overlay(base Tree, changes []Change) Tree { return overlay{base, changes} }

func (o overlay) Files() ([]string, error) {
	files, err := o.base.Files()
	files = slices.Clone(files)
	for _, c := range o.changes {
		switch i, found := slices.BinarySearch(files, c.Path); {
		case found && c.Content == nil:
			files = slices.Delete(files, i, i+1)
		case !found && c.Content != nil:
			files = slices.Insert(files, i, c.Path)
		}
	}
	return files, err
}

func (o overlay) Read(path string) ([]byte, error) {
	for _, c := range slices.Backward(o.changes) {
		switch {
		case c.Path != path:
		case c.Content == nil:
			return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
		default:
			return c.Content, nil
		}
	}
	return o.base.Read(path)
}

// ReadsAreFree is true of the trees that cost no API call.
func ReadsAreFree(tree Tree) bool {
	free, ok := tree.(interface{ readsAreFree() bool })
	return ok && free.readsAreFree()
}

func (MapTree) readsAreFree() bool { return true }

func (dirTree) readsAreFree() bool { return true }

func (*survey) readsAreFree() bool { return true }

func (o overlay) readsAreFree() bool { return ReadsAreFree(o.base) }
