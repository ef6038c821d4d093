package ruby

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// byPlace starts the name of an example whose description is not known until it runs.
const byPlace = "example at ./"

// example is an RSpec example, or a call that includes shared ones.
type example struct {
	file
	kit.Decl
	*node
	// parts holds the descriptions that RSpec joins with spaces, the example's own last.
	parts []string
	// modules is what most likely qualifies a described class: the modules around it.
	modules string
	// position is RSpec's id for it within the file, such as "[1:2]", or "" if that cannot be counted.
	position string
	// under starts the position of every example that it makes.
	under string
	// many is true if it stands for several examples, or for ones defined elsewhere.
	many bool
}

// fixed reports whether the description can be read from the source.
func (e example) fixed() bool { return !strings.Contains(strings.Join(e.parts, ""), kit.Wild) }

// titled reports whether the example's own description is more than an expression.
func (e example) titled() bool { return kit.Last(e.parts) != kit.Wild }

// fits reports whether the parts from one on could read as name.
func (e example) fits(from int, name string) bool {
	return kit.Fits(strings.Join(e.parts[from:], " "), name)
}

// endsIn reports whether name could be the end of the description, and is not all made up.
func (e example) endsIn(name string) bool {
	for i := range e.parts {
		if strings.Trim(strings.Join(e.parts[i:], ""), kit.Wild+" ") != "" && e.fits(i, name) {
			return true
		}
	}
	return false
}

func (f file) examples() []example { return kit.Once(f.Source, readExamples) }

// includesShared is true of a call that stands for examples defined elsewhere.
func (n *node) includesShared() bool {
	return strings.HasPrefix(n.keyword, "it_") || n.keyword == "include_examples"
}

const shouldBehaveLike = "it should behave like"

// nestings gives the words with which a call that includes shared examples describes the group that it makes.
var nestings = map[string]string{"it_behaves_like": "behaves like", "it_should_behave_like": shouldBehaveLike}

// group returns the node whose children RSpec counts n among, or nil at the top.
func (n *node) group() *node {
	if n.parent != nil && n.parent.keyword == "module" {
		return nil
	}
	return n.parent
}

// positionsOf numbers groups and examples as RSpec does, as in ":1:2", as far as they can be counted.
func positionsOf(nodes []*node) map[*node]string {
	positions, counts, uncounted := map[*node]string{}, map[*node]int{}, map[*node]bool{}
	for _, n := range nodes {
		group := n.group()
		counts[group]++
		uncounted[group] = uncounted[group] || n.looped || n.includesShared() && nestings[n.keyword] == ""
		if !uncounted[group] && (group == nil || positions[group] != "") {
			positions[n] = positions[group] + ":" + strconv.Itoa(counts[group])
		}
	}
	return positions
}

func readExamples(src *kit.Source) (all []example) {
	f := outline(src)
	nodes := list.Filter(f.nodes, func(n *node) bool {
		return n.keyword != "test" && (n.isGroup() || n.isExample() || n.includesShared())
	})
	positions := positionsOf(nodes)
	for _, n := range nodes {
		if n.isGroup() || n.group() == nil {
			continue
		}
		e := f.describe(n)
		if positions[n] != "" {
			e.position = "[" + positions[n][1:] + "]"
		}
		for _, a := range n.lineage() {
			e.under = cmp.Or(positions[a], e.under)
		}
		e.under = "[" + strings.TrimPrefix(e.under+":", ":")
		all = append(all, e)
	}
	return all
}

