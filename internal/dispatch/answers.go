package dispatch

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/intake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
)

// answer ends each task by its result, and returns the runs.
// Only what was asked for is taken, under the tasks' own names.
func answer(tasks []issue.Task, results []sweep.Result, b intake.Build) (evidence []store.TestRuns) {
	results = slices.Clone(results)
	for n := range tasks {
		task := &tasks[n]
		at := slices.IndexFunc(results, func(result sweep.Result) bool {
			return result.Issue == task.Issue && (result.Test.ID == task.Test.ID || flake.Same(result.Test, task.Test))
		})
		if at < 0 {
			task.State, task.Problem = issue.TaskLost, "the report leaves the test out"
			continue
		}
		result := results[at]
		results = slices.Delete(results, at, at+1)
		if len(result.Trials) == 0 && !task.Bisect {
			task.State, task.Problem = issue.TaskLost, cmp.Or(result.Stopped, "no trial was made")
			continue
		}
		if task.IsEvidence() {
			evidence = append(evidence, store.TestRuns{Test: task.Test, Runs: tally(result.Trials, b, task.FailedOn)})
		}
		task.State, task.URL, task.Result = issue.TaskDone, b.URL, new(summary(result))
	}
	return evidence
}

func lost(tasks []issue.Task, problem string) []issue.Task {
	for n := range tasks {
		tasks[n].State, tasks[n].Problem = issue.TaskLost, problem
	}
	return tasks
}

// charged shares among ended tasks the time that their job took besides: its set-up, or all of it if no report came.
func charged(tasks []issue.Task, took time.Duration) []issue.Task {
	rest := int(took.Seconds())
	for _, t := range tasks {
		rest -= t.Cost()
	}
	for n := range tasks {
		tasks[n].Overhead = max(0, rest) / len(tasks)
	}
	return tasks
}

// summary is a result small enough to keep with its task, with no seed that could not go in a command.
func summary(r sweep.Result) sweep.Result {
	r.Trials = list.First(list.Filter(r.Trials, func(t flake.Run) bool { return t.Outcome == flake.NotRun }), 1)
	r.FailingSeeds, r.PassingSeeds = list.First(r.FailingSeeds, issue.MaxSeeds), nil
	r.GoodSeed, r.BadSeed, r.Seconds = intake.SafeSeed(r.GoodSeed), intake.SafeSeed(r.BadSeed), max(r.Seconds, 0)
	return r
}

// tally turns trials into runs, in order, with alike neighbours counted together.
// A trial is on the build's commit, unless it is on the one other that was asked for.
func tally(trials []flake.Run, b intake.Build, otherCommit string) (runs []policy.Run) {
	for _, trial := range trials {
		if trial.Recipe != "" {
			// What was provoked says nothing of everyday runs.
			continue
		}
		run := b.Run(trial)
		if trial.Commit != "" && trial.Commit == otherCommit {
			run.Commit = otherCommit
		}
		// A fresh seed that passed matters only as a count, once there is one to offer for a pin.
		if n := len(runs) - 1; n > 0 && countsWith(runs[n], run) {
			runs[n] = intake.Joined(runs[n], run)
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
