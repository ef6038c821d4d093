package jvm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	skipAnnotations = []string{"Disabled", "Ignore", "AwaitsFix", "BadApple"}
	notEnabled      = kit.Lazy(`\benabled\s*=\s*(false)`)
	// The base classes that bring in randomizedtesting, and with it Lucene's own skip.
	randomizedBase = kit.Lazy(`\bextends\s+(?:ES|OpenSearch|Lucene|Solr)\w*TestCase\w*`)
)

func quarantine(m method, _ flake.Test, note kit.Note) ([]kit.Change, error) {
	class, arguments := skipAnnotation(m.Source, m), "("+note.Quoted()+")"
	switch class {
	case "":
		return nil, kit.Refusal("the test has no @Test, so it is run in JUnit 3's way, which has no skip mark")
	case "AwaitsFix":
		arguments = `(bugUrl = "` + note.URL() + `")`
	case "kotlin.test.Ignore":
		arguments = ""
	}
	return annotate(m.Source, m.Quarantine(note), m.From, class, arguments)
}

// skipAnnotation returns the annotation that skips a method in its framework, or "".
func skipAnnotation(src *kit.Source, m method) string {
	from := importOf(src, "Test")
	a, annotated := m.annotation(testAnnotations...)
	written, _, _ := strings.Cut(cmp.Or(strings.Fields(a.Of(src.Code))...), "(")
	if annotated && strings.Contains(written, ".") {
		from = written[1:]
	}
	uses := func(framework string) bool {
		return strings.HasPrefix(from, framework) || from == "" && strings.Contains(src.Code, "import "+framework)
	}
	switch {
	case annotated && a.name != "Test" && a.name != "Theory", uses("org.junit.jupiter.") && len(m.annotations) > 0:
		return "org.junit.jupiter.api.Disabled"
	case uses("org.testng."):
		return "org.testng.annotations.Ignore"
	case uses("kotlin.test."):
		return "kotlin.test.Ignore"
	case uses("spock."), strings.ContainsAny(src.Bare[m.at:m.at+1], `"'`):
		return "spock.lang.Ignore"
	case randomizedBase().MatchString(src.Code):
		return "AwaitsFix"
	case annotated:
		return "org.junit.Ignore"
	}
	return ""
}

// annotate puts an annotation before the declaration at an offset, and imports it if need be.
func annotate(src *kit.Source, edit *kit.Edit, at int, class, arguments string) ([]kit.Change, error) {
	dot := strings.LastIndexByte(class, '.')
	name := class[dot+1:]
	switch imported := importOf(src, name); {
	case dot < 0, imported == class, imported == "" && strings.Contains(src.Code, "import "+class[:dot]+".*"):
	case imported != "":
		name = class
	default:
		statement := "import " + class
		if path.Ext(src.Path) == ".java" {
			statement += ";"
		}
		edit.Import(importPlace(src, class), name, statement)
	}
	if at == src.LineStart(at)+len(src.Indent(at)) {
		return edit.Above(at, "@"+name+arguments).Changes()
	}
	// The mark spells out an edit within a line, so the reason is left to it.
	if !strings.HasPrefix(arguments, `("Flaky`) {
		name += arguments
	}
	return edit.Inline(at, "@"+name+" ").Changes()
}

// importPlace returns where an import keeps the others in order.
func importPlace(src *kit.Source, class string) int {
	place, closest := 0, -1
	if m, ok := src.Whole().Match(packageLine(), src.Code); ok {
		place = src.NextLine(m.To)
	}
	for _, m := range kit.Matches(importLine(), src.Code) {
		other, shared := m.Text(2), 0
		for shared < min(len(other), len(class)) && other[shared] == class[shared] {
			shared++
		}
		switch {
		case m.Text(1) != "":
		case other < class && shared >= closest:
			place, closest = src.NextLine(m.To), shared
		case shared > closest:
			place, closest = src.LineStart(m.Group(2).From), shared
		}
	}
	return place
}

func marks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	m, err := outline.Only(p, t)
	if err != nil {
		return nil, err
	}
	src := m.Source
	found := slices.Concat(m.Marks(m.Span), theirSkips(src, m.declaration, true), theirSeeds(src, m.declaration))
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
	return append(found, pins...), err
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
