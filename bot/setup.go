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
	// ownRepo is the home of a repository's own config, whatever the repository is called.
	ownRepo = "."
)

// setup is what the default branch says about how to treat a repository.
type setup struct {
	ReadAt time.Time `json:"read_at"`
	// Config is the last good file, and Problem what is wrong with a newer one.
	Config  []byte         `json:"config,omitempty"`
	Problem *configProblem `json:"problem,omitempty"`
	// Home is the repository that holds the last good file, if that is known.
	Home string `json:"home,omitempty"`
	// Held forces a dry run, since a file that is not in force may ask for one.
	Held bool `json:"held,omitempty"`
	// Outdated is true from when the config is known to have changed until it has been read.
	Outdated bool `json:"outdated,omitempty"`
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

// known is true when the bot has seen the config as it stands. Until then it writes nothing.
func (s setup) known() bool { return !s.ReadAt.IsZero() && !s.Outdated }

// dryRunForced is also true of a bad file with no good version before it.
func (s setup) dryRunForced() bool { return s.Held || s.Problem != nil && !s.hasGood() }

func (s setup) hasGood() bool { return len(s.Config) > 0 || s.Home != "" }

// withConfig is the setup once file has been found in home, which is ownRepo or the organisation's.
func (s setup) withConfig(file config.File, home string) setup {
	s.Problem, s.Held = nil, file.ForcesDryRun
	_, err := file.Parse()
	bad, isBad := errors.AsType[*config.Error](err)
	if !isBad {
		s.Config, s.Home = file.Text, home
		return s
	}
	s.Problem = &configProblem{Error: *bad, Path: file.Path, Key: "config-" + fingerprint(file.Text)}
	if home != ownRepo {
		s.Problem.Path = home + "/" + file.Path
	}
	// Another repository's good file is no earlier version of this one.
	s.Held = s.Held || config.MayAskForDryRun(file.Text) || s.Home != "" && s.Home != home
	return s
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

// needSetup reads the setup if it is not known, or is older than maxAge.
// Without one nothing may be written, since the config may ask for a dry run.
func (r *repository) needSetup(ctx context.Context, maxAge time.Duration) error {
	fresh := func() bool { return r.setup.known() && r.now().Sub(r.setup.ReadAt) < maxAge }
	if fresh() {
		return nil
	}
	err := r.locked(ctx, setupValue, func(ctx context.Context) error {
		if err := r.loadSetup(ctx); err != nil || fresh() {
			return err
		}
		return r.readSetup(ctx)
	})
	if err != nil && maxAge > 0 && r.setup.known() {
		r.log.WarnContext(ctx, "going on with what is known of the repository's setup", "error", err)
		return errors.Join(r.store.Enqueue(ctx, r.job(jobSetup, 0)), r.loadSetup(ctx))
	}
	return err
}

var errSetupUnknown = errors.New("the config has not been read as it stands, and may ask for a dry run")

// configChanged stops all writes until the config has been read again.
func (r *repository) configChanged(ctx context.Context) error {
	return r.withSavedSetup(ctx, func(ctx context.Context) error {
		r.setup.Outdated = true
		if err := r.store.SetValue(ctx, r.ID, setupValue, r.setup); err != nil {
			return err
		}
		return r.readSetup(ctx)
	})
}

// configPushed follows a push that may have changed the config.
// That of an organisation's .github repository concerns all of its others.
func (r *repository) configPushed(ctx context.Context) error {
	if path.Base(r.FullName) != orgRepoName {
		return r.configChanged(ctx)
	}
	repos, err := r.store.InstallationRepos(ctx, r.Installation)
	var jobs []store.Job
	for _, repo := range repos {
		if repo.ID != r.ID {
			jobs = append(jobs, store.Job{Kind: jobConfigChanged, Installation: repo.Installation, Repo: repo.ID})
		}
	}
	return errors.Join(err, r.store.Enqueue(ctx, jobs...), r.configChanged(ctx))
}

func (r *repository) readSetup(ctx context.Context) error {
	next := r.setup
	file, home, err := r.readConfig(ctx)
	switch missing, forbidden := errors.AsType[*github.MissingPermission](err); {
	case err == nil:
		next = next.withConfig(file, home)
	case forbidden && !next.Outdated:
		// The App may go without this permission. What was last read, if anything, stays in force.
		if err := r.recordUnreadable(ctx, missing); err != nil {
			return err
		}
	default:
		return fmt.Errorf("read %s: %w", config.Path, err)
	}
	next.ReadAt, next.Outdated = r.now(), false
	if err := r.useConfig(next.Config); err != nil {
		return err
	}
	// Only the config is needed before a first answer, so these two may fail.
	workflow, workflowErr := r.optionalFile(ctx, r.workflowPath())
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
	changed := string(old.Config) != string(next.Config) || old.HasWorkflow != next.HasWorkflow || old.Partial && !next.Partial ||
		old.dryRunForced() != next.dryRunForced()
	var jobs []store.Job
	if next.Problem != nil || old.Problem != nil || changed {
		jobs = append(jobs, r.job(jobConfigReport, 0))
	}
	if changed || old.ReadAt.IsZero() {
		if err := r.store.ScheduleSweeps(ctx, r.ID, r.cfg.NextSweep(r.now())); err != nil {
			return err
		}
	}
	if (changed || old.Outdated) && !old.ReadAt.IsZero() {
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
func (r *repository) readConfig(ctx context.Context) (file config.File, home string, err error) {
	if file, err = config.Find(r.gh.Files(ctx)); err != nil || file.Path != "" {
		return file, ownRepo, err
	}
	if r.setup.Outdated || r.setup.Home == ownRepo {
		if err := r.confirmNoConfig(ctx); err != nil {
			return file, "", err
		}
	}
	org := path.Dir(r.FullName) + "/" + orgRepoName
	if file, err = config.Find(r.gh.Sibling(org).Files(ctx)); file.Path == "" {
		org = ""
	}
	return file, org, err
}

// confirmNoConfig asks in a second way, since GitHub can answer 404 for a file that is there.
func (r *repository) confirmNoConfig(ctx context.Context) error {
	head, err := r.gh.Head(ctx, r.DefaultBranch)
	if err != nil {
		return unlessAbsent(err)
	}
	l, err := r.listing(ctx, head)
	if err != nil {
		return err
	}
	for _, name := range config.Paths() {
		if _, listed := l.files[name]; listed {
			return fmt.Errorf("GitHub lists %s, but does not serve it", name)
		}
	}
	return nil
}

func (r *repository) recordUnreadable(ctx context.Context, missing *github.MissingPermission) error {
	return r.record(ctx, store.Action{Key: "read-setup", Kind: "read", State: store.Blocked, Reason: missing.Error()})
}

// optionalFile returns nil for a file that is not there, or that the App has no permission to read.
func (r *repository) optionalFile(ctx context.Context, name string) ([]byte, error) {
	text, err := r.gh.File(ctx, name, "")
	if missing, ok := errors.AsType[*github.MissingPermission](err); ok {
		return nil, r.recordUnreadable(ctx, missing)
	}
	if errors.Is(err, github.ErrNotFound) {
		return nil, nil
	}
	return append([]byte{}, text...), err
}
