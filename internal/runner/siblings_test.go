package runner_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

// family is a project under testdata/siblings, whose tests share their code.
type family struct {
	project, runner string
	// skip names the tests to quarantine, and refused gives the reason for each that cannot be.
	skip    []string
	refused map[string]string
	// gone is how many of them leave the build, and are not reported as skipped.
	gone int
	// run prints each test's result, and lint fails on an edit that is not clean.
	run, lint string
	programs  []string
}

var families = []family{
	{
		project: "go", runner: "go", programs: []string{"golangci-lint"}, gone: 3,
		run: "go test -trimpath -v ./shop", lint: "golangci-lint run --allow-parallel-runners ./shop ./checks",
		skip: []string{
			"TestComputed/Monday", "TestComputed/Sunday", "TestNested/small/n=1", "TestNested/a/b/n=0", "TestTwins/same#01",
			"TestTwins/#00", "TestTwins/" + strings.Repeat("long_", 30), "TestRows/second", "TestRows/made",
			"TestHelped/left/counts", "TestHelped/right/opens", "FuzzPrice/seed#1", "TestShop/TestTill",
			"TestKiosk/TestSells", "TestKiosk/TestTill", "TestShopAgain/TestSells/figs", "TestSpelt/keyed", "TestSpelt/#00",
			"TestSpelt/indexed", "TestSpelt/mapped", "Example", "Example_trailing", "Example_block",
		},
		refused: map[string]string{
			"TestRows/third": "does not show", "TestClock/2020": "from run to run", "ExampleShop": "never runs it",
			"TestSpelt/keyd": "does not show", "TestSpelt/indexd": "does not show", "TestSpelt/mapd": "does not show",
		},
	},
	{
		project: "go", runner: "ginkgo", programs: []string{"golangci-lint"},
		run:  "go test -trimpath ./grove -ginkgo.junit-report=$PWD/report.xml >&2 && cat report.xml",
		lint: "golangci-lint fmt --diff ./grove",
		skip: []string{
			"Tree fig bears fruit", "Tree is 0 years old", "Tree is 2 years old", "Tree yields Entry: 1", "Tree yields Entry: 3",
		},
	},
	{
		project: "gtest", runner: "gtest", programs: []string{"g++", "clang-format"},
		run:  "g++ -Wall -Werror kiln_test.cc -lgtest -lgtest_main -o kiln && ./kiln",
		lint: "clang-format --style=Google --dry-run -Werror kiln_test.cc",
		skip: []string{
			"Hot/Glaze.Sets/1", "Cold/Glaze.Sets/0", "Pot/0.Holds", "Pot/2.Holds", "Kiln.Fires",
			"Cold/Glaze.KeepsItsColourThroughAFiringThatLastsForTwoDaysAndTwoNights/1",
		},
	},
	{
		project: "cargo", runner: "cargo", programs: []string{"cargo", "rustfmt"},
		run: "cargo test --offline --lib 2>&1", lint: "rustfmt --check --edition 2021 src/lib.rs",
		skip: []string{
			"tests::deals_one", "tests::deals_two", "tests::hearts", "tests::spades", "tests::doubles::an_ace",
			"tests::cuts::high", "tests::shuffles",
		},
		refused: map[string]string{"ends": "would touch other tests"},
	},
	{
		project: "phpunit", runner: "phpunit", programs: []string{"phpunit", "phpcs"},
		run:  "phpunit --bootstrap load.php --log-junit report.xml tests >&2 && cat report.xml",
		lint: "phpcs --standard=PSR12 tests",
		skip: []string{
			`Shop\CartTest::testRolls`, `Shop\TrolleyTest::testHolds with data set #1`,
			`Shop\CartTest::testHolds with data set #0`, `Shop\CartTest::testHolds with data set "it's a \ b"`,
			`Shop\TrolleyTest::testHolds with data set "` + strings.Repeat("long ", 29) + `long"`,
		},
	},
	{
		project: "exunit", runner: "exunit", programs: []string{"mix"},
		run: "mix test --trace", lint: "mix format --check-formatted test/cart_test.exs",
		skip: []string{
			"test takes 2 (CartTest)", "test takes 6 (CartTest)", `test in fig 9 says "hi" (CartTest)`,
			"test in plum 84 " + strings.Repeat("long ", 16) + "name (CartTest)",
		},
	},
}

var realNote = kit.Note{IssueURL: "https://github.com/some-organisation/some-project/issues/12345", Reason: "times out"}

