package bot

import (
	"context"
	"errors"
	"fmt"

	"github.com/flaketender/flaketender/internal/dispatch"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/intake"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/store"
)

// repository is the bot at work in one repository, for the length of one job.
type repository struct {
	*job.Repo
	reader gather.Reader
	writer effect.Writer
	intake intake.Intake
	sweeps dispatch.Dispatcher
}

func (b *Bot) repository(repo store.Repo, gh *github.Repo, cause store.Job) *repository {
	r := &repository{Repo: &job.Repo{
		Server: b.server, Repo: repo, GitHub: gh, Cause: cause, Began: b.server.Now(), Log: b.log.With("repo", repo.FullName),
	}}
	if cause.Delivery != "" {
		r.Log = r.Log.With("delivery", cause.Delivery)
	}
	r.reader, r.writer = gather.Reader{Repo: r.Repo, Shared: b.shared}, effect.Writer{Repo: r.Repo, BeforeRerun: r.onRun}
	r.intake, r.sweeps = intake.Intake{Reader: r.reader}, dispatch.Dispatcher{Reader: r.reader, Writer: r.writer}
	return r
}

// inRepository runs work if the repository is active. It makes no API call of its own.
func (b *Bot) inRepository(ctx context.Context, repo store.Repo, cause store.Job, work func(*repository) error) error {
	if !repo.Active() {
		return nil
	}
	r := b.repository(repo, b.server.App.Repo(repo.Installation, repo.FullName), cause)
	err := r.LoadSetup(ctx)
	if err == nil {
		err = work(r)
	}
	switch {
	case errors.Is(err, github.ErrArchived), errors.Is(err, github.ErrSuspended), errors.Is(err, github.ErrUninstalled):
		// Nothing can be done now. If the repository comes back, its scan finds what was missed.
		r.Log.WarnContext(ctx, "the repository is out of reach", "error", err)
		return b.syncInstallation(ctx, repo.Installation)
	case err != nil:
		return fmt.Errorf("%s: %w", repo.FullName, err)
	default:
		return nil
	}
}

func (r *repository) reviewOpenIssues(ctx context.Context) error {
	numbers, err := r.Store.OpenIssues(ctx, r.ID, false)
	if err != nil {
		return err
	}
	return r.Enqueue(ctx, job.Review, numbers...)
}
