// Package jvm holds the runners of JUnit and TestNG tests: Gradle, Maven and
// JUnit's console launcher. A test's Suite is its class, then any nested ones.
package jvm

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	gradle  = "gradle"
	maven   = "maven"
	console = "junit"
)

// Gradle runs tests through Gradle. A test's Target is its task, such as ":core:test".
func Gradle() kit.Runner { return family(gradle, gradleFacts, ".", logFormat(maven, console)) }

// Maven runs tests through Surefire or Failsafe. A test's Target is ":" and its artifact.
func Maven() kit.Runner { return family(maven, mavenFacts, "#", logFormat(console)) }

// JUnit is the console launcher, and the runner of a test whose build tool is not known yet.
func JUnit() kit.Runner { return family(console, consoleFacts, "#", logFormat()) }

func family(name string, facts kit.Facts, separator string, log kit.LogFormat) kit.Runner {
	return kit.Runner{
		Name:       name,
		Facts:      facts,
		ID:         func(t flake.Test) string { return id(t, separator) },
		Parse:      func(text string) (flake.Test, bool) { return parse(name, text) },
		FromCase:   func(c junit.Case) (flake.Test, bool) { return fromCase(name, c) },
		Log:        log,
		Detect:     func(p kit.Project) ([]string, error) { return detect(p, name) },
		Locate:     locate,
		List:       list,
		Seeding:    seeding,
		Command:    command,
		Quarantine: quarantine,
		Pin:        pin,
		Marks:      marks,
	}
}
