package bot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	headValue = "head"
	// headMaxAge bounds how long a missed push leaves the bot on an old commit.
	headMaxAge = time.Hour
	// readsPerTest bounds the API calls of one search for a test.
	readsPerTest = 30
	// maxSourceFile is larger than any hand-written test file.
	maxSourceFile = 4 << 20
)

// head returns the commit at the tip of the default branch, or "" for an empty repository.
func (r *repository) head(ctx context.Context) (string, error) {
	var known struct {
		Commit string    `json:"commit"`
		At     time.Time `json:"at"`
	}
	if err := r.store.Value(ctx, r.ID, headValue, &known); err != nil || r.now().Sub(known.At) < headMaxAge {
		return known.Commit, err
	}
	commit, err := r.gh.Head(ctx, r.DefaultBranch)
	if err != nil {
		return "", unlessAbsent(err)
	}
	known.Commit, known.At = commit, r.now()
	return commit, r.store.SetValue(ctx, r.ID, headValue, known)
}

func (r *repository) forgetHead(ctx context.Context) error {
	return r.store.DeleteValue(ctx, r.ID, headValue)
}

// listing is the files of one commit.
type listing struct {
	paths     []string
	files     map[string]github.TreeFile
	truncated bool
}

func (r *repository) listing(ctx context.Context, commit string) (*listing, error) {
	key := cacheKey{r.ID, commit}
	if cached, ok := r.caches.trees.Get(key); ok {
		return cached, nil
	}
	tree, err := r.gh.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	l := &listing{files: make(map[string]github.TreeFile, len(tree.Files)), truncated: tree.Truncated}
	for _, file := range tree.Files {
		if file.Mode != github.ModeSymlink {
			l.files[file.Path] = file
		}
	}
	l.paths = slices.Sorted(maps.Keys(l.files))
	r.caches.trees.Add(key, l)
	return l, nil
}

// remoteTree is a kit.Tree over the API, for one search.
type remoteTree struct {
	*listing
	fetch func(github.TreeFile) (content []byte, cached bool, err error)
	reads int
	// read maps each path that was asked for to its blob, or to "" if it is not there.
	read map[string]string
	// failure is the first API error. Runners may pass over one, so callers check it.
	failure error
}

// tree returns the default branch and its commit. It is nil for an empty repository.
func (r *repository) tree(ctx context.Context) (*remoteTree, string, error) {
	commit, err := r.head(ctx)
	if err != nil || commit == "" {
		return nil, "", err
	}
	tree, err := r.treeAt(ctx, commit)
	return tree, commit, err
}

func (r *repository) treeAt(ctx context.Context, commit string) (*remoteTree, error) {
	l, err := r.listing(ctx, commit)
	if err != nil {
		return nil, err
	}
	return &remoteTree{listing: l, read: map[string]string{}, fetch: func(file github.TreeFile) ([]byte, bool, error) {
		if file.SHA == "" {
			content, err := r.gh.File(ctx, file.Path, commit)
			return content, false, err
		}
		key := cacheKey{r.ID, file.SHA}
		if content, ok := r.caches.blobs.Get(key); ok {
			return content, true, nil
		}
		content, err := r.gh.Blob(ctx, file.SHA)
		if err == nil && len(content) <= maxCachedBlob {
			r.caches.blobs.Add(key, content)
		}
		return content, false, err
	}}, nil
}

func (t *remoteTree) Files() ([]string, error) { return t.paths, nil }

func (t *remoteTree) Read(path string) ([]byte, error) {
	file, listed := t.files[path]
	file.Path = path
	_, again := t.read[path]
	switch {
	case !listed && !t.truncated:
		t.read[path] = ""
		return nil, fs.ErrNotExist
	case t.failure != nil:
		return nil, fmt.Errorf("%w: %w", kit.ErrLookup, t.failure)
	case file.Size > maxSourceFile:
		return nil, fmt.Errorf("%w: %s is too large", kit.ErrLookup, path)
	case t.reads >= readsPerTest && !again:
		return nil, fmt.Errorf("%w: the search read %d files", kit.ErrLookup, readsPerTest)
	}
	content, cached, err := t.fetch(file)
	if !cached {
		t.reads++
	}
	if !listed && errors.Is(err, github.ErrNotFound) {
		return nil, fs.ErrNotExist
	}
	if err != nil {
		t.failure = err
		return nil, fmt.Errorf("%w: %w", kit.ErrLookup, err)
	}
	t.read[path] = file.SHA
	return content, nil
}

// project joins a tree, which may be nil, with the config.
func (r *repository) project(tree *remoteTree) kit.Project {
	if tree == nil {
		return r.cfg.Project(nil)
	}
	return r.cfg.Project(tree)
}

// anyFile is watched, with the date as its detail, for a test that was not found: a push has it looked for again, daily at most.
const anyFile = ""

// followSource enqueues the issues whose tests' files have changed.
func (r *repository) followSource(ctx context.Context) error {
	watches, err := r.store.Watches(ctx, r.ID, store.WatchFile)
	if err != nil || len(watches) == 0 {
		return err
	}
	tree, commit, err := r.tree(ctx)
	if tree == nil {
		return err
	}
	today := r.now().UTC().Format(time.DateOnly)
	changed := filter(watches, func(w store.Watch) bool {
		if w.Value == anyFile {
			return w.Detail[:len(today)] != today && w.Detail[len(today):] != commit
		}
		return tree.files[w.Value].SHA != w.Detail
	})
	return r.store.Enqueue(ctx, r.jobs(jobIssue, issuesOf(changed))...)
}
