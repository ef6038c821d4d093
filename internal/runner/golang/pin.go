package golang

import (
	"errors"
	"go/ast"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var shuffleFlag = kit.Lazy(`-shuffle[= ](on|-?\d+)\b`)

// taskFiles are where a project keeps its `go test` line, outside the workflows that the App cannot edit.
var taskFiles = []string{"Makefile", "GNUmakefile", "makefile", "justfile", "Justfile", "Taskfile.yml"}

func pinGo(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	d, err := tests.Open(p, t)
	if err != nil {
		return nil, err
	}
	if seed.Variable() == "" {
		if changes, ok, err := pinShuffle(p, t, seed, note); ok || err != nil {
			return changes, err
		}
	}
	if seed.By == shuffle {
		return nil, kit.Refusal("go test has no config for an order seed, and no Makefile passes -shuffle=on; " +
			"use -shuffle=" + seed.Value + " where CI runs the tests")
	}
	start := func(src *kit.Source) *kit.Edit { return src.Pin(seed, note) }
	if line, ok := p.PinLine(t, seed); ok {
		return d.prepend(start, t, func(_ block, indent, _ string) string { return indent + line })
	}
	tooLate := func(r route) bool { return !r.canSetenv(seed.Variable()) }
	if seed.Variable() != "" && !slices.ContainsFunc(d.routes, tooLate) {
		return d.prepend(start, t, func(_ block, indent, t string) string { return indent + t + setenv(seed) })
	}
	for _, s := range slices.Backward(d.routes[0].sites) {
		if s.body() == nil {
			continue
		}
		if changes, ok, err := s.fn.reseed(s.body(), seed, note); ok {
			return changes, err
		}
	}
	return nil, kit.Refusal("the test has no seed variable that t.Setenv could set, " +
		"and makes no rand source of its own; give a pin pattern in the config")
}

func setenv(seed flake.Seed) string {
	return ".Setenv(" + strconv.Quote(seed.Variable()) + ", " + strconv.Quote(seed.Value) + ")"
}

// canSetenv is false where t.Setenv would panic, or come after the variable was read.
func (r route) canSetenv(name string) bool {
	return r.all(func(s site) bool {
		if s.body() == nil || strings.Contains(s.fn.span(s.body()).Of(s.fn.Code), ".Parallel()") {
			return false
		}
		return !s.fn.readsBefore(s.fn.span(s.body()), name)
	})
}

// readsBefore reports whether a variable is read before a body runs.
func (f file) readsBefore(inner kit.Span, name string) bool {
	quoted := `("` + name + `")`
	for _, decl := range f.syntax.Decls {
		span := f.span(decl)
		fn, isFunc := decl.(*ast.FuncDecl)
		switch {
		case span.Holds(inner.From):
			span.To = inner.From
		case isFunc && fn.Name.Name != "init" && fn.Name.Name != "TestMain":
			continue
		}
		if strings.Contains(span.Of(f.Bare), quoted) {
			return true
		}
	}
	return false
}

// reseed assigns again what a body seeds its generator with. Replacing the
// first value instead could leave an import or variable unused, which does not compile.
func (f file) reseed(body *ast.BlockStmt, seed flake.Seed, note kit.Note) ([]kit.Change, bool, error) {
	number, err := strconv.ParseInt(seed.Value, 10, 64)
	if err != nil {
		if number, err = strconv.ParseInt(seed.Value, 0, 64); err != nil {
			return nil, false, nil
		}
	}
	value := strconv.FormatInt(number, 10)
	declared := map[string]ast.Stmt{}
	for _, stmt := range body.List {
		assign, ok := stmt.(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != 1 {
			continue
		}
		declared[f.text(assign.Lhs[0])] = stmt
		source := randSource(assign)
		if source == nil || number < 0 && callName(source) == "NewPCG" {
			continue
		}
		whole, arg := f.span(assign.Rhs[0]), f.span(source.Args[0])
		head := f.text(assign.Lhs[0]) + " = " + f.Text[whole.From:arg.From] + value
		line := head + f.Text[arg.To:whole.To]
		// Setting the seed's own variable keeps what the test logs true.
		if earlier := declared[f.text(source.Args[0])]; earlier != nil {
			stmt, line = earlier, f.text(source.Args[0])+" = "+value
		} else if len(source.Args) > 1 {
			line = head + ", " + value + f.Text[f.at(source.Rparen):whole.To]
		}
		next := f.NextLine(f.at(stmt.End()))
		if next > f.at(body.Rbrace) {
			return nil, false, nil
		}
		changes, err := f.Pin(seed, note).Insert(next, f.Indent(f.at(stmt.Pos())), line).Changes()
		return changes, true, err
	}
	return nil, false, nil
}

func randSource(assign *ast.AssignStmt) (source *ast.CallExpr) {
	eachCall(assign.Rhs[0], func(call *ast.CallExpr, name string) bool {
		makesSource := name == "NewSource" || name == "NewPCG"
		if makesSource && len(call.Args) > 0 && call.Rparen.IsValid() && source == nil {
			source = call
		}
		return true
	})
	return source
}

// taskFile opens the nearest Makefile or the like. It is nil if there is none.
func taskFile(p kit.Project, t flake.Test) (*kit.Source, error) {
	src, err := p.OpenNearest(t.File, taskFiles...)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return src, err
}

func pinShuffle(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, bool, error) {
	src, err := taskFile(p, t)
	if src == nil {
		return nil, false, err
	}
	edit, found := src.Pin(seed, note), false
	for _, m := range kit.Matches(shuffleFlag(), src.Bare) {
		if m.Text(1) == "on" {
			edit.Replace(m.Span, "-shuffle="+seed.Value)
			found = true
		}
	}
	if !found {
		return nil, false, nil
	}
	changes, err := edit.Changes()
	return changes, true, err
}
