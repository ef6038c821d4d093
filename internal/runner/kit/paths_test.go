package kit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/testenv"
)

func TestGuessPath(t *testing.T) {
	for logged, want := range map[string]string{
		"/home/runner/work/r/r/web/a.test.js":          "web/a.test.js",
		`D:\a\r\r\tests\test_a.py`:                     "tests/test_a.py",
		`C:\jenkins_slave\workspace\ut-gpu\tests\t.py`: "tests/t.py",
		"/var/lib/jenkins/workspace/job/py/t.py":       "py/t.py",
		"file:///builds/group/project/spec/a_spec.rb":  "spec/a_spec.rb",
		"/Users/me/code/thing/tests/unit/tests/t.py":   "tests/unit/tests/t.py",
		"/etc/passwd": "passwd",
		"../../t.py":  "t.py",
		"./t.py":      "t.py",
		"":            "",
	} {
		if got := GuessPath(logged); got != want {
			t.Errorf("GuessPath(%q) = %q, want %q", logged, got, want)
		}
	}
}

func TestMatchPaths(t *testing.T) {
	files := []string{"a/tests/t.py", "b/tests/t.py", "tests/t.py", "x/U.py", "y/v.py", "z/v.py"}
	for logged, want := range map[string]string{
		"/ci/b/tests/t.py": "b/tests/t.py", "/ci/c/tests/t.py": "tests/t.py", "tests/t.py": "tests/t.py",
		`c:\ci\x\u.py`: "x/U.py", "v.py": "y/v.py z/v.py", "w.py": "",
	} {
		if got := strings.Join(MatchPaths(files, logged), " "); got != want {
			t.Errorf("MatchPaths(%q) = %q, want %q", logged, got, want)
		}
	}
}

func TestNearestAndRel(t *testing.T) {
	p := Project{Tree: MapTree{"go.mod": "", "a/A.csproj": "", "a/b/c/D.csproj": "", "a/spec/support/j.json": ""}}
	if found, _ := p.Nearest("a/b/t.cs", "*.csproj"); found != "a/A.csproj" {
		t.Errorf("the nearest project is %q", found)
	}
	if dir := p.NearestDir("a/spec/t.js", "spec/support/j.json"); dir != "a" {
		t.Errorf("the nearest folder is %q", dir)
	}
	if found, ok := p.Nearest("../../t.js", "package.json"); ok {
		t.Errorf("found %q", found)
	}
	got := []string{Rel("a", "a/b"), Rel("a/c", "a/b"), Rel("a", "a"), Rel("", "a"), Rel("a", "b")}
	if !slices.Equal(got, []string{"b", "../b", ".", "a", "../b"}) {
		t.Errorf("Rel gave %q", got)
	}
}

// budgeted answers only so many reads, as the server's tree does.
type budgeted struct {
	MapTree
	left *int
}

func (b budgeted) Read(path string) ([]byte, error) {
	if *b.left--; *b.left < 0 {
		return nil, ErrLookup
	}
	return b.MapTree.Read(path)
}

func TestFindReadsTheLikeliestFirst(t *testing.T) {
	files := MapTree{
		"tests/test_operator.py": "def test_a", "tests/test_zoo.py": "def test_a",
		"tests/test_random_pick.py": "def test_random_pick_one",
	}
	for i := range 100 {
		files[fmt.Sprintf("tests/test_%d.py", i)] = ""
	}
	type function struct {
		*Source
		Decl
	}
	outline := Outline[function]{Meant: func(_ Project, src *Source, test flake.Test) []function {
		return []function{{src, Decl{Test: flake.Test{Name: test.Name}}}}
	}}
	find := func(tree Tree, test flake.Test) ([]flake.Test, error) {
		return outline.Locate(Project{Tree: tree}, test, Search{Needle: test.Name})
	}
	for want, test := range map[string]flake.Test{
		"tests/test_operator.py":    {Package: "test_operator", Name: "test_a"},
		"tests/test_zoo.py":         {File: `C:\ci\tests\test_zoo.py`, Name: "test_a"},
		"tests/test_random_pick.py": {Name: "test_random_pick_one"},
	} {
		found, err := find(budgeted{files, new(1)}, test)
		if err != nil || len(found) != 1 || found[0].File != want || !found[0].Resolved {
			t.Errorf("%+v: found %+v, %v", test, found, err)
		}
	}
	if found, err := find(budgeted{files, new(2)}, flake.Test{Name: "test_gone"}); !errors.Is(err, ErrLookup) {
		t.Errorf("a spent budget gave %+v, %v", found, err)
	}
	if found, _ := find(files, flake.Test{Name: "test_a"}); len(found) != 2 {
		t.Errorf("of two namesakes it found %+v", found)
	}
}

func TestDirTree(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"a/t.py", "node_modules/x/t.js", "out/t.py", ".gitignore"} {
		err := errors.Join(os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o755),
			os.WriteFile(filepath.Join(root, name), []byte("out/"), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
	changed := Overlay(DirTree(root), []Change{{Path: ".gitignore"}, {Path: "b.py", Content: []byte{}}})
	if files, _ := changed.Files(); !slices.Equal(files, []string{"a/t.py", "b.py", "out/t.py"}) {
		t.Errorf("without git: %q", files)
	}
	for _, name := range []string{"../a", "a", "a/t.py/b", ".gitignore"} {
		if _, err := changed.Read(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading %s: %v", name, err)
		}
	}
	if err := exec.Command(testenv.Program(t, "git"), "init", "-q", root).Run(); err != nil {
		t.Fatal(err)
	}
	if files, _ := DirTree(root).Files(); !slices.Equal(files, []string{".gitignore", "a/t.py"}) {
		t.Errorf("with git: %q", files)
	}
}
