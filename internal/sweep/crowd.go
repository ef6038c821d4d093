package sweep

import (
	"context"
	"time"

	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
)

const (
	// A crowd has from fewestCopies to mostCopies for each processor: as many as take crowdRound to run once.
	fewestCopies, mostCopies = 2, 16
	crowdRound               = 2 * time.Second
	// pausedCopies times as many fit when each is mostly stopped.
	pausedCopies = 3
	// unknownMemory is a trial's where the system does not say. The race detector takes raceMemory times as much.
	unknownMemory, raceMemory = 256 << 20, 8
)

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
	if c, _ := runner.Command(s.project, s.spec(u, s.temp)); c.InPlace != "" {
		return 1, nil // Two trials would read each other's report.
	}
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
		u.under = "crowd"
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
