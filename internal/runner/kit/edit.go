package kit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// Splice puts Text in the place of a span.
type Splice struct {
	Span
	Text string
}

// Edit gathers the marked edits of one remedy to one file. Every offset is one
// in the Source as it was read. The first fault is kept for Changes.
type Edit struct {
	source  *Source
	mark    markComment
	splices []Splice
	imports []Splice
	// wrote holds the code that each mark must be found to cover.
	wrote []string
	// width is the longest line that a mark may take, or 0 for the language's usual.
	width int
	err   error
}

// Quarantine starts the edit that skips a test.
func (s *Source) Quarantine(note Note) *Edit {
	return &Edit{source: s, mark: markComment{kind: string(flake.Quarantine), url: note.URL(), created: s.created()}}
}

// Pin starts the edit that fixes a seed.
func (s *Source) Pin(seed flake.Seed, note Note) *Edit {
	mark := markComment{kind: string(flake.Pin), seed: seed.Value, url: note.URL(), created: s.created()}
	return &Edit{source: s, mark: mark}
}

// created reports whether the file is new or an edit made it, so that whichever mark goes last takes it along.
func (s *Source) created() bool {
	return s.missing || slices.ContainsFunc(s.placed(), func(p placed) bool { return p.created })
}

// Within sets the project's line width, to which the marks that follow are wrapped. The default suits any usual linter.
func (e *Edit) Within(width int) *Edit {
	e.width = width
	return e
}

// For records which test the marks that follow belong to, by any key. MarksFor finds them by it.
func (e *Edit) For(key string) *Edit {
	e.mark.test = Digest(key)
	return e
}

// Above inserts lines above the line that holds at, indented like it.
func (e *Edit) Above(at int, lines ...string) *Edit {
	return e.Insert(e.source.LineStart(at), e.source.Indent(at), lines...)
}

// Insert adds whole statements at the start of a line or the end of the file.
// Their brackets must balance, and the last statement must hold a word of code.
// Empty lines at either end set them apart, and are undone with them.
func (e *Edit) Insert(at int, indent string, lines ...string) *Edit {
	m := e.mark
	m.sum = e.sum(lines)
	m.above, m.below = blankEnds(lines)
	marked := slices.Concat(lines[:m.above], e.comments(m, indent), lines[m.above:])
	e.splices = append(e.splices, e.lines(at, indent, marked))
	e.wrote = append(e.wrote, strings.Join(lines, ""))
	return e
}

// Body inserts lines as the first statements of the block whose "{" is at open.
// A block that goes on in the same line gets them there.
func (e *Edit) Body(open int, lines ...string) *Edit {
	if open == 0 {
		return e.noBlock()
	}
	s := e.source
	first := s.SkipSpace(open + 1)
	if first < s.NextLine(open) || first == len(s.Code) {
		return e.Replace(Span{open, open + 1}, "{ "+strings.TrimSuffix(strings.Join(lines, "; "), ";")+";")
	}
	indent := s.Indent(first)
	if s.Code[first] == '}' {
		indent += s.IndentUnit()
	}
	return e.Insert(s.NextLine(open), indent, lines...)
}

// noBlock refuses a Decl whose Body is 0.
func (e *Edit) noBlock() *Edit {
	e.err = Refusal("the test has no block of its own to put a statement in")
	return e
}

// Inline inserts text within a line, as Replace does.
func (e *Edit) Inline(at int, text string) *Edit { return e.Replace(Span{at, at}, text) }

// Replace changes a span, which may be empty, and puts the mark above its
// line. The mark spells out both texts, so keep them short.
func (e *Edit) Replace(span Span, text string) *Edit {
	s, m := e.source, e.mark
	start := s.LineStart(span.From)
	m.was, m.now = span.Of(s.Text), strings.ReplaceAll(text, "\n", s.newline(start))
	m.skip = len(loosely(s.Text[start:span.From]+m.now, m.now, span.From-start))
	if s.InLiteral(start) || s.continued(start) {
		e.refuse(start, "starts inside a string, comment or continued line")
	}
	indent, newline := s.Indent(start), s.newline(start)
	comment := indent + strings.Join(e.comments(m, indent), newline+indent) + newline
	e.splices = append(e.splices, Splice{Span{start, start}, comment}, Splice{span, m.now})
	e.wrote = append(e.wrote, text)
	return e
}

// Import adds a one-line import, which binds name, at the start of a line. Call
// it only if the file lacks one. Remedies share it: it goes when nothing uses the name.
// A "\n" at either end of the statement is a blank line, for an import that starts a group.
func (e *Edit) Import(at int, name, statement string) *Edit {
	lines := strings.Split(statement, "\n")
	m := markComment{kind: importKind, name: name, uses: e.source.usesBeyondImports(name), sum: e.sum(lines)}
	m.above, m.below = blankEnds(lines)
	// The mark trails the import, since that is the comment that import sorters carry along.
	lines[m.above] = e.source.markedImport(lines[m.above], m, e.room())
	e.imports = append(e.imports, e.lines(at, "", lines))
	return e
}

// Changes returns the edited file, once it is known that the edit can be undone.
func (e *Edit) Changes() ([]Change, error) {
	if e.err != nil {
		return nil, e.err
	}
	s := e.source
	edited := s.spliced(slices.Concat(e.imports, e.splices))
	placed := edited.placed()
	if len(placed) != len(s.placed())+len(e.wrote)+len(e.imports) || !edited.covers(placed, e.wrote) {
		return nil, Refusal(s.Path + " cannot be edited there in a way that can be undone")
	}
	return edited.change(), nil
}

func (s *Source) covers(marks []placed, wrote []string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	found := list.Map(marks, func(p placed) string { return squeeze(p.code.Of(s.Text)) })
	return !slices.ContainsFunc(wrote, func(code string) bool { return !slices.Contains(found, squeeze(code)) })
}

func (e *Edit) sum(lines []string) string {
	return checksum(NewSource(e.source.Path, []byte(strings.Join(lines, "\n"))).Code)
}

func (e *Edit) refuse(at int, why string) {
	e.err = cmp.Or(e.err, Refusef("line %d of %s %s, so it cannot be marked", e.source.Line(at), e.source.Path, why))
}

func (e *Edit) lines(at int, indent string, lines []string) Splice {
	s := e.source
	// Never come between another mark and its code.
	for _, p := range slices.Backward(s.placed()) {
		if p.kind != importKind && (p.comment.To == at || p.comment.From == at) {
			at = s.padded(p, p.comment).From
		}
	}
	newline := s.newline(at)
	text := strings.Join(list.Map(lines, func(line string) string {
		if line == "" {
			return ""
		}
		return indent + line
	}), newline)
	switch {
	case s.InLiteral(at) || s.continued(at):
		e.refuse(at, "starts inside a string, comment or continued line")
	case at == s.LineStart(at):
		text += newline
	case at == len(s.Text):
		text = newline + text
	default:
		e.refuse(at, "holds other code too")
	}
	return Splice{Span{at, at}, text}
}

// spliced applies splices that do not overlap. Those at one offset keep their order.
func (s *Source) spliced(splices []Splice) *Source {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b Splice) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	var text strings.Builder
	at := 0
	for _, splice := range splices {
		text.WriteString(s.Text[at:max(at, splice.From)])
		text.WriteString(splice.Text)
		at = max(at, splice.To)
	}
	text.WriteString(s.Text[at:])
	return NewSource(s.Path, s.encoding.encode(text.String()))
}

func (s *Source) change() []Change { return []Change{{s.Path, s.encoding.encode(s.Text)}} }
