package bot

import (
	"context"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
)

// fileFlakes opens issues for the untracked tests that CI saw both fail and
// pass on one commit: one issue for each cause, up to the day's cap.
func (r *repository) fileFlakes(ctx context.Context) error {
	return r.locked(ctx, jobFile, func(ctx context.Context) error {
		if err := r.needSetup(ctx, setupMaxAge); err != nil || !r.cfg.Automatic.FileIssues {
			return err
		}
		flakes, err := r.untrackedFlakes(ctx)
		if err != nil {
			return err
		}
		for _, group := range byCause(flakes) {
			allowed, err := r.store.Allow(ctx, r.ID, fileAllowance, filedKey(group[0].Test), min(r.cfg.CI.IssuesPerDay, breakerIssues))
			if !allowed {
				return err
			}
			if err := r.file(ctx, first(group, maxSubjects)); err != nil && !refused(err) {
				return err
			}
		}
		return nil
	})
}

func filedKey(test flake.Test) string { return "file-" + fingerprint(test.ID) }

func (r *repository) untrackedFlakes(ctx context.Context) ([]message.Flake, error) {
	failing, err := r.store.FailingTests(ctx, r.ID, r.now().Add(-failingFor))
	if err != nil {
		return nil, err
	}
	var flakes []message.Flake
	names := r.namesakes(ctx)
	for _, test := range failing {
		run, found, err := r.untrackedFlake(ctx, names, test)
		if err != nil {
			return nil, err
		}
		listed := func(f message.Flake) bool { return names.Match(f.Test, test) != flake.Different }
		if found && !slices.ContainsFunc(flakes, listed) {
			flakes = append(flakes, message.Flake{Test: test, Failure: run.Failure, URL: run.URL})
		}
	}
	return flakes, names.err()
}

// untrackedFlake returns the run that shows a test to flake, unless an issue is or was about it.
func (r *repository) untrackedFlake(ctx context.Context, names *namesakes, test flake.Test) (policy.Run, bool, error) {
	// A test that was filed once and then dismissed is not filed again.
	filed, _, err := r.store.Action(ctx, r.ID, 0, filedKey(test))
	if settled := filed.State == store.Done || filed.State == store.DryRun && r.dryRun(); settled || err != nil {
		return policy.Run{}, false, err
	}
	// Most failures are no flake under any name, and cost no look-up.
	history, err := r.store.History(ctx, r.ID, test)
	if _, found := flakeIn(history.Runs); !found || err != nil {
		return policy.Run{}, false, err
	}
	if issues, err := r.issuesMatching(ctx, names, test, flake.Identical, flake.Unsure); len(issues) > 0 || err != nil {
		return policy.Run{}, false, err
	}
	history, err = r.historyOf(ctx, names, test, store.Matches{})
	run, found := flakeIn(history.Runs)
	return run, found, err
}

// flakeIn finds a failure that a retry, or another run of the same commit on the same platform, did not repeat.
func flakeIn(runs []policy.Run) (policy.Run, bool) {
	for _, run := range runs {
		passedToo := func(other policy.Run) bool {
			return other.CanPass() && other.Commit == run.Commit && other.Platform == run.Platform
		}
		if run.Failed() && !run.Outage && slices.ContainsFunc(runs, passedToo) {
			return run, true
		}
	}
	return policy.Run{}, false
}

// byCause groups flakes that fail in the same way. A generic message joins nothing.
func byCause(flakes []message.Flake) [][]message.Flake {
	var groups [][]message.Flake
	for _, f := range flakes {
		n := slices.IndexFunc(groups, func(group []message.Flake) bool {
			other := group[0].Failure
			return f.Failure != nil && other != nil && !f.Failure.Generic && !other.Generic && flake.SameFailure(f.Failure, other)
		})
		if n < 0 {
			n, groups = len(groups), append(groups, nil)
		}
		groups[n] = append(groups[n], f)
	}
	return groups
}

func (r *repository) file(ctx context.Context, flakes []message.Flake) error {
	tree, _, err := r.tree(ctx)
	if err != nil {
		return err
	}
	var tests []flake.Test
	var owners []string
	for _, f := range flakes {
		tests = append(tests, f.Test)
		if tree != nil {
			tree.reads = 0
			test, _ := runner.Resolve(r.project(tree), f.Test) // One that is not found may still have owners, by its logged path.
			if test.File != "" {
				owners = distinct(append(owners, ownersOf(r.project(tree), test.File)...))
			}
		}
	}
	if tree != nil && tree.failure != nil {
		return tree.failure
	}
	report := message.FiledIssue{Flakes: flakes, Owners: owners}
	action := store.Action{Key: filedKey(tests[0]), Kind: "file", Reason: "CI saw a failure and a pass on the same commit."}
	if err := r.openIssue(ctx, action, report, func(number int) error { return r.adopt(ctx, number, tests) }); err != nil {
		return err
	}
	for _, test := range tests[1:] {
		action.Key, action.Reason = filedKey(test), "It fails in the same way as another flake, and shares its issue."
		if err := r.record(ctx, done(action, r.dryRun())); err != nil {
			return err
		}
	}
	return nil
}

// adopt tracks an issue that the bot has opened. Its tests are watched at once, so that none is filed twice.
func (r *repository) adopt(ctx context.Context, number int, tests []flake.Test) error {
	return r.locked(ctx, issueName(number), func(ctx context.Context) error {
		rec, _, err := r.store.Issue(ctx, r.ID, number)
		if err != nil {
			return err
		}
		if len(rec.Filed) == 0 {
			rec = store.Issue{Number: number, TrackedAt: r.now(), Filed: tests, Thread: store.Thread{Open: true}}
			rec.Subjects = carryOver(subjectsOf(rec, wishes{}, nil), nil)
			// In one commit: once its tests are watched, a retry has nothing to file and does not come here.
			return r.store.SaveIssue(ctx, r.ID, rec, watchesOf(rec), r.job(jobIssue, number))
		}
		return r.store.Enqueue(ctx, r.job(jobIssue, number))
	})
}
