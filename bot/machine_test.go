package bot_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	// mendedFile is in the commits whose test never fails.
	mendedFile = "mended.py"
	// searchTrials is how many a search gives to each recipe, and mostTrials how many any task makes.
	searchTrials, mostTrials = 50, 400
)

// bug is how the test fails in the sweeps of a commit that is not mended.
type bug struct {
	// needs is the recipe without which it passes.
	needs recipe.Recipe
	// fails says how a trial fails, if it does.
	fails func(task sweep.Task, seed string) *flake.Failure
	// seconds is how long a trial takes, if not a tenth of one.
	seconds float64
}

// oneInTen fails under the seeds that end in 7.
func oneInTen(_ sweep.Task, seed string) *flake.Failure {
	if strings.HasSuffix(seed, "7") {
		return discountFailure()
	}
	return nil
}

func failsUnder(seeds ...string) func(sweep.Task, string) *flake.Failure {
	return func(_ sweep.Task, seed string) *flake.Failure {
		if slices.Contains(seeds, seed) {
			return discountFailure()
		}
		return nil
	}
}

var (
	plainBug  = bug{fails: oneInTen}
	timingBug = bug{needs: "pause", fails: oneInTen}
)

// machine plays the CI job that carries out a plan. Package sweep tests the real one.
type machine struct {
	mu     sync.Mutex
	bug    bug
	plans  []sweep.Plan
	trials int
}

func (w *world) setBug(b bug) {
	w.machine.mu.Lock()
	defer w.machine.mu.Unlock()
	w.machine.bug = b
}

func (w *world) sweeps() []sweep.Plan {
	w.machine.mu.Lock()
	defer w.machine.mu.Unlock()
	return slices.Clone(w.machine.plans)
}

func (w *world) lastTask() sweep.Task {
	plans := w.sweeps()
	return plans[len(plans)-1].Tasks[0]
}

func planOf(t *testing.T, d sandbox.Dispatch) (plan sweep.Plan) {
	t.Helper()
	if err := json.Unmarshal([]byte(d.Inputs[sweep.InputPlan]), &plan); err != nil {
		t.Error(err)
	}
	return plan
}

func (w *world) scriptedSweep(d sandbox.Dispatch) sandbox.Result {
	return sweepResult(w.t, w.scriptedReport(planOf(w.t, d), d.Inputs[sweep.InputRef]))
}

func (w *world) scriptedReport(plan sweep.Plan, commit string) sweep.Report {
	m := &w.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	m.plans = append(m.plans, plan)
	report := sweep.Report{Format: sweep.Format, Plan: plan.ID, Commit: commit, Platform: plan.Platform}
	for _, task := range plan.Tasks {
		j := &scriptedJob{machine: m, task: task, Result: sweep.Result{Issue: task.Issue, Test: task.Test}}
		switch {
		case task.Contrasts():
			after := cmp.Or(task.After, commit)
			j.contrast(task.Before != "" && w.mended(task.Before), w.mended(after))
			j.Contrast.Before.Commit, j.Contrast.After.Commit = task.Before, after
		case task.Reproduce:
			if j.search(w.mended(commit)); task.Diagnose && j.Reproduction.Recipe == recipe.Plain {
				j.sample(false)
			}
		default:
			j.sample(w.mended(commit))
		}
		report.Results = append(report.Results, j.Result)
	}
	return report
}

// mended reads no more than one commit back, so a parent is taken to lack the fix.
func (w *world) mended(revision string) bool {
	return !strings.Contains(revision, "~") && w.repo.Files(revision)[mendedFile] != ""
}

type scriptedJob struct {
	*machine
	sweep.Result
	task sweep.Task
	made int
}

func (j *scriptedJob) each() float64 { return cmp.Or(j.bug.seconds, 0.1) }

func (j *scriptedJob) hasTime() bool {
	return j.task.Seconds == 0 || j.Seconds+j.each() <= float64(j.task.Seconds)
}

