package runner_test

import (
	"bytes"
	"fmt"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

// typedName is a test as people type it, and what sets the seed to replay and pin.
type typedName struct{ name, runner, seedBy string }

// projects holds the names to try in each project under testdata.
var projects = map[string][]typedName{"native": nativeNames, "built": builtNames}

// builtNames are tests of Gradle, Maven, Bazel and dotnet.
var builtNames = []typedName{
	{"org.shop.CartTest.adds", "", ""},
	{"CartTest > adds one item", "gradle", ""},
	{"adds", "", ""},
	{"org.shop.CartTest$WhenEmpty#adds", "", "CART_SEED"},
	{"CartTest.holds[2]", "", ""},
	{"CartTest.closes", "", ""},
	{"opens at nine", "", ""},
	{"TestIndex.testMerge", "", ""},
	{"LoanTest#accrues", "", ""},
	{"lapses(org.bank.LoanTest)", "", ""},
	{"LedgerIT.balances", "maven", ""},
	{"Stone.Grinds", "", ""},
	{"WheelTest.turns", "", ""},
	{"SieveTest.test_sifts", "", "SIEVE_SEED"},
	{"TestSack", "", ""},
	{"Post.Tests.StampTests.Sticks", "", "STAMP_SEED"},
	{"Sticks", "dotnet", ""},
	{"StampTests+Abroad.Sticks", "dotnet", ""},
	{`Post.Tests.StampTests.Costs(pence: 2, zone: "b")`, "", ""},
	{"Peels", "", ""},
	{"RouteTests.Sorts", "", ""},
	{"Delivers", "", "ROUTE_SEED"},
}

// nativeNames are tests of Go, C++ and Rust.
var nativeNames = []typedName{
	{"TestAdd", "", "CART_SEED"},
	{"TestAddMany", "", ""},
	{"example.org/svc/cart.TestAddMany", "", "shuffle"},
	{"TestTotal/one item (1+1)", "", "CART_SEED"},
	{"TestTotal/skipped", "", ""},
	{"TestTotal/removed", "", ""},
	{"TestTotal", "", ""},
	{"TestTable/second_row", "", "CART_SEED"},
	{"TestTable/made_up", "", ""},
	{"TestShuffle", "", "CART_SEED"},
	{"TestLogsSeed", "", ""},
	{"TestBlank", "", ""},
	{"TestOpens", "", "shuffle"},
	{"Grove [It] grows [Slow]", "", "randomize-all"},
	{"Grove rests", "ginkgo", "GROVE_SEED"},
	{"in May", "ginkgo", ""},
	{"Fires", "gtest", ""},
	{"Kiln.Fires", "", ""},
	{"Kiln_Door.Opens", "gtest", "KILN_SEED"},
	{"Kiln.DISABLED_Cools", "", "GLAZE_SEED"},
	{"Hot/Glaze.Sets/1", "", ""},
	{"Glaze.Sets", "gtest", ""},
	{"Pot/0.Holds", "", ""},
	{"Rolls *two*, or three", "", ""},
	{"Scenario: A cup", "catch2", ""},
	{"Hidden", "catch2", ""},
	{"smoke", "ctest", "SMOKE_SEED"},
	{"slow", "ctest", ""},
	{"hand::tests::deals", "", "DECK_SEED"},
	{"rests", "cargo", "shuffle"},
	{"card-deck::table folds", "", ""},
}

var someNote = kit.Note{IssueURL: "https://example.org/7"}

func projectTree(t testing.TB, project string) kit.MapTree {
	t.Helper()
	tree := kit.MapTree{}
	names, err := kit.DirTree(filepath.Join("testdata", project)).Files()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join("testdata", project, name))
		if err != nil {
			t.Fatal(err)
		}
		tree[name] = string(data)
	}
	return tree
}

type observer func(flake.Remedy, []kit.Change, error)

// tryRemedies tries both remedies, and checks that lifting each restores every byte.
func tryRemedies(t *testing.T, tree kit.MapTree, test flake.Test, seed flake.Seed, see observer) {
	t.Helper()
	p := kit.Project{Tree: tree}
	for _, remedy := range []flake.Remedy{flake.Quarantine, flake.Pin} {
		changes, err := runner.Quarantine(p, test, runner.ModeSkip, someNote)
		if remedy == flake.Pin {
			changes, err = runner.Pin(p, test, seed, someNote)
		}
		if see(remedy, changes, err); err != nil {
			continue
		}
		undo, err := runner.Lift(kit.Project{Tree: kit.Overlay(tree, changes)}, test, remedy)
		if err != nil || len(undo) != 1 || string(undo[0].Content) != tree[undo[0].Path] {
			t.Errorf("lifting the %s of %s from\n%s\ngave %s, %v", remedy, test.ID, changes[0].Content, undo, err)
		}
	}
}

