package intake

import (
	"context"
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
)

// TakeRun reads a completed Actions run, each attempt once.
func (in Intake) TakeRun(ctx context.Context, run github.Run) error {
	if !ended(run.Conclusion) {
		return nil
	}
	b := buildOf(run, in.DefaultBranch)
	mark := fmt.Sprintf("%s-attempt-%d", b.Key, run.Attempt)
	return in.Locked(ctx, b.Key, func(ctx context.Context) error {
		if read, err := in.Store.WasRead(ctx, in.ID, mark); read || err != nil {
			return err
		}
		switch matters, err := in.matters(ctx, run, b); {
		case err != nil, !matters && github.Failed(run.Conclusion):
			return err
		case !matters:
			return in.tellPulls(ctx, run, issue.Check{At: b.At, CanRerun: true})
		}
		check, err := in.readRun(ctx, run, b)
		if err != nil {
			return err
		}
		if err := in.tellPulls(ctx, run, check); err != nil {
			return err
		}
		return in.Store.MarkRead(ctx, in.ID, mark)
	})
}

// ended is true of a run or a job that passed or failed.
func ended(conclusion string) bool { return conclusion == "success" || github.Failed(conclusion) }

// buildOf trusts a run only if its event shows whose code it ran. A fork's
// branch may be called main, and some events run a fork's code in the default branch's name.
func buildOf(run github.Run, defaultBranch string) Build {
	ownBranch := slices.Contains([]string{"push", "schedule", "workflow_dispatch"}, run.Event)
	return Build{
		Key: fmt.Sprintf("run-%d", run.ID), URL: run.HTMLURL, Commit: run.HeadSHA, At: run.UpdatedAt,
		Source: flake.FromActions, OnDefault: !run.Fork && ownBranch && run.HeadBranch == defaultBranch,
		untrusted: run.Fork || !ownBranch && run.Event != "pull_request" && run.Event != "merge_group",
	}
}

// matters says, with no API call, whether anything in a run could change what the bot does.
func (in Intake) matters(ctx context.Context, run github.Run, b Build) (bool, error) {
	if in.Setup.ReadAt.IsZero() {
		if err := in.NeedSetup(ctx); err != nil {
			return false, err
		}
	}
	tracking, open, err := in.Store.Tracking(ctx, in.ID)
	filing, failed := in.Config.Automatic.FileIssues, github.Failed(run.Conclusion)
	switch {
	case err != nil:
		return false, err
	case b.untrusted:
		return failed && run.Event == "pull_request" && open && in.Config.Automatic.PRComment, nil
	case failed:
		return tracking || filing, nil
	case !open && !filing:
		return false, nil
	case b.OnDefault, run.Attempt > 1:
		return true, nil
	default:
		// A pass on a branch tells something only beside a failure on the same commit.
		return in.Store.FailedOn(ctx, in.ID, b.Commit)
	}
}

func (in Intake) readRun(ctx context.Context, run github.Run, b Build) (check issue.Check, err error) {
	jobs, err := in.GitHub.Jobs(ctx, run.ID, run.Attempt)
	if err != nil {
		return check, github.UnlessAbsent(err)
	}
	// Jobs that passed in an earlier attempt are listed again, with their old times.
	jobs = list.Filter(jobs, func(j github.Job) bool {
		return ended(j.Conclusion) && (run.Attempt == 1 || !j.StartedAt.Before(run.StartedAt))
	})
	b.failedJobs = len(list.Filter(jobs, func(j github.Job) bool { return github.Failed(j.Conclusion) }))
	r, err := in.newReading(ctx, b)
	if err != nil {
		return check, err
	}
	d := downloads{reading: r, run: run, jobs: jobs, budget: input.Megabytes(in.Config.CI.MegabytesPerRun)}
	if err := d.readAll(ctx); err != nil {
		return check, err
	}
	check = issue.Check{At: b.At, CanRerun: true}
	// Tests that a green run lists as failed were allowed to fail.
	if github.Failed(run.Conclusion) {
		check.Unexplained = d.explained < max(b.failedJobs, 1) || r.unlisted
		if run.Event == "pull_request" || len(run.Pulls) > 0 {
			check.Failed, err = in.judgeFailures(ctx, r.failures, b.Commit)
		}
	}
	if err != nil {
		return check, err
	}
	return check, d.finish(ctx)
}
