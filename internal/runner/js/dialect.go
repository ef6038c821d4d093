package js

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
)

var jestDialect = &junit.Dialect{Signs: []junit.Sign{{Element: "testsuites", Value: "jest tests"}}}

var vitestDialect = &junit.Dialect{
	Signs: []junit.Sign{{Element: "testsuites", Value: "vitest tests"}}, InstantPass: true, FailFast: "--bail",
}

var mochaDialect = &junit.Dialect{
	Signs: []junit.Sign{{Element: "testsuites", Value: "Mocha Tests"}, {Element: "testsuite", Value: "Root Suite"}},
	// A suite counts the tests that --grep left out. The root does not.
	Overcounts: func(_ junit.Case, isRoot bool, _ int) bool { return !isRoot },
	Hooks:      []string{`"before all" hook`, `"before each" hook`, `"after each" hook`},
}

var playwrightDialect = &junit.Dialect{
	Signs: []junit.Sign{{Element: "testsuites", Order: "id name tests failures skipped errors time"}},
	Follow: func(t *junit.Trail, r junit.Result, _ string) {
		_, skip := r.Properties["skip"]
		if _, fixme := r.Properties["fixme"]; r.Outcome == flake.Skipped && !skip && !fixme {
			t.StoppedBy = "-x, --max-failures or serial mode"
		}
	},
}
