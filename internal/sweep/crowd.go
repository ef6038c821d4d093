package sweep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/recipe"
)

const (
	// A crowd has from fewestCopies to mostCopies for each processor: as many as take crowdRound to run once.
	fewestCopies, mostCopies = 2, 16
	crowdRound               = 2 * time.Second
	// pausedCopies times as many fit when each is mostly stopped.
	pausedCopies = 3
	// unknownMemory is a trial's where the system does not say. The race detector takes raceMemory times as much.
	unknownMemory, raceMemory = 256 << 20, 8

	// firstPairRuns are made with two copies before any crowd, within firstPairTime.
	firstPairRuns, firstPairTime = 6, 10 * time.Millisecond
	// fightFailures in a pair, with none in controlFactor times as many trials of one copy under load, are a fight.
	fightFailures, controlFactor = 2, 3
	// pairTime bounds each step of that experiment.
	pairTime = 2 * time.Second
)

var errFight = errors.New("copies of the test fight over a port, a file or a database")

func fight(f *flake.Failure) error {
	return fmt.Errorf("%w (%s); use load in place of crowd", errFight, f.Message)
}

// crowdSize leaves half of the free memory free.
func crowdSize(one cost, asked recipe.Conditions, processors int, free int64) int {
	each := int(crowdRound / max(one.cpu, time.Millisecond))
	each = max(each, fewestCopies)
	if asked.Pause > 0 {
		each *= pausedCopies
	}
	if one.memory == 0 {
		one.memory = unknownMemory
	}
	if asked.Race {
		one.memory *= raceMemory
	}
	return max(1, min(min(each, mostCopies)*processors, int(free/2/one.memory)))
}

// copiesFor makes the trials that a recipe needs first, and says how many of its own are to run at once.
func (j *job) copiesFor(ctx context.Context, u setup) (int, error) {
	s, asked := u.stage, u.under.Conditions()
	if u.copies > 0 {
		return u.copies, nil
	}
	if asked.Timing() || asked.Clock != "" {
		if err := j.measure(ctx, s, u.level); err != nil {
			return 0, err
		}
	}
	if !asked.Crowd {
		return max(1, j.Parallel), nil
	}
	if _, tried := s.paired[u.level]; !tried {
		s.paired[u.level] = j.fights(ctx, u, firstPairRuns, firstPairTime)
	}
	return crowdSize(s.costs[u.level], asked, process.FewProcessors(), process.FreeMemory()), s.paired[u.level]
}

// measure learns what a trial costs, and whether forks can be believed, while nothing provokes it.
func (j *job) measure(ctx context.Context, s *stage, l level) error {
	u := setup{stage: s, level: l, under: recipe.Plain, copies: 1, aside: true}
	known := func(*observation) bool {
		_, measured := s.costs[l]
		return measured && (!j.mayFork(u) || s.forks.settled())
	}
	if known(nil) {
		return nil
	}
	return j.trials(ctx, u, giveUpAfter+2*maxDoubts, known)
}

// fights runs two copies together, which hardly load a machine. If they fail where one copy under a heavy load does
// not, each has spoilt something of the other's.
func (j *job) fights(ctx context.Context, u setup, runs int, within time.Duration) error {
	pair := setup{stage: u.stage, level: u.level, with: u.with, under: "crowd", copies: 2, aside: true}
	var seen *flake.Failure
	var fought error
	made, failures, began := 0, 0, time.Now()
	// That they give up is the next trial's to find.
	_ = j.trials(ctx, pair, max(runs, firstPairRuns)*controlFactor, func(o *observation) bool {
		if made++; o.fought {
			failures, fought = failures+1, errors.New(o.run.Reason)
		} else if failed(o.run) {
			failures, seen = failures+1, o.run.KnownFailure()
		}
		if failures > 0 {
			return failures >= fightFailures || time.Since(began) > max(within, pairTime) && made >= firstPairRuns
		}
		return made >= runs || time.Since(began) > within
	})
	switch {
	case failures < fightFailures:
		return nil
	case fought != nil:
		return fought
	case j.failsByItself(ctx, pair, made*controlFactor):
		return nil
	}
	return fight(seen)
}

// failsByItself is also true if the time ran out before it could tell.
func (j *job) failsByItself(ctx context.Context, u setup, runs int) (fails bool) {
	u.under, u.copies = "load", 1
	made, began := 0, time.Now()
	_ = j.trials(ctx, u, max(runs, firstPairRuns*controlFactor), func(o *observation) bool {
		made, fails = made+1, failed(o.run)
		return fails || time.Since(began) > controlFactor*pairTime && made >= giveUpAfter
	})
	return fails || ctx.Err() != nil
}

// crowdFought looks again for a fight once a crowd has failed, with enough trials to see it at the crowd's rate.
func (j *job) crowdFought(ctx context.Context, u setup, seen Count) error {
	if !u.under.Conditions().Crowd || seen.Failed == 0 {
		return nil
	}
	const expectedFailures = 10
	err := j.fights(ctx, u, max(firstPairRuns, expectedFailures*seen.Runs/seen.Failed), pairTime)
	u.stage.paired[u.level] = err
	return err
}
