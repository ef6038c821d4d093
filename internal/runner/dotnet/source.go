package dotnet

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	classHead     = kit.Lazy(`\b(?:class|record|struct)\s+(\p{Lu}[\pL\pN_]*)`)
	namespaceHead = kit.Lazy(`\bnamespace\s+([\w.]+)`)
	fileNamespace = kit.Lazy(`\bnamespace\s+([\w.]+)\s*;`)
	// A method that follows an attribute list.
	methodHead    = kit.Lazy(`\]\s*((?:[\w.<>?]+\s+)+)(` + identifier + `)\s*(?:<[\w\s,]+>)?\s*\(`)
	attributeName = kit.Lazy(`^(?:\w+\.)*(\w+?)(?:Attribute)?\s*(\(|$)`)
	// Projects derive their own, such as WindowsFact.
	testAttribute = kit.Lazy(`(?:Fact|Theory|TestMethod)$|^(?:Test|TestCase|TestCaseSource)$`)
)

type attribute struct {
	kit.Span
	name string
	// list is the brackets around it, and arguments is empty if it has none.
	list      kit.Span
	arguments []kit.Span
	// closer is the offset of its ")", or -1.
	closer int
}

// isRow is true of an attribute that holds the arguments of one case.
func (a attribute) isRow() bool { return a.name == "InlineData" || a.name == "TestCase" }

type method struct {
	*kit.Source
	kit.Decl
	attributes []attribute
	classes    []kit.Block
}

// attributesBefore reads the attribute lists that end at an offset, in the order written.
func attributesBefore(src *kit.Source, at int) (all []attribute, from int) {
	for from = at; strings.HasSuffix(src.Before(from), "]"); {
		end := len(src.Before(from))
		open := src.Enclosing(end - 1)
		if open < 0 {
			break
		}
		var list []attribute
		for _, span := range src.Split(kit.Span{From: open + 1, To: end - 1}, ',') {
			m, ok := span.Match(attributeName(), src.Code)
			if !ok {
				continue
			}
			a := attribute{Span: span, name: m.Text(1), list: kit.Span{From: open, To: end}, closer: -1}
			if m.Text(2) != "" {
				a.closer = src.Close(m.To - 1)
				a.arguments = src.Split(kit.Span{From: m.To, To: a.closer}, ',')
			}
			list = append(list, a)
		}
		all, from = append(list, all...), open
	}
	return all, from
}

func (m method) attribute(match func(name string) bool) (attribute, bool) {
	return kit.First(m.attributes, func(a attribute) bool { return match(a.name) })
}

// tests returns a file's test methods.
func tests(_ kit.Project, src *kit.Source, _ flake.Test) []method {
	classes, namespaces := src.Blocks(classHead()), src.Blocks(namespaceHead())
	outer := kit.Group(fileNamespace(), src.Code)
	var found []method
	for _, head := range kit.Matches(methodHead(), src.Code) {
		m, start := method{Source: src}, head.Group(1).From
		m.Test = flake.Test{Runner: name, Line: src.Line(head.Group(2).From), Name: head.Text(2)}
		m.attributes, m.From = attributesBefore(src, start)
		m.classes, m.Test.Suite = kit.Around(classes, start)
		_, inner := kit.Around(namespaces, start)
		m.Test.Package = strings.TrimSuffix(kit.Qualify(outer, ".", strings.Join(inner, ".")), ".")
		m.To = src.Close(head.To-1) + 1
		if _, ok := m.attribute(testAttribute().MatchString); !ok || len(m.classes) == 0 || m.To == 0 {
			continue
		}
		if next := src.SkipSpace(m.To); strings.HasPrefix(src.Code[next:], "{") {
			m.Body, m.To = next, max(next, src.Close(next))+1
		}
		if strings.Contains(modifiersOf(src, kit.Last(m.classes)), "abstract") {
			m.Shared = kit.Inherited
		}
		found = append(found, m)
	}
	return found
}

// matching returns the tests in a file that a name could mean. A stack frame
// writes a nested class with a dot, so the two are compared alike.
func matching(p kit.Project, src *kit.Source, t flake.Test) []method {
	dotted := func(t flake.Test) string { return "." + strings.ReplaceAll(qualified(t), "+", ".") }
	return slices.DeleteFunc(tests(p, src, t), func(m method) bool {
		return !strings.HasSuffix(dotted(m.Test), dotted(t)) || t.Resolved && dotted(m.Test) != dotted(t)
	})
}

func isTestFile(file string) bool {
	inTests := kit.Contains(strings.ToLower(file), "test", "spec")
	return path.Ext(file) == ".cs" && (inTests || testClass().MatchString(kit.Stem(file)))
}

var (
	testFiles = &kit.FileSet{Holds: isTestFile}
	outline   = kit.Outline[method]{All: tests, Meant: matching}
)

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return outline.Locate(p, t, kit.Search{Among: testFiles, Needle: t.Name})
}

// listTests returns the tests of t's project, which share a process.
func listTests(p kit.Project, t flake.Test) ([]flake.Test, error) {
	dir := p.NearestDir(t.File, projectFiles...)
	inProject := func(file string) bool { return isTestFile(file) && (dir == "." || strings.HasPrefix(file, dir+"/")) }
	return outline.List(p, t, inProject)
}
