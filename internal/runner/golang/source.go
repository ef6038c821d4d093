package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// file is a Go source file and its syntax, as far as it parses.
type file struct {
	*kit.Source
	syntax *ast.File
	// assigned holds where each name is assigned to.
	assigned map[string][]token.Pos
	// imports gives the path of each package by the name that the file calls it.
	imports map[string]string
}

func parseFile(src *kit.Source) file { return kit.Once(src, readFile) }

func readFile(src *kit.Source) file {
	// A file with errors still gives the declarations before them.
	syntax, _ := parser.ParseFile(token.NewFileSet(), "", src.Text, parser.SkipObjectResolution|parser.ParseComments)
	return file{src, syntax, assignments(syntax), imports(syntax)}
}

func openFile(p kit.Project, name string) (file, error) {
	src, err := p.Open(name)
	if err != nil {
		return file{}, err
	}
	return parseFile(src), nil
}

// at turns a position into an offset. The first file of a FileSet starts at 1.
func (f file) at(pos token.Pos) int { return min(max(int(pos)-1, 0), len(f.Text)) }

func (f file) span(node ast.Node) kit.Span {
	from := f.at(node.Pos())
	return kit.Span{From: from, To: max(from, f.at(node.End()))}
}

func (f file) text(node ast.Node) string { return f.span(node).Of(f.Text) }

func (f file) funcs() []*ast.FuncDecl {
	var funcs []*ast.FuncDecl
	for _, decl := range f.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
			funcs = append(funcs, fn)
		}
	}
	return funcs
}

// eachCall visits the calls under a node, and those inside a call if visit returns true.
func eachCall(node ast.Node, visit func(call *ast.CallExpr, name string) bool) {
	ast.Inspect(node, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		return !ok || visit(call, callName(call))
	})
}

// callName is the function's own name, without its package or receiver.
func callName(call *ast.CallExpr) string {
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		return fun.Name
	case *ast.SelectorExpr:
		return fun.Sel.Name
	}
	return ""
}

// constant returns the value of a string literal, or of several joined by "+".
func constant(expr ast.Expr) (string, bool) {
	switch e := expr.(type) {
	case *ast.BasicLit:
		value, err := strconv.Unquote(e.Value)
		return value, err == nil
	case *ast.BinaryExpr:
		left, leftOK := constant(e.X)
		right, rightOK := constant(e.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}

// isTestFile leaves out the folders that the go command ignores.
func isTestFile(name string) bool {
	return strings.HasSuffix(name, "_test.go") && isGoFile(name)
}

var testFiles = &kit.FileSet{Holds: isTestFile}

func isGoFile(name string) bool {
	return strings.HasSuffix(name, ".go") && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || kit.HasPrefix(part, "_", ".")
	})
}

// importPath returns that of a file's package, or "" outside a module.
func importPath(p kit.Project, name string) string {
	goMod, ok := p.Nearest(name, "go.mod")
	if !ok {
		return ""
	}
	module := modfile.ModulePath([]byte(p.Text(goMod)))
	if module == "" || module == "std" {
		return ""
	}
	return path.Join(module, kit.Rel(path.Dir(goMod), path.Dir(name)))
}

// inPackage narrows a search to the folders that a test's package could be, if it can.
func inPackage(p kit.Project, t flake.Test) func(string) bool {
	if t.Package == "" {
		return nil
	}
	longest := ""
	for _, name := range p.In(testFiles) {
		dir := path.Dir(name)
		if !strings.HasSuffix("/"+t.Package, "/"+dir) {
			continue
		}
		if importPath(p, name) == t.Package {
			return func(name string) bool { return path.Dir(name) == dir }
		}
		if len(dir) > len(longest) {
			longest = dir
		}
	}
	if longest == "" {
		return nil
	}
	// A module's root package may have the name of one of its folders.
	return func(name string) bool { return path.Dir(name) == longest || p.Has(path.Join(path.Dir(name), "go.mod")) }
}

// samePackage matches a test's file, and the test files beside it.
func samePackage(t flake.Test) func(string) bool {
	return func(name string) bool {
		return name == t.File || isTestFile(name) && path.Dir(name) == path.Dir(t.File)
	}
}

// detectGo returns the modules that have tests.
func detectGo(p kit.Project) ([]string, error) {
	files, err := p.Files(isTestFile)
	return list.Distinct(list.Map(files, func(name string) string { return p.NearestDir(name, "go.mod") })), err
}

func detectGinkgo(p kit.Project) ([]string, error) {
	dirs, err := detectGo(p)
	return list.Filter(dirs, func(dir string) bool { return requiresGinkgo(p.Text(path.Join(dir, "go.mod"))) }), err
}

func requiresGinkgo(goMod string) bool {
	return slices.ContainsFunc(strings.Split(goMod, "\n"), func(line string) bool {
		return strings.Contains(line, "github.com/onsi/ginkgo") && !strings.Contains(line, "// indirect")
	})
}
