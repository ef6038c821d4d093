package triage

import (
	"cmp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// printedSeed is a seed in a log that no runner's reader knows. Source code, as in seed(0) or seed = 0, is left out.
var printedSeed = kit.Lazy(`(?:^|[^\w.(-])(-{0,2}[\w.-]*(?:seed|Seed|SEED)\w*|-test\.shuffle)` +
	`(?:=|:? +(?:is |was |used: |value: )?|\(\[)["']?(-?\d+|(?:0x)?[0-9a-fA-F]{7,})(?:$|[^\w.)]|\)$|\.(?:\D|$))`)

// printedSeeds returns the seeds in output that no reader understood, or in a bare list of them.
// Each has the outcome that its own line gives, if any.
func (s section) printedSeeds() []postedSeed {
	var found []postedSeed
	tried := 0
	list := s.intro.hasWord("seed seeds")
	// headed is what the last comment line says of the seeds under it.
	var headed cue
	for _, line := range s.printed {
		if list = list && len(found) < maxSeedsPerPost && strings.Trim(line, "0123456789, ") == ""; list {
			for _, value := range fieldsBy(head(line, headBytes), ", ") {
				if flake.ValidSeed(value) {
					found = append(found, postedSeed{Seed: flake.Seed{Value: value}, loose: true, typed: true})
				}
			}
			continue
		}
		if remark, is := strings.CutPrefix(line, "# "); is && tried < maxSeedsPerPost {
			tried++
			headed = remarkOutcome(head(remark, headBytes))
		}
		at := max(strings.Index(line, "eed"), strings.Index(line, "SEED"), strings.Index(line, "test.shuffle"))
		if at < 0 || startsCommand(line) || seedsInSource(line) {
			continue
		}
		if tried++; tried > maxSeedsPerPost {
			break
		}
		if seed, ok := seedInLine(line, at); ok {
			seed.outcome = cmp.Or(seed.outcome, headed)
			found = append(found, seed)
		}
	}
	return found
}

func seedsInSource(line string) bool {
	return strings.Contains(line, "def ") || strings.Contains(line, "seed=") && strings.Contains(line, " = ")
}

// seedInLine reads the seed whose key is around an index.
func seedInLine(line string, at int) (postedSeed, bool) {
	if seed, ok := flake.GeneratorSeed(line); ok {
		return postedSeed{Seed: seed, outcome: resultOf(line)}, true
	}
	const keyBytes, valueBytes = 60, 90
	m := printedSeed().FindStringSubmatch(line[max(0, at-keyBytes):min(len(line), at+valueBytes)])
	if m == nil || !flake.ValidSeed(m[2]) {
		return postedSeed{}, false
	}
	by, ok := seedKey(m[1])
	return postedSeed{Seed: flake.Seed{Value: m[2], By: by}, outcome: resultOf(line), loose: bareSeedKey(m[1])}, ok
}
