package bot

import (
	"context"
	"errors"
	"fmt"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

// The kinds of job. They are stored in the queue, so keep their names.
const (
	jobDelivery      = "delivery"
	jobTick          = "tick"
	jobCatchUp       = "catch-up"
	jobRedeliver     = "redeliver"
	jobInstallations = "installations"
	jobInstallation  = "installation"
	jobUpkeep        = "upkeep"

	// jobIssue reads an issue from GitHub; jobReview starts from what is stored.
	jobIssue         = "issue"
	jobReview        = "review"
	jobBacklog       = "backlog"
	jobScan          = "scan"
	jobSweepRound    = "sweep-round"
	jobDispatch      = "dispatch"
	jobSetup         = "setup"
	jobSetupChanged  = "setup-changed"
	jobConfigChanged = "config-changed"
	jobConfigReport  = "config-report"
	jobFile          = "file"
	jobPullComment   = "pull-comment"
	jobTidy          = "tidy"
)

// pollKey marks a job that is not tried again. Through an outage or a rate limit, each poll would add more.
const pollKey = "poll"

func (b *Bot) handle(ctx context.Context, job store.Job) error {
	b.catchUpIfRefused(ctx)
	if job.Urgent {
		ctx = github.Urgent(ctx)
	}
	err := b.route(ctx, job)
	if err != nil && job.Key == pollKey {
		b.log.WarnContext(ctx, "a poll failed; the next one takes its place", "job", job.String(), "error", err)
		return nil
	}
	if wait, ok := errors.AsType[*github.Wait](err); ok {
		return fmt.Errorf("%w: %w", wait, store.Snooze(wait.For))
	}
	return err
}

func (b *Bot) route(ctx context.Context, job store.Job) error {
	switch job.Kind {
	case jobDelivery:
		return b.deliver(ctx, job)
	case jobTick:
		return b.tick(ctx)
	case jobCatchUp:
		return b.catchUp(ctx)
	case jobRedeliver:
		return b.redeliver(ctx, job)
	case jobInstallations:
		return b.syncInstallations(ctx)
	case jobInstallation:
		return b.syncInstallation(ctx, job.Installation)
	case jobUpkeep:
		return b.upkeep(ctx)
	}
	repo, found, err := b.store.Repo(ctx, job.Repo)
	if err != nil || !found {
		return err
	}
	return b.inRepository(ctx, repo, job, func(r *repository) error { return r.route(ctx, job) })
}

func (r *repository) route(ctx context.Context, job store.Job) error {
	switch job.Kind {
	case jobIssue:
		return r.reconcile(ctx, job.Number, visit{read: true})
	case jobReview:
		return r.reconcile(ctx, job.Number, visit{})
	case jobBacklog:
		return r.reconcile(ctx, job.Number, visit{read: true, backlog: true})
	case jobScan:
		return r.scan(ctx)
	case jobSweepRound:
		return r.sweepRound(ctx)
	case jobDispatch:
		return r.dispatch(ctx)
	case jobSetup:
		return r.needSetup(ctx, 0)
	case jobSetupChanged:
		return r.withSavedSetup(ctx, func(ctx context.Context) error {
			return errors.Join(r.enqueueOpenIssues(ctx, jobReview), r.store.Enqueue(ctx, r.job(jobDispatch, 0)))
		})
	case jobConfigChanged:
		return r.configChanged(ctx)
	case jobConfigReport:
		return r.reportConfig(ctx)
	case jobFile:
		return r.fileFlakes(ctx)
	case jobPullComment:
		return r.commentOnPull(ctx, job.Number)
	case jobTidy:
		return r.store.Tidy(ctx, r.ID)
	default:
		return fmt.Errorf("unknown kind of job %q; it may come from a newer release", job.Kind)
	}
}

// job returns a job in this repository. It keeps the urgency and the delivery id of the one that leads to it.
func (r *repository) job(kind string, number int) store.Job {
	return store.Job{Kind: kind, Installation: r.Installation, Repo: r.ID, Number: number, Delivery: r.cause.Delivery, Urgent: r.cause.Urgent}
}

func (r *repository) jobs(kind string, numbers []int) []store.Job {
	jobs := make([]store.Job, 0, len(numbers))
	for _, number := range distinct(numbers) {
		job := r.job(kind, number)
		if len(numbers) > 1 {
			// Many jobs from one event must not go ahead of other installations' deliveries.
			job.Delivery, job.Urgent = "", false
		}
		jobs = append(jobs, job)
	}
	return jobs
}
