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

// family adds what the five have in common. Each function goes by the test's Runner.
func family(r kit.Runner) kit.Runner {
	r.Detect = func(p kit.Project) ([]string, error) { return detect(p, r.Name) }
	r.Locate, r.List, r.Seeding, r.Command = locate, list, seeding, command
	r.Quarantine, r.Pin, r.Marks = quarantine, pin, marks
	return r
}
