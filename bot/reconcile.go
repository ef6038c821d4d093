package bot

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/plan"
)

// maxPasses is far more than any visit needs. It keeps a fault from holding an issue for good.
const maxPasses = 10_000

// reconcile makes an issue what its facts say it should be. It is safe to repeat at any time.
func (r *repository) reconcile(ctx context.Context, number int, visit gather.Visit) error {
	err := r.Locked(ctx, job.IssueLock(number), func(ctx context.Context) error {
		snapshot, err := r.reader.Issue(ctx, number, visit)
		if err != nil {
			return err
		}
		return r.loop(ctx, snapshot, plan.Issue)
	})
	if err != nil {
		return fmt.Errorf("issue %d: %w", number, err)
	}
	return nil
}

// answerOnPull carries out the commands on a pull request.
func (r *repository) answerOnPull(ctx context.Context, number int) error {
	return r.Locked(ctx, "pull/"+strconv.Itoa(number), func(ctx context.Context) error {
		snapshot, err := r.reader.Pull(ctx, number)
		if snapshot == nil || err != nil {
			return err
		}
		return r.loop(ctx, snapshot, plan.Pull)
	})
}

type planFunc func(*gather.Snapshot, plan.Progress, time.Time) plan.Plan

// loop plans and applies, and goes round again while a plan lacks something or an effect has changed the facts.
func (r *repository) loop(ctx context.Context, s *gather.Snapshot, next planFunc) (err error) {
	var p plan.Plan
	for range maxPasses {
		p = next(s, p.Progress, r.Now())
		s.Record = p.Record
		switch {
		case len(p.Questions) > 0:
			err = r.reader.Answer(ctx, s, p.Questions)
		case r.writer.Apply(ctx, &s.Record, p.Effects, p.Outcomes) && !p.Again:
			return p.Err
		default:
			err = r.reader.Refresh(ctx, s)
		}
		if err != nil {
			return errors.Join(p.Err, err)
		}
	}
	return fmt.Errorf("the plan did not settle in %d passes", maxPasses)
}
