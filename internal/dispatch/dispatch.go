// Package dispatch hands queued sweep tasks to machines as plans, and turns their reports into runs.
package dispatch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testjob"
)

const (
	sweepsLock = "sweeps"
	// maxPlanBytes fits a plan in one environment variable, on Windows too.
	maxPlanBytes, maxLegBytes = 28000, 2000
	// runAppears is how long GitHub may take to list a run that was dispatched.
	runAppears    = 30 * time.Second
	sweepIDLength = 16
)

// Dispatcher looks after the sweeps of one repository.
type Dispatcher struct {
	gather.Reader
	Writer effect.Writer
}

// Send sends the queued tasks to Actions: one run for each leg and commit.
func (d Dispatcher) Send(ctx context.Context) error {
	// Tasks that were queued before a dry run began wait for its end.
	if may, err := d.Writer.MayWrite(); !may {
		return err
	}
	return d.Locked(ctx, sweepsLock, func(ctx context.Context) error {
		if err := d.batchForActions(ctx); err != nil {
			return err
		}
		sweeps, err := d.Store.Sweeps(ctx, d.ID)
		for _, sw := range list.Filter(sweeps, unsent) {
			err = errors.Join(err, d.send(ctx, sw))
		}
		return err
	})
}

func unsent(sw store.Sweep) bool { return sw.RunsOn != "" && !sw.Sent }

func (d Dispatcher) batchForActions(ctx context.Context) error {
	runsOn := d.RunsOn()
	queued, err := d.Store.TasksIn(ctx, d.ID, issue.TaskQueued)
	queued = list.Filter(queued, func(t issue.Task) bool { return runsOn[t.Platform] != "" })
	for len(queued) > 0 && err == nil {
		var batch []issue.Task
		batch, queued = nextBatch(queued)
		err = d.startOnActions(ctx, batch)
	}
	return err
}

// startOnActions plans a run on the leg where the tasks' tests failed.
func (d Dispatcher) startOnActions(ctx context.Context, batch []issue.Task) (err error) {
	first := batch[0]
	sw := store.Sweep{Commit: first.Commit}
	if sw.Commit == "" {
		sw.Commit, err = d.Head(ctx)
	} else if first.PR != 0 {
		sw.Branch, err = d.branchOf(ctx, first.PR)
	}
	leg, legErr := d.Leg(ctx, first.Job)
	runner, runnerErr := d.RunnerFor(ctx, first.Platform, first.Job)
	if err := errors.Join(err, legErr, runnerErr); err != nil {
		return err
	}
	if sw.RunsOn = runner; leg.Matrix != nil && len(leg.Matrix) < maxLegBytes {
		workflow, _, _ := strings.Cut(first.Job, "/")
		sw.Plan.Legs = map[string]json.RawMessage{testjob.LegKey(workflow, leg.ID): leg.Matrix}
	}
	// Actions stops the job where the reservations end.
	for _, t := range batch {
		sw.Plan.Minutes += t.Machine().Minutes(t.Seconds)
	}
	_, err = d.start(ctx, sw, batch)
	return err
}

// branchOf is where a pull request is swept. A run may write the caches of its branch, so code that nobody has merged
// must not run on the default one.
func (d Dispatcher) branchOf(ctx context.Context, number int) (string, error) {
	pull, err := d.GitHub.Pull(ctx, number)
	if pull.Merged {
		return "", err
	}
	return pull.HeadRef, err
}

// nextBatch takes the first task and those that can share its run.
func nextBatch(queued []issue.Task) (batch, rest []issue.Task) {
	size := 0
	for _, t := range queued {
		encoded, _ := json.Marshal(t.Task) // A Task always encodes.
		fits := len(batch) < sweep.MaxTasks && size+len(encoded) < maxPlanBytes
		if len(batch) == 0 || fits && shareRun(t, batch[0]) {
			batch, size = append(batch, t), size+len(encoded)+1
		} else {
			rest = append(rest, t)
		}
	}
	return batch, rest
}

func shareRun(a, b issue.Task) bool {
	return a.Platform == b.Platform && a.Commit == b.Commit && a.Job == b.Job
}

