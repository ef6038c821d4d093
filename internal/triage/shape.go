package triage

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// notTests are products and helpers whose names look like a test's, in lower case.
var notTests = runnerNames() +
	"testng testflight testcafe testcontainers testcontainer testkit testmain testcase testcases testrail testbed " +
	"testclient testgrid testpypi testsuite testsuites testrunner testutil testutils testhelper testhelpers testserver " +
	"testcontext testresult testresults testdata testid testnet testbody testcluster testenv testscheduler teststack " +
	"testmethod testclass testfixture testhost testinstance testwatcher testtimeout testmatch testenvironment " +
	"test_util test_utils test_helper test_helpers test_data test_common test_case test_main test_dir test_path " +
	"test_name test_size test_id test_new spec_helper doctest xctest vstest scalatest kotest unittests unit_test " +
	"unit_tests go_test py_test cc_test integration_test integration_tests e2e_test e2e_tests run_tests run_test " +
	"integrationtest parameterizedtest flakytest flaky_test springboottest should_panic workitemexecution "

// identifier reports whether text is written as code is, and not as a word.
func identifier(text string) bool {
	if list.AnyIn(text, "_", "::") || sourceFile(text) {
		return true
	}
	lowerSeen := false
	for _, r := range text {
		if lowerSeen && unicode.IsUpper(r) {
			return !brand(text)
		}
		lowerSeen = unicode.IsLower(r) || r == '.' || lowerSeen && unicode.IsDigit(r)
	}
	return len(text) > len("IOTest") && unicode.IsUpper(rune(text[1])) &&
		strings.HasSuffix(strings.TrimSuffix(text, "s"), "Test")
}

func brand(text string) bool {
	first, _, _ := strings.Cut(strings.ToLower(text), "-")
	return oneOf(first, "macos ios github gitlab circleci appveyor teamcity buildkite travisci javascript typescript "+
		"nodejs postgresql mysql mongodb "+
		"webkit freebsd openbsd pytorch tensorflow numpy grpc graphql websocket wifi nixos vscode devops mingw")
}

// sourceFile reports whether text is the path of a source file, with or without a line.
func sourceFile(text string) bool {
	file, _, _ := strings.Cut(text, ":")
	_, known := sourceRunners[path.Ext(file)]
	return known
}

// shapeOf says whether a chunk is a test, a suite, another identifier, or ("") words.
func shapeOf(text string) string {
	name, _, _ := strings.Cut(text, "[")
	if hyphenatedTest(name) {
		return wordTest
	}
	if !identifier(name) {
		return ""
	}
	if _, after, _ := strings.Cut(name, ":"); sourceFile(name) && strings.Trim(after, "0123456789:") == "" {
		if testFile(name) {
			return wordSuite
		}
		return wordName
	}
	return qualifiedShape(name)
}

// qualifiedShape is the shape of an identifier that may have several parts, as "pkg.CartTest.adds" has.
func qualifiedShape(name string) string {
	parts := fieldsBy(name, `./:#\$`)
	if len(parts) == 0 || strings.Contains(name, "=") && !testName(parts[0]) {
		return wordName
	}
	last, outer := parts[len(parts)-1], parts[:len(parts)-1]
	switch {
	case oneOf(strings.ToLower(last), notTests):
		return wordName
	case suiteName(last) && !testName(last) && !slices.ContainsFunc(outer, suiteName):
		return wordSuite
	case testName(last), slices.ContainsFunc(outer, suiteName), list.AnyIn(name, "tests::", "test::"),
		slices.ContainsFunc(outer, testName) && list.AnyIn(name, "::", "Test"):
		return wordTest
	}
	return wordName
}

// hyphenatedTest knows Node's "parallel/test-fs-watch", but not "test-driven".
func hyphenatedTest(name string) bool {
	base := name[strings.LastIndex(name, "/")+1:]
	rest, ok := strings.CutPrefix(base, "test-")
	first, _, _ := strings.Cut(rest, "-")
	specific := strings.Contains(rest, "-") || base != name
	return ok && specific && !sourceFile(base) && !oneOf(first, "driven related only suite case infra order by time")
}

func testName(name string) bool {
	for _, prefix := range [...]string{"test", "Test", "should", "Should", "itShould"} {
		rest, ok := strings.CutPrefix(name, prefix)
		if !ok || len(rest) <= 1 {
			continue
		}
		if rest[0] == '_' || unicode.IsUpper(rune(rest[0])) || digits(rest[:1]) {
			return !oneOf(strings.ToLower(name), notTests)
		}
	}
	return false
}

var suiteEndings = strings.Fields(
	"Test Tests TestCase IT ITCase Spec Specs Suite _test _tests _spec _unittest _SUITE _TEST")

func suiteName(name string) bool {
	for _, suffix := range suiteEndings {
		stem, ok := strings.CutSuffix(name, suffix)
		if ok && len(stem) > 1 && (suffix != "IT" || strings.ToUpper(stem) != stem) {
			return !oneOf(strings.ToLower(name), notTests)
		}
	}
	return false
}

func testFile(name string) bool {
	file, _, _ := strings.Cut(name, ":")
	base := path.Base(strings.ReplaceAll(file, `\`, "/"))
	stem := strings.TrimSuffix(base, path.Ext(base))
	return testName(stem) || suiteName(stem) || strings.HasPrefix(stem, "test-") ||
		kit.HasSuffix(stem, ".test", ".spec", ".cy", ".e2e")
}

// testHumps is how many humps make a name more likely a test's than a class's.
const testHumps = 3

// humps counts the capitals that follow a small letter.
func humps(name string) int {
	n := 0
	for i := 1; i < len(name); i++ {
		if unicode.IsLower(rune(name[i-1])) && unicode.IsUpper(rune(name[i])) {
			n++
		}
	}
	return n
}
