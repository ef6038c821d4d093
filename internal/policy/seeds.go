package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

// failingSeed is a seed on a platform where it failed.
type failingSeed struct {
	flake.Seed
	platform flake.Platform
	// at is the time that a replay must follow. It is zero for a stranger's word, or a commit that lacks the fix.
	at time.Time
}

// sameSeed takes an unnamed mechanism to be the other's.
func sameSeed(a, b flake.Seed) bool {
	return a.Value == b.Value && (a.By == b.By || a.By == "" || b.By == "")
}

// failingSeeds lists each sighting of a failing seed: people's first, then the oldest first.
func (s *subject) failingSeeds() (seeds []failingSeed) {
	add := func(seed flake.Seed, platform flake.Platform, at time.Time, undoesReplay bool) {
		if seed.Value == "" || !flake.ValidSeed(seed.Value) {
			return
		}
		if waived(platform, s.cfg.Platforms.Waive) {
			platform = ""
		}
		if !undoesReplay {
			at = time.Time{}
		}
		seeds = append(seeds, failingSeed{seed, platform, at})
	}
	for _, report := range s.reports {
		for _, seed := range report.Seeds {
			add(seed, report.Platform, report.At, report.Trusted)
		}
	}
	slices.SortFunc(seeds, func(a, b failingSeed) int { return compareSeeds(a.Seed, b.Seed) })
	for _, r := range s.failures {
		add(r.Seed, r.Platform, r.At, !r.LacksFix)
	}
	return seeds
}

func compareSeeds(a, b flake.Seed) int {
	return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.By, b.By))
}

// checkSeeds finds the failing seeds that have not passed since, on the present code.
func (s *subject) checkSeeds() {
	failing := s.failingSeeds()
	if len(failing) == 0 {
		return
	}
	passes := map[string][]*Run{}
	for _, r := range slices.Concat(s.runs, s.aside, s.contrastReplays()) {
		if r.Seed.Value != "" && s.clears(r) && (s.inScope(r) || r.Recipe != "") {
			passes[r.Seed.Value] = append(passes[r.Seed.Value], r)
		}
	}
	for _, seed := range failing {
		replayed := slices.ContainsFunc(passes[seed.Value], func(r *Run) bool {
			return sameSeed(r.Seed, seed.Seed) && r.At.After(seed.at) && covers(r.Platform, seed.platform)
		})
		if !replayed {
			s.unreplayedOn = append(s.unreplayedOn, seed)
		}
	}
	s.Seeds, s.Unreplayed = distinctSeeds(failing), distinctSeeds(s.unreplayedOn)
}

// contrastReplays returns those that passed in contrasts of the present code.
func (s *subject) contrastReplays() (runs []*Run) {
	for _, g := range s.grounds {
		for _, c := range g.attempts {
			for _, seed := range c.Replayed {
				runs = append(runs, &Run{
					At: c.At, Outcome: flake.Passed, Seed: seed, Platform: c.Platform, Recipe: c.Recipe,
					Source: flake.FromSweep, OnDefault: true, HasFix: true,
				})
			}
		}
	}
	return runs
}

// distinctSeeds drops the platforms, and keeps the name of a seed's mechanism if any sighting gave it.
func distinctSeeds(failing []failingSeed) (seeds []flake.Seed) {
	byValue := map[string][]int{}
	for _, f := range failing {
		alike := byValue[f.Value]
		if i := slices.IndexFunc(alike, func(i int) bool { return sameSeed(seeds[i], f.Seed) }); i >= 0 {
			seeds[alike[i]].By = cmp.Or(seeds[alike[i]].By, f.By)
			continue
		}
		byValue[f.Value] = append(alike, len(seeds))
		seeds = append(seeds, f.Seed)
	}
	return seeds
}
