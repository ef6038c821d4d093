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
	files, _ := p.Files(kit.Own(func(file string) bool { return strings.HasSuffix(file, suffix) || file == suffix[1:] }))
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
