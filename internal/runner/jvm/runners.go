// Package jvm holds the runners of JUnit and TestNG tests: Gradle, Maven and
// JUnit's console launcher. A test's Suite is its class, then any nested ones.
package jvm

import (
	"regexp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/bazel"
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
	r.Locate, r.List, r.Seeding, r.Command = locate, listTests, seeding, command
	r.Quarantine, r.Pin, r.Marks = quarantine, pin, marks
	return r
}

// declare adds the facts that do not depend on the build tool.
func declare(name string, f kit.Facts) kit.Facts {
	f.Naming = flake.Naming{Family: "jvm", Titles: flake.Whole}
	f.Isolation, f.Seeds.OnlyShuffles = kit.OneProcess, true
	f.Setup = []kit.Setup{{
		Action: "actions/setup-java@v5", With: []string{"distribution", "temurin", "java-version", "21"},
	}}
	f.Bazel = kit.UnderBazel{Select: bazel.Filter("|", bazelPattern), Seed: bazelSeed, Report: true}
	f.Thread.Words = append(f.Thread.Words, name)
	f.Runtime.Threads = []string{"_JAVA_OPTIONS=-XX:ActiveProcessorCount=%d"}
	return kit.Declare(name, f)
}

func bazelPattern(t flake.Test) string {
	class := strings.TrimPrefix(t.Package+"."+strings.Join(t.Suite, "$"), ".")
	return regexp.QuoteMeta(class+"#"+t.Name) + `(\[|$)`
}

func bazelSeed(seed flake.Seed) []string {
	property := jupiterSeed
	if seed.By == byRandomized {
		property = randomizedSeed
	}
	return []string{"--jvm_flag=-D" + property + "=" + seed.Value}
}

var gradleFacts = declare(gradle, kit.Facts{
	Options: gradleOptions,
	Sources: []string{".java", ".kt", ".groovy", ".scala"},
	Programs: []kit.Program{
		{Name: "gradle", Verbs: []string{"test"}, Selectors: []string{"--tests"}},
		{Name: "gradlew", Verbs: []string{"test"}, Selectors: []string{"--tests"}, WindowsSuffix: ".bat"},
	},
	Thread: kit.Thread{Opens: kit.StartsWith("Starting a Gradle")},
})

var mavenFacts = declare(maven, kit.Facts{
	Options: mavenOptions,
	Programs: []kit.Program{
		{Name: "mvn", Verbs: []string{"test", "verify", "nondex"}, Selectors: []string{"-Dtest", "-Dit.test"}},
		{Name: "mvnw", Verbs: []string{"test", "verify"}, Selectors: []string{"-Dtest", "-Dit.test"}, WindowsSuffix: ".cmd"},
	},
	Seeds: kit.Seeds{Generators: map[string]func(string) []string{
		flake.ByNonDex: func(seed string) []string {
			return []string{"edu.illinois:nondex-maven-plugin:nondex", "-DnondexSeed=" + seed, "-DnondexRuns=1"}
		},
	}},
	Thread: kit.Thread{Words: []string{"surefire"}, Opens: kit.StartsWith("[INFO]", "[ERROR]", "[WARNING]")},
})

var consoleFacts = declare(console, kit.Facts{
	Provisional: true,
	Thread: kit.Thread{
		TestWords: []string{console}, Extensions: []string{".java", ".kt"},
		LanguageSigns: []string{".java:", ".kt:"},
	},
})
