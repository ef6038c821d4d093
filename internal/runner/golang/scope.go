package golang

import (
	"go/ast"
	"go/token"
	"slices"
)

// value is an expression, a function or a type, with the names that it can see. Its node is nil if it is not known.
type value struct {
	node ast.Node
	*scope
	// changed is true if the code assigns to it later, so that only its type is sure.
	changed bool
	// running marks the *testing.T of the running test, or the testify suite that holds it.
	running bool
	// rowType is the type of a table's row, which the row itself need not spell.
	rowType *value
	// table and row are what the key of a loop picks.
	table ast.Node
	row   *value
}

// at returns a part of a value.
func (v value) at(node ast.Node) value { return value{node: node, scope: v.scope, changed: v.changed} }

func (v value) isType() bool {
	_, ok := v.node.(*ast.TypeSpec)
	return ok
}

func (v value) funcName() string {
	if fn, ok := v.node.(*ast.FuncDecl); ok {
		return fn.Name.Name
	}
	return ""
}

// function returns a function's parts. The body is nil for any other value.
func (v value) function() (*ast.FuncType, *ast.BlockStmt) {
	switch fn := v.node.(type) {
	case *ast.FuncLit:
		return fn.Type, fn.Body
	case *ast.FuncDecl:
		return fn.Type, fn.Body
	}
	return nil, nil
}

// scope is the local names at some place in a file, the latest first.
type scope struct {
	file
	name  string
	value value
	outer *scope
}

func (s *scope) of(node ast.Node) value { return value{node: node, scope: s} }

// maxNames is how far back a local name is looked for. One beyond that is not known.
const maxNames = 300

func (s *scope) lookup(name string) (value, bool) {
	for n := 0; s.outer != nil; s, n = s.outer, n+1 {
		if s.name == name {
			return s.value, true
		} else if n > maxNames {
			return value{}, true
		}
	}
	return value{}, false
}

// bind gives a name a value, for the code of a block.
func (s *scope) bind(name ast.Expr, v value, block ast.Node) *scope {
	ident, ok := name.(*ast.Ident)
	if !ok {
		return s
	}
	places := s.assigned[ident.Name]
	next, _ := slices.BinarySearch(places, block.Pos())
	v.changed = v.changed || next < len(places) && places[next] < block.End()
	return &scope{file: s.file, name: ident.Name, value: v, outer: s}
}

// declare adds the names that a statement of a block declares.
func (s *scope) declare(stmt, block ast.Node) *scope {
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		if stmt.Tok == token.DEFINE {
			return bindEach(s, stmt.Lhs, stmt.Rhs, block)
		}
	case *ast.DeclStmt:
		return s.declare(stmt.Decl, block)
	case *ast.GenDecl:
		for _, spec := range stmt.Specs {
			s = s.declare(spec, block)
		}
	case *ast.ValueSpec:
		return bindEach(s, stmt.Names, stmt.Values, block)
	case *ast.TypeSpec:
		return s.bind(stmt.Name, s.of(stmt), block)
	}
	return s
}

func bindEach[E ast.Expr](before *scope, names []E, values []ast.Expr, block ast.Node) *scope {
	s := before
	for i, name := range names {
		var v value
		if len(values) == len(names) {
			v = before.of(values[i])
		}
		s = s.bind(name, v, block)
	}
	return s
}

// called returns the scope inside a function that is given a receiver and arguments. Those left out are not known.
func (v value) called(receiver value, args ...value) *scope {
	s := v.scope
	signature, body := v.function()
	if fn, ok := v.node.(*ast.FuncDecl); ok && firstName(fn.Recv) != "" {
		s = s.bind(fn.Recv.List[0].Names[0], receiver, body)
	}
	for _, field := range signature.Params.List {
		_, variadic := field.Type.(*ast.Ellipsis)
		for _, name := range field.Names {
			var arg value
			if len(args) > 0 && !variadic {
				arg, args = args[0], args[1:]
			}
			s = s.bind(name, arg, body)
		}
	}
	return s
}

// assignments returns where each variable, or a part of it, is given a new value, in order.
func assignments(syntax *ast.File) map[string][]token.Pos {
	assigned := map[string][]token.Pos{}
	ast.Inspect(syntax, func(n ast.Node) bool {
		if assign, ok := n.(*ast.AssignStmt); ok && assign.Tok != token.DEFINE {
			for _, target := range assign.Lhs {
				assigned[leadingName(target)] = append(assigned[leadingName(target)], assign.Pos())
			}
		}
		return true
	})
	return assigned
}
