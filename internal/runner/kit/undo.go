package kit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// maxInsertedStatements is how far below a mark its code is looked for.
const maxInsertedStatements = 20

// placed is a mark whose edit is still in the file.
type placed struct {
	markComment
	// comment is the mark's lines, or for an import the end of its line. code is what the edit wrote.
	comment, code Span
}

// Marks returns our own skips and pins whose code starts within a span: a
// test's definition with its decorators, or the Whole of a config file.
func (s *Source) Marks(within Span) []Mark {
	return s.MarksWhere(within, func(Span) bool { return true })
}

// MarksWhere is Marks in code that several tests share. applies says whether what an edit wrote is for this one.
func (s *Source) MarksWhere(within Span, applies func(code Span) bool) []Mark {
	return s.marks(within, func(p placed) bool { return applies(p.code) })
}

// MarksFor returns the marks in a span that were written For a key. With "", it is those written for none.
func (s *Source) MarksFor(within Span, key string) []Mark {
	return s.marks(within, func(p placed) bool { return p.test == Digest(key) || p.test+key == "" })
}

func (s *Source) marks(within Span, applies func(placed) bool) []Mark {
	var marks []Mark
	for _, p := range s.placed() {
		if p.kind == importKind || p.code.To <= within.From || p.code.From >= within.To || !applies(p) {
			continue
		}
		marks = append(marks, Mark{
			Remedy: p.remedy(), Ours: true, IssueURL: p.url, Seed: p.seed,
			Path: s.Path, Line: s.Line(p.code.From), Undo: s.undo(p),
		})
	}
	return marks
}

// Ours reports whether one of our edits wrote any of a span. Ask before calling a mark somebody else's.
func (s *Source) Ours(span Span) bool {
	return slices.ContainsFunc(s.placed(), func(p placed) bool {
		return p.code.From < max(span.To, span.From+1) && span.From < p.code.To
	})
}

// Theirs describes a skip or pin that a person wrote at an offset. The splices
// take it out; with none, it cannot be undone.
func (s *Source) Theirs(remedy flake.Remedy, at int, undo ...Splice) Mark {
	mark := Mark{Remedy: remedy, Path: s.Path, Line: s.Line(at)}
	if len(undo) > 0 {
		mark.Undo = s.spliced(undo).change()
	}
	return mark
}

// Cut is the splice that removes a span, and its lines too if they hold no other code.
func (s *Source) Cut(span Span) Splice {
	lines := Span{s.LineStart(span.From), s.NextLine(max(span.From, span.To-1))}
	if strings.Trim(s.Bare[lines.From:span.From]+s.Bare[span.To:lines.To], " \t\r\n;") != "" ||
		s.InLiteral(lines.From) || s.InLiteral(lines.To) {
		return Splice{Span: span}
	}
	return Splice{Span: s.withBreak(lines)}
}

// withBreak makes whole lines at the end of a file with no final newline take the break before them.
func (s *Source) withBreak(lines Span) Span {
	if lines.From > 0 && !strings.HasSuffix(s.Text[:lines.To], "\n") {
		lines.From = s.LineEnd(s.LineStart(lines.From - 1))
	}
	return lines
}

// placed passes over a mark whose code is gone or rewritten: what is there now is a person's.
func (s *Source) placed() []placed {
	if !strings.Contains(s.Text, markPrefix) {
		return nil
	}
	if s.language.json {
		return s.placedInJSON()
	}
	var all []placed
	for i, l := range s.literals {
		text, end := s.unwrapped(i)
		m, ok := parseMarkComment(text)
		if !ok || !l.comment {
			continue
		}
		start := s.LineStart(l.From)
		p := placed{markComment: m, comment: Span{start, s.NextLine(end)}}
		switch {
		case m.kind == importKind:
			p.comment = Span{len(strings.TrimRight(s.Text[:l.From], " \t")), l.To}
			p.code = Span{start, s.NextLine(l.To)}
			p.name = cmp.Or(p.name, lastWord(s.Bare[start:l.From]))
		case strings.TrimSpace(s.Text[start:l.From]) != "":
			ok = false
		case m.sum != "":
			p.code, ok = s.inserted(p.comment.To, m.sum)
		default:
			p.code, ok = s.replaced(p.comment.To, m)
		}
		if ok {
			all = append(all, p)
		}
	}
	return all
}

