package js

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// Projects wrap describe in functions of their own, such as describeWithFlags.
	declarer   = kit.Lazy(`\b[xf]?(?:describe(?:[A-Z]\w*)?|context|suite|it|test|specify)\s*[.(<]`)
	word       = kit.Lazy(`^[\w$]+`)
	rowValue   = kit.Lazy(`%[psdifjoOc#$]|\$[\w#]+(?:\.\w+)*`)
	repeater   = kit.Lazy(`(?:\b(?:for|while)(?:\s+await)?|\.(?:forEach|map|flatMap|each|times))\s*$`)
	condition  = kit.Lazy(`\b(?:if|switch|catch)\s*$`)
	groupWords = []string{"describe", "context", "suite"}
	// tables and conditions take arguments of their own before the title.
	tables     = []string{"each", "for"}
	conditions = []string{"skipIf", "runIf"}
	skips      = []string{"skip", "todo", "fixme"}
	// modes change how tests run, and can have ".skip" after them.
	modes     = []string{"concurrent", "sequential", "serial", "parallel", "shuffle"}
	modifiers = slices.Concat(tables, conditions, skips, modes, []string{"describe", "only", "failing", "fails", "fail"})
)

// call is a test or a group of tests in the source.
type call struct {
	*kit.Source
	// Decl's Body is the "{" of its callback.
	kit.Decl
	// words is the callee: "it", or "test", "describe", "skip".
	words []callee
	// title holds the literal pieces of the title. Between them it is generated.
	title  []string
	group  bool
	parent *call
	// open is the offset of the "(" before the title.
	open int
	// doubt is 0 when the name that it was found by is the whole chain of literal titles.
	doubt int
}

type callee struct {
	kit.Span
	text string
}

func (c *call) has(words ...string) bool {
	return slices.ContainsFunc(c.words[1:], func(w callee) bool { return slices.Contains(words, w.text) })
}

// wrapped reports whether a project's own function declares the group, and so may add to its title.
func (c *call) wrapped() bool {
	_, rest, found := strings.Cut(c.words[0].text, "describe")
	return found && rest != ""
}

// chain returns the groups around a call, outermost first, and then the call.
func (c *call) chain() []*call {
	if c == nil {
		return nil
	}
	return append(c.parent.chain(), c)
}

// tests returns a file's tests in order.
func tests(src *kit.Source) []*call { return kit.Once(src, readTests) }

func readTests(src *kit.Source) []*call {
	var found []*call
	var parent *call
	for _, m := range kit.Matches(declarer(), src.Code) {
		c := callAt(src, m.From)
		if c == nil {
			continue
		}
		for parent != nil && !parent.Holds(c.From) {
			parent = parent.parent
		}
		c.parent = parent
		switch {
		case c.group:
			parent = c
		case len(found) == 0 || !found[len(found)-1].Holds(c.From):
			found = append(found, c)
		}
	}
	return found
}

func callAt(src *kit.Source, from int) *call {
	before := src.Before(from)
	if strings.HasSuffix(before, ".") || strings.HasSuffix(src.Code[:from], "$") || strings.HasSuffix(before, "function") {
		return nil
	}
	c := &call{Source: src}
	c.From = from
	for at := from; ; at = src.SkipSpace(at + 1) {
		text := word().FindString(src.Code[at:min(len(src.Code), at+64)])
		if len(c.words) > 0 && !slices.Contains(modifiers, text) {
			return nil
		}
		c.words = append(c.words, callee{kit.Span{From: at, To: at + len(text)}, text})
		at = src.SkipSpace(at + len(text))
		if slices.Contains(tables, text) || slices.Contains(conditions, text) {
			at = afterTable(src, at)
		}
		if !strings.HasPrefix(src.Code[at:], ".") {
			c.open = at
			break
		}
	}
	if !strings.HasPrefix(src.Code[c.open:], "(") {
		return nil
	}
	if c.To = src.Close(c.open) + 1; c.To == 0 {
		return nil
	}
	head := strings.TrimLeft(c.words[0].text, "xf")
	c.group = slices.Contains(groupWords, head) || c.wrapped() || c.has("describe")
	if !c.readArguments() {
		return nil
	}
	return c
}

