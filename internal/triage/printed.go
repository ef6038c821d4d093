package triage

import (
	"slices"
	"strings"
)

// printedMentions returns the test that a log of an unknown form is about.
func printedMentions(lines []string) []mention {
	var found []mention
	var frame mention
	// Python prints the outermost call first, and the others last. That call is the test.
	outermostFirst := slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, `File "`) })
	for _, line := range lines {
		line = strings.TrimSpace(line[:min(len(line), 2*headBytes)])
		if !strings.Contains(line, "est") && !strings.Contains(line, "IT") && !strings.Contains(line, "Spec") {
			continue
		}
		if m, ok := frameMention(line); ok {
			if frame.text == "" || !outermostFirst {
				frame = m
			}
		} else if m, ok := failedLine(line); ok && len(found) < maxTests {
			found = append(found, m)
		}
	}
	if found == nil && frame.text != "" {
		return []mention{frame}
	}
	return found
}

var (
	pythonFrame = pattern(`^(?:File "([^"]+)", line \d+,|(\S+\.py):\d+:) in (test\w+)|^def (test\w+)\(`)
	objectFrame = pattern(`^at (?:\S+//?)?([\w.]*\w(?:Tests?|IT|Spec|Suite|TestCase)\.[A-Za-z]\w+|[\w.]*\.Test\w+\.test\w+)\(`)
	goFrame     = pattern(`^(?:Test:\s+(Test\S+)|\S+\.(Test[A-Z_]\w*)(?:\.func[\d.]+)?\()`)
	rubyFrame   = pattern("_test\\.rb:\\d+:in [`'](?:block in )?(?:\\w+#)?(test_\\w+)'|test_\\w+\\.rb:\\d+:in [`'](test_\\w+)'")
	rustThread  = pattern(`^thread '([\w:]+)' (?:\(\d+\) )?panicked at .*test|^thread '([\w:]*test[\w:]*)'`)
)

// frameMention finds a test in a line of a stack trace.
func frameMention(line string) (mention, bool) {
	m := mention{weight: listed}
	if g := pythonFrame().FindStringSubmatch(line); g != nil {
		m.text = g[3] + g[4]
	} else if g := objectFrame().FindStringSubmatch(line); g != nil && !strings.Contains(g[1], "junit.") && !strings.HasPrefix(g[1], "org.testng") {
		m.text, m.runner = g[1], "junit"
		if !strings.Contains(line, ".java") && !strings.Contains(line, ".kt") {
			m.runner = map[bool]string{true: "dotnet"}[strings.Contains(line, ".cs") || strings.HasSuffix(line, "()")]
		}
	} else if g := goFrame().FindStringSubmatch(line); g != nil {
		m.text, m.runner = g[1]+g[2], "go"
	} else if g := rubyFrame().FindStringSubmatch(line); g != nil {
		m.text, m.runner = g[1]+g[2], "minitest"
	} else if g := rustThread().FindStringSubmatch(line); g != nil && g[1] != "main" {
		m.text, m.runner = g[1]+g[2], "cargo"
	}
	return m, m.text != "" && !oneOf(strings.ToLower(m.text), notTests)
}

// failedLine finds a test on a line that is only its name, or its name and a word of failure.
func failedLine(line string) (mention, bool) {
	fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,'\"()", r) })
	failing := slices.ContainsFunc(fields, func(field string) bool {
		return oneOf(strings.ToLower(strings.Trim(field, ":[]*.!")), "fail failed failure failing flaky timeout ✗ ✘ ×")
	})
	if !failing && len(fields) != 1 && !strings.HasPrefix(line, "not ok ") {
		return mention{}, false
	}
	for _, field := range fields {
		name := field[:chunkEnd(field)]
		if len(name) <= maxNameBytes && startsWord(name) && shapeOf(name) == wordTest {
			return mention{text: name, weight: accused}, true
		}
	}
	return mention{}, false
}
