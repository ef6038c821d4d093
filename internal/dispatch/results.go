package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/intake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
)

// TakeRun reads a finished run of the sweep workflow, if the bot dispatched it.
func (d Dispatcher) TakeRun(ctx context.Context, run github.Run) error {
	return d.Locked(ctx, sweepsLock, func(ctx context.Context) error {
		sweeps, err := d.Store.Sweeps(ctx, d.ID)
		for _, sw := range sweeps {
			if ours, err := d.isRunOf(ctx, sw, run); err != nil {
				return err
			} else if ours {
				return d.readRun(ctx, sw, run)
			}
		}
		return err
	})
}

func (d Dispatcher) readRun(ctx context.Context, sw store.Sweep, run github.Run) error {
	artifacts, err := d.GitHub.Artifacts(ctx, run.ID)
	if err != nil {
		return err
	}
	jobs, err := d.GitHub.Jobs(ctx, run.ID, run.Attempt)
	if github.UnlessAbsent(err) != nil {
		return err
	}
	for _, j := range list.Filter(jobs, func(j github.Job) bool { return !j.StartedAt.IsZero() }) {
		sw.Took += max(0, j.CompletedAt.Sub(j.StartedAt))
	}
	n := slices.IndexFunc(artifacts, func(a github.Artifact) bool { return a.Name == sweep.ArtifactName && !a.Expired })
	if n < 0 {
		if run.Conclusion == github.Cancelled && sw.Took >= time.Duration(sw.Plan.Minutes)*time.Minute {
			return d.outOfTime(ctx, sw)
		}
		why, err := WhyNoReport(ctx, d.GitHub, run, jobs)
		if err != nil {
			return err
		}
		return d.lose(ctx, sw, "its run ended as "+run.Conclusion+" and left no report"+why)
	}
	switch report, err := Download(ctx, d.GitHub, artifacts[n].ID); {
	case input.Unusable(err):
		return d.lose(ctx, sw, "its report could not be read: "+err.Error())
	case err != nil:
		return err
	case report.Plan != sw.Plan.ID || report.Commit != "" && report.Commit != sw.Commit:
		return d.lose(ctx, sw, "its report is for another plan or commit")
	default:
		return d.take(ctx, sw, report, intake.Build{URL: run.HTMLURL, Commit: sw.Commit, OnDefault: true})
	}
}

// outOfTime ends a sweep whose job ran to its limit, and so may have needed more for its set-up.
func (d Dispatcher) outOfTime(ctx context.Context, sw store.Sweep) error {
	tasks, err := d.tasksOf(ctx, sw)
	if err := errors.Join(err, d.NoteSetup(ctx, sw.Plan.Platform, int(sw.Took.Seconds()))); err != nil {
		return err
	}
	perDay := d.Config.Sweep.MinutesPerDay
	for n := range tasks {
		t, billed := &tasks[n], sw.Plan.Minutes*tasks[n].Machine().Weight
		t.State, t.Problem = issue.TaskLost, fmt.Sprintf("it was stopped at its limit of %d minutes", sw.Plan.Minutes)
		if t.TookTheDay = 2*billed > perDay; t.TookTheDay {
			t.Problem += fmt.Sprintf(", which cost %d of the day's %d; if its set-up needs longer, raise sweep.minutes_per_day",
				billed, perDay)
		}
	}
	return d.end(ctx, sw.Plan.ID, charged(tasks, sw), nil)
}

// Download reads the report in an artifact.
func Download(ctx context.Context, repo *github.Repo, artifact int64) (report sweep.Report, err error) {
	err = input.Megabytes(intake.MaxSweepReport).Download(ctx, repo.Download, artifact, func(body io.Reader) error {
		return input.EachFile(body, func(name string, file io.Reader) (err error) {
			if name == "" || path.Base(name) == sweep.ReportFile {
				report, err = intake.ReadSweepReport(file)
			}
			return err
		})
	})
	return report, err
}

// TakeUpload takes the report of a plan that was handed out.
func (d Dispatcher) TakeUpload(ctx context.Context, b intake.Build, report sweep.Report) (upload.Receipt, error) {
	r := upload.Receipt{Problems: []string{}}
	for _, result := range report.Results {
		r.Cases, r.Skipped = r.Cases+result.Runs, r.Skipped+result.NotRun
		r.Passed, r.Failed = r.Passed+result.Passed, r.Failed+result.Failed
	}
	err := d.Locked(ctx, sweepsLock, func(ctx context.Context) error {
		sweeps, err := d.Store.Sweeps(ctx, d.ID)
		n := slices.IndexFunc(sweeps, func(sw store.Sweep) bool { return sw.Plan.ID == report.Plan && sw.RunsOn == "" })
		if r.Duplicate = n < 0; err != nil || n < 0 {
			return err
		}
		if !b.OnDefault {
			r.Problems = []string{"it did not run on the default branch, " + d.DefaultBranch + ", so it is not evidence"}
			return d.lose(ctx, sweeps[n], r.Problems[0])
		}
		return d.take(ctx, sweeps[n], report, b)
	})
	return r, err
}

func (d Dispatcher) take(ctx context.Context, sw store.Sweep, report sweep.Report, b intake.Build) error {
	tasks, err := d.tasksOf(ctx, sw)
	if err != nil {
		return err
	}
	b.Key, b.At, b.Source = "sweep-"+sw.Plan.ID, sw.At, flake.FromSweep
	ran, planned := report.Platform, sw.Plan.Platform
	b.Platform = flake.NewPlatform(cmp.Or(ran.OS(), planned.OS()), slices.Concat(ran.Tags(), planned.Tags())...)
	evidence := answer(tasks, report.Results, b)
	if sw.RunsOn != "" {
		if err := d.NoteSetup(ctx, planned, besideTrials(tasks, sw.Took)); err != nil {
			return err
		}
	}
	return d.end(ctx, sw.Plan.ID, charged(tasks, sw), evidence)
}

func (d Dispatcher) tasksOf(ctx context.Context, sw store.Sweep) ([]issue.Task, error) {
	running, err := d.Store.TasksIn(ctx, d.ID, issue.TaskRunning)
	tasks := list.Filter(running, func(t issue.Task) bool { return t.Sweep == sw.Plan.ID })
	// Results come in the plan's order, which tells two tasks for one test apart.
	place := func(t issue.Task) int { return slices.Index(sw.Keys, t.Key) }
	slices.SortStableFunc(tasks, func(a, b issue.Task) int { return place(a) - place(b) })
	return tasks, err
}

func (d Dispatcher) lose(ctx context.Context, sw store.Sweep, problem string) error {
	d.Log.WarnContext(ctx, "a sweep gave no answer", "sweep", sw.Plan.ID, "problem", problem)
	tasks, err := d.tasksOf(ctx, sw)
	if err != nil {
		return err
	}
	return d.end(ctx, sw.Plan.ID, charged(lost(tasks, problem), sw), nil)
}

func (d Dispatcher) end(ctx context.Context, id string, tasks []issue.Task, evidence []store.TestRuns) error {
	for n := range tasks {
		tasks[n].EndedAt = d.Now()
	}
	numbers := list.Map(tasks, func(t issue.Task) int { return t.Issue })
	return d.Store.EndSweep(ctx, d.ID, id, tasks, evidence, d.Jobs(job.Review, numbers)...)
}