// HandOut gives a machine outside Actions the queued tasks for its platform.
func (d Dispatcher) HandOut(ctx context.Context, platform flake.Platform) (sweep.Plan, error) {
	plan := sweep.Plan{Format: sweep.Format, Platform: platform, Tasks: []sweep.Task{}}
	err := d.Locked(ctx, sweepsLock, func(ctx context.Context) error {
		queued, err := d.Store.TasksIn(ctx, d.ID, issue.TaskQueued)
		tasks := list.Filter(queued, func(t issue.Task) bool { return t.Platform == platform && t.Commit == "" })
		if err == nil && len(tasks) > 0 {
			plan, err = d.start(ctx, store.Sweep{}, list.First(tasks, sweep.MaxTasks))
		}
		return err
	})
	return plan, err
}

// start stores a plan under a fresh id, which is the nonce by which its run is known.
func (d Dispatcher) start(ctx context.Context, sw store.Sweep, tasks []issue.Task) (sweep.Plan, error) {
	id := strings.ToLower(rand.Text()[:sweepIDLength])
	sw.Plan.Format, sw.Plan.ID, sw.Plan.Platform, sw.At = sweep.Format, id, tasks[0].Platform, d.Now()
	for n := range tasks {
		tasks[n].State, tasks[n].Sweep, tasks[n].At = issue.TaskRunning, id, sw.At
		sw.Plan.Tasks = append(sw.Plan.Tasks, tasks[n].Task)
		sw.Keys = append(sw.Keys, tasks[n].Key)
	}
	return sw.Plan, d.Store.SaveSweep(ctx, d.ID, sw, tasks...)
}

func (d Dispatcher) send(ctx context.Context, sw store.Sweep) error {
	if !sw.SentAt.IsZero() {
		run, err := d.findRun(ctx, sw)
		switch wait := sw.SentAt.Add(runAppears).Sub(d.Now()); {
		case err != nil:
			return err
		case run.ID != 0:
			sw.Sent, sw.Run = true, run.ID
			return d.Store.SaveSweep(ctx, d.ID, sw)
		case wait > 0:
			return store.Snooze(wait)
		}
	}
	plan, err := json.Marshal(sw.Plan)
	if err != nil {
		return err
	}
	sw.SentAt = d.Now()
	if err := d.Store.SaveSweep(ctx, d.ID, sw); err != nil {
		return err
	}
	sw.Run, err = d.Writer.StartSweep(ctx, sw.Branch, map[string]string{
		sweep.InputID: sw.Plan.ID, sweep.InputPlan: string(plan), sweep.InputRunner: sw.RunsOn, sweep.InputRef: sw.Commit,
	})
	_, waiting := errors.AsType[*github.Wait](err)
	switch {
	case err == nil:
		sw.Sent = true
	case waiting:
		sw.SentAt = time.Time{}
	case github.Refused(err), github.Absent(err):
		problem := "the workflow could not be started: " + err.Error()
		if sw.Branch != "" {
			problem += "; a pull request is swept on its own branch, which must have the workflow"
		}
		return d.lose(ctx, sw, problem)
	}
	return errors.Join(err, d.Store.SaveSweep(ctx, d.ID, sw))
}

// isRunOf accepts only the run that the bot dispatched: by its id, or where
// GitHub gave none, by the nonce in the title of a run that the bot itself started.
func (d Dispatcher) isRunOf(ctx context.Context, sw store.Sweep, run github.Run) (bool, error) {
	if sw.Run != 0 || sw.RunsOn == "" {
		return sw.Run == run.ID, nil
	}
	if run.Event != "workflow_dispatch" || run.Fork || !slices.Contains(strings.Fields(run.Title), sw.Plan.ID) {
		return false, nil
	}
	return d.IsSelf(ctx, run.Actor)
}

// findRun returns a run whose ID is 0 if there is none.
func (d Dispatcher) findRun(ctx context.Context, sw store.Sweep) (github.Run, error) {
	if sw.Run != 0 {
		run, err := d.GitHub.Run(ctx, sw.Run)
		return run, github.UnlessAbsent(err)
	}
	runs, err := d.GitHub.Runs(ctx, github.RunFilter{
		Workflow: d.Config.Sweep.Workflow, Event: "workflow_dispatch", Since: d.OnGitHub(sw.At).Add(-job.ClockSlack),
	})
	for _, run := range runs {
		if ours, err := d.isRunOf(ctx, sw, run); ours || err != nil {
			return run, err
		}
	}
	return github.Run{}, github.UnlessAbsent(err)
}
