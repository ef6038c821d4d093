package kit

import (
	"strings"
	"unicode/utf8"
)

// maxHoleDepth bounds strings inside strings, so that no input exhausts the stack.
const maxHoleDepth = 8

// literal is a comment or a string: all of it, and the part between its delimiters.
type literal struct {
	Span
	inner   Span
	comment bool
}

type scanner struct {
	language
	text  string
	depth int
	// heredocs holds the closing words of the bodies that start on the next line.
	heredocs []string
	// plainUntil is the end of a line on which a literal was left open. Trying
	// again there would make a long line cost its length squared.
	plainUntil int
}

func scan(text string, lang language) []literal {
	s := &scanner{language: lang, text: text}
	var found []literal
	for at := 0; at < len(text); {
		if l, ok := s.literalAt(at); ok {
			found, at = append(found, l), l.To
		} else {
			at++
		}
	}
	return found
}

func (s *scanner) literalAt(at int) (literal, bool) {
	if s.special != nil {
		if l, ok := s.special(s, at); ok {
			return l, true
		}
	}
	for _, f := range s.forms {
		if s.text[at] == f.open[0] && strings.HasPrefix(s.text[at:], f.open) {
			return s.read(at, f)
		}
	}
	return literal{}, false
}

// read takes the literal that f opens. A one-line string that never closes is
// not one: its quote is an apostrophe, as in JSX text.
func (s *scanner) read(from int, f form) (literal, bool) {
	start, depth := from+len(f.open), 1
	ending := func(at, to int) (literal, bool) { return literal{Span{from, to}, Span{start, at}, f.comment}, true }
	if f.close == "" {
		end := lineEnd(s.text, start)
		return ending(end, end)
	}
	for at := start; at < len(s.text); at++ {
		switch rest := s.text[at:]; {
		case !f.raw && rest[0] == '\\':
			at += escapeWidth(rest)
		case strings.HasPrefix(rest, f.close):
			if depth--; depth == 0 {
				return ending(at, at+len(f.close))
			}
			at += len(f.close) - 1
		case f.nests && strings.HasPrefix(rest, f.open[max(0, len(f.open)-nestWidth(f)):]):
			depth++
			at += nestWidth(f) - 1
		case f.hole != "" && s.depth < maxHoleDepth && strings.HasPrefix(rest, f.hole):
			at = s.holeEnd(at + len(f.hole))
		case rest[0] == '\n' && !f.multiline && s.depth == 0:
			return literal{}, false
		}
	}
	return ending(len(s.text), len(s.text))
}

// escapeWidth is how many bytes the backslash that starts text escapes.
func escapeWidth(text string) int {
	if strings.HasPrefix(text, "\\\r\n") {
		return 2
	}
	return 1
}

// nestWidth is how much of the opener's end opens an inner level: "/*" whole, but only the "(" of "%w(".
func nestWidth(f form) int { return min(len(f.open), len(f.close)) }

func (s *scanner) holeEnd(at int) int {
	s.depth++
	defer func() { s.depth-- }()
	for depth := 1; at < len(s.text); at++ {
		if l, ok := s.literalAt(at); ok {
			at = l.To - 1
		} else if s.text[at] == '{' {
			depth++
		} else if s.text[at] == '}' {
			if depth--; depth == 0 {
				break
			}
		}
	}
	return at
}

// mask blanks comments, and the insides of strings if asked. Line breaks stay.
func mask(text string, literals []literal, stringsToo bool) string {
	masked := []byte(text)
	for _, l := range literals {
		span := l.Span
		if !l.comment {
			if span = l.inner; !stringsToo {
				continue
			}
		}
		for at := span.From; at < span.To; at++ {
			if masked[at] != '\n' && masked[at] != '\r' {
				masked[at] = ' '
			}
		}
	}
	return string(masked)
}

// lineEnd is the offset of the line break at or after at, with its "\r".
func lineEnd(text string, at int) int {
	n := strings.IndexByte(text[at:], '\n')
	switch {
	case n < 0:
		return len(text)
	case n > 0 && text[at+n-1] == '\r':
		return at + n - 1
	}
	return at + n
}

// nextLine is the offset after the line break at or after at.
func nextLine(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(text)
}

func isWordByte(c byte) bool {
	letter := 'a' <= c|0x20 && c|0x20 <= 'z' || c >= utf8.RuneSelf
	return letter || c == '_' || '0' <= c && c <= '9'
}

// leadingWord returns the identifier that text starts with.
func leadingWord(text string) string {
	n := 0
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return text[:n]
}
