package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/sweep"
)

func (a *app) bisectCommand() *cobra.Command {
	var f trialFlags
	task := sweep.Task{Bisect: true}
	cmd := &cobra.Command{
		Use:   "bisect --test ID",
		Short: "Find the test that makes another fail, or the first bad commit",
		Long: "Find the test that makes another fail, or with --good the first bad commit.\n" +
			"It works in a scratch copy, and exits 2 if it finds neither.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, result, err := f.run(cmd, task)
			if err != nil {
				return err
			}
			found := result.Bisection
			if err := a.print(cmd, found, describeBisection(found)); err != nil || found.Reason == "" {
				return err
			}
			return errors.New(found.Reason)
		},
	}
	f.addTo(cmd, 0)
	f.addParallel(cmd)
	addUnderFlag(cmd, &task, "")
	cmd.Flags().StringVar(&task.Good, "good", "", "a commit on which the test did not fail")
	return cmd
}

func describeBisection(b *sweep.Bisection) string {
	var text strings.Builder
	for _, id := range b.Polluters {
		fmt.Fprintln(&text, "Fails after:", id)
	}
	for _, id := range b.Needs {
		fmt.Fprintln(&text, "Passes only after:", id)
	}
	if b.FirstBadCommit != "" {
		fmt.Fprintln(&text, "First bad commit:", b.FirstBadCommit)
	}
	for _, id := range b.Suspects {
		fmt.Fprintln(&text, "Not yet ruled out:", id)
	}
	if b.FirstKnownBad != "" {
		fmt.Fprintf(&text, "The first bad commit is in %s..%s\n", b.LastGood, b.FirstKnownBad)
	}
	if b.Recipe.Provokes() {
		fmt.Fprintln(&text, "Under the recipe:", b.Recipe)
	}
	if b.Command != "" {
		fmt.Fprintln(&text, "Reproduce:", b.Command)
	}
	return text.String()
}
