package ruby

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxAncestors is how many superclasses and modules are followed, and maxAncestorReads how many files are tried for
// each where reads cost.
const maxAncestors, maxAncestorReads = 12, 2

var (
	superclass = kit.Lazy(`^[ \t]*<[ \t]*((?:\w*::)*\w+)`)
	inclusion  = kit.Lazy(`(?m)^[ \t]*(?:include|prepend)[ \t(]+((?:\w*::)*\w+)`)
	framework  = kit.Lazy(`^(?:::)?(?:Mini[Tt]est|Active[A-Z]\w+|Action[A-Z]\w+)::`)

	supportFiles = &kit.FileSet{Holds: kit.Own(func(file string) bool {
		return strings.HasSuffix(file, ".rb") && kit.Contains("/"+file, "/test", "/spec", "_test")
	})}
)

// ancestors names the superclass and the included modules of a class, module or describe block, without namespaces.
func (f file) ancestors(n *node) []string {
	names := []string{kit.Group(superclass(), f.Code[n.args.To:])}
	for _, m := range n.span.Matches(inclusion(), f.Code) {
		names = append(names, m.Text(1))
	}
	names = list.Filter(names, func(name string) bool { return name != "" && !framework().MatchString(name) })
	return list.Map(names, lastConstant)
}

func lastConstant(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

// owners returns the classes and describe blocks that a test's class could be.
func (f file) owners(t flake.Test) []*node {
	found := list.Filter(f.nodes, func(n *node) bool {
		return len(t.Suite) > 0 && (n.keyword == "class" || n.isGroup()) && endsAlike(f.className(n), t.Suite)
	})
	return kit.Prefer(found, func(n *node) bool { return slices.Equal(f.className(n), t.Suite) })
}

// inherited finds the test among the ancestors of its class, in any file. It stands at the class, which is what runs.
func (f file) inherited(p kit.Project, t flake.Test) (found []method) {
	for _, class := range f.owners(t) {
		if from, ok := f.inAncestors(p, class, t); ok {
			m := method{file: f, node: &node{keyword: class.keyword, parent: class}, suite: f.className(class), many: true}
			m.Span, m.name, m.plain = class.span, from.name, from.plain
			if from.Path == f.Path {
				m.node, m.Decl = from.node, from.Decl
			}
			found = append(found, m)
		}
	}
	return found
}

func (f file) inAncestors(p kit.Project, class *node, t flake.Test) (method, bool) {
	names := f.ancestors(class)
	for i := 0; i < len(names) && i < maxAncestors; i++ {
		home, parts := f.definitionOf(p, names[i])
		isIt := func(m method) bool { return slices.Contains(parts, m.parent) && m.isCalled(t.Name) }
		if m, ok := kit.First(home.methods(), isIt); ok {
			return m, true
		}
		for _, n := range parts {
			names = append(names, home.ancestors(n)...)
		}
	}
	return method{}, false
}

// definitionOf finds a class or module in this file, or else in the likeliest other.
func (f file) definitionOf(p kit.Project, name string) (file, []*node) {
	in := func(home file) []*node {
		return list.Filter(home.nodes, func(n *node) bool {
			return (n.keyword == "class" || n.keyword == "module") && lastConstant(n.args.Of(home.Code)) == name
		})
	}
	if parts := in(f); len(parts) > 0 {
		return f, parts
	}
	for i, path := range kit.Rank(p.In(supportFiles), flake.Test{Suite: []string{name}}) {
		if free := kit.ReadsAreFree(p.Tree); free && !p.Contains(path, name) || !free && i >= maxAncestorReads {
			continue
		}
		if src, ok := p.Follow(path); ok && len(in(outline(src))) > 0 {
			return outline(src), in(outline(src))
		}
	}
	return f, nil
}

// hasHeir reports whether a class of the file derives from one with that name.
func (f file) hasHeir(name string) bool {
	return slices.ContainsFunc(f.nodes, func(n *node) bool {
		return n.keyword == "class" && lastConstant(kit.Group(superclass(), f.Code[n.args.To:])) == lastConstant(name)
	})
}

// hasHeirsElsewhere reports whether another file may derive from the test's class.
func (m method) hasHeirsElsewhere(p kit.Project) bool {
	name := lastConstant(m.parent.args.Of(m.Code))
	return m.parent.keyword == "class" &&
		p.MayHaveHeir(m.Source, name, minitestFiles, func(src *kit.Source) bool { return outline(src).hasHeir(name) })
}
