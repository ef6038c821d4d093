package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	defaultSweepRuns = 100
	maxParallel      = 256
	// maxListedSeeds keeps the summary short; --json has them all.
	maxListedSeeds = 10
)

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
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0, "when a trial counts as hung, such as 30s (default: from the test's own duration)")
	cmd.Flags().DurationVar(&f.budget, "budget", 0, "the most time to spend, such as 10m")
}

// sweeper's second result ends the progress bar, which shows only on a terminal. total is -1 if unknown.
func (f *trialFlags) sweeper(cmd *cobra.Command, w workingTree, total int) (sweep.Sweeper, func(), error) {
	s := sweep.Sweeper{Checkout: w.root, Project: w.project, Commit: f.server.given.Commit, Parallel: f.parallel, TrialLimit: f.timeout}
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
	screen, ok := cmd.ErrOrStderr().(*os.File)
	if !ok || !term.IsTerminal(int(screen.Fd())) {
		return s, func() {}, nil
	}
	bar := progressbar.NewOptions(total, progressbar.OptionSetWriter(screen), progressbar.OptionShowCount(),
		progressbar.OptionSetDescription("0 failed"), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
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

func (a *app) sweepCommand() *cobra.Command {
	var f trialFlags
	var plan planFlags
	var task sweep.Task
	cmd := &cobra.Command{
		Use:   "sweep (--test ID | --plan | --plan-file FILE)",
		Short: "Run a test many times, each in a fresh process with a fresh seed",
		Long: "Run a test many times, each in a fresh process with a fresh seed.\n" +
			"With --test, the exit code is 1 if a trial failed, and else 2 if one did not run the test.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if plan.ask || plan.file != "" {
				return a.sweepPlan(cmd, &f, &plan)
			}
			w, result, err := f.run(cmd, task)
			if err != nil {
				return err
			}
			if err := errors.Join(a.print(cmd, result, describeSweep(result)+nextStep(w, task, result)), plan.write(result)); err != nil {
				return err
			}
			return sweepExit(cmd, result)
		},
	}
	f.addTo(cmd)
	plan.addTo(cmd)
	cmd.Flags().IntVar(&task.Runs, "runs", defaultSweepRuns, "the number of trials, replays and experiments included")
	cmd.Flags().StringVar((*string)(&task.Scope), "scope", "", "alone or suite (default: look for the failure alone, then wider)")
	cmd.Flags().BoolVar(&task.Narrow, "narrow", false, "with --scope suite, run only the test's own file")
	cmd.Flags().BoolVar(&task.Diagnose, "diagnose", false, "once it fails, spend trials on finding what decides the outcome")
	f.server.add(cmd)
	for _, own := range []string{"test", "runner", "runs", "seed", "seed-by", "scope", "narrow", "diagnose", "budget"} {
		cmd.MarkFlagsMutuallyExclusive("plan", "plan-file", own)
	}
	return cmd
}

func sweepExit(cmd *cobra.Command, r sweep.Result) error {
	unrun := slices.IndexFunc(r.Trials, func(run flake.Run) bool { return run.Outcome == flake.NotRun })
	switch {
	case r.Failed > 0:
		return errTestsFailed
	case unrun >= 0:
		why := r.Trials[unrun].Reason
		if hasMend := strings.Contains(why, "; "); !hasMend {
			why += "; check its name, and that its tests run here"
		}
		return fmt.Errorf("%s did not run in %d of %d trials: %s", r.Test.ID, r.NotRun, r.Runs, why)
	case cmd.Context().Err() != nil:
		return fmt.Errorf("interrupted after %d trials", r.Runs)
	case r.Runs == 0:
		return fmt.Errorf("no trial ended: %s; allow more with --budget", r.Stopped)
	}
	return nil
}

func describeSweep(r sweep.Result) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %d passed, %d failed, %d not run, in %.1fs\n", r.Test.ID, r.Passed, r.Failed, r.NotRun, r.Seconds)
	if len(r.Undone) > 0 {
		fmt.Fprintln(&text, "Ran in a scratch copy, without its skip or pin in", strings.Join(r.Undone, " and "))
	}
	if r.Stopped != "" {
		fmt.Fprintln(&text, "Stopped early:", r.Stopped)
	}
	var shown []*flake.Failure
	for _, run := range r.Trials {
		if run.Failure != nil && !slices.ContainsFunc(shown, func(f *flake.Failure) bool { return flake.SameFailure(f, run.Failure) }) {
			shown = append(shown, run.Failure)
			fmt.Fprintf(&text, "Failure (%s, %s): %s\n", run.Failure.Kind, run.Scope, run.Failure.Message)
		}
	}
	if seeds := r.FailingSeeds; len(seeds) > maxListedSeeds {
		fmt.Fprintf(&text, "Failing seeds: %s and %d more\n", strings.Join(seeds[:maxListedSeeds], " "), len(seeds)-maxListedSeeds)
	} else if len(seeds) > 0 {
		fmt.Fprintln(&text, "Failing seeds:", strings.Join(seeds, " "))
	}
	if slices.ContainsFunc(r.Trials, func(run flake.Run) bool { return run.Pinned }) {
		text.WriteString("A pin could not be undone, so these passes do not show a fix.\n")
	}
	switch r.Cause {
	case flake.BySeed:
		fmt.Fprintf(&text, "Cause: the seed. %s failed %d times running, and %s passed %d.\n", r.BadSeed.Value, r.BadRuns, r.GoodSeed.Value, r.GoodRuns)
	case flake.ByOrder:
		text.WriteString("Cause: the tests that run before it. `flaketender bisect` finds which.\n")
	case flake.ByChance:
		text.WriteString("Cause: chance. No seed that can be set decides it, so a pin would not help.\n")
	case flake.AlwaysFails:
		text.WriteString("Cause: it fails under every seed and scope, so it is broken and not flaky.\n")
	}
	return text.String()
}

// nextStep gives the command that shows the first failure again.
func nextStep(w workingTree, task sweep.Task, r sweep.Result) string {
	i := slices.IndexFunc(r.Trials, func(run flake.Run) bool { return run.Outcome == flake.Failed && run.Scope == r.FailsIn })
	if i < 0 {
		return ""
	}
	failing := runner.Failing{Scope: r.FailsIn, Narrow: r.Narrow}
	seed := r.Trials[i].Seed
	// A seed that only shuffles means nothing to a test that runs alone.
	matters := r.FailsIn != flake.Alone || r.Cause == flake.BySeed || runner.SeedingInUse(w.project, r.Test, seed.By).Values
	if seed.Value != "" && matters && r.Cause != flake.ByChance {
		failing.Seeds = []flake.Seed{seed}
	}
	repro := runner.Reproduce(w.project, r.Test, failing)
	text := "Reproduce: " + append(repro.Replay, repro.Repeat)[0] + "\n"
	switch {
	case !task.Diagnose:
		text += "Add --diagnose to find what decides the outcome.\n"
	case r.Cause == "":
		text += "The trials ran out before the cause was clear; allow more with --runs.\n"
	}
	return text
}
