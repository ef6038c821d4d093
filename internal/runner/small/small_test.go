package small_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
	"github.com/flaketender/flaketender/internal/runner/small"
)

var shop = kit.MapTree{
	"pubspec.yaml": "", "app/pubspec.yaml": "flutter:\n  sdk: flutter\n", "Package.swift": "", "cypress.config.js": "",
	"build.sbt": "", "Project.toml": "", "test/Project.toml": "", "DESCRIPTION": "",
	"test/cart_test.dart": "void main() {\n  group('cart', () {\n    test('adds', () {});\n    // test('gone', () {});\n" +
		"    test(\n      'pays', () {});\n    test('waits for $what', () {});\n    test('empties', () {});\n  });\n}\n",
	"app/test/till_test.dart": "void main() {\n  testWidgets('shows the total', (t) async {});\n}\n",
	"Tests/ShopTests/CartTests.swift": "final class CartTests: XCTestCase {\n  func testAdds() {}\n" +
		"  @MainActor func testPays() async throws {}\n}\n",
	"cypress/e2e/cart.cy.js": "describe('cart', () => {\n  it('adds', () => {})\n  it('pays', () => {})\n})\n",
	"cypress/e2e/till.cy.js": "describe('till', () => {\n  it('opens', () => {})\n})\n",
	"src/Bag.cy.tsx":         "it('folds flat', () => { cy.mount(<Bag />) })\n",
	"src/test/scala/CartSpec.scala": "class CartSpec extends AnyFlatSpec {\n  \"A cart\" should \"add\" in {}\n" +
		"  it should \"pay\" in {}\n  \"wait for stock\" ignore {}\n  test(\"a; b\") {}\n}\n",
	"test/cart.jl": "@testset verbose=true \"cart\" begin\n  @testset \"pays\" begin\n  end\n" +
		"  @testset \"size: $n\" for n in 1:2\n  end\nend\n",
	"tests/testthat/test-cart.R": "test_that(\"pays\", {})\ndescribe(\"a bag\", {\n  it(\"folds\", {})\n})\n",
}

// Every runner reads along, so a log that another would also claim shows here.
func TestLogs(t *testing.T) { runnertest.Golden(t, "testdata/*.log", slices.Collect(runner.All())...) }

func TestALogThatIsCutOffAfterAFailureSaysSo(t *testing.T) {
	for file, log := range runnertest.Samples(t, "testdata/*.log") {
		lines := strings.SplitAfter(log, "\n")
		for cut := range len(lines) - 5 {
			got := runner.ReadText(strings.Join(lines[:cut], ""), func(flake.Run) {})
			if got.Failed > 0 && len(got.Problems) == 0 {
				t.Errorf("%s looks whole after %d lines", file, cut)
			}
		}
	}
}

func TestEveryIDIsTakenBack(t *testing.T) {
	p := kit.Project{Tree: shop}
	for file, log := range runnertest.Samples(t, "testdata/*.log") {
		var runs []flake.Run
		runner.ReadText(log, func(run flake.Run) { runs = append(runs, run) })
		for _, run := range runs {
			resolved, err := runner.Resolve(p, run.Test)
			for _, id := range []string{run.Test.ID, resolved.ID} {
				found, findErr := runner.Find(p, id, "")
				same := runner.NewMatcher(p).Match(found, run.Test) == flake.Identical
				if err := errors.Join(err, findErr); err != nil || !same || found.Runner != run.Test.Runner {
					t.Errorf("%s: %s gave %+v, %v", file, id, found, err)
				}
			}
		}
	}
	if found, err := runner.Find(p, "gone", ""); !errors.Is(err, runner.ErrNotFound) {
		t.Errorf("a test in a comment gave %+v, %v", found, err)
	}
}

func TestCommands(t *testing.T) {
	xcode := func(string) kit.Settings {
		return kit.Settings{Command: []string{"xcodebuild", "test", "-scheme", "S"}}
	}
	checkout, thread, inXcode := kit.Project{Tree: shop}, kit.Project{}, kit.Project{For: xcode}
	for _, c := range []struct {
		project  kit.Project
		id, want string
	}{
		{checkout, "empties", "dart test test/cart_test.dart --plain-name='cart empties'"},
		{checkout, "shows the total", "(cd app && flutter test test/till_test.dart --plain-name='shows the total')"},
		{thread, "pkg/test/a_test.dart: b", "(cd pkg && dart test test/a_test.dart --plain-name=b)"},
		{checkout, "testPays", "swift test --filter 'CartTests/testPays$'"},
		{inXcode, "Shop.CartTests/testPays", "xcodebuild test -scheme S -only-testing:Shop/CartTests/testPays"},
		{inXcode, "CartTests/testPays", ""},
		{thread, "Shop.CartTests/testPays", ""},
		{checkout, "till > opens", "npx cypress run --spec cypress/e2e/till.cy.js"},
		{checkout, "folds flat", "npx cypress run --component --spec src/Bag.cy.tsx"},
		{thread, "till.cy.js > opens", "npx cypress run --spec '**/till.cy.js'"},
		{checkout, "CartSpec: - should pay", `sbt 'testOnly *CartSpec -- -z "should pay"'`},
		{checkout, "CartSpec: - a; b", "sbt 'testOnly *CartSpec'"},
		{thread, "CartSpec: - should pay", ""},
		{checkout, "test/cart.jl: pays", "julia --project=. -e 'using Pkg; Pkg.test()'"},
		{checkout, "test-cart.R: pays", "TRUE)' tests/testthat/test-cart.R pays"},
		{checkout, "test-cart.R: a bag / folds", "TRUE)' tests/testthat/test-cart.R"},
	} {
		test, _ := runner.Find(c.project, c.id, "")
		if c.project.Tree == nil {
			test = runner.Parse(c.id, "")
		}
		command, err := runner.Command(c.project, kit.Spec{Test: test})
		if (err != nil) != (c.want == "") || err == nil && !strings.HasSuffix(runner.Line(command), c.want) {
			t.Errorf("%s gave %q in %s, %v", c.id, command.Args, command.Dir, err)
		}
	}
}

func TestLookalikesAreLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"CartSpec:\n- buy milk\n- buy eggs\n":                      "",
		"✅ lint\n❌ deploy (failed)\n":                              "",
		"  1 failing\n\n  1) cart\n       pays:\n     Error: no\n": "mocha",
	} {
		var got string
		runner.ReadText(text, func(run flake.Run) { got += run.Test.Runner })
		if got != want {
			t.Errorf("%q was read as %q", text, got)
		}
	}
}

func FuzzLogs(f *testing.F) {
	for _, log := range runnertest.Samples(f, "testdata/*.log") {
		f.Add(log)
	}
	runnertest.Fuzz(f, small.Dart(), small.XCTest(), small.Cypress(), small.ScalaTest(), small.Julia(), small.Testthat())
}

func FuzzSources(f *testing.F) {
	for _, text := range shop {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree := kit.MapTree{}
		for file := range shop {
			tree[file] = text
		}
		for _, name := range []string{"dart", "xctest", "cypress", "scalatest", "julia", "testthat"} {
			found, err := runner.Resolve(kit.Project{Tree: tree}, flake.Test{Runner: name, Name: "pays"})
			if err == nil && (found.Line < 1 || strings.Contains(found.ID, kit.Wild)) {
				t.Errorf("%s found %+v", name, found)
			}
		}
	})
}
