package bot

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

// rerunPull re-runs the failed jobs on a pull request's head. Its author may name no other run.
func (r *repository) rerunPull(ctx context.Context, o order, pull github.Pull, canWrite bool) (outcome, error) {
	if !canWrite {
		allowed, err := r.store.Allow(ctx, r.ID, rerunAllowance+"/"+strconv.Itoa(pull.Number), o.key(), authorReruns)
		if !allowed {
			return outcome{answer: message.RerunCap, state: store.CommandRefused}, err
		}
	}
	var runs []github.Run
	var err error
	if o.Text == "" {
		runs, err = r.gh.Runs(ctx, github.RunFilter{HeadSHA: pull.HeadSHA})
		runs = latestOfEachWorkflow(runs)
	} else {
		runs, err = r.linkedRun(ctx, linksIn(o.Text))
		runs = filter(runs, func(run github.Run) bool { return canWrite || run.HeadSHA == pull.HeadSHA })
	}
	if err != nil {
		return outcome{}, err
	}
	return r.rerun(ctx, o, pull.Number, runs)
}

// rerunLinked re-runs the run that the command names, or else the last one that the thread links to.
func (i *issue) rerunLinked(ctx context.Context, o order, _ []int) (outcome, error) {
	links := i.rec.Thread.Report.Links
	if o.Text != "" {
		links = linksIn(o.Text)
	}
	runs, err := i.linkedRun(ctx, links)
	if err != nil {
		return outcome{}, err
	}
	return i.rerun(ctx, o, i.rec.Number, runs)
}

func linksIn(text string) []triage.Link {
	return triage.Read(triage.Thread{Posts: []triage.Post{{Body: text}}}, triage.Options{}).Links
}

// linkedRun returns the last of this repository's runs among links, if there is one.
func (r *repository) linkedRun(ctx context.Context, links []triage.Link) ([]github.Run, error) {
	for _, link := range slices.Backward(links) {
		if link.Kind == triage.ActionsLink && link.Run != 0 && strings.EqualFold(link.Repo, r.FullName) {
			run, err := r.gh.Run(ctx, link.Run)
			if err != nil {
				return nil, unlessAbsent(err)
			}
			return []github.Run{run}, nil
		}
	}
	return nil, nil
}

func latestOfEachWorkflow(newestFirst []github.Run) []github.Run {
	return distinctBy(newestFirst, func(run github.Run) string { return run.Workflow + "/" + run.Event })
}

func (r *repository) rerun(ctx context.Context, o order, number int, runs []github.Run) (outcome, error) {
	started := false
	for _, run := range runs {
		action := o.action(number, "rerun")
		action.Key += "-" + strconv.FormatInt(run.ID, 10)
		_, asked, err := r.store.Action(ctx, r.ID, number, action.Key)
		if err != nil {
			return outcome{}, err
		}
		if !asked && (!failed(run.Conclusion) || run.Workflow == r.cfg.Sweep.Workflow) {
			continue
		}
		started = true
		if !asked {
			// A re-run can replace the artifacts, so they are read first.
			if err := r.onRun(ctx, run); err != nil {
				return outcome{}, err
			}
		}
		if err := r.once(ctx, action, func(tried time.Time) error {
			if !tried.IsZero() && (!failed(run.Conclusion) || run.Attempt > 1 && !run.StartedAt.Before(tried.Truncate(time.Second))) {
				return nil
			}
			return r.gh.RerunFailedJobs(ctx, run.ID)
		}); err != nil {
			return outcome{}, err
		}
	}
	if !started {
		return refuse(message.NoFailedRun)
	}
	return outcome{}, nil
}
