package python

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// use returns the file's name for a module, and imports it if need be.
func (s site) use(edit *kit.Edit, name string) string {
	if alias := s.alias(name, s.def.at); alias != "" {
		return alias
	}
	edit.Import(s.afterImports(), name, "import "+name)
	return name
}

// decorate puts a decorator outermost, where no other can hide it, except one that makes tests of what it wraps.
func (s site) decorate(edit *kit.Edit, line string) *kit.Edit {
	if s.renamed(s.def) || strings.Contains(s.Code[s.From:s.def.at], "@staticmethod") {
		return edit.Above(s.def.at, line)
	}
	return edit.Above(s.From, line)
}

// begin puts statements first in the test's body, below its docstring.
func (s site) begin(edit *kit.Edit, lines ...string) ([]kit.Change, error) {
	statements := s.statements(s.def)
	if len(statements) == 0 {
		return nil, kit.Refusal("the body of " + s.def.name + " has no line of its own to put a statement above")
	}
	return edit.Above(statements[0].From, lines...).Changes()
}

// caseLiteral is the part of PYTEST_CURRENT_TEST that picks out one case of a parametrised test.
func caseLiteral(t flake.Test) string {
	return strconv.QuoteToASCII("::" + t.Name + bracketed(t.Params))
}

func quarantine(s site, t flake.Test, note kit.Note) ([]kit.Change, error) {
	edit := s.Quarantine(note)
	switch arguments := strings.TrimSpace(s.def.arguments); {
	case t.Runner != pytestName:
		return s.decorate(edit, "@"+s.use(edit, "unittest")+".skip("+note.Quoted()+")").Changes()
	case t.Params == "" || arguments == "" || arguments == "self":
		return s.decorate(edit, "@"+s.use(edit, "pytest")+".mark.skip(reason="+note.Quoted()+")").Changes()
	}
	// A case's values may come from anywhere, but its id is always in this variable.
	return s.begin(edit, "if "+caseLiteral(t)+" in "+s.use(edit, "os")+`.environ.get("PYTEST_CURRENT_TEST", ""): `+
		s.use(edit, "pytest")+".skip("+note.Quoted()+")")
}
