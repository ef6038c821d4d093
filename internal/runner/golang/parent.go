package golang

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	messagePlace = kit.Lazy(`(?m)^[ \t]*(\S+\.go):(\d+):(?: |$)`)
	logStatement = kit.Lazy(`^\s*(?:\w+(?:\(\))?\.)+(?:Logf?|Print(?:f|ln)?)\(`)
)

// ownFailure says how a test whose subtest failed may have failed by itself too. Go prints t.Error just as it does
// t.Log, and t.Fail not at all, so only the source can tell.
func ownFailure(p kit.Project, parent flake.Test, printed string) string {
	for _, m := range messagePlace().FindAllStringSubmatch(printed, -1) {
		if !onlyLogs(p, parent, path.Base(m[1]), kit.Number(m[2])) {
			return fmt.Sprintf("it printed at %s:%s, which is no plain t.Log", m[1], m[2])
		}
	}
	d, _ := tests.Open(p, parent) // What is not in the source has no routes.
	for _, r := range d.routes {
		if s := r.last(); !r.short && s.body() != nil {
			if call := silentFailure(s.body()); call != nil {
				return fmt.Sprintf("%s:%d can fail or end it with no message", s.fn.Path, s.fn.Line(s.fn.span(call).From))
			}
		}
	}
	return ""
}

// onlyLogs reports whether a line is known to be a call that logs. Go gives its file without the folder.
func onlyLogs(p kit.Project, t flake.Test, name string, line int) bool {
	files, _ := p.Files(func(file string) bool { return path.Base(file) == name }) // Then nothing is known.
	files = kit.Prefer(files, func(file string) bool { return t.File != "" && path.Dir(file) == path.Dir(t.File) })
	return len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool {
		lines := strings.Split(p.Text(file), "\n")
		return line < 1 || line > len(lines) || !logStatement().MatchString(lines[line-1])
	})
}

// silentFailure finds, outside the subtests of a body, a Fail, a FailNow, or a use of a subtest's result.
func silentFailure(body *ast.BlockStmt) (found ast.Node) {
	ast.Inspect(body, func(node ast.Node) bool {
		if statement, ok := node.(*ast.ExprStmt); ok && isRun(statement.X) {
			return false
		}
		call, ok := node.(*ast.CallExpr)
		if isRun(node) || ok && len(call.Args) == 0 && slices.Contains([]string{"Fail", "FailNow"}, callName(call)) {
			found = call
		}
		return found == nil
	})
	return found
}

// isRun is true of a call that starts a subtest, and not of any other Run.
func isRun(node ast.Node) bool {
	call, ok := node.(*ast.CallExpr)
	if !ok || callName(call) != "Run" || len(call.Args) != 2 {
		return false
	}
	_, literal := call.Args[1].(*ast.FuncLit)
	return literal || leadingName(call.Fun) == "t"
}
