package dotnet

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// opening follows a method's name, up to its parameters.
const opening = `\s*(?:<[\w\s,]+>)?\s*\(`

var (
	classHead     = kit.Lazy(`\b(?:class|record|struct)\s+(\p{Lu}[\pL\pN_]*)`)
	namespaceHead = kit.Lazy(`\bnamespace\s+([\w.]+)`)
	fileNamespace = kit.Lazy(`\bnamespace\s+([\w.]+)\s*;`)
	// A method that follows an attribute list.
	methodHead    = kit.Lazy(`\]\s*(?:#.*\s+)*((?:[\w.<>?]+\s+)+)(` + identifier + `)` + opening)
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
	// modifiers takes in the type that it returns.
	modifiers, parameters kit.Span
	// heritage is set for a test that the class inherits.
	heritage *inheritance
}

// attributesBefore reads the attribute lists that end at an offset, in the order written.
func attributesBefore(src *kit.Source, at int) (all []attribute, from int) {
	for from = at; strings.HasSuffix(src.Code[:codeEnd(src, from)], "]"); {
		end := codeEnd(src, from)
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

// codeEnd returns where the code before an offset ends, passing over directives such as #pragma.
func codeEnd(src *kit.Source, at int) int {
	for {
		at = len(src.Before(at))
		start := src.LineStart(max(0, at-1))
		if !strings.HasPrefix(strings.TrimSpace(src.Code[start:at]), "#") {
			return at
		}
		at = start
	}
}

func (m method) has(modifier string) bool {
	return slices.Contains(strings.Fields(m.modifiers.Of(m.Code)), modifier)
}

func (m method) isTest() bool {
	_, ok := m.attribute(testAttribute().MatchString)
	return ok && len(m.classes) > 0 && m.To > 0
}

// declaration returns the method that has a test's attributes.
func (m method) declaration() method {
	if m.heritage != nil {
		return m.heritage.origin
	}
	return m
}

func (m method) attribute(match func(name string) bool) (attribute, bool) {
	return kit.First(m.attributes, func(a attribute) bool { return match(a.name) })
}

// scopes is the classes and namespaces of a file.
type scopes struct {
	classes, namespaces []kit.Block
	// outer is the namespace of the whole file.
	outer string
}

func scopesOf(src *kit.Source) scopes {
	return kit.Once(src, func(src *kit.Source) scopes {
		return scopes{src.Blocks(classHead()), src.Blocks(namespaceHead()), kit.Group(fileNamespace(), src.Code)}
	})
}

func classesOf(src *kit.Source) []kit.Block { return scopesOf(src).classes }

// placedAt returns a method with no code, in the classes and the namespace around an offset.
func placedAt(src *kit.Source, at int, called string) method {
	m, in := method{Source: src}, scopesOf(src)
	m.Test = flake.Test{Runner: name, Line: src.Line(at), Name: called}
	m.classes, m.Test.Suite = kit.Around(in.classes, at)
	_, inner := kit.Around(in.namespaces, at)
	m.Test.Package = strings.TrimSuffix(kit.Qualify(in.outer, ".", strings.Join(inner, ".")), ".")
	return m
}

// methodAt reads the method of a match whose groups are its modifiers and its name.
func methodAt(src *kit.Source, head kit.Match) method {
	m := placedAt(src, head.Group(2).From, head.Text(2))
	m.modifiers, m.To = head.Group(1), src.Close(head.To-1)+1
	m.attributes, m.From = attributesBefore(src, m.modifiers.From)
	if m.To == 0 {
		return m
	}
	m.parameters = kit.Span{From: head.To, To: m.To - 1}
	if next := src.Next(m.To, len(src.Code), "{;="); strings.HasPrefix(src.Code[next:], "{") {
		m.Body, m.To = next, max(next, src.Close(next))+1
	}
	if len(m.classes) > 0 && strings.Contains(modifiersOf(src, kit.Last(m.classes)), "abstract") {
		m.Shared = kit.Inherited
	}
	return m
}

// tests returns a file's test methods.
func tests(_ kit.Project, src *kit.Source, _ flake.Test) []method {
	all := list.Map(kit.Matches(methodHead(), src.Code), func(head kit.Match) method { return methodAt(src, head) })
	return list.Filter(all, method.isTest)
}

// fits reports whether a name could mean a method. A stack frame writes a nested class with a dot, so the two are
// compared alike.
func (m method) fits(t flake.Test) bool {
	dotted := func(t flake.Test) string { return "." + strings.ReplaceAll(qualified(t), "+", ".") }
	return strings.HasSuffix(dotted(m.Test), dotted(t)) && (!t.Resolved || dotted(m.Test) == dotted(t))
}

func declared(p kit.Project, src *kit.Source, t flake.Test) []method {
	return list.Filter(tests(p, src, t), func(m method) bool { return m.fits(t) })
}

// declaredOrInherited places a test that a base class defines at the class that runs it.
func declaredOrInherited(p kit.Project, src *kit.Source, t flake.Test) []method {
	if found := declared(p, src, t); len(found) > 0 || len(t.Suite) == 0 || !isWord().MatchString(t.Name) {
		return found
	}
	for _, block := range classesOf(src) {
		m := placedAt(src, block.Body.From, t.Name)
		if !m.fits(t) {
			continue
		}
		if from, ok := inherited(p, part{src, block}, t.Name); ok {
			m.heritage, m.Shared, m.Test.Line = &from, kit.Inherited, src.Line(block.Head.From)
			m.Span = kit.Span{From: block.Head.From, To: block.Head.From}
			return []method{m}
		}
	}
	return nil
}

func isTestFile(file string) bool {
	inTests := kit.Contains(strings.ToLower(file), "test", "spec")
	return path.Ext(file) == ".cs" && (inTests || testClass().MatchString(kit.Stem(file)))
}

var (
	testFiles = &kit.FileSet{Holds: isTestFile}
	ownTests  = kit.Outline[method]{Meant: declared}
	outline   = kit.Outline[method]{All: tests, Meant: declaredOrInherited}
)

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	found, err := ownTests.Locate(p, t, kit.Search{Among: testFiles, Needle: t.Name})
	if len(found) > 0 || err != nil || len(t.Suite) == 0 {
		return found, err
	}
	return outline.Locate(p, t, kit.Search{Among: testFiles, Needle: "class " + kit.Last(t.Suite)})
}

// listTests returns the tests of t's project, which share a process.
func listTests(p kit.Project, t flake.Test) ([]flake.Test, error) {
	dir := p.NearestDir(t.File, projectFiles...)
	inProject := func(file string) bool { return isTestFile(file) && (dir == "." || strings.HasPrefix(file, dir+"/")) }
	return outline.List(p, t, inProject)
}
