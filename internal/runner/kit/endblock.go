package kit

import (
	"slices"
	"strings"
)

// EndBlock is a pair of braces, or a keyword and its "end".
type EndBlock struct {
	// Open is the offset of the opening word or brace, and End the offset after the closing one.
	Open, End int
	// Parent is the Open of the block around it, or -1.
	Parent int
}

// EndBlocks holds a Ruby or Elixir file's blocks in the order they open.
type EndBlocks []EndBlock

// EndBlocks matches the blocks of a file. opens says whether the keyword at an offset needs an "end".
func (s *Source) EndBlocks(opens func(word string, at int) bool) EndBlocks {
	code := s.Code
	var blocks EndBlocks
	var open []int
	for at := 0; at < len(code); {
		word := leadingName(code[at:])
		next := at + max(len(word), 1)
		// Not a method (x.end), a symbol (:end), a variable (@end) or a key (end:).
		keyword := word != "" && (at == 0 || strings.IndexByte(".:@$", code[at-1]) < 0) && !strings.HasPrefix(code[next:], ":")
		switch {
		case code[at] == '{' || keyword && opens(word, at):
			block := EndBlock{Open: at, End: len(code), Parent: -1}
			if len(open) > 0 {
				block.Parent = blocks[open[len(open)-1]].Open
			}
			open, blocks = append(open, len(blocks)), append(blocks, block)
		case len(open) > 0 && (code[at] == '}' || keyword && word == "end"):
			blocks[open[len(open)-1]].End, open = next, open[:len(open)-1]
		}
		at = next
	}
	return blocks
}

// leadingName is leadingWord for languages whose names may hold "?" and "!".
func leadingName(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool {
		return r != '_' && r != '?' && r != '!' && r < 0x80 && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	if end < 0 {
		return text
	}
	return text[:end]
}

// At returns the block that opens at an offset.
func (b EndBlocks) At(open int) (EndBlock, bool) {
	i, ok := slices.BinarySearchFunc(b, open, func(block EndBlock, at int) int { return block.Open - at })
	if !ok {
		return EndBlock{}, false
	}
	return b[i], true
}

// Around returns the Open of the innermost block that holds an offset, or -1.
func (b EndBlocks) Around(at int) int {
	i, _ := slices.BinarySearchFunc(b, at, func(block EndBlock, at int) int { return block.Open - at })
	if i == 0 {
		return -1
	}
	for block, ok := b[i-1], true; ok; block, ok = b.At(block.Parent) {
		if block.End > at {
			return block.Open
		}
	}
	return -1
}

// Call reads the arguments that start at an offset, just after a call's name.
// It returns them without any parentheses, and the offset of the call's "do" or "{", or -1.
func (s *Source) Call(at int) (args Span, opener int) {
	code := s.Code
	if strings.HasPrefix(code[at:], "(") {
		end := s.Close(at)
		if end < 0 {
			return Span{From: at, To: at}, -1
		}
		args = s.trimmed(Span{From: at + 1, To: end})
		if next := len(code) - len(strings.TrimLeft(code[end+1:], " \t")); strings.HasPrefix(code[next:], "{") || leadingName(code[next:]) == "do" {
			return args, next
		}
		return args, -1
	}
	for i := at; i < len(code); i++ {
		switch c := code[i]; {
		case c == '{' && strings.TrimSpace(code[at:i]) == "", c == 'd' && strings.IndexByte(" \t\n\"'", code[i-1]) >= 0 &&
			leadingName(code[i:]) == "do" && !strings.HasPrefix(code[i:], "do:"):
			return s.trimmed(Span{From: at, To: i}), i
		case c == '(' || c == '[' || c == '{':
			if i = s.Close(i); i < 0 {
				return Span{From: at, To: at}, -1
			}
		case c == '\n' && !s.InLiteral(i):
			if before := strings.TrimSpace(code[at:i]); before == "" || strings.IndexByte(`,\+:`, before[len(before)-1]) < 0 {
				return s.trimmed(Span{From: at, To: i}), -1
			}
		}
	}
	return s.trimmed(Span{From: at, To: len(code)}), -1
}

func (s *Source) trimmed(span Span) Span {
	span.From = min(s.SkipSpace(span.From), span.To)
	span.To = span.From + len(strings.TrimRight(s.Bare[span.From:span.To], " \t\r\n"))
	return span
}

// FirstStatement adds a statement at the start of the body that follows an offset, on that line if the body starts there.
func (e *Edit) FirstStatement(head int, statement string) *Edit {
	s := e.source
	first := s.SkipSpace(head)
	if first < s.NextLine(head) || first == len(s.Code) {
		separator := "; "
		if strings.HasSuffix(s.Code[:head], "{") || strings.HasSuffix(s.Code[:head], "|") {
			separator = " "
		}
		if s.Code[min(first, len(s.Code)-1)] != ';' {
			statement += ";"
		}
		return e.Replace(Span{From: head, To: head}, separator+statement)
	}
	indent := s.Indent(first)
	if leadingName(s.Code[first:]) == "end" || s.Code[first] == '}' {
		indent += s.IndentUnit()
	}
	return e.Insert(s.NextLine(head), indent, statement)
}
