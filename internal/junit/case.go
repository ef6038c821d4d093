// Package junit streams JUnit XML reports in their many dialects.
package junit

// Case is how a report names one test.
type Case struct {
	Name, ClassName string
	// File and Line come from the case, or else its suite.
	File string
	Line int
	// Suites lists the enclosing <testsuite> names, outermost first.
	Suites []string
	// Root is the name of <testsuites>, where several runners sign their reports.
	Root string
	// Properties holds the enclosing suites' and the case's own properties, and
	// their other attributes under "@name".
	Properties map[string]string
}

// Format is what a reading calls this kind of report.
const Format = "junit"
