package js

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var majorVersion = kit.Lazy(`^[\^~=]?(\d+)`)

func hasNamesake(p kit.Project, t flake.Test) bool {
	all, _ := locate(p, joined(t.Runner, fullTitle(t))) // What cannot be read is not known to have one.
	return slices.ContainsFunc(all, func(other flake.Test) bool {
		return other.File != t.File && other.Runner == t.Runner && fullTitle(other) == fullTitle(t) &&
			rootOf(p, other) == rootOf(p, t)
	})
}

// unnamed says why the name at hand may not be the one that the runner gives the test, if so.
func (c *call) unnamed(t flake.Test) string {
	const mend = "; give its full name, as the runner prints it"
	chain := c.chain()
	generated := func(link *call) bool { return len(link.title) > 1 || link.wrapped() }
	spelt := func(link *call) bool { return strings.Contains(strings.Join(link.title, ""), anyVariant) }
	switch {
	case t.Params == anyVariant, slices.ContainsFunc(chain[:c.unsaid], generated),
		strings.Contains(fullTitle(t), anyVariant) && !slices.ContainsFunc(chain, spelt), c.isTemplate(t):
		return "the test's title is generated" + mend
	case len(c.title) > 1 && strings.HasSuffix(fullTitle(t)+" ", chevron):
		return "the test has no title to tell it by"
	case !c.between && slices.ContainsFunc(chain, c.calledInGroup):
		return "the test is in a shared function, which groups call" + mend
	}
	return ""
}

// isTemplate reports whether a name is a title as the source writes it, with its places for values.
func (c *call) isTemplate(t flake.Test) bool {
	return slices.ContainsFunc(c.chain(), func(link *call) bool {
		written, _, _ := link.StringAt(link.arguments[0].From)
		return len(link.title) > 1 && link.arguments[0].To-link.arguments[0].From == len(written)+len(`""`) &&
			strings.Contains(fullTitle(t), written)
	})
}

var functionName = kit.Lazy(`\bfunction\s+(\w+)|(\w+)\s*(?::[^=;{}]*)?=[^=>]`)

// calledInGroup reports whether a link of the chain is in a function that only further groups use.
func (c *call) calledInGroup(link *call) bool {
	if _, shared := link.surroundings(); !shared {
		return false
	}
	start := link.From
	for open := start; open > link.body(); open = c.Enclosing(open) {
		start = open
	}
	m, _ := kit.Span{From: c.LineStart(start), To: start}.Match(functionName(), c.Code)
	if m.To == 0 {
		return false
	}
	src, scope := c.file(), c.file().Whole()
	if link.parent != nil {
		src, scope = c.Source, link.parent.Block()
	}
	groups := groupsIn(src, scope)
	inside, outside := false, false
	for _, use := range scope.Matches(regexp.MustCompile(`\b`+m.Text(1)+m.Text(2)+`\b(\(?)`), src.Code) {
		grouped := slices.ContainsFunc(groups, func(g *call) bool { return g.Holds(use.From) })
		isCall := use.Text(1) != "" && !strings.HasSuffix(src.Before(use.From), "function")
		inside, outside = inside || grouped, outside || !grouped && isCall
	}
	return inside && !outside
}

// unguardable says why a guard would not work, if so.
func unguardable(p kit.Project, c *call, t flake.Test) string {
	config, _ := configOf(p, t)
	settings := p.Text(config) + p.Text(path.Join(rootOf(p, t), manifestName))
	version := major(p, t, t.Runner)
	switch {
	case c.twin:
		return kit.Repeated + ", and only its title could tell it at run time"
	case t.Runner == jest && (strings.Contains(settings, "jest-jasmine2") || version > 0 && version < 27 &&
		!strings.Contains(settings, "jest-circus")):
		return "only jest-circus, the default from Jest 27, can skip this test alone"
	case t.Runner == vitest && version == 1:
		return "skipping this test alone needs Vitest 2 or later"
	case t.Runner == jasmine && strings.Contains(scriptOf(p, t).text, "--parallel"):
		return "Jasmine cannot skip this test alone under --parallel"
	}
	return ""
}

// major returns the version of a package that the project asks for, 1 for any before that, or 0 if it does not say.
func major(p kit.Project, t flake.Test, name string) int {
	for _, dir := range []string{rootOf(p, t), "."} {
		m := manifestIn(p, dir)
		if digits := kit.Group(majorVersion(), m.DevDependencies[name]+m.Dependencies[name]); digits != "" {
			return max(1, kit.Number(digits))
		}
	}
	return 0
}
