package jvm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	skipAnnotations = []string{"Disabled", "Ignore", "AwaitsFix", "BadApple"}
	notEnabled      = kit.Lazy(`\benabled\s*=\s*(false)`)
)

// setAside starts the name of a JUnit 3 test that is quarantined, in the place of "test".
const setAside = "flakyTest"

// quarantine annotates a method that is the test's alone, and otherwise writes a guard. A method that is named
// by its abstract class is meant wherever it runs.
func quarantine(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	m, err := outline.Only(p, t)
	if err != nil {
		return nil, err
	}
	g := guard{m, inheritance{m, m}, cmp.Or(m.Test.Params, t.Params), note, lineWidth(p, m.Path)}
	if m.heritage == nil && m.framework() == junit3 {
		// It may override a test that has an annotation. If not, a rename would let the method above it run.
		if from, ok := inherited(p, class{m.Source, kit.Last(m.classes)}, m.name); ok {
			m.heritage = &from
		}
	}
	switch {
	case m.heritage != nil:
		g.inheritance = *m.heritage
		return g.write()
	case g.params != "" && m.abstract():
		return nil, kit.Refusal("the case is named by an abstract class; give the class that runs it")
	case g.params != "", !m.abstract() && m.extended(p):
		return g.write()
	case m.framework() == junit3:
		return rename(m, m.Quarantine(note).Within(g.width))
	}
	return skipMethod(p, m, note, g.width)
}

func skipMethod(p kit.Project, m method, note kit.Note, width int) ([]kit.Change, error) {
	edit, with, at := m.Quarantine(note).Within(width), m.framework(), m.From
	// ktlint allows no comment straight after a KDoc.
	if len(m.annotations) > 0 && isKotlin(m.Source) && strings.HasSuffix(strings.TrimSpace(m.Text[:at]), "*/") {
		if next := m.SkipSpace(kit.Last(m.annotations).To); startsLine(m.Source, next) {
			at = next
		}
	}
	text := "@" + nameFor(p, m.Source, edit, string(with))
	switch room := width - kit.Columns(m.Indent(at)+text+`("")`); {
	case with == randomized:
		text += `(bugUrl = "` + note.URL() + `")`
	// The mark spells out an edit within a line, so the reason is left to it.
	case with != kotlinTest && startsLine(m.Source, at):
		text += `("` + note.Within(room) + `")`
	}
	return annotate(m.Source, edit, at, text)
}

// rename takes a test from JUnit 3, which has no skip and runs whatever is called test-something.
func rename(m method, edit *kit.Edit) ([]kit.Change, error) {
	siblings := list.Filter(testMethods(m.Source), func(o method) bool {
		return kit.Last(o.classes) == kit.Last(m.classes) && strings.HasPrefix(m.Code[o.at:], "test")
	})
	_, overrides := m.annotation("Override")
	switch uses := regexp.MustCompile(`\b`+regexp.QuoteMeta(m.name)+`\b`).FindAllStringIndex(m.Bare, 2); {
	case !strings.HasPrefix(m.Code[m.at:], "test"), overrides, m.abstract(), len(uses) > 1:
		return nil, kit.Refusal("JUnit 3 has no skip, and the test cannot be renamed since other code may use its name")
	case len(siblings) == 1:
		return nil, kit.Refusal("JUnit 3 has no skip, and fails a class that is left with no test")
	}
	return edit.Replace(kit.Span{From: m.at, To: m.at + len("test")}, setAside).Changes()
}

func startsLine(src *kit.Source, at int) bool { return at == src.LineStart(at)+len(src.Indent(at)) }

// annotate puts an annotation before the declaration at an offset.
func annotate(src *kit.Source, edit *kit.Edit, at int, text string) ([]kit.Change, error) {
	if startsLine(src, at) {
		return edit.Above(at, text).Changes()
	}
	return edit.Inline(at, text+" ").Changes()
}

func marks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	m, err := outline.Only(p, t)
	if err != nil {
		return nil, err
	}
	src, declared := m.Source, m
	if m.heritage != nil {
		declared = m.heritage.origin
	}
	// A person's skip of an inherited method is not this class's to undo.
	found := slices.Concat(guardMarks(m, t), declared.MarksFor(declared.Span, ""),
		theirSkips(declared.Source, declared.declaration, m.heritage == nil), theirSeeds(src, m.declaration))
	for _, class := range m.classes {
		d := classDeclaration(src, class)
		found = append(found, theirSkips(src, d, false)...)
		for _, mark := range slices.Concat(src.Marks(kit.Span{From: d.from, To: class.Body.From}), theirSeeds(src, d)) {
			if mark.SuiteWide = true; mark.Remedy == flake.Pin {
				found = append(found, mark)
			}
		}
	}
	pins, err := orderPins(p, t)
	return append(m.Vouch(t, found), pins...), err
}

// theirSkips finds people's skips. Undoing a class's would start its other tests too.
func theirSkips(src *kit.Source, d declaration, undoable bool) []kit.Mark {
	var found []kit.Mark
	for _, a := range d.annotations {
		undo := []kit.Splice{src.Cut(a.Span)}
		if m, ok := a.Match(notEnabled(), src.Code); ok && a.name == "Test" {
			undo[0] = kit.Splice{Span: m.Group(1), Text: "true"}
		} else if !slices.Contains(skipAnnotations, a.name) {
			continue
		}
		if !undoable {
			undo = nil
		}
		found = append(found, src.TheirSkip(a.Span, undo...)...)
	}
	return found
}
