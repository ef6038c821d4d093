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

func quarantine(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	c, err := calls.Only(p, t)
	if err != nil {
		return nil, err
	}
	st := styleOf(p, c.file(), t)
	skipped, plain := c.skippedWord(t.Runner)
	if plain && !st.forbidsSkips && st.keepsLayout(c, len(skipped)-len(kit.Last(c.words).text)) {
		return c.Quarantine(note).Within(st.width).Replace(kit.Last(c.words).Span, skipped).Changes()
	}
	changes, err := guard(p, c, t, st, note)
	if err != nil && plain {
		return c.Quarantine(note).Within(st.width).Replace(kit.Last(c.words).Span, skipped).Changes()
	}
	return changes, err
}

// skippedWord returns what to write for the last word of the callee, if that would skip this test and no other.
func (c *call) skippedWord(runner string) (string, bool) {
	last := kit.Last(c.words).text
	modified := slices.ContainsFunc(c.words[1:], func(w callee) bool { return !slices.Contains(modes, w.text) })
	switch {
	case modified, c.Shared != "", c.indirect, !slices.Contains(testWords, c.words[0].text):
		return "", false
	case runner == jasmine:
		return "xit", last == "it"
	}
	return last + ".skip", true
}

func marks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	c, err := calls.Only(p, t)
	if err != nil {
		return nil, err
	}
	found := slices.Concat(c.ownMarks(), c.guardMarks(t))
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
	t.Params = "" // That is a project or a browser, which no mark goes by.
	return append(c.Vouch(t, found), pins...), err
}

// ownMarks returns our marks on a call, but not those on its subtests.
func (c *call) ownMarks() (found []kit.Mark) {
	from := c.From
	for _, inner := range tests(c.Source) {
		if inner.parent != nil && inner.parent.From == c.From {
			found = append(found, c.MarksFor(kit.Span{From: from, To: inner.From}, "")...)
			from = inner.To
		}
	}
	return append(found, c.MarksFor(kit.Span{From: from, To: c.To}, "")...)
}

// skips returns the splices that take out a call's unconditional skips. A
// conditional one keeps a test from a platform, and is not a quarantine.
func (c *call) skips() []kit.Splice {
	if c.indirect {
		return nil
	}
	var found []kit.Splice
	if option, ok := c.skipOption(); ok {
		found = append(found, option)
	}
	if head := c.words[0]; head.text[0] == 'x' && !c.subtest {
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

// skipOption finds `{ skip: true }` after the title, as Node and Vitest have it, and turns it off.
func (c *call) skipOption() (kit.Splice, bool) {
	if len(c.arguments) < 2 || c.Code[c.arguments[1].From] != '{' || c.Close(c.arguments[1].From) < 0 {
		return kit.Splice{}, false
	}
	_, value, _ := member(c.Source, c.arguments[1].From, "skip")
	reason, end, _ := c.StringAt(value.From)
	return kit.Splice{Span: value, Text: "false"}, value.Of(c.Code) == "true" || reason != "" && end == value.To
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
