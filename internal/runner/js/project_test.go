package js_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

func find(t testing.TB, tree kit.MapTree, name, runnerName string) flake.Test {
	t.Helper()
	test, err := runner.Find(kit.Project{Tree: tree}, name, runnerName)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return test
}

var monorepo = kit.MapTree{
	"package.json":   `{"devDependencies": {"jest": "1"}}`,
	"pnpm-lock.yaml": "",

	"apps/shop/package.json": `{"scripts": {"test": ` +
		`"tsc && cross-env TZ=UTC jest --ci --config jest.unit.js --coverage"}}`,
	"apps/shop/app/[id]/cart.test.tsx": "describe('cart', () => { it('adds (1+1)', () => {}); " +
		"it.each([1])('holds %i items', () => {}) })",
	"apps/shop/playwright.config.ts": "",
	"apps/shop/e2e/pay.spec.ts": "import { test } from '@playwright/test';\ntest.describe('pay @smoke', () => " +
		"{ test('by card', async () => { await test.step('x', () => {}) }) })",
	"apps/docs/package.json":    `{"devDependencies": {"vitest": "1"}}`,
	"apps/docs/src/toc.spec.ts": "describe(Toc.name, () => { test(`lists ${n} pages`, () => {}) })",
	"api/package.json":          `{"scripts": {"test": "nyc mocha -r ts-node/register --exit 'test/**/*.ts'"}}`,
	"api/yarn.lock":             "",
	"api/test/loans.ts": "describe('loans', function () { context('due', () => " +
		"{ specify('warns', warn) }) })",
	"layers/package.json":                `{"devDependencies": {"karma": "1", "karma-jasmine": "1"}}`,
	"layers/package-lock.json":           "",
	"layers/karma.conf.js":               "module.exports = (config) => config.set({})",
	"layers/src/fit_test.ts":             "describeMathCPUAndGPU('fit()', () => {\n  it('weighs', () => {});\n});",
	"site/package.json":                  `{"devDependencies": {"karma": "1"}}`,
	"site/angular.json":                  "{}",
	"site/karma.conf.js":                 "",
	"site/src/app.spec.ts":               "describe('App', () => { it('starts', waitForAsync(() => {})) })",
	"node_modules/dep/test/cart.test.js": "it('adds (1+1)', () => {})",
}

func TestCommands(t *testing.T) {
	var out strings.Builder
	p := kit.Project{Tree: monorepo}
	show := func(label string, p kit.Project, spec kit.Spec) {
		c, err := runner.Command(p, spec)
		if err != nil {
			fmt.Fprintf(&out, "  %s: refused: %v\n", label, err)
		} else {
			fmt.Fprintf(&out, "  %s: in %s: %s\n", label, c.Dir, runner.Line(c))
		}
	}
	for _, name := range []string{
		"adds (1+1)", "cart holds 3 items", "[webkit] › e2e/pay.spec.ts:2:1 › pay › by card",
		"toc.spec.ts > Toc > lists 2 pages", "loans due warns", "fit() cpu {} weighs", "App starts",
	} {
		test := find(t, monorepo, name, "")
		fmt.Fprintf(&out, "%s %s\n", strings.TrimSuffix(test.Runner+"/"+test.Wrapper, "/"), test.ID)
		show("alone", p, kit.Spec{Test: test, Scope: flake.Alone, Repeat: 9})
		show("file", p, kit.Spec{Test: test, Scope: flake.Suite, Seed: flake.Seed{Value: "7"}})
		show("whole", p, kit.Spec{Test: test, Scope: flake.Suite, Whole: true, Seed: flake.Seed{Value: "7", By: "X_SEED"}})
		show("sweep", p, kit.Spec{Test: test, Scope: flake.Alone, Scratch: "/s"})
		test.Resolved = false
		show("no tree", kit.Project{}, kit.Spec{Test: test, Scope: flake.Alone})
	}
	testenv.Golden(t, "testdata/commands.golden", out.String())
}

