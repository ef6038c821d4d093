package python

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	mxnetTestSeed   = "MXNET_TEST_SEED"
	mxnetModuleSeed = "MXNET_MODULE_SEED"
)

var (
	givenDecorator    = kit.Lazy(`^@(?:hypothesis\.)?given\(`)
	withSeedDecorator = kit.Lazy(`^@(?:\w+\.)?with_seed\(\s*(?:seed\s*=\s*)?(\w*)\s*\)`)
)

func seeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if by == "" && p.Settings(t.File).SeedVariable == "" {
		by = mechanism(p, t)
	}
	if s, ok := p.VariableSeeding(t, by); ok {
		// The module's seed starts the stream that each test's own is drawn from.
		s.Alone = s.By != mxnetModuleSeed
		return s
	}
	switch {
	case t.Runner != pytestName:
		return kit.Seeding{HowToLog: t.Runner + " has no seed of its own. If the test draws random values, " +
			"seed them from a variable such as `TEST_SEED`, and print `TEST_SEED=` and the value."}
	case by == byHypothesis:
		return kit.Seeding{
			By: by, Supported: true, Values: true, Alone: true,
			HowToLog: "Hypothesis logs no seed: pass a fresh `--hypothesis-seed` in CI, and print the command.",
		}
	case by == byOption:
		return kit.Seeding{By: by, Supported: true, Values: true, Alone: true}
	case by == byRandomOrder:
		const howToLog = "Run pytest without `-q`, and keep the line `Using --random-order-seed=`."
		return kit.Seeding{By: by, Supported: true, Order: true, HowToLog: howToLog}
	case by == byRandomly:
		return kit.Seeding{
			By: by, Supported: true, Order: true, Values: true, Alone: true,
			HowToLog: "Run pytest without `-q`, and keep the line `Using --randomly-seed=`.",
		}
	}
	return kit.Seeding{
		HowToLog: "If the test draws random values, `pytest-randomly` seeds Python's and NumPy's generators, " +
			"and prints `Using --randomly-seed=` unless `-q` is given. It also shuffles the order of all tests.",
	}
}

// mechanism reads from the source what seeds a test, the most specific first. It is "" if nothing shows.
func mechanism(p kit.Project, t flake.Test) string {
	if !p.Has(t.File) {
		return ""
	}
	if s, err := tests.Open(p, flake.Test{File: t.File, Suite: t.Suite, Name: t.Name, Resolved: true}); err == nil {
		if s.decorated(s.def, withSeedDecorator()) {
			return mxnetTestSeed
		}
		if s.decorated(s.def, givenDecorator()) && t.Runner == pytestName {
			return byHypothesis
		}
	}
	if variable := p.VariableRead(t, tests.ListFile); variable != "" || t.Runner != pytestName {
		return variable
	}
	conftest, _ := p.Nearest(t.File, "conftest.py")
	if p.Contains(conftest, mxnetTestSeed) {
		return mxnetTestSeed
	}
	if variable := p.SeedVariable(conftest); variable != "" {
		return variable
	}
	switch text := manifests(p, projectDir(p, t.File)); {
	case strings.Contains(text, "no:randomly"):
	case kit.Contains(text, "pytest-randomly", "pytest_randomly", "--randomly-"):
		return byRandomly
	case strings.Contains(text, "--random-order"):
		return byRandomOrder
	}
	return ""
}

// seedFlag is the option of pytest's that takes a seed.
func seedFlag(seed flake.Seed) string {
	switch seed.By {
	case byOption:
		return byOption
	case byHypothesis, byRandomOrder:
		return "--" + seed.By + "-seed"
	}
	return "--" + byRandomly + "-seed"
}

// attributed says what sets a seed that came without saying.
func attributed(p kit.Project, t flake.Test, seed flake.Seed) flake.Seed {
	if seed.By == "" && seed.Value != "" {
		seed.By = seeding(p, t, "").By
	}
	return seed
}
