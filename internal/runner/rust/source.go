package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const manifest = "Cargo.toml"

var (
	function      = kit.Lazy(`(?:pub(?:\([\w ]+\))?\s+)?(?:async\s+)?(?:unsafe\s+)?\bfn\s+(\w+)\s*(?:<[^{(]*>)?\(`)
	moduleStart   = kit.Lazy(`\bmod\s+(\w+)\s*$`)
	testAttribute = kit.Lazy(`^#\[\s*(?:\w+::)*(?:\w+_)?(?:test|rstest|quickcheck|test_case)\b`)
	packageName   = kit.Lazy(`(?m)^\[package\](?:\r?\n(?:[^\[\n].*)?)*?\r?\nname\s*=\s*["']([\w-]+)`)
	libraryName   = kit.Lazy(`(?m)^\[lib\](?:\r?\n(?:[^\[\n].*)?)*?\r?\nname\s*=\s*["']([\w-]+)`)
)

// target is the test binary that a file is part of.
type target struct {
	// dir is the crate's folder, flags pick the binary, and binary is its name as nextest gives it.
	dir    string
	flags  []string
	binary string
	// modules is the file's own module path.
	modules []string
}

// targetOf follows Cargo's usual layout.
func targetOf(p kit.Project, file string) target {
	t := target{dir: p.NearestDir(file, manifest)}
	text := p.Text(path.Join(t.dir, manifest))
	crate := kit.Group(packageName(), text)
	parts := strings.Split(strings.TrimSuffix(kit.Rel(t.dir, file), ".rs"), "/")
	hasLibrary := p.Has(path.Join(t.dir, "src/lib.rs"))
	switch {
	case len(parts) > 1 && parts[0] == "tests":
		t.flags, t.binary, t.modules = []string{"--test", parts[1]}, kit.Qualify(crate, "::", parts[1]), parts[2:]
		if len(parts) > 2 && !p.Has(path.Join(t.dir, "tests", parts[1], "main.rs")) {
			t.flags, t.binary, t.modules = []string{"--tests"}, "", parts[1:] // A module that several binaries share.
		}
	case len(parts) > 2 && parts[0] == "src" && parts[1] == "bin":
		t.flags, t.binary, t.modules = []string{"--bin", parts[2]}, parts[2], parts[3:]
	case parts[0] != "src":
	case hasLibrary && !slices.Equal(parts, []string{"src", "main"}):
		t.flags, t.binary, t.modules = []string{"--lib"}, cmp.Or(kit.Group(libraryName(), text), crate), parts[1:]
	default:
		t.flags, t.modules = []string{"--bins"}, parts[1:]
	}
	// These files are their folder's module.
	if kit.Last(t.modules) == "mod" || len(t.modules) == 1 && slices.Contains([]string{"lib", "main"}, t.modules[0]) {
		t.modules = t.modules[:len(t.modules)-1]
	}
	return t
}

// definition is a test function.
type definition struct {
	*kit.Source
	kit.Decl
	attributes []kit.Span
	// start is where the function starts, after its attributes.
	start int
	// made is how a macro makes the test, if one does.
	made made
	// twins are the later functions of the same name, of which cfg builds one in its place.
	twins []definition
}

var outline = kit.Outline[definition]{All: definitions, Meant: named}

func definitions(p kit.Project, src *kit.Source, _ flake.Test) (found []definition) {
	of := targetOf(p, src.Path)
	isTest := func(a kit.Span) bool { return testAttribute().MatchString(a.Of(src.Code)) }
	for _, m := range kit.Matches(function(), src.Code) {
		d := definition{Source: src, start: m.From, attributes: attributesBefore(src, m.From)}
		if !slices.ContainsFunc(d.attributes, isTest) {
			continue
		}
		after := max(src.Close(m.To-1), m.To)
		open := after + strings.IndexByte(src.Code[after:], '{')
		d.From, d.Body, d.To = d.attributes[len(d.attributes)-1].From, open, src.Close(open)+1
		// An empty function of ours only stands for a macro's test.
		if open < after || d.To == 0 || d.To == open+len("{}") && src.Ours(d.Block()) {
			continue
		}
		names := slices.Concat(of.modules, modulesAround(src, m.From), []string{m.Text(1)})
		d.Test = newTest(of.binary, strings.Join(names, "::"))
		d.Test.File, d.Test.Line, d.Test.Resolved = src.Path, src.Line(m.Group(1).From), true
		if m, ok := macroAround(src, m.From); ok && !m.usedOnce(src) {
			d.Shared = kit.Generated
		}
		found = append(found, d)
	}
	return found
}