func changeTree(t *testing.T, tree kit.MapTree, changes []kit.Change, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		tree[change.Path] = string(change.Content)
	}
}

// quarantined returns the family's files with each of its skips, and the tests.
func (f family) quarantined(t *testing.T, original kit.MapTree) (tree kit.MapTree, tests []flake.Test) {
	t.Helper()
	tree = maps.Clone(original)
	p := kit.Project{Tree: tree}
	for _, name := range f.skip {
		test, err := runner.Find(p, name, f.runner)
		if again, _ := runner.Find(p, test.ID, ""); err != nil || again.ID != test.ID || again.File != test.File {
			t.Fatalf("%s is %s (%v), and that is %s", name, test.ID, err, again.ID)
		}
		changes, err := runner.Quarantine(p, test, runner.ModeSkip, realNote)
		changeTree(t, tree, changes, err)
		tests = append(tests, test)
	}
	return tree, tests
}

func TestSiblingsAreLiftedInEitherOrder(t *testing.T) {
	for _, f := range families {
		for _, newline := range []string{"\n", "\r\n"} {
			original := projectTree(t, "siblings/"+f.project)
			for name, text := range original {
				original[name] = strings.ReplaceAll(text, "\n", newline)
			}
			edited, tests := f.quarantined(t, original)
			for range 2 {
				liftEach(t, maps.Clone(edited), original, tests)
				slices.Reverse(tests)
			}
		}
	}
}

// liftEach fails if one lift takes out another test's skip, since that test then has none to lift.
func liftEach(t *testing.T, tree, original kit.MapTree, tests []flake.Test) {
	t.Helper()
	for _, test := range tests {
		changes, err := runner.Lift(kit.Project{Tree: tree}, test, flake.Quarantine)
		if err != nil {
			t.Fatalf("%s: %v", test.ID, err)
		}
		changeTree(t, tree, changes, nil)
	}
	for name, text := range tree {
		if text != original[name] {
			t.Errorf("%s is left as\n%q", name, text)
		}
	}
}

func TestASkipThatCannotBeRightIsRefused(t *testing.T) {
	for _, f := range families {
		p := kit.Project{Tree: projectTree(t, "siblings/"+f.project)}
		for name, want := range f.refused {
			_, err := runner.Quarantine(p, runner.Parse(name, f.runner), runner.ModeSkip, realNote)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, want %q", name, err, want)
			}
		}
	}
}

func TestASuitesMethodIsPlacedInItsOwnFile(t *testing.T) {
	p := kit.Project{Tree: projectTree(t, "siblings/go")}
	for name, want := range map[string]string{
		"TestShop/TestTill": "shop/till_test.go", "TestKiosk/TestSells": "shop/shop_test.go",
		"TestHelped/left/opens": "shop/table_test.go",
	} {
		if test, err := runner.Find(p, name, ""); err != nil || test.File != want {
			t.Errorf("%s is in %s (%v), want %s", name, test.File, err, want)
		}
	}
}

func TestOnlyTheQuarantinedSiblingsAreSkipped(t *testing.T) {
	for _, f := range families {
		t.Run(f.runner, func(t *testing.T) {
			for _, program := range f.programs {
				testenv.Program(t, program)
			}
			tree, tests := f.quarantined(t, projectTree(t, "siblings/"+f.project))
			dir := t.TempDir()
			for name, text := range tree {
				if err := kit.Apply(dir, []kit.Change{{Path: name, Content: []byte(text)}}); err != nil {
					t.Fatal(err)
				}
			}
			shell(t, dir, f.lint)
			output := shell(t, dir, f.run)
			skipped, passed := 0, 0
			_, err := runner.Read(strings.NewReader(output), "", func(run flake.Run) {
				wanted := slices.ContainsFunc(tests, func(test flake.Test) bool { return flake.Same(test, run.Test) })
				if wanted != (run.Outcome == flake.Skipped) {
					t.Errorf("%s: %s", run.Test.ID, run.Outcome)
				}
				if wanted {
					skipped++
				} else {
					passed++
				}
			})
			if err != nil || skipped != len(tests)-f.gone || passed == 0 {
				t.Errorf("%d skipped and %d passed (%v):\n%s", skipped, passed, err, output)
			}
		})
	}
}

func shell(t *testing.T, dir, line string) string {
	t.Helper()
	var problems strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Stderr = dir, &problems
	output, err := cmd.Output()
	if err != nil {
		t.Errorf("%s: %v\n%s\n%s", line, err, output, &problems)
	}
	return string(output)
}
