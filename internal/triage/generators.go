package triage

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

// attributeSeeds says which seeds are for a generator inside the test, where nothing beside the seed says what takes it.
func attributeSeeds(posts []*post, chosen roster) {
	var firm []flake.Seed
	loose, printed := false, false
	for _, p := range posts {
		for _, run := range p.failed {
			if run.Value != "" {
				firm = append(firm, run.Seed)
			}
		}
		for _, seed := range p.seeds {
			if loose = loose || seed.loose; !seed.loose {
				firm = append(firm, seed.Seed)
			} else if !seed.typed && len(chosen) > 0 {
				// The runner would have announced a seed of its own. One that a person only mentions may still be that.
				printed = printed || len(p.failed) > 0 || runner.FactsOf(chosen[0].test.Runner).Seeds.OnlyShuffles
			}
		}
	}
	if !loose {
		return
	}
	library := generatorNamed(posts, firm)
	shuffled := slices.ContainsFunc(posts, func(p *post) bool {
		return slices.ContainsFunc(p.sentences, func(s *sentence) bool { return s.has(byOrder|kindOrder) || s.hasWord("order orders ordering") })
	})
	for _, p := range posts {
		for i, seed := range p.seeds {
			switch known := seedIndex(firm, seed.Seed); {
			case !seed.loose:
			case known >= 0:
				p.seeds[i].By = firm[known].By
			case library != "":
				p.seeds[i].By = library
			case firm == nil && !shuffled && printed:
				p.seeds[i].By = flake.ByTest
			}
		}
	}
}

// generatorNamed returns the Seed.By of a generator that a seed or the prose names.
func generatorNamed(posts []*post, seeds []flake.Seed) string {
	for _, seed := range seeds {
		if _, ok := flake.GeneratorOf(seed.By); ok {
			return seed.By
		}
	}
	for _, p := range posts {
		for _, s := range p.sentences {
			for _, t := range s.tokens {
				// These names are also plain words, or a runner's.
				if g, ok := flake.GeneratorOf(strings.ToLower(t.text)); ok && !oneOf(g.By, "test rapid kotest") {
					return g.By
				}
			}
		}
	}
	return ""
}

// bareSeedKey is true for "seed", unlike an option, a property or a variable, which says what takes the seed.
func bareSeedKey(key string) bool {
	by, _ := seedKey(key)
	return by == "" && !strings.HasPrefix(key, "-") && !strings.Contains(key, ".")
}