func TestConfiguredScriptGetsItsOptions(t *testing.T) {
	p := kit.Project{For: func(string) kit.Settings { return kit.Settings{Dir: "web", Command: []string{"npm", "test"}} }}
	c, err := runner.Command(p, kit.Spec{
		Test: flake.Test{Runner: "jest", File: `D:\a\shop\shop\web\a.test.js`, Name: "x"},
	})
	if got := strings.Join(c.Args, " "); err != nil || c.Dir != "web" || got != "npm test -- a.test.js -t (^| )x$" {
		t.Errorf("got %q in %s, %v", got, c.Dir, err)
	}
}

func TestFilterSelectsEveryVariantAndNothingElse(t *testing.T) {
	c, err := runner.Command(kit.Project{Tree: monorepo}, kit.Spec{Test: find(t, monorepo, "weighs", "")})
	if err != nil {
		t.Fatal(err)
	}
	filter := regexp.MustCompile(strings.Trim(strings.TrimPrefix(c.Args[len(c.Args)-1], "--client.args="), "/"))
	for title, want := range map[string]bool{
		"fit() cpu {} weighs": true, `fit() webgl2 {"V":2} weighs`: true,
		"fit() cpu {} weighs more": false, "refit() cpu {} weighs": false, "fit() inner weighs": false,
	} {
		if filter.MatchString(title) != want {
			t.Errorf("%s should match %q: %v", filter, title, want)
		}
	}
}

func TestVitestsSeparatorInsideATitle(t *testing.T) {
	tree := kit.MapTree{"a.test.js": "describe('when n > 0', () => { it('is a > b', f) })"}
	logged := runner.Parse("a.test.js > when n > 0 > is a > b", "vitest")
	test := find(t, tree, logged.ID, "vitest")
	if test.Name != "is a > b" || test.ID != logged.ID || !flake.Same(test, logged) {
		t.Errorf("got %+v", test)
	}
}

func TestGeneratedTitlesTakeOnlyTheirOwnNames(t *testing.T) {
	tree := kit.MapTree{
		"a.test.js": "describe('equal', () => { for (const r of rows) it(`${r.a} == ${r.b} ${r.how}`, f) })",
		"b.test.js": "describe('same', () => { for (const r of rows) it(`${r.a} != ${r.b}`, f) })\nit('plain', f)",
		"c.test.js": "for (const r of rows) it(r.name, f)",
	}
	for _, name := range []string{"vitest", "jest", "mocha", ""} {
		for id, want := range map[string]string{
			"a.test.js > equal > 1 == 2 ": "a.test.js equal|1 == 2",
			"b.test.js > same > 1 != 2":   "b.test.js same|1 != 2",
			"a.test.js > equal > 1 != 2":  "",
			"a.test.js > same > 1 != 2":   "",
			"a.test.js > plain":           "",
			"b.test.js > equal > 1 != 2":  "",
			"gone.test.js > anything":     "",
		} {
			if name == "jest" || name == "mocha" {
				id = strings.ReplaceAll(id, ">", "›")
			}
			test, err := runner.Find(kit.Project{Tree: tree}, id, name)
			got := test.File + " " + strings.Join(kit.Titles(test), "|")
			if want == "" && !errors.Is(err, runner.ErrNotFound) || want != "" && (err != nil || got != want) {
				t.Errorf("%s as %q gave %s, %v", id, name, got, err)
			}
		}
	}
}

func TestAWholeNameBeatsOneThatAGeneratedTitleSwallows(t *testing.T) {
	tree := kit.MapTree{
		"a.test.js": "describe('other', () => it.each(rows)('%s == 1', f))",
		"b.test.js": "describe('equal', () => it.each(rows)('%s == 1', f))",
	}
	if test := find(t, tree, "equal 2 == 1", "jest"); test.File != "b.test.js" {
		t.Errorf("got %+v", test)
	}
}

func TestMochasTitleKeepsItsAngle(t *testing.T) {
	tree := kit.MapTree{
		".mocharc.json": "{}",
		"a.test.js":     "describe('sorts', () => {\n  const run = (a, op, b) => { it(`${a} ${op} ${b}`, f) }\n  run()\n})",
	}
	for _, name := range []string{"", "mocha"} {
		if test := find(t, tree, "sorts 2 > 1", name); test.ID != "sorts 2 > 1" {
			t.Errorf("got %+v", test)
		}
	}
}

