package github

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v93/github"
)

// BranchPrefix starts every branch that the App pushes.
const BranchPrefix = "flaketender/"

// Errors of PushBranch and DeletePullBranch.
var (
	ErrNoChange    = errors.New("the changes leave every file as it is")
	ErrBranchTaken = errors.New("someone has pushed their own commit to the branch")
	ErrBranchInUse = errors.New("an open pull request uses the branch")
)

// Change writes or deletes one file.
type Change struct {
	Path    string
	Content []byte
	Delete  bool
}

// PushBranch makes a branch hold one commit on top of base, and returns it.
// Files keep their modes. Repeating the call changes nothing; other changes
// replace the App's earlier commit, but never a person's.
func (r Writer) PushBranch(ctx context.Context, branch, base, message string, changes []Change) (string, error) {
	if !strings.HasPrefix(branch, BranchPrefix) || !fs.ValidPath(branch) {
		return "", fmt.Errorf("not pushing %q: the App pushes only branches under %s", branch, BranchPrefix)
	}
	present, err := r.tip(ctx, branch)
	if err != nil {
		return "", err
	}
	if present.SHA != "" && !strings.HasSuffix(present.Author, botSuffix) {
		return "", ErrBranchTaken
	}
	tree, err := r.writeTree(ctx, base, changes)
	if err != nil {
		return "", err
	}
	if present.tree == tree && slices.Equal(present.Parents, []string{base}) {
		return present.SHA, nil
	}
	ctx = Urgent(ctx) // a wait from here on would waste the writes made so far
	return r.commitTo(ctx, branch, base, tree, message, present.SHA == "", true)
}

// commitTo commits a tree on top of base, and makes or moves a branch.
func (r Writer) commitTo(ctx context.Context, branch, base, tree, message string, isNew, force bool) (string, error) {
	// GitHub signs a commit that names no author or committer.
	commit, _, err := r.s.api.Git.CreateCommit(ctx, r.owner, r.name,
		gh.Commit{Message: &message, Tree: &gh.Tree{SHA: &tree}, Parents: []*gh.Commit{{SHA: &base}}}, nil)
	if err != nil {
		return "", err
	}
	if ref := "refs/heads/" + branch; isNew {
		_, _, err = r.s.api.Git.CreateRef(ctx, r.owner, r.name, gh.CreateRef{Ref: ref, SHA: commit.GetSHA()})
	} else {
		_, _, err = r.s.api.Git.UpdateRef(ctx, r.owner, r.name, ref, gh.UpdateRef{SHA: commit.GetSHA(), Force: &force})
	}
	return convertOne(commit, err, (*gh.Commit).GetSHA)
}

// tip returns a branch's commit, or the zero Commit if there is no such branch.
func (r Writer) tip(ctx context.Context, branch string) (Commit, error) {
	sha, err := r.Head(ctx, branch)
	if errors.Is(err, ErrNotFound) {
		return Commit{}, nil
	}
	if err != nil {
		return Commit{}, err
	}
	return r.Commit(ctx, sha)
}

func (r Writer) writeTree(ctx context.Context, base string, changes []Change) (string, error) {
	commit, err := r.Commit(ctx, base)
	if err != nil {
		return "", err
	}
	folders := folders{repo: r.Repo, root: commit.tree, listed: map[string][]*gh.TreeEntry{}}
	var entries []*gh.TreeEntry
	for _, change := range changes {
		entry, err := r.entryFor(ctx, folders, change)
		if err != nil {
			return "", err
		}
		if entry != nil {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return "", ErrNoChange
	}
	tree, _, err := r.s.api.Git.CreateTree(ctx, r.owner, r.name, commit.tree, entries)
	if err == nil && tree.GetSHA() == commit.tree {
		err = ErrNoChange
	}
	return convertOne(tree, err, (*gh.Tree).GetSHA)
}

// entryFor returns the tree entry that makes a change, or nil for the deletion of a file that is not there.
func (r Writer) entryFor(ctx context.Context, base folders, change Change) (*gh.TreeEntry, error) {
	if !fs.ValidPath(change.Path) || change.Path == "." {
		return nil, fmt.Errorf("not pushing %q: it is not a path inside the repository", change.Path)
	}
	old, err := base.find(ctx, change.Path)
	if err != nil || change.Delete && old == nil {
		return nil, err
	}
	entry := &gh.TreeEntry{Path: &change.Path, Type: new("blob"), Mode: new(cmp.Or(old.GetMode(), modeFile))}
	switch {
	case *entry.Mode != modeFile && *entry.Mode != modeExecutable:
		return nil, fmt.Errorf("not pushing %q: it is a link, folder or submodule", change.Path)
	case change.Delete: // neither content nor SHA
	case utf8.Valid(change.Content):
		entry.Content = new(string(change.Content))
	default: // JSON would mangle it
		encoded := gh.Blob{Content: base64.StdEncoding.EncodeToString(change.Content), Encoding: new("base64")}
		blob, _, err := r.s.api.Git.CreateBlob(ctx, r.owner, r.name, encoded)
		if err != nil {
			return nil, err
		}
		entry.SHA = blob.SHA
	}
	return entry, nil
}

// folders looks paths up a folder at a time, since a recursive listing can be cut off.
type folders struct {
	repo   *Repo
	root   string
	listed map[string][]*gh.TreeEntry
}

// find returns a path's entry, or nil.
func (f folders) find(ctx context.Context, name string) (*gh.TreeEntry, error) {
	sha := f.root
	if dir := path.Dir(name); dir != "." {
		parent, err := f.find(ctx, dir)
		if parent == nil {
			return nil, err
		}
		if parent.GetType() != "tree" {
			return nil, fmt.Errorf("not pushing %q: %s is not a folder", name, dir)
		}
		sha = parent.GetSHA()
	}
	if _, ok := f.listed[sha]; !ok {
		tree, _, err := f.repo.s.api.Git.GetTree(ctx, f.repo.owner, f.repo.name, sha, false)
		if err != nil {
			return nil, err
		}
		f.listed[sha] = tree.Entries
	}
	for _, entry := range f.listed[sha] {
		if entry.GetPath() == path.Base(name) {
			return entry, nil
		}
	}
	return nil, nil
}
