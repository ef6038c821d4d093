package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
)

// workflowTime is how long a sweep takes by the simulated clock.
const workflowTime = 2 * time.Minute

// dispatched returns a run that the bot has started and nobody has carried out.
func (d *Demo) dispatched() *sandbox.Run {
	for _, repo := range d.repos {
		for _, run := range repo.Runs() {
			if run.State().Conclusion == "" {
				return run
			}
		}
	}
	return nil
}

// sweep does what the sweep workflow does, with the inputs that the bot gave it.
func (d *Demo) sweep(ctx context.Context, run *sandbox.Run) error {
	plan, err := sweep.ReadPlan(strings.NewReader(run.Inputs[sweep.InputPlan]))
	if err != nil {
		return err
	}
	commit := run.Inputs[sweep.InputRef]
	dir, err := d.checkout(run.Repo, commit)
	if err != nil {
		return err
	}
	cfg, err := config.Load(dir)
	if err != nil {
		return err
	}
	sweeper := sweep.Sweeper{Checkout: dir, Project: cfg.Project(kit.DirTree(dir)), Commit: commit}
	// The demo needs no git, and the race detector would compile the standard library again.
	sweeper.Export = func(commit string) (string, error) { return d.checkout(run.Repo, commit) }
	sweeper.RecipesOff = []string{"race"}
	report := sweeper.Execute(ctx, plan)
	if err := ctx.Err(); err != nil {
		return err
	}
	d.clock.Advance(workflowTime)
	job := sandbox.Job{Name: "sweep"}
	for _, r := range report.Results {
		if n := slices.IndexFunc(r.Trials, func(t flake.Run) bool { return t.Outcome == flake.NotRun }); n >= 0 {
			return fmt.Errorf("a sweep could not run %s: %s", r.Test.Name, r.Trials[n].Reason)
		}
		runs, text := describeSweep(r)
		d.runs += runs
		d.tell(Event{Kind: Swept, Repo: run.Repo.FullName(), Number: r.Issue, Text: text})
		job.Log += text + "\n"
	}
	text, err := json.Marshal(report)
	if err != nil {
		return err
	}
	files := map[string]string{sweep.ReportFile: string(text)}
	artifacts := []sandbox.Artifact{{Name: sweep.ArtifactName, Files: files}}
	run.Complete(sandbox.Result{Jobs: []sandbox.Job{job}, Artifacts: artifacts})
	return nil
}

func describeSweep(r sweep.Result) (runs int, text string) {
	runs, text = r.Runs, fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed)
	if c := r.Contrast; c != nil {
		runs = c.Before.Runs + c.After.Runs
		text = fmt.Sprintf("the old code failed %d of %d, the new code %d of %d",
			c.Before.Failed, c.Before.Runs, c.After.Failed, c.After.Runs)
	} else if found := r.Reproduction; found != nil {
		for _, tried := range found.Tried {
			runs += tried.Runs
		}
		text = fmt.Sprintf("%d of %d failed under %s", found.Failed, found.Runs, cmp.Or(found.Recipe, "any recipe"))
	}
	return runs, fmt.Sprintf("%s: %s, in %.1f s", r.Test.Name, text, r.Seconds)
}

// checkout writes a commit into a folder of its own, always the same so that Go's build cache serves it.
func (d *Demo) checkout(repo *sandbox.Repo, commit string) (string, error) {
	dir := filepath.Join(d.dir, commit)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	return dir, repo.Checkout(commit, dir)
}
