package bot

import (
	"context"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/store"
)

// reportConfig keeps one issue open while the config is bad, and closes it after.
func (r *repository) reportConfig(ctx context.Context) error {
	const name = "config-issue"
	return r.withSavedSetup(ctx, func(ctx context.Context) error {
		var reported struct {
			Key    string `json:"key"`
			Number int    `json:"number"`
		}
		if err := r.store.Value(ctx, r.ID, name, &reported); err != nil {
			return err
		}
		problem := r.setup.Problem
		// A dry run leaves a notice as it is, so a file that was never read well gets only one.
		if problem != nil && problem.Key == reported.Key || reported.Number != 0 && r.dryRun() {
			return nil
		}
		if reported.Number != 0 {
			closing := store.Action{Key: fmt.Sprintf("close-config-%d", reported.Number), Kind: "close", Reason: "The config that the issue reported has changed."}
			if err := r.once(ctx, closing, func(time.Time) error {
				return unlessAbsent(r.gh.CloseIssue(ctx, reported.Number, github.Completed, 0))
			}); err != nil {
				return err
			}
		}
		if problem == nil {
			return r.store.DeleteValue(ctx, r.ID, name)
		}
		report := message.ConfigProblem{
			Path: problem.Path, Line: problem.Line, Problem: problem.Problem, Mend: problem.Mend, DryRun: r.dryRun(),
		}
		// The notice is the one write that a bad file allows. A dry run that a good file asked for allows none.
		notifier := *r
		notifier.setup.Held, notifier.setup.Problem = false, nil
		action := store.Action{Key: problem.Key, Kind: "report_config", Reason: problem.Path + ": " + problem.Error.Error()}
		return notifier.openIssue(ctx, action, report, func(number int) error {
			reported.Key, reported.Number = problem.Key, number
			return r.store.SetValue(ctx, r.ID, name, reported)
		})
	})
}
