package runner

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

// unset lists what a runner must give and does not.
func unset(r kit.Runner) (missing []string) {
	for trait, given := range map[string]bool{
		"ID": r.ID != nil, "Parse": r.Parse != nil, "FromCase": r.FromCase != nil, "Log": r.Log.New != nil,
		"Detect": r.Detect != nil, "Locate": r.Locate != nil, "List": r.List != nil, "Command": r.Command != nil,
		"Marks, to undo its remedies": r.Marks != nil || r.Quarantine == nil && r.Pin == nil,
		"Naming.Family":               r.Naming.Family != "",
		"Naming.Titles":               r.Naming.Titles != 0,
		"kit.Declare":                 flake.NamingOf(r.Name).Family == r.Naming.Family,
		"Isolation":                   r.Isolation != 0,
		"Setup":                       len(r.Setup) > 0,
		"Programs or Thread.Words":    len(r.Programs)+len(r.Thread.Words) > 0,
	} {
		if !given {
			missing = append(missing, trait)
		}
	}
	return missing
}

func TestEachRunnerStatesItsFacts(t *testing.T) {
	owners := map[string]string{}
	for _, r := range runners {
		// What the others know of themselves, the config says of that one.
		if missing := unset(r); len(missing) > 0 && r.Name != described.Name {
			t.Errorf("%s leaves unset: %s", r.Name, strings.Join(missing, "; "))
		}
		claims := map[string][]string{"word": r.Thread.Words, "ending": r.Sources, "extension": r.Thread.Extensions}
		for _, p := range r.Programs {
			claims["program"] = append(claims["program"], p.Name)
		}
		for kind, names := range claims {
			for _, name := range names {
				if other := owners[kind+name]; other != "" {
					t.Errorf("%s and %s both claim the %s %s", other, r.Name, kind, name)
				}
				owners[kind+name] = r.Name
			}
		}
	}
	if missing := unset(kit.Runner{Name: "new", Pin: runners[0].Pin}); len(missing) != 15 {
		t.Errorf("an empty runner lacks only %v", missing)
	}
}

// folderOf is the folder in which a runner's code is.
func folderOf(r kit.Runner) string {
	if r.Command == nil {
		return "internal/runner/" + r.Name
	}
	function := runtime.FuncForPC(reflect.ValueOf(r.Command).Pointer())
	file, _ := function.FileLine(function.Entry())
	return "internal/runner/" + filepath.Base(filepath.Dir(file))
}

// namedIn returns the runners that a literal names: as all of it, as the first of two words, as a choice in a
// regular expression, or side by side in a list. Prose may mention any.
func namedIn(literal string, homes map[string]string) (names []string) {
	words := strings.FieldsFunc(literal, func(r rune) bool { return r == ' ' || r == '|' })
	for i, word := range words {
		leads := i == 0 && len(words) <= 2
		// Patterns also have "go" as an extension, and "junit" as a task of Ant.
		choice := strings.Contains(literal, "(?:") && word != "go" && word != "junit"
		switch {
		case homes[word] == "":
		case i > 0 && homes[words[i-1]] != "":
			names = append(names, words[i-1], word)
		case leads, choice:
			names = append(names, word)
		}
	}
	return names
}

func TestOnlyItsFolderAndTheListNameARunner(t *testing.T) {
	homes := map[string]string{}
	for _, r := range append(slices.Clone(runners), buildSystem) {
		homes[r.Name] = folderOf(r)
		for _, word := range r.Thread.Words {
			homes[word] = folderOf(r)
		}
		for _, p := range r.Programs {
			if p.Wrapper != "" {
				homes[p.Wrapper] = folderOf(r)
			}
		}
	}
	delete(homes, "surefire") // It is also a Seed.By, which triage writes.
	delete(homes, "node")     // It is also a language, and a machine of a cluster.
	// The demo and the benchmarks have projects of their own, and JUnit is also a format.
	free := []string{
		"bench", "internal/demo", "internal/junit/case.go", "internal/runner/list.go", "internal/runner/runnertest",
	}
	t.Chdir(testenv.Root())
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		name = filepath.ToSlash(name)
		skipped := slices.Contains(free, name) || err == nil && entry.Name() == "testdata"
		switch {
		case err == nil && skipped && entry.IsDir():
			return filepath.SkipDir
		case err != nil, skipped, !strings.HasSuffix(name, ".go"), strings.HasSuffix(name, "_test.go"):
			return err
		}
		return checkFile(t, name, homes)
	})
	if err != nil {
		t.Fatal(err)
	}
}

// checkFile fails for each runner that a file outside its folder names or imports.
func checkFile(t *testing.T, name string, homes map[string]string) error {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	folders := slices.Collect(maps.Values(homes))
	for _, imported := range file.Imports {
		_, folder, _ := strings.Cut(strings.Trim(imported.Path.Value, `"`), "flaketender/flaketender/")
		if slices.Contains(folders, folder) && !slices.Contains(folders, path.Dir(name)) {
			t.Errorf("%s imports %s; reach it through the list", name, folder)
		}
	}
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value) // The parser has checked it.
			for _, runner := range namedIn(text, homes) {
				if !strings.HasPrefix(name, homes[runner]+"/") {
					t.Errorf("%s names %s; make that a field of kit.Facts", files.Position(literal.Pos()), runner)
				}
			}
		}
	}
	return nil
}
