package gather

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	headValue store.Value[head] = "head"
	// headMaxAge bounds how long a missed push leaves the bot on an old commit.
	headMaxAge = time.Hour
	// readsPerSearch bounds the API calls of one search for a test.
	readsPerSearch = 30
	// maxSourceFile is larger than any hand-written test file.
	maxSourceFile = 4 << 20
)

type head struct {
	Commit string    `json:"commit"`
	At     time.Time `json:"at"`
}

// Head returns the commit at the tip of the default branch, or "" for an empty repository.
func (r Reader) Head(ctx context.Context) (string, error) {
	if known, err := headValue.Get(ctx, r.Store, r.ID); err != nil || r.Now().Sub(known.At) < headMaxAge {
		return known.Commit, err
	}
	commit, err := r.GitHub.Head(ctx, r.DefaultBranch)
	if err != nil {
		return "", github.UnlessAbsent(err)
	}
	return commit, headValue.Set(ctx, r.Store, r.ID, head{commit, r.Now()})
}

// ForgetHead is for when the default branch may have moved.
func (r Reader) ForgetHead(ctx context.Context) error { return headValue.Delete(ctx, r.Store, r.ID) }

// listing is the files of one commit.
type listing struct {
	paths     []string
	files     map[string]github.TreeFile
	truncated bool
}

// source is one commit, read through the API. The zero value has no files.
type source struct {
	listing
	commit string
	fetch  func(github.TreeFile) (content []byte, cached bool, err error)
}

// source returns the default branch.
func (r Reader) source(ctx context.Context) (source, error) {
	commit, err := r.Head(ctx)
	if err != nil || commit == "" {
		return source{}, err
	}
	return r.sourceAt(ctx, commit)
}

func (r Reader) sourceAt(ctx context.Context, commit string) (source, error) {
	l, cached := r.trees.Get(cacheKey{r.ID, commit})
	if !cached {
		tree, err := r.GitHub.Tree(ctx, commit)
		if err != nil {
			return source{}, err
		}
		l = &listing{files: make(map[string]github.TreeFile, len(tree.Files)), truncated: tree.Truncated}
		for _, file := range tree.Files {
			if file.Mode != github.ModeSymlink {
				l.files[file.Path] = file
			}
		}
		l.paths = slices.Sorted(maps.Keys(l.files))
		r.trees.Add(cacheKey{r.ID, commit}, l)
	}
	return source{*l, commit, func(file github.TreeFile) ([]byte, bool, error) { return r.blob(ctx, commit, file) }}, nil
}

func (r Reader) blob(ctx context.Context, commit string, file github.TreeFile) (_ []byte, cached bool, _ error) {
	if file.SHA == "" {
		content, err := r.GitHub.File(ctx, file.Path, commit)
		return content, false, err
	}
	key := cacheKey{r.ID, file.SHA}
	if content, cached := r.blobs.Get(key); cached {
		return content, true, nil
	}
	content, err := r.GitHub.Blob(ctx, file.SHA)
	if err == nil && len(content) <= maxCachedBlob {
		r.blobs.Add(key, content)
	}
	return content, false, err
}

// search gives use a tree with a fresh allowance of reads. Runners may pass
// over a failed read, so it returns the first: what use found is then a guess.
func (s source) search(use func(*tree)) error {
	t := &tree{source: s, read: map[string]string{}}
	use(t)
	return t.failure
}

// tree is a kit.Tree for one search.
type tree struct {
	source
	// reads counts the API calls, and extra is how many it may make beyond readsPerSearch.
	reads, extra int
	// read maps each path that was asked for to its blob, or to "" if it is not there.
	read    map[string]string
	failure error
}

func (t *tree) Files() ([]string, error) { return t.paths, nil }

func (t *tree) Read(path string) ([]byte, error) {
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
	case t.reads >= readsPerSearch+t.extra && !again:
		return nil, fmt.Errorf("%w: the search read %d files", kit.ErrLookup, t.reads)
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

// SourceChanged returns the issues whose tests' files have changed since they were read.
func (r Reader) SourceChanged(ctx context.Context) ([]int, error) {
	watches, err := r.Store.Watches(ctx, r.ID, issue.WatchFile)
	if err != nil || len(watches) == 0 {
		return nil, err
	}
	src, err := r.source(ctx)
	if src.commit == "" {
		return nil, err
	}
	outdated := func(w issue.Watch) bool { return w.Outdated(src.files[w.Value].SHA, src.commit, r.Now()) }
	return issue.Numbers(list.Filter(watches, outdated)), nil
}
