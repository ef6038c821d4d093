package golang

import (
	"go/ast"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// starts adds the subtests that a call starts by itself, and reports whether it is such a call.
func (k *walk) starts(s *scope, call *ast.CallExpr, receiver value) bool {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	switch {
	case !ok:
		return false
	case selector.Sel.Name == "Fuzz" && len(call.Args) == 1 && receiver.running:
		// Each seed, and each file of the corpus, is a subtest.
		k.sites = append(k.sites, k.running(s, call, kit.Wild))
		return true
	case selector.Sel.Name != "Run" || len(call.Args) != 2:
		return false
	case s.isSuitePackage(selector.X, receiver):
		k.suite(s.of(call.Args[1]))
		return true
	}
	return k.runs(s, call, s.text(selector.X), receiver)
}

// runs adds the subtest of a call of Run, if that is a test's or a suite's.
func (k *walk) runs(s *scope, call *ast.CallExpr, on string, receiver value) bool {
	found := k.running(s, call, printedName(k.title(s.of(call.Args[0]), 0)))
	signature, body := found.fn.function()
	switch {
	case body != nil && signature.Params.NumFields() == 0 && receiver.running:
		found = k.inSuite(s, found, on)
	case !receiver.running && (body == nil || !found.fn.takesT(signature)):
		return false
	}
	found.unsteady = !found.exact() && k.unsteady(s.of(call.Args[0]), 0)
	_, spelt := constant(call.Args[0])
	found.shared = found.shared || !spelt
	k.sites = append(k.sites, found)
	return true
}

func (s *scope) isSuitePackage(name ast.Expr, receiver value) bool {
	return strings.HasSuffix(s.imports[s.text(name)], "/suite") || s.text(name) == "suite" && !receiver.running
}

func (v value) takesT(signature *ast.FuncType) bool {
	return signature.Params.NumFields() == 1 && strings.HasSuffix(v.text(signature.Params.List[0].Type), "testing.T")
}

// running returns the site of a call whose last argument is the subtest's function.
func (k *walk) running(s *scope, call *ast.CallExpr, title string) site {
	arg := kit.Last(call.Args)
	found := site{start: s.of(call), fn: k.eval(s.of(arg)), title: title}
	var receiver value
	if selector, ok := found.fn.node.(*ast.SelectorExpr); ok {
		receiver = k.eval(found.fn.at(selector.X))
		if method, ok := k.method(receiver, found.fn.file, selector.Sel.Name); ok {
			found.fn = method
		}
	}
	found.shared = found.fn.node != ast.Node(arg) || k.loops > 0 || len(k.helpers) > 0
	if signature, body := found.fn.function(); body != nil {
		found.t, found.inside = firstName(signature.Params), found.fn.called(receiver, value{running: true})
	}
	return found
}

// method finds a value's method, if only one can be meant.
func (k *walk) method(receiver value, from file, name string) (found value, ok bool) {
	for _, m := range k.methods(k.typeOf(receiver), from, 0) {
		if m.funcName() == name {
			if ok {
				return value{}, false
			}
			found, ok = m, true
		}
	}
	return found, ok
}

// inSuite fills in a subtest of a testify suite's own Run, whose function asks the suite for its *testing.T.
func (k *walk) inSuite(s *scope, found site, suite string) site {
	if fn, ok := found.fn.node.(*ast.FuncDecl); ok {
		suite = firstName(fn.Recv)
	} else if seen, _ := found.fn.lookup(suite); found.fn.scope != s && !k.eval(seen).running {
		suite = ""
	}
	if suite != "" {
		found.t = suite + ".T()"
	}
	return found
}

// suite adds the test methods of a testify suite. Other tests may run or embed its type, so they count as shared.
func (k *walk) suite(made value) {
	from := made.file
	suite := k.eval(made)
	if suite.scope == nil {
		suite.scope = made.scope
	}
	suite.running, k.hidden, k.missed = true, k.hidden || k.local, true
	for _, m := range k.methods(k.typeOf(suite), from, 0) {
		if fn, ok := m.node.(*ast.FuncDecl); ok && strings.HasPrefix(fn.Name.Name, "Test") {
			found := site{start: m, fn: m, inside: m.called(suite), title: fn.Name.Name, shared: true}
			if receiver := firstName(fn.Recv); receiver != "" {
				found.t = receiver + ".T()"
			}
			k.sites = append(k.sites, found)
		}
	}
}
