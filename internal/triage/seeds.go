package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

const (
	maxSeedsPerPost = 100
	// minBareSeedDigits keeps counts out where a number is a seed only by its position.
	minBareSeedDigits = 3
)

// postedSeed is a seed outside any test's own log.
type postedSeed struct {
	flake.Seed
	// outcome is fails, passes, or 0 where the post does not say.
	outcome cue
	// names are the tests named along with it.
	names []string
	// typed is true for a seed in prose or in a command, and false for one in a log.
	typed bool
	// loose is true where nothing beside the seed says what takes it.
	loose bool
}

// seedKey reports whether a word, option or variable sets a seed, and gives its Seed.By.
func seedKey(key string) (by string, ok bool) {
	if flake.ValidSeedVariable(key) {
		if key == "SEED" || !list.AnyIn(key, "SEEDS", "SEEDED") {
			return key, true
		}
	}
	lower := strings.ToLower(key)
	switch {
	case oneOf(lower, "-shuffle -test.shuffle --shuffle random_state"):
		return "", true
	case !strings.HasSuffix(lower, "seed") || lower != "seed" && testName(key) || strings.Contains(key, "::"):
		return "", false
	}
	// These runners have several mechanisms, which their readers call so.
	for _, known := range [...][2]string{
		{"hypothesis", "hypothesis"}, {"randomly", "randomly"}, {"surefire", "surefire"}, {"tests.seed", "randomizedtesting"},
		{"nondex", flake.ByNonDex}, {"rapid.seed", flake.ByRapid},
	} {
		if strings.Contains(lower, known[0]) {
			return known[1], true
		}
	}
	return "", lower == "seed" || lower[0] == '-' || strings.ContainsAny(lower, "._-") || strings.HasSuffix(key, "Seed")
}

// setsSeed reports whether a code span is about a seed, as "--seed 5" is.
func setsSeed(text string) bool {
	return strings.ContainsAny(text, "0123456789") && slices.ContainsFunc(fieldsBy(text, " =:"), func(word string) bool {
		_, ok := seedKey(word)
		return ok
	})
}

// seeds returns the seeds that a sentence gives.
func (s *sentence) seeds() []postedSeed {
	if (s.question || s.has(pinned)) && !s.has(fails) {
		return nil
	}
	var found []postedSeed
	for _, i := range s.seedPositions() {
		seed := postedSeed{Seed: flake.Seed{Value: s.tokens[i].text}, outcome: s.outcomeOf(i), typed: true, loose: true}
		for _, t := range s.tokens[:i] {
			if t.word == "seed" {
				seed.By, _ = seedKey(t.text)
				seed.loose = bareSeedKey(t.text)
			}
		}
		seed.names = s.nearestName(i)
		found = append(found, seed)
	}
	return found
}

// outcomeOf says how the run with the seed or command at i ended.
func (s *sentence) outcomeOf(i int) cue {
	found := s.outcome(i, func(t token) bool { return isValue(t.word) && t.text != "" || t.word == wordCommand })
	if found == 0 && s.intro != nil && s.intro.place != inTable {
		return s.intro.lastOutcome()
	}
	return found
}

// lastOutcome is what a sentence says of the thing that comes after it.
func (s *sentence) lastOutcome() cue {
	if s == nil {
		return 0
	}
	found := s.outcome(len(s.tokens), func(token) bool { return false })
	// People post what fails, unless they point to it as what passes.
	if found == passes && len(s.tokens) > terseWords && !s.hasWord(": this these following below here seed seeds with") {
		return 0
	}
	return found
}

// nearestName returns the test that goes with the seed at i: before it or after it, as the sentence began.
func (s *sentence) nearestName(i int) []string {
	var names []string
	seedFirst := true
	for j, t := range s.tokens {
		if t.word != wordTest && t.word != wordQuoted {
			continue
		}
		if names == nil {
			seedFirst = anyWord(s.tokens[:j], "seed")
		}
		if j > i && names != nil && !seedFirst {
			break
		}
		if names = []string{t.text}; j > i {
			break
		}
	}
	return names
}

