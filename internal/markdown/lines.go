// Package markdown splits a GitHub comment into lines and says which are code
// and which are quoted. It takes one pass, whatever the nesting: a full parser
// is quadratic on some input, and anyone can write a comment.
package markdown

import "strings"

// Line is one visible line of a comment.
type Line struct {
	// Text has no line ending, quote markers or HTML comments.
	Text string
	// Quoted is true inside a block quote.
	Quoted bool
	// Block numbers the fenced or <pre> block that holds the line, from 1. It is 0 outside them.
	Block int
	// Escaped is true in a <pre> block, where "&lt;" stands for "<".
	Escaped bool
}

const (
	minFence = 3
	// maxTildes is the longest fence of tildes. A longer one is a rule in a pasted log, as Catch2 prints.
	maxTildes = 40
)

// scanner is the state between lines.
type scanner struct {
	lines  []Line
	blocks int
	// closer ends the open block: a fence or an HTML end tag.
	closer      string
	blockQuoted bool
	inComment   bool
	// quoteTags counts the open <blockquote> elements.
	quoteTags int
}

// Lines returns the lines of body, without the fences around code.
func Lines(body string) []Line {
	s := scanner{lines: make([]Line, 0, strings.Count(body, "\n")+1)}
	for line := range strings.Lines(body) {
		s.scan(strings.TrimRight(line, "\r\n"))
	}
	return s.lines
}

func (s *scanner) scan(line string) {
	text, quoted := unquote(line)
	switch {
	case s.closer == "":
	case !s.blockQuoted:
		s.code(line)
		return
	case quoted:
		s.code(text)
		return
	default:
		// A block ends with the quote that holds it.
		s.closer = ""
	}
	if !s.inComment && s.openFence(text, quoted) {
		return
	}
	text = s.uncomment(text)
	if strings.Contains(text, "<") {
		s.quoteTags = max(0, s.quoteTags+strings.Count(text, "<blockquote")-strings.Count(text, "</blockquote"))
		if s.openElement(text, quoted) {
			return
		}
	}
	s.lines = append(s.lines, Line{Text: text, Quoted: quoted || s.quoteTags > 0})
}

// code takes a line of the open block.
func (s *scanner) code(text string) {
	last, closed := text, false
	if s.closer[0] == '<' {
		last, _, closed = strings.Cut(text, s.closer)
		last = strings.TrimSuffix(last, "</code>")
	} else if fence := strings.TrimSpace(text); strings.HasPrefix(fence, s.closer) &&
		strings.Trim(fence, s.closer[:1]) == "" {
		last, closed = "", true
	}
	if !closed || last != "" {
		s.lines = append(s.lines,
			Line{Text: last, Quoted: s.blockQuoted || s.quoteTags > 0, Block: s.blocks, Escaped: s.closer[0] == '<'})
	}
	if closed {
		s.closer = ""
	}
}

func (s *scanner) open(closer string, quoted bool) {
	s.blocks++
	s.closer, s.blockQuoted = closer, quoted
}

func (s *scanner) openFence(text string, quoted bool) bool {
	if len(text) < minFence || !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return false
	}
	text = strings.TrimLeft(text, " \t-*+.0123456789")
	if text == "" || text[0] != '`' && text[0] != '~' {
		return false
	}
	info := strings.TrimLeft(text, text[:1])
	fence := text[:len(text)-len(info)]
	rule := text[0] == '~' && len(fence) > maxTildes
	codeSpan := text[0] == '`' && strings.Contains(info, "`")
	if len(fence) < minFence || rule || codeSpan {
		return false
	}
	s.open(fence, quoted)
	// People paste a log's first line straight after the fence.
	if strings.Contains(strings.TrimSpace(info), " ") {
		s.lines = append(s.lines, Line{Text: info, Quoted: quoted, Block: s.blocks})
	}
	return true
}

// openElement starts a block at a <pre> or <code> that the line leaves open.
func (s *scanner) openElement(text string, quoted bool) bool {
	for _, name := range [...]string{"pre", "code"} {
		before, after, found := strings.Cut(text, "<"+name+">")
		closer := "</" + name + ">"
		if !found || strings.Count(before, "`")%2 == 1 || name == "code" && strings.Contains(after, closer) {
			continue
		}
		s.lines = append(s.lines, Line{Text: before, Quoted: quoted})
		s.open(closer, quoted)
		s.code(strings.TrimPrefix(after, "<code>"))
		return true
	}
	return false
}

// uncomment takes out HTML comments, which may span lines.
func (s *scanner) uncomment(text string) string {
	if !s.inComment && !strings.Contains(text, "<!--") {
		return text
	}
	var kept strings.Builder
	inSpan := false
	for text != "" {
		if s.inComment {
			var closed bool
			_, text, closed = strings.Cut(text, "-->")
			s.inComment = !closed
			continue
		}
		before, after, found := strings.Cut(text, "<!--")
		kept.WriteString(before)
		inSpan = inSpan != (strings.Count(before, "`")%2 == 1)
		if found && inSpan {
			kept.WriteString("<!--")
		}
		text, s.inComment = after, found && !inSpan
	}
	return kept.String()
}

// unquote strips every level of quote marker.
func unquote(line string) (text string, quoted bool) {
	for {
		rest := strings.TrimLeft(line, " ")
		if !strings.HasPrefix(rest, ">") || len(line)-len(rest) > 3 {
			return line, quoted
		}
		line, quoted = strings.TrimPrefix(rest[1:], " "), true
	}
}
