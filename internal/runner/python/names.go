// Package python holds the pytest, unittest and nose runners.
package python

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	pytestName   = "pytest"
	unittestName = "unittest"
	noseName     = "nose"

	word   = `[\pL_][\pL\pN_]*`
	dotted = word + `(?:\.` + word + `)*`
)

var (
	nodeID      = kit.Lazy(`^([^\s\[]*\.py)((?:::(?:` + dotted + `|\(\)))+)(\[.*\])?(?:@[\w.-]+)?$`)
	classNodeID = kit.Lazy(`^((?:Test\w*::)+)(test\w*)(\[.*\])?$`)
	// caseName is how unittest prints a method; from 3.11 the method is repeated in the brackets.
	caseName   = kit.Lazy(`^(` + word + `) \((` + word + `(?:\.` + word + `)+)\)`)
	dottedName = kit.Lazy(`^(` + word + `(?:\.` + word + `)+)(\(.*\))?$`)
	noseTarget = kit.Lazy(`^(\S+\.py|` + dotted + `):(` + dotted + `)(\(.*\))?$`)
	// testMatch is nose's rule for a test's name, which also fits the other two.
	testMatch = kit.Lazy(`(?:^|[_.-])[Tt]est`)
)

func isTestName(name string) bool { return strings.HasPrefix(name, "test") || name == "runTest" }

// isTestFile reports whether a file is named as the runners' discovery expects.
func isTestFile(file string) bool {
	base := strings.ToLower(path.Base(file))
	named := strings.HasPrefix(base, "test") || kit.HasSuffix(base, "_test.py", "_tests.py")
	return named && strings.HasSuffix(base, ".py") && base != "testing.py" && base != "testcase.py"
}

func isClassName(name string) bool {
	return strings.IndexFunc(strings.TrimLeft(name, "_"), unicode.IsUpper) == 0
}

// splitClasses splits "pkg.module.Outer.Inner" by the convention that only classes are capitalised.
func splitClasses(name string) (module string, classes []string) {
	parts := strings.Split(name, ".")
	at := len(parts)
	for at > 0 && isClassName(parts[at-1]) {
		at--
	}
	if at == 0 && len(parts) > 1 {
		at = len(parts) - 1
	}
	return strings.Join(parts[:at], "."), append(classes, parts[at:]...)
}

func moduleFile(module string) string {
	if module == "" {
		return ""
	}
	return strings.ReplaceAll(module, ".", "/") + ".py"
}

func fileModule(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".")
}

// join joins the parts that are known.
func join(separator, first string, t flake.Test) string {
	parts := slices.Concat([]string{first}, t.Suite, []string{t.Name})
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

// dottedTitles is a test's classes and name, without its module.
func dottedTitles(t flake.Test) string { return join(".", "", t) }

func pytestID(t flake.Test) string { return nodeIn(t.File, t) }

func nodeIn(file string, t flake.Test) string { return join("::", file, t) + bracketed(t.Params) }

// splitTitles makes a test of its classes and name.
func splitTitles(titles []string, params string) flake.Test {
	last := len(titles) - 1
	return flake.Test{Suite: append([]string(nil), titles[:last]...), Name: titles[last], Params: params}
}

// emptyCase is the Params of "test_a[]", which is one case and not all of them. pytest would escape this sign.
const emptyCase = "∅"

func bracketed(params string) string {
	switch params {
	case "":
		return ""
	case emptyCase:
		return "[]"
	}
	return "[" + params + "]"
}

func unbracketed(text string) string {
	if end := strings.LastIndexByte(text, ']'); end > 0 {
		return cmp.Or(text[1:end], emptyCase)
	}
	return ""
}

func parsePytest(name string) (flake.Test, bool) {
	if m := classNodeID().FindStringSubmatch(name); m != nil {
		t := splitTitles(strings.Split(m[1]+m[2], "::"), unbracketed(m[3]))
		t.Runner = pytestName
		return t, true
	}
	m := nodeID().FindStringSubmatch(name)
	if m == nil {
		return flake.Test{}, false
	}
	// Before version 4, "()" stood for the instance of a class.
	parts := slices.DeleteFunc(strings.Split(m[2], "::")[1:], func(s string) bool { return s == "()" })
	if len(parts) == 0 {
		return flake.Test{}, false
	}
	t := splitTitles(parts, unbracketed(m[3]))
	t.Runner, t.File = pytestName, kit.GuessPath(m[1])
	return t, true
}

func pytestCase(c junit.Case) (flake.Test, bool) {
	t := flake.Test{Runner: pytestName}
	name, params := cutBefore(c.Name, "[")
	t.Params = unbracketed(params)
	t.Name, _, _ = strings.Cut(name, "@") // pytest-xdist appends a group.
	module, classes := splitClasses(strings.TrimSuffix(c.ClassName, ".()"))
	t.File, t.Suite = moduleFile(module), classes
	// The file attribute is where the function is defined: another file, if it is inherited.
	if file := kit.CleanPath(c.File); strings.HasSuffix(file, ".py") {
		if rest, ok := strings.CutPrefix(c.ClassName+".", fileModule(file)+"."); ok {
			classes := strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune(".()", r) })
			t.File, t.Suite = file, append([]string(nil), classes...)
		}
	}
	return t, c.Root == "pytest tests" || slices.Contains(c.Suites, pytestName)
}

