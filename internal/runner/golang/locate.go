package golang

import (
	"go/ast"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// definition is where a test is. Its file may not be the one that holds the test's function.
type definition struct {
	file
	kit.Decl
	// routes holds more than one where only a run can tell which of them starts the test.
	routes []route
	// unread is the failure to read a file that may hold another route.
	unread error
}

func fullName(t flake.Test) string { return printedName(strings.Join(kit.Titles(t), "/")) }

var tests = kit.Outline[definition]{All: testsIn, Meant: testsNamed}

// define places a test at the innermost site that is at home, and that no other test can have led to.
func define(routes []route, pkg, name string, atHome func(file) bool) definition {
	r := routes[0]
	d := definition{routes: routes}
	for i, s := range r.sites {
		if i == 0 || atHome(s.start.file) {
			d.file, d.Span = s.start.file, s.start.span(s.start.node)
		}
	}
	d.Test = newTest(pkg, name)
	d.Test.File, d.Test.Line = d.Path, d.Line(d.From)
	if len(routes) > 1 || !r.exact() || slices.ContainsFunc(r.sites, isShared) {
		d.Shared, d.Spelt = kit.Generated, r.exact()
	}
	return d
}

func testsIn(_ kit.Project, src *kit.Source, t flake.Test) []definition {
	return list.Map(parseFile(src).topLevel(), func(s site) definition {
		return define([]route{{sites: []site{s}}}, t.Package, s.title, nil)
	})
}

func (f file) hasMethodOf(name string) bool {
	return slices.ContainsFunc(f.funcs(), func(fn *ast.FuncDecl) bool {
		return fn.Recv != nil && slices.Contains(strings.Split(name, "/"), fn.Name.Name)
	})
}

// roots returns the top-level tests that may lead to a name: the file's own, or its package's if the name goes
// through one of its methods.
func (w *folders) roots(f file, name string) (sites []site) {
	if sites = f.topLevel(); !f.hasMethodOf(name) {
		return sites
	}
	for other := range w.in(path.Dir(f.Path)) {
		if !isTestFile(other.Path) {
			break
		} else if other.Path != f.Path {
			sites = append(sites, other.topLevel()...)
		}
	}
	return sites
}

// routesTo reads other files only if the file's own code does not spell out the name.
func routesTo(p kit.Project, f file, name string) ([]route, error) {
	roots := f.topLevel()
	if !slices.ContainsFunc(roots, func(s site) bool { return s.title == topLevel(name) }) {
		if !strings.Contains(name, "/") || !f.hasMethodOf(name) {
			return nil, nil
		}
		roots = nil
	}
	w := newFolders(p, f, true)
	routes := surest(w.routes(route{}, roots, name))
	unseen := func(r route) bool { return r.short || r.last().inside == nil }
	// Other files could only prove a computed title wrong, which is not worth reads that cost.
	if len(routes) > 0 && !slices.ContainsFunc(routes, unseen) &&
		(routes[0].exact() || !w.missed && !kit.ReadsAreFree(p.Tree) && w.fuel >= 0) {
		return routes, nil
	}
	if w = newFolders(p, f, false); roots == nil {
		roots = w.roots(f, name)
	}
	if routes = surest(w.routes(route{}, roots, name)); w.fuel < 0 && len(routes) > 0 && !routes[0].exact() {
		routes[0].short = true // What was not walked may fit better.
	}
	return routes, w.err
}

// namesEnding returns the full names that a part of one could mean.
func namesEnding(p kit.Project, f file, name string) (names []string) {
	method := topLevel(name)
	unsaid := func(word string) bool { return !strings.Contains(f.Text, word) }
	spelt := !slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), unsaid)
	if spelt && (!isTestName(method) || strings.Contains(f.Text, `"`+method+`"`)) {
		names = newFolders(p, f, true).fullNames(f.topLevel(), "", name)
	}
	if !f.hasMethodOf(method) {
		return names
	}
	w := newFolders(p, f, false)
	for _, root := range w.roots(f, method) {
		if !strings.Contains(root.fn.text(root.body()), "suite.Run(") {
			continue
		}
		if sites, _ := w.subtests(root); slices.ContainsFunc(sites, func(s site) bool { return s.title == method }) {
			names = append(names, root.title+"/"+name)
		}
	}
	return list.Distinct(names)
}

func testsNamed(p kit.Project, src *kit.Source, t flake.Test) []definition {
	f := parseFile(src)
	found := definitions(p, f, t, fullName(t))
	if len(found) == 0 && !t.Resolved {
		for _, name := range namesEnding(p, f, fullName(t)) {
			found = append(found, definitions(p, f, t, name)...)
		}
	}
	return found
}

// definitions returns the test of a full name, if a file has a part in it.
func definitions(p kit.Project, f file, t flake.Test, name string) []definition {
	routes, err := routesTo(p, f, name)
	if len(routes) == 0 || routes[0].all(func(s site) bool { return s.start.Path != f.Path }) {
		return nil
	}
	root := routes[0].sites[0].start.file
	// Commands take the package and the build tags from the test's file, and a test that was found stays where it was.
	d := define(routes, importPath(p, f.Path), name, func(in file) bool {
		if t.Resolved {
			return in.Path == f.Path
		}
		beside := isTestFile(in.Path) && path.Dir(in.Path) == path.Dir(f.Path) && in.constraint() == root.constraint()
		return in.Path == root.Path || beside && routes[0].hasMethodIn(in)
	})
	if d.unread = err; !p.HasNear(f.Path, "go.mod") && bazel.Builds(p, f.Path) {
		d.Test.Wrapper = bazel.Name
	}
	if !flake.Same(d.Test, flake.Test{Package: t.Package, Name: d.Test.Name}) {
		return nil
	}
	return []definition{d}
}

// hasMethodIn reports whether the route goes through a suite's test method in a file.
func (r route) hasMethodIn(f file) bool {
	isMethod := func(s site) bool { return s.start.Path == f.Path && s.start.funcName() != "" }
	return slices.ContainsFunc(r.sites[1:], isMethod)
}

var buildLine = kit.Lazy(`(?m)^//go:build (.*)`)

func (f file) constraint() string { return kit.Group(buildLine(), f.Text[:f.at(f.syntax.Package)]) }

func locateGo(p kit.Project, t flake.Test) ([]flake.Test, error) {
	needle := topLevel(fullName(t))
	if !isTestName(needle) {
		needle, _, _ = strings.Cut(needle, "_")
	} else if len(t.Suite) > 0 && p.Has(t.File) {
		needle = "" // The file of a suite's method need not name the test that runs the suite.
	}
	return tests.Locate(p, t, kit.Search{Among: testFiles, Match: inPackage(p, t), Needle: needle})
}

func listGo(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return tests.List(p, t, samePackage(t))
}
