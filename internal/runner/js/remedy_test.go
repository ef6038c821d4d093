package js_test

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

const spec = "a.spec.js"

var (
	note     = kit.Note{IssueURL: "https://example.org/1"}
	ourMarks = regexp.MustCompile(`(?m)^[ \t]*// flaketender:v1 (?:.*>\r?\n)*.*\n|\s*"flaketender": ".*?",`)
)

func apply(tree kit.MapTree, changes []kit.Change) kit.MapTree {
	tree = maps.Clone(tree)
	for _, change := range changes {
		if tree[change.Path] = string(change.Content); change.Content == nil {
			delete(tree, change.Path)
		}
	}
	return tree
}

type fataler interface{ Fatalf(string, ...any) }

// lifts checks that a remedy comes off exactly, also after an unrelated edit.
func lifts(t fataler, before, after kit.MapTree, test flake.Test, remedy flake.Remedy) {
	for _, added := range []string{"", "const unrelated = 1;\n"} {
		before, after := maps.Clone(before), maps.Clone(after)
		before[spec], after[spec] = added+before[spec], added+after[spec]
		changes, err := runner.Lift(kit.Project{Tree: after}, test, remedy)
		if got := apply(after, changes); err != nil || !maps.Equal(got, before) {
			t.Fatalf("lifting gave %q, %v; want %q", got, err, before)
		}
	}
}

var quarantines = []struct{ runner, name, source, want string }{
	{"jest", "b › x", "describe('a', () => { it('x', f) })\ndescribe('b', () => { it('x y', f); it('x', f) })",
		"describe('a', () => { it('x', f) })\ndescribe('b', () => { it('x y', f); it.skip('x', f) })"},
	{"jest", "it's x", "test.concurrent(\r\n\t'it\\'s ' +\r\n\t\"x\",\r\n\tasync () => {},\r\n);\r\n",
		"test.concurrent.skip(\r\n\t'it\\'s ' +\r\n\t\"x\",\r\n\tasync () => {},\r\n);\r\n"},
	{"jest", "x", "describe(Cart.name, () => {\n  if (ci) {\n    it(`x`, () => /['(]/)\n  }\n})",
		"describe(Cart.name, () => {\n  if (ci) {\n    it.skip(`x`, () => /['(]/)\n  }\n})"},
	{"jasmine", "fit cpu {} x", "describeWithFlags('fit', ALL, () => {\n  it('x', f);\n});",
		"describeWithFlags('fit', ALL, () => {\n  xit('x', f);\n});"},
	{"playwright", "x", "test('x @slow', { tag: '@a' }, async ({ page }) => { test.skip(mobile, 'no') })",
		"test.skip('x @slow', { tag: '@a' }, async ({ page }) => { test.skip(mobile, 'no') })"},
	{"mocha", "a.spec.js:3", "it('x', f)\n\nit('x', g)", "it('x', f)\n\nit.skip('x', g)"},
	{"mocha", "a.spec.js:1", "it('x', f)\nit('x', g)", "it.skip('x', f)\nit('x', g)"},
	{"node", "x", "import test from 'node:test'\ntest('x', f)", "import test from 'node:test'\ntest.skip('x', f)"},
	{"node", "a > x", "import test from 'node:test'\ntest('a', (t) => t.test('x', f))",
		"import test from 'node:test'\ntest('a', (t) => t.test('x', { skip: true }, f))"},
	{"node", "x", "import test from 'node:test'\ntest('x', { skip: 'slow' }, f)", "already quarantined"},
	{"node", "x 1", "import test from 'node:test'\nfor (const n of all) test(`x ${n}`, f)", "no block of its own"},
	{"vitest", "x %i", "it.each([1, 2])('x %i', f)", "give its full name"},
	{"vitest", "a.spec.js:1", "it.each([1, 2])('x %i', f)", "give its full name"},
	{"jest", "x", "describe.each([1, 2])('%i', () => { it('x', f) })", "give its full name"},
	{"mocha", "x", "function behaves() { it('x', f) }\ndescribe('a', behaves)", "give its full name"},
	{"jest", "a › x", "describe('a', () => {\n  const run = () => { it('x', f) }\n  describe('b', run)\n})",
		"give its full name"},
	{"jest", "a b › x y", "describe(' a  b ', () => it('x\\ty ', f))", "describe(' a  b ', () => it.skip('x\\ty ', f))"},
	{"mocha", "x", "it('x ', f); it('x', g)", "it('x ', f); it.skip('x', g)"},
	{"jest", "a.spec.js › a › ", "describe('a', () => { for (const x of all) it(x, f) })", "no title"},
	{"jest", "a.spec.js:2", "it.failing('x', f)\nit.failing('x', g)", "more than once"},
	{"mocha", "x", "it.skip('x', f)", "already quarantined"},
	{"mocha", "x", "it('x', f); it('x', g)", "more than once"},
}

