package golang

import (
	"go/ast"
	"go/token"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func goMarks(p kit.Project, d definition, t flake.Test) ([]kit.Mark, error) {
	var marks []kit.Mark
	seen := map[*ast.BlockStmt]bool{nil: true}
	// The skip of a parent keeps its subtests from running too.
	applies := func(guarded string) bool { return strings.HasPrefix(fullName(t)+"/", guarded+"/") }
	for _, r := range d.routes {
		for _, s := range r.sites {
			if !seen[s.body()] {
				marks, seen[s.body()] = append(marks, s.fn.bodyMarks(s.body(), applies)...), true
			}
		}
	}
	src, err := taskFile(p, t)
	if src == nil {
		return marks, err
	}
	wide := src.Marks(src.Whole())
	for _, m := range kit.Matches(shuffleFlag(), src.Bare) {
		if m.Text(1) != "on" {
			wide = append(wide, src.TheirPin(m.Group(1), m.Text(1), true, kit.Splice{Span: m.Group(1), Text: "on"})...)
		}
	}
	return append(marks, kit.SuiteWide(wide)...), nil
}

// bodyMarks finds the skips and pins among a body's own statements, and not those of its subtests.
func (f file) bodyMarks(body *ast.BlockStmt, applies func(guarded string) bool) []kit.Mark {
	// The skip of an example is in a comment.
	marks := f.MarksWhere(f.span(body), func(code kit.Span) bool { return strings.TrimSpace(code.Of(f.Bare)) == "" })
	for _, stmt := range body.List {
		if name, ok := f.guardedName(stmt); ok && !applies(name) {
			continue
		}
		ours := f.marksAt(f.at(stmt.Pos()))
		for _, mark := range f.Refold(f.at(body.Lbrace), ours) {
			mark.Undo = f.blockOf(body).unnamed(mark.Undo)
			marks = append(marks, mark)
		}
		if mark, ok := f.theirMark(stmt); ok && len(ours) == 0 {
			marks = append(marks, mark)
		}
	}
	return marks
}

// guardedName returns the one test to which an if statement applies.
func (f file) guardedName(stmt ast.Stmt) (string, bool) {
	if guard, ok := stmt.(*ast.IfStmt); ok {
		test, ok := guard.Cond.(*ast.BinaryExpr)
		if ok && test.Op == token.EQL && kit.HasSuffix(f.text(test.X), ".Name()", ".FullText()", ".FullTestText") {
			return constant(test.Y)
		}
	}
	return "", false
}

func (f file) theirMark(stmt ast.Stmt) (kit.Mark, bool) {
	span, text := f.span(stmt), strings.ToLower(f.text(stmt))
	if expr, ok := stmt.(*ast.ExprStmt); ok {
		if call, ok := expr.X.(*ast.CallExpr); ok {
			return f.theirCall(call, span)
		}
	}
	// A skip under a condition is a quarantine only if it says so.
	_, conditional := stmt.(*ast.IfStmt)
	saysSo := strings.Contains(text, "skip") && strings.Contains(text, "flak")
	return f.Theirs(flake.Quarantine, span.From), conditional && saysSo
}

func (f file) theirCall(call *ast.CallExpr, span kit.Span) (kit.Mark, bool) {
	var values []string
	for _, arg := range call.Args {
		if value, ok := constant(arg); ok {
			values = append(values, value)
		}
	}
	// Taking out a call that uses a name could leave that name unused.
	var undo []kit.Splice
	if len(values) == len(call.Args) {
		undo = append(undo, f.Cut(span))
	}
	switch name := callName(call); {
	case name == "Skip" || name == "Skipf" || name == "SkipNow" || strings.HasPrefix(name, "SkipFlak"):
		return f.Theirs(flake.Quarantine, span.From, undo...), true
	case name == "Setenv" && len(values) == 2 && flake.ValidSeedVariable(values[0]) && flake.ValidSeed(values[1]):
		if strings.HasPrefix(f.text(call), "os.") {
			undo = nil
		}
		mark := f.Theirs(flake.Pin, span.From, undo...)
		mark.Seed = values[1]
		return mark, true
	}
	return kit.Mark{}, false
}
