package python

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// isDoctest is the Decl.Shared of a doctest.
const isDoctest = "the test is a docstring, which has no place for the edit"

// doctest finds the docstring that pytest names by its module's full name and its place in there.
func doctest(m *module, t flake.Test) (site, bool) {
	if t.Runner != pytestName || len(t.Suite) > 0 || t.File == "" {
		return site{}, false
	}
	own, parts := path.Base(strings.TrimSuffix(strings.TrimSuffix(m.Path, ".py"), "/__init__")), strings.Split(t.Name, ".")
	for i, part := range parts {
		d := &definition{name: own}
		if rest := parts[i+1:]; len(rest) > 0 {
			d = kit.Last(m.named(slices.Clip(rest[:len(rest)-1]), kit.Last(rest)))
		}
		if part != own || d == nil {
			continue
		}
		first := m.SkipSpace(d.body)
		if docstringStart().MatchString(m.Code[first:]) && strings.Contains(m.Text[first:m.StatementEnd(first)], ">>>") {
			hit := flake.Test{Runner: pytestName, Name: t.Name, Line: m.Line(d.at)}
			return site{module: m, def: d, Decl: kit.Decl{Span: d.span, Body: d.body, Test: hit, Shared: isDoctest}}, true
		}
	}
	return site{}, false
}