// describe builds an example's description as RSpec does, with no space between a class and "#method".
func (f file) describe(n *node) example {
	e := example{file: f, Decl: kit.Decl{Span: n.span, Body: n.body}, node: n, many: n.looped || n.includesShared()}
	afterConstant := false
	add := func(title string, isConstant bool) {
		if isConstant && e.modules != "" {
			title = kit.Wild + title
		}
		if last := len(e.parts) - 1; afterConstant && (kit.HasPrefix(title, "#", ".", "::")) {
			e.parts[last] += title
		} else if title != "" {
			e.parts = append(e.parts, title)
		}
		afterConstant = isConstant
	}
	for _, a := range n.parent.lineage() {
		e.many = e.many || a.looped
		switch title, isConstant, end := f.title(a, a.args.From); {
		case a.keyword == "module":
			e.modules += title + "::"
		case nestings[a.keyword] != "":
			e.parts, e.many = append(e.parts, nestings[a.keyword]+" "+title), true
		case !a.isGroup():
			e.parts, e.many = append(e.parts, kit.Wild), true
		default:
			add(title, isConstant)
			if second, isConstant := f.secondTitle(a, end); second != "" {
				add(second, isConstant)
			}
		}
	}
	e.parts = slices.Concat(e.parts, f.nesting(n), []string{f.ownTitle(n)})
	return e
}

// secondTitle reads what may follow a group's first description, which ends at an offset.
func (f file) secondTitle(n *node, end int) (title string, isConstant bool) {
	if at := f.SkipSpace(min(f.SkipSpace(end)+1, n.args.To)); at < n.args.To && f.Code[at] != ':' {
		title, isConstant, _ = f.title(n, at)
	}
	return title, isConstant
}

// nesting describes the group that a call makes for shared examples, if it makes one.
func (f file) nesting(n *node) []string {
	if title, isConstant, _ := f.title(n, n.args.From); nestings[n.keyword] != "" && title != "" && !isConstant {
		return []string{nestings[n.keyword] + " " + title}
	}
	return nil
}

// ownTitle is the last part of an example's description, or Wild if RSpec makes that up.
func (f file) ownTitle(n *node) string {
	title, _, _ := f.title(n, n.args.From)
	if title == "" || n.keyword == "its" || n.includesShared() || f.Code[n.args.From] == ':' {
		return kit.Wild
	}
	return title
}

// isAt reports whether an example has a test's position, or else its line.
func (e example) isAt(t flake.Test) bool {
	if t.Params != "" {
		return t.Params == e.position
	}
	return t.Line > 0 && e.OnLine(e.marked(), t.Line)
}

// isMarkedAs knows an example with no description by our mark, however far its line has moved.
func (e example) isMarkedAs(name string) bool {
	return name != "" && !e.titled() && len(e.MarksFor(e.Span, name)) > 0
}

// marked spans an example along with any mark of ours above it, which has taken its line.
func (e example) marked() kit.Span {
	if !e.Ours(kit.Span{From: e.From, To: e.args.To}) {
		return e.Span
	}
	return kit.Span{From: e.AboveComments(e.From), To: e.To}
}

// descriptionRules lists the ways in which a described test may mean an example, the surest first.
// Part of a description is enough, but only a logged test may be one whose description is all made up.
func descriptionRules(t flake.Test) []func(example) bool {
	name := description(t)
	return []func(example) bool{
		func(e example) bool { return e.fixed() && e.fits(0, name) },
		func(e example) bool { return e.isMarkedAs(name) },
		func(e example) bool {
			return e.titled() && e.fits(0, name) && strings.Trim(strings.Join(e.parts, ""), kit.Wild) != ""
		},
		func(e example) bool {
			placed := t.File != "" && (e.isAt(t) || t.Line == 0 && e.many)
			return placed && e.fits(0, name) && (e.many || isDescribedByMatcher(name))
		},
		func(e example) bool { return !t.Resolved && e.titled() && e.endsIn(name) },
		func(e example) bool { return t.File != "" && e.includesShared() && e.fits(0, name) },
	}
}

