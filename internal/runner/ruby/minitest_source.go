package ruby

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	spaces     = kit.Lazy(`\s+`)
	superclass = kit.Lazy(`^[ \t]*<[ \t]*(?:\w+::)*(\w+)`)
)

// method is a minitest test: a def, a Rails test block or a spec's example.
type method struct {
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
		m := method{node: n}
		m.title, _, _ = f.title(n, n.args.From)
		switch n.keyword {
		case "def":
			m.name = f.Code[n.args.From:n.args.To]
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
			if f.OnLine(m.span, t.Line) && !m.many {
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
		return n.keyword == "class" && m != nil && m[1] == f.Code[base.args.From:base.args.To] &&
			(class == "" || f.Code[n.args.From:n.args.To] == class)
	})
}

// methodTest names a method, keeping what a log said where the source cannot.
func (f file) methodTest(m method, t flake.Test) flake.Test {
	hit := flake.Test{Runner: minitestName, Line: f.Line(m.span.From), Suite: m.suite, Name: m.name}
	if m.many || strings.Contains(m.name, kit.Wild) {
		hit.Name = t.Name
	}
	if m.many || len(t.Suite) > len(m.suite) || strings.Contains(strings.Join(m.suite, ""), kit.Wild) {
		hit.Suite = t.Suite
	}
	return hit
}

func mayHoldMinitest(file string) bool { return isTestFile(file) || isSpecFile(file) }

var minitestFiles = &kit.FileSet{Holds: kit.Own(mayHoldMinitest)}

// methodDecl is a method as a test.
type methodDecl struct {
	kit.Decl
	node *node
}

var minitests = kit.Outline[methodDecl]{
	All: func(_ kit.Project, src *kit.Source) []methodDecl {
		return outline(src).declare(outline(src).methods(), flake.Test{})
	},
	Meant: func(p kit.Project, src *kit.Source, t flake.Test) []methodDecl {
		found := slices.DeleteFunc(outline(src).matchingMethods(t), func(m method) bool {
			return m.keyword != "def" && !isMinitestSpec(p, src.Path, src.Bare)
		})
		return outline(src).declare(found, t)
	},
}

func (f file) declare(methods []method, t flake.Test) []methodDecl {
	return kit.Map(methods, func(m method) methodDecl {
		d := methodDecl{kit.Decl{Source: f.Source, Span: m.span, Test: f.methodTest(m, t), Body: m.body}, m.node}
		if m.many || f.inherits("", m.parent) {
			d.Shared = d.Generated()
		}
		return d
	})
}

func locateMethod(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return minitests.Locate(p, t, kit.Search{Among: minitestFiles, FileIsSure: true})
}

func listMethods(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return minitests.List(p, kit.Is(t.File))
}
