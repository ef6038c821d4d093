package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	definitionStart = kit.Lazy(`^(?:async\s+)?(def|class)\s+(` + word + `)\s*`)
	docstringStart  = kit.Lazy(`^[rRuU]?["']`)
	importStart     = kit.Lazy(`^(?:import|from)\s`)
	identifier      = kit.Lazy(dotted)
)

// definition is a class, or a function that is not inside another.
type definition struct {
	name    string
	isClass bool
	// classes names the classes around it, and owner is the innermost.
	classes []string
	owner   *definition
	// at is the offset of its keyword. span runs from its first decorator to the end of its body.
	at         int
	span       kit.Span
	decorators []kit.Span
	// arguments is the masked text of its parameters or base classes, and body the offset after the colon.
	arguments string
	body      int
}

// module is the outline of a Python file.
type module struct {
	*kit.Source
	definitions []*definition
	// imports holds the import statements at the top level.
	imports []kit.Span
}

func outline(src *kit.Source) *module { return kit.Once(src, readOutline) }

// outlineOf is for hints: a file that cannot be read is empty.
func outlineOf(p kit.Project, file string) *module {
	return outline(kit.NewSource(file, []byte(p.Text(file))))
}

func readOutline(src *kit.Source) *module {
	m := &module{Source: src}
	var open []*definition
	var decorators []kit.Span
	for at := src.SkipSpace(0); at < len(src.Code); {
		end, depth := src.StatementEnd(at), len(src.Indent(at))
		for len(open) > 0 && depth <= len(src.Indent(open[len(open)-1].at)) {
			open = open[:len(open)-1]
		}
		statement := src.Trim(at, end)
		switch inFunction := len(open) > 0 && !open[len(open)-1].isClass; {
		case inFunction:
		case src.Code[at] == '@':
			decorators = append(decorators, statement)
		default:
			if d := define(src, statement, decorators, open); d != nil {
				m.definitions, open = append(m.definitions, d), append(open, d)
			} else if depth == 0 && importStart().MatchString(src.Code[at:end]) {
				m.imports = append(m.imports, statement)
			}
			decorators = nil
		}
		for _, d := range open {
			d.span.To = end
		}
		at = src.SkipSpace(end)
	}
	return m
}

// define reads a statement that may be a def or a class.
func define(src *kit.Source, statement kit.Span, decorators []kit.Span, open []*definition) *definition {
	head := definitionStart().FindStringSubmatch(statement.Of(src.Code))
	if head == nil {
		return nil
	}
	d := &definition{name: head[2], isClass: head[1] == "class", at: statement.From, span: statement}
	if d.decorators = decorators; len(decorators) > 0 {
		d.span.From = decorators[0].From
	}
	for _, class := range open {
		d.classes, d.owner = append(d.classes, class.name), class
	}
	for at := statement.From + len(head[0]); at < statement.To; at++ {
		if src.Code[at] == ':' {
			d.body = at + 1
			return d
		}
		if end := src.Close(at); end > 0 {
			if src.Code[at] == '(' && d.arguments == "" {
				d.arguments = src.Code[at+1 : end]
			}
			at = end
		}
	}
	return nil
}

// named returns the definitions of a name directly inside those classes. Python keeps the last.
func (m *module) named(classes []string, name string) []*definition {
	isIt := func(d *definition) bool { return d.name == name && slices.Equal(d.classes, classes) }
	return list.Filter(m.definitions, isIt)
}

// path names a class along with those around it.
func (d *definition) path() []string { return append(slices.Clone(d.classes), d.name) }

// bases names a class's base classes, as written.
func (d *definition) bases() []string {
	var bases []string
	for argument := range strings.SplitSeq(d.arguments, ",") {
		if name := identifier().FindString(argument); name != "" && name != "object" && !strings.Contains(argument, "=") {
			bases = append(bases, name)
		}
	}
	return bases
}

// collected reports whether a runner could take tests from a class, which a plain mixin it cannot.
func (d *definition) collected() bool { return strings.HasPrefix(d.name, "Test") || len(d.bases()) > 0 }

// decorator returns the first decorator of d that matches, and the pattern's groups.
func (m *module) decorator(d *definition, pattern *regexp.Regexp) (kit.Span, []string) {
	for _, span := range d.decorators {
		if groups := pattern.FindStringSubmatch(span.Of(m.Bare)); groups != nil {
			return span, groups
		}
	}
	return kit.Span{}, nil
}

func (m *module) decorated(d *definition, pattern *regexp.Regexp) bool {
	_, groups := m.decorator(d, pattern)
	return groups != nil
}

// statements returns the statements directly in a function's body, without its docstring.
// It is empty if the body is on the line of the def.
func (m *module) statements(d *definition) []kit.Span {
	var spans []kit.Span
	first := m.SkipSpace(m.StatementEnd(d.at))
	for at := first; at < d.span.To; {
		end := m.StatementEnd(at)
		if m.Indent(at) == m.Indent(first) && (at != first || !docstringStart().MatchString(m.Code[at:end])) {
			spans = append(spans, m.Trim(at, end))
		}
		at = m.SkipSpace(end)
	}
	return spans
}

// afterImports is where a new import or setting goes: below the docstring and the imports that open the file.
func (m *module) afterImports() int {
	at := m.SkipSpace(0)
	place := m.LineStart(at)
	if docstringStart().MatchString(m.Code[at:]) {
		place = m.StatementEnd(at)
	}
	for _, statement := range m.imports {
		if m.SkipSpace(place) != statement.From {
			break
		}
		place = m.StatementEnd(statement.From)
	}
	return place
}

// binding is a name that an import statement brings in.
type binding struct {
	// from is the module after "from", or "". name is what is imported, and as what it is called here.
	from, name, as string
	at             int
}

var lineJoiners = strings.NewReplacer("(", " ", ")", " ", `\`, " ")

func (m *module) bindings() []binding {
	var all []binding
	for _, span := range m.imports {
		text := strings.Join(strings.Fields(lineJoiners.Replace(span.Of(m.Code))), " ")
		text, _, _ = strings.Cut(text, ";")
		from, names, _ := strings.Cut(" "+strings.TrimPrefix(text, "from "), " import ")
		for item := range strings.SplitSeq(names, ",") {
			name, as, renamed := strings.Cut(strings.TrimSpace(item), " as ")
			if !renamed {
				as, _, _ = strings.Cut(name, ".")
			}
			if !renamed && from == "" {
				name = as
			}
			all = append(all, binding{strings.TrimSpace(from), name, as, span.From})
		}
	}
	return all
}

// alias returns what the file calls a module that it imports before an offset, or "".
func (m *module) alias(name string, before int) string {
	for _, b := range m.bindings() {
		if b.at < before && strings.TrimPrefix(b.from+"."+b.name, ".") == name {
			return b.as
		}
	}
	return ""
}
