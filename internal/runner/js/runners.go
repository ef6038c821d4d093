// Package js holds the JavaScript runners: Jest, Vitest, Mocha, Jasmine and
// Playwright, with Karma as a wrapper.
package js

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	jest       = "jest"
	vitest     = "vitest"
	mocha      = "mocha"
	jasmine    = "jasmine"
	playwright = "playwright"
	karma      = "karma"
)

// Jest is the Jest runner.
func Jest() kit.Runner {
	return acting(kit.Runner{
		Name:     jest,
		Facts:    jestFacts,
		ID:       func(t flake.Test) string { return chainID(t, chevron) },
		Parse:    parseJest,
		FromCase: jestCase,
		Log:      jestLog(),
	})
}

// Vitest is the Vitest runner.
func Vitest() kit.Runner {
	return acting(kit.Runner{
		Name:     vitest,
		Facts:    vitestFacts,
		ID:       func(t flake.Test) string { return chainID(t, angle) },
		Parse:    parseVitest,
		FromCase: vitestCase,
		Log:      vitestLog(),
	})
}

// Playwright is Playwright Test. A test's Params is its project, such as "webkit".
func Playwright() kit.Runner {
	return acting(kit.Runner{
		Name:     playwright,
		Facts:    playwrightFacts,
		ID:       playwrightID,
		Parse:    parsePlaywright,
		FromCase: playwrightCase,
		Log:      playwrightLog(),
	})
}

// Mocha is the Mocha runner.
func Mocha() kit.Runner {
	return acting(kit.Runner{
		Name:     mocha,
		Facts:    mochaFacts,
		ID:       fullTitle,
		Parse:    func(name string) (flake.Test, bool) { return parseJoined(mocha, name) },
		FromCase: mochaCase,
		Log:      mochaLog(),
	})
}

// Jasmine is the Jasmine runner, alone or under Karma.
func Jasmine() kit.Runner {
	return acting(kit.Runner{
		Name:     jasmine,
		Facts:    jasmineFacts,
		ID:       fullTitle,
		Parse:    func(name string) (flake.Test, bool) { return parseJoined(jasmine, name) },
		FromCase: jasmineCase,
		Log:      jasmineLog(),
	})
}

// acting adds what the five have in common. Each function goes by the test's Runner.
func acting(r kit.Runner) kit.Runner {
	r.Detect = func(p kit.Project) ([]string, error) { return detect(p, r.Name) }
	r.Locate, r.List = locate, list
	r.Seeding, r.Command = seeding, command
	r.Quarantine, r.Pin, r.Marks = quarantine, pin, marks
	return r
}