// matching returns the examples that a test could mean, by the surest rule that gives any.
func (f file) matching(t flake.Test) []example {
	name, all, rules := description(t), f.examples(), descriptionRules(t)
	// Whatever the rule, a name ends as the example's own description does.
	mayEnd := func(e example) bool {
		own := kit.Last(e.parts)
		return strings.HasSuffix(name, own[strings.LastIndex(own, kit.Wild)+1:])
	}
	placed := t.Name == "" || strings.HasPrefix(t.Name, byPlace)
	if placed {
		// A position inside a shared group is longer, and one in a loop cannot be counted.
		within := func(e example) bool { return e.many && strings.HasPrefix(t.Params, e.under) }
		rules = []func(example) bool{
			func(e example) bool { return e.isAt(t) }, func(e example) bool { return e.isMarkedAs(name) }, within,
		}
	} else if !slices.ContainsFunc(all, mayEnd) {
		return nil
	}
	found := kit.Surest(all, rules...)
	if t.Params != "" {
		found = kit.Prefer(found, func(e example) bool { return e.isAt(t) })
	}
	ownsIt := func(e example) bool { return e.titled() && (!e.many || !placed && !e.fits(0, name)) }
	if len(found) < 2 || slices.ContainsFunc(found, ownsIt) {
		return found
	}
	// Any of these loops and shared groups may hold it, and it is run and skipped by name or position.
	found = kit.Prefer(found, func(e example) bool { return e.isAt(t) })
	return kit.Prefer(found, func(e example) bool { return e.loopsOverWordOf(name) })[:1]
}

// loopsOverWordOf reports whether the last list of words above the example has one that is in a name.
func (e example) loopsOverWordOf(name string) bool {
	lists := wordList().FindAllStringSubmatch(e.Bare[:e.From], -1)
	return len(lists) > 0 && kit.Contains(name, strings.Fields(kit.Last(lists)[1])...)
}

var wordList = kit.Lazy(`%[wi][\[(]([^\])]*)`)

// called names an example, and says whether it can be changed without changing others.
func (e example) called(t flake.Test) example {
	if e.Test = e.test(t); e.many {
		e.Shared = kit.Generated
	}
	return e
}

// test keeps what a log said where the source cannot.
func (e example) test(t flake.Test) flake.Test {
	hit := flake.Test{Runner: rspecName, Line: e.Line(e.From), Suite: t.Suite, Name: t.Name, Params: t.Params}
	known := t.Name != "" && e.fits(0, description(t))
	class, partial := strings.CutPrefix(e.parts[0], kit.Wild)
	if partial && !known && e.modules != "" && constant().MatchString(class) {
		e.parts = append([]string{e.modules + class}, e.parts[1:]...)
	}
	switch last := len(e.parts) - 1; {
	case e.fixed():
		hit.Suite, hit.Name = e.parts[:last], e.parts[last]
	case !known && e.many && t.Name != "":
		if groups := e.groupsBefore(description(t)); groups != nil {
			hit.Suite, hit.Name = groups, description(t)
		}
	case t.Name == "" || !known && !e.many:
		hit.Suite, hit.Name = nil, byPlace+e.Path+":"+strconv.Itoa(hit.Line)
	}
	return hit
}

// groupsBefore returns the groups that were left out, when only the end of a generated description was given.
func (e example) groupsBefore(end string) []string {
	for i := 1; i < len(e.parts) && !strings.Contains(e.parts[i-1], kit.Wild); i++ {
		if e.fits(i, end) {
			return e.parts[:i]
		}
	}
	return nil
}

var specFiles = &kit.FileSet{Holds: kit.Own(isSpecFile)}

var rspecs = kit.Outline[example]{
	All: func(_ kit.Project, src *kit.Source, _ flake.Test) []example {
		isShared := func(n *node) bool { return strings.HasPrefix(n.keyword, "shared_") }
		own := func(e example) bool { return !slices.ContainsFunc(e.lineage(), isShared) }
		return list.Map(list.Filter(outline(src).examples(), own), func(e example) example { return e.called(flake.Test{}) })
	},
	Meant: func(p kit.Project, src *kit.Source, t flake.Test) []example {
		found := outline(src).matching(t)
		if len(found) > 0 && isMinitestSpec(p, src.Path, src.Bare) {
			return nil
		}
		return list.Map(found, func(e example) example { return e.called(t) })
	},
}
