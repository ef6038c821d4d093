package demo

import "github.com/flaketender/flaketender/internal/runner/kit"

// style is a terminal's SGR code.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	purple style = "35"
	cyan   style = "36"
)

var word = kit.Lazy(`[^\s\x00]+`)

type palette struct{ colour bool }

// paint styles each word by itself, so that a line can be broken at any space.
func (p palette) paint(s style, text string) string {
	if !p.colour || s == plain {
		return text
	}
	return word().ReplaceAllString(text, "\x1b["+string(s)+"m${0}\x1b[0m")
}
