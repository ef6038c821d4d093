package golang

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// nodeCall is a container or a spec, with any prefix that focuses it or makes it pending.
var nodeCall = kit.Lazy(`^([FPX]?)(?:(Describe|Context|When|DescribeTable|DescribeTableSubtree|[A-Z]\w*Describe)|` +
	`(It|Specify|Entry|ConformanceIt))$`)

// spec is an It or Entry in the source.
type spec struct {
	file
	kit.Decl
	// nodes holds its containers, outermost first, and then itself.
	nodes []*ast.CallExpr
	// titles holds the texts of the innermost nodes, as far out as they are constants.
	titles []string
	// rooted is true when titles is the spec's whole text.
	rooted bool
}

func (s spec) call() *ast.CallExpr { return kit.Last(s.nodes) }

func (s spec) body() *ast.BlockStmt {
	for _, arg := range s.call().Args {
		if fn, ok := arg.(*ast.FuncLit); ok && !strings.HasSuffix(callName(s.call()), "Entry") {
			return fn.Body
		}
	}
	return nil
}

// declared fills in the Decl of a spec whose own title is known.
func (s spec) declared() spec {
	last := len(s.titles) - 1
	s.Span = s.span(s.call())
	s.Test = flake.Test{Runner: ginkgoName, Suite: s.titles[:last:last], Name: withoutLabels(s.titles[last])}
	s.Test.Line = s.Line(s.From)
	if body := s.body(); body != nil {
		s.Body = s.at(body.Lbrace)
	}
	return s
}

func specsIn(_ kit.Project, src *kit.Source, _ flake.Test) (found []spec) {
	f := parseFile(src)
	for _, decl := range f.syntax.Decls {
		// Specs made in a function get their containers from whoever calls it.
		_, inFunc := decl.(*ast.FuncDecl)
		found = append(found, f.specsUnder(decl, spec{file: f, rooted: !inFunc})...)
	}
	return found
}

func (f file) specsUnder(node ast.Node, parent spec) (found []spec) {
	eachCall(node, func(call *ast.CallExpr, name string) bool {
		m := nodeCall().FindStringSubmatch(name)
		if m == nil || len(call.Args) == 0 {
			return true
		}
		s := spec{file: f, nodes: append(slices.Clip(parent.nodes), call)}
		title, known := constant(call.Args[0])
		if m[2] == "When" {
			title = "when " + title
		}
		// A project's own wrapper may add to the text.
		if wrapper := strings.HasSuffix(m[2], "Describe") && m[2] != "Describe"; known && !wrapper {
			s.titles, s.rooted = append(slices.Clip(parent.titles), title), parent.rooted
		}
		switch {
		case m[3] == "":
			for _, arg := range call.Args[1:] {
				found = append(found, f.specsUnder(arg, s)...)
			}
		case known:
			found = append(found, s.declared())
		}
		return false
	})
	return found
}

func specsNamed(p kit.Project, src *kit.Source, t flake.Test) (found []spec) {
	want := withoutLabels(specID(t))
	for _, s := range specsIn(p, src, t) {
		have := specID(s.Test)
		if outer, ends := strings.CutSuffix(want, " "+have); ends && !s.rooted {
			s.Test.Suite = append([]string{outer}, s.Test.Suite...)
		} else if have != want && (t.Resolved || !slices.Contains(s.endings(), want)) {
			continue
		}
		found = append(found, s)
	}
	return found
}

// endings lists the spec's text with its outer containers left off, one by one.
func (s spec) endings() (endings []string) {
	for i := range s.titles {
		endings = append(endings, withoutLabels(strings.Join(s.titles[i:], " ")))
	}
	return endings
}

// specFiles holds end-to-end suites too, which often keep specs outside _test.go files.
var specFiles = &kit.FileSet{Holds: func(name string) bool {
	return isTestFile(name) || strings.Contains(name, "e2e") && isGoFile(name)
}}

var specs = kit.Outline[spec]{All: specsIn, Meant: specsNamed}

func locateSpec(p kit.Project, t flake.Test) ([]flake.Test, error) {
	words := strings.FieldsFunc(withoutLabels(t.Name), func(r rune) bool { return strings.ContainsRune(" \"\\", r) })
	if len(words) == 0 {
		return nil, nil
	}
	return specs.Locate(p, t, kit.Search{Among: specFiles, Needle: kit.Last(words)})
}

func listSpecs(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return specs.List(p, t, samePackage(t))
}