// cutBefore splits text where the separator starts.
func cutBefore(text, separator string) (before, rest string) {
	if at := strings.Index(text, separator); at >= 0 {
		return text[:at], text[at:]
	}
	return text, ""
}

func unittestID(t flake.Test) string { return join(".", cmp.Or(t.Package, fileModule(t.File)), t) }

// method names the test that unittest prints as "name (owner)".
func method(name, owner string) flake.Test {
	if trimmed := strings.TrimSuffix(owner, "."+name); strings.Contains(trimmed, ".") {
		owner = trimmed
	}
	module, classes := splitClasses(owner)
	if at := strings.LastIndexByte(module, '.'); len(classes) == 0 && at >= 0 {
		module, classes = module[:at], []string{module[at+1:]}
	}
	if module == "__main__" {
		module = ""
	}
	return flake.Test{Package: module, Suite: classes, Name: name}
}

// function names the test that nose prints as "module.name" or "module.Class.name".
func function(name, params string) flake.Test {
	at := strings.LastIndexByte(name, '.')
	module, classes := splitClasses(name[:max(at, 0)])
	return flake.Test{Package: module, Suite: classes, Name: name[at+1:], Params: params}
}

// inTestModule tells a dotted Python name from a Java one, which has no part such as test_x.
func inTestModule(t flake.Test) bool {
	last := t.Package[strings.LastIndexByte(t.Package, '.')+1:]
	inModule := strings.HasPrefix(last, "test_") || strings.HasSuffix(last, "_test")
	return strings.HasPrefix(t.Name, "test_") && t.Package != "" || isTestName(t.Name) && inModule
}

func parseUnittest(name string) (flake.Test, bool) {
	var t flake.Test
	ok := false
	if m := caseName().FindStringSubmatch(name); m != nil {
		t, ok = method(m[1], m[2]), isTestName(m[1])
	} else if m := dottedName().FindStringSubmatch(name); m != nil && m[2] == "" {
		t = function(m[1], "")
		ok = len(t.Suite) > 0 && inTestModule(t)
	}
	t.Runner = unittestName
	return t, ok
}

func unittestCase(c junit.Case) (flake.Test, bool) {
	name, _, _ := strings.Cut(c.Name, " ") // A subtest follows its method's name.
	t := method(name, c.ClassName)
	t.Runner = unittestName
	// unittest-xml-reporting names each suite after its class, with a timestamp unless told not to.
	signed := c.ClassName != "" && strings.HasPrefix(kit.Last(c.Suites), c.ClassName)
	if file := kit.GuessPath(c.File); isTestFile(file) {
		t.File = file
	}
	return t, signed && strings.HasSuffix(c.File, ".py")
}

// noseID is the form that nose takes on its command line, which is not the one it logs.
func noseID(t flake.Test) string {
	return kit.Qualify(cmp.Or(t.Target, t.File, t.Package), ":", dottedTitles(t)+t.Params)
}

// parseNose leaves out "module.function": nose logs that, but so do pytest's reports.
func parseNose(name string) (flake.Test, bool) {
	var t flake.Test
	ok := false
	if m := noseTarget().FindStringSubmatch(name); m != nil {
		t = splitTitles(strings.Split(m[2], "."), m[3])
		t.Package = m[1]
		ok = inTestModule(t)
		if strings.HasSuffix(m[1], ".py") {
			t.File, t.Package = kit.GuessPath(m[1]), strings.TrimSuffix(path.Base(kit.CleanPath(m[1])), ".py")
			ok = testMatch().MatchString(t.Name)
		}
	}
	t.Runner = noseName
	return t, ok
}

func noseCase(c junit.Case) (flake.Test, bool) {
	name, params := cutBefore(c.Name, "(")
	t := function(c.ClassName+"."+name, params)
	t.Runner = noseName
	return t, slices.Contains(c.Suites, "nosetests")
}
