package golang

import (
	"go/ast"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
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
	sites []site
	// whole is false when the sites stop short of the test, which something else starts.
	whole bool
}

func (d definition) innermost() site { return kit.Last(d.sites) }

// shared reports whether the innermost function also runs other tests, as in a table.
func (d definition) shared() bool {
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
	return kit.Map(kit.Filter(f.funcs(), func(fn *ast.FuncDecl) bool {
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

// define finds a test by its full name.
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
				namedAtRunTime := hidden || len(tables) > 0 || d.shared() || strings.Contains(name, "#")
				return d, len(d.sites) > 0 && namedAtRunTime
			}
			d.sites = append(d.sites, tables[0])
			if _, name, _ = strings.Cut(name, "/"); !f.startsSubtests(tables[0]) {
				name = ""
			}
		}
		if d.whole = name == ""; d.whole {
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

func locateGo(p kit.Project, t flake.Test) ([]flake.Test, error) {
	name := fullName(t)
	needle := topLevel(name)
	if !isTestName(needle) {
		needle, _, _ = strings.Cut(needle, "_")
	}
	search := kit.Search{Among: testFiles, Match: inPackage(p, t), Needle: needle}
	search.In = func(src *kit.Source) (found []flake.Test) {
		f, names := parseFile(src), []string{name}
		if _, ok := f.define(name); !ok && !t.Resolved {
			names = f.fullNames(f.topLevel(), "", name)
		}
		for _, name := range names {
			if d, ok := f.define(name); ok {
				hit := newTest(importPath(p, src.Path), name)
				hit.Line = f.Line(f.at(d.innermost().node.Pos()))
				if !p.HasNear(src.Path, "go.mod") && bazel.Builds(p, src.Path) {
					hit.Wrapper = bazel.Name
				}
				if flake.Same(hit, flake.Test{Package: t.Package, Name: hit.Name}) {
					found = append(found, hit)
				}
			}
		}
		return found
	}
	return p.Find(t, search)
}

func listGo(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return p.ListIn(samePackage(t), func(src *kit.Source) []flake.Test {
		f := parseFile(src)
		return kit.Map(f.topLevel(), func(s site) flake.Test {
			test := newTest(t.Package, s.name)
			test.Line = f.Line(f.at(s.node.Pos()))
			return test
		})
	})
}

func openTest(p kit.Project, t flake.Test) (definition, error) {
	f, err := openFile(p, t.File)
	if err != nil {
		return definition{}, err
	}
	d, ok := f.define(fullName(t))
	if !ok {
		return d, kit.Refusal(t.File + " does not define " + fullName(t))
	}
	return d, nil
}
