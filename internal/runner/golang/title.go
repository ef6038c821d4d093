package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

var formatVerb = kit.Lazy(`%[^a-zA-Z%]*[a-zA-Z%]`)

// spelling returns a string's value, with kit.Wild for each part that only a run can tell. other spells what is
// neither a literal, a sum nor a format.
func spelling(expr ast.Expr, other func(ast.Expr) string) string {
	switch e := expr.(type) {
	case *ast.BasicLit:
		if text, ok := constant(e); ok && e.Kind == token.STRING {
			return text
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return spelling(e.X, other) + spelling(e.Y, other)
		}
	case *ast.CallExpr:
		if callName(e) == "Sprintf" && len(e.Args) > 0 {
			return formatVerb().ReplaceAllString(spelling(e.Args[0], other), kit.Wild)
		}
	}
	return other(expr)
}

// maxTitle bounds what one name adds to a title, since constants can double each other.
const maxTitle = 500

// title is spelling that follows names.
func (w *folders) title(v value, depth int) string {
	expr, ok := v.node.(ast.Expr)
	if !ok || v.changed || depth > maxDepth || !w.affords(expr) {
		return kit.Wild
	}
	return spelling(expr, func(part ast.Expr) string {
		if known := w.eval(v.at(part)); known.node != ast.Node(part) {
			if text := w.title(known, depth+1); len(text) <= maxTitle {
				return text
			}
		}
		return kit.Wild
	})
}

var differsEachRun = kit.Lazy(`\b(?:time\.Now|rand\.[A-Z]\w*|uuid\.New\w*|TempDir|Getpid)\(|%p|\bos\.Args\b`)

// unsteady reports whether a title is made from something that differs from run to run.
func (w *folders) unsteady(v value, depth int) bool {
	if v = w.eval(v); depth > maxDepth || v.node == nil || !w.affords(v.node) {
		return false
	}
	inner := func(part value) bool { return w.unsteady(part, depth+1) }
	switch e := v.node.(type) {
	case *ast.BinaryExpr:
		return inner(v.at(e.X)) || inner(v.at(e.Y))
	case *ast.IndexExpr:
		return differsEachRun().MatchString(v.text(e))
	case *ast.CallExpr:
		return differsEachRun().MatchString(v.text(e)) || slices.ContainsFunc(v.arguments(e), inner)
	}
	return false
}
