package junit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// suite is a <testsuite> or <testsuites> being read.
type suite struct {
	// Case is what its cases inherit.
	Case
	dialect *Dialect
	isRoot  bool
	// claimed is what its attributes say, and listed what has been seen in it, at any depth.
	claimed, listed totals
	// countsTests and countsFailures say which totals it has.
	countsTests, countsFailures bool
	// finelyTimed is true when times here are given to less than a millisecond.
	finelyTimed bool
	// retries counts the failed attempts that are given inside cases, and folded the cases that were only attempts.
	retries, folded int
	named           bool
	// nested: it holds suites. cut: the report ends inside it. faulted: a problem in it is already known.
	nested, cut, faulted bool
}

// totals counts cases. Failures include errors, and a case may hold several.
type totals struct{ tests, failures, skipped int }

func (s *suite) child(element string, attrs attributes, dialect *Dialect) *suite {
	child := &suite{Case: s.Case, dialect: dialect, isRoot: element == "testsuites"}
	if child.isRoot {
		child.Root = attrs.get("name")
	} else {
		child.Suites = append(slices.Clip(s.Suites), attrs.get("name"))
		_, fraction, _ := strings.Cut(attrs.get("time"), ".")
		s.finelyTimed = s.finelyTimed || len(fraction) > len("001")
	}
	child.File = cmp.Or(attrs.get("file"), attrs.get("filepath"), s.File)
	child.Properties = attrs.addTo(s.Properties)
	child.finelyTimed = s.finelyTimed
	child.claimed = totals{
		tests:    attrs.number("tests"),
		failures: attrs.number("failures") + attrs.number("errors"),
		skipped: attrs.number("skipped") + attrs.number("skips") + attrs.number("skip") +
			attrs.number("disabled") + attrs.number("ignored"),
	}
	child.countsTests, child.countsFailures = attrs.get("tests") != "", attrs.get("failures") != ""
	return child
}

// comment reads the totals that node:test gives in comments. They count a test that failed
// along with its subtests too, so they show only that something failed.
func (s *suite) comment(text []byte) {
	word, number, _ := bytes.Cut(bytes.TrimSpace(text), []byte(" "))
	if string(word) != "fail" && string(word) != "cancelled" {
		return
	}
	if n, _ := strconv.Atoi(string(number)); n > 0 && s.isRoot {
		s.claimed.failures = max(s.claimed.failures, 1)
	}
}

func (s *suite) count(c *testCase, result Result) {
	s.listed.tests++
	s.listed.failures += c.failures
	s.retries += c.retries
	s.named = s.named || c.Name != ""
	switch {
	case result.failedOnce() && c.failures == 0:
		s.listed.failures++
	case result.Outcome == flake.Skipped:
		s.listed.skipped++
	}
}

func (s *suite) include(child *suite) {
	s.listed.tests += child.listed.tests
	s.listed.failures += child.listed.failures
	s.listed.skipped += child.listed.skipped
	s.retries += child.retries
	// What a suite leaves out with good reason, the totals around it may count.
	s.listed.tests += max(0, child.claimed.tests-child.listed.tests)
	s.nested, s.faulted = true, s.faulted || child.faulted
}

func (s *suite) title() string {
	if len(s.Suites) == 0 {
		return "the report"
	}
	return fmt.Sprintf("the suite %.*q", maxQuoted, strings.Join(s.Suites, " > "))
}

// disagreement says how the totals show that the cases are not the whole run. Totals that
// count less than is listed hide nothing, and many runners leave hooks or to-dos out of them.
func (s *suite) disagreement() string {
	switch {
	case s.faulted:
	case s.claimed.failures > s.listed.failures:
		return s.mismatch(s.claimed.failures, "failures", s.listed.failures) + "; look for them in the runner's log"
	case s.lacksTests():
		return s.mismatch(s.claimed.tests, "tests", s.listed.tests) + "; check that the run finished"
	case s.hidesAttempts():
		return s.mismatch(s.claimed.tests, "tests", s.listed.tests) + ", so some passes are attempts that failed"
	}
	return ""
}

func (s *suite) lacksTests() bool {
	unlistedSkips := max(0, s.claimed.skipped-s.listed.skipped)
	excused := s.dialect.Overcounts != nil && s.dialect.Overcounts(s.Case, s.isRoot, s.listed.tests)
	return s.claimed.tests > s.listed.tests+s.retries+unlistedSkips && !excused
}

// hidesAttempts is true when attempts that are written as passes were too far apart to be joined.
// A test may also be listed twice, and counted once, when both the test and its teardown fail.
func (s *suite) hidesAttempts() bool {
	uncounted := s.listed.tests - s.folded - s.claimed.tests
	return s.dialect.Retries == AsPasses && s.countsTests && !s.nested && uncounted > s.listed.failures
}

func (s *suite) mismatch(claimed int, what string, listed int) string {
	s.faulted = true
	if listed == 0 {
		return fmt.Sprintf("%s counts %d %s but lists none", s.title(), claimed, what)
	}
	return fmt.Sprintf("%s counts %d %s but lists %d", s.title(), claimed, what, listed)
}