func (j *scriptedJob) trial(mended bool, under recipe.Recipe, replay flake.Seed) flake.Run {
	j.trials, j.made = j.trials+1, j.made+1
	j.Seconds = float64(j.made) * j.each()
	run := flake.Run{Test: j.task.Test, Outcome: flake.Passed, Scope: cmp.Or(j.task.Scope, flake.Alone), Seconds: j.each()}
	fresh := flake.Seed{Value: strconv.Itoa(1000 + j.trials), By: j.task.SeedBy}
	if plugin := runner.FactsOf(j.task.Test.Runner).Seeds.Plugin; plugin != nil && fresh.By == "" {
		fresh.By = plugin.By // A real sweep finds that it is installed.
	}
	run.Seed, run.Replay = cmp.Or(replay, fresh), replay.Value != ""
	if under.Provokes() {
		run.Recipe = string(under)
	}
	if !mended && j.bug.fails != nil && string(j.bug.needs) == run.Recipe {
		run.Failure = j.bug.fails(j.task, run.Value)
	}
	if run.Failure != nil {
		run.Outcome = flake.Failed
	}
	return run
}

func (j *scriptedJob) sample(mended bool) {
	for n := 0; n < j.task.Runs && j.hasTime() && (!j.task.FailFast || j.Failed == 0); n++ {
		var replay flake.Seed
		if n < len(j.task.Replay) {
			replay = j.task.Replay[n]
		}
		run := j.trial(mended, j.task.Under, replay)
		if j.Runs, j.Trials = j.Runs+1, append(j.Trials, run); run.Failure != nil {
			j.Failed++
		} else {
			j.Passed++
		}
	}
}

func (j *scriptedJob) search(mended bool) {
	found := &proof.Reproduction{Compared: len(j.task.Like) > 0, Complete: true}
	j.Reproduction = found
	for _, r := range []recipe.Recipe{recipe.Plain, "pause"} {
		tried := proof.Tried{Recipe: r, Scope: flake.Alone}
		for ; tried.Runs < searchTrials && j.hasTime(); tried.Runs++ {
			if run := j.trial(mended, r, flake.Seed{}); run.Failure != nil {
				tried.Failed, found.Failure = tried.Failed+1, run.Failure
			}
		}
		found.Tried, found.Passed = append(found.Tried, tried), found.Passed+tried.Runs-tried.Failed
		if found.Runs += tried.Runs; tried.Failed > 0 {
			found.Reproduced, found.Recipe, found.Scope, found.Count = true, r, tried.Scope, tried.Count
			found.Seconds = float64(tried.Runs) * j.each()
			found.Hint = r.Hint("")
			found.Command = "flaketender sweep --test " + j.task.Test.ID + " --under " + string(r)
			return
		}
	}
}

func (j *scriptedJob) contrast(beforeMended, afterMended bool) {
	c := &proof.Contrast{Recipe: cmp.Or(j.task.Under, j.bug.needs, recipe.Plain), Scope: flake.Alone, Compared: true}
	j.Contrast = c
	for _, seed := range j.task.Replay {
		if j.trial(afterMended, c.Recipe, seed).Failure == nil {
			c.Replayed = append(c.Replayed, seed)
		}
	}
	// Ten at a time, so that each side meets every last digit of a seed.
	for n := 0; n < mostTrials && j.hasTime() && !proof.Settled(c.Before, c.After, j.task.Failures); n++ {
		side, mended := &c.Before, beforeMended
		if n/10%2 == 1 {
			side, mended = &c.After, afterMended
		}
		side.Runs++
		if failure := j.trial(mended, c.Recipe, flake.Seed{}).Failure; failure != nil {
			side.Failed, side.Failure = side.Failed+1, failure
		}
	}
	c.Seconds = j.Seconds
	c.Verdict, c.Reason = proof.Judge(c.Before, c.After, false)
}

func sweepResult(t *testing.T, report sweep.Report) sandbox.Result {
	t.Helper()
	text, err := json.Marshal(report)
	if err != nil {
		t.Error(err)
	}
	files := map[string]string{sweep.ReportFile: string(text)}
	return sandbox.Result{Artifacts: []sandbox.Artifact{{Name: sweep.ArtifactName, Files: files}}}
}
