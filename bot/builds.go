package bot

import (
	"context"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/templates"
)

// onRun takes in a completed Actions run.
func (r *repository) onRun(ctx context.Context, run github.Run) error {
	if run.Workflow == r.Config.Sweep.Workflow {
		return r.sweeps.TakeRun(ctx, run)
	}
	return r.intake.TakeRun(ctx, run)
}

// fileFlakes opens one issue for each cause of untracked flakes, up to the day's cap.
func (r *repository) fileFlakes(ctx context.Context) error {
	return r.Locked(ctx, job.File, func(ctx context.Context) error {
		if err := r.reader.NeedSetup(ctx); err != nil || !r.Config.Automatic.FileIssues {
			return err
		}
		flakes, err := r.intake.UntrackedFlakes(ctx)
		if err != nil {
			return err
		}
		for _, group := range issue.ByCause(flakes) {
			if room, err := r.file(ctx, group); !github.Refused(err) && (err != nil || !room) {
				return err
			}
		}
		return nil
	})
}

func (r *repository) file(ctx context.Context, flakes []issue.Flake) (room bool, err error) {
	tests := list.Map(flakes, func(f issue.Flake) flake.Test { return f.Test })
	owners, err := r.reader.Owners(ctx, tests)
	if err != nil {
		return false, err
	}
	return r.writer.File(ctx, templates.FiledIssue(flakes, owners), tests)
}

// commentOnPull keeps one comment on a pull request. It is first posted only when every failed test is a tracked flake.
func (r *repository) commentOnPull(ctx context.Context, number int) error {
	action := issue.Action{Number: number, Key: "known-flakes", Kind: "pull_comment"}
	action.Reason = "The pull request's checks hit known flaky tests."
	return r.intake.ChangeChecks(ctx, number, func(ctx context.Context, checks *issue.Checks) (_ bool, err error) {
		all, comment := checks.Sum(r.Config), &checks.Comment
		body := templates.Marked(action.Key, templates.KnownFlakes(all))
		if comment.Text == digest.Of(body) || comment.ID == 0 && !all.OnlyFlakes() {
			return false, nil
		}
		comment.Text = digest.Of(body)
		if comment.ID, err = r.writer.KeepComment(ctx, action, comment.ID, body); github.Refused(err) {
			return true, nil
		}
		return true, github.UnlessAbsent(err)
	})
}
