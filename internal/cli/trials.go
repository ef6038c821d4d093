package cli

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testjob"
)

const maxParallel = 256

// trialFlags say how trials run, for every command that makes them.
type trialFlags struct {
	testFlags
	seed            seedFlags
	parallel        int
	timeout, budget time.Duration
	like            string
	// server is used by sweep alone.
	server serverFlags
}

func (f *trialFlags) addTo(cmd *cobra.Command, budget time.Duration) {
	f.testFlags.addTo(cmd)
	f.seed.addTo(cmd, "a seed that failed, to try first (may be repeated)")
	f.parallel = 1
	cmd.Use += " [-- RUNNER ARGS]"
	refuseStray := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if at := cmd.ArgsLenAtDash(); at >= 0 {
			args = args[:at]
		}
		return refuseStray(cmd, args)
	}
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0,
		"when a trial counts as hung, such as 30s (default: from the test's own duration)")
	cmd.Flags().DurationVar(&f.budget, "budget", budget, "the most time to spend, such as 10m")
}

func (f *trialFlags) addParallel(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.parallel, "parallel", 1, "how many trials to run at once")
}

func (f *trialFlags) addLike(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.like, "like", "", "a log, a thread or an issue's URL that shows the failure to look for")
}

func addUnderFlag(cmd *cobra.Command, task *sweep.Task, otherwise string) {
	cmd.Flags().StringVar((*string)(&task.Under), "under", "", "a recipe for every trial, such as crowd+pause"+otherwise)
}

// open opens the checkout, with what follows "--" added to every run.
func (f *trialFlags) open(cmd *cobra.Command) (workingTree, error) {
	w, err := openWorkingTree(f.repo)
	if err != nil {
		return w, err
	}
	w = w.asInCI(cmd)
	w.project = w.project.WithArgs(cmd.Flags().Args())
	return w, nil
}

func (f *trialFlags) sweeper(w workingTree) (sweep.Sweeper, error) {
	s := sweep.Sweeper{
		Checkout: w.root, Project: w.project, Commit: f.server.given.Commit, Parallel: f.parallel, TrialLimit: f.timeout,
		RecipesOff: w.config.Sweep.RecipesOff,
	}
	s.SecretVariables = testjob.SecretVariables(w.project.Tree)
	if f.parallel < 1 || f.parallel > maxParallel {
		return s, fmt.Errorf("--parallel is %d; give 1 to %d", f.parallel, maxParallel)
	}
	if f.timeout < 0 || f.budget < 0 {
		return s, errors.New("--timeout and --budget cannot be negative; give a time such as 30s")
	}
	if f.server.platform != "" {
		var err error
		if s.Platform, err = w.config.Platform(f.server.platform); err != nil {
			return s, fmt.Errorf("--platform: %w", err)
		}
		if here := sweep.Machine(s.Platform); !here.Covers(s.Platform) {
			return s, fmt.Errorf("--platform is %s, but this machine runs %s; sweep there instead", s.Platform, here.OS())
		}
	}
	return s, nil
}

// run carries out a task for the test that the flags name.
func (f *trialFlags) run(cmd *cobra.Command, task sweep.Task) (workingTree, sweep.Result, error) {
	var err error
	if task.Replay, err = f.seed.seeds(); err != nil {
		return workingTree{}, sweep.Result{}, err
	}
	w, err := f.open(cmd)
	if err != nil {
		return w, sweep.Result{}, err
	}
	// A test that is not in the source may be generated. If it is not, the trials will say so.
	test, err := f.find(w)
	if err != nil && !errors.Is(err, runner.ErrNotFound) {
		return w, sweep.Result{}, err
	}
	task.Test, task.SeedBy, task.Seconds = test, f.seed.by, int(math.Ceil(max(0, f.budget.Seconds())))
	if err := task.Validate(); err != nil {
		return w, sweep.Result{}, err
	}
	sweeper, err := f.sweeper(w)
	if err != nil {
		return w, sweep.Result{}, err
	}
	if f.like != "" {
		if err := addReported(cmd, f.like, w, &task); err != nil {
			return w, sweep.Result{}, fmt.Errorf("--like: %w", err)
		}
	}
	defer showProgress(cmd, &sweeper, task)()
	return w, sweeper.Test(cmd.Context(), task), nil
}
