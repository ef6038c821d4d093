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
		prefixed := at > 0 && strings.IndexByte(".:@$", code[at-1]) >= 0
		keyword := word != "" && !prefixed && !strings.HasPrefix(code[next:], ":")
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
	n := 0
	for n < len(text) && (isWordByte(text[n]) || text[n] == '?' || text[n] == '!') {
		n++
	}
	return text[:n]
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
		return s.callInBrackets(at)
	}
	for i := at; i < len(code); i++ {
		switch c := code[i]; {
		case c == '{' && strings.TrimSpace(code[at:i]) == "", c == 'd' && s.isDo(i):
			return s.Trim(at, i), i
		case s.bracket(i) > 0:
			if i = s.Close(i); i < 0 {
				return Span{at, at}, -1
			}
		case c == '\n' && !s.InLiteral(i) && !HasSuffix(strings.TrimSpace(code[at:i]), ",", `\`, "+", ":"):
			return s.Trim(at, i), -1
		}
	}
	return s.Trim(at, len(code)), -1
}

func (s *Source) callInBrackets(open int) (args Span, opener int) {
	end := s.Close(open)
	if end < 0 {
		return Span{open, open}, -1
	}
	if rest := strings.TrimLeft(s.Code[end+1:], " \t"); strings.HasPrefix(rest, "{") || leadingName(rest) == "do" {
		return s.Trim(open+1, end), len(s.Code) - len(rest)
	}
	return s.Trim(open+1, end), -1
}

// isDo reports whether the keyword "do" is at an offset, and not a key or part of a name.
func (s *Source) isDo(at int) bool {
	apart := strings.IndexByte(" \t\n\"'", s.Code[at-1]) >= 0
	return apart && leadingName(s.Code[at:]) == "do" && !strings.HasPrefix(s.Code[at:], "do:")
}

// FirstStatement adds a statement to the start of the body after an offset, on that line if the body starts there.
func (e *Edit) FirstStatement(head int, statement string) *Edit {
	if head == 0 {
		return e.noBlock()
	}
	s := e.source
	first := s.SkipSpace(head)
	if first < s.NextLine(head) || first == len(s.Code) {
		separator := "; "
		if HasSuffix(s.Code[:head], "{", "|") {
			separator = " "
		}
		if s.Code[min(first, len(s.Code)-1)] != ';' {
			statement += ";"
		}
		return e.Inline(head, separator+statement)
	}
	indent := s.Indent(first)
	if leadingName(s.Code[first:]) == "end" || s.Code[first] == '}' {
		indent += s.IndentUnit()
	}
	return e.Insert(s.NextLine(head), indent, statement)
}
