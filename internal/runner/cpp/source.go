package cpp

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func isSource(file string) bool {
	return slices.Contains([]string{".cc", ".cpp", ".cxx", ".c++", ".cu", ".mm"}, path.Ext(file))
}

var sources = &kit.FileSet{Holds: isSource}

// mayHoldTests keeps a search from reading a project's whole source.
func mayHoldTests(p kit.Project, t flake.Test) func(string) bool {
	return func(file string) bool {
		likely := path.Base(file) == path.Base(t.File) || kit.Contains(strings.ToLower(file), "test", "spec")
		return isSource(file) && (likely || kit.ReadsAreFree(p.Tree))
	}
}

// definition is a test macro and the body after it.
type definition struct {
	*kit.Source
	kit.Decl
	// macro is its name, and args what is between its brackets.
	macro string
	args  kit.Span
}

// macros returns the tests that a pattern starts, with a macro's name and then "(".
func macros(src *kit.Source, pattern *regexp.Regexp) (found []definition) {
	for _, m := range kit.Matches(pattern, src.Code) {
		end := src.Close(m.To - 1)
		open := src.SkipSpace(end + 1)
		closed := src.Close(open)
		inMacro := strings.HasSuffix(strings.TrimSpace(src.Code[src.LineStart(open):src.LineEnd(open)]), `\`)
		if end < 0 || closed < 0 || src.Code[open] != '{' || inMacro {
			continue
		}
		d := definition{Source: src, macro: m.Text(1), args: kit.Span{From: m.To, To: end}}
		d.From, d.Body, d.To = m.To, open, closed+1
		d.Test = flake.Test{File: src.Path, Line: src.Line(m.From)}
		found = append(found, d)
	}
	return found
}

// listBeside returns the tests of a test's file, and of the other sources of its program.
func listBeside(p kit.Project, t flake.Test, outline kit.Outline[definition]) ([]flake.Test, error) {
	built, known := programOf(p, t)
	folder := strings.TrimSuffix(built.lists, cmakeLists)
	return outline.List(p, t, func(file string) bool {
		if file == t.File || !known || !isSource(file) || !strings.HasPrefix(file, folder) {
			return file == t.File
		}
		other, _ := programOf(p, flake.Test{File: file, Target: t.Target})
		return other == built
	})
}

// pinWith pins by the config's pattern or a seed variable, and leaves the runner's own seed to pinOwn.
func pinWith(outline kit.Outline[definition], pinOwn kit.PinFunc) kit.PinFunc {
	return outline.Pin(func(
		p kit.Project, d definition, t flake.Test, seed flake.Seed, note kit.Note,
	) ([]kit.Change, error) {
		variable := seed.Variable()
		switch line, patterned := p.PinLine(t, seed); {
		case patterned:
			return d.Pin(seed, note).Body(d.Body, line).Changes()
		case variable == "":
			return pinOwn(p, t, seed, note)
		case d.readsWhileRunning(variable):
			// Of the calls that set a variable, only putenv is on both POSIX and Windows.
			return d.Pin(seed, note).Body(d.Body, `putenv(const_cast<char*>("`+variable+"="+seed.Value+`"));`).Changes()
		}
		// It may be read before the test starts, so CTest sets it for the program.
		if e, ok := entryOf(p, d.Test); ok {
			return e.setVariable(variable, seed, note)
		}
		return nil, kit.Refusef("no add_test was found that could set %s; give a pin pattern in the config", variable)
	})
}

// readsWhileRunning reports whether a test reads a variable in its body, or in a function of its file that it calls.
func (d definition) readsWhileRunning(variable string) bool {
	body, lookup := d.Bare[d.Body:d.To], `getenv("`+variable+`")`
	at := strings.Index(d.Bare, lookup)
	if at < 0 || strings.Contains(body, lookup) {
		return at >= 0
	}
	if strings.Contains(d.Code[d.LineStart(at):at], "static const") {
		return false
	}
	for open := d.Enclosing(at); open >= 0; open = d.Enclosing(open) {
		name := kit.Group(functionHead(), d.Code[max(0, open-longestHead):open])
		if name != "" && name != "if" && d.Code[open] == '{' {
			return strings.Contains(body, name+"(")
		}
	}
	return false
}

const longestHead = 200

var functionHead = kit.Lazy(`(\w+)\([^()]*\)\s*$`)

// theirSkip finds a person's skip as the first statement of a body.
func (d definition) theirSkip(macro string) []kit.Mark {
	first := d.SkipSpace(d.Body + 1)
	end := strings.IndexByte(d.Code[first:d.To], ';')
	span := kit.Span{From: first, To: first + end + 1}
	if !strings.HasPrefix(d.Code[first:], macro+"(") || end < 0 {
		return nil
	}
	return d.TheirSkip(span, d.Cut(span))
}
