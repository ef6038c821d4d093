package golang

import (
	"cmp"
	"go/ast"
	"go/doc"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// folders finds what a file's names mean. It reads a package's other files only when it must, since reads may cost.
type folders struct {
	project kit.Project
	// local keeps it to the files that it is handed.
	local  bool
	read   map[string]file
	listed map[string][]string
	// root is the folder of the module, and module its import path.
	root, module string
	// err is the first failure to read a file.
	err error
	// missed is true once a test has handed its *testing.T to a function that local kept out of sight.
	missed bool
	// fuel is how many more steps may be taken, since helpers can call each other without end.
	fuel int
	// nesting is how many steps are under way, one inside the other.
	nesting int
}

const (
	maxSteps   = 200_000
	maxNesting = 500
	// Where work grows with the source, so much of it counts as one step.
	bytesAStep, methodsAStep = 64, 8
)

// descend pays for a step that may take others. If it is true, call ascend afterwards.
func (w *folders) descend() bool {
	if w.fuel--; w.fuel < 0 || w.nesting >= maxNesting {
		return false
	}
	w.nesting++
	return true
}

func (w *folders) ascend() { w.nesting-- }

// affords pays for going through a node, and reports whether there was fuel for it.
func (w *folders) affords(node ast.Node) bool {
	w.fuel -= int(node.End()-node.Pos()) / bytesAStep
	return w.fuel >= 0
}

func newFolders(p kit.Project, from file, local bool) *folders {
	root := p.NearestDir(from.Path, "go.mod")
	return &folders{
		project: p, local: local, read: map[string]file{from.Path: from}, listed: map[string][]string{},
		root: root, module: importPath(p, path.Join(root, "go.mod")), fuel: maxSteps,
	}
}

// in yields the files of a folder, its tests first.
func (w *folders) in(dir string) iter.Seq[file] {
	return func(yield func(file) bool) {
		if w.local {
			return
		}
		if _, known := w.listed[dir]; !known {
			all, _ := w.project.Files(func(name string) bool { return path.Dir(name) == dir && isGoFile(name) })
			w.listed[dir] = append(list.Filter(all, isTestFile), list.Filter(all, func(name string) bool {
				return !isTestFile(name)
			})...)
		}
		for _, name := range w.listed[dir] {
			if f, ok := w.open(name); ok && !yield(f) {
				return
			}
		}
	}
}

func (w *folders) open(name string) (file, bool) {
	f, known := w.read[name]
	if !known {
		var err error
		f, err = openFile(w.project, name)
		w.read[name], w.err = f, cmp.Or(w.err, err)
	}
	return f, f.Source != nil
}

// beside yields a file, and then the others of its package.
func (w *folders) beside(own file) iter.Seq[file] {
	return func(yield func(file) bool) {
		if !yield(own) {
			return
		}
		for f := range w.in(path.Dir(own.Path)) {
			if f.Path != own.Path && f.syntax.Name.Name == own.syntax.Name.Name && !yield(f) {
				return
			}
		}
	}
}

// member finds what a file's package declares under a name.
func (w *folders) member(own file, name string) (value, bool) {
	for f := range w.beside(own) {
		if v, ok := f.top()[name]; ok {
			return v, true
		} else if w.fuel--; doc.IsPredeclared(name) {
			break
		}
	}
	return value{}, false
}

// imported finds a name in another package of the module.
func (w *folders) imported(pkg, name string) (value, bool) {
	dir, inModule := strings.CutPrefix(pkg+"/", w.module+"/")
	if !inModule {
		return value{}, false
	}
	for f := range w.in(path.Join(w.root, dir)) {
		if v, ok := f.top()[name]; ok && !strings.HasSuffix(f.syntax.Name.Name, "_test") {
			return v, true
		}
	}
	return value{}, false
}

func imports(syntax *ast.File) map[string]string {
	paths := map[string]string{}
	for _, spec := range syntax.Imports {
		pkg, _ := constant(spec.Path)
		name := path.Base(pkg)
		if spec.Name != nil {
			name = spec.Name.Name
		} else if len(name) > 1 && name[0] == 'v' && kit.Number(name[1:]) > 1 {
			name = path.Base(path.Dir(pkg))
		}
		paths[name] = pkg
	}
	return paths
}

// top returns the functions, types, constants and variables at the top of a file.
func (f file) top() map[string]value {
	return kit.Once(f.Source, func(*kit.Source) map[string]value {
		all, empty := map[string]value{}, &scope{file: f}
		for _, decl := range f.syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil {
				all[fn.Name.Name] = empty.of(fn)
			}
			for s := empty.declare(decl, f.syntax); s != empty; s = s.outer {
				all[s.name] = s.value
			}
		}
		return all
	})
}

// methods returns those of a type, and then those that it embeds. For a type that is not known, it returns all in the
// package of from.
func (w *folders) methods(of value, from file, depth int) (found []value) {
	spec, known := of.node.(*ast.TypeSpec)
	name := ""
	if known {
		from, name = of.file, spec.Name.Name
	}
	for f := range w.beside(from) {
		found = append(found, f.methodsByType()[name]...)
	}
	if w.fuel -= 1 + len(found)/methodsAStep; !known || w.local || depth > maxDepth || w.fuel < 0 {
		return found
	}
	own := map[string]bool{}
	for _, m := range found {
		own[m.funcName()] = true
	}
	for _, field := range w.fields(of) {
		if len(field.Names) > 0 {
			continue
		}
		if inner := w.eval(of.at(field.Type)); inner.isType() {
			overridden := func(m value) bool { return own[m.funcName()] }
			found = append(found, slices.DeleteFunc(w.methods(inner, from, depth+1), overridden)...)
		}
	}
	return found
}

// methodsByType lists a file's methods under their receiver's type, and all of them under "".
func (f file) methodsByType() map[string][]value {
	return kit.Once(f.Source, func(*kit.Source) map[string][]value {
		all, empty := map[string][]value{}, &scope{file: f}
		for _, fn := range f.funcs() {
			if fn.Recv.NumFields() == 1 {
				of := leadingName(fn.Recv.List[0].Type)
				all[of], all[""] = append(all[of], empty.of(fn)), append(all[""], empty.of(fn))
			}
		}
		return all
	})
}

// leadingName is the first name in an expression: a receiver's type, or the variable that a field is part of.
func leadingName(expr ast.Expr) (name string) {
	ast.Inspect(expr, func(n ast.Node) bool {
		if ident, ok := n.(*ast.Ident); ok && name == "" {
			name = ident.Name
		}
		return name == ""
	})
	return name
}
