package ruby

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// cleansUp matches code that would run after a skip, without what the test was to set up for it.
var cleansUp = kit.Lazy(`(?m)^[ \t]*ensure\b`)

func quarantineMethod(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	own := func(m method, t flake.Test, note kit.Note) ([]kit.Change, error) {
		oneLine := m.Body == 0 || m.SkipSpace(m.Body) < m.NextLine(m.Body)
		if oneLine || cleansUp().MatchString(m.Of(m.Code)) || m.hasHeirsElsewhere(p) {
			return skipAfterSetup(p, m, t, note)
		}
		look := styleOf(p, m.Source)
		skip := "skip " + look.message(m.Indent(m.From)+m.IndentUnit()+"skip ", note)
		return m.Quarantine(note).Within(min(look.width, guardWidth)).FirstStatement(m.Body, skip).Changes()
	}
	return minitests.Quarantine(own, skipAfterSetup)(p, t, note)
}

// guardName is what a test is known by as it runs. A spec's counter is in it only to tell namesakes apart.
func (m method) guardName(t flake.Test) string {
	if m.hasNamesakes() && !strings.HasPrefix(t.Name, anyNumber) {
		return t.Name
	}
	return unnumbered(t.Name)
}

func (m method) hasNamesakes() bool {
	isTwin := func(o method) bool { return o.node != m.node && o.parent == m.parent && o.plain == m.plain }
	return m.looped && !strings.Contains(m.plain, kit.Wild) || slices.ContainsFunc(m.methods(), isTwin)
}

// skipAfterSetup skips one test by its class and name, wherever it is defined. Its teardown runs, so its setup must.
func skipAfterSetup(p kit.Project, m method, t flake.Test, note kit.Note) ([]kit.Change, error) {
	class, name := strings.Join(t.Suite, "::"), m.guardName(t)
	if class == "" || !strings.HasPrefix(t.Name, "test_") || strings.Contains(class+name, kit.Wild) {
		return nil, kit.Refusal("the test is generated or shared, so name it as minitest does, as Class#test_name")
	}
	look, running, condition := styleOf(p, m.Source), "name", "running == flaky"
	key := class + "#" + name
	flaky := key
	if name != t.Name {
		running = `name.sub(/\Atest_\d+_/, ` + look.quoted("") + ")"
	}
	id := `"#{self.class.name}##{title}"`
	if m.describesInModule() {
		id, flaky, condition = `"::`+id[1:], "::"+key, "running.end_with?(flaky)"
	}
	return appendGuard(m.file, look, key, note, slices.Concat(
		[]string{"Minitest::Test.prepend(", "\tModule.new do", "\t\tdef after_setup", "\t\t\tsuper"},
		look.assign("\t\t\t", "flaky", flaky),
		[]string{
			"\t\t\ttitle = " + running, "\t\t\trunning = " + id,
			"\t\t\tskip " + look.message("\t\t\tskip  if "+condition, note) + " if " + condition,
			"\t\tend", "\tend", ")",
		},
	))
}

// describesInModule is true where a described constant may have a longer name than the source shows.
func (m method) describesInModule() bool {
	lineage := m.lineage()
	return lineage[0].keyword == "module" && slices.ContainsFunc(lineage, func(n *node) bool {
		_, isConstant, _ := m.file.title(n, n.args.From)
		return n.isGroup() && isConstant
	})
}

func methodMarks(p kit.Project, m method, t flake.Test) ([]kit.Mark, error) {
	_, shared := minitests.Editable(p, t)
	marks := m.MarksFor(m.Whole(), strings.Join(t.Suite, "::")+"#"+m.guardName(t))
	for _, mark := range m.bodyMarks(m.node) {
		if shared != nil && !mark.Ours {
			mark.Undo = nil
		}
		marks = append(marks, mark)
	}
	setUp, err := setUpMarks(p, t)
	return append(marks, setUp...), err
}
