package golang

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func quarantineGo(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	d, err := openTest(p, t)
	if err != nil {
		return nil, err
	}
	return d.prepend(d.Quarantine(note), t, d.innermost().t+".Skip("+note.Quoted()+")")
}

// prepend makes a statement the first of one test. In a table, it applies to that row alone.
func (d definition) prepend(edit *kit.Edit, t flake.Test, statement string) ([]kit.Change, error) {
	s, lines := d.innermost(), []string{statement}
	switch {
	case !d.whole || d.shared() && !d.spells(t):
		return nil, kit.Refusal("the name " + fullName(t) + " is generated, or its function is elsewhere, " +
			"so no edit touches only that test")
	case s.t == "":
		return nil, kit.Refusal(fullName(t) + " has no *testing.T with a name to call")
	case d.shared():
		lines = []string{"if " + s.t + ".Name() == " + strconv.Quote(fullName(t)) + " {", d.IndentUnit() + statement, "}"}
	}
	return edit.Body(d.at(s.body.Lbrace), lines...).Changes()
}

// spells reports whether each part of a subtest's name is a string in the file, and so will not change by itself.
func (d definition) spells(t flake.Test) bool {
	var spelt []string
	ast.Inspect(d.syntax, func(n ast.Node) bool {
		if literal, ok := n.(*ast.BasicLit); ok {
			value, _ := constant(literal)
			spelt = append(spelt, strings.Split(printedName(value), "/")...)
		}
		return true
	})
	for _, s := range d.sites {
		spelt = append(spelt, strings.Split(s.name, "/")...)
	}
	unspelt := func(part string) bool { return !slices.Contains(spelt, part) }
	return !slices.ContainsFunc(strings.Split(fullName(t), "/"), unspelt)
}
