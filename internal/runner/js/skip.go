package js

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// A statement that skips whatever the conditions.
var skipStatement = kit.Lazy(`(?:\bpending|\b(?:this|test|ctx|context)\.(?:skip|fixme))\(\s*(?:true\s*,?\s*)?` +
	`(?:['"` + "`" + `]\s*['"` + "`" + `]\s*)?\)[ \t]*;?`)

func quarantine(c *call, t flake.Test, note kit.Note) ([]kit.Change, error) {
	last := kit.Last(c.words)
	modified := slices.ContainsFunc(c.words[1:], func(w callee) bool { return !slices.Contains(modes, w.text) })
	if modified || kit.HasPrefix(c.words[0].text, "x", "f") {
		written := strings.Join(strings.Fields(c.Text[c.From:last.To]), "")
		return nil, kit.Refusal("the test is declared with " + written + ", which a skip cannot be added to")
	}
	skipped := last.text + ".skip"
	if t.Runner == jasmine {
		if last.text != "it" {
			return nil, kit.Refusal("the test is declared with " + last.text + ", which is not Jasmine's and " +
				"has no skipped form")
		}
		skipped = "xit"
	}
	return c.Quarantine(note).Replace(last.Span, skipped).Changes()
}

func marks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	c, err := calls.Only(p, t)
	if err != nil {
		return nil, err
	}
	found := c.Marks(c.Span)
	for _, link := range c.chain() {
		for _, skip := range link.skips() {
			// Undoing a group's skip would start its other tests too, and a test with no body cannot run.
			if link != c || c.has("todo") {
				found = append(found, c.TheirSkip(skip.Span)...)
			} else {
				found = append(found, c.TheirSkip(skip.Span, skip)...)
			}
		}
	}
	found = append(found, valuePins(p, t, c)...)
	pins, err := orderPins(p, t)
	return append(found, pins...), err
}

// skips returns the splices that take out a call's unconditional skips. A
// conditional one keeps a test from a platform, and is not a quarantine.
func (c *call) skips() []kit.Splice {
	var found []kit.Splice
	if head := c.words[0]; head.text[0] == 'x' {
		found = append(found, kit.Splice{Span: head.Span, Text: head.text[1:]})
	}
	for i, w := range c.words[1:] {
		if slices.Contains(skips, w.text) {
			dot := c.words[i].To + strings.LastIndexByte(c.Code[c.words[i].To:w.From], '.')
			found = append(found, kit.Splice{Span: kit.Span{From: dot, To: w.To}})
		}
	}
	for _, statement := range c.statements(skipStatement(), c.Code) {
		found = append(found, c.Cut(statement.Span))
	}
	return found
}

// statements returns the matches that are statements of a call's body itself, under no condition.
func (c *call) statements(pattern *regexp.Regexp, view string) (found []kit.Match) {
	if c.Body == 0 {
		return nil
	}
	for _, m := range c.Block().Matches(pattern, view) {
		before := c.Before(m.From)
		starts := strings.ContainsAny(before[len(before)-1:], "{};")
		// Without semicolons, the line before ends a statement unless it leaves one open.
		if !starts && c.Line(len(before)-1) < c.Line(m.From) {
			starts = !opensStatement(c.Source, before)
		}
		if starts && c.Enclosing(m.From) == c.Body {
			found = append(found, m)
		}
	}
	return found
}

func opensStatement(src *kit.Source, code string) bool {
	if strings.HasSuffix(code, ")") {
		open := max(0, src.Enclosing(len(code)-1))
		return condition().MatchString(code[max(0, open-32):open])
	}
	return strings.HasSuffix(code, "else") || strings.ContainsAny(code[len(code)-1:], "=>&|?:,.")
}
