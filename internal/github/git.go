package github

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

var errUnrelated = errors.New("the commits have no common ancestor")

// Head returns the commit at the tip of a branch. An empty repository gives ErrNotFound.
func (r *Repo) Head(ctx context.Context, branch string) (string, error) {
	var ref gh.Reference
	_, err := r.s.get(ctx, r.path("git/ref/heads/"+segments(branch)), &ref)
	return ref.GetObject().GetSHA(), err
}

// Modes of files in a Tree.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	ModeSymlink    = "120000"
)

// Tree lists a commit's files.
type Tree struct {
	Files     []TreeFile
	Truncated bool // GitHub stops at 100,000 entries, so an unlisted file may exist
}

// TreeFile is a file or symbolic link.
type TreeFile struct {
	Path, SHA, Mode string
	Size            int
}

// Tree lists the files of a commit, without folders and submodules.
func (r *Repo) Tree(ctx context.Context, commit string) (Tree, error) {
	tree, _, err := r.s.api.Git.GetTree(ctx, r.owner, r.name, segment(commit), true)
	if err != nil {
		return Tree{}, err
	}
	files := make([]TreeFile, 0, len(tree.Entries))
	for _, e := range tree.Entries {
		if e.GetType() == "blob" {
			files = append(files, TreeFile{e.GetPath(), e.GetSHA(), e.GetMode(), e.GetSize()})
		}
	}
	return Tree{files, tree.GetTruncated()}, nil
}

// Blob reads a file by its SHA.
func (r *Repo) Blob(ctx context.Context, sha string) ([]byte, error) {
	blob, _, err := r.s.api.Git.GetBlob(ctx, r.owner, r.name, segment(sha))
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(blob.GetContent())
}

// File reads a file at a branch or commit; "" means the default branch. A
// folder gives ErrNotFound.
func (r *Repo) File(ctx context.Context, path, ref string) ([]byte, error) {
	address := r.path("contents/" + segments(strings.Trim(path, "/")))
	if ref != "" {
		address += "?ref=" + url.QueryEscape(ref)
	}
	var file fileOrFolder
	if _, err := r.s.get(ctx, address, &file); err != nil {
		return nil, err
	}
	switch {
	case file.GetType() != "file":
		return nil, ErrNotFound
	case file.GetEncoding() == "none": // over 1 MB
		return r.Blob(ctx, file.GetSHA())
	}
	text, err := file.GetContent()
	return []byte(text), err
}

// Files reads from the default branch as os.ReadFile does from a folder: a missing file gives fs.ErrNotExist.
func (r *Repo) Files(ctx context.Context) func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		text, err := r.File(ctx, path, "")
		if errors.Is(err, ErrNotFound) {
			err = fs.ErrNotExist
		}
		return text, err
	}
}

// fileOrFolder stays empty for a folder, which GitHub sends as an array.
type fileOrFolder struct{ gh.RepositoryContent }

func (f *fileOrFolder) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return nil
	}
	return json.Unmarshal(data, &f.RepositoryContent)
}

// Commit is what git itself records of a commit.
type Commit struct {
	SHA     string
	Message string
	Author  string    // the name in the commit, not a login
	At      time.Time // when it was committed
	Parents []string
	tree    string
}

// Commit reads a commit by its full SHA.
func (r *Repo) Commit(ctx context.Context, sha string) (Commit, error) {
	c, _, err := r.s.api.Git.GetCommit(ctx, r.owner, r.name, segment(sha))
	if err != nil {
		return Commit{}, err
	}
	commit := Commit{SHA: c.GetSHA(), Message: c.GetMessage(), Author: c.GetAuthor().GetName(),
		At: c.GetCommitter().GetDate().Time, tree: c.GetTree().GetSHA()}
	for _, parent := range c.Parents {
		commit.Parents = append(commit.Parents, parent.GetSHA())
	}
	return commit, nil
}

// Contains reports whether ancestor is commit or in its history. An unknown
// commit gives ErrNotFound.
func (r *Repo) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	c, err := r.compare(ctx, ancestor, commit)
	if errors.Is(err, errUnrelated) {
		return false, nil
	}
	return c.Status == "ahead" || c.Status == "identical", err
}

// MergeBase returns the last commit that a branch and a commit share.
func (r *Repo) MergeBase(ctx context.Context, branch, commit string) (string, error) {
	c, err := r.compare(ctx, branch, commit)
	if errors.Is(err, errUnrelated) {
		err = ErrNotFound
	}
	return c.MergeBase.SHA, err
}

type comparison struct {
	Status    string
	MergeBase struct{ SHA string } `json:"merge_base_commit"`
}

func (r *Repo) compare(ctx context.Context, base, head string) (c comparison, err error) {
	_, err = r.s.get(ctx, r.path("compare/"+segments(base)+"..."+segments(head)+"?per_page=1"), &c)
	return c, err
}
