package runner

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// generatorOption returns what gives a generator its seed from outside the test, if anything does.
func generatorOption(t flake.Test, seed flake.Seed) (args, env []string) {
	switch option := FactsOf(t.Runner).Seeds.Generators[seed.By]; {
	case WrapsAny(t.Wrapper):
	case option != nil:
		return option(seed.Value), nil
	case seed.By == flake.ByRapidCheck:
		return nil, []string{"RC_PARAMS=seed=" + seed.Value}
	}
	return nil, nil
}

// generatorSeeding says how a generator inside a test gets its seed: by its own option,
// or by whatever the project seeds values with. A seed that shuffles tests is never that.
func generatorSeeding(p kit.Project, t flake.Test, g flake.Generator) kit.Seeding {
	const howToLog = "Include the lines of the failure that give the seed."
	own := kit.Seeding{By: g.By, Values: true, Alone: true, HowToLog: howToLog}
	if args, env := generatorOption(t, flake.Seed{By: g.By}); args != nil || env != nil {
		own.Supported = true
		return own
	}
	usual := Seeding(p, t, "")
	onlyValues := usual.Supported && usual.Values && !usual.Order
	if flake.ValidSeedVariable(usual.By) || g.By == flake.ByTest && onlyValues {
		return usual
	}
	return own
}

// seedGenerator takes a generator's seed out of a spec, away from the runner's option, and returns what sets it.
func seedGenerator(p kit.Project, spec *kit.Spec) (args, env []string) {
	g, ok := flake.GeneratorOf(spec.Seed.By)
	if !ok {
		return nil, nil
	}
	seed := spec.Seed
	if spec.Seed.By = generatorSeeding(p, spec.Test, g).By; spec.Seed.By != g.By {
		return nil, nil
	}
	if spec.Seed = (flake.Seed{}); seed.Value == "" {
		return nil, nil
	}
	return generatorOption(spec.Test, seed)
}

func noWayToSeed(g flake.Generator) kit.Refusal {
	return kit.Refusal("the seed is for " + g.Name + " and not for the runner, " +
		"so put it in " + g.Where + ", or have the test read a variable and set seed_variable in the config")
}

// pinsInSource is true where a runner's pin seeds the generator that the test makes itself.
func pinsInSource(t flake.Test, g flake.Generator) bool {
	return g.By == flake.ByTest && FactsOf(t.Runner).Seeds.PinsValues
}