func TestQuarantine(t *testing.T) {
	for _, c := range quarantines {
		tree := kit.MapTree{spec: c.source}
		test := find(t, tree, c.name, c.runner)
		changes, err := runner.Quarantine(kit.Project{Tree: tree}, test, runner.ModeSkip, note)
		if err != nil {
			if !errors.As(err, new(kit.Refusal)) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: %v", c.source, err)
			}
			continue
		}
		after := apply(tree, changes)
		if got := ourMarks.ReplaceAllString(after[spec], ""); got != c.want || !strings.Contains(after[spec], note.IssueURL) {
			t.Errorf("%s became\n%s", c.source, after[spec])
		}
		lifts(t, tree, after, test, flake.Quarantine)
	}
}

func TestVitestsHookJoinsTheImport(t *testing.T) {
	const rows = " from 'vitest'\nit.each([1, 2])('x %i', f)\n"
	for names, want := range map[string]string{
		"{ afterAll, it }":             "{ afterAll, beforeEach, it }",
		"{\n  afterAll,\n  it,\n}":     "{\n  afterAll,\n  beforeEach,\n  it,\n}",
		"{ describe, expect, it, vi }": "{\n  beforeEach,\n  describe,\n  expect,\n  it,\n  vi,\n}",
	} {
		tree := kit.MapTree{spec: "import " + names + rows, ".prettierrc": "printWidth: 60"}
		after, tests := tree, []flake.Test{find(t, tree, "x 1", "vitest"), find(t, tree, "x 2", "vitest")}
		var withOne kit.MapTree
		for _, test := range tests {
			changes, err := runner.Quarantine(kit.Project{Tree: after}, test, runner.ModeSkip, note)
			withOne, after = after, apply(after, changes)
			if got := ourMarks.ReplaceAllString(after[spec], ""); err != nil || !strings.HasPrefix(got, "import "+want+rows) {
				t.Fatalf("%v in\n%s", err, after[spec])
			}
		}
		lifts(t, withOne, after, tests[1], flake.Quarantine)
		lifts(t, tree, withOne, tests[0], flake.Quarantine)
	}
}

func TestAWarningOfSkipsGetsAGuard(t *testing.T) {
	for config, skips := range map[string]bool{
		`{"rules": {"jest/no-disabled-tests": "warn"}}`:                                  false,
		`{"extends": "plugin:jest/recommended"}`:                                         false,
		`{"extends": "plugin:jest/recommended", "rules": {"jest/no-disabled-tests": 0}}`: true,
	} {
		p := kit.Project{Tree: kit.MapTree{spec: "it('x', f)", ".eslintrc.json": config}}
		changes, err := runner.Quarantine(p, find(t, kit.MapTree{spec: "it('x', f)"}, "x", "jest"), runner.ModeSkip, note)
		if err != nil || strings.Contains(string(changes[0].Content), "it.skip") != skips {
			t.Errorf("%s gave %s, %v", config, changes, err)
		}
	}
}

