package kit

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxRawDelimiter is C++'s limit on the word in R"word(...)word".
	maxRawDelimiter = 16
	// maxCharLiteral is the length of the longest character literal, '\u{10FFFF}'.
	maxCharLiteral = 12
)

func (s *scanner) afterWord(at int) bool { return at > 0 && isWordByte(s.text[at-1]) }

// followedBy reports whether one of the bytes comes after the one at an offset.
func (s *scanner) followedBy(at int, bytes string) bool {
	return at+1 < len(s.text) && strings.IndexByte(bytes, s.text[at+1]) >= 0
}

// signed reads a literal of a sign and one of the bytes, such as ?".
func (s *scanner) signed(at int, bytes string) (literal, bool) {
	return literal{Span: Span{at, at + 2}, inner: Span{at + 1, at + 2}}, s.followedBy(at, bytes)
}

// wantsValue reports whether an operand comes next, so that "/" opens a pattern and does not divide.
func (s *scanner) wantsValue(at int) bool {
	before := strings.TrimRight(s.text[:at], " \t\r\n")
	if before == "" || strings.HasSuffix(before, "=>") || strings.IndexByte("(,=:[!&|?{;~", before[len(before)-1]) >= 0 {
		return true
	}
	start := len(before)
	for start > 0 && isWordByte(before[start-1]) {
		start--
	}
	return slices.Contains([]string{"return", "typeof", "case", "when", "if", "unless", "and", "or"}, before[start:])
}

// pattern reads /.../ on one line. A "/" in a character class does not close it.
func (s *scanner) pattern(from int) (literal, bool) {
	if from < s.plainUntil {
		return literal{}, false
	}
	inClass, at := false, from+1
	for ; at < len(s.text) && s.text[at] != '\n'; at++ {
		switch c := s.text[at]; {
		case c == '\\':
			at++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return literal{Span: Span{from, at + 1}, inner: Span{from + 1, at}}, true
		}
	}
	s.plainUntil = at
	return literal{}, false
}

