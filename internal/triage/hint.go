package triage

import (
	"cmp"
	"slices"
	"strings"
)

// runnerWords are the words that name a runner and nothing else.
var runnerWords = map[string]string{
	"pytest": "pytest", "nosetests": "nose", "ginkgo": "ginkgo", "jest": "jest", "vitest": "vitest", "mocha": "mocha", "jasmine": "jasmine", "karma": "jasmine",
	"playwright": "playwright", "gradle": "gradle", "maven": "maven", "surefire": "maven", "junit": "junit", "rspec": "rspec", "minitest": "minitest",
	"gtest": "gtest", "googletest": "gtest", "ctest": "ctest", "catch2": "catch2", "cargo": "cargo", "nextest": "cargo", "exunit": "exunit", "phpunit": "phpunit",
	"xunit": "dotnet", "nunit": "dotnet", "mstest": "dotnet", "dotnet": "dotnet",
}

// runnerHint is the runner that commands name, or else the prose, or else a trace.
func runnerHint(posts []*post) string {
	spoken := ""
	for _, p := range posts {
		if i := slices.IndexFunc(p.commands, func(c shellCommand) bool { return c.runner != "" }); i >= 0 {
			return p.commands[i].runner
		}
		for _, s := range p.sentences {
			for _, t := range s.tokens {
				if spoken == "" && s.place != inUnticked {
					spoken = cmp.Or(runnerWords[t.word], runnerWords[strings.ToLower(t.text)])
				}
			}
		}
	}
	return cmp.Or(spoken, traceRunner(posts))
}

// traceRunner is the runner that the files in a stack trace point to.
func traceRunner(posts []*post) string {
	for _, sign := range [][2]string{
		{"_test.go", "go"}, {"_spec.rb", "rspec"}, {"_test.rb", "minitest"}, {"_test.exs", "exunit"}, {"Test.php", "phpunit"},
		{"\nE   ", "pytest"}, {"/nose/", "nose"}, {"nosetests", "nose"}, {".cs:", "dotnet"}, {".cs ", "dotnet"}, {".java:", "junit"}, {".kt:", "junit"}, {".rs:", "cargo"},
		{".vb:", "dotnet"}, {"Assert.Equal() Failure", "dotnet"}, {"jest-circus", "jest"}, {"jest-jasmine2", "jest"}, {"node_modules/mocha", "mocha"}, {"@vitest/", "vitest"},
		{"_pytest/", "pytest"}, {"rspec-core", "rspec"}, {"--rng-seed", "catch2"}, {"::TestBody", "gtest"},
	} {
		for _, p := range posts {
			if slices.ContainsFunc(p.stretches, func(s stretch) bool { return strings.Contains(s.text, sign[0]) }) {
				return sign[1]
			}
		}
	}
	return ""
}

// showsTestOutput reports whether the start of a post's output has a test framework's words or frames.
func (p *post) showsTestOutput() bool {
	const enough = 40
	signs := []string{"org.junit.", "org.testng.", "_pytest", "unittest/case.py", "rspec-core", "Xunit.", "NUnit.", "jest-circus", "testing.tRunner", "Tests with unexpected", "TEST-UNEXPECTED"}
	return slices.ContainsFunc(p.stretches, func(s stretch) bool {
		return slices.ContainsFunc(s.printed[:min(len(s.printed), enough)], func(line string) bool {
			return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line[:min(len(line), headBytes)], sign) })
		})
	})
}
