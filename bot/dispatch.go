package bot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	sweepsLock = "sweeps"
	// maxPlanBytes fits a plan in one environment variable, on Windows too.
	maxPlanBytes = 30000
	// runAppears is how long GitHub may take to list a run that was dispatched.
	runAppears    = 30 * time.Second
	sweepIDLength = 16
)

// sweepRound is a tick of the repository's schedule. It asks the issues that
// have waited longest first, until the day's budget is spent, and sends their sweeps together.
func (r *repository) sweepRound(ctx context.Context) error {
	if err := r.askIssues(ctx, true, visit{batched: true}); err != nil {
		return err
	}
	if err := r.dispatch(ctx); err != nil {
		return err
	}
	return r.store.ScheduleSweeps(ctx, r.ID, r.cfg.NextSweep(r.now()))
}

func (r *repository) askIssues(ctx context.Context, wantingSweep bool, v visit) error {
	numbers, err := r.store.OpenIssues(ctx, r.ID, wantingSweep)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		spent, err := r.store.SweepSecondsToday(ctx, r.ID)
		if err != nil || minutes(spent)+minAskedTime.Minutes() > float64(r.cfg.Sweep.MinutesPerDay) {
			return err
		}
		if err := r.reconcile(ctx, number, v); err != nil {
			// One issue's trouble must not hold up the others' sweeps.
			if err := r.store.Enqueue(ctx, r.job(jobReview, number)); err != nil {
				return err
			}
		}
	}
	return nil
}

// dispatch sends the queued tasks to Actions: one run for each runner and commit.
func (r *repository) dispatch(ctx context.Context) error {
	// Tasks that were queued before a dry run began wait for its end.
	if may, err := r.mayWrite(); !may {
		return err
	}
	return r.locked(ctx, sweepsLock, func(ctx context.Context) error {
		queued, err := r.store.TasksIn(ctx, r.ID, store.TaskQueued)
		if err != nil {
			return err
		}
		queued = filter(queued, func(t store.Task) bool { return r.runsOn(t.Platform) != "" })
		for len(queued) > 0 {
			var batch []store.Task
			batch, queued = nextBatch(queued)
			sw := store.Sweep{RunsOn: r.runsOn(batch[0].Platform), Commit: batch[0].Commit}
			if sw.Commit == "" {
				if sw.Commit, err = r.head(ctx); err != nil {
					return err
				}
			}
			if _, err := r.startSweep(ctx, sw, batch); err != nil {
				return err
			}
		}
		sweeps, err := r.store.Sweeps(ctx, r.ID)
		for _, sw := range sweeps {
			if sw.RunsOn != "" && !sw.Sent {
				err = errors.Join(err, r.send(ctx, sw))
			}
		}
		return err
	})
}

// nextBatch takes the first task and those that can share its run.
func nextBatch(queued []store.Task) (batch, rest []store.Task) {
	size := 0
	for _, t := range queued {
		encoded, _ := json.Marshal(t.Task) //nolint:errchkjson // A Task always encodes.
		fits := len(batch) < sweep.MaxTasks && size+len(encoded) < maxPlanBytes
		if len(batch) == 0 || fits && t.Platform == batch[0].Platform && t.Commit == batch[0].Commit {
			batch, size = append(batch, t), size+len(encoded)+1
		} else {
			rest = append(rest, t)
		}
	}
	return batch, rest
}

// startSweep stores a plan under a fresh id, which is the nonce by which its run is known.
func (r *repository) startSweep(ctx context.Context, sw store.Sweep, tasks []store.Task) (sweep.Plan, error) {
	sw.Plan = sweep.Plan{Format: sweep.Format, ID: strings.ToLower(rand.Text()[:sweepIDLength]), Platform: tasks[0].Platform}
	sw.At = r.now()
	for n := range tasks {
		tasks[n].State, tasks[n].Sweep, tasks[n].At = store.TaskRunning, sw.Plan.ID, sw.At
		sw.Plan.Tasks = append(sw.Plan.Tasks, tasks[n].Task)
		sw.Keys = append(sw.Keys, tasks[n].Key)
	}
	return sw.Plan, r.store.SaveSweep(ctx, r.ID, sw, tasks...)
}

func (r *repository) send(ctx context.Context, sw store.Sweep) error {
	if !sw.SentAt.IsZero() {
		run, found, err := r.findRun(ctx, sw)
		switch wait := sw.SentAt.Add(runAppears).Sub(r.now()); {
		case err != nil:
			return err
		case found:
			sw.Sent, sw.Run = true, run.ID
			return r.store.SaveSweep(ctx, r.ID, sw)
		case wait > 0:
			return store.Snooze(wait)
		}
	}
	plan, err := json.Marshal(sw.Plan)
	if err != nil {
		return err
	}
	sw.SentAt = r.now()
	if err := r.store.SaveSweep(ctx, r.ID, sw); err != nil {
		return err
	}
	sw.Run, err = r.gh.Dispatch(ctx, r.cfg.Sweep.Workflow, r.DefaultBranch, map[string]string{
		sweep.InputID: sw.Plan.ID, sweep.InputPlan: string(plan), sweep.InputRunner: sw.RunsOn, sweep.InputRef: sw.Commit,
	})
	_, waiting := errors.AsType[*github.Wait](err)
	switch {
	case err == nil:
		sw.Sent = true
	case waiting:
		sw.SentAt = time.Time{}
	case refused(err), absent(err):
		return r.loseSweep(ctx, sw, "the workflow could not be started: "+err.Error())
	}
	return errors.Join(err, r.store.SaveSweep(ctx, r.ID, sw))
}

// isRunOf accepts only the run that the bot dispatched: by its id, or where
// GitHub gave none, by the nonce in the title of a run that the bot itself started.
func (r *repository) isRunOf(ctx context.Context, sw store.Sweep, run github.Run) (bool, error) {
	if sw.Run != 0 || sw.RunsOn == "" {
		return sw.Run == run.ID, nil
	}
	if run.Event != "workflow_dispatch" || run.Fork || !slices.Contains(strings.Fields(run.Title), sw.Plan.ID) {
		return false, nil
	}
	return r.isSelf(ctx, run.Actor)
}

func (r *repository) findRun(ctx context.Context, sw store.Sweep) (github.Run, bool, error) {
	if sw.Run != 0 {
		run, err := r.gh.Run(ctx, sw.Run)
		return run, err == nil, unlessAbsent(err)
	}
	runs, err := r.gh.Runs(ctx, github.RunFilter{Workflow: r.cfg.Sweep.Workflow, Event: "workflow_dispatch", Since: r.onGitHub(sw.At).Add(-clockSlack)})
	for _, run := range runs {
		if ours, err := r.isRunOf(ctx, sw, run); ours || err != nil {
			return run, ours, err
		}
	}
	return github.Run{}, false, unlessAbsent(err)
}
