package gather

import (
	"cmp"
	"context"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/testjob"
)

// JobName is what runs call a job of a workflow.
func JobName(workflow string, j github.Job) string { return workflow + "/" + j.Name }

func runnerOf(job string) store.Value[string] { return store.Value[string]("runner/" + digest.Of(job)) }

// runnerLabel is that of a job whose runner has only one, as a sweep's does.
func runnerLabel(j github.Job) string {
	if len(j.Labels) != 1 {
		return ""
	}
	return j.Labels[0]
}

// NoteRunner remembers where a job that failed a test ran.
func (r Reader) NoteRunner(ctx context.Context, workflow string, j github.Job) error {
	return r.noteRunner(ctx, JobName(workflow, j), runnerLabel(j))
}

func (r Reader) noteRunner(ctx context.Context, job, label string) error {
	if known, err := runnerOf(job).Get(ctx, r.Store, r.ID); err != nil || known == label {
		return err
	}
	return runnerOf(job).Set(ctx, r.Store, r.ID, label)
}

// RunnerFor is the label on which to sweep what failed in a job: its own, unless the config names one.
func (r Reader) RunnerFor(ctx context.Context, platform flake.Platform, job string) (string, error) {
	configured := r.RunsOn()[platform]
	if job == "" || configured != config.Default().Sweep.RunsOn[string(platform)] {
		return configured, nil
	}
	own, err := runnerOf(job).Get(ctx, r.Store, r.ID)
	// A label that names no system may be a machine that is kept for other work.
	if flake.DetectPlatform(own, nil).OS() != platform.OS() {
		own = ""
	}
	return cmp.Or(own, configured), err
}

// Leg looks a job up in its workflow on the default branch. It has no ID if it is not found there.
func (r Reader) Leg(ctx context.Context, job string) (testjob.Leg, error) {
	workflow, name, named := strings.Cut(job, "/")
	if !named {
		return testjob.Leg{}, nil
	}
	text, err := r.GitHub.File(ctx, testjob.Dir+"/"+workflow, "")
	if err != nil {
		return testjob.Leg{}, github.UnlessOutOfReach(err)
	}
	leg, _ := testjob.LegNamed(text, name)
	return leg, nil
}
