package intake

import (
	"context"
	"errors"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// seeksFlakes reports whether a flake of a test that no issue tracks would lead to anything.
func (in Intake) seeksFlakes(ctx context.Context) (bool, error) {
	if in.Config.Automatic.FileIssues {
		return true, nil
	}
	suspects, err := in.Store.Watches(ctx, in.ID, issue.WatchSuspect)
	return len(suspects) > 0, err
}

// UntrackedFlakes lists the tests that CI saw both fail and pass on one commit, and that no issue is or was about.
func (in Intake) UntrackedFlakes(ctx context.Context) (flakes []issue.Flake, err error) {
	failing, err := in.Store.FailingTests(ctx, in.ID, in.Now().Add(-failingFor))
	actions, actionsErr := in.Actions(ctx, 0)
	if err := errors.Join(err, actionsErr); err != nil {
		return nil, err
	}
	// A test that was filed once and then dismissed is not filed again.
	filed, names := actions.Keys(issue.Done, issue.DryRun), in.Namesakes(ctx)
	for _, test := range list.Filter(failing, func(t flake.Test) bool { return !filed[issue.FiledKey(t)] }) {
		run, found, err := in.untrackedFlake(ctx, names, test)
		if err != nil {
			return nil, err
		}
		listed := func(f issue.Flake) bool { return names.Match(f.Test, test) != flake.Different }
		if found && !slices.ContainsFunc(flakes, listed) {
			flakes = append(flakes, issue.Flake{Test: test, Failure: run.Failure, URL: run.URL})
		}
	}
	return flakes, names.Err()
}

func (in Intake) untrackedFlake(
	ctx context.Context, names *gather.Namesakes, test flake.Test,
) (policy.Run, bool, error) {
	// Most failures are no flake under any name, and cost no look-up.
	history, err := in.Store.History(ctx, in.ID, test)
	if _, found := policy.FlakeIn(history.Runs); !found || err != nil {
		return policy.Run{}, false, err
	}
	if issues, err := names.Issues(ctx, test, flake.Identical, flake.Unsure); len(issues) > 0 || err != nil {
		return policy.Run{}, false, err
	}
	// An issue that somebody has opened on it is picked up instead.
	if suspected, err := names.Suspected(ctx, test); suspected || err != nil {
		return policy.Run{}, false, err
	}
	history, err = names.History(ctx, test, issue.Matches{})
	run, found := policy.FlakeIn(history.Runs)
	return run, found, err
}
