package js

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// ownReport starts the root name of a report that reporters/junit.cjs wrote.
const ownReport = "flaketender "

var (
	playwrightName = kit.Lazy(`^(?:\[([^\]]*)\] › )?(` + scriptFile + `)(?::(\d+)(?::\d+)?)?(?: › (.+))?$`)
	playwrightTags = kit.Lazy(`(?: @[\w:./-]+)+$`)
	// karma-junit-reporter puts the browser, with underscores, before the suite.
	karmaClass = kit.Lazy(`^(?:[\w-]+\.)?[A-Z]\w*_\d[\w.]*_\([^()]*\)\.`)
)

func playwrightID(t flake.Test) string {
	if t.Params == "" {
		return chainID(t, chevron)
	}
	return "[" + t.Params + "]" + chevron + chainID(t, chevron)
}

func parsePlaywright(name string) (flake.Test, bool) {
	name = playwrightRemarks().ReplaceAllString(strings.TrimSpace(name), "")
	m := playwrightName().FindStringSubmatch(name)
	if m == nil || m[4] == "" {
		return parseChain(playwright, name, chevron), false
	}
	t := titled(playwright, m[2], untagged(strings.Split(m[4], chevron)))
	t.Params = m[1]
	t.Line = kit.Number(m[3])
	return t, t.Params != "" || t.Line != 0
}

// untagged drops Playwright's tags, which its log adds to titles and its report does not.
func untagged(titles []string) []string {
	for i, title := range titles {
		if strings.Contains(title, " @") {
			titles[i] = playwrightTags().ReplaceAllString(title, "")
		}
	}
	return titles
}

func parseJest(name string) (flake.Test, bool) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "● ")
	_, theirs := parsePlaywright(name)
	return parseChain(jest, name, chevron), strings.Contains(name, chevron) && !theirs
}

func parseVitest(name string) (flake.Test, bool) {
	t := parseChain(vitest, name, angle)
	return t, t.File != ""
}

// parseNode is sure only of a line of the spec reporter, since its ids look like Vitest's.
func parseNode(name string) (flake.Test, bool) {
	if m := nodeResult().FindStringSubmatch(name); m != nil && nodeTimed().MatchString(name) {
		return joined(node, m[2]), true
	}
	return parseChain(node, name, angle), false
}

// parseJoined reads the ids of Jasmine and Mocha, which are plain words.
func parseJoined(runner, name string) (flake.Test, bool) {
	if strings.Contains(name, chevron) {
		return parseChain(runner, name, chevron), false
	}
	t := joined(runner, strings.TrimSpace(name))
	return t, t.Params != ""
}

// caseFile returns the first of a case's attributes that holds a script's path.
func caseFile(c junit.Case) string {
	file, _ := kit.First(list.Map(append([]string{c.File, c.ClassName}, c.Suites...), slashed), func(file string) bool {
		surelyPath := file == slashed(c.File) || strings.Contains(file, "/") || testPath().MatchString(file)
		return surelyPath && scriptPath().MatchString(file)
	})
	return file
}

// classAndName reads a case whose class is its suites' titles. Reporters differ
// in which of the two attributes repeats the other.
func classAndName(runner string, c junit.Case) flake.Test {
	class, name := strings.TrimSpace(c.ClassName), strings.TrimSpace(c.Name)
	var t flake.Test
	switch {
	case class == "" || class == name || slashed(class) == caseFile(c):
		if t = joined(runner, strings.ReplaceAll(name, chevron, " ")); t.Params == "" {
			t = titled(runner, "", strings.Split(name, chevron))
		}
	case strings.HasPrefix(name, class+" "):
		t = joined(runner, name)
	case strings.HasSuffix(name, " "+class):
		t = titled(runner, "", []string{strings.TrimSuffix(name, " "+class), class})
	default:
		if t = joined(runner, class+" "+name); t.Params == "" {
			t = titled(runner, "", append(strings.Split(class, chevron), name))
		}
	}
	t.File = caseFile(c)
	return t
}

func jestCase(c junit.Case) (flake.Test, bool) {
	return classAndName(jest, c), c.Root == "jest tests" || c.Root == ownReport+jest
}

func vitestCase(c junit.Case) (flake.Test, bool) {
	t := titled(vitest, caseFile(c), strings.Split(c.Name, angle))
	return t, c.Root == "vitest tests" || t.File != "" && t.File == slashed(c.ClassName) && len(t.Suite) > 0
}

func playwrightCase(c junit.Case) (flake.Test, bool) {
	t := titled(playwright, c.ClassName, untagged(strings.Split(c.Name, chevron)))
	t.Params = c.Properties["@hostname"]
	if t.Params != "" {
		t.Name = strings.TrimPrefix(t.Name, "["+t.Params+"] ")
	}
	suiteIsFile := slices.Equal(c.Suites, []string{c.ClassName}) && scriptPath().MatchString(c.ClassName)
	return t, c.Root == "" && suiteIsFile && !strings.Contains(c.Name, angle)
}

func mochaCase(c junit.Case) (flake.Test, bool) {
	t := classAndName(mocha, c)
	// The built-in xunit reporter repeats nothing, however alike a suite's title and a test's.
	builtIn := c.Root == "" && len(c.Suites) > 0 && c.Suites[0] == "Mocha Tests"
	if builtIn && c.ClassName != "" {
		t.Suite, t.Name = []string{c.ClassName}, c.Name
	}
	if name, ok := hookTarget(t.Name); ok {
		t.Name = name
	}
	return t, builtIn || c.Root == "Mocha Tests" || c.Root == ownReport+mocha
}

func jasmineCase(c junit.Case) (flake.Test, bool) {
	browser := karmaClass().FindString(c.ClassName)
	c.ClassName = strings.TrimPrefix(c.ClassName, browser)
	t := classAndName(jasmine, c)
	if browser != "" || c.Root == ownReport+karma || c.Properties["browser.fullName"] != "" {
		return underKarma(t), true
	}
	return t, c.Root == ownReport+jasmine
}

// nodeCase reads Node's own report, which has one class for all, and escapes quotes twice.
func nodeCase(c junit.Case) (flake.Test, bool) {
	if c.Root == ownReport+node {
		return titled(node, c.File, strings.Split(c.Name, chevron)), true
	}
	unquoted := func(title string) string { return strings.ReplaceAll(title, "&quot;", `"`) }
	t := titled(node, c.File, list.Map(append(slices.Clone(c.Suites), c.Name), unquoted))
	_, hosted := c.Properties["@hostname"]
	return t, c.Root == "" && c.ClassName == "test" && (hosted || len(c.Suites) == 0)
}
