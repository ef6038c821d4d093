package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
)

// maxSweepReport is room for some 100,000 trials.
const maxSweepReport = 64 << 20

// onSweepRun reads a finished run of the sweep workflow, if the bot dispatched it.
func (r *repository) onSweepRun(ctx context.Context, run github.Run) error {
	return r.locked(ctx, sweepsLock, func(ctx context.Context) error {
		sweeps, err := r.store.Sweeps(ctx, r.ID)
		if err != nil {
			return err
		}
		for _, sw := range sweeps {
			if ours, err := r.isRunOf(ctx, sw, run); err != nil {
				return err
			} else if ours {
				return r.readSweepRun(ctx, sw, run)
			}
		}
		return nil
	})
}

func (r *repository) readSweepRun(ctx context.Context, sw store.Sweep, run github.Run) error {
	artifacts, err := r.gh.Artifacts(ctx, run.ID)
	if err != nil {
		return err
	}
	jobs, err := r.gh.Jobs(ctx, run.ID, run.Attempt)
	if unlessAbsent(err) != nil {
		return err
	}
	for _, job := range filter(jobs, func(job github.Job) bool { return !job.StartedAt.IsZero() }) {
		sw.Took += max(0, job.CompletedAt.Sub(job.StartedAt))
	}
	n := slices.IndexFunc(artifacts, func(a github.Artifact) bool { return a.Name == sweep.ArtifactName && !a.Expired })
	if n < 0 {
		return r.loseSweep(ctx, sw, "its run ended as "+run.Conclusion+" and left no report")
	}
	var report sweep.Report
	err = budgetOf(maxSweepReport).read(ctx, func(ctx context.Context) (io.ReadCloser, error) { return r.gh.Download(ctx, artifacts[n].ID) }, func(body io.Reader) error {
		return eachFile(body, func(name string, file io.Reader) (err error) {
			if name == "" || path.Base(name) == sweep.ReportFile {
				report, err = decodeSweepReport(file)
			}
			return err
		})
	})
	switch {
	case absent(err), errors.Is(err, ErrBadInput), errors.Is(err, ErrTooLarge):
		return r.loseSweep(ctx, sw, "its report could not be read: "+err.Error())
	case err != nil:
		return err
	case report.Plan != sw.Plan.ID || report.Commit != "" && report.Commit != sw.Commit:
		return r.loseSweep(ctx, sw, "its report is for another plan or commit")
	}
	return r.takeSweepReport(ctx, sw, report, build{key: "sweep-" + sw.Plan.ID, url: run.HTMLURL, commit: sw.Commit, onDefault: true})
}

func decodeSweepReport(from io.Reader) (sweep.Report, error) {
	report, err := sweep.ReadReport(budgetOf(maxSweepReport).reader(from))
	if errors.Is(err, sweep.ErrBadReport) {
		err = fmt.Errorf("%w: %w", ErrBadInput, err)
	}
	return report, err
}

// takeSweepReport ends a sweep. Only what its plan asked for is taken, under the plan's own names.
func (r *repository) takeSweepReport(ctx context.Context, sw store.Sweep, report sweep.Report, b build) error {
	tasks, err := r.tasksOf(ctx, sw)
	if err != nil {
		return err
	}
	b.at, b.source = sw.At, flake.FromSweep
	b.platform = flake.NewPlatform(cmp.Or(report.Platform.OS(), sw.Plan.Platform.OS()), slices.Concat(report.Platform.Tags(), sw.Plan.Platform.Tags())...)
	var evidence []store.TestRuns
	results := slices.Clone(report.Results)
	for n := range tasks {
		task := &tasks[n]
		at := slices.IndexFunc(results, func(result sweep.Result) bool {
			return result.Issue == task.Issue && (result.Test.ID == task.Test.ID || flake.Same(result.Test, task.Test))
		})
		if at < 0 {
			task.State, task.Problem = store.TaskLost, "the report leaves the test out"
			continue
		}
		result := results[at]
		results = slices.Delete(results, at, at+1)
		if len(result.Trials) == 0 && !task.Bisect {
			task.State, task.Problem = store.TaskLost, cmp.Or(result.Stopped, "no trial was made")
			continue
		}
		if isEvidence(*task) {
			evidence = append(evidence, store.TestRuns{Test: task.Test, Runs: tally(result.Trials, b, task.FailedOn)})
		}
		task.State, task.URL, task.Result = store.TaskDone, b.url, new(summary(result))
	}
	return r.endTasks(ctx, sw.Plan.ID, charged(tasks, sw), evidence)
}

