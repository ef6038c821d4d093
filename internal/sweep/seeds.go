package sweep

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// largestShuffle is a seed that every runner takes as it is.
const largestShuffle = 1<<16 - 1

// seedWith chooses what sets fresh seeds, and checks that the command really does.
func (s *stage) seedWith(by string, inUse bool) {
	s.seeding = runner.Seeding(s.project, s.test, by)
	if s.unproven = inUse && !s.seeding.Supported; s.unproven {
		s.seeding = runner.SeedingInUse(s.project, s.test, by)
	}
	s.seeding.Supported = s.seeding.Supported && s.takes(flake.Seed{Value: "1", By: s.seeding.By})
}

// seedingUnder says what a trial under a recipe is given a fresh seed for. With no recipe, that is whatever takes one.
func (s *stage) seedingUnder(r recipe.Recipe) kit.Seeding {
	own, asked := s.seeding, r.Conditions()
	hash := runner.FactsOf(s.test.Runner).Runtime.HashSeed
	switch {
	case r == "", asked.Order && own.Supported && own.Order, !asked.Order && own.Supported && own.Values:
		return own
	case asked.Order:
		return kit.Seeding{By: kit.ByShuffle, Supported: true, Order: true, Max: largestShuffle}
	case asked.Seed && hash != "":
		return kit.Seeding{By: hash, Supported: true, Values: true, Alone: true}
	}
	return kit.Seeding{}
}

// learn adjusts the seeding to what a trial showed. It is true if the runner refused the seed that it was given.
func (s *stage) learn(run flake.Run) (refused bool) {
	switch {
	case run.Value == "":
	case run.Outcome == flake.NotRun:
		// The runner may lack the flag, as when a plugin is not installed.
		refused = run.Variable() == "" && strings.Contains(run.Reason, "seed="+run.Value)
		s.seeding.Supported = s.seeding.Supported && !s.unproven && !refused
	case !s.seeding.Supported, run.Variable() != "" && !flake.ValidSeedVariable(s.seeding.By):
		// The output has shown a plugin or variable that seeds the test.
		s.seedWith(run.By, true)
	default:
		s.unproven = false
	}
	return refused
}

// redrawsAlone is true where tests share one random stream. A seed that failed
// in a suite then says nothing alone, and only fresh ones can tell.
func (s *stage) redrawsAlone() bool { return s.seeding.Values && !s.seeding.Alone }

// takes reports whether a trial can be given a seed.
func (s *stage) takes(seed flake.Seed) bool {
	return s.takesIn(setup{level: ownFile, seed: seed}, s.temp)
}

func (s *stage) takesIn(u setup, scratch string) bool {
	spec := s.spec(u, scratch)
	c, err := runner.Command(s.project, spec)
	return err == nil && runner.TakesSeed(s.project, spec, c)
}

// freshSeed draws a seed that the job has not used, if there is one to be had.
func (j *job) freshSeed(seeding kit.Seeding) flake.Seed {
	if !seeding.Supported {
		return flake.Seed{}
	}
	largest := cmp.Or(seeding.Max, math.MaxInt32)
	for {
		value := strconv.FormatInt(1+j.Draw(largest), 10)
		if !j.used[value] || int64(len(j.used)) >= min(largest, maxRuns) {
			// A long search keeps no more than a sweep can.
			if len(j.used) < maxRuns {
				j.used[value] = true
			}
			return flake.Seed{Value: value, By: seeding.By}
		}
	}
}

// seedsOf lists the seeds of some trials. One that both failed and passed is a failing one.
func (j *job) seedsOf(trials []flake.Run) (failing, passing []string) {
	listed := map[string]bool{"": true}
	list := func(has func(flake.Run) bool) []string {
		seeds := []string{}
		for _, run := range trials {
			if has(run) && !listed[run.Value] {
				seeds, listed[run.Value] = append(seeds, run.Value), true
			}
		}
		return seeds
	}
	failing = list(failed)
	// Seeds drawn before the test showed its own variable set something else.
	return failing, list(func(run flake.Run) bool {
		return passed(run) && (run.Replay || j.stage.seeding.By == run.By || !flake.ValidSeedVariable(j.stage.seeding.By))
	})
}
