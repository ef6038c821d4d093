package job

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	setupValue store.Value[Setup] = "setup"
	// OwnRepo is the home of a repository's own config, whatever the repository is called.
	OwnRepo = "."
)

// Setup is what the default branch says about how to treat a repository. It is stored as JSON.
type Setup struct {
	ReadAt time.Time `json:"read_at"`
	// Config is the last good file, and Problem what is wrong with a newer one.
	Config  []byte         `json:"config,omitempty"`
	Problem *ConfigProblem `json:"problem,omitempty"`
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

// ConfigProblem is what is wrong with a config file.
type ConfigProblem struct {
	config.Error
	Path string `json:"path"`
	// Key is the same for the same bad file.
	Key string `json:"key"`
}

// Known is true when the bot has seen the config as it stands. Until then it writes nothing.
func (s Setup) Known() bool { return !s.ReadAt.IsZero() && !s.Outdated }

// ForcesDryRun is also true of a bad file with no good version before it.
func (s Setup) ForcesDryRun() bool {
	hasGood := len(s.Config) > 0 || s.Home != ""
	return s.Held || s.Problem != nil && !hasGood
}

// WithConfig is the setup once file has been found in home, which is OwnRepo or the organisation's.
func (s Setup) WithConfig(file config.File, home string) Setup {
	s.Problem, s.Held = nil, file.ForcesDryRun
	_, err := file.Parse()
	bad, isBad := errors.AsType[*config.Error](err)
	if !isBad {
		s.Config, s.Home = file.Text, home
		return s
	}
	s.Problem = &ConfigProblem{Error: *bad, Path: file.Path, Key: "config-" + digest.Of(file.Text)}
	if home != OwnRepo {
		s.Problem.Path = home + "/" + file.Path
	}
	// Another repository's good file is no earlier version of this one.
	s.Held = s.Held || config.MayAskForDryRun(file.Text) || s.Home != "" && s.Home != home
	return s
}

// Changes reports whether going from one setup to the next can change what the bot does.
func (s Setup) Changes(next Setup) bool {
	completed := s.Partial && !next.Partial
	return !bytes.Equal(s.Config, next.Config) || s.HasWorkflow != next.HasWorkflow || completed ||
		s.ForcesDryRun() != next.ForcesDryRun()
}

// LoadSetup takes the setup as it was last saved.
func (r *Repo) LoadSetup(ctx context.Context) (err error) {
	if r.Setup, err = setupValue.Get(ctx, r.Store, r.ID); err != nil {
		return err
	}
	return r.UseConfig(r.Setup.Config)
}

// UseConfig puts a good file in force. An empty one gives the defaults.
func (r *Repo) UseConfig(text []byte) (err error) {
	r.Config = config.Default()
	if len(text) > 0 {
		r.Config, err = config.Parse(text)
	}
	return err
}

// SaveSetup stores a setup, within WithSetup.
func (r *Repo) SaveSetup(ctx context.Context, setup Setup) error {
	r.Setup = setup
	return setupValue.Set(ctx, r.Store, r.ID, setup)
}

// WithSetup runs work on the latest setup, which nobody else changes meanwhile.
func (r *Repo) WithSetup(ctx context.Context, work func(context.Context) error) error {
	return r.Locked(ctx, string(setupValue), func(ctx context.Context) error {
		if err := r.LoadSetup(ctx); err != nil {
			return err
		}
		return work(ctx)
	})
}

// WorkflowPath is where the sweep workflow belongs.
func (r *Repo) WorkflowPath() string { return ".github/workflows/" + r.Config.Sweep.Workflow }

// RunsOn maps each platform that Actions can sweep to its runner.
func (r *Repo) RunsOn() map[flake.Platform]string {
	runners := map[flake.Platform]string{}
	for platform, runner := range r.Config.Sweep.RunsOn {
		if r.Setup.HasWorkflow {
			runners[flake.Platform(platform)] = runner
		}
	}
	return runners
}