// charged shares among ended tasks the time that their job took besides: its set-up, or all of it if no report came.
func charged(tasks []store.Task, sw store.Sweep) []store.Task {
	rest := int(sw.Took.Seconds())
	for _, t := range tasks {
		rest -= t.Cost()
	}
	for n := range tasks {
		tasks[n].Overhead = max(0, rest) / len(tasks)
	}
	return tasks
}

// summary is a result small enough to keep with its task, with no seed that could not go in a command.
func summary(result sweep.Result) sweep.Result {
	result.Trials = first(filter(result.Trials, func(t flake.Run) bool { return t.Outcome == flake.NotRun }), 1)
	result.FailingSeeds, result.PassingSeeds = first(result.FailingSeeds, keptSeeds), nil
	result.GoodSeed, result.BadSeed, result.Seconds = safeSeed(result.GoodSeed), safeSeed(result.BadSeed), max(result.Seconds, 0)
	return result
}

func (r *repository) tasksOf(ctx context.Context, sw store.Sweep) ([]store.Task, error) {
	running, err := r.store.TasksIn(ctx, r.ID, store.TaskRunning)
	tasks := filter(running, func(t store.Task) bool { return t.Sweep == sw.Plan.ID })
	// Results come in the plan's order, which tells two tasks for one test apart.
	slices.SortStableFunc(tasks, func(a, b store.Task) int { return slices.Index(sw.Keys, a.Key) - slices.Index(sw.Keys, b.Key) })
	return tasks, err
}

func (r *repository) loseSweep(ctx context.Context, sw store.Sweep, problem string) error {
	r.log.WarnContext(ctx, "a sweep gave no answer", "sweep", sw.Plan.ID, "problem", problem)
	tasks, err := r.tasksOf(ctx, sw)
	if err != nil {
		return err
	}
	return r.endTasks(ctx, sw.Plan.ID, charged(lost(tasks, problem), sw), nil)
}

func lost(tasks []store.Task, problem string) []store.Task {
	for n := range tasks {
		tasks[n].State, tasks[n].Problem = store.TaskLost, problem
	}
	return tasks
}

func (r *repository) endTasks(ctx context.Context, id string, tasks []store.Task, evidence []store.TestRuns) error {
	var numbers []int
	for n := range tasks {
		tasks[n].EndedAt = r.now()
		numbers = append(numbers, tasks[n].Issue)
	}
	return r.store.EndSweep(ctx, r.ID, id, tasks, evidence, r.jobs(jobReview, numbers)...)
}

// tally turns trials into runs, in order, with alike neighbours counted together.
// A trial is on the build's commit, unless it is on the one other that was asked for.
func tally(trials []flake.Run, b build, otherCommit string) []policy.Run {
	var runs []policy.Run
	for _, trial := range trials {
		run := b.run(trial)
		if trial.Commit != "" && trial.Commit == otherCommit {
			run.Commit = otherCommit
		}
		// A fresh seed that passed matters only as a count, once there is one to offer for a pin.
		if n := len(runs) - 1; n > 0 && countsWith(runs[n], run) {
			total := float64(runs[n].Count)*runs[n].Seconds + run.Seconds
			if runs[n].Count++; !run.Replay {
				runs[n].Seed = flake.Seed{}
			}
			runs[n].Seconds = total / float64(runs[n].Count)
		} else {
			runs = append(runs, run)
		}
	}
	return runs
}

func countsWith(a, b policy.Run) bool {
	if a.Failed() || b.Failed() {
		return false
	}
	if !b.Replay {
		a.Seed = b.Seed
	}
	a.Count, a.Seconds = b.Count, b.Seconds
	return a == b
}
