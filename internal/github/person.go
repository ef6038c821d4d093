package github

import (
	"context"
	"errors"
	"strings"

	gh "github.com/google/go-github/v93/github"
)

// The bot makes none of these writes unguarded. They are for a rehearsal, which plays a person and tidies up.

// Push adds one commit to base, and moves a branch to it or makes one there. It is never forced,
// so GitHub refuses it if the branch holds a commit that base does not.
func (r Writer) Push(ctx context.Context, branch, base, message string, changes []Change) (string, error) {
	_, err := r.Head(ctx, branch)
	isNew := errors.Is(err, ErrNotFound)
	if err != nil && !isNew {
		return "", err
	}
	tree, err := r.writeTree(ctx, base, changes)
	if err != nil {
		return "", err
	}
	return r.commitTo(ctx, branch, base, tree, message, isNew, false)
}

// Squash merges a pull request as one commit, and returns it.
func (r Writer) Squash(ctx context.Context, number int) (string, error) {
	options := &gh.PullRequestOptions{MergeMethod: "squash"}
	merged, _, err := r.s.api.PullRequests.Merge(ctx, r.owner, r.name, number, "", options)
	return merged.GetSHA(), err
}

// Branches lists the names of the repository's branches.
func (r *Repo) Branches(ctx context.Context) (names []string, err error) {
	refs, _, err := r.s.api.Git.ListMatchingRefs(ctx, r.owner, r.name, "heads/")
	for _, ref := range refs {
		names = append(names, strings.TrimPrefix(ref.GetRef(), "refs/heads/"))
	}
	return names, err
}

// DropBranch deletes a branch, whoever has pushed to it. One that is already gone is no error.
func (r Writer) DropBranch(ctx context.Context, branch string) error {
	_, err := r.s.api.Git.DeleteRef(ctx, r.owner, r.name, "heads/"+branch)
	if api, ok := errors.AsType[*APIError](err); ok && strings.Contains(api.Message, "does not exist") {
		return nil
	}
	return err
}

// DeleteLabel deletes a label from the repository, and so from every issue.
func (r Writer) DeleteLabel(ctx context.Context, label string) error {
	_, err := r.s.api.Issues.DeleteLabel(ctx, r.owner, r.name, segment(label))
	return err
}

// CancelRun asks Actions to stop a run.
func (r Writer) CancelRun(ctx context.Context, runID int64) error {
	_, err := r.s.api.Actions.CancelWorkflowRunByID(ctx, r.owner, r.name, runID)
	if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted {
		return nil
	}
	return err
}
