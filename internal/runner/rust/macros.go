package rust

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	macroStart = kit.Lazy(`\bmacro_rules!\s*(\w+)\s*[{(]`)
	// madeTest is a test function whose name is one of the macro's arguments.
	madeTest   = kit.Lazy(`#\[\s*(?:\w+::)*test\b[^{;]*?\bfn\s+\$(\w+)`)
	anyTest    = kit.Lazy(`#\[\s*(?:\w+::)*test\b`)
	identifier = kit.Lazy(`\w+`)
)

// macro is a macro_rules of the file.
type macro struct {
	name string
	kit.Span
}

func macrosIn(src *kit.Source) []macro {
	return kit.Once(src, func(src *kit.Source) (all []macro) {
		for _, m := range kit.Matches(macroStart(), src.Code) {
			all = append(all, macro{m.Text(1), kit.Span{From: m.From, To: max(m.To, src.Close(m.To-1))}})
		}
		return all
	})
}

func macroAround(src *kit.Source, at int) (macro, bool) {
	return kit.First(macrosIn(src), func(m macro) bool { return m.Holds(at) })
}

// calls spans each use of the macro in its file, from its name to its closing bracket.
func (m macro) calls(src *kit.Source) (calls []kit.Span) {
	for _, call := range kit.Matches(regexp.MustCompile(`\b`+m.name+`!\s*[({\[]`), src.Code) {
		if end := src.Close(call.To - 1); end > 0 {
			calls = append(calls, kit.Span{From: call.From, To: end})
		}
	}
	return calls
}

// usedOnce is true of a macro that makes each of its tests only once, as far as its file shows.
func (m macro) usedOnce(src *kit.Source) bool {
	exported := slices.ContainsFunc(attributesBefore(src, m.From), func(a kit.Span) bool {
		return strings.Contains(a.Of(src.Code), "macro_export")
	})
	calls := m.calls(src)
	if len(calls) != 1 || exported {
		return false
	}
	_, nested := macroAround(src, calls[0].From)
	return !nested && !m.repeats(src)
}

// repeats reports whether one call can make a test many times.
func (m macro) repeats(src *kit.Source) bool {
	return slices.ContainsFunc(m.Matches(anyTest(), src.Code), func(test kit.Match) bool {
		for at := src.Enclosing(test.From); at > m.From; at = src.Enclosing(at) {
			if src.Code[at-1] == '$' {
				return true
			}
		}
		return false
	})
}

// invoked returns the tests that a file's macros make under a name that their call gives.
func invoked(p kit.Project, src *kit.Source, t flake.Test) (found []definition) {
	for _, m := range macrosIn(src) {
		test, ok := m.Match(madeTest(), src.Code)
		if !ok {
			continue
		}
		for _, call := range m.calls(src) {
			word, ok := kit.First(call.Matches(identifier(), src.Code)[1:], func(word kit.Match) bool {
				return word.Text(0) == t.Name && src.Close(src.Enclosing(word.From)) == call.To
			})
			if _, nested := macroAround(src, call.From); !ok || nested {
				continue
			}
			of := targetOf(p, src.Path)
			names := slices.Concat(of.modules, modulesAround(src, call.From), modulesWithin(src, m, test.From), []string{t.Name})
			d := definition{Source: src, made: m.making(src, call, word.From, test)}
			d.Span, d.Shared, d.Test = d.made.own, kit.Generated, newTest(of.binary, strings.Join(names, "::"))
			d.Test.File, d.Test.Line, d.Test.Resolved = src.Path, src.Line(word.From), true
			found = append(found, d)
		}
	}
	return found
}

func modulesWithin(src *kit.Source, m macro, at int) []string {
	return modulesAround(src, at)[len(modulesAround(src, m.From)):]
}

// making says how to skip the test that a call names at an offset, and that the macro declares as test.
func (m macro) making(src *kit.Source, call kit.Span, at int, test kit.Match) made {
	withAttributes := func(at int) kit.Span {
		return kit.Span{From: cmp.Or(kit.Last(attributesBefore(src, at)).From, at), To: at + 1}
	}
	takesAttributes := regexp.MustCompile(`\$\(\s*#\[\$\w+:\s*meta\]\s*\)\*\s*\$` + test.Text(1) + `:`)
	if takesAttributes.MatchString(m.Of(src.Code)) {
		return made{withAttributes(at), func(d definition, note kit.Note) ([]kit.Change, error) {
			return d.attribute(at, note, ignore(src, at, note))
		}}
	}
	// A call that makes only this test can be left out of the build, if another keeps the macro in use.
	if len(m.Matches(anyTest(), src.Code)) > 1 || m.repeats(src) || len(m.calls(src)) == 1 {
		return made{own: kit.Span{From: at, To: at + 1}}
	}
	return made{withAttributes(call.From), func(d definition, note kit.Note) ([]kit.Change, error) {
		const never = "#[cfg(any())]"
		if d.From > src.SkipSpace(src.LineStart(d.From)) || len(modulesWithin(src, m, test.From)) > 0 {
			return d.attribute(call.From, note, never)
		}
		// An ignored test takes its name, so that reports still show it and say why.
		stand := "fn " + d.Test.Name + "() {}"
		return d.Quarantine(note).Above(d.From, "#[test]", ignore(src, d.From, note), stand, never).Changes()
	}}
}
