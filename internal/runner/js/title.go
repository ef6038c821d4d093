package js

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// A run of UTF-16 units, a code point, or any other escape.
var escape = kit.Lazy(`(?s)(?:\\u[[:xdigit:]]{4})+|\\(?:x[[:xdigit:]]{2}|u\{[[:xdigit:]]+\}|\r\n|.)`)

var controls = strings.NewReplacer("n", "\n", "t", "\t", "r", "\r", "f", "\f", "v", "\v", "b", "\b", "0", "\x00",
	"\r", "", "\n", "")

// titlePieces reads a title made of strings, templates and "+".
func titlePieces(src *kit.Source, title kit.Span) []string {
	pieces := []string{""}
	for _, term := range src.Split(title, '+') {
		if _, end, ok := src.StringAt(term.From); !ok || end != term.To || end-term.From < len(`""`) {
			pieces = append(pieces, "")
			continue
		}
		text := src.Text[term.From+1 : term.To-1]
		for src.Text[term.From] == '`' && strings.Contains(text, "${") {
			literal, hole, _ := strings.Cut(text, "${")
			pieces[len(pieces)-1] += unescaped(literal)
			pieces, text = append(pieces, ""), afterHole(hole)
		}
		pieces[len(pieces)-1] += unescaped(text)
	}
	return pieces
}

// afterHole returns what follows the "}" that ends a template's expression.
func afterHole(text string) string {
	for depth := 1; depth > 0; {
		at := strings.IndexAny(text, "{}")
		if at < 0 {
			return ""
		}
		if depth++; text[at] == '}' {
			depth -= 2
		}
		text = text[at+1:]
	}
	return text
}

// unescaped gives a string's text as the runner has it.
func unescaped(text string) string {
	return escape().ReplaceAllStringFunc(text, func(code string) string {
		if len(code) < len(`\x00`) || !kit.HasPrefix(code, `\x`, `\u`) {
			return controls.Replace(code[1:])
		}
		var units []uint16
		for _, digits := range strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(`\xu{}`, r) }) {
			point, _ := strconv.ParseInt(digits, 16, 32) // One too large is not JavaScript.
			if utf16.IsSurrogate(rune(point)) {
				units = append(units, uint16(point))
			} else {
				units = utf16.AppendRune(units, rune(point))
			}
		}
		return string(utf16.Decode(units))
	})
}
