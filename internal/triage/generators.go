package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

// attributeSeeds says which seeds are for a generator inside the test,
// where nothing beside the seed says what takes it.
func attributeSeeds(posts []*post, chosen testList) {
	attributed, loose := attributedSeeds(posts)
	if !loose {
		return
	}
	by := cmp.Or(posts[0].form.seedVariable, generatorNamed(posts, attributed))
	if by == "" && attributed == nil && printedByTest(posts, chosen) {
		by = flake.ByTest
	}
	for _, p := range posts {
		for i, seed := range p.seeds {
			switch known := seedIndex(attributed, seed.Seed); {
			case !seed.loose:
			case known >= 0:
				p.seeds[i].By = attributed[known].By
			case by != "":
				p.seeds[i].By = by
			}
		}
	}
}

// attributedSeeds returns the seeds that say what takes them, and whether there are others.
func attributedSeeds(posts []*post) (attributed []flake.Seed, loose bool) {
	for _, p := range posts {
		for _, run := range p.failed {
			if run.Value != "" {
				attributed = append(attributed, run.Seed)
			}
		}
		for _, seed := range p.seeds {
			if loose = loose || seed.loose; !seed.loose {
				attributed = append(attributed, seed.Seed)
			}
		}
	}
	return attributed, loose
}

// printedByTest reports whether a log has a seed that the test itself must have printed, as the runner would
// have announced its own. A seed that a person only mentions may still be the runner's.
func printedByTest(posts []*post, chosen testList) bool {
	ofOrder := func(s *sentence) bool { return s.has(byOrder|kindOrder) || s.hasWord("order orders ordering") }
	if len(chosen) == 0 || slices.ContainsFunc(posts, func(p *post) bool { return p.anySentence(ofOrder) }) {
		return false
	}
	onlyShuffles := runner.FactsOf(chosen[0].test.Runner).Seeds.OnlyShuffles
	return slices.ContainsFunc(posts, func(p *post) bool {
		printed := slices.ContainsFunc(p.seeds, func(seed postedSeed) bool { return seed.loose && !seed.typed })
		return printed && (len(p.failed) > 0 || onlyShuffles)
	})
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
				if t.word == "randomly" && t.text != t.word && strings.Contains(t.text, "-") {
					return t.word // The plugin, which its reader calls so.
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
