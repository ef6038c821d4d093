package js

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// chevron joins titles in Jest and Playwright, angle in Vitest.
	chevron = " › "
	angle   = " > "
	// anyVariant stands for the generated part of a suite's title.
	anyVariant = "…"
	// scriptFile matches the path of a JavaScript or TypeScript file.
	scriptFile = `\S+\.(?:[cm]?[jt]sx?|vue|svelte|coffee)`
)

var (
	scriptPath = kit.Lazy(`^` + scriptFile + `$`)
	testPath   = kit.Lazy(`(?:(?:^|[./_-])(?:spec|test|e2e|cy)s?|[a-z](?:Spec|Test)s?)\.[cm]?[jt]sx?$|` +
		`(?:^|/)(?:__tests__/.*|test-[^/]*)\.[cm]?[jt]sx?$`)
	testFolder = kit.Lazy(`(?:^|/)(?:tests?|specs?|e2e)/.*\.[cm]?[jt]sx?$`)
	// A backend and its flags as JSON: one describe call, declared once per environment.
	variant  = kit.Lazy(`^(.+?) (?:[\w-]+ \{(?:"[^{}]*)?\}|` + anyVariant + `) (.+)$`)
	hookFor  = kit.Lazy(`^"(?:before|after) (each|all)" hook\b.*?(?: for "(.*)"| in ".*")?$`)
	location = kit.Lazy(`((?:[A-Za-z]:)?[^\s()@]*(?:/@[^\s()@]*)*\.[cm]?[jt]sx?)(?:\?[^\s:]*)?:\d+`)
	// What a dev server or bundler puts before a source path.
	served = kit.Lazy(`^(?:.*webpack:/+(?:\./)?|https?://[^/]+/(?:base/|absolute|_karma_webpack_/)?|file://|(?:\.\.?/)+)`)
)

// titled builds a test from its chain of titles, outermost first.
func titled(runner, file string, titles []string) flake.Test {
	t := flake.Test{Runner: runner, File: slashed(file), Name: kit.Last(titles)}
	if len(titles) > 1 {
		t.Suite = slices.Clone(titles[:len(titles)-1])
	}
	return t
}

// joined builds a test from titles that a log ran together.
func joined(runner, title string) flake.Test {
	if runner == jasmine && (strings.Contains(title, "} ") || strings.Contains(title, anyVariant)) {
		if m := variant().FindStringSubmatch(title); m != nil {
			return flake.Test{Runner: runner, Suite: []string{m[1]}, Params: anyVariant, Name: m[2]}
		}
	}
	return flake.Test{Runner: runner, Name: title}
}

// fullTitle is the name that Jasmine and Mocha print, and that every filter matches.
func fullTitle(t flake.Test) string {
	if t.Params == anyVariant {
		return strings.Join(append(slices.Clone(t.Suite), anyVariant, t.Name), " ")
	}
	return strings.Join(kit.Titles(t), " ")
}

func chainID(t flake.Test, separator string) string {
	return kit.Qualify(t.File, separator, strings.Join(kit.Titles(t), separator))
}

// parseChain reads what chainID wrote.
func parseChain(runner, name, separator string) flake.Test {
	parts := strings.Split(strings.TrimSpace(name), separator)
	if len(parts) > 1 && scriptPath().MatchString(parts[0]) {
		return titled(runner, parts[0], parts[1:])
	}
	return titled(runner, "", parts)
}

func slashed(file string) string { return strings.TrimPrefix(strings.ReplaceAll(file, `\`, "/"), "./") }

// hookTarget returns the test that a failed Mocha hook was run for. A hook
// around a whole suite belongs to no one test.
func hookTarget(title string) (name string, ok bool) {
	m := hookFor().FindStringSubmatch(title)
	if m == nil {
		return title, true
	}
	return m[2], m[1] == "each" && m[2] != ""
}

// frameFile returns the test file that a stack frame points into, or "".
func frameFile(line string) string {
	if !strings.HasPrefix(line, "at ") && !strings.Contains(line, "@") {
		return ""
	}
	// Karma prints the source, then " <- " and the bundle that it went into.
	line, _, _ = strings.Cut(strings.ReplaceAll(line, `\`, "/"), " <- ")
	m := location().FindStringSubmatch(line)
	if m == nil || strings.Contains(m[1], "node_modules/") || strings.Contains(path.Base(m[1]), "bundle") {
		return ""
	}
	file := served().ReplaceAllString(m[1], "")
	if testPath().MatchString(file) || strings.Contains(line, "Context.<anonymous>") && testFolder().MatchString(file) {
		return file
	}
	return ""
}
