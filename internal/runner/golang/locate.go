package golang

import (
	"go/ast"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// site is the function of a test or subtest.
type site struct {
	node ast.Node
	body *ast.BlockStmt
	// t is how the body reaches its *testing.T, or "" if it cannot.
	t string
	// name is what `go test` calls it, or "" if that is worked out at run time.
	name string
}

// definition is where a test is: its function, and those around it, outermost first.
type definition struct {
	file
	kit.Decl
	sites []site
}

func (d definition) innermost() site { return kit.Last(d.sites) }

// inTable reports whether the innermost function also runs other tests.
func (d definition) inTable() bool {
	return slices.ContainsFunc(d.sites, func(s site) bool { return s.name == "" })
}

func firstName(fields *ast.FieldList) string {
	if fields == nil || len(fields.List) == 0 || len(fields.List[0].Names) == 0 || fields.List[0].Names[0].Name == "_" {
		return ""
	}
	return fields.List[0].Names[0].Name
}

func funcSite(fn *ast.FuncDecl) site {
	s := site{node: fn, body: fn.Body, t: firstName(fn.Type.Params), name: fn.Name.Name}
	if receiver := firstName(fn.Recv); receiver != "" && s.t == "" {
		s.t = receiver + ".T()"
	}
	return s
}

// subtests returns the tests that a function starts, and whether it may start others unseen.
func (f file) subtests(parent site) (sites []site, hidden bool) {
	eachCall(parent.body, func(call *ast.CallExpr, name string) bool {
		if name != "Run" || len(call.Args) != 2 {
			return true
		}
		title, _ := constant(call.Args[0])
		s := site{node: call, name: printedName(title)}
		if fn, ok := call.Args[1].(*ast.FuncLit); ok {
			s.body, s.t = fn.Body, firstName(fn.Type.Params)
			if fn.Type.Params.NumFields() == 0 {
				s.t = parent.t // A testify suite's own Run.
			}
			sites = append(sites, s)
			return false
		}
		hidden = true
		if strings.HasPrefix(f.text(call.Fun), "suite.") {
			sites = append(sites, f.methods(f.text(parent.body))...)
		}
		return true
	})
	return sites, hidden || len(sites) == 0
}

// methods returns the tests of the testify suites whose types are named in code.
func (f file) methods(code string) []site {
	words := strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return list.Map(list.Filter(f.funcs(), func(fn *ast.FuncDecl) bool {
		isTest := fn.Recv.NumFields() == 1 && isTestName(fn.Name.Name)
		return isTest && slices.Contains(words, strings.TrimPrefix(f.text(fn.Recv.List[0].Type), "*"))
	}), funcSite)
}

// printedName is a subtest's name as `go test` prints it.
func printedName(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, title)
}

func (f file) topLevel() (sites []site) {
	for _, fn := range f.funcs() {
		if fn.Recv == nil && isTestName(fn.Name.Name) && fn.Name.Name != "TestMain" {
			sites = append(sites, funcSite(fn))
		}
	}
	return sites
}

// define finds a test by its full name. If its sites stop short of it, something else starts it, and it is Shared.
func (f file) define(name string) (definition, bool) {
	d := definition{file: f}
	for sites, hidden := f.topLevel(), false; ; sites, hidden = f.subtests(d.innermost()) {
		i := slices.IndexFunc(sites, func(s site) bool { return s.name != "" && strings.HasPrefix(name+"/", s.name+"/") })
		if i >= 0 {
			d.sites, name = append(d.sites, sites[i]), strings.TrimPrefix(name[len(sites[i].name):], "/")
		} else {
			tables := slices.DeleteFunc(sites, func(s site) bool { return s.name != "" })
			if len(tables) != 1 || hidden {
				// A row's own name may hold a slash, and a repeated name gets a number.
				namedAtRunTime := hidden || len(tables) > 0 || d.inTable() || strings.Contains(name, "#")
				d.Shared = kit.Generated
				return d, len(d.sites) > 0 && namedAtRunTime
			}
			d.sites = append(d.sites, tables[0])
			if _, name, _ = strings.Cut(name, "/"); !f.startsSubtests(tables[0]) {
				name = ""
			}
		}
		if name == "" {
			return d, true
		}
	}
}

func (f file) startsSubtests(s site) bool {
	sites, _ := f.subtests(s)
	return len(sites) > 0
}

// fullNames returns the names of the tests and subtests that end as name does.
func (f file) fullNames(sites []site, prefix, name string) (names []string) {
	for _, s := range sites {
		if s.name == "" || strings.Contains(prefix, "/"+s.name+"/") {
			continue
		}
		full := prefix + "/" + s.name
		if strings.HasSuffix(full, "/"+name) {
			names = append(names, full[1:])
		}
		inner, _ := f.subtests(s)
		names = append(names, f.fullNames(inner, full, name)...)
	}
	return names
}

func fullName(t flake.Test) string { return printedName(strings.Join(kit.Titles(t), "/")) }

var tests = kit.Outline[definition]{All: testsIn, Meant: testsNamed}

// declared fills in the Decl of a test that has this full name.
func (d definition) declared(pkg, name string) definition {
	s := d.innermost()
	d.Span, d.Body, d.Test = d.span(s.node), d.at(s.body.Lbrace), newTest(pkg, name)
	if d.Test.Line = d.Line(d.From); d.inTable() && !d.spells(name) {
		d.Shared = kit.Generated
	}
	return d
}

// spells reports whether each part of a subtest's name is a string in the file, and so will not change by itself.
func (d definition) spells(name string) bool {
	var spelt []string
	ast.Inspect(d.syntax, func(n ast.Node) bool {
		if literal, ok := n.(*ast.BasicLit); ok {
			value, _ := constant(literal)
			spelt = append(spelt, strings.Split(printedName(value), "/")...)
		}
		return true
	})
	for _, s := range d.sites {
		spelt = append(spelt, strings.Split(s.name, "/")...)
	}
	return !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return !slices.Contains(spelt, part) })
}

func testsIn(_ kit.Project, src *kit.Source, t flake.Test) []definition {
	f := parseFile(src)
	return list.Map(f.topLevel(), func(s site) definition {
		return definition{file: f, sites: []site{s}}.declared(t.Package, s.name)
	})
}

func testsNamed(p kit.Project, src *kit.Source, t flake.Test) (found []definition) {
	f, names := parseFile(src), []string{fullName(t)}
	if _, ok := f.define(names[0]); !ok && !t.Resolved {
		names = f.fullNames(f.topLevel(), "", names[0])
	}
	for _, name := range names {
		d, ok := f.define(name)
		if !ok {
			continue
		}
		d = d.declared(importPath(p, src.Path), name)
		if !p.HasNear(src.Path, "go.mod") && bazel.Builds(p, src.Path) {
			d.Test.Wrapper = bazel.Name
		}
		if flake.Same(d.Test, flake.Test{Package: t.Package, Name: d.Test.Name}) {
			found = append(found, d)
		}
	}
	return found
}

func locateGo(p kit.Project, t flake.Test) ([]flake.Test, error) {
	needle := topLevel(fullName(t))
	if !isTestName(needle) {
		needle, _, _ = strings.Cut(needle, "_")
	}
	return tests.Locate(p, t, kit.Search{Among: testFiles, Match: inPackage(p, t), Needle: needle})
}

func listGo(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return tests.List(p, t, samePackage(t))
}
