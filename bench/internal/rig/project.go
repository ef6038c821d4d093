package rig

import (
	"fmt"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sandbox"
)

// Maintainer has write access to each Project.
const Maintainer = "maintainer"

const testsPerFile = 50

// Test is the nth test of a Project.
func Test(n int) flake.Test {
	file, name := fmt.Sprintf("tests/test_part%d.py", n/testsPerFile), fmt.Sprintf("test_case%d", n)
	return flake.Test{ID: file + "::" + name, Runner: "pytest", File: file, Name: name}
}

// Project is a pytest project with so many tests.
func Project(tests int) sandbox.RepoOptions {
	files := map[string]string{"pytest.ini": "[pytest]\n"}
	for n := range tests {
		files[Test(n).File] += fmt.Sprintf("def %s():\n    assert price(%d) > 0\n\n\n", Test(n).Name, n)
	}
	return sandbox.RepoOptions{Files: files, Roles: map[string]string{Maintainer: "write"}}
}

// Failure is how the nth test fails. Its number is spelt in letters,
// since failures that differ only in digits are alike.
func Failure(n int) string {
	return "AssertionError: no price for " + strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, fmt.Sprint(n))
}

// Report is the title and body of an issue about the nth test.
func Report(n int) (title, body string) {
	test := Test(n)
	return test.Name + " is flaky", fmt.Sprintf("It fails now and then, and passes on a re-run.\n\n```\n"+
		"=================================== FAILURES ===================================\n"+
		"________________________________ %s _________________________________\n"+
		"E       %s\n%s:2: AssertionError\n"+
		"=========================== short test summary info ============================\n"+
		"FAILED %s - %[2]s\n```\n", test.Name, Failure(n), test.File, test.ID)
}

// Case is the nth test's element in a JUnit report.
func Case(n int, inside string) string {
	test := Test(n)
	module := strings.ReplaceAll(strings.TrimSuffix(test.File, ".py"), "/", ".")
	return fmt.Sprintf("<testcase classname=%q name=%q time=\"0.012\">%s</testcase>\n", module, test.Name, inside)
}

// JUnit is pytest's report of some cases.
func JUnit(cases ...string) string {
	return `<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest">` +
		strings.Join(cases, "") + `</testsuite></testsuites>`
}
