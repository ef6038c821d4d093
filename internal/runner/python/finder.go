package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxHops is how many imports and base classes are followed to a definition.
const maxHops = 40

// expanding matches the decorators that make several tests of one, each with a longer name.
var expanding = kit.Lazy(`(?i)parameteri[sz]e|@(?:\w+\.)*(?:parametrize|data|file_data|idata|dtypes|ops|` +
	`named_parameters|parameters)\b`)

// site is where a test's code is.
type site struct {
	*module
	kit.Decl
	def *definition
}

// finder follows a name through base classes and imports.
type finder struct {
	p    kit.Project
	hops int
	// generated has it look for the method of which a decorator makes the test.
	generated bool
	// classes counts those that it has been through. metTestCase is true if one derives from a library's TestCase.
	classes     int
	metTestCase bool
}

// find returns the code of the test that a module offers under those classes.
func (f *finder) find(m *module, classes []string, name string) (site, bool) {
	if f.hops++; f.hops > maxHops {
		return site{}, false
	}
	if d := kit.Last(m.named(classes, name)); d != nil {
		return site{module: m, def: d}, !d.isClass
	}
	if d := m.expandedTo(classes, name); d != nil && f.generated {
		return site{module: m, def: d, Decl: kit.Decl{Shared: kit.Generated}}, true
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
	f.classes++
	return f.inherited(m, kit.Last(found), name)
}

func (f *finder) inherited(m *module, class *definition, name string) (site, bool) {
	for _, base := range class.bases() {
		before := f.classes
		if s, ok := f.inBase(m, base, name); ok {
			s.Shared = cmp.Or(s.Shared, kit.Inherited)
			return s, true
		}
		f.metTestCase = f.metTestCase || f.classes == before && f.hops <= maxHops && strings.HasSuffix(base, "TestCase")
	}
	return site{}, false
}

// inBase is find for a base class as it is written, which may be "module.Class".
func (f *finder) inBase(m *module, base, name string) (site, bool) {
	parts := strings.Split(base, ".")
	if len(parts) == 1 || len(m.named(nil, parts[0])) > 0 || isClassName(parts[0]) {
		return f.find(m, parts, name)
	}
	inModule := func(other *module, _ string) (site, bool) { return f.find(other, parts[len(parts)-1:], name) }
	if len(parts) > 2 {
		if file := moduleIn(f.p, m.Path, strings.Join(parts[:len(parts)-1], ".")); file != "" {
			return inModule(outlineOf(f.p, file), "")
		}
	}
	return f.imported(m, parts[0], inModule)
}

// imported tries each of the repository's modules that could have brought a name in. The last import wins.
func (f *finder) imported(m *module, name string, try func(other *module, as string) (site, bool)) (site, bool) {
	for _, b := range slices.Backward(m.bindings()) {
		if b.as != name && b.name != "*" {
			continue
		}
		file := b.file(f.p, m.Path)
		if file == "" || file == m.Path {
			continue
		}
		src, ok := f.p.Follow(file)
		if !ok {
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
	asPackage := strings.TrimSuffix(suffix, ".py") + "/__init__.py"
	files, _ := p.Files(kit.Own(func(file string) bool { return kit.HasSuffix("/"+file, suffix, asPackage) }))
	return files
}

// moduleIn returns the file of a module that another imports, taking the nearest of namesakes.
func moduleIn(p kit.Project, importer, name string) string {
	files := moduleFiles(p, name)
	for dir := range kit.Upwards(importer) {
		if file, ok := kit.First(files, func(f string) bool { return dir == "." || strings.HasPrefix(f, dir+"/") }); ok {
			return file
		}
	}
	return ""
}

// file returns the repository's module that an import in another brings in, or brings a name from.
func (b binding) file(p kit.Project, importer string) string {
	below := strings.TrimLeft(b.from, ".")
	dots := len(b.from) - len(below)
	if dots == 0 {
		return cmp.Or(moduleIn(p, importer, b.from+"."+b.name), moduleIn(p, importer, b.from))
	}
	from := path.Join(importer, strings.Repeat("../", dots), strings.ReplaceAll(below, ".", "/"))
	whole := path.Join(from, b.name)
	file, _ := kit.First([]string{
		whole + ".py", path.Join(whole, "__init__.py"), path.Join(from, "__init__.py"), from + ".py",
	}, p.Has)
	return file
}

// expandedTo returns the method of a class whose decorator lengthens its name to this one, or nil.
func (m *module) expandedTo(classes []string, name string) (best *definition) {
	for _, d := range m.definitions {
		fits := strings.HasPrefix(name, d.name+"_") && !d.isClass && slices.Equal(d.classes, classes)
		if fits && m.renamed(d) && (best == nil || len(d.name) > len(best.name)) {
			best = d
		}
	}
	return best
}

// generator finds the def that a decorator or a template turned into this test,
// as parameterized, ddt and PyTorch do by adding to the names.
func generator(m *module, t flake.Test) (site, bool) {
	var best *definition
	for _, d := range m.definitions {
		inClass := len(t.Suite) > 0
		if d.isClass || inClass && (d.owner == nil || !strings.HasPrefix(kit.Last(t.Suite), d.owner.name)) {
			continue
		}
		copied := inClass && len(m.named(d.owner.classes, kit.Last(t.Suite))) == 0
		lengthened := strings.HasPrefix(t.Name, d.name+"_") && (copied || m.decorated(d, expanding()))
		fits := lengthened || copied && d.name == t.Name
		if fits && (best == nil || len(d.name) > len(best.name)) {
			best = d
		}
	}
	return site{module: m, Decl: kit.Decl{Shared: kit.Generated}, def: best}, best != nil
}
