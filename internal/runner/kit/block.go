package kit

import (
	"regexp"
	"strings"
)

// Block is a named pair of braces, such as a class.
type Block struct {
	Name string
	// Head runs from the keyword to the "{", and Body from there past the "}".
	Head, Body Span
}

// Blocks finds the declarations that a pattern starts, whose first group is the
// name. One with no braces of its own is left out.
func (s *Source) Blocks(declaration *regexp.Regexp) []Block {
	var blocks []Block
	found := Matches(declaration, s.Code)
	for i, m := range found {
		limit := len(s.Code)
		if i+1 < len(found) {
			limit = found[i+1].From
		}
		if open := s.Next(m.To, limit, "{};"); open < limit && s.Close(open) > 0 {
			blocks = append(blocks, Block{m.Text(1), Span{m.From, open}, Span{open, s.Close(open) + 1}})
		}
	}
	return blocks
}

// Around returns the blocks that hold an offset, outermost first, and their names.
func Around(blocks []Block, at int) (around []Block, names []string) {
	for _, b := range blocks {
		if b.Body.Holds(at) {
			around, names = append(around, b), append(names, b.Name)
		}
	}
	return around, names
}

// Next returns the offset of the first of the signs that is outside brackets, or else the limit.
func (s *Source) Next(at, limit int, signs string) int {
	for at < limit && strings.IndexByte(signs, s.Code[at]) < 0 {
		at = max(at, s.Close(at)) + 1
	}
	return min(at, limit)
}

// Split cuts a span at each separator outside brackets, and trims the parts.
func (s *Source) Split(span Span, separator byte) []Span {
	var parts []Span
	for from := span.From; from <= span.To; {
		at := s.Next(from, span.To, string(separator))
		if part := (Span{s.SkipSpace(from), max(from, len(s.Before(at)))}); part.From < part.To {
			parts = append(parts, part)
		}
		from = at + 1
	}
	return parts
}

// Before returns the code before an offset, less any white space at its end.
func (s *Source) Before(at int) string { return strings.TrimRight(s.Code[:at], " \t\r\n") }
