package rust

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const cargoName = "cargo"

// typedName is a path in lower case, which no class has, after any binary as nextest writes it.
var typedName = kit.Lazy(`^(?:([a-z][\w-]*(?:::[\w/-]+)?) )?((?:[a-z_][a-z0-9_]*::)*[a-z_]\w*)$`)

// newTest takes a binary's name as cargo or nextest gives it, and a path such as "tests::adds".
func newTest(binary, path string) flake.Test {
	if _, name, ok := strings.Cut(binary, "::bin/"); ok {
		binary = name
	}
	test := flake.Test{Runner: cargoName, Package: strings.ReplaceAll(binary, "-", "_"), Name: path}
	if isDocTest(path) {
		return test
	}
	if modules := strings.LastIndex(path, "::"); modules > 0 {
		test.Suite, test.Name = strings.Split(path[:modules], "::"), path[modules+len("::"):]
	}
	return test
}

// isDocTest knows a name such as "src/lib.rs - add (line 3)".
func isDocTest(name string) bool { return strings.Contains(name, "(line ") }

func testPath(t flake.Test) string { return strings.Join(kit.Titles(t), "::") }

func id(t flake.Test) string {
	if t.Package == "" || isDocTest(t.Name) {
		return testPath(t)
	}
	return t.Package + " " + testPath(t)
}

func parse(name string) (flake.Test, bool) {
	m := typedName().FindStringSubmatch(name)
	if m == nil {
		return newTest("", name), isDocTest(name) && strings.Contains(name, ".rs - ")
	}
	return newTest(m[1], strings.TrimPrefix(m[2], "crate::")), strings.Contains(name, "::")
}

func fromCase(c junit.Case) (flake.Test, bool) {
	_, run := c.Properties["@uuid"]
	return newTest(c.ClassName, c.Name), c.Root == "nextest-run" || run && strings.Contains(c.Name, "::")
}
