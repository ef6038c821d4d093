package runner

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

const goSource = "package a\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n" +
	"\tt.Run(\"small\", func(t *testing.T) {\n\t})\n}\n"

func monorepo() kit.Project {
	return kit.Project{Tree: kit.MapTree{
		"my api/go.mod":      "module example.com/api\n",
		"my api/a/a_test.go": goSource,
		"pytest.ini":         "[pytest]\n",
		"tests/test_io.py": "import random\n\ndef test_read():\n    pass\n\nclass TestFile:\n" +
			"    def test_write(self):\n        random.random()\n",
		"tests/test_net.py": "def test_read():\n    pass\n",
		"web/package.json":  `{"devDependencies": {"vitest": "4"}}`,
		"web/src/cart.test.ts": "import { describe, it } from 'vitest'\ndescribe('cart', () => {\n" +
			"  it('adds 1.5 items', () => {})\n})\n",
		"spec/order_spec.rb":     "RSpec.describe 'Order' do\n  it 'ships' do\n  end\nend\n",
		"tools/test_helpers.txt": "def test_write",
	}}
}

func mustFind(t *testing.T, p kit.Project, name string) flake.Test {
	t.Helper()
	test, err := Find(p, name, "")
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return test
}

func TestReproduceKeepsTheScopeThatFailed(t *testing.T) {
	p := monorepo()
	add, write := mustFind(t, p, "TestAdd"), mustFind(t, p, "test_write")
	shuffled, variable := []flake.Seed{{Value: "7", By: "randomly"}}, []flake.Seed{{Value: "007", By: "MY_SEED"}}
	var got strings.Builder
	for _, c := range []struct {
		title string
		test  flake.Test
		Failing
	}{
		{"no seed", add, Failing{}},
		{"a shuffle seed, on Windows", add, Failing{Seeds: []flake.Seed{{Value: "-3"}}, Windows: true}},
		{"a variable, on Windows", write, Failing{Seeds: variable, Windows: true}},
		{"order and values, scope unknown", write, Failing{Seeds: shuffled, Windows: true}},
		{"alone", write, Failing{Seeds: shuffled, Scope: flake.Alone}},
		{"in its own file", write, Failing{Seeds: shuffled, Scope: flake.Suite, Narrow: true}},
		{"not in the repository", flake.Test{Name: "test_gone", File: "/builds/o/r/tests/test_x.py"}, Failing{}},
		{"only CI shuffles", mustFind(t, p, "adds 1.5 items"), Failing{Seeds: []flake.Seed{{Value: "7"}}}},
		{"a Bazel target", flake.Test{Wrapper: "bazel", Target: "//a:b_test", Name: "//a:b_test"}, Failing{}},
		{"no runner", flake.Test{Name: "it works"}, Failing{}},
		{"a seed that nothing sets", flake.Test{Runner: "unittest", Package: "m", Suite: []string{"C"}, Name: "test_a"},
			Failing{Seeds: []flake.Seed{{Value: "7"}}}},
	} {
		r := Reproduce(p, c.test, c.Failing)
		lines := slices.Concat([]string{"# " + c.title}, r.Replay, []string{r.Repeat}, r.PowerShell, []string{r.Caveat})
		got.WriteString(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n") + "\n\n")
		if (r.HowToLog == "") == (len(c.Seeds) == 0) {
			t.Errorf("%s: how to log a seed is %q", c.title, r.HowToLog)
		}
	}
	testenv.Golden(t, "testdata/reproduce.golden", got.String())
}

func TestARepeatLineStopsAtTheFirstFailureAndLeavesTheShellAlone(t *testing.T) {
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "-a b"), 0o755); err != nil {
		t.Fatal(err)
	}
	step := kit.Command{
		Dir: "-a b", Before: [][]string{{"echo", "built"}}, Env: []string{"A_SEED=" + roundSeed},
		Args: []string{"sh", "-c", `test "$A_SEED$0" != "3x 3!"`, "x " + roundSeed + "!"},
	}
	cmd := exec.Command(testenv.Program(t, "sh"), "-c",
		script{steps: []kit.Command{step}, loop: true, fresh: true}.posix()+`; echo "gave $?"; ls`)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "built\nseed 1\nseed 2\nseed 3\ngave 1\n-a b\n" {
		t.Errorf("%s: %v\n%s", cmd.Args[2], err, out)
	}
}

func TestAShellReadsBackTheSameWords(t *testing.T) {
	testenv.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		words := append([]string{"run"},
			rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a-=é '\"`$\\!*?[]{},~#;&|<>()^\u00a0")))).Draw(t, "words")...)
		line := Line(kit.Command{Dir: ".", Args: words})
		file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil {
			t.Fatal(line, err)
		}
		got, err := expand.Fields(nil, file.Stmts[0].Cmd.(*syntax.CallExpr).Args...)
		if diff := cmp.Diff(words, got); err != nil || diff != "" || len(file.Stmts) != 1 {
			t.Fatal(line, err, diff)
		}
	})
}

func TestNoValueFromAThreadBecomesAnOption(t *testing.T) {
	const option = "--evil=x"
	for _, name := range Names() {
		for _, wrapper := range []string{"", "bazel", "ctest", "karma"} {
			for _, test := range []flake.Test{
				{Name: option}, {Name: "a", File: option}, {Name: "a", Package: option}, {Name: "a", Suite: []string{option}},
				{Name: "a", Target: option}, {Name: "a", Params: option}, {Name: "a\nevil"},
				{Name: "a", File: "../../evil/a", Target: "/evil/a"},
			} {
				for _, scope := range []flake.Scope{flake.Alone, flake.Suite} {
					test.Runner, test.Wrapper = name, wrapper
					c, err := Command(kit.Project{}, kit.Spec{Test: test, Scope: scope})
					if err == nil && slices.ContainsFunc(append(c.Args, c.Dir), func(word string) bool {
						return strings.HasPrefix(word, "--evil") || strings.HasPrefix(word, "/evil") ||
							strings.Contains(word, "../evil") || strings.Contains(word, "\n")
					}) {
						t.Errorf("%+v gave %q", test, c.Args)
					}
				}
			}
		}
		for _, seed := range []flake.Seed{{Value: "1 -x"}, {Value: "1", By: "PATH"}, {Value: "1", By: "a b"}} {
			c, err := Command(kit.Project{}, kit.Spec{Test: flake.Test{Runner: name, Name: "a"}, Seed: seed})
			if !errors.As(err, new(kit.Refusal)) {
				t.Errorf("%s: %+v gave %q", name, seed, c.Args)
			}
		}
	}
}

func TestANameThatCmdWouldRereadGetsNoPowerShellForm(t *testing.T) {
	r := Reproduce(kit.Project{}, flake.Test{Runner: "jest", Name: "a&b"}, Failing{Windows: true})
	if r.Repeat == "" || len(r.PowerShell) > 0 {
		t.Errorf("%+v", r)
	}
}
