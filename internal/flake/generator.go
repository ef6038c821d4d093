package flake

import (
	"regexp"
	"slices"
	"strings"
)

// Values of Seed.By for the generators that a command can seed, and for one that is not known.
const (
	ByNonDex     = "nondex"
	ByRapid      = "rapid"
	ByRapidCheck = "rapidcheck"
	// ByTest is a seed that a test draws and prints itself.
	ByTest = "test"
)

// Generator is a source of random values inside a test. The runner's seed does not reach it.
type Generator struct {
	// By is its Seed.By, and Name what people call it.
	By, Name string
	// Where says where its seed is written, for one that no command can set.
	Where string
	// sign is in the line that gives its seed, and value finds the seed in that line.
	sign  string
	value func() *regexp.Regexp
}

func generator(by, name, where, sign, value string) Generator {
	return Generator{by, name, where, sign, lazy(value)}
}

var generators = []Generator{
	generator("fast-check", "fast-check", "the seed option of fc.assert", "{ seed: ", `\{ seed: (-?\d+), path:`),
	generator("jqwik", "jqwik", "the seed of @Property", "random seed to reproduce", `seed = (-?\d+)`),
	generator("kotest", "Kotest", "the seed of PropTestConfig", "Repeat this test by using seed", `using seed (-?\d+)`),
	generator("gopter", "gopter", "DefaultTestParametersWithSeed", "failed with initial seed", `initial seed: (-?\d+)`),
	generator(ByNonDex, "NonDex", "its nondexSeed option", "nondexSeed=", `nondexSeed=(-?\d+)`),
	generator(ByRapid, "rapid", "its -rapid.seed option", "-rapid.seed=", `-rapid\.seed=(\d+)`),
	generator(ByRapidCheck, "RapidCheck", "RC_PARAMS", "Using configuration: seed=", `seed=(\d+)`),
}

// GeneratorOf returns the generator that a Seed.By names, if it names one.
func GeneratorOf(by string) (Generator, bool) {
	if by == ByTest {
		return Generator{By: by, Name: "the test's own generator", Where: "the test"}, true
	}
	if i := slices.IndexFunc(generators, func(g Generator) bool { return g.By == by }); i >= 0 {
		return generators[i], true
	}
	return Generator{}, false
}

// GeneratorSeed finds the seed that a known generator printed in a failure's output.
func GeneratorSeed(output string) (Seed, bool) {
	if !strings.Contains(output, "eed") {
		return Seed{}, false
	}
	const reach = 100
	for _, g := range generators {
		at := strings.Index(output, g.sign)
		if at < 0 {
			continue
		}
		before := output[max(0, at-reach):at]
		line, _, _ := strings.Cut(output[at:min(len(output), at+reach)], "\n")
		if m := g.value().FindStringSubmatch(before[strings.LastIndex(before, "\n")+1:] + line); m != nil && ValidSeed(m[1]) {
			return Seed{Value: m[1], By: g.By}, true
		}
	}
	return Seed{}, false
}
