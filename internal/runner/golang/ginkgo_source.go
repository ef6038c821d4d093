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
	// pattern is its whole text, with kit.Wild for what only a run can tell.
	pattern string
	// repeated is true in a loop or in a function, either of which may make several specs of it.
	repeated bool
}

func (s spec) call() *ast.CallExpr { return kit.Last(s.nodes) }

func (s spec) isEntry() bool { return strings.HasSuffix(callName(s.call()), "Entry") }

// body returns the function that runs the spec. That of an entry is its table's.
func (s spec) body() *ast.BlockStmt {
	call := s.call()
	if s.isEntry() {
		if len(s.nodes) < 2 || !strings.HasSuffix(callName(s.nodes[len(s.nodes)-2]), "DescribeTable") {
			return nil
		}
		call = s.nodes[len(s.nodes)-2]
	}
	for _, arg := range call.Args[1:] {
		// A function that returns something describes the entries.
		if fn, ok := arg.(*ast.FuncLit); ok && fn.Type.Results == nil {
			return fn.Body
		}
	}
	return nil
}

// declared fills in the Decl. A spec whose own title is not known gets no name.
func (s spec) declared() spec {
	s.Span, s.Test = s.span(s.call()), flake.Test{Runner: ginkgoName}
	if last := len(s.titles) - 1; last >= 0 {
		s.Test.Suite, s.Test.Name = s.titles[:last:last], withoutLabels(s.titles[last])
	}
	s.Test.Line = s.Line(s.From)
	if body := s.body(); body != nil && !s.isEntry() {
		s.Body = s.at(body.Lbrace)
	}
	return s
}

func specsIn(_ kit.Project, src *kit.Source, _ flake.Test) (found []spec) {
	f := parseFile(src)
	for _, decl := range f.syntax.Decls {
		found = append(found, spec{file: f, rooted: true}.specsUnder(decl)...)
	}
	return found
}

// elsewhere is the parent of specs that get their containers from whoever calls their function.
func (s spec) elsewhere() spec {
	s.titles, s.rooted, s.pattern, s.repeated = nil, false, kit.Wild, true
	return s
}

func (s spec) specsUnder(node ast.Node) (found []spec) {
	ast.Inspect(node, func(n ast.Node) bool {
		inner := s
		switch n := n.(type) {
		case *ast.CallExpr:
			if m := nodeCall().FindStringSubmatch(callName(n)); m != nil && len(n.Args) > 0 {
				found = append(found, s.specsOf(n, m[2])...)
				return false
			}
			return true
		case *ast.ForStmt, *ast.RangeStmt:
			inner.repeated = true
		case *ast.FuncDecl, *ast.AssignStmt, *ast.ValueSpec:
			if !definesFunction(n) {
				return true
			}
			inner = s.elsewhere()
		default:
			return true
		}
		if n != node || inner.repeated != s.repeated || inner.pattern != s.pattern {
			found = append(found, inner.specsUnder(n)...)
			return false
		}
		return true
	})
	return found
}

func definesFunction(node ast.Node) bool {
	var values []ast.Expr
	switch n := node.(type) {
	case *ast.AssignStmt:
		values = n.Rhs
	case *ast.ValueSpec:
		values = n.Values
	default:
		return true
	}
	_, ok := kit.Last(values).(*ast.FuncLit)
	return ok
}

// specsOf returns the specs of a call that is a container of some kind, or else is one itself.
func (s spec) specsOf(call *ast.CallExpr, container string) (found []spec) {
	s = s.child(call, container)
	if container == "" {
		return []spec{s.declared()}
	}
	if container == "DescribeTableSubtree" {
		// Its function makes the specs again for each entry.
		s.titles, s.rooted, s.pattern, s.repeated = nil, false, s.pattern+kit.Wild, true
	}
	for _, arg := range call.Args[1:] {
		found = append(found, s.specsUnder(arg)...)
	}
	// Entries that are made elsewhere still run the table's function.
	entry := func(e spec) bool { return e.isEntry() }
	if container == "DescribeTable" && (!slices.ContainsFunc(found, entry) || slices.ContainsFunc(call.Args[1:], isName)) {
		s.titles, s.rooted, s.pattern = nil, false, s.pattern+" "+kit.Wild
		found = append(found, s.declared())
	}
	return found
}

func isName(expr ast.Expr) bool {
	_, ok := expr.(*ast.Ident)
	return ok
}

func (s spec) child(call *ast.CallExpr, container string) spec {
	title := spelling(call.Args[0], func(ast.Expr) string { return kit.Wild })
	if container == "When" {
		title = "when " + title
	}
	// A project's own wrapper may add to the text.
	if strings.HasSuffix(container, "Describe") && container != "Describe" {
		title = kit.Wild + title + kit.Wild
	}
	s.nodes, s.titles = append(slices.Clip(s.nodes), call), append(slices.Clip(s.titles), title)
	if strings.Contains(title, kit.Wild) {
		s.titles, s.rooted = nil, false
	}
	if s.pattern != "" && !strings.HasSuffix(s.pattern, kit.Wild) {
		s.pattern += " "
	}
	s.pattern += title
	return s
}
