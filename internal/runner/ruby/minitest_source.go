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
	spaces     = kit.Lazy(`\s+`)
	superclass = kit.Lazy(`^[ \t]*<[ \t]*(?:\w+::)*(\w+)`)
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

// matchingMethods returns the methods that a test could mean, those of the class that it names if there are any.
func (f file) matchingMethods(t flake.Test) []method {
	var named, inClass []method
	plain := unnumbered(t.Name)
	for _, m := range f.methods() {
		switch {
		case t.Name == "":
			if f.OnLine(m.Span, t.Line) && !m.many {
				inClass = append(inClass, m)
			}
		case strings.Trim(m.title, kit.Wild) == "" && m.keyword != "it":
		case !kit.Fits(m.plain, plain) && m.title != t.Name:
		case endsAlike(m.suite, t.Suite):
			inClass = append(inClass, m)
		case m.parent.keyword == "module" || f.inherits(kit.Last(t.Suite), m.parent):
			m.many = true
			named = append(named, m)
		}
	}
	if len(inClass) == 0 {
		return named
	}
	inClass = kit.Prefer(inClass, func(m method) bool { return slices.Equal(m.suite, t.Suite) })
	inClass = kit.Prefer(inClass, func(m method) bool { return !strings.Contains(m.name, kit.Wild) })
	return kit.Prefer(inClass, func(m method) bool { return m.name == t.Name })
}

// endsAlike reports whether the shorter list is the end of the longer, where titles may have Wild in them.
func endsAlike(titles, names []string) bool {
	n := min(len(titles), len(names))
	return slices.EqualFunc(titles[len(titles)-n:], names[len(names)-n:], kit.Fits)
}

// inherits reports whether a class of the file, or with "" any, derives from base.
func (f file) inherits(class string, base *node) bool {
	return base.keyword == "class" && slices.ContainsFunc(f.nodes, func(n *node) bool {
		m := superclass().FindStringSubmatch(f.Code[n.args.To:])
		return n.keyword == "class" && m != nil && m[1] == base.args.Of(f.Code) &&
			(class == "" || n.args.Of(f.Code) == class)
	})
}

// called names a method, keeping what a log said where the source cannot.
func (m method) called(t flake.Test) method {
	m.Test = flake.Test{Runner: minitestName, Line: m.Line(m.From), Suite: m.suite, Name: m.name}
	if m.many || strings.Contains(m.name, kit.Wild) {
		m.Test.Name = t.Name
	}
	if m.many || len(t.Suite) > len(m.suite) || strings.Contains(strings.Join(m.suite, ""), kit.Wild) {
		m.Test.Suite = t.Suite
	}
	if m.many || m.inherits("", m.parent) {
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
		for _, m := range outline(src).matchingMethods(t) {
			if m.keyword == "def" || isMinitestSpec(p, src.Path, src.Bare) {
				found = append(found, m.called(t))
			}
		}
		return found
	},
}