// character reads 'x' or '\n', but neither a lifetime nor a digit separator.
func (s *scanner) character(from int) (literal, bool) {
	rest := s.text[from+1 : min(len(s.text), from+maxCharLiteral)]
	_, width := utf8.DecodeRuneInString(rest)
	if strings.HasPrefix(rest, `\`) && len(rest) > 2 {
		width = 2 + max(0, strings.IndexByte(rest[2:], '\''))
	}
	if width == 0 || !strings.HasPrefix(rest[width:], "'") {
		return literal{}, false
	}
	return literal{Span: Span{from, from + width + 2}, inner: Span{from + 1, from + width + 1}}, true
}

// delimited reads a literal whose prefix is followed by any bracket or sign, as in %w(a b) and ~r/a/.
func (s *scanner) delimited(from, prefix int, signs string, nests bool) (literal, bool) {
	at := from + prefix
	if at >= len(s.text) {
		return literal{}, false
	}
	f := form{open: s.text[from : at+1], close: s.text[at : at+1], multiline: true}
	if n := strings.IndexByte("([{<", s.text[at]); n >= 0 {
		f.close, f.nests = ")]}>"[n:n+1], nests
	} else if !strings.Contains(signs, f.close) {
		return literal{}, false
	}
	return s.read(from, f)
}

// heredoc reads from the start of a line through the word that closes it.
func (s *scanner) heredoc(from int, word string, closes func(line string) bool) literal {
	for at := from; at < len(s.text); at = nextLine(s.text, at) {
		if line := s.text[at:lineEnd(s.text, at)]; closes(strings.TrimSpace(line)) {
			span := Span{from, at + strings.Index(line, word) + len(word)}
			return literal{Span: span, inner: span}
		}
	}
	span := Span{from, len(s.text)}
	return literal{Span: span, inner: span}
}

func scriptLiteral(s *scanner, at int) (literal, bool) {
	if s.text[at] != '/' || s.followedBy(at, "/*") || !s.wantsValue(at) {
		return literal{}, false
	}
	return s.pattern(at)
}

func sharpLiteral(s *scanner, from int) (literal, bool) {
	rest := s.text[from:]
	if !HasPrefix(rest, `@"`, `@$"`) {
		return literal{}, false
	}
	l, _ := s.read(from, form{open: rest[:strings.IndexByte(rest, '"')+1], close: `"`, raw: true, multiline: true})
	// A doubled quote stands for one.
	for strings.HasPrefix(s.text[l.To:], `"`) {
		more, _ := s.read(l.To, verbatim(`"`))
		l.To, l.inner.To = more.To, more.inner.To
	}
	return l, true
}

func cppLiteral(s *scanner, at int) (literal, bool) {
	switch rest := s.text[at:]; {
	case rest[0] == '\'':
		return s.character(at)
	case strings.HasPrefix(rest, `R"`):
		n := strings.IndexByte(rest[:min(len(rest), maxRawDelimiter+len(`R"(`))], '(')
		if n >= 0 && !strings.ContainsAny(rest[2:n], "\" \n") {
			return s.read(at, form{open: rest[:n+1], close: ")" + rest[2:n] + `"`, raw: true, multiline: true})
		}
	}
	return literal{}, false
}

func rustLiteral(s *scanner, at int) (literal, bool) {
	switch rest := s.text[at:]; {
	case rest[0] == '\'':
		return s.character(at)
	case rest[0] == 'r' && (!s.afterWord(at) || s.text[at-1] == 'b' && !s.afterWord(at-1)):
		if after := strings.TrimLeft(rest[1:], "#"); strings.HasPrefix(after, `"`) {
			n := len(rest) - len(after)
			return s.read(at, form{open: rest[:n+1], close: `"` + rest[1:n], raw: true, multiline: true})
		}
	}
	return literal{}, false
}

func phpLiteral(s *scanner, at int) (literal, bool) {
	switch rest := s.text[at:]; {
	case rest[0] == '#' && !strings.HasPrefix(rest, "#["):
		return s.read(at, lineComment("#"))
	case strings.HasPrefix(rest, "<<<"):
		if word := leadingWord(strings.TrimLeft(rest[len("<<<"):], ` '"`)); word != "" {
			l := s.heredoc(nextLine(s.text, at), word, func(line string) bool { return leadingWord(line) == word })
			l.From = at
			return l, true
		}
	}
	return literal{}, false
}

func elixirLiteral(s *scanner, at int) (literal, bool) {
	switch rest := s.text[at:]; {
	case rest[0] == '?' && !s.afterWord(at):
		return s.signed(at, `"'#()[]{}`)
	case rest[0] == '~' && leadingWord(rest[1:]) != "":
		// A sigil in quotes reads as an ordinary string.
		return s.delimited(at, 1+len(leadingWord(rest[1:])), "/|", false)
	}
	return literal{}, false
}

func rubyLiteral(s *scanner, at int) (literal, bool) {
	switch rest := s.text[at:]; {
	case rest[0] == '\n' && len(s.heredocs) > 0:
		word := s.heredocs[0]
		s.heredocs = s.heredocs[1:]
		l := s.heredoc(at+1, word, func(line string) bool { return line == word })
		l.From = at
		return l, true
	case strings.HasPrefix(rest, "=begin") && (at == 0 || s.text[at-1] == '\n'):
		return s.read(at, blockComment("=begin", "\n=end", false))
	case strings.HasPrefix(rest, "<<"):
		s.noteHeredoc(rest[len("<<"):])
	case rest[0] == '$', rest[0] == '?' && !s.afterWord(at):
		return s.signed(at, "\"'`")
	case rest[0] == '/' && s.startsOperand(at):
		return s.pattern(at)
	case rest[0] == '%' && s.startsOperand(at):
		if s.followedBy(at, "qQwWiIrsx") {
			return s.delimited(at, 2, `/|!"'`, true)
		}
		return s.delimited(at, 1, "/|!", true)
	}
	return literal{}, false
}

// noteHeredoc reads what follows "<<" in Ruby, where that is also an operator.
func (s *scanner) noteHeredoc(text string) {
	name := strings.TrimLeft(text, `~-'"`)
	if word := leadingWord(name); word != "" && word[0] > '9' && (name != text || word == strings.ToUpper(word)) {
		s.heredocs = append(s.heredocs, word)
	}
}

// startsOperand is wantsValue for Ruby, where a sign that hugs what follows starts an argument: match /a/, not a / b.
func (s *scanner) startsOperand(at int) bool {
	hugs := at+1 < len(s.text) && !s.followedBy(at, " =")
	return hugs && strings.HasSuffix(s.text[:at], " ") || s.wantsValue(at)
}
