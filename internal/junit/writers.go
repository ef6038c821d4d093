package junit

import "bytes"

// writer is a program whose reports must be read in a way of their own.
type writer int

const (
	unknown writer = iota
	pytest
	goTest
	ginkgo
	vitest
	jest
	playwright
	mochaJUnit
	gtest
	// assertionCounter is Catch2 or doctest.
	assertionCounter
)

var writerOfRoot = map[string]writer{
	"pytest tests": pytest, "vitest tests": vitest, "jest tests": jest, "Mocha Tests": mochaJUnit, "AllTests": gtest,
}

// writerOf goes by the order of the attributes too, since most writers let a project rename its suites.
func writerOf(isRoot bool, attrs attributes) writer {
	name, order := attrs.get("name"), attrs.order()
	switch {
	case isRoot && order == "id name tests failures skipped errors time":
		return playwright
	case isRoot:
		return writerOfRoot[name]
	case name == "pytest", order == "name errors failures skipped tests time timestamp hostname":
		return pytest
	case name == "Root Suite":
		return mochaJUnit
	case attrs.get("hostname") == "tbd", attrs.get("doctest_version") != "":
		return assertionCounter
	}
	return unknown
}

func writerOfProperty(name string) writer {
	switch name {
	case "go.version":
		return goTest
	case "SuiteSucceeded":
		return ginkgo
	}
	return unknown
}

// countsMoreThanCases is true where an honest total of tests is more than the cases.
func (s *suite) countsMoreThanCases() bool {
	switch s.writer {
	case pytest:
		// It counts subtests. A report that it wrote itself names the host.
		return s.listed.tests > 0 && s.Properties["@hostname"] != ""
	case assertionCounter:
		return s.listed.tests > 0
	case mochaJUnit:
		// A suite counts the tests that --grep left out. The root does not.
		return !s.isRoot
	default:
		return false
	}
}

// pytestReran tells the reruns of a plugin, whose attempts pytest does not count,
// from a test that was collected twice. Subtests, which it does count, can hide the gap.
func pytestReran(s *suite, g *group, all survey) bool {
	switch {
	case !s.countsTests:
		return false // pytest itself always gives totals.
	case s.cut || s.claimed.tests < s.listed.tests:
		return true
	case s.claimed.tests == s.listed.tests:
		return all.anyLone && g.adjacent
	}
	return all.anyLone
}

// goReran tells gotestsum's --rerun-fails, whose totals count every attempt, from -count.
// A rerun leaves other tests alone, and its passes come after theirs.
func goReran(g *group, all survey, lastLone int) bool { return all.anyLone && g.end > lastLone }

// showsRetry finds a failed attempt that is told of only in what a passing case printed.
func (w writer) showsRetry(output []byte) bool {
	return w == ginkgo && bytes.Contains(output, []byte("Failure recorded during attempt "))
}

// showsCrash is true of a failure that took the process with it.
func (w writer) showsCrash(failure []byte) bool {
	if w != goTest && w != unknown {
		return false
	}
	has := func(text string) bool { return bytes.Contains(failure, []byte(text)) }
	starts := func(text string) bool { return bytes.HasPrefix(failure, []byte(text)) || has("\n"+text) }
	neverEnded := starts("=== RUN") && !has("--- FAIL")
	return neverEnded || (starts("panic: ") || starts("fatal error: ")) && starts("goroutine ")
}