func TestPin(t *testing.T) {
	const karmaPackage = `{"devDependencies": {"karma": "1"}}`
	for _, c := range []struct{ runner, by, file, source, want string }{
		{"jasmine", "", "karma.conf.js", "module.exports = function (config) {\n  config.set({\n    files: [],\n  });\n};",
			"config.set({\n    client: { jasmine: { seed: \"7\" } },\n    files"},
		{"jasmine", "", "karma.conf.js", "module.exports = (c) => c.set({ client: { args: [], jasmine: {} } })",
			`jasmine: { seed: "7",}`},
		{"jasmine", "", "karma.conf.js", "c.set({ client: { jasmine: { seed: process.env.S } } })", `{ seed: "7" }`},
		{"jasmine", "", "karma.conf.js", "c.set({ client })", "cannot be edited safely"},
		{"jasmine", "", "karma.conf.js", "c.set(shared)", "cannot be edited safely"},
		{"jasmine", "", "karma.conf.js", "c.set({\n", "cannot be edited safely"},
		{"jasmine", "", "spec/support/jasmine.json", "{\n  \"env\": {\"random\": true}\n}",
			`"env": {"seed": "7","random": true}`},
		{"jasmine", "", "spec/support/jasmine.mjs", "export default {\n\tenv: {\n\t\trandom: true\n\t}\n}",
			"env: {\n\t\tseed: \"7\",\n\t\trandom"},
		{"vitest", "", "vite.config.ts", "export default defineConfig(({ mode }) => ({\n  test: {\n  },\n}))",
			"test: {\n    sequence: { seed: 7 },\n  },"},
		{"vitest", "", "package.json", `{"scripts": {"test": "vitest --sequence.shuffle"}}`, "<nil>"},
		{"mocha", "", spec, "it('x', () => {\n  draw(process.env.X_SEED);\n})", "process.env.X_SEED = \"7\";"},
		{"mocha", "", spec, "it('y', () => {\n  draw(process.env.X_SEED);\n})\nit('x', () => {\n})", "no seed"},
		{"jest", "", "jest.config.js", "", "only as an option"},
		{"mocha", "", ".mocharc.js", "", "no seed"},
		{"mocha", "X_SEED", spec, "it('x', () => {\n  draw();\n})", "{\n  process.env.X_SEED = \"7\";\n  draw"},
		{"mocha", "X_SEED", spec, "const rng = make(process.env.X_SEED);\nit('x', () => {\n})", "before the test starts"},
	} {
		tree := kit.MapTree{spec: "it('x', f)"}
		if tree[c.file] = c.source; c.file == "karma.conf.js" {
			tree["package.json"] = karmaPackage
		}
		test := find(t, tree, "x", c.runner)
		changes, err := runner.Pin(kit.Project{Tree: tree}, test, flake.Seed{Value: "7", By: c.by}, note)
		after := apply(tree, changes)
		if got := fmt.Sprint(err) + ourMarks.ReplaceAllString(after[c.file], ""); !strings.Contains(got, c.want) {
			t.Errorf("%s gave %s", c.source, got)
		}
		if err == nil {
			lifts(t, tree, after, test, flake.Pin)
		}
	}
}

