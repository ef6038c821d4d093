package sandbox

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

// ErrConflict is Merge's error when both sides changed the same lines.
var ErrConflict = gitstore.ErrConflict

// Pull is a pull request. Its Issue holds the conversation.
type Pull struct {
	*Issue

	headRepo     *Repo
	branch, base string
	head         *gitstore.Commit
	merge        *gitstore.Commit // nil unless merged
	onto         *gitstore.Commit // what its base was when it merged
	linked       []*Issue         // from the sidebar
	reviewers    []string         // each person and team, as often as they were asked
}

// PullOptions describe a new pull request.
type PullOptions struct {
	By          string
	Title, Body string
	Branch      string
	Fork        *Repo             // that holds Branch, if not the repository itself
	Base        string            // default: the default branch
	Files       map[string]string // if any, they are first pushed to Branch
}

// OpenPull opens a pull request.
func (r *Repo) OpenPull(o PullOptions) *Pull {
	defer r.s.lock()()
	o.By, o.Branch = cmp.Or(o.By, admin), cmp.Or(o.Branch, fmt.Sprint("patch-", len(r.issues)+1))
	if len(o.Files) > 0 {
		cmp.Or(o.Fork, r).push(Push{By: o.By, Branch: o.Branch, Message: o.Title, Files: o.Files})
	}
	p, err := r.openPull(o)
	if err != nil {
		misuse("open a pull request from %s: %v", o.Branch, err)
	}
	return p
}

func (r *Repo) openPull(o PullOptions) (*Pull, error) {
	p := &Pull{headRepo: cmp.Or(o.Fork, r), branch: o.Branch, base: cmp.Or(o.Base, r.DefaultBranch)}
	if p.head = p.headRepo.branches[p.branch]; p.head == nil || r.branches[p.base] == nil {
		return nil, errors.New("the head or base is invalid")
	}
	if len(gitstore.Between(r.branches[p.base], p.head)) == 0 {
		return nil, fmt.Errorf("no commits between %s and %s", p.base, p.branch)
	}
	for _, i := range r.issues {
		if old := i.pull; old != nil && i.closed.IsZero() && old.label() == p.label() && old.base == p.base {
			return nil, fmt.Errorf("a pull request already exists for %s", p.label())
		}
	}
	p.Issue = r.newIssue(o.By, o.Title, o.Body)
	p.pull = p
	p.open(nil)
	return p, nil
}

func (p *Pull) label() string { return p.headRepo.owner + ":" + p.branch }

// Merge merges with a merge commit, and returns its SHA. Closing keywords in
// the body and the commits close issues.
func (p *Pull) Merge(by string) (string, error) {
	defer p.s.lock()()
	return p.land(by,
		fmt.Sprintf("Merge pull request #%d from %s/%s\n\n%s", p.Number, p.headRepo.owner, p.branch, p.title), p.head)
}

// Squash is Merge as one new commit, so that the branch's own never reach the base.
func (p *Pull) Squash(by string) (string, error) {
	defer p.s.lock()()
	return p.squash(by)
}

func (p *Pull) squash(by string) (string, error) {
	return p.land(by, fmt.Sprintf("%s (#%d)", p.title, p.Number), nil)
}

func (p *Pull) land(by, message string, secondParent *gitstore.Commit) (string, error) {
	r := p.Repo
	if !p.closed.IsZero() {
		return "", fmt.Errorf("merge #%d: it is closed", p.Number)
	}
	tree, err := r.git.Merge(r.branches[p.base], p.head)
	if err != nil {
		return "", fmt.Errorf("merge #%d: %w", p.Number, err)
	}
	return p.landAs(by, r.git.PutCommit(tree, by, message, p.s.now(), r.branches[p.base], secondParent)), nil
}

// Rebase is Merge as a copy of each of the branch's commits. The last of them stands as the merge commit.
func (p *Pull) Rebase(by string) (string, error) {
	defer p.s.lock()()
	r, tip := p.Repo, p.target()
	for _, c := range gitstore.Between(tip, p.head) {
		tree, err := r.git.Merge(p.target(), c)
		if err != nil {
			return "", fmt.Errorf("rebase #%d: %w", p.Number, err)
		}
		tip = r.git.PutCommit(tree, by, c.Message, p.s.now(), tip)
	}
	return p.landAs(by, tip), nil
}

func (p *Pull) landAs(by string, merge *gitstore.Commit) string {
	r := p.Repo
	p.onto, p.merge = p.target(), merge
	p.record(event{kind: "merged", by: by, commit: p.merge.SHA, repo: r})
	p.close(event{by: by})
	r.moveBranch(by, p.base, p.merge)
	for _, issue := range p.closes() {
		if p.base == r.DefaultBranch {
			issue.close(event{by: by})
		}
	}
	return p.merge.SHA
}
