package python

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// editable returns a test's code, unless changing it would change other tests too.
func editable(p kit.Project, t flake.Test) (site, error) {
	s, err := siteOf(p, t)
	if err != nil {
		return s, err
	}
	where := fmt.Sprintf("%s (%s line %d)", s.def.name, s.Path, s.Line(s.def.at))
	switch {
	case s.generated:
		return s, kit.Refusal(t.Name + " is generated from " + where + ", which makes other tests too")
	case s.inherited:
		return s, kit.Refusal("the test is inherited from " + where + ", which other classes may share")
	case len(s.named(s.def.classes, s.def.name)) > 1:
		return s, kit.Refusal(s.Path + " defines " + s.def.name + " more than once")
	case t.Params != "" && t.Runner != pytestName:
		return s, kit.Refusal("the test is one case of " + where + ", which yields others too")
	}
	for _, heir := range s.definitions {
		inherits := s.def.owner != nil && heir.isClass && slices.Contains(heir.bases(), s.def.owner.name)
		if inherits && len(s.named(heir.path(), s.def.name)) == 0 {
			return s, kit.Refusal(heir.name + " inherits " + where + ", so its test would change too")
		}
	}
	return s, nil
}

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
	if s.renamed(s.def) || strings.Contains(s.Code[s.def.span.From:s.def.at], "@staticmethod") {
		return edit.Above(s.def.at, line)
	}
	return edit.Above(s.def.span.From, line)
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

func quarantine(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	s, err := editable(p, t)
	if err != nil {
		return nil, err
	}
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
