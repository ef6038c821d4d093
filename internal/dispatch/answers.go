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
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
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
		result = asAsked(result, task.Task)
		if len(result.Trials) == 0 && !task.Bisect && result.Reproduction == nil && result.Contrast == nil {
			task.State, task.Problem = issue.TaskLost, cmp.Or(result.Stopped, "no trial was made")
			continue
		}
		if task.IsEvidence() {
			evidence = append(evidence, store.TestRuns{Test: task.Test, Runs: tally(result.Trials, b, task.FailedOn)})
		}
		task.State, task.URL, task.Result = issue.TaskDone, b.URL, new(summary(result))
		task.Ran = policy.Swept{At: b.At, Platform: b.Platform, Commit: b.Commit, URL: b.URL}
	}
	return evidence
}

func lost(tasks []issue.Task, problem string) []issue.Task {
	for n := range tasks {
		tasks[n].State, tasks[n].Problem = issue.TaskLost, problem
	}
	return tasks
}

// asAsked gives a result the one kind of answer that its task asked for, with no recipe that could not be asked for
// again. Trials with no word of a search are one of plain runs alone.
func asAsked(r sweep.Result, task sweep.Task) sweep.Result {
	found, c := r.Reproduction, r.Contrast
	r.Reproduction, r.Contrast = nil, nil
	switch {
	case task.Contrasts():
		if r.Trials = nil; c == nil || !usable(c.Recipe, c.Before.Count) {
			c = &proof.Contrast{Verdict: proof.Unknown, Reason: "The sweep made no contrast; update its flaketender."}
		}
		r.Contrast = c
	case task.Reproduce:
		if found == nil || found.Reproduced && (found.Failed < 1 || !usable(found.Recipe, found.Count)) {
			plain := proof.Count{Runs: r.Passed + r.Failed}
			found = &proof.Reproduction{
				Count: plain, Passed: r.Passed, Tried: []proof.Tried{{Recipe: recipe.Plain, Count: plain}}, Reason: r.Stopped,
			}
		}
		r.Reproduction = found
	}
	return r
}

func usable(r recipe.Recipe, c proof.Count) bool {
	_, err := recipe.Parse(string(r))
	return err == nil && c.Failed <= c.Runs && (r != "" || c.Failed == 0)
}

// besideTrials is the seconds that a job took but for its tasks: its set-up, or all of it if no report came.
func besideTrials(tasks []issue.Task, took time.Duration) int {
	rest := int(took.Seconds())
	for _, t := range tasks {
		rest -= t.Took()
	}
	return max(0, rest)
}

// charged shares those seconds among a sweep's ended tasks. GitHub bills a job in whole minutes.
func charged(tasks []issue.Task, sw store.Sweep) []issue.Task {
	rest, trials := besideTrials(tasks, sw.Took), 0
	for _, t := range tasks {
		trials += t.Took()
	}
	rest = policy.Machine{}.Price(trials+rest) - trials
	for n := range tasks {
		tasks[n].Overhead = (rest + n) / len(tasks)
	}
	return tasks
}

// summary is a result small enough to keep with its task, with no seed that could not go in a command.
func summary(r sweep.Result) sweep.Result {
	r.Trials = list.First(list.Filter(r.Trials, func(t flake.Run) bool { return t.Outcome == flake.NotRun }), 1)
	r.FailingSeeds, r.PassingSeeds = list.First(r.FailingSeeds, issue.MaxSeeds), nil
	if found := r.Reproduction; found != nil {
		found.LeftOut, found.Others = nil, list.First(found.Others, 1)
	}
	r.GoodSeed, r.BadSeed, r.Seconds = intake.SafeSeed(r.GoodSeed), intake.SafeSeed(r.BadSeed), max(r.Seconds, 0)
	return r
}

// tally turns trials into runs, in order, with alike neighbours counted together.
// A trial is on the build's commit, unless it is on the one other that was asked for.
func tally(trials []flake.Run, b intake.Build, otherCommit string) (runs []policy.Run) {
	for _, trial := range trials {
		run := b.Run(trial)
		run.Recipe = recipe.Recipe(trial.Recipe)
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
