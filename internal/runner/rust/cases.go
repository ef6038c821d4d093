package rust

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	rstestCase = kit.Lazy(`^#\[\s*case\s*(?:::\s*\w+\s*)?\(`)
	rstestName = kit.Lazy(`^case_(\d+)(?:_\w+)?$`)
	testCase   = kit.Lazy(`^#\[\s*(?:test_case::)?test_case\s*\(`)
	notInName  = kit.Lazy(`[^\pL\pN]+`)
)

// made is the part of the source that makes one of a macro's tests. libtest cannot skip a test once it runs, and one
// that returns early would count as a pass, so it is this part that must change.
type made struct {
	// own spans what is written for this test alone.
	own kit.Span
	// skip is nil where nothing is.
	skip func(definition, kit.Note) ([]kit.Change, error)
}

func quarantineCase(_ kit.Project, d definition, _ flake.Test, note kit.Note) ([]kit.Change, error) {
	if d.made.skip == nil {
		return nil, kit.Unshared(d)
	}
	return d.made.skip(d, note)
}

// applies reports whether some of a definition's code bears on its test, and not on another case alone.
func (d definition) applies(code kit.Span) bool {
	if d.made.own.Holds(code.To - 1) {
		return true
	}
	// rstest gives a case the attributes above it, and every case those below the last.
	return !slices.ContainsFunc(d.attributes, func(a kit.Span) bool {
		return d.is(rstestCase, a) && code.From < a.To || d.is(testCase, a) && a.Holds(code.From)
	})
}

func (d definition) is(pattern func() *regexp.Regexp, attribute kit.Span) bool {
	return pattern().MatchString(attribute.Of(d.Code))
}

// cases returns the case of rstest or test_case that a test may be. Both make a module of the function.
func (d definition) cases(t flake.Test) []definition {
	if kit.Last(t.Suite) != d.Test.Name || d.Shared != "" {
		return nil
	}
	wanted, number, from := kit.Number(kit.Group(rstestName(), t.Name)), 0, d.From
	d.Test.Suite, d.Test.Name, d.Shared = kit.Titles(d.Test), t.Name, kit.Generated
	unnamed := false
	for _, a := range slices.Backward(d.attributes) {
		if d.is(rstestCase, a) {
			if number++; number == wanted {
				d.made = made{kit.Span{From: from, To: a.To}, func(d definition, note kit.Note) ([]kit.Change, error) {
					return d.attribute(a.From, note, ignore(d.Source, a.From, note))
				}}
				return []definition{d}
			}
			from = a.To
		} else if d.is(testCase, a) {
			name, end, described := d.description(a)
			if unnamed = unnamed || !described; described && name == t.Name {
				d.made = made{a, func(d definition, note kit.Note) ([]kit.Change, error) { return d.ignoreCase(a, end, note) }}
				return []definition{d}
			}
		}
	}
	if unnamed || strings.Contains(d.Code[d.From:d.Body], "#[values") {
		return []definition{d}
	}
	return nil
}

// description returns the name that test_case makes of the string after a semicolon, and where the code before ends.
func (d definition) description(a kit.Span) (name string, end int, ok bool) {
	open := a.From + strings.IndexByte(a.Of(d.Code), '(')
	semicolon := d.Next(open+1, a.To-1, ";")
	text, _, ok := d.StringAt(d.SkipSpace(semicolon + 1))
	name = notInName().ReplaceAllString(strings.ToLower(text), "_")
	if kit.StartsWithDigit(name) {
		name = "_" + name
	}
	return name, len(d.Before(semicolon)), ok && d.Code[semicolon] == ';'
}

// ignoreCase writes test_case's own keyword, which goes before any expected value.
func (d definition) ignoreCase(a kit.Span, end int, note kit.Note) ([]kit.Change, error) {
	for at := a.From + strings.IndexByte(a.Of(d.Code), '(') + 1; at < end; at++ {
		if at = d.Next(at, end, "="); strings.HasPrefix(d.Code[at:end], "=>") {
			return d.Quarantine(note).Replace(kit.Span{From: at, To: at + len("=>")}, "=> ignore").Changes()
		}
	}
	return d.Quarantine(note).Inline(end, " => ignore").Changes()
}
