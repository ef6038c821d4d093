package bot

import (
	"context"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/intake"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/sweep"
)

// sweepRound is a tick of the repository's schedule. It sends the sweeps of all its issues together.
func (r *repository) sweepRound(ctx context.Context) error {
	if err := r.askIssues(ctx, true, nil); err != nil {
		return err
	}
	if err := r.sweeps.Send(ctx); err != nil {
		return err
	}
	return r.Store.ScheduleSweeps(ctx, r.ID, r.Config.NextSweep(r.Now()))
}

// PlanSweep gives a machine outside Actions the sweeps that the bot wants on its platform.
func (b *Bot) PlanSweep(ctx context.Context, token, platformName string) (tasks sweep.Plan, err error) {
	err = b.withToken(ctx, token, func(r *repository) error {
		platform, err := intake.PlatformNamed(platformName, "", r.Config)
		if err != nil {
			return err
		}
		known, err := r.reader.NoteAsking(ctx, platform)
		if err != nil {
			return err
		}
		// An issue that nothing could sweep until now has not asked for one.
		if err := r.askIssues(ctx, known, &platform); err != nil {
			return err
		}
		tasks, err = r.sweeps.HandOut(ctx, platform)
		return err
	})
	return tasks, err
}

// askIssues has issues queue their sweeps, those that have waited longest first, until the day's budget is spent.
func (r *repository) askIssues(ctx context.Context, wantingSweep bool, asking *flake.Platform) error {
	numbers, err := r.Store.OpenIssues(ctx, r.ID, wantingSweep)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		spent, err := r.Store.SweepSecondsToday(ctx, r.ID)
		if err != nil || spent >= policy.SecondsPerDay(r.Config) {
			return err
		}
		// One issue's trouble must not hold up the others' sweeps.
		if r.reconcile(ctx, number, gather.Visit{Batched: true, Asking: asking}) != nil {
			if err := r.Enqueue(ctx, job.Review, number); err != nil {
				return err
			}
		}
	}
	return nil
}