func writeNewLines(out *strings.Builder, tree kit.MapTree, changes []kit.Change) {
	for _, change := range changes {
		wrapped := false
		for i, line := range strings.Split(string(change.Content), "\n") {
			mark := wrapped || strings.Contains(line, " flaketender:")
			wrapped = mark && strings.HasSuffix(strings.TrimSuffix(strings.TrimSpace(line), " -->"), ">")
			if !slices.Contains(strings.Split(tree[change.Path], "\n"), line) && !mark {
				fmt.Fprintf(out, "    %s:%d %s\n", filepath.Base(change.Path), i+1, line)
			}
		}
	}
}

func TestCommandsAndEdits(t *testing.T) {
	for project := range projects {
		testenv.Golden(t, "testdata/"+project+".golden", commandsAndEdits(t, project))
	}
}

func commandsAndEdits(t *testing.T, project string) string {
	t.Helper()
	tree := projectTree(t, project)
	p := kit.Project{Tree: tree}
	var out strings.Builder
	for _, typed := range projects[project] {
		test, err := runner.Find(p, typed.name, typed.runner)
		if err != nil {
			fmt.Fprintf(&out, "%s: %v\n\n", typed.name, err)
			continue
		}
		if again, err := runner.Find(p, test.ID, ""); err != nil || again.ID != test.ID {
			t.Errorf("the id %s leads to %s, %v", test.ID, again.ID, err)
		}
		seed := flake.Seed{Value: "42", By: typed.seedBy}
		repro := runner.Reproduce(p, test, runner.Failing{Seeds: []flake.Seed{seed}})
		fmt.Fprintf(&out, "%s: %s %s at %s:%d\n  replay: %s\n", typed.name, test.Runner, test.ID, test.File, test.Line,
			strings.Join(repro.Replay, ""))
		fmt.Fprintf(&out, "  alone: %s\n", wordsOf(t, p, kit.Spec{Test: test, Scope: flake.Alone}))
		if project == "built" {
			fmt.Fprintf(&out, "  sweep of its suite: %s\n",
				wordsOf(t, p, kit.Spec{Test: test, Scope: flake.Suite, Scratch: "/s"}))
			fmt.Fprintf(&out, "  repeat on Windows: %s\n",
				strings.Join(runner.Reproduce(p, test, runner.Failing{Windows: true}).PowerShell, ""))
		}
		tryRemedies(t, tree, test, seed, func(remedy flake.Remedy, changes []kit.Change, err error) {
			fmt.Fprintln(&out, strings.TrimSuffix(fmt.Sprintf("  %s: %v", remedy, err), " <nil>"))
			writeNewLines(&out, tree, changes)
		})
		if theirs, err := runner.Lift(p, test, flake.Quarantine); err == nil {
			fmt.Fprintln(&out, "  a person's skip can be lifted")
			writeNewLines(&out, tree, theirs)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func wordsOf(t *testing.T, p kit.Project, spec kit.Spec) string {
	t.Helper()
	c, err := runner.Command(p, spec)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(c.Args, " ")
}

func TestEditsKeepCRLF(t *testing.T) {
	for project, names := range projects {
		tree := projectTree(t, project)
		for name, text := range tree {
			tree[name] = strings.ReplaceAll(text, "\n", "\r\n")
		}
		keepsCRLF(t, tree, names)
	}
}

func keepsCRLF(t *testing.T, tree kit.MapTree, names []typedName) {
	t.Helper()
	for _, typed := range names {
		test, _ := runner.Find(kit.Project{Tree: tree}, typed.name, typed.runner)
		seed := flake.Seed{Value: "42", By: typed.seedBy}
		tryRemedies(t, tree, test, seed, func(_ flake.Remedy, changes []kit.Change, _ error) {
			for _, change := range changes {
				if bytes.Count(change.Content, []byte("\n")) != bytes.Count(change.Content, []byte("\r\n")) {
					t.Errorf("%s: mixed line ends in %q", typed.name, change.Content)
				}
			}
		})
	}
}

func TestEditedGoSkipsOnlyWhatWasAsked(t *testing.T) {
	tree := projectTree(t, "native")
	apply := func(changes []kit.Change, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		tree[changes[0].Path] = string(changes[0].Content)
	}
	p, seed := kit.Project{Tree: tree}, flake.Seed{Value: "42", By: "CART_SEED"}
	for _, name := range []string{"TestAdd", "TestTable/second_row"} {
		apply(runner.Quarantine(p, runner.Parse(name, ""), runner.ModeSkip, someNote))
	}
	for _, name := range []string{"TestShuffle", "TestLogsSeed", "TestTable/first_row"} {
		apply(runner.Pin(p, runner.Parse(name, ""), seed, someNote))
	}
	edited := tree["svc/cart/cart_test.go"]
	if formatted, err := format.Source([]byte(edited)); err != nil || string(formatted) != edited {
		t.Errorf("gofmt would change it (%v):\n%s", err, edited)
	}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-v", "cart_test.go")
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, "cart_test.go"), []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := cmd.CombinedOutput()
	var skipped []string
	runner.ReadText(string(output), func(run flake.Run) {
		if run.Outcome != flake.Passed {
			skipped = append(skipped, run.Test.ID)
		}
	})
	// The first value that seed 42 gives, once from each pinned test.
	const pinned = "3440579354231278675"
	if err != nil || !slices.Equal(skipped, []string{"TestAdd", "TestTotal/skipped", "TestTable/second_row"}) ||
		strings.Count(string(output), pinned) != 2 {
		t.Errorf("%v, %q:\n%s", err, skipped, output)
	}
}

func TestNativeSuitesAndFolders(t *testing.T) {
	p := kit.Project{Tree: projectTree(t, "native")}
	for name, want := range map[string]string{
		"TestOpens": "go test ./till -tags=integration -run ^(TestTill|TestAddMany|TestTill)$ -count=1",
		"Grove grows": `go test ./grove -count=1 -ginkgo.focus= (Grove grows|Grove rests|Grove yields in May|Grove ` +
			`grows)( ?\[.*\])?$`,
		"Kiln.Fires": "build/tests/kiln_test " +
			"--gtest_filter=Oven.Fires:Kiln.Fires:Kiln_Door.Opens:*/Glaze.Sets/*:Pot/*.Holds:Kiln.Cools:Kiln.Fires",
		"Scenario: A cup": `build/tests/dice_test Rolls \*two\*\, or three,Scenario: A cup,Scenario: A cup`,
		"smoke": "ctest --test-dir build -R ^kiln$|^dice$|^smoke$|^slow$|^smoke$ --no-tests=error " +
			"--output-on-failure",
		"hand::tests::deals": "cargo test --lib -- --exact hand::tests::deals hand::tests::rests hand::tests::deals " +
			"--test-threads=1",
	} {
		test, err := runner.Find(p, name, "")
		others, listErr := runner.List(p, test)
		if err != nil || listErr != nil {
			t.Fatal(name, err, listErr)
		}
		if got := wordsOf(t, p, kit.Spec{Test: test, Scope: flake.Suite, With: others}); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
	if uses, err := runner.Detect(p); err != nil || fmt.Sprint(uses) != "[{go svc} {cargo deck} {ctest kiln}]" {
		t.Errorf("detected %v, %v", uses, err)
	}
}

func FuzzNativeEdits(f *testing.F) { fuzzEdits(f, "native") }

func FuzzBuiltEdits(f *testing.F) { fuzzEdits(f, "built") }

func fuzzEdits(f *testing.F, project string) {
	tree, names := projectTree(f, project), projects[project]
	files := slices.Sorted(maps.Keys(tree))
	tests := make([]flake.Test, len(names))
	for i, typed := range names {
		tests[i], _ = runner.Find(kit.Project{Tree: tree}, typed.name, typed.runner)
		if file := slices.Index(files, tests[i].File); file >= 0 {
			f.Add(uint(i), uint(file), tree[tests[i].File])
		}
	}
	f.Fuzz(func(t *testing.T, pick, file uint, content string) {
		changed := maps.Clone(tree)
		changed[files[file%uint(len(files))]] = content
		pick %= uint(len(tests))
		p := kit.Project{Tree: changed}
		_, _ = runner.List(p, tests[pick])
		_ = runner.Reproduce(p, tests[pick], runner.Failing{})
		tryRemedies(t, changed, tests[pick], flake.Seed{Value: "42", By: names[pick].seedBy},
			func(flake.Remedy, []kit.Change, error) {})
	})
}
