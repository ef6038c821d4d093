package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testjob"
)

const maxParallel = 256

// trialFlags say how trials run, for sweep and bisect.
type trialFlags struct {
	testFlags
	seed            seedFlags
	parallel        int
	timeout, budget time.Duration
	// server is used by sweep alone.
	server serverFlags
}

func (f *trialFlags) addTo(cmd *cobra.Command) {
	f.testFlags.addTo(cmd)
	f.seed.addTo(cmd, "a seed that failed, to try first (may be repeated)")
	cmd.Flags().IntVar(&f.parallel, "parallel", 1, "how many trials to run at once")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0,
		"when a trial counts as hung, such as 30s (default: from the test's own duration)")
	cmd.Flags().DurationVar(&f.budget, "budget", 0, "the most time to spend, such as 10m")
}

// sweeper's second result ends the progress bar, which shows only on a terminal. total is -1 if unknown.
func (f *trialFlags) sweeper(cmd *cobra.Command, w workingTree, total int) (sweep.Sweeper, func(), error) {
	s := sweep.Sweeper{
		Checkout: w.root, Project: w.project, Commit: f.server.given.Commit, Parallel: f.parallel, TrialLimit: f.timeout,
	}
	s.SecretVariables = testjob.SecretVariables(w.project.Tree)
	if f.parallel < 1 || f.parallel > maxParallel {
		return s, nil, fmt.Errorf("--parallel is %d; give 1 to %d", f.parallel, maxParallel)
	}
	if f.timeout < 0 || f.budget < 0 {
		return s, nil, errors.New("--timeout and --budget cannot be negative; give a time such as 30s")
	}
	if f.server.platform != "" {
		var err error
		if s.Platform, err = w.config.Platform(f.server.platform); err != nil {
			return s, nil, fmt.Errorf("--platform: %w", err)
		}
		if here := sweep.Machine(s.Platform); !here.Covers(s.Platform) {
			return s, nil, fmt.Errorf("--platform is %s, but this machine runs %s; sweep there instead", s.Platform, here.OS())
		}
	}
	screen, ok := terminal(cmd.ErrOrStderr())
	if !ok {
		return s, func() {}, nil
	}
	bar := progressbar.NewOptions(total, progressbar.OptionSetWriter(screen), progressbar.OptionShowCount(),
		progressbar.OptionSetDescription("0 failed"), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish())
	failures := 0
	s.OnTrial = func(run flake.Run) {
		if run.Outcome == flake.Failed {
			failures++
			bar.Describe(fmt.Sprintf("%d failed", failures))
		}
		_ = bar.Add(1) // A bar that cannot be drawn does not stop a sweep.
	}
	return s, func() { _ = bar.Finish() }, nil
}

// run carries out a task for the test that the flags name.
func (f *trialFlags) run(cmd *cobra.Command, task sweep.Task) (workingTree, sweep.Result, error) {
	var err error
	if task.Replay, err = f.seed.seeds(); err != nil {
		return workingTree{}, sweep.Result{}, err
	}
	// A test that is not in the source may be generated. If it is not, the trials will say so.
	w, test, err := f.find()
	if err != nil && !errors.Is(err, runner.ErrNotFound) {
		return w, sweep.Result{}, err
	}
	task.Test, task.SeedBy, task.Seconds = test, f.seed.by, int(math.Ceil(max(0, f.budget.Seconds())))
	if err := task.Validate(); err != nil {
		return w, sweep.Result{}, err
	}
	sweeper, finish, err := f.sweeper(cmd, w, cmp.Or(task.Runs, -1))
	if err != nil {
		return w, sweep.Result{}, err
	}
	defer finish()
	return w, sweeper.Test(cmd.Context(), task), nil
}
