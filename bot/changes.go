package bot

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

func (r *repository) onPull(ctx context.Context, pull github.Pull) error {
	if pull.Merged {
		// The push may be heard later, and the issue must see the merged source.
		if err := r.reader.ForgetHead(ctx); err != nil {
			return err
		}
	}
	if pull.Merged && pull.BaseRef == r.DefaultBranch {
		merge := policy.Fix{At: pull.MergedAt, PR: pull.Number, Commit: pull.MergeCommit}
		if err := r.noteReverts(ctx, merge, pull.Title+"\n"+pull.Body); err != nil {
			return err
		}
	}
	watches, err := r.Store.Watchers(ctx, r.ID, issue.WatchPull, strconv.Itoa(pull.Number))
	if err != nil {
		return err
	}
	named := list.Distinct(issue.References(pull.Title + "\n" + pull.Body))
	for _, number := range named {
		if err := r.reader.NoteLead(ctx, number, pull); err != nil {
			return err
		}
	}
	return r.lookAgain(ctx, append(issue.Numbers(watches), named...))
}

func (r *repository) onPush(ctx context.Context, push github.Push) error {
	if push.Branch != r.DefaultBranch || push.Deleted {
		return nil
	}
	if err := r.reader.ForgetHead(ctx); err != nil {
		return err
	}
	var mentioned []int
	for _, commit := range push.Commits {
		if err := r.noteReverts(ctx, policy.Fix{At: commit.At, Commit: commit.SHA}, commit.Message); err != nil {
			return err
		}
		mentioned = append(mentioned, issue.References(commit.Message)...)
	}
	if err := r.followSetup(ctx, push); err != nil {
		return err
	}
	if err := r.lookAgain(ctx, mentioned); err != nil {
		return err
	}
	return r.followSource(ctx)
}

// noteReverts stores what a change to the default branch undoes, and wakes the issues that it had fixed.
func (r *repository) noteReverts(ctx context.Context, revert policy.Fix, text string) error {
	for _, name := range issue.Reverted(text, r.FullName) {
		if err := gather.RevertOf(name).Set(ctx, r.Store, r.ID, revert); err != nil {
			return err
		}
		watches, err := r.Store.Watchers(ctx, r.ID, issue.WatchFix, name)
		if err := errors.Join(err, r.Enqueue(ctx, job.ReadIssue, issue.Numbers(watches)...)); err != nil {
			return err
		}
	}
	return nil
}

func (r *repository) followSetup(ctx context.Context, push github.Push) error {
	switch {
	case push.Forced, len(push.Commits) == 0, touches(push, config.Paths()...):
		return errors.Join(r.tellSiblings(ctx), r.reader.ConfigChanged(ctx))
	case touches(push, r.WorkflowPath()):
		return r.reader.ReadSetup(ctx)
	}
	return nil
}

// tellSiblings passes on a change to an organisation's config, which concerns all of its repositories.
func (r *repository) tellSiblings(ctx context.Context) error {
	if path.Base(r.FullName) != gather.OrgRepo {
		return nil
	}
	repos, err := r.Store.InstallationRepos(ctx, r.Installation)
	others := list.Filter(repos, func(repo store.Repo) bool { return repo.ID != r.ID })
	return errors.Join(err, r.Store.Enqueue(ctx, jobsIn(others, job.ConfigChanged, "")...))
}

func touches(push github.Push, paths ...string) bool {
	for _, commit := range push.Commits {
		if slices.ContainsFunc(commit.Paths, func(path string) bool { return slices.Contains(paths, path) }) {
			return true
		}
	}
	return false
}

func (r *repository) followSource(ctx context.Context) error {
	changed, err := r.reader.SourceChanged(ctx)
	return errors.Join(err, r.Enqueue(ctx, job.ReadIssue, changed...))
}

// lookAgain enqueues a reading of those issues that have a record.
func (r *repository) lookAgain(ctx context.Context, numbers []int) error {
	var known []int
	for _, number := range list.Distinct(numbers) {
		_, found, err := r.Store.IssueUpdatedAt(ctx, r.ID, number)
		if err != nil {
			return err
		}
		if found {
			known = append(known, number)
		}
	}
	return r.Enqueue(ctx, job.ReadIssue, known...)
}
