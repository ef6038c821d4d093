package js

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// Projects wrap these in functions of their own, such as describeWithFlags and itOnLinux.
	declarer = kit.Lazy(`\b(?:\w+\.test\s*\(|(?:[xf]?(?:context|suite|specify)|[xf]?(?:describe|it|test)(?:[A-Z_]\w*)?|` +
		`[a-z]\w*(?:It|Test))\s*[.(<)])`)
	word       = kit.Lazy(`^[\w$]+`)
	rowValue   = kit.Lazy(`%[psdifjoOc#$]|\$[\w#]+(?:\.\w+)*`)
	repeater   = kit.Lazy(`(?:\b(?:for|while)(?:\s+await)?|\.(?:forEach|map|flatMap|each|times))\s*$`)
	condition  = kit.Lazy(`\b(?:if|switch|catch)\s*$`)
	groupWords = []string{"describe", "context", "suite"}
	testWords  = []string{"it", "test", "specify"}
	// tables and conditions take arguments of their own before the title.
	tables     = []string{"each", "for"}
	conditions = []string{"skipIf", "runIf", "if"}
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
	title []string
	group bool
	// subtest is true of Node's t.test. indirect is true where a project's own function or condition picks the callee.
	subtest, indirect bool
	// arguments are those from the title on, and callback is the one that is a function, if any is.
	arguments []kit.Span
	callback  kit.Span
	// host is the test's file, where another declares it.
	host *kit.Source
	// twin is true if another call in the file has the very same titles.
	twin   bool
	parent *call
	// open is the offset of the "(" before the title.
	open int
	// doubt is 0 when the name that it was found by is the whole chain of literal titles.
	doubt int
	// unsaid counts the outer groups that the name left out. between is true if it has groups that the source lacks.
	unsaid  int
	between bool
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
	var found, around []*call
	for _, m := range kit.Matches(declarer(), src.Code) {
		c := callAt(src, m.From)
		if c == nil || len(around) > 0 && kit.Last(around).open >= c.open {
			continue
		}
		for len(around) > 0 && !kit.Last(around).Holds(c.From) {
			around = around[:len(around)-1]
		}
		c.parent = kit.Last(around)
		switch outer := c.parent; {
		case outer == nil || outer.group || c.subtest:
		case outer.indirect && !c.indirect:
			// What holds tests is a group, whatever it is called.
			outer.group = true
		case imported(src) == node && !c.indirect:
			c.subtest = true
		default:
			continue
		}
		found, around = append(found, c), append(around, c)
	}
	return slices.DeleteFunc(found, func(c *call) bool { return c.group })
}

func callAt(src *kit.Source, from int) *call {
	before := src.Before(from)
	if strings.HasSuffix(before, ".") || strings.HasSuffix(src.Code[:from], "$") || strings.HasSuffix(before, "function") {
		return nil
	}
	c := &call{Source: src}
	if c.From = from; !c.readCallee() {
		return nil
	}
	head := c.words[0].text
	if unprefixed := strings.TrimLeft(head, "xf"); slices.Contains(slices.Concat(groupWords, testWords), unprefixed) {
		head = unprefixed
	}
	c.group = slices.Contains(groupWords, head) || c.wrapped() || c.has("describe")
	c.indirect = !c.group && !c.subtest && !slices.Contains(testWords, head)
	c.readChoice()
	if !strings.HasPrefix(src.Code[c.open:], "(") {
		return nil
	}
	if c.To = src.Close(c.open) + 1; c.To == 0 || !c.readArguments() {
		return nil
	}
	return c
}

func (c *call) readCallee() bool {
	for at := c.From; ; at = c.SkipSpace(at + 1) {
		text := word().FindString(c.Code[at:min(len(c.Code), at+64)])
		switch {
		case len(c.words) == 1 && text == "test":
			c.subtest = true
		case len(c.words) > 0 && !slices.Contains(modifiers, text), text == "":
			return false
		}
		c.words = append(c.words, callee{kit.Span{From: at, To: at + len(text)}, text})
		at = c.SkipSpace(at + len(text))
		if slices.Contains(tables, text) || slices.Contains(conditions, text) {
			at = afterTable(c.Source, at)
		}
		if !strings.HasPrefix(c.Code[at:], ".") {
			c.open = at
			return true
		}
	}
}

// readChoice moves on to the title's bracket in `(ci ? it.skip : it)(` and `itIf(ci)(`.
func (c *call) readChoice() {
	from, end := c.From, c.Close(c.open)
	if strings.HasPrefix(c.Code[c.open:], ")") {
		from, end = c.Enclosing(c.open), c.open
	}
	if from >= 0 && end >= 0 && strings.HasPrefix(c.Code[end:], ")(") {
		c.From, c.open, c.indirect = from, end+1, true
	}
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
	if c.arguments = arguments; callback > 0 {
		if c.callback = arguments[callback]; c.Code[c.callback.To-1] == '}' {
			c.Body = c.Enclosing(c.callback.To - 1)
		}
	}
	if c.has(tables...) {
		var pieces []string
		for _, piece := range c.title {
			pieces = append(pieces, rowValue().Split(piece, -1)...)
		}
		c.title = pieces
	}
	hasText := strings.Join(c.title, "") != ""
	switch {
	case c.indirect:
		return callback > 0 && hasText
	case c.subtest:
		// A regular expression has a method of that name, which takes one argument.
		return len(arguments) > 1
	}
	return callback > 0 || hasText || c.has(tables...) || len(arguments) > 1 && len(c.words) == 1
}

func isFunction(src *kit.Source, argument kit.Span) bool {
	code := argument.Of(src.Code)
	arrow := strings.Contains(code, "=>") && !kit.HasPrefix(code, "'", `"`, "`")
	return !strings.HasPrefix(code, "{") && (arrow || strings.Contains(code, "function"))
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
	// A loop or a function need not have braces.
	head := c.Before(c.From)
	if strings.HasSuffix(head, ")") {
		looped = looped || repeater().MatchString(before(max(0, c.Enclosing(len(head)-1))))
	}
	return looped, callback || strings.HasSuffix(head, "=>") && c.Enclosing(c.From) == c.body()
}

// body returns the "{" of the group around a call, or -1 at the top of the file.
func (c *call) body() int {
	if c.parent == nil {
		return -1
	}
	return c.parent.Body
}

// makesSeveral reports whether a table, a loop or a shared function makes several tests of a call.
func (c *call) makesSeveral() bool {
	// A computed title of a group alone, such as a class's name, makes no more tests.
	return len(c.title) > 1 || slices.ContainsFunc(c.chain(), func(link *call) bool {
		looped, shared := link.surroundings()
		return looped || shared || link.has(tables...)
	})
}
