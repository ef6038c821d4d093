package js

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// guard writes the skip of one test where ".skip" would not do.
func guard(p kit.Project, c *call, t flake.Test, st style, note kit.Note) ([]kit.Change, error) {
	if t.Runner == node {
		return nodeGuard(c, t, st, note)
	}
	if why := cmp.Or(c.unnamed(t), unguardable(p, c, t)); why != "" {
		return nil, kit.Refusef("%s (%s line %d)", why, c.Path, c.Line(c.From))
	}
	src, name := c.file(), fullTitle(t)
	edit := src.Quarantine(note).Within(st.width)
	at, indent := len(src.Text), ""
	var code string
	switch t.Runner {
	case jest:
		code = st.forJest()
	case vitest:
		code, name = c.forVitest(edit, st), guardKey(t)
	case playwright:
		code = c.forPlaywright()
	default:
		code = c.forOneProcess(t, st)
		// A hook outside any group would be for every file's tests.
		if end, ok := c.endOfGroup(t); ok {
			at, indent = src.LineStart(end), src.Indent(end)+st.indent
		} else if hasNamesake(p, t) {
			return nil, kit.Refusal("a test in another file has the same title, and would be skipped too")
		}
	}
	if st.plugin && repeatsHook(src, t.Runner, at, code) {
		code = excused(code, t.Runner)
	}
	lines := st.write(c.trimming(code), indent, name)
	if !strings.HasSuffix(strings.TrimRight(src.Text[:at], "\r"), "\n\n") {
		lines = append([]string{""}, lines...)
	}
	return edit.For(guardKey(t)).Insert(at, indent, lines...).Changes()
}

// repeatsHook reports whether a guard would be the second hook of its kind in a group, or one of Mocha's outside any.
func repeatsHook(src *kit.Source, runner string, at int, code string) bool {
	if strings.HasPrefix(code, "{") || runner == jest {
		return false
	}
	hook, _, _ := strings.Cut(code, "(")
	group := src.Enclosing(at)
	isSibling := func(m kit.Match) bool {
		around := src.Enclosing(m.From)
		return around == group || src.Ours(m.Span) && around >= 0 && src.Enclosing(around) == group
	}
	hooks := kit.Matches(regexp.MustCompile(`\b`+regexp.QuoteMeta(hook)+`\(`), src.Code)
	return runner == mocha && group < 0 || slices.ContainsFunc(hooks, isSibling)
}

// excused puts a hook in a block, where Mocha's lint rules do not take it for a sibling. Playwright's need a comment
// too. It names no rule, since plugins rename theirs, and an unknown one is an error.
func excused(code, runner string) string {
	const name = "\n\tconst flaky = NAME;"
	hook, rest, _ := strings.Cut(code, name)
	if runner == playwright {
		hook = "// eslint-disable-next-line\n\t" + hook
	}
	return "{" + name + "\n\t" + hook + strings.ReplaceAll(rest, "\n", "\n\t") + "\n}"
}

// trimming keeps a guard's trim only where it may be needed.
func (c *call) trimming(code string) string {
	if c.mayBePadded() {
		return code
	}
	return strings.ReplaceAll(code, ".trim()", "")
}

// guardKey tells a test's guard from those of its siblings.
func guardKey(t flake.Test) string { return strings.ReplaceAll(fullTitle(t), angle, " ") }

func (c *call) guardMarks(t flake.Test) []kit.Mark {
	if t.Runner == node {
		return c.nodeMarks(t)
	}
	src := c.file()
	found := src.MarksFor(src.Whole(), guardKey(t))
	// The name that was added to an import goes with the last guard that uses it.
	if own, ok := wordsImport(src); ok && !mentions(src.Code[own.To:], vitestHook) {
		found = append(found, src.MarksFor(kit.Span{To: own.To}, importKey)...)
	}
	return found
}

// endOfGroup returns the "}" of the outermost group around a test, if it starts its line.
func (c *call) endOfGroup(t flake.Test) (int, bool) {
	src, group := c.file(), c.chain()[0]
	if c.host != nil || !group.group {
		group = groupAround(src, t)
		sameTitle := func(g *call) bool { return g.From != group.From && slices.Equal(g.title, group.title) }
		// Without the call in sight, only a title that is spelt out, and once, shows which group it is.
		if group == nil || len(group.title) > 1 || !c.between || slices.ContainsFunc(outermost(src), sameTitle) {
			return 0, false
		}
	}
	end := src.Close(group.Body)
	return end, group.Body > 0 && end > 0 && src.SkipSpace(src.LineStart(end)) == end
}
