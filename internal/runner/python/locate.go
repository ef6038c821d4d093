package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// qualified moves a module that was taken for a class, as in "test_io.test_read", to where it belongs.
func qualified(t flake.Test) flake.Test {
	if t.File == "" && t.Package == "" && len(t.Suite) > 0 && !isClassName(t.Suite[0]) {
		t.Package, t.Suite = splitClasses(strings.Join(t.Suite, "."))
	}
	return t
}

func mayHoldTests(file string) bool {
	return strings.EqualFold(path.Ext(file), ".py") && (isTestFile(file) || kit.Contains("/"+file, "/test/", "/tests/"))
}

var (
	testFiles = &kit.FileSet{Holds: kit.Own(mayHoldTests)}
	tests     = kit.Outline[site]{All: plainTests, Meant: offered}
)

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	t = qualified(t)
	if !identifier().MatchString(t.Name) || strings.ContainsAny(t.Name, " /") {
		return nil, nil
	}
	if !isPlaced(t) {
		return search(p, t)
	}
	files, err := homes(p, t)
	if err != nil {
		return nil, err
	}
	return tests.LocateIn(p, t, files)
}

// isPlaced reports whether a test says which module ran it.
func isPlaced(t flake.Test) bool { return t.File != "" || t.Package != "" || t.Resolved }

// homes returns the files that a test's path or module could mean. The module
// that ran the test comes first, since the definition may be one that it imports.
func homes(p kit.Project, t flake.Test) ([]string, error) {
	isModule := kit.Own(kit.Named("*.py"))
	if t.Resolved {
		return p.FilesCalled(cmp.Or(t.Target, t.File), isModule)
	}
	if t.Package != "" {
		byModule := moduleFiles(p, t.Package)
		if files := kit.MatchPaths(byModule, cmp.Or(t.Target, t.File)); len(files) > 0 {
			return files, nil
		} else if len(byModule) > 0 {
			return byModule, nil
		}
	}
	return p.FilesCalled(cmp.Or(t.File, moduleFile(t.Package)), isModule)
}

// search looks for a test whose file is unknown.
func search(p kit.Project, t flake.Test) ([]flake.Test, error) {
	if !testMatch().MatchString(t.Name) {
		return nil, nil
	}
	needle := t.Name
	if class := kit.Last(t.Suite); len(t.Suite) > 0 {
		needle = "class " + class[:min(len(class), len("TestX"))]
	}
	return tests.Locate(p, t, kit.Search{Among: testFiles, Needle: needle})
}

// offered returns the tests of a module that t could mean. Imports count only in a module known to have run it.
func offered(p kit.Project, src *kit.Source, t flake.Test) (found []site) {
	m, ran := outline(src), isPlaced(t)
	if s, ok := doctest(m, t); ok {
		return []site{s}
	}
	try := func(classes []string) bool {
		s, ok := (&finder{p: p}).find(m, classes, t.Name)
		if !ok && len(t.Suite) > 0 {
			s, ok = (&finder{p: p, generated: true}).find(m, classes, t.Name)
		}
		if ok {
			found = append(found, s.declared(p, m, classes, t))
		}
		return ok
	}
	atTop := len(t.Suite) == 0 && len(m.named(nil, t.Name)) > 0
	if (ran || atTop) && try(t.Suite) && ran {
		return found
	}
	for _, d := range m.definitions {
		if d.mayHold(t) {
			try(d.path())
		}
	}
	if s, ok := generator(m, t); ok && len(found) == 0 {
		classes := t.Suite
		if len(classes) == 0 {
			classes = s.def.classes
		}
		found = append(found, s.declared(p, m, classes, t))
	}
	return found
}

// mayHold reports whether d is a class of tests whose path ends as a test's does.
func (d *definition) mayHold(t flake.Test) bool {
	classes := d.path()
	endsAlike := slices.Equal(classes[max(0, len(classes)-len(t.Suite)):], t.Suite)
	atTop := t.Resolved && len(t.Suite) == 0
	return d.isClass && endsAlike && !atTop && d.collected()
}

// declared fills in the Decl of the test that module m runs under those classes.
func (s site) declared(p kit.Project, m *module, classes []string, t flake.Test) site {
	s.Span, s.Body, s.Test = s.def.span, s.def.body, s.test(p, m, classes, t)
	switch {
	case s.Shared != "":
	case len(s.named(s.def.classes, s.def.name)) > 1:
		s.Shared = kit.Repeated
	case t.Params != "" && t.Runner != pytestName:
		s.Shared = kit.OneCase
	case slices.ContainsFunc(s.definitions, s.isHeir):
		s.Shared = kit.Inherited
	}
	return s
}

// isHeir reports whether d is a class that inherits the test.
func (s site) isHeir(d *definition) bool {
	derived := s.def.owner != nil && d.isClass && slices.Contains(d.bases(), s.def.owner.name)
	return derived && len(s.named(d.path(), s.def.name)) == 0
}

func (s site) test(p kit.Project, m *module, classes []string, t flake.Test) flake.Test {
	hit := flake.Test{Runner: t.Runner, Suite: classes, Name: t.Name, Params: t.Params}
	inherited := s.Shared == kit.Inherited
	if s.module == m && !inherited {
		hit.Line = m.Line(s.def.at)
	} else if own := m.named(classes[:max(0, len(classes)-1)], path.Base(path.Join(classes...))); len(own) > 0 {
		hit.Line = m.Line(own[0].at)
	}
	switch t.Runner {
	case noseName:
		if hit.Package = cmp.Or(t.Package, path.Base(strings.TrimSuffix(m.Path, ".py"))); s.module != m && !inherited {
			hit.File, hit.Line, hit.Target = s.Path, s.Line(s.def.at), m.Path
		}
	case unittestName:
		hit.Package = importName(p, m.Path)
		// unittest runs only the methods of a TestCase.
		inPlainClass := s.Shared == "" && s.def.owner != nil && len(s.def.owner.bases()) == 0
		if len(classes) == 0 || inPlainClass {
			hit.Runner = pytestName
		}
	}
	return hit
}

// plainTests leaves out the tests whose names are made at run time.
func plainTests(p kit.Project, src *kit.Source, t flake.Test) (found []site) {
	m := outline(src)
	for _, d := range list.Filter(m.definitions, m.isPlainTest) {
		s := site{module: m, def: d}
		if s.Test = s.test(p, m, d.classes, flake.Test{Runner: t.Runner, Name: d.name}); s.Test.Runner == t.Runner {
			found = append(found, s)
		}
	}
	return found
}

// isPlainTest is true of a function that runs as a test under its own name.
func (m *module) isPlainTest(d *definition) bool {
	collected := !d.isClass && isTestName(d.name) && (d.owner == nil || d.owner.collected())
	return collected && !m.renamed(d) && !m.decorated(d, fixtureDecorator())
}

// renamed reports whether a decorator makes tests with longer names of a function.
func (m *module) renamed(d *definition) bool {
	return m.decorated(d, expanding()) && !strings.Contains(m.Code[d.span.From:d.at], "mark.parametrize")
}

var fixtureDecorator = kit.Lazy(`^@(?:\w+\.)*fixture\b`)
