package effect

import (
	"cmp"
	"context"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// QueueTask queues a sweep of one test. With Dispatch, it is handed out at once.
type QueueTask struct {
	Task     issue.Task
	Dispatch bool
}

func (e QueueTask) apply(ctx context.Context, s step) error {
	var then []store.Job
	if e.Dispatch {
		then = append(then, s.Job(job.Dispatch, 0))
	}
	e.Task.Key = s.action.Key
	return s.repeatable(ctx, s.action, func() error {
		return s.Store.QueueTask(ctx, s.ID, e.Task, policy.SecondsPerDay(s.Config), then...)
	})
}

// StartSweep starts the sweep workflow, and returns its run's id if GitHub gives one.
// The caller has asked MayWrite, and stores the intent with the sweep.
func (w Writer) StartSweep(ctx context.Context, branch string, inputs map[string]string) (int64, error) {
	return w.write().Dispatch(ctx, w.Config.Sweep.Workflow, cmp.Or(branch, w.DefaultBranch), inputs)
}

// Rerun re-runs a run's failed jobs once.
type Rerun struct{ Run github.Run }

func (e Rerun) apply(ctx context.Context, s step) error {
	if err := s.BeforeRerun(ctx, e.Run); err != nil {
		return err
	}
	return s.once(ctx, s.action, func(tried time.Time) error {
		startedSince := e.Run.Attempt > 1 && !e.Run.StartedAt.Before(tried.Truncate(time.Second))
		if !tried.IsZero() && (startedSince || !github.Unsuccessful(e.Run.Conclusion)) {
			return nil
		}
		return s.write().RerunFailedJobs(ctx, e.Run.ID)
	})
}