func TestTitlesAreReadAsTheRunnerHasThem(t *testing.T) {
	for title, name := range map[string]string{
		`'a\tb \x41\u00e9\ud83d\ude00\u{1F600} \\n \d'`: "a\tb Aé😀😀 \\n d",
		"`takes ${show({ a: { b } })} well`":            "takes 1 well",
		"`takes ${n ? `${n} ` : ''}well`":               "takes 1 well",
	} {
		if test := find(t, kit.MapTree{"a.test.js": "it(" + title + ", f)"}, name, "jest"); test.Name != name {
			t.Errorf("%s was read as %q", title, test.Name)
		}
	}
}

func TestJestIsToldOfCoverageOnlyWhereItIsOn(t *testing.T) {
	for config, want := range map[string]bool{
		"module.exports = { collectCoverageFrom: [] }": false,
		"module.exports = { collectCoverage: ci }":     true,
		"module.exports = require('../base')":          true,
	} {
		tree := kit.MapTree{"jest.config.js": config, "a.test.js": "it('x', f)"}
		c, err := runner.Command(kit.Project{Tree: tree}, kit.Spec{Test: find(t, tree, "x", "jest"), Scratch: "/s"})
		if err != nil || strings.Contains(runner.Line(c), "--coverage=false") != want {
			t.Errorf("%s gave %q, %v", config, c.Args, err)
		}
	}
}

func TestOnlyDefinitionsAreFound(t *testing.T) {
	tree := kit.MapTree{
		"a.test.js": "// it('gone', f)\nconst s = \"it('gone', f)\";\nre.test('gone');\ntest.skip(ci, 'gone');\n" +
			"describe('a', () => it('twin', f));\ndescribe('b', () => it('twin', f));",
	}
	if _, err := runner.Find(kit.Project{Tree: tree}, "gone", "jest"); !errors.Is(err, runner.ErrNotFound) {
		t.Errorf("a comment or string was found: %v", err)
	}
	if _, err := runner.Find(kit.Project{Tree: tree}, "twin", "jest"); !errors.As(err, new(*runner.Ambiguous)) {
		t.Errorf("namesakes gave %v", err)
	}
	if test := find(t, tree, "b twin", "jest"); test.Line != 6 {
		t.Errorf("got %+v", test)
	}
}

func TestDetect(t *testing.T) {
	uses, err := runner.Detect(kit.Project{Tree: monorepo})
	want := "[{jest .} {jest apps/shop} {vitest apps/docs} {mocha api} {jasmine layers} {playwright apps/shop}]"
	if got := fmt.Sprint(uses); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOneIdentity(t *testing.T) {
	tree := kit.MapTree{"src/a.test.js": "describe('cart', () => describe('cart rules', () => it('cart adds', f)))"}
	for name, c := range map[string]junit.Case{
		"jest": {
			Root: "jest tests", ClassName: "cart cart rules cart adds", Name: "cart cart rules cart adds",
			Suites: []string{"cart"},
		},
		"vitest":     {Root: "vitest tests", ClassName: "src/a.test.js", Name: "cart > cart rules > cart adds"},
		"playwright": {ClassName: "a.test.js", Name: "cart › cart rules › cart adds", Suites: []string{"a.test.js"}},
		"mocha": {
			ClassName: "cart cart rules", Name: "cart adds", File: "/ci/src/a.test.js", Suites: []string{"Mocha Tests"},
		},
		"jasmine": {ClassName: "Chrome_Headless_120_0_(Linux_x86_64).cart cart rules", Name: "cart cart rules cart adds"},
	} {
		r, _ := runner.Named(name)
		located := find(t, tree, "cart adds", name)
		reported, signed := r.FromCase(c)
		if parsed, _ := r.Parse(located.ID); !signed || !flake.Same(reported, located) || !flake.Same(parsed, located) {
			t.Errorf("%s: located %+v, reported %+v (%v), parsed %+v", name, located, reported, signed, parsed)
		}
		for _, other := range all() {
			if _, claimed := other.FromCase(c); claimed && other.Name != name {
				t.Errorf("%s claims %s's report", other.Name, name)
			}
		}
	}
}
