package github

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/flaketender/flaketender/internal/list"
)

// Pull is a pull request.
type Pull struct {
	Number      int
	Title, Body string
	Author      User
	State       string
	Merged      bool
	MergeCommit string // empty unless merged
	MergedAt    time.Time
	ClosedAt    time.Time
	HeadSHA     string
	HeadRef     string
	HeadRepoID  int64 // not the repository's own for a fork; 0 for a deleted fork
	BaseRef     string
	Commits     int // 0 in a list
}

func toPull(p *gh.PullRequest) Pull {
	pull := Pull{
		Number: p.GetNumber(), Title: p.GetTitle(), Body: p.GetBody(), Author: toUser(p.User), State: p.GetState(),
		Merged:   p.GetMerged() || p.MergedAt != nil, // lists have only the time
		MergedAt: p.GetMergedAt().Time, ClosedAt: p.GetClosedAt().Time,
		HeadSHA: p.GetHead().GetSHA(), HeadRepoID: p.GetHead().GetRepo().GetID(), BaseRef: p.GetBase().GetRef(),
		Commits: p.GetCommits(), HeadRef: p.GetHead().GetRef(),
	}
	if pull.Merged { // before that, the field holds a trial merge
		pull.MergeCommit = p.GetMergeCommitSHA()
	}
	return pull
}

// Pull reads a pull request. An issue's number gives ErrNotFound.
func (r *Repo) Pull(ctx context.Context, number int) (Pull, error) {
	pull, _, err := r.s.api.PullRequests.Get(ctx, r.owner, r.name, number)
	return convertOne(pull, err, toPull)
}

// Pulls lists the pull requests, in any state, that were updated at or after a time, latest first.
func (r *Repo) Pulls(ctx context.Context, since time.Time) ([]Pull, error) {
	var pulls []Pull
	options := &gh.PullRequestListOptions{State: All, Sort: "updated", Direction: "desc", ListOptions: *fullPages()}
	for p, err := range r.s.api.PullRequests.ListIter(ctx, r.owner, r.name, options) {
		if err != nil {
			return nil, err
		}
		if p.GetUpdatedAt().Before(since) {
			break
		}
		pulls = append(pulls, toPull(p))
	}
	return pulls, nil
}

// PullFiles lists the paths that a pull request changes, up to a page of them.
func (r *Repo) PullFiles(ctx context.Context, number int) ([]string, error) {
	files, _, err := r.s.api.PullRequests.ListFiles(ctx, r.owner, r.name, number, fullPages())
	return list.Map(files, (*gh.CommitFile).GetFilename), err
}

// PullForBranch finds the newest pull request, in any state, from one of the
// repository's own branches.
func (r *Repo) PullForBranch(ctx context.Context, branch string) (pull Pull, found bool, err error) {
	options := &gh.PullRequestListOptions{
		State: All, Head: r.owner + ":" + branch, Sort: "created", Direction: "desc", ListOptions: *fullPages(),
	}
	for p, err := range r.s.api.PullRequests.ListIter(ctx, r.owner, r.name, options) {
		if err != nil {
			return Pull{}, false, err
		}
		if p.GetHead().GetRef() == branch {
			return toPull(p), true, nil
		}
	}
	return Pull{}, false, nil
}

// CreatePull opens a pull request from branch into base.
func (r Writer) CreatePull(ctx context.Context, branch, base, title, body string) (Pull, error) {
	request := gh.CreatePullRequest{Title: &title, Body: &body, Head: branch, Base: base}
	pull, _, err := r.s.api.PullRequests.Create(ctx, r.owner, r.name, request)
	return convertOne(pull, err, toPull)
}

// ClosePull closes a pull request without merging it.
func (r Writer) ClosePull(ctx context.Context, number int) error {
	_, _, err := r.s.api.PullRequests.Edit(ctx, r.owner, r.name, number, &gh.PullRequest{State: new(Closed)})
	return err
}

// RequestReview asks people, and teams that are written as org/team, to review a pull request.
func (r Writer) RequestReview(ctx context.Context, number int, reviewers []string) error {
	var request gh.ReviewersRequest
	for _, name := range reviewers {
		if _, team, isTeam := strings.Cut(name, "/"); isTeam {
			request.TeamReviewers = append(request.TeamReviewers, team)
		} else {
			request.Reviewers = append(request.Reviewers, name)
		}
	}
	_, _, err := r.s.api.PullRequests.RequestReviewers(ctx, r.owner, r.name, number, request)
	return err
}

// DeletePullBranch deletes the App's branch of a pull request that has ended. It leaves one that holds a
// person's unmerged commit, and one that an open pull request is from or into, which GitHub would then close.
func (r Writer) DeletePullBranch(ctx context.Context, number int) error {
	pull, err := r.Pull(ctx, number)
	if err != nil {
		return err
	}
	branch := pull.HeadRef
	if !strings.HasPrefix(branch, BranchPrefix) {
		return fmt.Errorf("not deleting %q: %w", branch, ErrBranchTaken)
	}
	tip, err := r.tip(ctx, branch)
	switch {
	case err != nil || tip.SHA == "":
		return err
	case tip.SHA != pull.HeadSHA || !pull.Merged && !strings.HasSuffix(tip.Author, botSuffix):
		return ErrBranchTaken
	}
	for _, options := range []gh.PullRequestListOptions{{Base: branch}, {Head: r.owner + ":" + branch}} {
		open, _, err := r.s.api.PullRequests.List(ctx, r.owner, r.name, &options)
		if err != nil || len(open) > 0 {
			return cmp.Or(err, ErrBranchInUse)
		}
	}
	return r.DropBranch(ctx, branch)
}
