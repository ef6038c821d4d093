package golang

import (
	_ "embed" // For the code that yields.
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"hash/crc32"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

const overlayFile = "overlay.json"

// yieldSource defines flaketenderYield, after a package clause.
//
//go:embed yield.txt
var yieldSource string

// synchronising names the calls at which goroutines commonly meet.
var synchronising = strings.Fields(`Lock Unlock RLock RUnlock Wait Done Add Signal Broadcast Load Store Swap
	CompareAndSwap Close Stop Reset Go close cancel`)

// withYields returns the files, to be written in folder, of a build overlay under which the goroutines of the package
// in dir give way wherever they meet. Every line keeps its number.
func withYields(p kit.Project, dir, folder string) map[string]string {
	files, replace := map[string]string{}, map[string]string{}
	add := func(name, content string) {
		replace[name] = filepath.Join(folder, name)
		files[replace[name]] = content
	}
	// With no file to change, the build is the plain one.
	names, _ := p.Files(func(file string) bool { return path.Dir(file) == dir && path.Ext(file) == ".go" })
	for _, name := range names {
		text, pkg, ok := addYields(p.Text(name))
		// A file of package main among others is a generator that the build leaves out.
		if !ok || strings.Contains(text, "go:build ignore") || strings.Contains(text, "+build ignore") {
			continue
		}
		add(path.Base(name), text)
		helper := "flaketenderyield.go"
		if strings.HasSuffix(pkg, "_test") {
			helper = "flaketenderyield_test.go"
		}
		add(helper, "package "+pkg+"\n\n"+yieldSource)
	}
	overlay, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // Strings cannot fail.
	files[filepath.Join(folder, overlayFile)] = string(overlay)
	return files
}

// addYields is false for a file that does not parse, or has no place for one.
func addYields(text string) (changed, pkg string, ok bool) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return "", "", false
	}
	var places []int
	started := map[ast.Node]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if start, ok := node.(*ast.GoStmt); ok {
			if function, ok := start.Call.Fun.(*ast.FuncLit); ok {
				started[function.Body] = true
			}
		}
		statements := statementsOf(node)
		for i, statement := range statements {
			if meets(statement) || i > 0 && meets(statements[i-1]) || i == 0 && started[node] {
				places = append(places, int(statement.Pos()-file.FileStart))
			}
		}
		return true
	})
	slices.Sort(places)
	var out strings.Builder
	from, salt := 0, crc32.ChecksumIEEE([]byte(text))
	for i, at := range places {
		fmt.Fprintf(&out, "%sflaketenderYield(%d); ", text[from:at], salt+uint32(i)) //nolint:gosec // Any number will do.
		from = at
	}
	return out.String() + text[from:], file.Name.Name, len(places) > 0
}

// statementsOf returns the statements before which another can be put.
func statementsOf(node ast.Node) []ast.Stmt {
	switch n := node.(type) {
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	case *ast.BlockStmt:
		switch kit.Last(n.List).(type) {
		case *ast.CaseClause, *ast.CommClause:
			return nil
		}
		return n.List
	}
	return nil
}

// meets reports whether a statement itself, and not a block in it, deals with another goroutine.
func meets(statement ast.Stmt) (found bool) {
	ast.Inspect(statement, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
			found = true
		case *ast.UnaryExpr:
			found = found || n.Op == token.ARROW
		case *ast.CallExpr:
			found = found || synchronises(n.Fun)
		case *ast.BlockStmt:
			return false
		}
		return !found
	})
	return found
}

func synchronises(function ast.Expr) bool {
	switch f := function.(type) {
	case *ast.Ident:
		return slices.Contains(synchronising, f.Name)
	case *ast.SelectorExpr:
		pkg, _ := f.X.(*ast.Ident)
		return slices.Contains(synchronising, f.Sel.Name) || pkg != nil && pkg.Name == "atomic"
	}
	return false
}
