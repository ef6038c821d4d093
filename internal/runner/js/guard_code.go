package js

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// A guard skips one test by its full title, at run time. It is a statement of its own after the tests, so that no
// declaration is laid out anew, no line moves, and a linter still sees each test as one. See style.write.
const (
	// Jest cannot skip a test that has started, and one that returned early would count as a pass.
	jestGuard = `for (const key of Object.getOwnPropertySymbols(globalThis)) {
	// Jest has no skip at run time, so this narrows its filter for titles.
	if (String(key) === "Symbol(JEST_STATE_SYMBOL)") {
		const flaky = NAME;
		const state = Reflect.get(globalThis, key)« as object»;
		const option = "testNamePattern";
		const filter = Reflect.get(state, option)« as RegExp | null»;
		const runs = (title = "") => {
			const chosen = !filter || filter.test(title);
			return chosen && title.trim() !== flaky;
		};
		Reflect.set(state, option, { test: runs });
	}
}`
	// Under another name, the hook is not one that lint rules want once, first or inside a group.
	vitestGuard = `{
	const flaky = NAME;
	const guard = beforeEach;
	guard(({ expect: running, skip }) => {
		const { currentTestName = "" } = running.getState();
		const titles = currentTestName.trim().split(" > ");
		if (titles.join(" ") === flaky) {
			skip();
		}
	});
}`
	// Before Mocha 7, this.skip() in a hook skips the rest of the suite too.
	mochaGuard = `before(function () {
	const flaky = NAME;
	this.runnable().parent«?».eachTest((each) => {
		if (each.fullTitle().trim() === flaky) {
			Object.assign(each, { pending: true });
		}
	});
});`
	// Jasmine tells only its reporters which spec is running.
	jasmineGuard = `{
	const flaky = NAME;
	let running = "";
	const reporter«: jasmine.CustomReporter» = {};
	reporter.specStarted = (spec) => {
		running = spec.fullName.trim();
	};
	jasmine.getEnv().addReporter(reporter);
	const guard = beforeEach;
	guard(() => {
		if (running === flaky) {
			pending("Flaky");
		}
	});
}`
	playwrightGuard = `test.beforeEach(() => {
	const flaky = NAME;
	const running = test.info();
	const title = running.titlePath.slice(1).join(" ");
	running.skip(title.trim() === flaky, "Flaky");
});`
)

const (
	vitestHook = "beforeEach"
	// importKey is the key of the mark that imports it, which all the guards in a file share.
	importKey = "\x00import"
)

var (
	vitestImport = kit.Lazy(`\bimport\s*\{([^{}]*)\}\s*from\s*['"]vitest['"]`)
	tddWords     = []string{"suite", "test"}
)

func (st style) forJest() string {
	code := jestGuard
	if strings.Contains(st.linter, "airbnb") {
		// That style has no for-of loops.
		_, body, _ := strings.Cut(code, "\n")
		code = "Object.getOwnPropertySymbols(globalThis).forEach((key) => {\n" + body + ");"
	}
	if st.legacy && !st.typed {
		return strings.ReplaceAll(code, "globalThis", "global")
	}
	return code
}

// wordsImport returns the import that gives a file Vitest's words. A file that uses them without one has globals.
func wordsImport(src *kit.Source) (kit.Match, bool) {
	return kit.First(kit.Matches(vitestImport(), src.Bare), func(m kit.Match) bool {
		return slices.ContainsFunc([]string{"it", "test", "describe"}, func(w string) bool { return mentions(m.Text(1), w) })
	})
}

// forVitest also sees to it that the file has the hook.
func (c *call) forVitest(edit *kit.Edit, st style) string {
	src := c.file()
	switch own, explicit := wordsImport(src); {
	case mentions(src.Code, vitestHook):
	case explicit:
		// A second import of one module would offend many linters.
		edit.For(importKey).Replace(st.alsoImporting(src, own.From+strings.Index(own.Text(0), "{")))
	case c.host != nil || !slices.Contains(testWords, c.words[0].text):
		edit.Import(0, vitestHook, st.write(`import { beforeEach } from "vitest";`, "", "")[0])
	}
	return vitestGuard
}

// alsoImporting adds the hook, in order, to the names in the braces that open at an offset.
func (st style) alsoImporting(src *kit.Source, open int) (kit.Span, string) {
	braces := kit.Span{From: open, To: src.Close(open) + 1}
	spans := src.Split(kit.Span{From: open + 1, To: braces.To - 1}, ',')
	names := list.Map(spans, func(name kit.Span) string { return name.Of(src.Text) })
	at := max(0, slices.IndexFunc(names, func(name string) bool {
		return strings.ToLower(strings.TrimPrefix(name, "type ")) > strings.ToLower(vitestHook)
	}))
	line := src.Line(spans[at].From)
	switch columns := kit.Columns(strings.TrimRight(src.LineText(line), "\r\n")); {
	case line > src.Line(open):
		return spans[at], vitestHook + ",\n" + src.Indent(spans[at].From) + names[at]
	case !st.formatted || columns+len(vitestHook+", ") <= st.width:
		return spans[at], vitestHook + ", " + names[at]
	}
	names = slices.Insert(names, at, vitestHook)
	return braces, "{\n" + st.indent + strings.Join(names, ",\n"+st.indent) + st.lastComma + "\n}"
}

func (c *call) forPlaywright() string {
	code := playwrightGuard
	tagged := func(link *call) bool { return strings.Contains(link.arguments[0].Of(link.Text), "@") }
	if slices.ContainsFunc(c.chain(), tagged) {
		code = strings.Replace(code, "\trunning.skip(title",
			"\tconst untagged = title.replace(/ @\\S+/g, \"\");\n\trunning.skip(untagged", 1)
	}
	if c.host != nil {
		return code
	}
	return strings.ReplaceAll(code, "test.", c.words[0].text+".")
}

func (c *call) forOneProcess(t flake.Test, st style) string {
	switch {
	case t.Runner == jasmine:
		return jasmineGuard
	case slices.Contains(tddWords, c.chain()[0].words[0].text):
		return strings.Replace(mochaGuard, "before", "suiteSetup", 1)
	case st.biome && !st.plugin:
		// Biome allows one hook of a name in a group, where Mocha's own lint rules allow no other name.
		return strings.Replace(excused(mochaGuard, mocha), "before(", "const guard = before;\n\tguard(", 1)
	}
	return mochaGuard
}
