package ruby

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxSharedReads bounds the files in which shared examples are looked for, where reads cost.
const maxSharedReads = 6

func quarantineExample(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	own := func(e example, t flake.Test, note kit.Note) ([]kit.Change, error) { return skipOwn(p, e, t, note) }
	return rspecs.Quarantine(own, skipByHook)(p, t, note)
}

// skipOwn prefers metadata, then an "x". Both skip the hooks too, which a call to skip does not.
func skipOwn(p kit.Project, e example, t flake.Test, note kit.Note) ([]kit.Change, error) {
	look := styleOf(p, e.Source)
	edit := e.Quarantine(note).Within(min(look.width, guardWidth))
	keyword := kit.Span{From: e.From, To: e.From + len(e.keyword)}
	at, open, end := e.args.To, ", skip: ", ""
	// Keys cannot follow a hash in braces, and must be written like any that are there.
	takesKeys := e.Code[at-1] != '}' && !strings.Contains(e.args.Of(e.Code), "=>")
	if e.args.From == at {
		at, open, end, takesKeys = keyword.To, "(nil, skip: ", ")", e.Code[keyword.To] != '('
	} else if e.Code[at-1] == ',' {
		at--
	}
	metadata := open + look.message(e.Text[e.LineStart(at):e.LineEnd(at)]+open+end, note) + end
	if !e.titled() {
		edit.For(description(t))
	}
	switch {
	case takesKeys && look.fits(e.Source, at, metadata):
		return edit.Inline(at, metadata).Changes()
	case !look.wantsReasons && e.takesX() && look.fits(e.Source, e.From, "x"):
		return edit.Replace(keyword, "x"+e.keyword).Changes()
	case t.Params == "" && !e.titled():
		t.Params = e.position
	}
	return skipByHook(p, e, t, note)
}

// takesX is false where a longer keyword does not exist, or would leave the lines of its arguments out of line.
func (e example) takesX() bool {
	return e.keyword == e.kind() && e.keyword != "its" && e.Line(e.From) == e.Line(e.args.To)
}

// skipByHook skips one example as it is about to run, wherever it is defined, and before any hook of its group.
func skipByHook(p kit.Project, e example, t flake.Test, note kit.Note) ([]kit.Change, error) {
	look, name := styleOf(p, e.Source), description(t)
	place, key, condition := "/"+kit.Rel(projectDir(p, e.Path), e.Path)+"[", name, "example.full_description == name"
	switch named := t.Name != "" && !strings.HasPrefix(t.Name, byPlace); {
	case named && !e.isWhole(name):
		return nil, kit.Refusal("the example's description is made at run time, so give all of it")
	case named && (t.Params == "" || !e.mayShare(name)) && e.hasOwnDescription(p, name):
	case t.Params == "":
		return nil, kit.Refusal("the example has no description until it has run, so give its position, as in " +
			e.Path + "[1:2]")
	case named:
		// Should the position come to mean an example of another group, that one still runs.
		place, key, condition = place+t.Params[1:], t.Params, "name.start_with?(example.full_description)"
	default:
		place, key, condition, name = place+t.Params[1:], t.Params, "here", ""
	}
	var body []string
	// Examples that a file only defines are run from others, but a position is always in the file that runs it.
	if e.isRunHere() || key == t.Params {
		body = append(look.assign("\t\t", "place", place), "\t\there = example.id.include?(place)")
		if name != "" {
			condition = "here && " + condition
		}
	}
	skip := "\t\tskip " + look.message("\t\tskip  if "+condition, note) + " if " + condition
	return appendGuard(e.file, look, key, note, slices.Concat(
		[]string{"RSpec.configure do |config|", "\tconfig.around do |example|"}, body, look.assign("\t\t", "name", name),
		[]string{skip, "\t\texample.run", "\tend", "end"},
	))
}

// isWhole reports whether a name has its groups too. Any would fit a shared example, so those that include it decide.
func (e example) isWhole(name string) bool {
	includers := list.Filter(e.examples(), func(o example) bool { return o.includesShared() && o.isRunHere() })
	return e.fits(0, name) && (e.isRunHere() || len(includers) == 0 ||
		slices.ContainsFunc(includers, func(o example) bool { return o.fits(0, name) }))
}

// mayShare reports whether several examples could have a description: twins, or a loop's that does not vary it.
func (e example) mayShare(name string) bool {
	counts := map[bool]int{}
	for _, o := range e.examples() {
		if !o.fits(0, name) || !o.titled() && !o.includesShared() {
			continue
		}
		counts[o.includesShared()]++
		inLoop := slices.ContainsFunc(o.lineage(), func(n *node) bool { return n.looped })
		groups := strings.Join(o.parts[:len(o.parts)-1], "")
		if inLoop && (o.fixed() || o.includesShared() && !strings.Contains(groups, kit.Wild)) {
			return true
		}
	}
	return counts[true] > 1 || counts[false] > 1
}

func (e example) isRunHere() bool {
	top, _ := kit.First(e.lineage(), func(n *node) bool { return n.keyword != "module" })
	return top.isGroup()
}

// hasOwnDescription reports whether RSpec knows an example by a name before running it, and does not make it up
// from a matcher. A title may read like one of those, so then it must be found among the shared examples.
func (e example) hasOwnDescription(p kit.Project, name string) bool {
	if title, _, _ := e.title(e.node, e.args.From); !e.includesShared() {
		return title != "" && e.keyword != "its"
	}
	if !isDescribedByMatcher(strings.ReplaceAll(name, shouldBehaveLike, "")) {
		return true
	}
	root := strings.TrimPrefix(projectDir(p, e.Path)+"/spec/", "./")
	files, _ := p.Files(func(file string) bool { return strings.HasPrefix(file, root) && strings.HasSuffix(file, ".rb") })
	files = append([]string{e.Path}, kit.Rank(files, flake.Test{Name: "shared support " + e.args.Of(e.Bare)})...)
	if !kit.ReadsAreFree(p.Tree) {
		files = files[:min(len(files), maxSharedReads)]
	}
	ends := func(o example) bool {
		own := kit.Last(o.parts)
		return o.many && strings.Trim(own, kit.Wild+" ") != "" && kit.Fits(kit.Wild+" "+own, name)
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text := p.Text(file)
		return strings.Contains(text, "shared_") &&
			slices.ContainsFunc(outline(kit.NewSource(file, []byte(text))).examples(), ends)
	})
}

// hookMarks finds the hooks that skip an example, by its description or its position.
func (e example) hookMarks(t flake.Test) (marks []kit.Mark) {
	after := kit.Span{From: e.lineage()[0].span.To, To: len(e.Text)}
	for _, key := range slices.Compact([]string{description(t), t.Params, e.position}) {
		if key != "" {
			marks = append(marks, e.MarksFor(after, key)...)
		}
	}
	return marks
}
