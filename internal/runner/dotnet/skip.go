package dotnet

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// xUnit's tests and rows, and NUnit's rows, take the reason as a named argument.
	skipArgument = kit.Lazy(`^(?:Skip|Ignore)\s*=`)
	ifArgument   = kit.Lazy(`^Skip(?:When|Unless)\s*=`)
	// What differs between a case as it is logged and as it is written.
	caseNoise   = kit.Lazy(`\w+: |[\s()]`)
	classPrefix = kit.Lazy(`(?:\b(?:public|internal|private|protected|sealed|static|abstract|partial)\s+)*$`)
)

func isXunit(name string) bool {
	return kit.HasSuffix(name, "Fact", "Theory")
}

func quarantine(m method, t flake.Test, note kit.Note) ([]kit.Change, error) {
	edit := m.Quarantine(note)
	if t.Params != "" {
		row, ok := m.row(t.Params)
		if !ok {
			return nil, kit.Refusal("the test is one case of " + t.Name + " that has no row of its own to skip; " +
				"name the method alone to skip them all")
		}
		argument := map[string]string{"InlineData": "Skip", "TestCase": "Ignore"}[row.name]
		return addArgument(edit, row, argument)
	}
	if a, ok := m.attribute(isXunit); ok {
		return addArgument(edit, a, "Skip")
	}
	first, _ := m.attribute(testAttribute().MatchString)
	// A file that writes its test attribute in full may have no using for it.
	prefix, _, _ := strings.Cut(first.Of(m.Code), first.name)
	if m.From != m.LineStart(m.From)+len(m.Indent(m.From)) {
		return edit.Inline(m.From, "["+prefix+`Ignore("Flaky")] `).Changes()
	}
	return edit.Above(m.From, "["+prefix+"Ignore("+note.Quoted()+")]").Changes()
}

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

// row returns the one attribute that holds a case's arguments.
func (m method) row(params string) (attribute, bool) {
	plain := func(text string) string { return strings.ToLower(caseNoise().ReplaceAllString(text, "")) }
	rows := slices.DeleteFunc(slices.Clone(m.attributes), func(a attribute) bool {
		values := list.Map(a.arguments, func(argument kit.Span) string { return argument.Of(m.Bare) })
		values = slices.DeleteFunc(values, skipArgument().MatchString)
		return !a.isRow() || plain(strings.Join(values, ",")) != plain(params)
	})
	if len(rows) != 1 {
		return attribute{}, false
	}
	return rows[0], true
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

func marks(_ kit.Project, m method, t flake.Test) ([]kit.Mark, error) {
	src := m.Source
	var found []kit.Mark
	if m.Body > 0 {
		found = src.Marks(m.Block())
	}
	row, _ := m.row(t.Params)
	for _, a := range m.attributes {
		// Another row's skip is another test's.
		if a.isRow() && a.Span != row.Span {
			continue
		}
		found = append(found, src.Marks(a.Span)...)
		if cut, ok := skipOf(src, a); ok && !src.Ours(cut.Span) {
			found = append(found, src.Theirs(flake.Quarantine, a.From, cut))
		}
	}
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
	if a.name == "Ignore" {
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
