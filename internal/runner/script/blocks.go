package script

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Block is a pair of braces, or a keyword and its "end".
type Block struct {
	// Open is the offset of the opening word or brace, and End the offset after the closing one.
	Open, End int
	// Parent is the Open of the block around it, or -1.
	Parent int
}

// Blocks holds a Ruby or Elixir file's blocks in the order they open.
type Blocks []Block

// NewBlocks matches the blocks of a file. opens says whether the keyword at an offset needs an "end".
func NewBlocks(src *kit.Source, opens func(word string, at int) bool) Blocks {
	code := src.Code
	var blocks Blocks
	var open []int
	for at := 0; at < len(code); {
		word := leadingWord(code[at:])
		next := at + max(len(word), 1)
		// Not a method (x.end), a symbol (:end), a variable (@end) or a key (end:).
		keyword := word != "" && (at == 0 || strings.IndexByte(".:@$", code[at-1]) < 0) && !strings.HasPrefix(code[next:], ":")
		switch {
		case code[at] == '{' || keyword && opens(word, at):
			block := Block{Open: at, End: len(code), Parent: -1}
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

func leadingWord(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool {
		return r != '_' && r != '?' && r != '!' && r < 0x80 && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	if end < 0 {
		return text
	}
	return text[:end]
}

// At returns the block that opens at an offset.
func (b Blocks) At(open int) (Block, bool) {
	i, ok := slices.BinarySearchFunc(b, open, func(block Block, at int) int { return block.Open - at })
	if !ok {
		return Block{}, false
	}
	return b[i], true
}

// Around returns the Open of the innermost block that holds an offset, or -1.
func (b Blocks) Around(at int) int {
	i, _ := slices.BinarySearchFunc(b, at, func(block Block, at int) int { return block.Open - at })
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
func Call(src *kit.Source, at int) (args kit.Span, opener int) {
	code := src.Code
	if strings.HasPrefix(code[at:], "(") {
		end := src.Close(at)
		if end < 0 {
			return kit.Span{From: at, To: at}, -1
		}
		args = trimmed(src, kit.Span{From: at + 1, To: end})
		if next := len(code) - len(strings.TrimLeft(code[end+1:], " \t")); strings.HasPrefix(code[next:], "{") || leadingWord(code[next:]) == "do" {
			return args, next
		}
		return args, -1
	}
	for i := at; i < len(code); i++ {
		switch c := code[i]; {
		case c == '{' && strings.TrimSpace(code[at:i]) == "", c == 'd' && strings.IndexByte(" \t\n\"'", code[i-1]) >= 0 &&
			leadingWord(code[i:]) == "do" && !strings.HasPrefix(code[i:], "do:"):
			return trimmed(src, kit.Span{From: at, To: i}), i
		case c == '(' || c == '[' || c == '{':
			if i = src.Close(i); i < 0 {
				return kit.Span{From: at, To: at}, -1
			}
		case c == '\n' && !src.InLiteral(i):
			if before := strings.TrimSpace(code[at:i]); before == "" || strings.IndexByte(`,\+:`, before[len(before)-1]) < 0 {
				return trimmed(src, kit.Span{From: at, To: i}), -1
			}
		}
	}
	return trimmed(src, kit.Span{From: at, To: len(code)}), -1
}

func trimmed(src *kit.Source, span kit.Span) kit.Span {
	span.From = min(src.SkipSpace(span.From), span.To)
	span.To = span.From + len(strings.TrimRight(src.Bare[span.From:span.To], " \t\r\n"))
	return span
}

// Wild stands for the part of a title that is worked out at run time.
const Wild = "\x00"

var interpolation = kit.Lazy(`#\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}`)

// Title reads the string at an offset, with Wild for each interpolation.
func Title(src *kit.Source, at int) (title string, end int, ok bool) {
	title, end, ok = src.StringAt(at)
	if ok && src.Text[at] != '\'' && !strings.HasPrefix(src.Text[at:], "%q") {
		title = interpolation().ReplaceAllString(title, Wild)
	}
	return title, end, ok
}

// Fits reports whether a title, in which Wild stands for any text, could be name.
func Fits(title, name string) bool {
	if !strings.Contains(title, Wild) {
		return title == name
	}
	parts := strings.Split(title, Wild)
	rest, ok := strings.CutPrefix(name, parts[0])
	if !ok {
		return false
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// FirstStatement adds a statement at the start of the body that follows an offset, on that line if the body starts there.
func FirstStatement(src *kit.Source, edit *kit.Edit, head int, statement string) *kit.Edit {
	first := src.SkipSpace(head)
	if first < src.NextLine(head) || first == len(src.Code) {
		separator := "; "
		if strings.HasSuffix(src.Code[:head], "{") || strings.HasSuffix(src.Code[:head], "|") {
			separator = " "
		}
		if src.Code[min(first, len(src.Code)-1)] != ';' {
			statement += ";"
		}
		return edit.Replace(kit.Span{From: head, To: head}, separator+statement)
	}
	indent := src.Indent(first)
	if leadingWord(src.Code[first:]) == "end" || src.Code[first] == '}' {
		indent += src.IndentUnit()
	}
	return edit.Insert(src.NextLine(head), indent, statement)
}
