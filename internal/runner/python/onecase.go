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

// fixtureFile is where a fixture reaches the test: the module that runs it, or for a doctest a conftest.py.
func (s site) fixtureFile(p kit.Project, t flake.Test) string {
	if s.Shared != isDoctest {
		return t.File
	}
	conftest, _ := p.Nearest(t.File, "conftest.py")
	return cmp.Or(conftest, path.Join(projectDir(p, t.File), "conftest.py"))
}

// fixtureName says which test a fixture skips, and which of its cases if not all.
func fixtureName(t flake.Test) string {
	name := "_quarantine_" + kit.Digest(dottedTitles(t))
	if t.Params != "" {
		name += "_" + kit.Digest(t.Params)
	}
	return name
}

// skipByFixture needs no change to the test's code, wherever that is, and acts before the test's own fixtures do.
func skipByFixture(p kit.Project, s site, t flake.Test, note kit.Note) ([]kit.Change, error) {
	src, err := p.OpenOrNew(s.fixtureFile(p, t))
	if err != nil {
		return nil, err
	}
	m, edit, look, unit := outline(src), src.Quarantine(note), styleOf(p, src), src.IndentUnit()
	at := len(src.Text)
	if home := m.named(nil, kit.Titles(t)[0]); len(home) > 0 && src.Indent(home[0].at) == "" {
		at = src.AboveComments(home[0].span.From)
	}
	pytest, signature := m.use(p, edit, "pytest", at), "(request):"
	if strings.Contains(src.Code, "->") {
		signature = "(request: " + pytest + ".FixtureRequest) -> None:"
	}
	body := append(look.assign(unit, unit, "flaky_id", ".py::"+nodeIn("", t)),
		"if "+look.code(nodeCondition(src, t))+":", unit+look.skip(unit+unit, pytest+".skip(", note))
	lines := slices.Concat(
		[]string{"@" + pytest + ".fixture(autouse=True)", "def " + fixtureName(t) + signature},
		list.Map(body, func(line string) string { return unit + line }),
	)
	if at == len(src.Text) {
		return edit.Insert(at, "", append([]string{"", ""}, lines...)...).Changes()
	}
	return edit.Insert(at, "", append(lines, "", "")...).Changes()
}

// nodeCondition is true while the test runs. pytest-xdist may put "@" and a group after its id.
func nodeCondition(src *kit.Source, t flake.Test) string {
	switch grouped := strings.Contains(src.Code, "xdist_group"); {
	case t.Params != "" && grouped:
		return `f"{flaky_id}@" in f"{request.node.nodeid}@"`
	case t.Params != "":
		return "request.node.nodeid.endswith(flaky_id)"
	case grouped:
		return `request.node.nodeid.split("[")[0].split("@")[0].endswith(flaky_id)`
	}
	return `request.node.nodeid.split("[")[0].endswith(flaky_id)`
}

// fixtureMarks finds the fixtures that skip a test or, if it is named without a case, any case of it.
func (s site) fixtureMarks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	src, err := p.OpenOrNew(s.fixtureFile(p, t))
	if err != nil {
		return nil, err
	}
	own := fixtureName(t)
	t.Params = ""
	return src.MarksWhere(src.Whole(), func(code kit.Span) bool {
		return kit.Contains(code.Of(src.Code), own, fixtureName(t)+"(")
	}), nil
}

// guardKey tells apart the tests whose guards are in one method.
func (s site) guardKey(t flake.Test) string {
	if s.Path == t.File {
		return dottedTitles(t)
	}
	return t.File + ":" + dottedTitles(t)
}

// skipByGuard starts a shared method with a skip of the one test. Anything set on a class would reach its heirs.
func skipByGuard(p kit.Project, s site, t flake.Test, note kit.Note) ([]kit.Change, error) {
	if t.Params != "" {
		s.Shared = kit.OneCase
	}
	if !s.takesGuard(t) {
		s.Shared = cmp.Or(s.Shared, kit.Inherited)
		return nil, kit.Unshared(s)
	}
	edit, look, unit := s.Quarantine(note).For(s.guardKey(t)), styleOf(p, s.Source), s.IndentUnit()
	indent, id := s.Indent(s.def.at)+unit, "."+dottedTitles(t)
	self := identifier().FindString(s.def.arguments)
	running, skip := "{"+self+".id()}", self+".skipTest("
	var lines []string
	if t.Runner == noseName && s.Shared != kit.Generated {
		// nose also runs classes that are no TestCase.
		lines, id = []string{"runs = type(" + self + ")"}, "."+kit.Last(t.Suite)
		running, skip = "{runs.__module__}.{runs.__name__}", "raise "+s.use(p, edit, "unittest", s.def.at)+".SkipTest("
	}
	condition := `f".` + running + `".endswith(flaky_id)`
	switch home := outlineOf(p, t.File); {
	case len(home.named(nil, kit.Titles(t)[0])) == 0: // A class that is made at run time may claim any module.
	case s.Path == t.File && len(lines) == 0:
		condition = self + ".id() == __name__ + flaky_id"
	default:
		id = "." + distinctModule(p, t) + id
	}
	lines = append(append(look.assign(indent, unit, "flaky_id", id), lines...),
		"if "+look.code(condition)+":", unit+look.skip(indent+unit, skip, note))
	return s.begin(edit, lines...)
}

// takesGuard reports whether the test's code is one method, with a self to ask and a body to ask it in.
func (s site) takesGuard(t flake.Test) bool {
	isMethod := s.def.owner != nil && identifier().MatchString(s.def.arguments) && !s.decorated(s.def, unbound())
	return isMethod && t.Params == "" && len(s.named(s.def.classes, s.def.name)) == 1 && len(s.statements(s.def)) > 0
}

var unbound = kit.Lazy(`^@(?:static|class)method\b`)

// distinctModule is as little of a module's name as tells it from the others, since how much of it a run
// shows depends on where discovery starts.
func distinctModule(p kit.Project, t flake.Test) string {
	parts := strings.Split(fileModule(strings.TrimSuffix(t.File, "/__init__.py")), ".")
	isRival := func(file string) bool { return file != t.File && p.Contains(file, "class "+t.Suite[0]) }
	from := len(parts) - 1
	for from > 0 && slices.ContainsFunc(moduleFiles(p, strings.Join(parts[from:], ".")), isRival) {
		from--
	}
	return strings.Join(parts[from:], ".")
}
