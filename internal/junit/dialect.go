package junit

import "cmp"

// Dialect is how a runner's reports differ from plain JUnit. The runner states it, and leaves out what does not apply.
type Dialect struct {
	// Signs show that an element, and all in it, is in this dialect. Any one will do.
	Signs []Sign
	// Overcounts is true of a suite or root whose honest total of tests may be more than the cases that it lists.
	Overcounts func(suite Case, isRoot bool, listed int) bool
	Retries    Retries
	// RetrySign is in the output of a passing case that had a failed attempt.
	RetrySign string

	// Fatal holds the messages, and FatalStatus is the status, of a test's failure that keeps others from running.
	// Faults holds the messages of such failures that are no test's.
	Fatal, Faults []string
	FatalStatus   string
	// LeavesStub is true if a blank case is an interrupted test even where no case has a name.
	LeavesStub bool
	// Follow sees each case in turn, for a runner that writes the tests that it never reached as skipped.
	Follow func(t *Trail, r Result, status string)
	// InstantPass is true if it writes them as passes that took no time. FailFast is the option to blame.
	InstantPass bool
	FailFast    string
	// These name a suite's properties. DryRun is "true" if no test ran. Where Succeeded is "false",
	// Fault says what failed outside the tests, and FailedFast is "true" under FailFast.
	DryRun, Succeeded, Fault, FailedFast string

	// Crashed is true of a failure that took the process with it. It is also tried on reports with no sign.
	Crashed func(failure []byte) bool
	// These need no sign. Hooks are in the name of a failure that ends its suite, CouldNotRun holds the reasons
	// of skips that fail a run, and Unbuilt the names of a case that stands for a class that did not build.
	Hooks, CouldNotRun, Unbuilt []string
}

// Sign is an element whose Attribute ("name" if none is given) has Value (any if none is given).
// Or it is one with just the attributes in Order, which counts for more, since a project can rename its suites.
type Sign struct{ Element, Attribute, Value, Order string }

// Retries is how attempts at one test are written as cases of one name. With none, each test has one case.
type Retries int

// The kinds of Retries.
const (
	// AsPasses writes a failed attempt as a pass, and leaves it out of the totals.
	AsPasses Retries = iota + 1
	// AtTheEnd runs the failed tests again after the others. The totals may count every attempt.
	AtTheEnd
)

// unsigned is the dialect of a report that shows no other.
var unsigned = &Dialect{}

// dialectOf returns the dialect of an element of the open suite.
func (r *report) dialectOf(element string, attrs attributes) *Dialect {
	if outer := r.suite().dialect; outer != unsigned {
		return outer
	}
	var found *Dialect
	for _, d := range r.known {
		for _, sign := range d.Signs {
			switch {
			case sign.Element != element:
			case sign.Order != "" && sign.Order == attrs.order():
				return d
			case sign.Order == "" && attrs.has(cmp.Or(sign.Attribute, "name"), sign.Value):
				found = cmp.Or(found, d)
			}
		}
	}
	return cmp.Or(found, unsigned)
}
