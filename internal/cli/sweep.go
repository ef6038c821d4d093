package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	defaultSweepRuns = 100
	// maxListedSeeds keeps the summary short; --json has them all.
	maxListedSeeds = 10
)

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
			if err := plan.check(); err != nil {
				return err
			}
			if plan.ask || plan.file != "" {
				return a.sweepPlan(cmd, &f, &plan)
			}
			w, result, err := f.run(cmd, task)
			if err != nil {
				return err
			}
			text := describeSweep(result) + nextStep(w, task, result)
			if err := errors.Join(plan.write(result), a.print(cmd, result, text)); err != nil {
				return err
			}
			return sweepExit(cmd, result)
		},
	}
	f.addTo(cmd, 0)
	f.addParallel(cmd)
	plan.addTo(cmd)
	cmd.Flags().IntVar(&task.Runs, "runs", defaultSweepRuns, "the number of trials, replays and experiments included")
	cmd.Flags().StringVar((*string)(&task.Scope), "scope", "",
		"alone or suite (default: look for the failure alone, then wider)")
	cmd.Flags().BoolVar(&task.Narrow, "narrow", false, "with --scope suite, run only the test's own file")
	cmd.Flags().BoolVar(&task.Diagnose, "diagnose", false,
		"once it fails, spend trials on finding what decides the outcome")
	addUnderFlag(cmd, &task, "")
	cmd.Flags().BoolVar(&task.FailFast, "fail-fast", false, "stop at the first failure")
	f.server.addTo(cmd)
	for own := range strings.FieldsSeq("test runner runs seed seed-by scope narrow diagnose budget under fail-fast") {
		cmd.MarkFlagsMutuallyExclusive("plan", "plan-file", own)
	}
	return cmd
}

func sweepExit(cmd *cobra.Command, r sweep.Result) error {
	unrun := slices.IndexFunc(r.Trials, func(run flake.Run) bool { return run.Outcome == flake.NotRun })
	switch {
	case r.Failed > 0:
		return errTestsFailed
	case unrun >= 0 && r.NotRun == r.Runs && !r.Test.Resolved:
		return fmt.Errorf("%s: %w, and no trial ran a test of that name (%s); check the name",
			r.Test.ID, runner.ErrNotFound, r.Trials[unrun].Reason)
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
	fmt.Fprintf(&text, "%s: %d passed, %d failed, %d not run, in %.1fs\n",
		r.Test.ID, r.Passed, r.Failed, r.NotRun, r.Seconds)
	text.WriteString(describeUndone(r))
	if r.Forked > 0 {
		fmt.Fprintf(&text, "%d trials were forks of %d start-ups; `--under seed` gives each its own.\n", r.Forked, r.Starts)
	}
	if r.Stopped != "" {
		fmt.Fprintln(&text, "Stopped early:", r.Stopped)
	}
	var shown []*flake.Failure
	for _, run := range r.Trials {
		same := func(f *flake.Failure) bool { return flake.SameFailure(f, run.Failure) }
		if run.Failure != nil && !slices.ContainsFunc(shown, same) {
			shown = append(shown, run.Failure)
			kind := string(run.Failure.Kind) + ", "
			if run.Failure.Kind == flake.Assertion {
				kind = "" // Any error that fits no other kind has this one.
			}
			fmt.Fprintf(&text, "Failure (%s%s): %s\n", kind, run.Scope, run.Failure.Message)
		}
	}
	if seeds := r.FailingSeeds; len(seeds) > maxListedSeeds {
		fmt.Fprintf(&text, "Failing seeds: %s and %d more\n",
			strings.Join(seeds[:maxListedSeeds], " "), len(seeds)-maxListedSeeds)
	} else if len(seeds) > 0 {
		fmt.Fprintln(&text, "Failing seeds:", strings.Join(seeds, " "))
	}
	if slices.ContainsFunc(r.Trials, func(run flake.Run) bool { return run.Pinned }) {
		text.WriteString("A pin could not be undone, so these passes do not show a fix.\n")
	}
	return text.String() + describeCause(r.Finding)
}

func describeCause(r flake.Finding) string {
	switch r.Cause {
	case flake.BySeed:
		good := fmt.Sprintf("and %s passed %d", r.GoodSeed.Value, r.GoodRuns)
		if r.GoodRuns == 0 {
			good = "but no pin was seen to hold"
		}
		return fmt.Sprintf("Cause: the seed. %s failed %d times running, %s.\n", r.BadSeed.Value, r.BadRuns, good)
	case flake.ByOrder:
		return "Cause: the tests that run before it. `flaketender bisect` finds which.\n"
	case flake.ByChance:
		return "Cause: chance. No seed that can be set decides it, so a pin would not help.\n"
	case flake.AlwaysFails:
		return "Cause: it fails under every seed and scope, so it is broken and not flaky.\n"
	}
	return ""
}

// nextStep gives the command that shows the first failure again.
func nextStep(w workingTree, task sweep.Task, r sweep.Result) string {
	i := slices.IndexFunc(r.Trials, func(run flake.Run) bool {
		return run.Outcome == flake.Failed && run.Scope == r.FailsIn
	})
	switch {
	case task.Under != "":
		return ""
	case i < 0 && r.Passed > 0 && r.Failed == 0:
		return "Most flaky tests pass on an idle machine. `flaketender reproduce` tries to make this one fail.\n"
	case i < 0:
		return ""
	}
	failing := runner.Failing{Scope: r.FailsIn, Narrow: r.Narrow}
	seed := r.Trials[i].Seed
	// A seed that only shuffles means nothing to a test that runs alone.
	matters := r.FailsIn != flake.Alone || r.Cause == flake.BySeed ||
		runner.SeedingInUse(w.project, r.Test, seed.By).Values
	if seed.Value != "" && matters && r.Cause != flake.ByChance {
		failing.Seeds = []flake.Seed{seed}
	}
	repro := runner.Reproduce(w.project, r.Test, failing)
	if len(r.Undone) > 0 {
		repro = runner.Unmarked(r.Test, failing, "")
	}
	text := "Reproduce: " + repro.Line() + "\n"
	switch {
	case !task.Diagnose:
		text += "Add --diagnose to find what decides the outcome.\n"
	case r.Cause == "":
		text += "The trials ran out before the cause was clear; allow more with --runs.\n"
	}
	return text
}
