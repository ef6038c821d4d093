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
	"github.com/flaketender/flaketender/internal/runner/script"
)

// maxHops is how many imports and base classes are followed to a definition.
const maxHops = 12

// expanding matches the decorators that make several tests of one, each with a longer name.
var expanding = kit.Lazy(`(?i)parameteri[sz]e|@(?:\w+\.)*(?:parametrize|data|file_data|idata|dtypes|ops|named_parameters|parameters)\b`)

// site is where a test's code is.
type site struct {
	*module
	def *definition
	// inherited and generated are true when def is also the code of other tests.
	inherited, generated bool
}

// finder follows a name through base classes and imports.
type finder struct {
	p    kit.Project
	hops int
	// err is the first failure to read, after which "not found" means nothing.
	err error
}

// find returns the code of the test that a module offers under those classes.
func (f *finder) find(m *module, classes []string, name string) (site, bool) {
	if f.hops++; f.hops > maxHops {
		return site{}, false
	}
	if found := m.named(classes, name); len(found) > 0 {
		return site{module: m, def: found[len(found)-1]}, !found[len(found)-1].isClass
	}
	if len(classes) == 0 {
		return f.imported(m, name, func(other *module, as string) (site, bool) { return f.find(other, nil, as) })
	}
	last := len(classes) - 1
	found := m.named(classes[:last], classes[last])
	if len(found) == 0 {
		return f.imported(m, classes[0], func(other *module, as string) (site, bool) {
			return f.find(other, append([]string{as}, classes[1:]...), name)
		})
	}
	for _, base := range found[len(found)-1].bases() {
		var s site
		var ok bool
		if owner, class, qualified := strings.Cut(base, "."); qualified && len(m.named(nil, owner)) == 0 {
			s, ok = f.imported(m, owner, func(other *module, _ string) (site, bool) { return f.find(other, []string{class}, name) })
		} else {
			s, ok = f.find(m, strings.Split(base, "."), name)
		}
		if ok {
			s.inherited = true
			return s, true
		}
	}
	return site{}, false
}

// imported tries each of the repository's modules that could have brought a name in. The last import wins.
func (f *finder) imported(m *module, name string, try func(other *module, as string) (site, bool)) (site, bool) {
	for _, b := range slices.Backward(m.bindings()) {
		if b.as != name && b.name != "*" {
			continue
		}
		file := moduleIn(f.p, m.Path, b.from+"."+b.name)
		if file == "" {
			file = moduleIn(f.p, m.Path, b.from)
		}
		if file == "" || file == m.Path {
			continue
		}
		src, err := f.p.Open(file)
		if err != nil {
			f.err = cmp.Or(f.err, err)
			continue
		}
		if b.name == "*" {
			b.name = name
		}
		if s, ok := try(outline(src), b.name); ok {
			return s, true
		}
	}
	return site{}, false
}

// moduleFiles returns the files that a dotted module could be.
func moduleFiles(p kit.Project, name string) []string {
	suffix := "/" + moduleFile(strings.Trim(name, "."))
	files, _ := p.Files(script.Own(func(file string) bool { return strings.HasSuffix(file, suffix) || file == suffix[1:] }))
	return files
}

// moduleIn returns the file of a module that another imports, taking the nearest of namesakes.
func moduleIn(p kit.Project, importer, name string) string {
	files := moduleFiles(p, name)
	for dir := path.Dir(importer); len(files) > 0; dir = path.Dir(dir) {
		if i := slices.IndexFunc(files, func(file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }); i >= 0 {
			return files[i]
		}
	}
	return ""
}

// generator finds the def that a decorator or a template turned into this test,
// as parameterized, ddt and PyTorch do by adding to the names.
func generator(m *module, t flake.Test) (site, bool) {
	var best *definition
	for _, d := range m.definitions {
		if d.isClass || d.owner != nil && len(t.Suite) > 0 && !strings.HasPrefix(t.Suite[len(t.Suite)-1], d.owner.name) ||
			d.owner == nil && len(t.Suite) > 0 {
			continue
		}
		copied := len(t.Suite) > 0 && len(m.named(d.owner.classes, t.Suite[len(t.Suite)-1])) == 0
		_, expands := m.decorator(d, expanding().FindStringSubmatch)
		if copied && d.name == t.Name || strings.HasPrefix(t.Name, d.name+"_") && (copied || expands != nil) {
			if best == nil || len(d.name) > len(best.name) {
				best = d
			}
		}
	}
	return site{module: m, def: best, generated: true}, best != nil
}

