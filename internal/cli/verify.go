package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/sweep"
)

func (a *app) verifyCommand() *cobra.Command {
	var f trialFlags
	var task sweep.Task
	cmd := &cobra.Command{
		Use:   "verify --test ID --before REV",
		Short: "Prove that a change fixed a flaky test",
		Long: "Prove that a change fixed a flaky test.\n" +
			"It makes the old code fail, and then tosses a coin for each trial between the old code and the new.\n" +
			"The exit code is 0 for fixed, 1 for rarer or not fixed, and 2 if it cannot tell.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if task.Before == "" {
				return errors.New("name the commit before the fix with --before, such as HEAD for a fix that is not committed")
			}
			_, result, err := f.run(cmd, task)
			if err != nil {
				return err
			}
			c, text := result.Contrast, ""
			if c.Verdict != proof.Unknown || c.Before.Runs > 0 {
				text = describeContrast(result)
			}
			switch err := a.print(cmd, c, text); {
			case err != nil || c.Verdict == proof.Fixed:
				return err
			case c.Verdict == proof.Unknown:
				return errors.New("cannot tell whether " + result.Test.ID + " is fixed. " + c.Reason)
			}
			return errTestsFailed
		},
	}
	f.addTo(cmd, sweep.VerifyBudget)
	f.addLike(cmd)
	addUnderFlag(cmd, &task, " (default: the mildest that makes the old code fail)")
	cmd.Flags().StringVar(&task.Before, "before", "", "a commit without the fix")
	cmd.Flags().StringVar(&task.After, "after", "", "a commit with the fix (default: the working tree)")
	return cmd
}

func describeContrast(r sweep.Result) string {
	c := r.Contrast
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s. %s\n", r.Test.ID, strings.ReplaceAll(string(c.Verdict), "_", " "), c.Reason)
	if c.Recipe != "" {
		fmt.Fprintf(&text, "\nRun %s, by the toss of a coin:\n\n", under(c.Recipe, ""))
		describeSide(&text, "old", c.Before)
		describeSide(&text, "new", c.After)
		if c.Before.Failed > 0 {
			text.WriteString("\n" + comparison(c.Compared))
		}
	}
	return text.String() + describeOthers(c.Others) + describeUndone(r)
}

func describeSide(text *strings.Builder, name string, side proof.Side) {
	version := fmt.Sprintf("%.7s", side.Commit)
	if side.Uncommitted {
		version = "the working tree"
	}
	fmt.Fprintf(text, "    The %s code (%s) failed %s\n", name, version, describeCount(side.Count))
	if side.Failure != nil {
		fmt.Fprintf(text, "        %s\n", describeFailure(*side.Failure))
	}
}
