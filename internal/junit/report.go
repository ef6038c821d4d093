package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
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
	// scopes holds, for each open suite, what its cases inherit.
	scopes  []Case
	current *testCase
	retries retries

	recognised      bool
	cases, failures int
	claimedCases    int
	claimedFailures int
	problems        []string
}

func (r *report) take(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		if len(r.open) == MaxDepth {
			return DamageError(fmt.Sprintf("the report nests elements more than %d deep", MaxDepth))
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
		if r.current != nil && len(r.open) > r.current.depth+1 {
			r.current.text(r.open[r.current.depth+1], t)
		}
	}
	return nil
}

func (r *report) start(name string, attrs attributes) {
	switch {
	case name == "property":
		r.property(attrs)
	case r.current != nil:
		if len(r.open) == r.current.depth+1 {
			r.current.child(name, attrs)
		}
	case name == "testcase":
		r.recognised = true
		r.current = newTestCase(r.scope(), attrs, len(r.open))
	case name == "testsuite" || name == "testsuites":
		r.recognised = true
		r.startSuite(name, attrs)
	case name == "error" || name == "failure":
		r.failures++
		suite := strings.Join(r.scope().Suites, " > ")
		r.problem("the suite %.*q failed outside its tests: %.*s",
			maxQuoted, suite, maxQuoted, strings.TrimSpace(attrs.get("type")+" "+attrs.get("message")))
	}
}

func (r *report) end(name string) {
	switch {
	case r.current != nil && len(r.open) == r.current.depth:
		result := r.current.result()
		if r.current.reran && !result.failedOnce() {
			r.problem("%.*q is given as a pass, but has reruns that failed", maxQuoted, result.Name)
		}
		r.current = nil
		r.cases++
		if result.failedOnce() {
			r.failures++
		}
		r.retries.add(result)
	case r.current == nil && (name == "testsuite" || name == "testsuites"):
		r.scopes = r.scopes[:len(r.scopes)-1]
		r.retries.flush()
	}
}

func (r *report) problem(format string, args ...any) {
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, fmt.Sprintf(format, args...))
	}
}

func (r *report) scope() Case {
	if len(r.scopes) == 0 {
		return Case{}
	}
	return r.scopes[len(r.scopes)-1]
}

func (r *report) startSuite(element string, attrs attributes) {
	scope := r.scope()
	if element == "testsuites" {
		scope.Root = attrs.get("name")
	} else {
		scope.Suites = append(slices.Clip(scope.Suites), attrs.get("name"))
	}
	scope.File = cmp.Or(attrs.get("file"), attrs.get("filepath"), scope.File)
	scope.Properties = attrs.addTo(scope.Properties)
	r.scopes = append(r.scopes, scope)
	r.claimedCases = max(r.claimedCases, attrs.number("tests"))
	r.claimedFailures = max(r.claimedFailures, attrs.number("failures"), attrs.number("errors"))
}

func (r *report) property(attrs attributes) {
	var owner *Case
	switch {
	case r.current != nil:
		owner = &r.current.Case
	case len(r.scopes) > 0:
		owner = &r.scopes[len(r.scopes)-1]
	default:
		return
	}
	if len(owner.Properties) < maxProperties {
		owner.Properties = with(owner.Properties)
		owner.Properties[attrs.get("name")] = attrs.get("value")
	}
}

// checkTotals trusts the cases over the totals, but never so that a red report turns green.
func (r *report) checkTotals() {
	switch {
	case r.cases == 0 && r.claimedCases > 0 && len(r.problems) == 0:
		r.problem("the report counts %d tests but lists none", r.claimedCases)
	case r.failures == 0 && r.claimedFailures > 0:
		r.problem("the report counts %d failures but lists none", r.claimedFailures)
	}
}

type attributes []xml.Attr

func (a attributes) get(name string) string {
	for _, attr := range a {
		if strings.EqualFold(attr.Name.Local, name) {
			return strings.Trim(attr.Value, " \t\n")
		}
	}
	return ""
}

func (a attributes) number(name string) int {
	n, _ := strconv.Atoi(a.get(name)) // Absent or malformed is 0.
	return n
}

// addTo returns properties and the attributes that have no field of their own.
func (a attributes) addTo(properties map[string]string) map[string]string {
	copied := false
	for _, attr := range a[:min(len(a), maxProperties)] {
		if name := attr.Name.Local; name != "name" && name != "classname" && name != "time" {
			if !copied {
				properties, copied = with(properties), true
			}
			properties["@"+name] = attr.Value
		}
	}
	return properties
}

// with returns a copy to add to, since cases share their suite's map.
func with(properties map[string]string) map[string]string {
	if properties == nil {
		return map[string]string{}
	}
	return maps.Clone(properties)
}