// inserted finds the statements below a mark that have its checksum.
func (s *Source) inserted(below int, sum string) (Span, bool) {
	code := Span{s.LineStart(s.SkipSpace(below)), 0}
	if code.From < below {
		return code, false
	}
	code.To = code.From
	for range maxInsertedStatements {
		if code.To = s.StatementEnd(code.To); checksum(code.Of(s.Code)) == sum {
			return code, code.To > code.From && s.balanced(code)
		}
	}
	return code, false
}

func (s *Source) balanced(span Span) bool {
	depth := 0
	for at := span.From; at < span.To; at++ {
		depth += s.bracket(at)
	}
	return depth == 0
}

// replaced finds a mark's new text in the statement below it, or at the start of a comment there.
func (s *Source) replaced(below int, m markComment) (Span, bool) {
	first := s.SkipSpace(below)
	if at := below + len(s.Indent(below)); at < first && strings.HasPrefix(s.Text[at:], m.now) {
		return Span{at, at + len(m.now)}, true
	}
	start := max(below, s.LineStart(first))
	end := s.StatementEnd(first)
	// A formatter breaks a chain of calls before each dot.
	for next := s.SkipSpace(end); strings.HasPrefix(s.Code[next:], "."); next = s.SkipSpace(end) {
		end = s.StatementEnd(next)
	}
	found := loosely(s.Text[start:], m.now, end-start)
	if m.skip < 0 || m.skip >= len(found) {
		return Span{}, false
	}
	return Span{start + found[m.skip].From, start + found[m.skip].To}, true
}

// loosely finds each place before limit where text reads as want, but for white space and the kind of quotes.
func loosely(text, want string, limit int) []Span {
	const space, quotes = " \t\r\n", `"'`
	core := strings.Trim(want, space)
	if core == "" {
		return nil
	}
	lead, trail, _ := strings.Cut(want, core)
	var found []Span
	for from := range min(limit+len(lead), len(text)) {
		at, rest := from, core
		for rest != "" && at < len(text) {
			if text[at] != rest[0] && (strings.IndexByte(quotes, text[at]) < 0 || strings.IndexByte(quotes, rest[0]) < 0) {
				break
			}
			if at, rest = at+1, strings.TrimLeft(rest[1:], space); rest != "" {
				at = len(text) - len(strings.TrimLeft(text[at:], space))
			}
		}
		if rest == "" {
			start, after := strings.TrimSuffix(text[:from], lead), strings.TrimPrefix(text[at:], trail)
			found = append(found, Span{len(start), len(text) - len(after)})
		}
	}
	return found
}

func (s *Source) undo(p placed) []Change {
	if s.language.json {
		return s.undoJSON(p)
	}
	splices := []Splice{{Span: p.comment}, {p.code, p.was}}
	if p.sum != "" && p.comment.To == p.code.From {
		splices = []Splice{{Span: s.withBreak(s.padded(p, Span{p.comment.From, p.code.To}))}}
	}
	undone := s.spliced(splices).withoutSpareImports()
	if p.created && strings.TrimSpace(undone.Text) == "" {
		return []Change{{Path: s.Path}}
	}
	return undone.change()
}

// withoutSpareImports removes the imports that we added and nothing needs. One
// that people have come to use, or have rewritten, becomes theirs with our last mark.
func (s *Source) withoutSpareImports() *Source {
	all := s.placed()
	remedies := list.Filter(all, func(p placed) bool { return p.kind != importKind })
	for _, p := range all {
		if p.kind != importKind {
			continue
		}
		line := p.code.Of(s.Code)
		unchanged := checksum(line) == p.sum || p.sum == "" && !strings.ContainsAny(line, ",{")
		needs := func(r placed) bool { return uses(r.code.Of(s.Code), p.name) > 0 }
		switch {
		case slices.ContainsFunc(remedies, needs):
		case unchanged && s.usesBeyondImports(p.name) <= p.uses:
			return s.spliced(s.cutImport(p, all)).withoutSpareImports()
		case len(remedies) == 0:
			return s.spliced([]Splice{{Span: p.comment}}).withoutSpareImports()
		}
	}
	return s
}

// usesBeyondImports leaves out the imports that we added, of which one may say another's name.
func (s *Source) usesBeyondImports(name string) int {
	n := uses(s.Code, name)
	for _, p := range s.placed() {
		if p.kind == importKind {
			n -= uses(p.code.Of(s.Code), name)
		}
	}
	return n
}

// uses counts a name in code, but not as a member of something else.
func uses(code, name string) (n int) {
	for at := 0; at < len(code); at++ {
		word := leadingWord(code[at:])
		if word == name && (at == 0 || code[at-1] != '.') {
			n++
		}
		at += len(word)
	}
	return n
}
