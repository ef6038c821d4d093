package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/testjob"
)

// TakeRun reads a completed Actions run, each attempt once. A poll sees only the last of them.
func (in Intake) TakeRun(ctx context.Context, run github.Run) error {
	if !ended(run.Conclusion) {
		return nil
	}
	return in.Locked(ctx, buildOf(run, in.DefaultBranch).Key, func(ctx context.Context) error {
		tracking, _, err := in.Store.Tracking(ctx, in.ID)
		seeking, seekErr := in.seeksFlakes(ctx)
		err = errors.Join(err, seekErr)
		for attempt := 1; attempt < run.Attempt && err == nil && (tracking || seeking); attempt++ {
			err = in.takeEarlier(ctx, run, attempt)
		}
		if err != nil {
			return err
		}
		return in.takeAttempt(ctx, run)
	})
}

func attemptMark(run int64, attempt int) string {
	return fmt.Sprintf("run-%d-attempt-%d", run, attempt)
}

func (in Intake) takeEarlier(ctx context.Context, run github.Run, attempt int) error {
	if read, err := in.Store.WasRead(ctx, in.ID, attemptMark(run.ID, attempt)); read || err != nil {
		return err
	}
	earlier, err := in.GitHub.Attempt(ctx, run.ID, attempt)
	if err != nil || !ended(earlier.Conclusion) {
		return github.UnlessAbsent(err)
	}
	return in.takeAttempt(ctx, earlier)
}

func (in Intake) takeAttempt(ctx context.Context, run github.Run) error {
	b, mark := buildOf(run, in.DefaultBranch), attemptMark(run.ID, run.Attempt)
	if read, err := in.Store.WasRead(ctx, in.ID, mark); read || err != nil {
		return err
	}
	switch matters, err := in.matters(ctx, run, b); {
	case err != nil, !matters && github.Unsuccessful(run.Conclusion):
		return err
	case !matters:
		return in.tellPulls(ctx, run, issue.Check{At: b.At, CanRerun: true})
	}
	check, err := in.readRun(ctx, run, b)
	// A run that was stopped before anything failed says nothing of a pull request.
	if err == nil && (run.Conclusion != github.Cancelled || len(check.Failed) > 0) {
		err = in.tellPulls(ctx, run, check)
	}
	if err != nil {
		return err
	}
	return in.Store.MarkRead(ctx, in.ID, mark)
}

// ended is true of a run or a job that ran, to its end or not.
func ended(conclusion string) bool { return conclusion == "success" || github.Unsuccessful(conclusion) }

// buildOf trusts a run only if its event shows whose code it ran. A fork's
// branch may be called main, and some events run a fork's code in the default branch's name.
func buildOf(run github.Run, defaultBranch string) Build {
	ownBranch := slices.Contains([]string{"push", "schedule", "workflow_dispatch"}, run.Event)
	return Build{
		Key: fmt.Sprintf("run-%d", run.ID), URL: run.HTMLURL, Commit: run.HeadSHA, At: run.UpdatedAt,
		Source: flake.FromActions, OnDefault: !run.Fork && ownBranch && run.HeadBranch == defaultBranch,
		untrusted: run.Fork || !ownBranch && run.Event != "pull_request" && run.Event != "merge_group",
		queued:    run.Event == "merge_group", trialMerge: run.Event == "pull_request",
		onSide: ownBranch && run.HeadBranch != defaultBranch && len(run.Pulls) == 0,
	}
}

// matters says, with no API call, whether anything in a run could change what the bot does.
func (in Intake) matters(ctx context.Context, run github.Run, b Build) (bool, error) {
	if in.Setup.ReadAt.IsZero() {
		if err := in.NeedSetup(ctx); err != nil {
			return false, err
		}
	}
	tracking, counting, err := in.Store.Tracking(ctx, in.ID)
	seeking, seekErr := in.seeksFlakes(ctx)
	switch failed := github.Unsuccessful(run.Conclusion); {
	case err != nil || seekErr != nil:
		return false, errors.Join(err, seekErr)
	case b.untrusted:
		return failed && run.Event == "pull_request" && counting, nil
	case failed, run.Attempt > 1:
		return tracking || seeking, nil
	case !counting && !seeking:
		return false, nil
	case b.OnDefault, b.queued:
		return true, nil
	default:
		// A pass on a branch tells something only beside a failure on the same commit.
		return in.Store.FailedOn(ctx, in.ID, b.Commit)
	}
}

func (in Intake) readRun(ctx context.Context, run github.Run, b Build) (check issue.Check, err error) {
	jobs, err := in.jobsOf(ctx, run, b)
	failedJobs := len(list.Filter(jobs, func(j github.Job) bool { return github.Failed(j.Conclusion) }))
	if err != nil || run.Conclusion == github.Cancelled && failedJobs == 0 && !b.OnDefault {
		return check, github.UnlessAbsent(err)
	}
	r, err := in.newReading(ctx, b)
	if err != nil {
		return check, err
	}
	r.presence.broken = run.Conclusion == github.Cancelled
	d := downloads{reading: r, run: run, jobs: jobs, budget: input.Megabytes(in.Config.CI.MegabytesPerRun)}
	if err := d.readAll(ctx); err != nil {
		return check, err
	}
	check = issue.Check{At: b.At, CanRerun: true}
	// Tests that a green run lists as failed were allowed to fail.
	if github.Unsuccessful(run.Conclusion) {
		check.Unexplained = d.explained < max(failedJobs, 1) || r.unlisted
		if b.trialMerge || len(run.Pulls) > 0 {
			check.Failed, err = in.judgeFailures(ctx, r.failures, b.Commit)
		}
	}
	if err != nil {
		return check, err
	}
	return check, d.finish(ctx, policy.Red{Jobs: failedJobs, Explained: d.explained})
}

// jobsOf lists the jobs of an attempt that are worth reading. One that ran to its limit has timed out, though GitHub
// calls it cancelled.
func (in Intake) jobsOf(ctx context.Context, run github.Run, b Build) ([]github.Job, error) {
	jobs, err := in.GitHub.Jobs(ctx, run.ID, run.Attempt)
	for n, j := range jobs {
		if took := j.CompletedAt.Sub(j.StartedAt); j.Conclusion == github.Cancelled && took >= time.Minute && err == nil {
			var leg testjob.Leg
			if leg, err = in.Leg(ctx, gather.JobName(run.Workflow, j)); leg.RanOut(took) {
				jobs[n].Conclusion = github.TimedOut
			}
		}
	}
	return list.Filter(jobs, func(j github.Job) bool {
		// Jobs that passed in an earlier attempt are listed again, with their old times.
		fresh := run.Attempt == 1 || !j.StartedAt.Before(run.StartedAt)
		// Each push to a pull request cancels the jobs of the one before.
		return fresh && ended(j.Conclusion) && (j.Conclusion != github.Cancelled || b.OnDefault)
	}), err
}
