package golang

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// site is a place that starts a test, with the function that the test runs.
type site struct {
	// start is the call of Run, or the function's declaration.
	start value
	// fn is the function, and inside the names that it sees. That is nil if the function is not known.
	fn     value
	inside *scope
	// t is how the function reaches its *testing.T, or "" if it has no name for it.
	t string
	// title is what `go test` calls it, with kit.Wild for what is worked out at run time.
	title string
	// shared is true if the function may run under other names too.
	shared bool
	// unsteady is true if the title differs from run to run.
	unsteady bool
}

func (s site) body() *ast.BlockStmt {
	_, body := s.fn.function()
	return body
}

func (s site) exact() bool { return !strings.Contains(s.title, kit.Wild) }

func firstName(fields *ast.FieldList) string {
	if fields == nil || len(fields.List) == 0 || len(fields.List[0].Names) == 0 || fields.List[0].Names[0].Name == "_" {
		return ""
	}
	return fields.List[0].Names[0].Name
}

func (f file) topLevel() (sites []site) {
	for _, fn := range f.funcs() {
		if fn.Recv == nil && isTestName(fn.Name.Name) && fn.Name.Name != "TestMain" {
			v := value{node: fn, scope: &scope{file: f}}
			inside := v.called(value{}, value{running: true})
			sites = append(sites, site{start: v, fn: v, inside: inside, t: firstName(fn.Type.Params), title: fn.Name.Name})
		}
	}
	return sites
}

// printedName is a subtest's name as `go test` prints it.
func printedName(title string) string {
	var name strings.Builder
	for _, r := range title {
		switch {
		case unicode.IsSpace(r):
			name.WriteByte('_')
		case strconv.IsPrint(r) || string(r) == kit.Wild:
			name.WriteRune(r)
		default:
			name.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return name.String()
}

// walk gathers the subtests that one test starts, in its own function and in the helpers that it calls.
type walk struct {
	*folders
	sites []site
	// hidden is true if code that cannot be seen may start more.
	hidden bool
	// helpers holds the bodies that are being walked, and loops counts the loops around them.
	helpers []*ast.BlockStmt
	loops   int
}

func (w *folders) subtests(parent site) (sites []site, hidden bool) {
	if parent.inside == nil || w.fuel < 0 {
		return nil, true
	}
	k := walk{folders: w}
	k.visit(parent.inside, parent.body())
	return k.sites, k.hidden || w.fuel < 0
}

func (k *walk) visit(s *scope, node ast.Node) {
	ast.Inspect(node, func(n ast.Node) bool {
		if n == nil || !k.descend() {
			k.hidden = k.hidden || n != nil
			return false
		}
		defer k.ascend()
		switch n := n.(type) {
		case *ast.BlockStmt:
			k.statements(s, n, n.List...)
		case *ast.CaseClause:
			k.statements(s, n, n.Body...)
		case *ast.IfStmt:
			k.statements(s, n, n.Init, &ast.ExprStmt{X: n.Cond}, n.Body, n.Else)
		case *ast.ForStmt:
			k.loop(s.declare(n.Init, n), n.Body)
		case *ast.RangeStmt:
			for _, round := range k.rounds(s, n) {
				k.loop(round, n.Body)
			}
		case *ast.CallExpr:
			k.call(s, n)
		case *ast.FuncLit:
			// It is walked where it is called.
		default:
			return true
		}
		return false
	})
}

func (k *walk) statements(s *scope, block ast.Node, all ...ast.Stmt) {
	for _, stmt := range all {
		if stmt != nil && k.fuel >= 0 {
			k.visit(s, stmt)
			s = s.declare(stmt, block)
		}
	}
}

func (k *walk) loop(s *scope, body *ast.BlockStmt) {
	k.loops++
	k.visit(s, body)
	k.loops--
}

func (k *walk) call(s *scope, call *ast.CallExpr) {
	var receiver value
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		k.visit(s, selector.X)
		receiver = k.handle(s.of(selector.X))
	}
	if k.starts(s, call, receiver) {
		return
	}
	before, args := len(k.sites), s.arguments(call)
	var callbacks []value
	for _, arg := range args {
		if _, ok := arg.node.(*ast.FuncLit); ok {
			callbacks = append(callbacks, arg)
		}
		k.visit(s, arg.node)
	}
	handsOn := slices.ContainsFunc(args, func(arg value) bool { return k.handle(arg).running })
	callees := k.callees(s, call, receiver, handsOn || len(callbacks) > 0)
	for _, fn := range callees {
		k.enter(fn, receiver, args...)
	}
	if len(k.sites) == before {
		for _, fn := range callbacks {
			k.enter(fn, value{})
		}
	}
	startsTests := kit.HasPrefix(strings.ToLower(callName(call)), "run", "test")
	if handsOn && len(callees) == 0 {
		k.hidden, k.missed = k.hidden || startsTests, k.missed || !k.foreign(s, call)
	}
}

// foreign reports whether a call is to a package outside the module.
func (k *walk) foreign(s *scope, call *ast.CallExpr) bool {
	pkg := s.imports[leadingName(call.Fun)]
	return pkg != "" && !strings.HasPrefix(pkg+"/", k.module+"/")
}

// handle evaluates what may be the running test or a loop's key. That is a local name, so no other file is read.
func (w *folders) handle(v value) value {
	if expr, ok := v.node.(ast.Expr); ok && w.affords(expr) {
		if _, local := v.lookup(leadingName(expr)); local {
			return w.eval(v)
		}
	}
	return value{}
}

// callees returns the functions that a call may run, if they could start a subtest.
func (k *walk) callees(s *scope, call *ast.CallExpr, receiver value, handsOn bool) []value {
	_, local := s.lookup(leadingName(call.Fun))
	if _, literal := call.Fun.(*ast.FuncLit); !local && !literal && !handsOn {
		return nil
	}
	fn := k.eval(s.of(call.Fun))
	if _, body := fn.function(); body != nil {
		return []value{fn}
	}
	_, method := call.Fun.(*ast.SelectorExpr)
	suite := receiver.running && receiver.scope != nil
	if !method || !local || !suite && (receiver.running || !handsOn) {
		return nil
	}
	others := func(m value) bool { return m.funcName() != callName(call) }
	return slices.DeleteFunc(k.methods(k.typeOf(receiver), s.file, 0), others)
}

func (k *walk) enter(fn, receiver value, args ...value) {
	signature, body := fn.function()
	// A helper may call itself once, as one that walks a tree of cases does.
	again := slices.Index(k.helpers, body)
	if len(k.helpers) > maxDepth || !k.affords(signature) || again >= 0 && slices.Contains(k.helpers[again+1:], body) {
		return
	}
	k.helpers = append(k.helpers, body)
	k.visit(fn.called(receiver, args...), body)
	k.helpers = k.helpers[:len(k.helpers)-1]
}
