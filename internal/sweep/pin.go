package sweep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// A pin must hold for pinRuns, or for as many as fit in pinTime.
const pinRuns, pinTime = 10, 10 * time.Second

// provePin tries the good seed as it would be used: written into a copy of the source, and run with the whole suite.
// A seed that is good only where it was found is withdrawn.
func (j *job) provePin(ctx context.Context, foundAt level) {
	finding := &j.result.Finding
	u, err := j.pinned(ctx, finding.GoodSeed)
	outcome := flake.NotRun
	// A part of the project that cannot be loaded here should not stand in the way.
	for _, l := range slices.Backward(j.stage.levels()[1:]) {
		if u.level = l; err == nil && outcome == flake.NotRun {
			outcome = j.holds(ctx, u)
		}
	}
	if outcome == flake.Passed {
		return
	}
	finding.GoodSeed, finding.GoodRuns, finding.PinFails = flake.Seed{}, 0, outcome == flake.Failed
	if u.level = foundAt; outcome == flake.Failed && j.holds(ctx, u) == flake.Passed {
		finding.Cause = flake.ByOrder
	} else if ctx.Err() != nil {
		finding.Cause = ""
	}
}

// pinned returns the setup of a build once the seed is pinned. Where no edit can be made, its command sets the seed.
func (j *job) pinned(ctx context.Context, seed flake.Seed) (setup, error) {
	s := j.stage
	changes, err := runner.Pin(s.project, s.test, seed, kit.Note{})
	if errors.As(err, new(kit.Refusal)) {
		return setup{seed: seed, replay: true, aside: true}, nil
	} else if err != nil {
		return setup{}, err
	}
	edited := s.in(s.sibling(s.root, s.commit, s.project))
	if err := edited.edit(ctx, changes); err != nil {
		return setup{}, err
	}
	edited.refresh()
	return setup{stage: edited, replay: true, aside: true}, nil
}

func (j *job) holds(ctx context.Context, u setup) flake.Outcome {
	began := time.Now()
	runs := j.batch(ctx, u, pinRuns, func(run flake.Run) bool { return !passed(run) || time.Since(began) > pinTime })
	switch {
	case slices.ContainsFunc(runs, failed):
		return flake.Failed
	case len(runs) > 0 && count(runs, passed) == len(runs):
		return flake.Passed
	}
	return flake.NotRun
}
