package sweep

import (
	"context"
	"errors"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/runner"
)

// A command is given so many times the runs that one failure took, and at least leastCommandRuns.
const commandMargin, leastCommandRuns = 20, 100

// commandFor returns a line that makes the test fail as it did under a setup: the runner's own, if that can.
func (j *job) commandFor(ctx context.Context, u setup, seen proof.Count, failure *flake.Failure) string {
	s := u.stage
	rounds := min(maxRuns, max(leastCommandRuns, commandMargin*seen.Runs/seen.Failed))
	seeding := s.seedingUnder(u.under)
	if !u.replay && seeding.Supported {
		u.seed = flake.Seed{Value: "1", By: seeding.By}
	}
	if s.needsSweep(u) {
		return s.sweepLine(u, rounds)
	}
	spec := s.spec(u, "")
	if sure := seen.Failed == seen.Runs && seen.Runs >= giveUpAfter || u.replay; sure {
		rounds = 0
	} else if u.repeat = rounds; u.seed.Value == "" && j.repeatsInProcess(ctx, u, failure) {
		spec.Repeat, rounds = rounds, 0
	}
	line, err := runner.Paste(s.project, spec, rounds)
	if err != nil {
		return s.sweepLine(u, max(1, rounds))
	}
	return line
}

// bisectedLine runs the test after those that a bisect found. Where the runner alone cannot make it fail so, it is a
// sweep of the suite, which holds them.
func (s *stage) bisectedLine(u setup) string {
	if !s.needsSweep(u) {
		return s.line(u)
	}
	if u.under.Conditions().Timing() {
		return s.sweepLine(u, leastCommandRuns)
	}
	return s.sweepLine(u, 1)
}

// needsSweep reports whether a setup is more than the runner's own command can do.
func (s *stage) needsSweep(u setup) bool {
	return u.under.Conditions().NeedsSweep() || len(s.undone) > 0 || u.seed.Value != "" && !s.takesIn(u, "")
}

// repeatsInProcess reports whether the runner's own repeat, which is far quicker than a loop, shows the same failure.
// It may not: state is then shared, and what a process draws at its start is drawn once.
func (j *job) repeatsInProcess(ctx context.Context, u setup, failure *flake.Failure) bool {
	c, err := runner.Command(u.stage.project, u.stage.spec(u, ""))
	if err != nil || !c.Repeats {
		return false
	}
	ctx, cancel := context.WithTimeoutCause(ctx, longestPatience, errors.New("it is no quicker"))
	defer cancel()
	u.aside, u.copies = true, 1
	same := sought{*failure}.shownBy
	return count(j.batch(ctx, u, giveUpAfter, func(run flake.Run) bool { return !same(run) }), same) == giveUpAfter
}

// sweepLine is the sweep that runs a setup until it fails.
func (s *stage) sweepLine(u setup, runs int) string {
	failing := runner.Failing{Scope: u.level.scope(), Narrow: u.level == ownFile}
	if u.replay {
		failing.Seeds = []flake.Seed{u.seed}
	}
	return runner.SweepLine(s.test, failing, string(u.under), runs)
}
