package runner

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestFindTakesAnyNameThatPicksOutOneTest(t *testing.T) {
	p := monorepo()
	for want, names := range map[string][]string{
		"go my api/a/a_test.go:5":       {"TestAdd", "example.com/api/a.TestAdd", " TestAdd ", "my api/a/a_test.go:5"},
		"go my api/a/a_test.go:6":       {"TestAdd/small"},
		"pytest tests/test_io.py:7":     {"test_write", "TestFile.test_write", "TestFile::test_write", "TestFile#test_write", "tests.test_io.TestFile.test_write", `C:\ci\tests\test_io.py::TestFile::test_write`},
		"pytest tests/test_net.py:1":    {"test_net.py:1", "test_net.test_read", "tests/test_net.py::test_read", "test_net.py:test_read", "tests/test_net.py::test_read[a.b]"},
		"vitest web/src/cart.test.ts:3": {"web/src/cart.test.ts:3", "src/cart.test.ts::cart adds 1.5 items", "adds 1.5 items", "cart adds 1.5 items", "cart > adds 1.5 items", "src/cart.test.ts > cart > adds 1.5 items"},
		"rspec spec/order_spec.rb:2":    {"Order ships", "./spec/order_spec.rb:2"},
	} {
		for _, name := range names {
			test, err := Find(p, name, "")
			if got := fmt.Sprintf("%s %s:%d", test.Runner, test.File, test.Line); err != nil || got != want || !test.Resolved {
				t.Errorf("%q gave %s, %v; want %s", name, got, err, want)
			} else if again := mustFind(t, p, test.ID); !flake.Same(again, test) {
				t.Errorf("the id %q gave %+v", test.ID, again)
			}
		}
	}
}

func TestResolveSaysWhyNot(t *testing.T) {
	p := monorepo()
	if _, err := Find(p, "test_read", ""); !errors.As(err, new(*Ambiguous)) {
		t.Errorf("namesakes gave %v", err)
	}
	if test, err := Find(p, "test_writ", ""); !errors.Is(err, ErrNotFound) || test.Name != "test_writ" {
		t.Errorf("a prefix gave %+v, %v", test, err)
	}
	if _, err := Resolve(kit.Project{}, flake.Test{Name: "test_write"}); !errors.Is(err, kit.ErrLookup) {
		t.Errorf("no tree gave %v", err)
	}
	deleted := mustFind(t, p, "test_net.test_read")
	if test, err := Resolve(changed(p, []kit.Change{{Path: deleted.File}}), deleted); !errors.Is(err, ErrNotFound) {
		t.Errorf("a deleted test became %+v, %v", test, err)
	}
}

func TestTheConfigChoosesTheRunner(t *testing.T) {
	p := monorepo()
	p.For = func(string) kit.Settings { return kit.Settings{Runner: "nose"} }
	if test := mustFind(t, p, "tests/test_net.py::test_read"); test.Runner != "nose" {
		t.Errorf("%+v", test)
	}
}

// metered answers for only so many different files, as the server's tree does.
type metered struct {
	kit.Tree
	read  *[]string
	limit int
}

func (m metered) Read(path string) ([]byte, error) {
	if !slices.Contains(*m.read, path) {
		if len(*m.read) == m.limit {
			return nil, kit.ErrLookup
		}
		*m.read = append(*m.read, path)
	}
	return m.Tree.Read(path)
}

func TestAnotherLanguageDoesNotUseUpTheReads(t *testing.T) {
	tree := monorepo().Tree.(kit.MapTree)
	for i := range 50 {
		tree[fmt.Sprintf("my api/p%d/p_test.go", i)], tree[fmt.Sprintf("tests/test_%d.py", i)] = goSource, ""
	}
	if test, err := Resolve(kit.Project{Tree: metered{tree, new([]string), 3}}, flake.Test{Name: "cart adds 1.5 items"}); err != nil || test.Runner != "vitest" {
		t.Errorf("%+v, %v", test, err)
	}
	if _, err := Resolve(kit.Project{Tree: metered{tree, new([]string), 3}}, flake.Test{Name: "test_unknown"}); !errors.Is(err, kit.ErrLookup) {
		t.Errorf("a search that was cut short gave %v", err)
	}
}

func TestDetect(t *testing.T) {
	uses, err := Detect(monorepo())
	for _, want := range []Use{{"go", "my api"}, {"pytest", "."}, {"vitest", "web"}} {
		if err != nil || !slices.Contains(uses, want) {
			t.Errorf("%v lacks %v: %v", uses, want, err)
		}
	}
}
