package dotnet

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// usualWidth is CSharpier's. `dotnet format` sets none.
const usualWidth = 100

var (
	// xUnit's tests and rows, and NUnit's rows, take the reason as a named argument.
	skipArgument = kit.Lazy(`^(?:Skip|Ignore)\s*=`)
	ifArgument   = kit.Lazy(`^Skip(?:When|Unless)\s*=`)
	classPrefix  = kit.Lazy(`(?:\b(?:public|internal|private|protected|sealed|static|abstract|partial)\s+)*$`)
)

// quarantine uses an attribute where one covers just the test, and otherwise a guard. A method that is named by its
// abstract class is meant wherever it runs.
func quarantine(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	m, err := outline.Only(p, t)
	if err != nil {
		return nil, err
	}
	g := guard{method: m, inheritance: inheritance{m, m}, with: m.declaration().framework(p), params: t.Params, note: note}
	if m.heritage != nil {
		g.inheritance = *m.heritage
	}
	g.byClass = m.heritage != nil || m.Shared == "" && m.extended(p)
	row, hasRow := m.row(t.Params)
	switch {
	case g.byClass, t.Params != "" && !hasRow:
		return g.write(p)
	case hasRow:
		return addArgument(m.Quarantine(note), row, map[string]string{"InlineData": "Skip", "TestCase": "Ignore"}[row.name])
	case g.with == xunit:
		fact, _ := m.attribute(isFact)
		return addArgument(m.Quarantine(note), fact, "Skip")
	}
	first, _ := m.attribute(testAttribute().MatchString)
	skip := "[" + prefixOf(m, first) + "Ignore("
	if g.with == tunit {
		skip = "[" + prefixOf(m, first) + "Skip("
	}
	// The test's own attribute is sure to be compiled, which one under an #if before it is not.
	at := first.list.From
	if !startsLine(m.Source, at) {
		return m.Quarantine(note).Inline(at, skip+`"Flaky")] `).Changes()
	}
	return m.Quarantine(note).Above(at, skip+reason(note, m.Indent(at)+skip+")]")+")]").Changes()
}

// prefixOf returns the namespace of an attribute that is written in full, since its file may have no using for it.
func prefixOf(m method, a attribute) string {
	written, _, _ := strings.Cut(a.Of(m.Code), "(")
	return written[:strings.LastIndexByte(written, '.')+1]
}

// reason returns a note as a string that fits in the rest of a line.
func reason(note kit.Note, rest string) string {
	return `"` + note.Within(usualWidth-kit.Columns(rest+`""`)) + `"`
}

func startsLine(src *kit.Source, at int) bool { return at == src.LineStart(at)+len(src.Indent(at)) }

// addArgument keeps the reason short, since the mark above has the issue and spells the edit out.
func addArgument(edit *kit.Edit, a attribute, key string) ([]kit.Change, error) {
	text, at := key+` = "Flaky"`, a.closer
	switch {
	case a.closer < 0:
		text, at = "("+text+")", a.To
	case len(a.arguments) > 0:
		text, at = ", "+text, a.arguments[len(a.arguments)-1].To
	}
	return edit.Inline(at, text).Changes()
}

func modifiersOf(src *kit.Source, class kit.Block) string {
	const longest = 80
	return classPrefix().FindString(src.Code[max(0, class.Head.From-longest):class.Head.From])
}

func pin(p kit.Project, m method, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	line, patterned := p.PinLine(t, seed)
	if seeding, ok := p.VariableSeeding(t, seed.By); ok && !patterned {
		line = `System.Environment.SetEnvironmentVariable("` + seeding.By + `", "` + seed.Value + `");`
	} else if !patterned {
		return nil, kit.Refusal("dotnet test has no seed to pin; name a seed variable or pin pattern in the config, " +
			"or quarantine the test")
	}
	return m.Pin(seed, note).Body(m.Body, line).Changes()
}

func marks(p kit.Project, m method, t flake.Test) ([]kit.Mark, error) {
	found, own := guardMarks(p, m, t), m.declaration()
	src := own.Source
	if own.Body > 0 {
		found = append(found, src.MarksFor(own.Block(), "")...)
	}
	row, _ := own.row(t.Params)
	for _, a := range own.attributes {
		// Another row's skip is another test's.
		if a.isRow() && a.Span != row.Span {
			continue
		}
		found = append(found, src.MarksFor(a.Span, "")...)
		switch cut, ok := skipOf(src, a); {
		case !ok || src.Ours(cut.Span):
		case m.heritage != nil:
			// A person's skip of an inherited method is not this class's to undo.
			found = append(found, src.Theirs(flake.Quarantine, a.From))
		default:
			found = append(found, src.Theirs(flake.Quarantine, a.From, cut))
		}
	}
	src = m.Source
	for _, class := range m.classes {
		// Undoing a class's skip would start its other tests too.
		attributes, _ := attributesBefore(src, class.Head.From-len(modifiersOf(src, class)))
		for _, a := range attributes {
			if _, ok := skipOf(src, a); ok {
				found = append(found, src.Theirs(flake.Quarantine, a.From))
			}
		}
	}
	return found, nil
}

// skipOf returns the splice that takes an unconditional skip out of an attribute.
func skipOf(src *kit.Source, a attribute) (kit.Splice, bool) {
	if a.name == "Ignore" || a.name == "Skip" {
		siblings := src.Split(kit.Span{From: a.list.From + 1, To: a.list.To - 1}, ',')
		if len(siblings) == 1 {
			return src.Cut(a.list), true
		}
		return cutItem(siblings, slices.Index(siblings, a.Span)), true
	}
	is := func(match func(string) bool) int {
		return slices.IndexFunc(a.arguments, func(s kit.Span) bool { return match(s.Of(src.Code)) })
	}
	switch i := is(skipArgument().MatchString); {
	case i < 0 || is(ifArgument().MatchString) >= 0:
		return kit.Splice{}, false
	case len(a.arguments) == 1:
		return kit.Splice{Span: kit.Span{From: src.Enclosing(a.closer), To: a.closer + 1}}, true
	default:
		return cutItem(a.arguments, i), true
	}
}

// cutItem takes one of several items out of a list, with its comma.
func cutItem(items []kit.Span, i int) kit.Splice {
	if i == 0 {
		return kit.Splice{Span: kit.Span{From: items[0].From, To: items[1].From}}
	}
	return kit.Splice{Span: kit.Span{From: items[i-1].To, To: items[i].To}}
}
