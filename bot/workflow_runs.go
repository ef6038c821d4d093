package bot

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

// onRun reads a completed Actions run, each attempt once.
func (r *repository) onRun(ctx context.Context, run github.Run) error {
	if run.Workflow == r.cfg.Sweep.Workflow {
		return r.onSweepRun(ctx, run)
	}
	if run.Conclusion != "success" && !failed(run.Conclusion) {
		return nil
	}
	b := r.buildOf(run)
	attempt := fmt.Sprintf("%s-attempt-%d", b.key, run.Attempt)
	return r.locked(ctx, b.key, func(ctx context.Context) error {
		if seen, _, err := r.store.ReportSeen(ctx, r.ID, attempt, ""); seen || err != nil {
			return err
		}
		matters, err := r.matters(ctx, run, b)
		if err != nil {
			return err
		}
		result := pullResult{At: b.at, CanRerun: true}
		if matters {
			if result, err = r.readRun(ctx, run, b); err != nil {
				return err
			}
		}
		if err := r.tellPulls(ctx, run, result, matters); err != nil || !matters {
			return err
		}
		_, err = r.store.AddReport(ctx, r.ID, store.Report{Digest: attempt})
		return err
	})
}

// buildOf trusts a run only if its event shows whose code it ran. A fork's
// branch may be called main, and some events run a fork's code in the default branch's name.
func (r *repository) buildOf(run github.Run) build {
	ownBranch := slices.Contains([]string{"push", "schedule", "workflow_dispatch"}, run.Event)
	return build{
		key: "run-" + strconv.FormatInt(run.ID, 10), url: run.HTMLURL, commit: run.HeadSHA, at: run.UpdatedAt, source: flake.FromActions,
		onDefault: !run.Fork && ownBranch && run.HeadBranch == r.DefaultBranch,
		untrusted: run.Fork || !ownBranch && run.Event != "pull_request" && run.Event != "merge_group",
	}
}

// matters says, with no API call, whether anything in a run could change what the bot does.
func (r *repository) matters(ctx context.Context, run github.Run, b build) (bool, error) {
	if r.setup.ReadAt.IsZero() {
		if err := r.needSetup(ctx, setupMaxAge); err != nil {
			return false, err
		}
	}
	tracking, open, err := r.store.Tracking(ctx, r.ID)
	filing := r.cfg.Automatic.FileIssues
	switch {
	case err != nil:
		return false, err
	case b.untrusted:
		return failed(run.Conclusion) && run.Event == "pull_request" && open && r.cfg.Automatic.PRComment, nil
	case failed(run.Conclusion):
		return tracking || filing, nil
	case !open && !filing:
		return false, nil
	case b.onDefault, run.Attempt > 1:
		return true, nil
	default:
		// A pass on a branch tells something only beside a failure on the same commit.
		return r.store.FailedOn(ctx, r.ID, b.commit)
	}
}

func (r *repository) readRun(ctx context.Context, run github.Run, b build) (pullResult, error) {
	jobs, err := r.gh.Jobs(ctx, run.ID, run.Attempt)
	if err != nil {
		return pullResult{}, unlessAbsent(err)
	}
	// Jobs that passed in an earlier attempt are listed again, with their old times.
	jobs = filter(jobs, func(job github.Job) bool {
		return (job.Conclusion == "success" || failed(job.Conclusion)) && (run.Attempt == 1 || !job.StartedAt.Before(run.StartedAt))
	})
	b.failedJobs = len(filter(jobs, func(job github.Job) bool { return failed(job.Conclusion) }))
	in, err := r.newIntake(ctx, b)
	if err != nil {
		return pullResult{}, err
	}
	reader := runReader{intake: in, run: run, jobs: jobs, budget: r.newBudget()}
	if err := reader.readAll(ctx); err != nil {
		return pullResult{}, err
	}
	result := pullResult{At: b.at, CanRerun: true, Unexplained: failed(run.Conclusion) && (reader.explained < max(b.failedJobs, 1) || in.unlisted)}
	if run.Event == "pull_request" || len(run.Pulls) > 0 {
		if result.Failed, err = r.judgeFailures(ctx, in.failures, b.commit); err != nil {
			return pullResult{}, err
		}
	}
	if !failed(run.Conclusion) {
		result.Failed = nil // The job allowed them to fail.
	}
	if err := in.finish(ctx); err != nil {
		return result, err
	}
	return result, reader.markRead(ctx)
}

// tellPulls passes a run's result to the pull requests that it checks.
func (r *repository) tellPulls(ctx context.Context, run github.Run, result pullResult, wasRead bool) error {
	if !r.cfg.Automatic.PRComment || run.HeadBranch == r.DefaultBranch && !run.Fork || failed(run.Conclusion) && !wasRead {
		return nil
	}
	pulls := run.Pulls
	if len(pulls) == 0 && run.Fork && run.Event == "pull_request" {
		var err error
		if pulls, err = r.forkPulls(ctx, run, len(result.Failed) > 0); err != nil {
			return err
		}
	}
	for _, number := range pulls {
		if err := r.notePullResult(ctx, number, run.Workflow+"/"+run.Event, run.HeadSHA, result); err != nil {
			return err
		}
	}
	return nil
}

// forkPulls finds the pull requests of a fork's run, for which GitHub names
// none. They are looked up for a failure, and remembered for the runs that follow.
func (r *repository) forkPulls(ctx context.Context, run github.Run, lookUp bool) (pulls []int, err error) {
	name := "fork/" + fingerprint(run.HeadRepoID, run.HeadBranch)
	if !lookUp {
		err = r.store.Value(ctx, r.ID, name, &pulls)
		return pulls, err
	}
	// The push that started the run also updated the pull request.
	recent, err := r.gh.Pulls(ctx, run.CreatedAt.Add(-time.Hour))
	if err != nil {
		return nil, err
	}
	for _, pull := range recent {
		if pull.State == github.Open && pull.HeadSHA == run.HeadSHA {
			pulls = append(pulls, pull.Number)
		}
	}
	return pulls, r.store.SetValue(ctx, r.ID, name, pulls)
}

func failed(conclusion string) bool { return conclusion == "failure" || conclusion == "timed_out" }
