package python

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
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

var testFiles = &kit.FileSet{Holds: kit.Own(mayHoldTests)}

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	t = qualified(t)
	if !identifier().MatchString(t.Name) || strings.ContainsAny(t.Name, " /") {
		return nil, nil
	}
	if t.File == "" && t.Package == "" && !t.Resolved {
		return search(p, t)
	}
	files, err := homes(p, t)
	if err != nil {
		return nil, err
	}
	var found []flake.Test
	for _, file := range files {
		src, err := p.Open(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return found, err
		} else if err == nil {
			f := finder{p: p}
			if found = append(found, f.offered(outline(src), t, true)...); len(found) == 0 && f.err != nil {
				return nil, f.err
			}
		}
	}
	return found, nil
}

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
	return p.Find(t, kit.Search{Among: testFiles, Needle: needle, In: func(src *kit.Source) []flake.Test {
		f := finder{p: p}
		return f.offered(outline(src), t, false)
	}})
}

// offered returns the tests of a module that t could mean. Imports count only in a module known to have run it.
func (f *finder) offered(m *module, t flake.Test, ran bool) []flake.Test {
	var found []flake.Test
	try := func(classes []string) bool {
		f.hops = 0
		s, ok := f.find(m, classes, t.Name)
		if ok {
			found = append(found, located(f.p, m, s, classes, t))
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
		found = append(found, located(f.p, m, s, classes, t))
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

// located describes the test that module m runs, whose code is at s.
func located(p kit.Project, m *module, s site, classes []string, t flake.Test) flake.Test {
	hit := flake.Test{Runner: t.Runner, File: m.Path, Suite: classes, Name: t.Name, Params: t.Params, Resolved: true}
	if s.module == m && !s.inherited {
		hit.Line = m.Line(s.def.at)
	} else if own := m.named(classes[:max(0, len(classes)-1)], path.Base(path.Join(classes...))); len(own) > 0 {
		hit.Line = m.Line(own[0].at)
	}
	switch t.Runner {
	case noseName:
		if hit.Package = cmp.Or(t.Package, path.Base(strings.TrimSuffix(m.Path, ".py"))); s.module != m && !s.inherited {
			hit.File, hit.Line, hit.Target = s.Path, s.Line(s.def.at), m.Path
		}
	case unittestName:
		hit.Package = importName(p, m.Path)
		// unittest runs only the methods of a TestCase.
		inPlainClass := !s.inherited && !s.generated && s.def.owner != nil && len(s.def.owner.bases()) == 0
		if len(classes) == 0 || inPlainClass {
			hit.Runner = pytestName
		}
	}
	return hit
}

// list leaves out the tests whose names are made at run time.
func list(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return p.ListIn(kit.Is(t.File), func(src *kit.Source) []flake.Test {
		m := outline(src)
		tests := kit.Map(kit.Filter(m.definitions, m.isPlainTest), func(d *definition) flake.Test {
			return located(p, m, site{module: m, def: d}, d.classes, flake.Test{Runner: t.Runner, Name: d.name})
		})
		return kit.Filter(tests, func(test flake.Test) bool { return test.Runner == t.Runner })
	})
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
