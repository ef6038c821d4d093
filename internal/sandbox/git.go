package sandbox

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

// Push is one commit by a person.
type Push struct {
	By         string // default "admin"
	Branch     string // default: the default branch, from which a new one starts
	Message    string
	Files      map[string]string // to write; a file keeps its mode
	Executable []string          // of Files
	Symlinks   map[string]string // path to target
	Delete     []string
}

// Push commits and pushes, and returns the commit's SHA.
func (r *Repo) Push(p Push) string {
	defer r.s.lock()()
	return r.push(p).SHA
}

func (r *Repo) push(p Push) *gitstore.Commit {
	by, branch := cmp.Or(p.By, admin), cmp.Or(p.Branch, r.DefaultBranch)
	parent := cmp.Or(r.branches[branch], r.branches[r.DefaultBranch])
	files := r.git.Files(parent)
	for path, content := range p.Files {
		mode := cmp.Or(files[path].Mode, gitstore.File)
		if slices.Contains(p.Executable, path) {
			mode = gitstore.Executable
		}
		files[path] = gitstore.Entry{Mode: mode, SHA: r.git.PutBlob([]byte(content))}
	}
	for path, target := range p.Symlinks {
		files[path] = gitstore.Entry{Mode: gitstore.Symlink, SHA: r.git.PutBlob([]byte(target))}
	}
	for _, path := range p.Delete {
		delete(files, path)
	}
	commit := r.git.PutCommit(r.git.PutTree(files), by, cmp.Or(p.Message, "Update files"), r.s.now(), parent)
	r.moveBranch(by, branch, commit)
	return commit
}

// moveBranch does all that follows from a push.
func (r *Repo) moveBranch(by, branch string, to *gitstore.Commit) {
	from := r.branches[branch]
	commits := gitstore.Between(cmp.Or(from, r.branches[r.DefaultBranch]), to)
	r.branches[branch] = to
	r.announcePush(by, branch, from, to, commits)
	for _, commit := range commits {
		r.followCommit(by, commit, branch == r.DefaultBranch)
	}
	for _, i := range cmp.Or(r.parent, r).issues {
		if p := i.pull; p != nil && i.closed.IsZero() && p.headRepo == r && p.branch == branch {
			before := p.head
			p.head, i.updated = to, r.s.now()
			i.announce("synchronize", by, func(e *wireEvent) { e.Before, e.After = before.SHA, to.SHA })
		}
	}
}

// resolve finds a branch or commit; "" means the default branch.
func (r *Repo) resolve(ref string) *gitstore.Commit {
	return cmp.Or(r.branches[cmp.Or(ref, r.DefaultBranch)], r.git.Commits[ref])
}

func (r *Repo) mustResolve(ref string) *gitstore.Commit {
	commit := r.resolve(ref)
	if commit == nil {
		misuse("%s has no branch or commit %q", r.fullName(), cmp.Or(ref, r.DefaultBranch))
	}
	return commit
}

// Head returns the SHA of a branch, "" being the default one; or "" if there is no such branch.
func (r *Repo) Head(branch string) string {
	defer r.s.lock()()
	if commit := r.resolve(branch); commit != nil {
		return commit.SHA
	}
	return ""
}

// Branches lists the branches, sorted.
func (r *Repo) Branches() []string {
	defer r.s.lock()()
	return slices.Sorted(maps.Keys(r.branches))
}

// Files returns the files of a branch or commit; "" means the default branch.
func (r *Repo) Files(ref string) map[string]string {
	defer r.s.lock()()
	files := map[string]string{}
	for path, entry := range r.git.Files(r.mustResolve(ref)) {
		files[path] = string(r.git.Blobs[entry.SHA])
	}
	return files
}

// Checkout writes the files of a branch or commit into a folder.
func (r *Repo) Checkout(ref, dir string) error {
	defer r.s.lock()()
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for path, entry := range r.git.Files(r.mustResolve(ref)) {
		path, content := filepath.FromSlash(path), r.git.Blobs[entry.SHA]
		err = errors.Join(err, root.MkdirAll(filepath.Dir(path), 0o755))
		switch entry.Mode {
		case gitstore.Symlink:
			err = errors.Join(err, root.Symlink(string(content), path))
		case gitstore.Executable:
			err = errors.Join(err, root.WriteFile(path, content, 0o755))
		default:
			err = errors.Join(err, root.WriteFile(path, content, 0o644))
		}
	}
	return err
}
