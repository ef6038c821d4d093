// Package js holds the JavaScript runners: Jest, Vitest, Mocha, Jasmine,
// Playwright and node:test, with Karma as a wrapper.
package js

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	jest       = "jest"
	vitest     = "vitest"
	mocha      = "mocha"
	jasmine    = "jasmine"
	playwright = "playwright"
	karma      = "karma"
	node       = "node"
)

// Jest is the Jest runner.
func Jest() kit.Runner {
	id := func(t flake.Test) string { return chainID(t, chevron) }
	return family(kit.Runner{Name: jest, Facts: jestFacts, ID: id, Parse: parseJest, FromCase: jestCase, Log: jestLog})
}

// Vitest is the Vitest runner.
func Vitest() kit.Runner {
	id := func(t flake.Test) string { return chainID(t, angle) }
	return family(kit.Runner{
		Name: vitest, Facts: vitestFacts, ID: id, Parse: parseVitest, FromCase: vitestCase, Log: vitestLog,
	})
}

// Playwright is Playwright Test. A test's Params is its project, such as "webkit".
func Playwright() kit.Runner {
	return family(kit.Runner{
		Name: playwright, Facts: playwrightFacts, ID: playwrightID, Parse: parsePlaywright, FromCase: playwrightCase,
		Log: playwrightLog,
	})
}

// Mocha is the Mocha runner.
func Mocha() kit.Runner {
	parse := func(name string) (flake.Test, bool) { return parseJoined(mocha, name) }
	return family(kit.Runner{
		Name: mocha, Facts: mochaFacts, ID: fullTitle, Parse: parse, FromCase: mochaCase, Log: mochaLog(),
	})
}

// Jasmine is the Jasmine runner, alone or under Karma.
func Jasmine() kit.Runner {
	parse := func(name string) (flake.Test, bool) { return parseJoined(jasmine, name) }
	return family(kit.Runner{
		Name: jasmine, Facts: jasmineFacts, ID: fullTitle, Parse: parse, FromCase: jasmineCase, Log: jasmineLog,
	})
}

// Node is node:test.
func Node() kit.Runner {
	id := func(t flake.Test) string { return chainID(t, angle) }
	return family(kit.Runner{Name: node, Facts: nodeFacts, ID: id, Parse: parseNode, FromCase: nodeCase, Log: nodeLog})
}

// family adds what they all have in common. Each function goes by the test's Runner.
func family(r kit.Runner) kit.Runner {
	r.Detect = func(p kit.Project) ([]string, error) { return detect(p, r.Name) }
	r.Locate, r.List, r.Seeding, r.Command = locate, listTests, seeding, command
	r.Quarantine, r.Pin, r.Marks = quarantine, pin, marks
	return r
}

const install = `if [ -f pnpm-lock.yaml ]; then npm install -g pnpm && pnpm install
elif [ -f yarn.lock ]; then npm install -g --force corepack && corepack yarn install
elif [ -f package-lock.json ]; then npm ci
else npm install
fi
`

// declare adds the facts that they all have in common.
func declare(name string, f kit.Facts) kit.Facts {
	f.Naming.Family, f.Naming.Titles = "js", flake.Joined
	setup := kit.Setup{Action: "actions/setup-node@v6", With: []string{"node-version", "lts/*"}, Script: install}
	f.Setup = append([]kit.Setup{setup}, f.Setup...)
	if name != node { // That word is about far more than tests.
		f.Thread.Words = append(f.Thread.Words, name)
	}
	f.Options = toolOptions[name]
	f.Runtime.Threads = []string{"UV_THREADPOOL_SIZE=%d"}
	return kit.Declare(name, f)
}

var byTitle = bazel.Filter("|", func(t flake.Test) string {
	// The part of a title that Params stands for is generated.
	if t.Params != "" {
		return strings.Join(bazel.Quoted(t), " .*") + "$"
	}
	return strings.Join(bazel.Quoted(t), " ") + "$"
})

var jestFacts = declare(jest, kit.Facts{
	Naming:    flake.Naming{WritesSuite: true},
	Isolation: kit.PerUnit,
	Sources:   []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
	Programs:  []kit.Program{{Name: jest, Selectors: []string{"-t", "--testNamePattern"}}},
	Bazel: kit.UnderBazel{Select: byTitle, Report: true, Seed: func(seed flake.Seed) []string {
		return []string{"--randomize", "--seed=" + seed.Value}
	}},
	Dialect: jestDialect,
	Thread: kit.Thread{
		ToolWords: []string{jest}, FrameworkSigns: []string{"jest-circus", "jest-jasmine2"},
	},
})

var vitestFacts = declare(vitest, kit.Facts{
	Naming:    flake.Naming{WritesSuite: true, Separator: angle},
	Isolation: kit.PerUnit,
	Programs:  []kit.Program{{Name: vitest, Selectors: []string{"-t", "--testNamePattern"}}},
	Seeds:     kit.Seeds{OnlyShuffles: true},
	Bazel:     kit.UnderBazel{Select: byTitle},
	Dialect:   vitestDialect,
	Thread:    kit.Thread{FrameworkSigns: []string{"@vitest/"}, Opens: kit.StartsWith("RUN  v")},
})

var mochaFacts = declare(mocha, kit.Facts{
	Isolation: kit.OneProcess,
	Programs:  []kit.Program{{Name: mocha, Selectors: []string{"-g", "--grep", "-f", "--fgrep"}}},
	Bazel:     kit.UnderBazel{Select: byTitle},
	Dialect:   mochaDialect,
	Thread:    kit.Thread{FrameworkSigns: []string{"node_modules/mocha"}},
})

var jasmineFacts = declare(jasmine, kit.Facts{
	Isolation: kit.OneProcess,
	Programs: []kit.Program{
		{Name: jasmine, Selectors: []string{"--filter"}},
		{Name: karma, Wrapper: karma, Verbs: []string{"start"}, Selectors: []string{"--grep"}},
	},
	Bazel: kit.UnderBazel{Select: byTitle, Report: true, Seed: func(seed flake.Seed) []string {
		return []string{"--random=true", "--seed=" + seed.Value}
	}},
	Thread: kit.Thread{Words: []string{karma}, ToolWords: []string{karma}},
})

var playwrightFacts = declare(playwright, kit.Facts{
	Naming:    flake.Naming{WritesSuite: true},
	Isolation: kit.PerUnit,
	Programs:  []kit.Program{{Name: playwright, Verbs: []string{"test"}, Selectors: []string{"-g", "--grep"}}},
	Setup:     []kit.Setup{{Script: "npx playwright install --with-deps"}},
	Seeds:     kit.Seeds{OnlyShuffles: true},
	Dialect:   playwrightDialect,
	Thread:    kit.Thread{ToolWords: []string{playwright}},
})

var nodeFacts = declare(node, kit.Facts{
	Naming:    flake.Naming{Separator: angle, Subtests: true},
	Isolation: kit.PerUnit,
	Programs: []kit.Program{
		{Name: node, Verbs: []string{"--test"}, Selectors: []string{"--test-name-pattern"}},
		{Name: "tsx", Verbs: []string{"--test"}, Selectors: []string{"--test-name-pattern"}},
		{Name: borp},
	},
	Thread: kit.Thread{
		Words: []string{borp}, FrameworkSigns: []string{"node:internal/test_runner"},
	},
})
