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
	ourMarks = regexp.MustCompile(`(?m)^[ \t]*// flaketender:v1 .*\n|\s*"flaketender": ".*?",`)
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
	{"vitest", "x 1", "it.each([1, 2])('x %i', f)", "generated"},
	{"jest", "x 1", "it.each`\na\n${1}\n`('x $a', f)", "generated"},
	{"jest", "1 x", "describe.each([1, 2])('%i', () => { it('x', f) })", "generated"},
	{"mocha", "a x", "for (const n of all) { describe(n, () => { it('x', f) }) }", "generated"},
	{"mocha", "a x", "all.forEach((n) => describe(n, () => { it('x', f) }))", "generated"},
	{"mocha", "a x", "function behaves() { it('x', f) }\ndescribe('a', behaves)", "generated"},
	{"mocha", "x", "it.only('x', f)", "declared with it.only"},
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
