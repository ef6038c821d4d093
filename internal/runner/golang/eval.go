package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxDepth bounds how far names, helpers and embedded types are followed.
const maxDepth = 12

// eval follows names, fields and simple calls as far as the source shows, and runs nothing.
func (w *folders) eval(v value) value {
	for range 4 * maxDepth {
		if v.running || !w.descend() {
			break
		}
		next, ok := w.step(v)
		if w.ascend(); !ok {
			break
		}
		next.changed = next.changed || v.changed
		v = next
	}
	return v
}

func (w *folders) step(v value) (value, bool) {
	switch e := v.node.(type) {
	case *ast.Ident:
		if local, ok := v.lookup(e.Name); ok {
			return local, true
		}
		return w.member(v.file, e.Name)
	case *ast.ParenExpr:
		return v.at(e.X), true
	case *ast.StarExpr:
		return v.at(e.X), true
	case *ast.UnaryExpr:
		return v.at(e.X), e.Op == token.AND
	case *ast.IndexExpr:
		return w.indexed(v, e)
	case *ast.IndexListExpr:
		return v.at(e.X), true
	case *ast.SelectorExpr:
		return w.selected(v, e)
	case *ast.CallExpr:
		return w.result(v, e)
	}
	return v, false
}

// indexed is a generic function or type, or the row that a loop over a table has come to.
func (w *folders) indexed(v value, e *ast.IndexExpr) (value, bool) {
	whole := w.eval(v.at(e.X))
	if key := w.handle(v.at(e.Index)); key.row != nil && key.table == whole.node {
		return *key.row, !key.changed && !whole.changed
	}
	return whole, whole.isType() || whole.funcName() != ""
}

func (w *folders) selected(v value, e *ast.SelectorExpr) (value, bool) {
	if pkg, ok := e.X.(*ast.Ident); ok {
		if _, local := v.lookup(pkg.Name); !local && v.imports[pkg.Name] != "" {
			return w.imported(v.imports[pkg.Name], e.Sel.Name)
		}
	}
	row := w.eval(v.at(e.X))
	literal, ok := row.node.(*ast.CompositeLit)
	if !ok {
		return v, false
	}
	w.fuel -= len(literal.Elts)
	for _, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed && row.text(pair.Key) == e.Sel.Name {
			return row.at(pair.Value), true
		}
	}
	of := w.underlying(w.typeOf(row))
	i, field := w.field(of, e.Sel.Name)
	if field == nil {
		return v, false
	}
	if _, keyed := kit.Last(literal.Elts).(*ast.KeyValueExpr); !keyed && i < len(literal.Elts) {
		return row.at(literal.Elts[i]), true
	}
	// A title that a row leaves out is empty.
	return row.at(&ast.BasicLit{Kind: token.STRING, Value: `""`}), of.text(field.Type) == "string"
}

// result is what a call of a function with one return statement gives.
func (w *folders) result(v value, call *ast.CallExpr) (value, bool) {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && selector.Sel.Name == "T" {
		return value{running: true}, w.eval(v.at(selector.X)).running
	}
	fn := w.eval(v.at(call.Fun))
	_, body := fn.function()
	if body == nil || len(body.List) == 0 || fn.changed || !w.affords(body) {
		return v, false
	}
	last, ok := kit.Last(body.List).(*ast.ReturnStmt)
	if !ok || len(last.Results) != 1 || returns(body) > 1 {
		return v, false
	}
	inside := fn.called(value{}, v.arguments(call)...)
	for _, stmt := range body.List {
		inside = inside.declare(stmt, body)
	}
	return inside.of(last.Results[0]), true
}

func (s *scope) arguments(call *ast.CallExpr) (args []value) {
	for _, arg := range call.Args {
		args = append(args, s.of(arg))
	}
	return args
}

func returns(body *ast.BlockStmt) (n int) {
	ast.Inspect(body, func(node ast.Node) bool {
		if _, ok := node.(*ast.ReturnStmt); ok {
			n++
		}
		_, inner := node.(*ast.FuncLit)
		return !inner
	})
	return n
}

// typeOf returns the type of a literal, or of what new makes.
func (w *folders) typeOf(v value) value {
	switch e := v.node.(type) {
	case *ast.CompositeLit:
		if e.Type != nil {
			return w.eval(v.at(e.Type))
		} else if v.rowType != nil {
			return w.eval(*v.rowType)
		}
	case *ast.CallExpr:
		if callName(e) == "new" && len(e.Args) == 1 {
			return w.eval(v.at(e.Args[0]))
		}
	}
	return value{}
}

// underlying looks through a type's name.
func (w *folders) underlying(of value) value {
	if spec, ok := of.node.(*ast.TypeSpec); ok {
		return w.eval(of.at(spec.Type))
	}
	return of
}

func (w *folders) fields(of value) []*ast.Field {
	if record, ok := w.underlying(of).node.(*ast.StructType); ok && w.affords(record) {
		return record.Fields.List
	}
	return nil
}

// field finds a field of a struct, and its place among them.
func (w *folders) field(of value, name string) (index int, found *ast.Field) {
	for _, field := range w.fields(of) {
		if i := slices.IndexFunc(field.Names, func(n *ast.Ident) bool { return n.Name == name }); i >= 0 {
			return index + i, field
		}
		index += max(1, len(field.Names))
	}
	return 0, nil
}

// rounds returns the scope of each round of a loop over a literal. Over anything else, one scope stands for all.
func (w *folders) rounds(s *scope, loop *ast.RangeStmt) (rounds []*scope) {
	round := func(key, row value) *scope { return s.bind(loop.Key, key, loop).bind(loop.Value, row, loop) }
	table := w.eval(s.of(loop.X))
	literal, ok := table.node.(*ast.CompositeLit)
	if !ok || w.fuel < len(literal.Elts) {
		return []*scope{round(value{}, value{})}
	}
	w.fuel -= len(literal.Elts)
	of := w.underlying(w.typeOf(table))
	switch container := of.node.(type) {
	case *ast.ArrayType:
		of = of.at(container.Elt)
	case *ast.MapType:
		of = of.at(container.Value)
	}
	for _, element := range literal.Elts {
		key, row := value{}, table.at(element)
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, row = table.at(pair.Key), table.at(pair.Value)
		}
		row.rowType, key.table, key.row = &of, literal, &row
		rounds = append(rounds, round(key, row))
	}
	if table.changed || len(rounds) == 0 {
		rounds = append(rounds, round(value{}, value{}))
	}
	return rounds
}
