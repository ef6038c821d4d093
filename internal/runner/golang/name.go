// Package golang is the runners of Go: go test and Ginkgo.
package golang

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const goName = "go"

// typedName is a test with its subtests, after any file or package.
var typedName = kit.Lazy(`^(?:(\S+_test\.go)(?:::|[:# ])|([\w.~/-]+?)(?:\.|:? |::?))??` +
	`((?:Test|Example|Fuzz)[\pL\pN_]*(?:/.+)?)$`)

// newTest splits "TestParent/sub" as `go test` prints it.
func newTest(pkg, name string) flake.Test {
	test := flake.Test{Runner: goName, Package: pkg, Name: name}
	if parents := strings.LastIndexByte(strings.TrimRight(name, "/"), '/'); parents > 0 {
		test.Suite, test.Name = strings.Split(name[:parents], "/"), name[parents+1:]
	}
	return test
}

func goID(t flake.Test) string { return kit.Qualify(t.Package, ".", strings.Join(kit.Titles(t), "/")) }

func parseGo(name string) (flake.Test, bool) {
	m := typedName().FindStringSubmatch(name)
	if m == nil || !isTestName(topLevel(m[3])) {
		return flake.Test{}, false
	}
	// "org.example.TestThing" is a class, and "Fixture.TestThing" its method.
	if !strings.Contains(m[2]+m[3], "/") && (strings.Contains(m[2], ".") || m[2] != strings.ToLower(m[2])) {
		return flake.Test{}, false
	}
	test := newTest(strings.Trim(strings.TrimSuffix(m[2], "/..."), "./"), strings.ReplaceAll(m[3], " ", "_"))
	test.File = m[1]
	return test, true
}

func topLevel(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// isTestName applies the go command's rule: "Testify" is not a test.
func isTestName(name string) bool {
	for _, prefix := range []string{"Test", "Example", "Fuzz"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return !strings.ContainsAny(rest, " .(") && (rest == "" || rest[0] < 'a' || rest[0] > 'z')
		}
	}
	return false
}

func goFromCase(c junit.Case) (flake.Test, bool) {
	pkg := c.ClassName
	// Older converters give only the last part of the path as the class.
	if suite := kit.Last(c.Suites); strings.HasSuffix(suite, pkg) {
		pkg = suite
	}
	_, signed := c.Properties["go.version"]
	return newTest(pkg, c.Name), signed || strings.Contains(pkg, "/") && isTestName(topLevel(c.Name)) && c.File == ""
}
