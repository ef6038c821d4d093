package cpp

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const disabled = "DISABLED_"

var (
	gtestNotation = kit.Lazy(`^(?:\w+/){0,2}\w+\.\w+(?:/\w+)?$`)
	// surelyGtest leaves out "Class.method", which could be in any language, unless it has a parameter.
	surelyGtest = kit.Lazy(`^(?:[A-Z]\w*/[A-Z]\w*\.\w+/\w+|(?:[A-Z]\w*/)?[A-Z]\w*/\d+\.\w+|[A-Z]\w*\.[A-Z]\w*/\d+)$|` +
		`\bDISABLED_`)
)

// newGtest reads "Prefix/Suite.Test/param". A typed test, "Suite/type.Test",
// gets Params "<type>". A disabled test is the same test, so it loses its prefix.
func newGtest(full string) flake.Test {
	test := flake.Test{Runner: gtestName}
	suite, name, qualified := strings.Cut(strings.ReplaceAll(full, disabled, ""), ".")
	if !qualified {
		suite, name = "", suite
	}
	test.Name, test.Params, _ = strings.Cut(name, "/")
	if suite != "" {
		test.Suite = strings.Split(suite, "/")
	}
	if last := len(test.Suite) - 1; last > 0 && test.Params == "" && isTypeName(test.Suite, last) {
		test.Suite, test.Params = test.Suite[:last], "<"+test.Suite[last]+">"
	}
	return test
}

// isTypeName tells "Suite/0.Test" from "Prefix/Suite.Test", which people write without its parameter.
func isTypeName(parts []string, last int) bool {
	return last > 1 || parts[last] == "" || parts[last][0] < 'A' || parts[last][0] > 'Z'
}

func gtestID(t flake.Test) string {
	suite, name := strings.Join(t.Suite, "/"), t.Name
	if typeName, typed := strings.CutPrefix(t.Params, "<"); typed {
		suite += "/" + strings.TrimSuffix(typeName, ">")
	} else if t.Params != "" {
		name += "/" + t.Params
	}
	return strings.TrimPrefix(suite+"."+name, ".")
}

func parseGtest(name string) (flake.Test, bool) {
	if !gtestNotation().MatchString(name) {
		return flake.Test{Runner: gtestName, Name: name}, false
	}
	return newGtest(name), surelyGtest().MatchString(name)
}

func gtestFromCase(c junit.Case) (flake.Test, bool) {
	test := newGtest(c.ClassName + "." + c.Name)
	test.File, test.Line = kit.CleanPath(c.File), c.Line
	result := c.Properties["@result"]
	return test, c.Root == "AllTests" || result == "completed" || result == "suppressed"
}

func plainID(t flake.Test) string { return t.Name }

// parseAs is for the runners whose names are free text, and so never recognisably theirs.
func parseAs(runner string) func(string) (flake.Test, bool) {
	return func(name string) (flake.Test, bool) { return flake.Test{Runner: runner, Name: name}, false }
}

// catchFromCase reads "Test case/Section" in the class "binary.global" or "binary.Fixture".
func catchFromCase(c junit.Case) (flake.Test, bool) {
	test := flake.Test{Runner: catch2Name, Target: kit.Last(c.Suites)}
	test.Name, test.Params, _ = strings.Cut(c.Name, "/")
	return test, c.Properties["@hostname"] == "tbd"
}

func ctestFromCase(c junit.Case) (flake.Test, bool) {
	_, counted := c.Properties["@disabled"]
	return flake.Test{Runner: ctestName, Name: c.Name}, counted && c.Root == "" && c.Name == c.ClassName &&
		slices.Contains([]string{"run", "fail", "notrun", "disabled"}, c.Properties["@status"])
}
