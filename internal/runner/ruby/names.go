// Package ruby holds the RSpec and minitest runners.
package ruby

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	rspecName    = "rspec"
	minitestName = "minitest"
)

var (
	// rspecPlace is an example as "Failed examples" lists it: by line or by position, then its description.
	rspecPlace = kit.Lazy(`^(rspec +)?['"]?((?:[A-Za-z]:)?[^\s:'"\[]+\.rb)` +
		`(?::(\d+)|\\?(\[[\d:]+)\\?\])?['"]?(?: +# *(.*))?$`)
	// minitestMethod is "Class#test_name". A spec's class and method may hold any text.
	minitestMethod = kit.Lazy(`^(\S.*?)#(test_\d{4}_.*|test_[^\s\[].*|test: .*)$`)
	minitestPlace  = kit.Lazy(`^(\S+\.rb):(\d+)$`)
	classPath      = kit.Lazy(`^[A-Z]\w*(?:::[A-Z]\w*)*$`)
)

func isSpecFile(file string) bool { return strings.HasSuffix(file, "_spec.rb") }

func isTestFile(file string) bool {
	base := path.Base(file)
	prefixed := kit.HasPrefix(base, "test_", "spec_") && !strings.HasSuffix(base, "_helper.rb")
	return strings.HasSuffix(base, "_test.rb") || prefixed && strings.HasSuffix(base, ".rb")
}

// description is an example's full description.
func description(t flake.Test) string { return strings.Join(kit.Titles(t), " ") }

// matcherDescription is what RSpec makes up for an example that was given no description.
var matcherDescription = kit.Lazy(`(?:^| )(?:is expected (?:not )?to |should |example at \S+$)`)

func isDescribedByMatcher(description string) bool {
	return matcherDescription().MatchString(description)
}

// rspecAddress is how RSpec's command line names an example.
func rspecAddress(file string, t flake.Test) string {
	switch {
	case t.Params != "":
		return file + t.Params
	case t.Line > 0:
		return file + ":" + strconv.Itoa(t.Line)
	}
	return file
}

func rspecID(t flake.Test) string {
	switch {
	case t.File == "":
		return description(t)
	case t.Name == "" || strings.HasPrefix(t.Name, byPlace):
		return rspecAddress(t.File, t)
	}
	return rspecAddress(t.File, t) + " # " + description(t)
}

func parseRSpec(name string) (flake.Test, bool) {
	m := rspecPlace().FindStringSubmatch(name)
	if m == nil || m[3]+m[4]+m[5] == "" {
		return flake.Test{}, false
	}
	t := flake.Test{Runner: rspecName, File: kit.GuessPath(m[2]), Line: kit.Number(m[3]), Name: strings.TrimSpace(m[5])}
	if m[4] != "" {
		t.Params = m[4] + "]"
		t.Name = cmp.Or(t.Name, byPlace+t.File+t.Params)
	}
	return t, m[1] != "" || m[4] != "" || m[5] != "" || isSpecFile(t.File)
}

func rspecCase(c junit.Case) (flake.Test, bool) {
	t := flake.Test{Runner: rspecName, File: kit.GuessPath(c.File), Line: c.Line, Name: strings.TrimSpace(c.Name)}
	t.Params = c.Properties["rspec-position"]
	// rspec_junit_formatter appends the number of a parallel process to the suite's name.
	signed := slices.ContainsFunc(c.Suites, func(s string) bool { return strings.TrimRight(s, "0123456789") == rspecName })
	return t, signed || isSpecFile(t.File) && strings.HasPrefix(c.ClassName, "spec.")
}

func minitestID(t flake.Test) string {
	if t.Name == "" {
		return t.File + ":" + strconv.Itoa(t.Line)
	}
	return kit.Qualify(strings.Join(t.Suite, "::"), "#", t.Name)
}

func minitestTest(class, name string) flake.Test {
	t := flake.Test{Runner: minitestName, Name: name}
	if class != "" {
		t.Suite = strings.Split(class, "::")
	}
	return t
}

func parseMinitest(name string) (flake.Test, bool) {
	if m := minitestPlace().FindStringSubmatch(name); m != nil {
		t := flake.Test{Runner: minitestName, File: kit.GuessPath(m[1]), Line: kit.Number(m[2])}
		return t, isTestFile(t.File)
	}
	m := minitestMethod().FindStringSubmatch(name)
	if m == nil {
		return flake.Test{}, false
	}
	// A Java class has a dotted package, and only a spec's name has spaces.
	return minitestTest(m[1], m[2]), specNumber().MatchString(m[2]) || classPath().MatchString(m[1])
}

// specNumber is the counter that minitest/spec puts before an example's text.
var specNumber = kit.Lazy(`^test_\d{4}_`)

func minitestCase(c junit.Case) (flake.Test, bool) {
	t := minitestTest(c.ClassName, c.Name)
	file := cmp.Or(kit.GuessPath(c.File), kit.GuessPath(c.Properties["@filepath"]))
	ruby := strings.HasSuffix(file, ".rb")
	if ruby {
		t.File = file
	}
	signed := ruby || slices.Contains(c.Suites, minitestName)
	return t, specNumber().MatchString(c.Name) || signed && strings.HasPrefix(c.Name, "test_")
}
