package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestFindTakesAnyNameThatPicksOutOneTest(t *testing.T) {
	p := monorepo()
	for want, names := range map[string][]string{
		"go my api/a/a_test.go:5": {"TestAdd", "example.com/api/a.TestAdd", " TestAdd ", "my api/a/a_test.go:5"},
		"go my api/a/a_test.go:6": {"TestAdd/small"},
		"pytest tests/test_io.py:7": {
			"test_write", "TestFile.test_write", "TestFile::test_write", "TestFile#test_write",
			"tests.test_io.TestFile.test_write", `C:\ci\tests\test_io.py::TestFile::test_write`,
		},
		"pytest tests/test_net.py:1": {
			"test_net.py:1", "test_net.test_read", "tests/test_net.py::test_read", "test_net.py:test_read",
			"tests/test_net.py::test_read[a.b]",
		},
		"vitest web/src/cart.test.ts:3": {
			"web/src/cart.test.ts:3", "src/cart.test.ts::cart adds 1.5 items", "adds 1.5 items", "cart adds 1.5 items",
			"cart > adds 1.5 items", "src/cart.test.ts > cart > adds 1.5 items",
		},
		"rspec spec/order_spec.rb:2": {"Order ships", "./spec/order_spec.rb:2"},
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
	test, err := Resolve(kit.Project{Tree: metered{tree, new([]string), 3}}, flake.Test{Name: "cart adds 1.5 items"})
	if err != nil || test.Runner != "vitest" {
		t.Errorf("%+v, %v", test, err)
	}
	_, err = Resolve(kit.Project{Tree: metered{tree, new([]string), 3}}, flake.Test{Name: "test_unknown"})
	if !errors.Is(err, kit.ErrLookup) {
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

func TestALineStillNamesATestThatItsMarkHasMoved(t *testing.T) {
	p := monorepo()
	test := mustFind(t, p, "test_net.py:1")
	changes, err := Quarantine(p, test, ModeSkip, issue)
	if err != nil {
		t.Fatal(err)
	}
	if moved := mustFind(t, changed(p, changes), "test_net.py:1"); moved.ID != test.ID {
		t.Errorf("got %+v", moved)
	}
}

func TestTheEndOfAGeneratedDescriptionIsEnough(t *testing.T) {
	p := kit.Project{
		Tree: kit.MapTree{"spec/a_spec.rb": "describe 'Cart' do\n  [1, 2].each { |n| it(\"holds #{n}\") { } }\nend\n"},
	}
	if test, err := Resolve(p, mustFind(t, p, "holds 1")); err != nil || test.ID != "spec/a_spec.rb:2 # Cart holds 1" {
		t.Errorf("got %+v, %v", test, err)
	}
}

func TestASeedVariableBelongsToTheTestsThatReadIt(t *testing.T) {
	for file, source := range map[string]string{
		"a_test.go": "package a\nfunc seed() string { return os.Getenv(\"A_SEED\") }\nfunc TestDraws(t *testing.T) {\n" +
			"\tseed()\n}\nfunc TestOther(t *testing.T) {\n\tf()\n}\n",
		"test_a.py": "@pytest.fixture\ndef seed():\n    return os.environ.get('A_SEED')\ndef test_Draws(seed): pass\n" +
			"def test_Other(): os.environ['B_SEED'] = '1'\n",
		"a.test.js": "const seed = () => process.env['A_SEED']\nit('Draws', () => seed())\nit('Other', () => " +
			"{ process.env.B_SEED = 1 })\n",
		"src/lib.rs": "#[test]\nfn Draws() { env::var(\"A_SEED\"); }\n// env::var(\"B_SEED\")\n#[test]\nfn Other() {}\n",
		"ATest.java": "class ATest {\n  @Test void Draws() { System.getenv(\"A_SEED\"); }\n  @Test void Other() {}\n}\n",
		"ATests.cs": "class ATests {\n  [Fact] void Draws() { Environment.GetEnvironmentVariable(\"A_SEED\"); }\n" +
			"  [Fact] void Other() {}\n}\n",
	} {
		p := kit.Project{Tree: kit.MapTree{file: source}}
		for name, want := range map[string]string{"Draws": "A_SEED", "Other": ""} {
			name = map[string]string{"a_test.go": "Test", "test_a.py": "test_"}[file] + name
			if got := Seeding(p, mustFind(t, p, name), "").By; got != want {
				t.Errorf("%s in %s is seeded by %q", name, file, got)
			}
		}
	}
}

func TestThePlaceThatAnErrorGivesPicksOutANamesake(t *testing.T) {
	const spec = "package a\n\nvar _ = Describe(\"Grove\", func() {\n\tIt(\"grows\", func() {})\n})\n"
	const entry = "enable_testing()\nadd_test(NAME smoke COMMAND smoke)\n"
	for _, c := range []struct {
		name, runner string
		files        kit.MapTree
	}{
		{"Grove grows", "ginkgo", kit.MapTree{"a/a_test.go": spec, "b/b_test.go": spec}},
		{"Grove grows", "ginkgo", kit.MapTree{"e2e/a.go": spec, "e2e/b.go": spec}},
		{"Grove grows", "ginkgo", kit.MapTree{"a_test.go": spec + strings.TrimPrefix(spec, "package a")}},
		{"smoke", "ctest", kit.MapTree{"CMakeLists.txt": entry, "tool/CMakeLists.txt": entry}},
	} {
		p := kit.Project{Tree: c.files}
		var namesakes *Ambiguous
		if _, err := Find(p, c.name, ""); !errors.As(err, &namesakes) {
			t.Fatalf("%s gave %v", c.name, err)
		}
		for _, want := range namesakes.Tests {
			place := fmt.Sprintf("%s:%d", want.File, want.Line)
			for _, runner := range []string{"", c.runner} {
				got, err := Find(p, place, runner)
				if err != nil || !samePlace(got, want) || got.Runner != c.runner || got.ID != c.name {
					t.Errorf("%s under %q gave %+v, %v", place, runner, got, err)
				}
			}
		}
	}
}

func TestAParentThatCannotBeReadDoesNotMeanAbsent(t *testing.T) {
	for name, files := range map[string]kit.MapTree{
		"CartTest::testAdds": {
			"CartTest.php": "<?php\nclass CartTest extends Base {}\n",
			"Base.php":     "<?php\nabstract class Base { function testAdds() {} }\n",
		},
		"org.shop.CartTest#adds": {
			"CartTest.java": "package org.shop;\nclass CartTest extends Base {}\n",
			"Base.java":     "abstract class Base { @Test void adds() {} }\n",
		},
		"test_cart.py::TestCart::test_adds": {
			"test_cart.py": "from base import Base\nclass TestCart(Base): pass\n",
			"base.py":      "class Base:\n    def test_adds(self): pass\n",
		},
	} {
		p := kit.Project{Tree: files}
		test := mustFind(t, p, name)
		if _, err := Quarantine(p, test, ModeSkip, issue); err != nil && !strings.Contains(fmt.Sprint(err), "inherited") {
			t.Errorf("the quarantine of %s gave %v", name, err)
		}
		if _, err := Resolve(kit.Project{Tree: metered{files, new([]string), 1}}, test); !errors.Is(err, kit.ErrLookup) {
			t.Errorf("with one read, %s gave %v", name, err)
		}
	}
}

func TestAnIDThatReadsLikePlainWordsIsAcceptedBack(t *testing.T) {
	p := kit.Project{Tree: kit.MapTree{
		"Cargo.toml": "[package]\nname = \"m\"\n", "tests/sums.rs": "#[test]\nfn adds() {}\n",
		"tests/lists.rs": "#[test]\nfn adds() {}\n",
	}}
	if found, err := Find(p, "sums adds", ""); err != nil || found.File != "tests/sums.rs" {
		t.Errorf("got %+v, %v", found, err)
	}
}