// siteOf finds a resolved test's code by its name.
func siteOf(p kit.Project, t flake.Test) (site, error) {
	src, err := p.Open(t.File)
	if err != nil {
		return site{}, err
	}
	m, f := outline(src), finder{p: p}
	s, ok := f.find(m, t.Suite, t.Name)
	if !ok {
		s, ok = generator(m, t)
	}
	if !ok {
		return s, cmp.Or(f.err, error(kit.Refusal(t.File+" does not define "+t.Name)))
	}
	return s, nil
}

// qualified moves a module that was taken for a class, as in "test_io.test_read", to where it belongs.
func qualified(t flake.Test) flake.Test {
	if t.File == "" && t.Package == "" && len(t.Suite) > 0 && !isClassName(t.Suite[0]) {
		t.Package, t.Suite = splitClasses(strings.Join(t.Suite, "."))
	}
	return t
}

func mayHoldTests(file string) bool {
	return isTestFile(file) || strings.HasSuffix(file, ".py") && (strings.Contains("/"+file, "/test/") || strings.Contains("/"+file, "/tests/"))
}

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	t = qualified(t)
	if !identifier().MatchString(t.Name) || strings.ContainsAny(t.Name, " /") {
		return nil, nil
	}
	files, err := p.Files(script.Own(kit.Named("*.py")))
	if err != nil {
		return nil, err
	}
	// The module that ran the test comes first, since the definition may be one that it imports.
	switch byModule := moduleFiles(p, t.Package); {
	case t.Resolved:
		files = kit.MatchPaths(files, cmp.Or(t.Target, t.File))
	case t.Package != "" && len(byModule) > 0:
		if files = kit.MatchPaths(byModule, cmp.Or(t.Target, t.File)); len(files) == 0 {
			files = byModule
		}
	case t.File != "" || t.Package != "":
		files = kit.MatchPaths(files, cmp.Or(t.File, moduleFile(t.Package)))
	default:
		return search(p, t)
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

// search looks for a test whose file is unknown.
func search(p kit.Project, t flake.Test) ([]flake.Test, error) {
	if !testMatch().MatchString(t.Name) {
		return nil, nil
	}
	needle := t.Name
	if len(t.Suite) > 0 {
		needle = "class " + t.Suite[len(t.Suite)-1][:min(len(t.Suite[len(t.Suite)-1]), len("TestX"))]
	}
	return p.Find(t, kit.Search{Match: script.Own(mayHoldTests), Needle: needle, In: func(src *kit.Source) []flake.Test {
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
	if (ran || len(t.Suite) == 0 && len(m.named(nil, t.Name)) > 0) && try(t.Suite) && ran {
		return found
	}
	for _, d := range m.definitions {
		if classes := d.path(); d.isClass && d.collected() && len(classes) >= len(t.Suite) &&
			slices.Equal(classes[len(classes)-len(t.Suite):], t.Suite) && (len(t.Suite) > 0 || !t.Resolved) {
			try(classes)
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
		if len(classes) == 0 || !s.inherited && !s.generated && s.def.owner != nil && len(s.def.owner.bases()) == 0 {
			hit.Runner = pytestName
		}
	}
	return hit
}

// list leaves out the tests whose names are made at run time.
func list(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return script.List(p, t, func(src *kit.Source) []flake.Test {
		var tests []flake.Test
		m := outline(src)
		for _, d := range m.definitions {
			if _, expands := m.decorator(d, expanding().FindStringSubmatch); d.isClass || !isTestName(d.name) ||
				d.owner != nil && !d.owner.collected() || expands != nil && !strings.Contains(m.Code[d.span.From:d.at], "mark.parametrize") {
				continue
			}
			if _, fixture := m.decorator(d, fixtureMark().FindStringSubmatch); fixture != nil {
				continue
			}
			if test := located(p, m, site{module: m, def: d}, d.classes, flake.Test{Runner: t.Runner, Name: d.name}); test.Runner == t.Runner {
				tests = append(tests, test)
			}
		}
		return tests
	})
}

var fixtureMark = kit.Lazy(`^@(?:\w+\.)*fixture\b`)
