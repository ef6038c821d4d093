package js

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// contextKey is the key of the mark that gave a callback its parameter, which all the guards in it share.
const contextKey = "\x00context"

// Node's skip does not end a test, and a hook cannot keep it from starting, so this guard is in the test itself.
const nodeBodyGuard = `{
	const flaky = NAME;
	if (TITLE === flaky) {
		CONTEXT.skip("Flaky");DONE
		return;
	}
}`

// The parameters of a callback, as far as the second's name.
var parameters = kit.Lazy(`^(?:async\b\s*)?(?:function\b\s*\w*\s*)?(?:\(\s*(\w*)(?:[^,()]*,\s*(\w*))?|(\w+)\s*=>)`)

func nodeGuard(c *call, t flake.Test, st style, note kit.Note) ([]kit.Change, error) {
	edit := c.Quarantine(note).Within(st.width)
	m, ok := c.callback.Match(parameters(), c.Code)
	first := c.SkipSpace(c.Body + 1)
	usable := ok && c.Body > 0 && first >= c.NextLine(c.Body) && (m.Text(1)+m.Text(3) != "" || c.Code[m.To] == ')')
	if !usable {
		return c.skipByOption(edit, t, st)
	}
	if why := c.unnamed(t); why != "" && c.Shared != "" {
		return nil, kit.Refusef("%s (%s line %d)", why, c.Path, c.Line(c.From))
	}
	context := m.Text(1) + m.Text(3)
	if context == "" {
		context = c.freeName()
		span, text := kit.Span{From: m.To - 1, To: m.To + 1}, "("+context+")"
		if st.bareName && !strings.Contains(m.Text(0), "function") {
			// The arrow is part of the edit, so that the name is found again after a formatter.
			span.To, text = c.SkipSpace(span.To)+len("=>"), context+" =>"
		}
		edit.For(contextKey).Replace(span, text)
	}
	title, name, done := context+".name.trim()", t.Name, ""
	if c.Shared != "" && (c.parent != nil || c.between) {
		title, name = context+`.fullName.trim().split(" > ").join(" ")`, guardKey(t)
	}
	if m.Text(2) != "" {
		done = "\n\t\t" + m.Text(2) + "();"
	}
	code := strings.NewReplacer("TITLE", title, "CONTEXT", context, "DONE", done).Replace(nodeBodyGuard)
	indent := c.Indent(c.Close(c.Body)) + st.indent
	return edit.For(guardKey(t)).Insert(c.NextLine(c.Body), indent, st.write(c.trimming(code), indent, name)...).Changes()
}

// skipByOption is for a callback that has no place for a statement.
func (c *call) skipByOption(edit *kit.Edit, t flake.Test, st style) ([]kit.Change, error) {
	const titleAndCallback = 2
	if c.Shared != "" || len(c.arguments) != titleAndCallback {
		return nil, kit.Refusef("the test has no block of its own to put a skip in (%s line %d)", c.Path, c.Line(c.From))
	}
	return edit.For(guardKey(t)).Inline(c.arguments[1].From, st.write("{ skip: true }, ", "", "")[0]).Changes()
}

// freeName returns a name for a test's context that hides no other.
func (c *call) freeName() string {
	scope := c.chain()[0].Of(c.Code)
	name, ok := kit.First([]string{"t", "st", "ctx"}, func(name string) bool { return !mentions(scope, name) })
	if !ok {
		return "flakyContext"
	}
	return name
}

func mentions(code, name string) bool {
	return regexp.MustCompile(`(?:^|[^.\w$])` + regexp.QuoteMeta(name) + `\b`).MatchString(code)
}

// nodeMarks returns a test's guard. Once that is undone and nothing needs the parameter, it returns its mark.
func (c *call) nodeMarks(t flake.Test) []kit.Mark {
	found := c.MarksFor(c.Span, guardKey(t))
	m, ok := c.callback.Match(parameters(), c.Code)
	if !ok || c.Body == 0 || mentions(c.Block().Of(c.Code), m.Text(1)+m.Text(3)) {
		return found
	}
	return slices.Concat(found, c.MarksFor(kit.Span{From: c.From, To: c.Body}, contextKey))
}
