package cli

import (
	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/triage"
)

// addReported gives a task the failures and the seeds that a report shows of its test.
func addReported(cmd *cobra.Command, source string, w workingTree, task *sweep.Task) error {
	thread, err := loadThread(cmd, source)
	if err != nil {
		return err
	}
	// Whoever gives the report has said that it is of a flaky test.
	thread.Labels = append(thread.Labels, "flaky")
	report := triage.Read(thread, triage.Options{PlatformTags: w.config.Platforms.Tags})
	sightings := report.Unplaced
	for _, named := range report.Tests {
		if runner.MayCover(task.Test, named.Test) || runner.MayCover(named.Test, task.Test) {
			sightings, task.Kinds = append(sightings, named.Sightings...), append(task.Kinds, named.Kinds...)
		}
	}
	for _, seen := range sightings {
		if seen.Failure != nil {
			task.Like = append(task.Like, *seen.Failure)
		}
		safe := func(seed flake.Seed) bool { return seed.Value != "" && runner.CheckSeed(seed) == nil }
		task.Replay = append(task.Replay, list.Filter(seen.Seeds, safe)...)
	}
	task.Replay = list.Distinct(task.Replay)
	if len(task.Like) == 0 && !wantsJSON(cmd) {
		cmd.PrintErrf("flaketender: %s holds no log of %s failing, so any failure counts\n", source, task.Test.ID)
	}
	return nil
}
