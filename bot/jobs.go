package bot

import (
	"context"
	"errors"
	"fmt"

	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/store"
)

// pollKey marks a job that is not tried again. Through an outage or a rate limit, each poll would add more.
const pollKey = "poll"

func (b *Bot) handle(ctx context.Context, j store.Job) error {
	b.catchUpIfRefused(ctx)
	if j.Urgent {
		ctx = github.Urgent(ctx)
	}
	err := b.route(ctx, j)
	if err != nil && j.Key == pollKey {
		b.log.WarnContext(ctx, "a poll failed; the next one takes its place", "job", j.String(), "error", err)
		return nil
	}
	if wait, ok := errors.AsType[*github.Wait](err); ok {
		return fmt.Errorf("%w: %w", wait, store.Snooze(wait.For))
	}
	return err
}

func (b *Bot) route(ctx context.Context, j store.Job) error {
	switch j.Kind {
	case job.Delivery:
		return b.deliver(ctx, j)
	case job.Tick:
		return b.tick(ctx)
	case job.CatchUp:
		return b.catchUp(ctx, j)
	case job.Redeliver:
		return b.redeliver(ctx, j)
	case job.Installations:
		return b.syncInstallations(ctx)
	case job.Installation:
		return b.syncInstallation(ctx, j.Installation)
	case job.Upkeep:
		return b.upkeep(ctx)
	}
	repo, found, err := b.store.Repo(ctx, j.Repo)
	if err != nil || !found {
		return err
	}
	return b.inRepository(ctx, repo, j, func(r *repository) error { return r.route(ctx, j) })
}

func (r *repository) route(ctx context.Context, j store.Job) error {
	switch j.Kind {
	case job.ReadIssue, job.Review, job.Backlog:
		return r.reconcile(ctx, j.Number, gather.Visit{Read: j.Kind != job.Review, Backlog: j.Kind == job.Backlog})
	case job.Scan:
		return r.scan(ctx)
	case job.SweepRound:
		return r.sweepRound(ctx)
	case job.Dispatch:
		return r.sweeps.Send(ctx)
	case job.ReadSetup:
		return r.reader.ReadSetup(ctx)
	case job.SetupChanged:
		return r.WithSetup(ctx, func(ctx context.Context) error {
			return errors.Join(r.reviewOpenIssues(ctx), r.Enqueue(ctx, job.Dispatch, 0))
		})
	case job.ConfigChanged:
		return r.reader.ConfigChanged(ctx)
	case job.ConfigReport:
		return r.WithSetup(ctx, r.writer.ReportConfig)
	case job.File:
		return r.fileFlakes(ctx)
	case job.PullComment:
		return r.commentOnPull(ctx, j.Number)
	case job.Tidy:
		return r.Store.Tidy(ctx, r.ID)
	default:
		return fmt.Errorf("unknown kind of job %q; it may come from a newer release", j.Kind)
	}
}
