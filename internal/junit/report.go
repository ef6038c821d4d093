package junit

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

const (
	maxProblems   = 100
	maxProperties = 1000
	maxQuoted     = 200
)

// report is the state of one file.
type report struct {
	// open names the elements around the present token.
	open []string
	// suites and cases are those that are open, outermost first. The first suite stands for the file.
	suites  []*suite
	cases   []*testCase
	repeats repeats
	known   []*Dialect
	trail   Trail

	recognised bool
	problems   []Problem
}

func (r *report) suite() *suite { return r.suites[len(r.suites)-1] }

// current is the innermost open case, or nil.
func (r *report) current() *testCase {
	if len(r.cases) == 0 {
		return nil
	}
	return r.cases[len(r.cases)-1]
}

// part names the child of c that holds the present token, or is "" directly inside c.
func (r *report) part(c *testCase) string {
	if len(r.open) > c.depth+1 {
		return r.open[c.depth+1]
	}
	return ""
}

func (r *report) take(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		if len(r.open) == maxDepth {
			return DamageError(fmt.Sprintf("the report nests elements more than %d deep", maxDepth))
		}
		name := strings.ToLower(t.Name.Local)
		r.start(name, t.Attr)
		r.open = append(r.open, name)
	case xml.EndElement:
		name := strings.ToLower(t.Name.Local)
		if len(r.open) == 0 || r.open[len(r.open)-1] != name {
			return DamageError(fmt.Sprintf("the report is not well-formed XML: </%.40s> closes nothing", name))
		}
		r.open = r.open[:len(r.open)-1]
		r.end(name)
	case xml.CharData:
		if c := r.current(); c != nil {
			c.text(r.part(c), t)
		}
	case xml.Comment:
		r.suite().comment(t)
	}
	return nil
}

func isSuite(element string) bool { return element == "testsuite" || element == "testsuites" }

func (r *report) start(name string, attrs attributes) {
	c := r.current()
	switch {
	case name == "property":
		r.property(attrs)
	case c != nil && holdsText(r.part(c)):
		// Markup that a test printed is not the report's.
	case name == "testcase":
		r.recognised = true
		r.cases = append(r.cases, r.newCase(attrs))
	case c != nil:
		c.child(name, attrs)
	case isSuite(name):
		r.recognised = true
		r.repeats.release()
		r.suites = append(r.suites, r.suite().child(name, attrs, r.dialectOf(name, attrs)))
	case name == "error" || name == "failure":
		s := r.suite()
		s.listed.failures++
		s.faulted = true
		r.addProblem(s.failed(strings.TrimSpace(attrs.get("type") + " " + attrs.get("message"))))
	}
}

func (r *report) end(name string) {
	switch c := r.current(); {
	case c != nil && len(r.open) == c.depth:
		r.endCase(c)
	case c == nil && isSuite(name):
		s := r.suite()
		r.repeats.settle(s)
		r.addProblem(s.stop())
		r.problem(s.disagreement())
		r.suites = r.suites[:len(r.suites)-1]
		r.suite().include(s)
	}
}

func (r *report) endCase(c *testCase) {
	r.cases = r.cases[:len(r.cases)-1]
	s, result := r.suite(), c.result()
	if outer := r.current(); outer != nil && result.Outcome == flake.Failed {
		outer.failed = true
	}
	if c.isStub(s) {
		r.problem("the run was interrupted in a test that the report does not name; run the tests to their end")
		return
	}
	r.problem(c.problem(result))
	r.addProblem(c.stop(&result, s, &r.trail))
	s.count(c, result)
	r.repeats.add(result, c.size)
}

// finish hands on what is still held. Where the report broke off, nothing that the rest could undo is a pass.
func (r *report) finish() {
	for _, c := range slices.Backward(r.cases) {
		result := c.result()
		r.repeats.withdraw(keyOf(c.Case))
		if result.Outcome == flake.Failed {
			r.repeats.add(result, c.size)
		}
	}
	if r.suite().dialect.Retries == AsPasses && len(r.cases) == 0 {
		// The last case may be an attempt that failed, with its rerun cut off.
		r.repeats.withdraw(r.repeats.last)
	}
	r.suite().cut = true
	r.repeats.settle(r.suite())
	if r.suites[0].listed.failures > 0 && r.trail.StoppedBy != "" {
		r.addProblem(failedFast(r.trail.StoppedBy))
	}
}

func (r *report) problem(text string) { r.addProblem(Problem{Text: text}) }

// addProblem keeps a problem, unless it is empty.
func (r *report) addProblem(p Problem) {
	if p.Text != "" && len(r.problems) < maxProblems && !slices.Contains(r.problems, p) {
		r.problems = append(r.problems, p)
	}
}

func (r *report) property(attrs attributes) {
	owner, name, value := &r.suite().Case, attrs.get("name"), attrs.get("value")
	if c := r.current(); c != nil {
		owner = &c.Case
		c.size += len(name) + len(value)
	} else {
		r.suite().dialect = r.dialectOf("property", attrs)
	}
	if len(owner.Properties) < maxProperties {
		owner.Properties = with(owner.Properties)
		owner.Properties[name] = value
	}
}