func attributesBefore(src *kit.Source, at int) (spans []kit.Span) {
	for {
		end := len(src.Before(at))
		if end == 0 || src.Code[end-1] != ']' {
			return spans
		}
		if at = src.Enclosing(end-1) - 1; at < 0 || src.Code[at] != '#' {
			return spans
		}
		spans = append(spans, kit.Span{From: at, To: end})
	}
}

// modulesAround looks only backwards, so it names a test in a file whose later brackets do not balance.
func modulesAround(src *kit.Source, at int) (names []string) {
	const longestHeading = 200
	for at = src.Enclosing(at); at >= 0; at = src.Enclosing(at) {
		if name := kit.Group(moduleStart(), src.Code[max(0, at-longestHeading):at]); name != "" {
			names = slices.Insert(names, 0, name)
		}
	}
	return names
}

func (d definition) isCalled(t flake.Test) bool {
	return flake.Same(d.Test, flake.Test{Package: t.Package, Suite: t.Suite, Name: t.Name, Resolved: t.Resolved})
}

func named(p kit.Project, src *kit.Source, t flake.Test) []definition {
	all := definitions(p, src, t)
	for _, d := range all {
		all = append(all, d.cases(t)...)
	}
	var found []definition
	for _, d := range list.Filter(append(all, invoked(p, src, t)...), func(d definition) bool { return d.isCalled(t) }) {
		if i := slices.IndexFunc(found, d.isTwin); i >= 0 {
			found[i].twins = append(found[i].twins, d)
		} else {
			found = append(found, d)
		}
	}
	return found
}

// isTwin leaves out functions in macros, whose modules may have names that the source does not show.
func (d definition) isTwin(other definition) bool {
	_, inMacro := macroAround(d.Source, d.From)
	return !inMacro && d.Shared+other.Shared == "" && slices.Equal(d.Test.Suite, other.Test.Suite)
}

func isSource(file string) bool { return strings.HasSuffix(file, ".rs") }

var sources = &kit.FileSet{Holds: isSource}

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	// A module's path is its file's, so the ranking takes it as a package.
	modules := slices.DeleteFunc(slices.Clone(t.Suite), func(name string) bool { return name == "tests" })
	near := strings.Join(append([]string{t.Package}, modules...), "::")
	found, err := outline.Locate(p, t, kit.Search{Among: sources, Needle: t.Name, Near: near})
	if len(found) > 0 || err != nil || len(modules) == 0 {
		return found, err
	}
	// The name of a case is not in the source, but that of its function is.
	return outline.Locate(p, t, kit.Search{Among: sources, Needle: "fn " + kit.Last(modules), Near: near})
}

// listTests returns the tests of the same binary.
func listTests(p kit.Project, t flake.Test) ([]flake.Test, error) {
	own := targetOf(p, t.File)
	return outline.List(p, t, func(file string) bool {
		inCrate := isSource(file) && p.NearestDir(file, manifest) == own.dir
		return inCrate && slices.Equal(targetOf(p, file).flags, own.flags)
	})
}

// detect returns each crate or workspace that is not inside another.
func detect(p kit.Project) (dirs []string, err error) {
	files, err := p.Files(kit.Named(manifest))
	for _, file := range files {
		if file == manifest || !p.HasNear(path.Dir(file), manifest) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	return dirs, err
}
