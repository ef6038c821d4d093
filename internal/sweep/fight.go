package sweep

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

const (
	// firstPairRuns are made with two copies before any crowd, or as many as start within firstPairTime.
	firstPairRuns, firstPairTime = 6, 10 * time.Millisecond
	// fightFailures in a pair, and none in controlFactor times as many trials of one copy, are a fight.
	// Chance does that less than once in 100.
	fightFailures, controlFactor = 3, 4
	// pairTime bounds the pair, and controlFactor times that the control. If that cuts the control short, it is a fight
	// only if the pair failed one trial in plainFight.
	pairTime, plainFight = 2 * time.Second, 4
)

var errFight = errors.New("copies of the test fight over a port, a file or a database")

func fight(f *flake.Failure) error {
	return fmt.Errorf("%w (%s); use load in place of crowd", errFight, f.Message)
}

// saysTaken reports whether a failure is for want of something that another copy may hold.
func saysTaken(f *flake.Failure) bool {
	return f.Kind == flake.Resource || list.AnyIn(strings.ToLower(f.Message), "file exists", "eexist")
}

// fights runs two copies together, which hardly load a machine. If they fail where one copy under a heavy load does
// not, each has spoilt something of the other's.
func (j *job) fights(ctx context.Context, u setup, runs int, within time.Duration) error {
	pair := setup{stage: u.stage, level: u.level, with: u.with, under: u.under, copies: 2, aside: true}
	var seen proof.Count
	var why error
	certain, began := false, time.Now()
	// If they give up, so will the crowd.
	_ = j.trials(ctx, pair, runs*fightFailures, func(o *observation) bool {
		if seen.Runs++; o.fought {
			seen.Failed, why, certain = seen.Failed+1, errors.New(o.run.Reason), true
		} else if failed(o.run) {
			seen.Failed, why = seen.Failed+1, fight(o.run.KnownFailure())
		}
		if seen.Failed == 0 {
			return seen.Runs >= runs || time.Since(began) > within
		}
		return seen.Failed >= fightFailures || time.Since(began) > pairTime && seen.Runs >= firstPairRuns
	})
	if seen.Failed < fightFailures || !certain && !j.passesByItself(ctx, pair, seen) {
		return nil
	}
	return why
}

// passesByItself is the control: one copy, with load in place of the other.
func (j *job) passesByItself(ctx context.Context, u setup, pair proof.Count) bool {
	others := list.Filter(u.under.Parts(), func(part recipe.Recipe) bool { return part != "crowd" && part != "load" })
	u.under, u.copies = "load", 1
	for _, part := range others {
		u.under += "+" + part
	}
	passes, runs, cut, began := 0, controlFactor*pair.Runs, false, time.Now()
	_ = j.trials(ctx, u, runs, func(o *observation) bool {
		if !passed(o.run) {
			return true
		}
		passes++
		cut = time.Since(began) > controlFactor*pairTime && passes >= giveUpAfter
		return cut
	})
	return passes == runs || cut && pair.Failed*plainFight >= pair.Runs
}

// crowdFought looks again for a fight once a crowd has failed, with enough trials to see it at the crowd's rate.
func (j *job) crowdFought(ctx context.Context, u setup, seen proof.Count) error {
	if !u.under.Conditions().Crowd || seen.Failed == 0 {
		return nil
	}
	const expectedFailures = 10
	err := j.fights(ctx, u, max(firstPairRuns, expectedFailures*seen.Runs/seen.Failed), pairTime)
	u.stage.paired[u.level] = err
	return err
}
