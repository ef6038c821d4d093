package js

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const install = `if [ -f pnpm-lock.yaml ]; then npm install -g pnpm && pnpm install
elif [ -f yarn.lock ]; then npm install -g --force corepack && corepack yarn install
elif [ -f package-lock.json ]; then npm ci
else npm install
fi
`

// declare adds the facts that the five have in common.
func declare(name string, f kit.Facts) kit.Facts {
	f.Naming.Family, f.Naming.Titles = "js", flake.Joined
	node := kit.Setup{Action: "actions/setup-node@v6", With: []string{"node-version", "lts/*"}, Script: install}
	f.Setup = append([]kit.Setup{node}, f.Setup...)
	f.Thread.Words = append(f.Thread.Words, name)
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
	Thread: kit.Thread{
		ToolWords: []string{jest}, FrameworkSigns: []string{"jest-circus", "jest-jasmine2"},
		OutputSigns: []string{"jest-circus"},
	},
})

var vitestFacts = declare(vitest, kit.Facts{
	Naming:    flake.Naming{WritesSuite: true, Separator: angle},
	Isolation: kit.PerUnit,
	Programs:  []kit.Program{{Name: vitest, Selectors: []string{"-t", "--testNamePattern"}}},
	Seeds:     kit.Seeds{OnlyShuffles: true},
	Bazel:     kit.UnderBazel{Select: byTitle},
	Thread:    kit.Thread{FrameworkSigns: []string{"@vitest/"}, Opens: kit.StartsWith("RUN  v")},
})

var mochaFacts = declare(mocha, kit.Facts{
	Isolation: kit.OneProcess,
	Programs:  []kit.Program{{Name: mocha, Selectors: []string{"-g", "--grep", "-f", "--fgrep"}}},
	Bazel:     kit.UnderBazel{Select: byTitle},
	Thread:    kit.Thread{FrameworkSigns: []string{"node_modules/mocha"}},
})

var jasmineFacts = declare(jasmine, kit.Facts{
	Isolation: kit.OneProcess,
	Programs: []kit.Program{
		{Name: jasmine, Selectors: []string{"--filter"}},
		{Name: karma, Wrapper: karma, Verbs: []string{"start"}, Selectors: []string{"--grep"}},
	},
	Steps: karma,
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
	Thread:    kit.Thread{ToolWords: []string{playwright}},
})