// afterTable passes over any type arguments, and then a bracket or a template.
func afterTable(src *kit.Source, at int) int {
	if strings.HasPrefix(src.Code[at:], "<") {
		at += strings.Index(src.Code[at:], ">(") + 1
	}
	if _, end, ok := src.StringAt(at); ok {
		return src.SkipSpace(end)
	}
	return src.SkipSpace(max(at, src.Close(at)+1))
}

// readArguments is false for a call that declares nothing, such as test.skip(onCI, "why").
func (c *call) readArguments() bool {
	arguments := c.Split(kit.Span{From: c.open + 1, To: c.To - 1}, ',')
	if len(arguments) == 0 || isFunction(c.Source, arguments[0]) {
		return false
	}
	c.title = titlePieces(c.Source, arguments[0])
	callback := slices.IndexFunc(arguments, func(argument kit.Span) bool { return isFunction(c.Source, argument) })
	if callback > 0 && c.Code[arguments[callback].To-1] == '}' {
		c.Body = c.Enclosing(arguments[callback].To - 1)
	}
	if c.has(tables...) {
		var pieces []string
		for _, piece := range c.title {
			pieces = append(pieces, rowValue().Split(piece, -1)...)
		}
		c.title = pieces
	}
	return callback > 0 || strings.Join(c.title, "") != ""
}

func isFunction(src *kit.Source, argument kit.Span) bool {
	code := argument.Of(src.Code)
	arrow := strings.Contains(code, "=>") && !kit.HasPrefix(code, "'", `"`, "`")
	return !strings.HasPrefix(code, "{") && (arrow || strings.Contains(code, "function"))
}

// titlePieces reads a title made of strings, templates and "+".
func titlePieces(src *kit.Source, title kit.Span) []string {
	pieces := []string{""}
	for _, term := range src.Split(title, '+') {
		text, end, ok := src.StringAt(term.From)
		if !ok || end != term.To {
			pieces = append(pieces, "")
			continue
		}
		for src.Text[term.From] == '`' && strings.Contains(text, "${") {
			literal, hole, _ := strings.Cut(text, "${")
			pieces[len(pieces)-1] += literal
			pieces = append(pieces, "")
			_, text, _ = strings.Cut(hole, "}")
		}
		pieces[len(pieces)-1] += text
	}
	return pieces
}

// surroundings reports whether a loop, or a function that could be called from
// anywhere, lies between a call and its group.
func (c *call) surroundings() (looped, shared bool) {
	limit := -1
	if c.parent != nil {
		limit = max(c.parent.open, c.parent.Body)
	}
	before := func(at int) string { return c.Code[max(0, at-32):at] }
	callback := false
	for open := c.Enclosing(c.From); open > limit; open = c.Enclosing(open) {
		head := c.Before(open)
		switch {
		case c.Code[open] == '(':
			looped = looped || repeater().MatchString(before(open))
			callback = false
		case strings.HasSuffix(head, ")"):
			keyword := before(max(0, c.Enclosing(len(head)-1)))
			looped = looped || repeater().MatchString(keyword)
			callback = callback || !repeater().MatchString(keyword) && !condition().MatchString(keyword)
		case !kit.HasSuffix(head, "else", "try"):
			callback = true
		}
	}
	return looped, callback
}

// makesSeveral reports whether a table, a loop or a shared function makes several tests of a call.
func (c *call) makesSeveral() bool {
	// A computed title of a group alone, such as a class's name, makes no more tests.
	return len(c.title) > 1 || slices.ContainsFunc(c.chain(), func(link *call) bool {
		looped, shared := link.surroundings()
		return looped || shared || link.has(tables...)
	})
}
