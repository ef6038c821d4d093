package ruby

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	spaces = kit.Lazy(`\s+`)
	// inert matches the statements of a describe block that declare one example at most.
	inert = kit.Lazy(`^(?:(?:it|specify|describe|before|after|let|subject|def|class|module|require|require_relative)\b|` +
		`\w+ *=[^=])`)
	conditional = kit.Lazy(`\b(?:if|unless)\b`)
)

// method is a minitest test: a def, a Rails test block or a spec's example.
type method struct {
	file
	kit.Decl
	*node
	suite []string
	name  string
	// title is the text given to test or it, which people use for its name.
	title string
	// plain is name without a spec's counter.
	plain string
	// many is true for a test made in a loop, or in a module that classes include.
	many bool
}

func (f file) methods() []method { return kit.Once(f.Source, readMethods) }

func readMethods(src *kit.Source) []method {
	f := outline(src)
	var all []method
	counts := map[*node]int{}
	for _, n := range f.nodes {
		m := method{file: f, Decl: kit.Decl{Span: n.span, Body: n.body}, node: n}
		m.title, _, _ = f.title(n, n.args.From)
		switch n.keyword {
		case "def":
			m.name = n.args.Of(f.Code)
			m.title = m.name
		case "test":
			m.name = "test_" + spaces().ReplaceAllString(m.title, "_")
		case "define_method":
			m.name = m.title
		case "it", "specify":
			counts[n.parent]++
			m.name = fmt.Sprintf("test_%04d_%s", counts[n.parent], cmp.Or(m.title, "anonymous"))
		}
		if !strings.HasPrefix(m.name, "test_") || n.parent == nil {
			continue
		}
		m.suite, m.plain = f.className(n.parent), unnumbered(m.name)
		m.many = n.parent.keyword == "module" || slices.ContainsFunc(n.lineage(), func(a *node) bool { return a.looped })
		all = append(all, m)
	}
	return all
}

// className is the name that minitest gives a class or a describe block, split at "::".
func (f file) className(n *node) []string {
	var names []string
	for _, a := range n.lineage() {
		title, _, _ := f.title(a, a.args.From)
		// A describe block takes the name of the ones around it, but not of a module or a plain class.
		if a.isGroup() && a.parent != nil && !a.parent.isGroup() {
			names = nil
		}
		names = append(names, strings.Split(title, "::")...)
	}
	return names
}

// unnumbered drops a spec's counter, which shifts with every example added above.
func unnumbered(name string) string { return specNumber().ReplaceAllString(name, "") }

// isCalled reports whether a name or a title could be the method's. One that is all an expression fits too much.
func (m method) isCalled(name string) bool {
	said := strings.Trim(m.title, kit.Wild) != "" || m.keyword == "it"
	return said && (kit.Fits(m.plain, unnumbered(name)) || m.title == name)
}

// matchingMethods returns the methods that a test could mean, those of the class that it names if there are any.
func (f file) matchingMethods(p kit.Project, t flake.Test) []method {
	var lent, inClass []method
	for _, m := range f.methods() {
		switch {
		case t.Name == "":
			if f.OnLine(m.Span, t.Line) && !m.many {
				inClass = append(inClass, m)
			}
		case !m.isCalled(t.Name):
		case endsAlike(m.suite, t.Suite) && (m.parent.keyword != "module" || len(t.Suite) == 0):
			inClass = append(inClass, m)
		case m.parent.keyword == "module" && (t.File != "" || len(f.owners(t)) > 0 || strings.Contains(f.Code, "Class.new")):
			m.suite = nil
			lent = append(lent, m)
		}
	}
	if len(inClass) == 0 {
		if inherited := f.inherited(p, t); len(inherited) > 0 {
			return inherited
		}
		return lent
	}
	inClass = kit.Prefer(inClass, func(m method) bool { return slices.Equal(m.suite, t.Suite) })
	inClass = kit.Prefer(inClass, func(m method) bool { return !strings.Contains(m.name, kit.Wild) })
	inClass = kit.Prefer(inClass, func(m method) bool { return strings.Trim(m.plain, kit.Wild) != "" })
	return kit.Prefer(inClass, func(m method) bool { return m.name == t.Name })
}

// endsAlike reports whether the shorter list is the end of the longer, where titles may have Wild in them.
func endsAlike(titles, names []string) bool {
	n := min(len(titles), len(names))
	return slices.EqualFunc(titles[len(titles)-n:], names[len(names)-n:], kit.Fits)
}

// isCounted reports whether a spec's number is sure, as it is if nothing above could declare more examples, or fewer.
func (m method) isCounted() bool {
	at := max(m.parent.body, m.StatementEnd(m.parent.span.From))
	for at = m.SkipSpace(at); at < m.From; {
		end := m.StatementEnd(at)
		tail := kit.Span{From: at, To: end}
		if n, ok := kit.First(m.nodes, func(n *node) bool { return n.span.From == at }); ok {
			end = max(end, m.NextLine(n.span.To-1))
			tail = kit.Span{From: min(n.span.To, end), To: end}
		}
		if !inert().MatchString(m.Code[at:end]) || conditional().MatchString(tail.Of(m.Code)) {
			return false
		}
		at = m.SkipSpace(end)
	}
	return !m.many
}

// anyNumber stands for a spec's counter where neither the source nor the given name tells it.
const anyNumber = "test_0000_"

// nameFor is the method's name, or the given one where the source cannot say it.
func (m method) nameFor(given string) string {
	isSpec, made := specNumber().MatchString(m.name), strings.Contains(m.name, kit.Wild)
	switch numbered := specNumber().MatchString(given); {
	case isSpec && !numbered && given != "" && (made || m.looped):
		return anyNumber + given
	case made, numbered && !m.isCounted():
		return given
	}
	return m.name
}

// called names a method, keeping what a log said where the source cannot.
func (m method) called(t flake.Test) method {
	m.Test = flake.Test{Runner: minitestName, Line: m.Line(m.From), Suite: m.suite, Name: m.nameFor(t.Name)}
	lent := m.parent.keyword == "module" && len(t.Suite) == 0
	if lent || len(t.Suite) > len(m.suite) || strings.Contains(strings.Join(m.suite, ""), kit.Wild) {
		m.Test.Suite = t.Suite
	}
	if m.many || m.parent.keyword == "class" && m.hasHeir(m.parent.args.Of(m.Code)) {
		m.Shared = kit.Generated
	}
	return m
}

func mayHoldMinitest(file string) bool { return isTestFile(file) || isSpecFile(file) }

var minitestFiles = &kit.FileSet{Holds: kit.Own(mayHoldMinitest)}

var minitests = kit.Outline[method]{
	All: func(_ kit.Project, src *kit.Source, _ flake.Test) []method {
		return list.Map(outline(src).methods(), func(m method) method { return m.called(flake.Test{}) })
	},
	Meant: func(p kit.Project, src *kit.Source, t flake.Test) (found []method) {
		for _, m := range outline(src).matchingMethods(p, t) {
			if m.keyword == "def" || m.keyword == "class" || isMinitestSpec(p, src.Path, src.Bare) {
				found = append(found, m.called(t))
			}
		}
		return found
	},
}
