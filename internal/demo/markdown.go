package demo

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	htmlTag = kit.Lazy(`(?s)<!--.*?-->|<[^>]*>`)
	// sentenceEnd is tried only on prose, never inside a code span.
	sentenceEnd = kit.Lazy(`\. +`)
)

// block is a paragraph, a list item or code, ready for a terminal.
type block struct {
	// pieces are the sentences of prose, or the lines of code.
	pieces       []string
	code, bullet bool
}

// inert drops what a terminal would obey, as threads are untrusted.
func inert(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, ansi.Strip(s))
}

// blocks reads Markdown as GitHub would show it with every fold open. A link keeps only its label.
func (p palette) blocks(markdown string) (blocks []block) {
	source := []byte(inert(markdown))
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	// The walker returns no error.
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			lines := strings.Split(strings.TrimRight(string(n.Lines().Value(source)), "\n"), "\n")
			blocks = append(blocks, block{code: true, pieces: lines})
		case *ast.HTMLBlock:
			if words := strings.Fields(htmlTag().ReplaceAllString(string(n.Lines().Value(source)), " ")); len(words) > 0 {
				blocks = append(blocks, block{pieces: []string{p.paint(faint, strings.Join(words, " "))}})
			}
		case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
			_, bullet := n.Parent().(*ast.ListItem)
			pieces := strings.Split(p.inline(n, source, plain), sentenceBreak)
			pieces = list.Filter(pieces, func(s string) bool { return s != "" })
			blocks = append(blocks, block{bullet: bullet, pieces: pieces})
		default:
			return ast.WalkContinue, nil
		}
		return ast.WalkSkipChildren, nil
	})
	return blocks
}

// sentenceBreak cannot come from a thread, as inert drops it.
const sentenceBreak = "\x00"

func (p palette) inline(parent ast.Node, source []byte, look style) string {
	var out strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			words := string(n.Value(source))
			if n.SoftLineBreak() || n.HardLineBreak() {
				words += " "
			}
			if !n.IsRaw() {
				unescaped := util.UnescapePunctuations([]byte(words))
				words = inert(string(util.ResolveEntityNames(util.ResolveNumericReferences(unescaped))))
				words = sentenceEnd().ReplaceAllString(words, "."+sentenceBreak)
			}
			out.WriteString(p.paint(look, words))
		case *ast.CodeSpan:
			// Without colour, only the backticks set code apart.
			tick := "`"
			if p.colour {
				tick = ""
			}
			out.WriteString(tick + p.inline(n, source, cyan) + tick)
		case *ast.Emphasis:
			out.WriteString(p.inline(n, source, bold))
		case *ast.AutoLink:
			out.Write(n.Label(source))
		case *ast.RawHTML:
			if string(n.Segments.Value(source)) == "<sub>" {
				look = faint
			}
		default:
			out.WriteString(p.inline(n, source, look))
		}
	}
	return out.String()
}

// news keeps the sentences and the lines of code that an edit added.
func news(before, after []block) (added []block) {
	old := map[string]bool{}
	for _, b := range before {
		for _, piece := range b.pieces {
			old[piece] = true
		}
	}
	for _, b := range after {
		fresh := list.Filter(b.pieces, func(piece string) bool { return !old[piece] })
		if len(fresh) > 0 {
			added = append(added, block{pieces: fresh, code: b.code, bullet: b.bullet})
		}
	}
	return added
}

// lines lays blocks out. Code is never wrapped, so that it can be copied.
func (p palette) lines(blocks []block, width int) (lines []string) {
	for _, b := range blocks {
		if b.code {
			for _, line := range b.pieces {
				lines = append(lines, "    "+p.paint(cyan, line))
			}
			continue
		}
		first, rest := "", ""
		if b.bullet {
			first, rest = "- ", "  "
		}
		for _, line := range wrap(strings.Join(b.pieces, " "), width-len(rest)) {
			lines, first = append(lines, first+line), rest
		}
	}
	return lines
}

// wrap breaks at spaces only: ansi.Wordwrap would also break a flag or a date at its hyphen.
func wrap(prose string, width int) (lines []string) {
	for word := range strings.FieldsSeq(prose) {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
