package golang

import (
	"strconv"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func quarantineGo(d definition, t flake.Test, note kit.Note) ([]kit.Change, error) {
	return d.prepend(d.Quarantine(note), t, d.innermost().t+".Skip("+note.Quoted()+")")
}

// prepend makes a statement the first of one test. In a table, it applies to that row alone.
func (d definition) prepend(edit *kit.Edit, t flake.Test, statement string) ([]kit.Change, error) {
	s, lines := d.innermost(), []string{statement}
	switch err := kit.Unshared(d); {
	case err != nil:
		return nil, err
	case s.t == "":
		return nil, kit.Refusal(fullName(t) + " has no *testing.T with a name to call")
	case d.inTable():
		lines = []string{"if " + s.t + ".Name() == " + strconv.Quote(fullName(t)) + " {", d.IndentUnit() + statement, "}"}
	}
	return edit.Body(d.Body, lines...).Changes()
}
