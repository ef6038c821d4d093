// Package custom is the runner that a repository's config describes: a command with places in it, and a JUnit report.
package custom

import (
	"cmp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	name = "custom"
	// separator parts the file, the class and the name in an id.
	separator = " :: "
)

// Runner returns the runner.
func Runner() kit.Runner {
	return kit.Runner{
		Name: name, Facts: facts, ID: id, Parse: parse, FromCase: fromCase, Locate: locate,
		Log: kit.LogFormat{FailFast: []kit.FailFast{failFast}}, Seeding: seeding, Command: command,
	}
}

// It has no family, because its reports may look like those of any other runner.
var facts = kit.Declare(name, kit.Facts{
	Naming:    flake.Naming{Titles: flake.Whole, Searched: true},
	Isolation: kit.OneProcess,
})

// failFast holds the usual spellings, since the runner's own is not known.
var failFast = kit.FailFast{
	On: kit.Lazy(`[ \t]--(?:fail-?fast|bail|abort|exitfirst|stop-on-(?:first-)?fail(?:ure)?)(?:=(\d+))?(?:\s|$)`),
}

func class(t flake.Test) string { return strings.Join(t.Suite, ".") }

// id is the report's own "class.name" until the file is known.
func id(t flake.Test) string {
	switch {
	case t.File == "":
		return kit.Qualify(class(t), ".", t.Name)
	case len(t.Suite) == 0 && !strings.Contains(t.Name, separator):
		return t.File + separator + t.Name
	}
	return t.File + separator + class(t) + separator + t.Name
}

var filed = kit.Lazy(`^([^:]*[./][^:]*?) :: (?:(.*?) :: )?(.+)$`)

func parse(text string) (flake.Test, bool) {
	m := filed().FindStringSubmatch(text)
	if m == nil {
		return flake.Test{}, false
	}
	return named(kit.CleanPath(m[1]), m[2], m[3]), true
}

func named(file, class, title string) flake.Test {
	t := flake.Test{Runner: name, File: file, Name: title}
	if class != "" && class != title {
		t.Suite = []string{class}
	}
	return t
}

// fromCase claims no report: only the config can say that one is this runner's.
func fromCase(c junit.Case) (flake.Test, bool) {
	t := named(kit.CleanPath(c.File), c.ClassName, cmp.Or(c.Name, c.ClassName))
	t.Line = c.Line
	return t, false
}
