package ruby

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// byPlace starts the name of an example whose description is not known until it runs.
const byPlace = "example at ./"

// example is an RSpec example, or a call that includes shared ones.
type example struct {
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

func (f file) examples() []example { return kit.Once(f.Source, readExamples) }

func readExamples(src *kit.Source) []example {
	f := outline(src)
	var all []example
	positions, counts, uncounted := map[*node]string{}, map[*node]int{}, map[*node]bool{}
	for _, n := range f.nodes {
		shares := n.keyword == "it_behaves_like" || n.keyword == "include_examples"
		if !n.isGroup() && !n.isExample() && !shares || n.keyword == "test" {
			continue
		}
		group := n.parent
		if group != nil && group.keyword == "module" {
			group = nil
		}
		counts[group]++
		if uncounted[group] = uncounted[group] || n.looped || n.keyword == "include_examples"; !uncounted[group] && (group == nil || positions[group] != "") {
			positions[n] = positions[group] + ":" + strconv.Itoa(counts[group])
		}
		if n.isGroup() || group == nil {
			continue
		}
		e := f.describe(n)
		if shares {
			e.parts[len(e.parts)-1], e.many = kit.Wild, true
		}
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
	e := example{node: n}
	afterConstant := false
	add := func(title string, isConstant bool) {
		if isConstant && e.modules != "" {
			title = kit.Wild + title
		}
		if last := len(e.parts) - 1; afterConstant && (strings.HasPrefix(title, "#") || strings.HasPrefix(title, ".") || strings.HasPrefix(title, "::")) {
			e.parts[last] += title
		} else if title != "" {
			e.parts = append(e.parts, title)
		}
		afterConstant = isConstant
	}
	for _, a := range n.lineage() {
		e.many = e.many || a.looped
		title, isConstant, end := f.title(a, a.args.From)
		switch {
		case a == n && (title == "" || n.keyword == "its" || f.Code[a.args.From] == ':'):
			e.parts = append(e.parts, kit.Wild)
		case a == n:
			e.parts = append(e.parts, title)
		case a.keyword == "module":
			e.modules += title + "::"
		case !a.isGroup():
			e.parts, e.many = append(e.parts, kit.Wild), true
		default:
			add(title, isConstant)
			if second := f.SkipSpace(min(f.SkipSpace(end)+1, a.args.To)); second < a.args.To && f.Code[second] != ':' {
				if title, isConstant, _ = f.title(a, second); title != "" {
					add(title, isConstant)
				}
			}
		}
	}
	return e
}

// matching returns the examples that a test could mean, by the surest rule that gives any.
func (f file) matching(t flake.Test) []example {
	name := description(t)
	placed := t.Name == "" || strings.HasPrefix(t.Name, byPlace)
	// Part of a description is enough, but only a logged test may be one whose description is all made up.
	ends := func(e example) bool {
		for i := range e.parts {
			if title := strings.Join(e.parts[i:], " "); strings.Trim(title, kit.Wild+" ") != "" && kit.Fits(title, name) {
				return true
			}
		}
		return false
	}
	whole := func(e example) bool { return kit.Fits(strings.Join(e.parts, " "), name) }
	atPlace := func(e example) bool {
		return t.Params != "" && t.Params == e.position || t.Params == "" && t.Line > 0 && e.span.From < f.Offset(t.Line+1) && f.Offset(t.Line) < e.span.To
	}
	// A position inside a shared group is longer, and one in a loop cannot be counted.
	within := func(e example) bool { return e.many && strings.HasPrefix(t.Params, e.under) }
	titled := func(e example) bool { return e.parts[len(e.parts)-1] != kit.Wild }
	rules := []func(example) bool{
		func(e example) bool { return e.fixed() && whole(e) },
		func(e example) bool {
			return titled(e) && whole(e) && strings.Trim(strings.Join(e.parts, ""), kit.Wild) != ""
		},
		func(e example) bool {
			return t.File != "" && whole(e) && (isDescribedByMatcher(name) || e.many) && (atPlace(e) || t.Line == 0 && e.many)
		},
		func(e example) bool { return !t.Resolved && titled(e) && ends(e) },
	}
	if placed {
		rules = []func(example) bool{atPlace, within}
	}
	// Whatever the rule, a name ends as the example's own description does.
	all := f.examples()
	mayEnd := func(e example) bool {
		own := e.parts[len(e.parts)-1]
		return strings.HasSuffix(name, own[strings.LastIndex(own, kit.Wild)+1:])
	}
	if !placed && !slices.ContainsFunc(all, mayEnd) {
		return nil
	}
	for _, rule := range rules {
		found := slices.DeleteFunc(slices.Clone(all), func(e example) bool { return !rule(e) })
		if len(found) > 1 && (!slices.ContainsFunc(found, titled) || placed && found[0].many) {
			return found[:1] // Any of these shared groups may hold it, and it is run by name or position.
		} else if len(found) > 0 {
			return found
		}
	}
	return nil
}

// test names an example, keeping what a log said where the source cannot.
func (f file) test(e example, t flake.Test) flake.Test {
	hit := flake.Test{Runner: rspecName, Line: f.Line(e.span.From), Suite: t.Suite, Name: t.Name, Params: t.Params}
	known := t.Name != "" && kit.Fits(strings.Join(e.parts, " "), description(t))
	if class, ok := strings.CutPrefix(e.parts[0], kit.Wild); ok && !known && e.modules != "" && constant().MatchString(class) {
		e.parts = append([]string{e.modules + class}, e.parts[1:]...)
	}
	switch last := len(e.parts) - 1; {
	case e.fixed():
		hit.Suite, hit.Name = e.parts[:last], e.parts[last]
	case !known && e.many && t.Name != "":
		// Only the end of a generated description was given.
		for i := last; i > 0; i-- {
			if groups := strings.Join(e.parts[:i], " "); !strings.Contains(groups, kit.Wild) && kit.Fits(strings.Join(e.parts[i:], " "), description(t)) {
				hit.Suite, hit.Name = e.parts[:i], description(t)
			}
		}
	case t.Name == "" || !known && !e.many:
		hit.Suite, hit.Name = nil, byPlace+f.Path+":"+strconv.Itoa(hit.Line)
	}
	return hit
}

var specFiles = &kit.FileSet{Holds: kit.Own(isSpecFile)}

func locateExample(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return p.Find(t, kit.Search{Among: specFiles, FileIsSure: true, In: func(src *kit.Source) []flake.Test {
		f := outline(src)
		var found []flake.Test
		for _, e := range f.matching(t) {
			found = append(found, f.test(e, t))
		}
		if len(found) > 0 && isMinitestSpec(p, src.Path, src.Bare) {
			return nil
		}
		return found
	}})
}

func listExamples(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return p.ListBeside(t, func(src *kit.Source) []flake.Test {
		f := outline(src)
		var tests []flake.Test
		for _, e := range f.examples() {
			if !slices.ContainsFunc(e.lineage(), func(n *node) bool { return strings.HasPrefix(n.keyword, "shared_") }) {
				tests = append(tests, f.test(e, flake.Test{}))
			}
		}
		return tests
	})
}

// exampleOf finds a resolved test again. Of namesakes it takes the nearest, since marks shift lines.
func exampleOf(p kit.Project, t flake.Test) (f file, e example, namesakes bool, err error) {
	src, err := p.Open(t.File)
	if err != nil {
		return f, e, false, err
	}
	f = outline(src)
	found := f.matching(t)
	if len(found) == 0 {
		return f, e, false, kit.Refusal(t.File + " has no example " + strconv.Quote(description(t)))
	}
	distance := func(e example) int { return max(f.Line(e.span.From)-t.Line, t.Line-f.Line(e.span.From)) }
	return f, slices.MinFunc(found, func(a, b example) int { return cmp.Compare(distance(a), distance(b)) }), len(found) > 1, nil
}
