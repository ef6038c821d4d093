package bot

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	setupValue = "setup"
	// setupMaxAge bounds how long a change is missed if its push was.
	setupMaxAge = day
	orgRepoName = ".github"
)

// setup is what the default branch says about how to treat a repository.
type setup struct {
	ReadAt time.Time `json:"read_at"`
	// Config is the last good file, and Problem what is wrong with a newer one.
	Config  []byte         `json:"config,omitempty"`
	Problem *configProblem `json:"problem,omitempty"`
	// HasWorkflow is true when the sweep workflow is there.
	HasWorkflow bool `json:"has_workflow,omitempty"`
	// FlakyLabel is the repository's own name for the label, if it has one.
	FlakyLabel string `json:"flaky_label,omitempty"`
	// Partial is true when those two could not be read, and are as they last were.
	Partial bool `json:"partial,omitempty"`
}

type configProblem struct {
	config.Error
	Path string `json:"path"`
	// Key is the same for the same bad file.
	Key string `json:"key"`
}

func (r *repository) workflowPath() string { return ".github/workflows/" + r.cfg.Sweep.Workflow }

func (r *repository) loadSetup(ctx context.Context) error {
	r.setup = setup{}
	if err := r.store.Value(ctx, r.ID, setupValue, &r.setup); err != nil {
		return err
	}
	return r.useConfig(r.setup.Config)
}

func (r *repository) useConfig(text []byte) (err error) {
	r.cfg = config.Default()
	if len(text) > 0 {
		r.cfg, err = config.Parse(text)
	}
	return err
}

// needSetup reads the setup if it never was read, or is older than maxAge.
// Without one nothing may be written, since the config may ask for a dry run.
func (r *repository) needSetup(ctx context.Context, maxAge time.Duration) error {
	fresh := func() bool { return !r.setup.ReadAt.IsZero() && r.now().Sub(r.setup.ReadAt) < maxAge }
	if fresh() {
		return nil
	}
	err := r.locked(ctx, setupValue, func(ctx context.Context) error {
		if err := r.loadSetup(ctx); err != nil || fresh() {
			return err
		}
		return r.readSetup(ctx)
	})
	if err != nil && maxAge > 0 && !r.setup.ReadAt.IsZero() {
		r.log.WarnContext(ctx, "going on with what is known of the repository's setup", "error", err)
		return errors.Join(r.store.Enqueue(ctx, r.job(jobSetup, 0)), r.loadSetup(ctx))
	}
	return err
}

// setupChanged reads the setup again. A change to an organisation's .github repository concerns all of its others.
func (r *repository) setupChanged(ctx context.Context) error {
	if err := r.needSetup(ctx, 0); err != nil || path.Base(r.FullName) != orgRepoName {
		return err
	}
	repos, err := r.store.InstallationRepos(ctx, r.Installation)
	var jobs []store.Job
	for _, repo := range repos {
		if repo.ID != r.ID {
			jobs = append(jobs, store.Job{Kind: jobSetup, Installation: repo.Installation, Repo: repo.ID})
		}
	}
	return errors.Join(err, r.store.Enqueue(ctx, jobs...))
}

func (r *repository) readSetup(ctx context.Context) error {
	next := r.setup
	next.ReadAt, next.Problem = r.now(), nil
	text, from, err := r.readConfig(ctx)
	if err != nil {
		return fmt.Errorf("read %s: %w", config.Path, err)
	}
	if _, err := config.Parse(text); err == nil {
		next.Config = text
	} else if bad, ok := errors.AsType[*config.Error](err); ok {
		next.Problem = &configProblem{Error: *bad, Path: from, Key: "config-" + fingerprint(text)}
	}
	if err := r.useConfig(next.Config); err != nil {
		return err
	}
	// Only the config is needed before a first answer, so these two may fail.
	workflow, workflowErr := r.optionalFile(ctx, r.gh, r.workflowPath())
	if workflowErr == nil {
		next.HasWorkflow = workflow != nil
	}
	labels, labelsErr := r.gh.Labels(ctx)
	if labelsErr = unlessAbsent(labelsErr); labelsErr == nil {
		next.FlakyLabel = ownFlakyLabel(labels, r.cfg.Labels.Flaky)
	}
	next.Partial = workflowErr != nil || labelsErr != nil
	return errors.Join(r.saveSetup(ctx, next), workflowErr, labelsErr)
}

func ownFlakyLabel(labels []string, configured string) string {
	if own := filter(labels, triage.FlakyLabel); len(own) > 0 && !containsFold(labels, configured) {
		return own[0]
	}
	return ""
}

// saveSetup stores the setup last, so that a crash repeats what follows from a change.
func (r *repository) saveSetup(ctx context.Context, next setup) error {
	old := r.setup
	changed := string(old.Config) != string(next.Config) || old.HasWorkflow != next.HasWorkflow || old.Partial && !next.Partial
	var jobs []store.Job
	if next.Problem != nil || old.Problem != nil {
		jobs = append(jobs, r.job(jobConfigReport, 0))
	}
	if changed || old.ReadAt.IsZero() {
		if err := r.store.ScheduleSweeps(ctx, r.ID, r.cfg.NextSweep(r.now())); err != nil {
			return err
		}
	}
	if changed && !old.ReadAt.IsZero() {
		jobs = append(jobs, r.job(jobSetupChanged, 0))
	}
	if err := r.store.Enqueue(ctx, jobs...); err != nil {
		return err
	}
	r.setup = next
	return r.store.SetValue(ctx, r.ID, setupValue, next)
}

// withSavedSetup waits for a setup that is being saved.
func (r *repository) withSavedSetup(ctx context.Context, work func(context.Context) error) error {
	return r.locked(ctx, setupValue, func(ctx context.Context) error {
		if err := r.loadSetup(ctx); err != nil {
			return err
		}
		return work(ctx)
	})
}

// readConfig returns the repository's file, else its organisation's, else nothing.
func (r *repository) readConfig(ctx context.Context) (text []byte, from string, err error) {
	if text, err = r.optionalFile(ctx, r.gh, config.Path); err != nil || text != nil {
		return text, config.Path, err
	}
	org := path.Dir(r.FullName) + "/" + orgRepoName
	text, err = r.optionalFile(ctx, r.gh.Sibling(org), config.Path)
	return text, org + "/" + config.Path, err
}

// optionalFile returns nil for a file that is not there, or that the App has no permission to read.
func (r *repository) optionalFile(ctx context.Context, from *github.Repo, name string) ([]byte, error) {
	text, err := from.File(ctx, name, "")
	if missing, ok := errors.AsType[*github.MissingPermission](err); ok {
		return nil, r.record(ctx, store.Action{Key: "read-setup", Kind: "read", State: store.Blocked, Reason: missing.Error()})
	}
	if errors.Is(err, github.ErrNotFound) {
		return nil, nil
	}
	return append([]byte{}, text...), err
}
