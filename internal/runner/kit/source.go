package kit

import (
	"sort"
	"strings"
)

// Span is the bytes from From up to, but not including, To.
type Span struct{ From, To int }

// Holds reports whether the span covers an offset.
func (s Span) Holds(at int) bool { return s.From <= at && at < s.To }

// Of returns that part of a text.
func (s Span) Of(text string) string { return text[s.From:s.To] }

// Source is one file in three views of equal length, so that an offset found
// in one holds in the others. Line breaks are the file's own: "\r\n" stays.
type Source struct {
	Path string
	// Text is the file without its byte order mark.
	Text string
	// Bare is Text with comments blanked.
	Bare string
	// Code is Bare with the insides of strings blanked too. Their quotes stay.
	Code string

	language language
	encoding encoding
	literals []literal
	// lines holds the offset of each line.
	lines []int
	// missing is true for a file that does not exist yet.
	missing bool
	// outlines holds what Once has worked out, one of each type.
	outlines []any
}

// Once outlines a file only the first time, since many searches may ask. Nobody may change the result.
func Once[T any](s *Source, outline func(*Source) T) T {
	for _, known := range s.outlines {
		if value, ok := known.(T); ok {
			return value
		}
	}
	value := outline(s)
	s.outlines = append(s.outlines, value)
	return value
}

// NewSource scans a file in the language that its name shows.
func NewSource(path string, content []byte) *Source {
	s := &Source{Path: path, language: languageOf(path), lines: []int{0}}
	s.Text, s.encoding = decode(content)
	s.literals = scan(s.Text, s.language)
	s.Bare, s.Code = mask(s.Text, s.literals, false), mask(s.Text, s.literals, true)
	for at := range len(s.Text) {
		if s.Text[at] == '\n' {
			s.lines = append(s.lines, at+1)
		}
	}
	return s
}

var unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, "\\`", "`")

// Whole spans the file.
func (s *Source) Whole() Span { return Span{0, len(s.Text)} }

// Line returns the number, from 1, of the line that holds an offset.
func (s *Source) Line(at int) int { return sort.SearchInts(s.lines, at+1) }

// Offset returns where a line starts, or the end of the file for a line past it.
func (s *Source) Offset(line int) int {
	if line > len(s.lines) {
		return len(s.Text)
	}
	return s.lines[max(line, 1)-1]
}

// LineStart returns the start of the line that holds an offset.
func (s *Source) LineStart(at int) int { return s.Offset(s.Line(at)) }

// LineEnd returns the end of that line, before its break.
func (s *Source) LineEnd(at int) int { return lineEnd(s.Text, at) }

// NextLine returns the start of the line after it.
func (s *Source) NextLine(at int) int { return nextLine(s.Text, at) }

// Indent returns the white space that starts that line.
func (s *Source) Indent(at int) string {
	line := s.Text[s.LineStart(at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// IndentUnit returns one level of the file's indentation: that of its first indented line of code.
func (s *Source) IndentUnit() string {
	for _, at := range s.lines {
		if indent := s.Indent(at); indent != "" && s.startsCode(at) {
			return indent
		}
	}
	if strings.HasSuffix(s.Path, ".go") {
		return "\t"
	}
	return "    "
}

// SkipSpace returns the first offset from at that is neither white space nor a comment.
func (s *Source) SkipSpace(at int) int {
	return len(s.Bare) - len(strings.TrimLeft(s.Bare[at:], " \t\r\n"))
}

// Trim returns a span without the white space and comments at its ends.
func (s *Source) Trim(from, to int) Span {
	from = min(s.SkipSpace(from), to)
	return Span{from, from + len(strings.TrimRight(s.Bare[from:to], " \t\r\n"))}
}

// OnLine reports whether a span covers any of a line.
func (s *Source) OnLine(span Span, line int) bool {
	return span.From < s.Offset(line+1) && s.Offset(line) < span.To
}

// LineText returns a line, with its break.
func (s *Source) LineText(line int) string { return s.Text[s.Offset(line):s.Offset(line+1)] }

// Close returns the offset of the bracket that closes the one at open, or -1.
func (s *Source) Close(open int) int {
	if open < 0 || open >= len(s.Code) || s.bracket(open) <= 0 {
		return -1
	}
	for at, depth := open, 0; at < len(s.Code); at++ {
		if depth += s.bracket(at); depth == 0 {
			return at
		}
	}
	return -1
}

// Enclosing returns the offset of the innermost bracket that is open at an offset, or -1.
// Given a closing bracket, that is its partner.
func (s *Source) Enclosing(at int) int {
	for depth := 0; at > 0; {
		at--
		if depth += s.bracket(at); depth > 0 {
			return at
		}
	}
	return -1
}

// bracket is 1 for an opening bracket, -1 for a closing one and otherwise 0.
func (s *Source) bracket(at int) int {
	switch s.Code[at] {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// StatementEnd returns the start of the next line that is outside the brackets,
// strings and backslash continuations opened from at onwards.
func (s *Source) StatementEnd(at int) int {
	for depth := 0; at < len(s.Code); at++ {
		depth += s.bracket(at)
		if s.Code[at] == '\n' && depth <= 0 && !s.InLiteral(at+1) && !s.continued(at+1) {
			return at + 1
		}
	}
	return len(s.Code)
}

// continued reports whether the line that starts at an offset follows a backslash.
func (s *Source) continued(at int) bool {
	return HasSuffix(s.Code[:at], "\\\n", "\\\r\n")
}

// blockEnd returns the end of the statement on the line of at, and of the more
// deeply indented statements after it.
func (s *Source) blockEnd(at int) int {
	depth := len(s.Indent(at))
	end := s.StatementEnd(s.LineStart(at))
	for next := s.SkipSpace(end); next < len(s.Code) && len(s.Indent(next)) > depth; next = s.SkipSpace(end) {
		end = s.StatementEnd(next)
	}
	return end
}

// startsCode reports whether the line that starts at an offset opens with code.
func (s *Source) startsCode(at int) bool {
	first := at + len(s.Indent(at))
	return first < s.LineEnd(at) && s.Bare[first] != ' ' && !s.InLiteral(at)
}

// InLiteral reports whether an offset is inside a string or comment that began before it.
func (s *Source) InLiteral(at int) bool {
	l, ok := s.literalAround(at)
	return ok && l.From < at
}

func (s *Source) literalAround(at int) (literal, bool) {
	i := sort.Search(len(s.literals), func(i int) bool { return s.literals[i].To > at })
	if i == len(s.literals) || s.literals[i].From > at {
		return literal{}, false
	}
	return s.literals[i], true
}

// StringAt reads the string that opens at an offset, and returns where it ends.
// Escaped quotes and backslashes are undone; other escapes stay as written.
func (s *Source) StringAt(at int) (value string, end int, ok bool) {
	l, ok := s.literalAround(at)
	if !ok || l.comment || l.From != at {
		return "", at, false
	}
	return unescape.Replace(l.inner.Of(s.Text)), l.To, true
}

// newline returns the line break in use around an offset.
func (s *Source) newline(at int) string {
	end := s.NextLine(at)
	if !strings.HasSuffix(s.Text[:end], "\n") {
		end = s.LineStart(at)
	}
	if strings.HasSuffix(s.Text[:end], "\r\n") {
		return "\r\n"
	}
	return "\n"
}
