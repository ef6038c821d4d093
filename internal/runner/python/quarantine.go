package python

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// repetition matches the ids that pytest-repeat and pytest-flakefinder give to the rounds of a plain test.
var repetition = kit.Lazy(`^\d+(?:-\d+)?$`)

// decoratorPlace is outermost, where no other can hide a decorator, except one that makes tests of what it wraps.
func (s site) decoratorPlace() int {
	if s.renamed(s.def) || strings.Contains(s.Code[s.From:s.def.at], "@staticmethod") {
		return s.def.at
	}
	return s.From
}

func (s site) decorate(edit *kit.Edit, line string) *kit.Edit {
	return edit.Above(s.decoratorPlace(), line)
}

// begin puts statements first in the test's body, below its docstring.
func (s site) begin(edit *kit.Edit, lines ...string) ([]kit.Change, error) {
	statements := s.statements(s.def)
	if len(statements) == 0 {
		return nil, kit.Refusal("the body of " + s.def.name + " has no line of its own to put a statement above")
	}
	first := statements[0].From
	if s.definesAt(first) {
		lines = append(slices.Clone(lines), "")
	}
	return edit.Insert(s.AboveComments(first), s.Indent(first), lines...).Changes()
}

func quarantine(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	own := func(s site, t flake.Test, note kit.Note) ([]kit.Change, error) {
		if s.Path != t.File && t.Runner == pytestName || s.isOneCase(p, t) || s.hasHeirsElsewhere(p) {
			return quarantineCase(p, s, t, note)
		}
		edit, look := s.Quarantine(note), styleOf(p, s.Source)
		module, call := "unittest", ".skip("
		if needsPytest(p, t) {
			module, call = "pytest", ".mark.skip(reason="
		}
		call = "@" + s.use(p, edit, module, s.def.at) + call
		return s.decorate(edit, look.skip(s.Indent(s.def.at), call, note)).Changes()
	}
	return tests.Quarantine(own, quarantineCase)(p, t, note)
}

// isOneCase is false of a round of a test that nothing parametrises, which only a run with a repeating plugin has.
func (s site) isOneCase(p kit.Project, t flake.Test) bool {
	arguments := strings.TrimSpace(s.def.arguments)
	if arguments != "" && arguments != "self" || !repetition().MatchString(t.Params) {
		return t.Params != ""
	}
	conftest, _ := p.Nearest(s.Path, "conftest.py")
	return kit.Contains(s.Code+p.Text(conftest), "params", "parametrize")
}

// hasHeirsElsewhere reports whether a class in another file may inherit the test.
func (s site) hasHeirsElsewhere(p kit.Project) bool {
	return s.def.owner != nil && p.MayHaveHeir(s.Source, s.def.owner.name, testFiles, func(src *kit.Source) bool {
		other := outline(src)
		return slices.ContainsFunc(other.definitions, func(d *definition) bool {
			if !d.isClass {
				return false
			}
			found, ok := (&finder{p: p}).find(other, d.path(), s.def.name)
			return ok && found.Path == s.Path && found.def.at == s.def.at
		})
	})
}

// quarantineCase skips one of the tests that share a definition, by its name as it runs.
func quarantineCase(p kit.Project, s site, t flake.Test, note kit.Note) ([]kit.Change, error) {
	switch {
	case s.Shared == kit.Repeated && t.Runner != pytestName, s.Shared == kit.OneCase:
		return nil, kit.Unshared(s)
	case s.Path == t.File && s.isMixin(t):
		return nil, kit.Refusal(kit.Last(t.Suite) + " only lends its tests to other classes; name the class that runs it")
	case needsPytest(p, t), t.Runner == pytestName && !s.takesGuard(t):
		return skipByFixture(p, s, t, note)
	}
	return skipByGuard(p, s, t, note)
}

// needsPytest is false of a TestCase in a file that does not import pytest, whose project may not depend on it.
func needsPytest(p kit.Project, t flake.Test) bool {
	home := outlineOf(p, t.File)
	isPytest := func(b binding) bool { return b.name == pytestName || b.from == pytestName }
	if t.Runner != pytestName || len(t.Suite) == 0 || len(home.named(nil, t.Suite[0])) == 0 ||
		slices.ContainsFunc(home.bindings(), isPytest) {
		return t.Runner == pytestName
	}
	f := finder{p: p}
	f.find(home, t.Suite, "") // No method has that name, so every ancestor is seen.
	return !f.metTestCase
}

// isMixin reports whether the test is named with a class that no runner collects.
func (s site) isMixin(t flake.Test) bool {
	if len(t.Suite) == 0 {
		return false
	}
	class := kit.Last(s.named(t.Suite[:len(t.Suite)-1], kit.Last(t.Suite)))
	if class == nil || t.Runner != unittestName && testMatch().MatchString(class.name) {
		return false
	}
	return s.isPlainClass(class)
}

// isPlainClass is true of a class whose ancestors are all in the file, so that TestCase is none of them.
func (m *module) isPlainClass(class *definition) bool {
	return !slices.ContainsFunc(class.bases(), func(base string) bool {
		parent := kit.Last(m.named(nil, base))
		return parent == nil || parent.at >= class.at || !m.isPlainClass(parent)
	})
}
