package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/sweep"
)

// checkTries is how many tests may be skipped or fail before the config is blamed.
const checkTries = 3

// initCheck is how the last test that was tried went.
type initCheck struct {
	Test    string `json:"test"`
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Reason  string `json:"reason,omitempty"`
}

// checkWithOneTest sweeps real tests, once each, until one passes.
func checkWithOneTest(cmd *cobra.Command, root string) (*initCheck, error) {
	w, err := openWorkingTree(root)
	if err != nil {
		return nil, err
	}
	w = w.asInCI(cmd)
	sweeper, err := (&trialFlags{parallel: 1}).sweeper(w)
	if err != nil {
		return nil, err
	}
	var check *initCheck
	for _, test := range runner.Sample(w.project, checkTries) {
		command, _ := runner.Command(w.project, kit.Spec{Test: test, Scope: flake.Alone}) // The trial says what is wrong.
		result := sweeper.Test(cmd.Context(), sweep.Task{Test: test, Runs: 1, Scope: flake.Alone})
		check = &initCheck{Test: test.ID, Command: runner.Line(command), Passed: result.Passed > 0, Reason: result.Stopped}
		if check.Passed {
			return check, nil
		}
		for _, trial := range result.Trials {
			if check.Reason = trial.Reason; trial.Failure != nil {
				check.Reason = trial.Failure.Message
			}
		}
	}
	if check == nil {
		return nil, errors.New("no test was found to check with; try one with `flaketender sweep --test ID --runs 1`")
	}
	return check, fmt.Errorf("%s did not pass as `%s`: %s; install what the tests need, or mend paths in the config",
		check.Test, check.Command, check.Reason)
}
