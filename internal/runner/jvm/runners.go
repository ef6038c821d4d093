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
func Gradle() kit.Runner {
	return family(".", kit.Runner{
		Name: gradle, Facts: gradleFacts, Log: logFormat(maven, console), Detect: detectBuild(gradleFiles...),
	})
}

// Maven runs tests through Surefire or Failsafe. A test's Target is ":" and its artifact.
func Maven() kit.Runner {
	return family("#", kit.Runner{Name: maven, Facts: mavenFacts, Log: logFormat(console), Detect: detectBuild(pomName)})
}

// JUnit is the console launcher, and the runner of a test whose build tool is not known yet.
func JUnit() kit.Runner {
	return family("#", kit.Runner{Name: console, Facts: consoleFacts, Log: logFormat(), Detect: detectConsole})
}

// family adds what the three have in common. The separator parts a class from a method.
func family(separator string, r kit.Runner) kit.Runner {
	r.ID = func(t flake.Test) string { return id(t, separator) }
	r.Parse = func(text string) (flake.Test, bool) { return parse(r.Name, text) }
	r.FromCase = func(c junit.Case) (flake.Test, bool) { return fromCase(r.Name, c) }
	r.Locate, r.List, r.Seeding, r.Command = locate, list, seeding, command
	r.Quarantine, r.Pin, r.Marks = quarantine, pin, marks
	return r
}