func TestPeoplesMarks(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{spec, "xit('x', f)", "quarantine it('x', f)"},
		{spec, "it\n  .skip('x', f)", "quarantine it\n  ('x', f)"},
		{spec, "it('x', () => {\n  pending('flaky');\n  go()\n})", "quarantine it('x', () => {\n  go()\n})"},
		{spec, "xdescribe('a', () => { it('x', f) })", "quarantine"},
		{spec, "it('x', () => {\n  if (windows)\n    pending()\n  if (mac) { pending() }\n})\nxit('x y', f)", ""},
		{spec, "it('x', () => {\n  faker.seed(12);\n})", "pin 12 it('x', () => {\n})"},
		{"karma.conf.js", "c.set({client: {jasmine: {\n  random: true,\n  seed: '0042', // known good\n}}})",
			"pin 0042 c.set({client: {jasmine: {\n  random: true,\n}}})"},
		{"karma.conf.js", "c.set({client: {jasmine: {seed: process.env.SEED}}})", ""},
		{"jasmine.json", `{"random": true, "seed": 5}`, `pin 5 {"random": true}`},
		{"package.json", `{"scripts": {"test": "jasmine --seed=5"}}`, `pin 5 {"scripts": {"test": "jasmine"}}`},
		{"BUILD.bazel", "web_test(\n    name = \"t\",\n    seed = \"12345\",\n)",
			"pin 12345 web_test(\n    name = \"t\",\n)"},
	} {
		tree := kit.MapTree{spec: "it('x', f)"}
		tree[c.file] = c.source
		marks, err := runner.Marks(kit.Project{Tree: tree}, find(t, tree, "x", "jasmine"))
		var got []string
		for _, mark := range marks {
			got = append(got, string(mark.Remedy)+strings.TrimRight(" "+mark.Seed, " "))
			for _, change := range mark.Undo {
				got = append(got, string(change.Content))
			}
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s gave %q, %v", c.source, got, err)
		}
	}
}

func TestQuarantineTouchesOneTest(t *testing.T) {
	testenv.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		titles := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-c][a-c(+/$]{0,3}`), 2, 5, rapid.ID).Draw(t, "titles")
		gap := rapid.SampledFrom([]string{"\n", "\r\n\t", "; ", "\n// it('a', f)\n"}).Draw(t, "gap")
		body := "() => {" + gap + "it('" + strings.Join(titles, "', () => {})"+gap+"it('") + "', () => {})" + gap + "})" + gap
		source := "describe('one', " + body + "describe('two', " + body
		tree := kit.MapTree{spec: source}
		all, err := runner.List(kit.Project{Tree: tree}, flake.Test{
			Runner: rapid.SampledFrom([]string{"jest", "jasmine"}).Draw(t, "runner"), File: spec,
		})
		if err != nil || len(all) != 2*len(titles) {
			t.Fatalf("listed %v, %v", all, err)
		}
		target := rapid.SampledFrom(all).Draw(t, "target")
		changes, err := runner.Quarantine(kit.Project{Tree: tree}, target, runner.ModeSkip, note)
		if err != nil {
			t.Fatalf("%v", err)
		}
		after := apply(tree, changes)
		for _, test := range all {
			marks, err := runner.Marks(kit.Project{Tree: after}, test)
			if err != nil || len(marks) > 0 != (test.ID == target.ID) {
				t.Fatalf("%s has %v, %v in\n%s", test.ID, marks, err, after[spec])
			}
		}
		lifts(t, tree, after, target, flake.Quarantine)
	})
}

func FuzzEdit(f *testing.F) {
	for _, c := range quarantines {
		f.Add(c.source, "c.set({ client: { jasmine: {\n} } })")
	}
	f.Fuzz(func(t *testing.T, source, config string) {
		tree := kit.MapTree{spec: source, "karma.conf.js": config}
		p := kit.Project{Tree: tree}
		all, _ := runner.List(p, flake.Test{Runner: "jasmine", File: spec})
		for _, test := range all[:min(len(all), 3)] {
			skip, _ := runner.Quarantine(p, test, runner.ModeSkip, note)
			pin, _ := runner.Pin(p, test, flake.Seed{Value: "7"}, note)
			for remedy, changes := range map[flake.Remedy][]kit.Change{flake.Quarantine: skip, flake.Pin: pin} {
				after := apply(tree, changes)
				undo, err := runner.Lift(kit.Project{Tree: after}, test, remedy)
				if len(changes) > 0 && !maps.Equal(apply(after, undo), tree) {
					t.Fatalf("%s of %q does not come off: %v", remedy, test.ID, err)
				}
			}
		}
	})
}