// seedPositions returns the indexes of the numbers that are seeds.
func (s *sentence) seedPositions() []int {
	var at []int
	// listing is true while only filler stands between the word "seed" and here.
	listing := s.underSeedsIntro()
	column := s.seedColumn()
	for i, t := range s.tokens {
		switch {
		case t.word == "|":
			column--
			listing = column == 0
		case oneOf(t.word, "seed seeds seeded"):
			listing = !oneOf(s.word(i-1), "db database per")
		case !isValue(t.word):
			listing = listing && s.keepsListing(i, len(at) > 0)
		case (listing || len(at) > 0 && s.anotherSeed(i)) && s.mayBeSeed(i):
			at = append(at, i)
		default:
			listing = false
		}
	}
	return at
}

// underSeedsIntro is true for an item, or a bare number, under "Failing seeds:".
func (s *sentence) underSeedsIntro() bool {
	return s.intro.hasWord("seed seeds") && (s.place == inList || s.place == inParagraph && isValue(s.word(0)))
}

// keepsListing reports whether seeds may still follow the word at i. begun is true once one was found.
func (s *sentence) keepsListing(i int, begun bool) bool {
	if begun && s.word(i) == "," {
		return isValue(s.word(i+1)) || s.word(i+1) == "and"
	}
	return oneOf(s.word(i), seedFiller) || !begun && s.leadsToSeed(i)
}

// anotherSeed is true for the 456 of "fails with seed 123 but passes with 456".
func (s *sentence) anotherSeed(i int) bool {
	return len(s.tokens[i].text) >= minBareSeedDigits && oneOf(s.word(i-1), "with for but while whereas and ,")
}

const seedFiller = ": , and or is was are were of value number used like eg such as include including to with"

// leadsToSeed allows a description between "seeds" and its colon or verb: "seeds that fail here: 1, 2".
func (s *sentence) leadsToSeed(i int) bool {
	const reach = 8
	for j := i + 1; j < min(len(s.tokens)-1, i+reach) && !isValue(s.word(j)); j++ {
		if oneOf(s.word(j), ": is was are were") && isValue(s.word(j+1)) && len(s.tokens[j+1].text) >= minBareSeedDigits {
			return true
		}
	}
	return false
}

// mayBeSeed rules out an amount and the end of a range.
func (s *sentence) mayBeSeed(i int) bool {
	const units = "/ other more times runs % seeds iterations tests specs failures examples seconds minutes ms out " +
		"different random attempts through workers"
	amount := oneOf(s.word(i+1), units) || s.word(i-1) == "/"
	inRange := s.word(i+1) == "to" && isValue(s.word(i+2)) || oneOf(s.word(i-1), "to through") && isValue(s.word(i-2))
	return !amount && !inRange && flake.ValidSeed(s.tokens[i].text)
}

// seedColumn is the number of the table's column of seeds, from 1, or 0.
func (s *sentence) seedColumn() int {
	if s.place != inTable || s.intro == nil || s.intro.place != inTable {
		return 0
	}
	column := 0
	for _, t := range s.intro.tokens {
		switch t.word {
		case "|":
			column++
		case "seed":
			return column
		}
	}
	return 0
}

// addSeed adds a seed to a list, or fills in what sets one that is there.
func addSeed(seeds []flake.Seed, seed flake.Seed) []flake.Seed {
	i := seedIndex(seeds, seed)
	if i < 0 {
		return append(seeds, seed)
	}
	seeds[i].By = cmp.Or(seeds[i].By, seed.By)
	return seeds
}

func seedIndex(seeds []flake.Seed, seed flake.Seed) int {
	return slices.IndexFunc(seeds, func(known flake.Seed) bool { return known.Value == seed.Value })
}
