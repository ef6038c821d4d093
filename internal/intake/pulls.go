package intake

import (
	"context"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// ChangeChecks lets change work on what a pull request's builds have shown, and stores the result if it says so.
func (in Intake) ChangeChecks(
	ctx context.Context, number int, change func(context.Context, *issue.Checks) (bool, error),
) error {
	value := store.Value[issue.Checks]("pull/" + strconv.Itoa(number))
	return in.Locked(ctx, string(value)+"/checks", func(ctx context.Context) error {
		checks, err := value.Get(ctx, in.Store, in.ID)
		if err != nil {
			return err
		}
		if changed, err := change(ctx, &checks); !changed || err != nil {
			return err
		}
		return value.Set(ctx, in.Store, in.ID, checks)
	})
}

// noteCheck stores one check's result on a pull request, and has its comment brought up to date.
func (in Intake) noteCheck(ctx context.Context, number int, name, commit string, check issue.Check) error {
	return in.ChangeChecks(ctx, number, func(ctx context.Context, checks *issue.Checks) (bool, error) {
		if !checks.Add(name, commit, check) {
			return false, nil
		}
		// The job waits for the same lock, so it finds the result stored.
		return true, in.Enqueue(ctx, job.PullComment, number)
	})
}

// judgeFailures says of each failed test whether it is a known flake failing in a known way.
// A failure that only this commit has shown is not known.
func (in Intake) judgeFailures(ctx context.Context, failed []flake.Run, commit string) ([]issue.FailedTest, error) {
	var tests []issue.FailedTest
	names := in.Namesakes(ctx)
	for _, run := range failed {
		test := issue.FailedTest{ID: run.Test.ID}
		if run.Failure != nil {
			test.Message = run.Failure.Message
		}
		watches, err := names.Issues(ctx, run.Test, flake.Identical)
		if err != nil {
			return nil, err
		}
		for _, w := range list.Filter(watches, func(w issue.Watch) bool { return w.Open }) {
			known, runs, err := in.knownOn(ctx, names, w.Number, run.Test, commit)
			if err != nil {
				return nil, err
			}
			if !test.Familiar {
				test.Issue = w.Number
				test.Familiar, test.Unclear = policy.Recognise(known, run.Failure)
				test.Failures, test.Runs = policy.EverydayRate(runs)
			}
		}
		tests = append(tests, test)
	}
	return tests, nil
}

// knownOn returns how an issue's test is known to fail, and its runs.
func (in Intake) knownOn(
	ctx context.Context, names *gather.Namesakes, number int, test flake.Test, exceptCommit string,
) ([]*flake.Failure, []policy.Run, error) {
	rec, _, err := in.Store.Issue(ctx, in.ID, number)
	if err != nil {
		return nil, nil, err
	}
	var sightings []issue.Sighting
	for _, s := range rec.Subjects {
		if names.Match(s.Test, test) == flake.Identical {
			sightings = append(sightings, s.Sightings...)
		}
	}
	history, err := names.History(ctx, test, issue.Matches{})
	runs := list.Filter(history.Runs, func(run policy.Run) bool {
		telling := !run.Outage && !run.Unsure && run.Commit != exceptCommit
		return telling && (run.OnDefault || run.CanPass())
	})
	return issue.FailuresIn(sightings, runs), history.Runs, err
}

// tellPulls passes a run's result to the pull requests that it checks.
func (in Intake) tellPulls(ctx context.Context, run github.Run, check issue.Check) (err error) {
	if !in.Config.Automatic.PRComment || run.HeadBranch == in.DefaultBranch && !run.Fork {
		return nil
	}
	pulls := run.Pulls
	if len(pulls) == 0 && run.Fork && run.Event == "pull_request" {
		pulls, err = in.forkPulls(ctx, run, len(check.Failed) > 0)
	}
	for _, number := range pulls {
		if err == nil {
			err = in.noteCheck(ctx, number, run.Workflow+"/"+run.Event, run.HeadSHA, check)
		}
	}
	return err
}

// forkPulls finds the pull requests of a fork's run, for which GitHub names
// none. They are looked up for a failure, and remembered for the runs that follow.
func (in Intake) forkPulls(ctx context.Context, run github.Run, lookUp bool) (pulls []int, err error) {
	known := store.Value[[]int]("fork/" + digest.Of(run.HeadRepoID, run.HeadBranch))
	if !lookUp {
		return known.Get(ctx, in.Store, in.ID)
	}
	// The push that started the run also updated the pull request.
	recent, err := in.GitHub.Pulls(ctx, run.CreatedAt.Add(-time.Hour))
	if err != nil {
		return nil, err
	}
	for _, pull := range recent {
		if pull.State == github.Open && pull.HeadSHA == run.HeadSHA {
			pulls = append(pulls, pull.Number)
		}
	}
	return pulls, known.Set(ctx, in.Store, in.ID, pulls)
}
