package bot

import (
	"context"
	"errors"

	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
)

func (b *Bot) schedules() []store.Periodic {
	catchUp := "*/10 * * * *"
	if b.server.Polling() {
		catchUp = "@every " + b.server.Settings.PollInterval.String()
	}
	return []store.Periodic{
		{Spec: "* * * * *", Job: store.Job{Kind: job.Tick}},
		{Spec: catchUp, Job: store.Job{Kind: job.CatchUp}},
		{Spec: "41 2 * * *", Job: store.Job{Kind: job.Upkeep}},
	}
}

// tick is the scheduled pass. Each issue knows when time next matters to it, so the pass only enqueues.
func (b *Bot) tick(ctx context.Context) error {
	due := store.Due{Issue: job.Review, Scan: job.Scan, Sweeps: job.SweepRound, Again: job.RetryAfter}
	_, err := b.store.EnqueueDue(ctx, due)
	return err
}

func (b *Bot) upkeep(ctx context.Context) error {
	if err := errors.Join(b.store.PruneDeliveries(ctx), b.store.Purge(ctx)); err != nil {
		return err
	}
	return b.inEveryRepo(ctx, job.Tidy, "")
}

// poll stands in for webhooks on a machine that GitHub cannot reach.
func (b *Bot) poll(ctx context.Context) error { return b.inEveryRepo(ctx, job.Scan, pollKey) }

// inEveryRepo enqueues a job in each repository, and a check of which repositories there are.
func (b *Bot) inEveryRepo(ctx context.Context, kind, key string) error {
	repos, err := b.store.Repos(ctx)
	if err != nil {
		return err
	}
	return b.store.Enqueue(ctx, append(jobsIn(repos, kind, key), store.Job{Kind: job.Installations, Key: key})...)
}

func jobsIn(repos []store.Repo, kind, key string) []store.Job {
	return list.Map(repos, func(repo store.Repo) store.Job {
		return store.Job{Kind: kind, Installation: repo.Installation, Repo: repo.ID, Key: key}
	})
}
