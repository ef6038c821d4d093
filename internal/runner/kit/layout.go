package kit

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// narrowest is the least line width that a usual linter asks for, and goWidth is that of Go's.
	narrowest, goWidth = 79, 120
	// leastRoom keeps a mark readable however deep it is indented.
	leastRoom = 30
	// goesOn ends each line of a mark but its last. No field holds it unescaped.
	goesOn = ">"
)

// Columns is how wide a linter takes a line to be.
func Columns(line string) int { return utf8.RuneCountInString(line) + 3*strings.Count(line, "\t") }

func (e *Edit) room() int {
	if path.Ext(e.source.Path) == ".go" {
		return cmp.Or(e.width, goWidth)
	}
	return cmp.Or(e.width, narrowest)
}

// comments writes a mark in as many lines as it needs.
func (e *Edit) comments(m markComment, indent string) (lines []string) {
	l := e.source.language
	room := max(leastRoom, e.room()-Columns(indent+l.open+l.close))
	// The linters of languages with "#" comments excuse an address that is alone on its line.
	excused := func(text string) bool { return l.open == "# " && text == escape(m.url) }
	text := m.String()
	for len(text) > room && !excused(text) {
		cut := breakIn(text, room-len(goesOn))
		lines, text = append(lines, l.open+text[:cut]+goesOn+l.close), text[cut:]
	}
	return append(lines, l.open+text+l.close)
}

// breakIn returns where to end a line: after a field if one fits, and never inside an escape or before a space.
func breakIn(text string, room int) int {
	if space := strings.LastIndexByte(text[:room], ' '); space > 0 {
		return space + 1
	}
	for text[room] == ' ' || strings.Contains(text[room-2:room], "%") {
		room--
	}
	return room
}

// unwrapped joins the lines of a mark that starts at the nth literal, and returns where the last ends.
func (s *Source) unwrapped(n int) (text string, end int) {
	for i, l := range s.literals[n:] {
		if i > 0 && (!l.comment || s.LineStart(l.From) != s.NextLine(end) || s.SkipSpace(end) < l.From) {
			break
		}
		line, more := strings.CutSuffix(strings.TrimSpace(l.inner.Of(s.Text)), goesOn)
		if i > 0 && strings.HasPrefix(line, markPrefix) {
			break
		}
		if text, end = text+line, l.To; !more || !strings.HasPrefix(text, markPrefix) {
			break
		}
	}
	return text, end
}

// markedImport puts a mark after an import. Where that is too long, it leaves out what the import itself shows.
func (s *Source) markedImport(statement string, m markComment, width int) string {
	gap := " "
	if s.language.open == "# " {
		gap = "  "
	}
	line := func() string { return statement + gap + s.language.open + m.String() + s.language.close }
	if Columns(line()) > width && m.name == lastWord(statement) {
		m.name = ""
	}
	if Columns(line()) > width && m.name == "" && !strings.ContainsAny(statement, ",{") {
		m.sum = ""
	}
	return line()
}

func lastWord(text string) string {
	return Last(strings.FieldsFunc(text, func(r rune) bool { return r < utf8.RuneSelf && !isWordByte(byte(r)) }))
}

// blankEnds counts the empty lines before the first line of code, and after the last.
func blankEnds(lines []string) (above, below int) {
	for above < len(lines)-1 && lines[above] == "" {
		above++
	}
	for above+below < len(lines)-1 && lines[len(lines)-1-below] == "" {
		below++
	}
	return above, below
}

// padded widens whole lines by the blank ones that came with a mark, as far as they are still there.
func (s *Source) padded(p placed, lines Span) Span {
	blank := func(from, to int) bool { return from < to && strings.TrimSpace(s.Text[from:to]) == "" }
	for n := p.above; n > 0 && blank(s.LineStart(max(0, lines.From-1)), lines.From); n-- {
		lines.From = s.LineStart(lines.From - 1)
	}
	for n := p.below; n > 0 && blank(lines.To, s.NextLine(lines.To)); n-- {
		lines.To = s.NextLine(lines.To)
	}
	return lines
}

// cutImport removes one of our imports. If another has joined its group, that one takes over the blank lines.
func (s *Source) cutImport(p placed, all []placed) []Splice {
	next := slices.IndexFunc(all, func(o placed) bool {
		return o.kind == importKind && (o.code.To == p.code.From || o.code.From == p.code.To)
	})
	if next < 0 || p.above+p.below == 0 {
		return []Splice{{Span: s.withBreak(s.padded(p, p.code))}}
	}
	heir := all[next]
	heir.above, heir.below = heir.above+p.above, heir.below+p.below
	line := s.markedImport(s.Text[heir.code.From:heir.comment.From], heir.markComment, narrowest)
	return []Splice{{Span: s.withBreak(p.code)}, {Span{heir.code.From, heir.comment.To}, line}}
}

// QuotedPieces cuts a text into string literals of at most so many columns. None but the first starts with a
// space, if that can be helped.
func QuotedPieces(text string, columns int, quoted func(string) string) (pieces []string) {
	const least = 16
	columns = max(columns, least)
	for rest := []rune(text); len(rest) > 0 || pieces == nil; {
		n := min(len(rest), columns)
		for n > 1 && (Columns(quoted(string(rest[:n]))) > columns || n < len(rest) && rest[n] == ' ') {
			n--
		}
		pieces, rest = append(pieces, quoted(string(rest[:n]))), rest[n:]
	}
	return pieces
}

// AboveComments returns the start of the comments that stand directly above a line, or else of the line. Those that
// open the file are its header, and stay first.
func (s *Source) AboveComments(at int) int {
	top := s.LineStart(at)
	for top > 0 {
		line := Span{s.LineStart(top - 1), top}
		if strings.TrimSpace(line.Of(s.Text)) == "" || strings.TrimSpace(line.Of(s.Bare)) != "" {
			return top
		}
		top = line.From
	}
	return s.LineStart(at)
}
