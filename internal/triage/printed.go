package triage

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// printedMentions returns the test that a log of an unknown form is about.
func printedMentions(lines []string) []mention {
	var found []mention
	var frame mention
	// Python prints the outermost call first, and the others last. That call is the test.
	outermostFirst := slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, `File "`) })
	marked := false
	for _, line := range lines {
		line = strings.TrimSpace(head(line, 2*headBytes))
		if m, ok := markedDefinition(line, marked); ok && frame.text == "" {
			frame = m
		}
		marked = testMark(line) || marked && kit.HasPrefix(line, "@", "#[", "[")
		if !list.AnyIn(line, "est", "IT", "Spec", "[It] ") && !strings.HasPrefix(line, "it") {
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

// frame is a kit.Frame, and its runner if it shows one.
type frame struct {
	kit.Frame
	runner string
}

// frames find a test in a line of a stack trace or of pasted source. Those here are common to several runners.
var frames = func() (all []frame) {
	for _, f := range [][2]string{
		{" in test", `^(?:File "[^"]+", line \d+,|\S+\.py:\d+:) in (test\w+)`},
		{"def test", `^def (test\w+)\(`},
		{"it(", `^it\(['"]([^'"]+ [^'"]+)['"],`},
		{"test(", `^test\(['"]([^'"]+ [^'"]+)['"],`},
		{`test "`, `^test "([^"]+ [^"]+)".* do$`},
		{"at ", `^at (?:\S+//?)?([\w.]*\w(?:Tests?|IT|Spec|Suite|TestCase)\.[A-Za-z]\w+|[\w.]*\.Test\w+\.test\w+)\(`},
	} {
		all = append(all, frame{Frame: kit.Frame{Sign: f[0], Pattern: kit.Lazy(f[1])}})
	}
	for r := range runner.All() {
		for _, f := range r.Thread.Frames {
			all = append(all, frame{f, r.Name})
		}
	}
	return all
}()

func frameMention(line string) (mention, bool) {
	for _, frame := range frames {
		if !strings.Contains(line, frame.Sign) {
			continue
		}
		if groups := frame.Pattern().FindStringSubmatch(line); groups != nil {
			name := strings.Join(groups[1:], "")
			framework := strings.Contains(name, "junit.") || strings.HasPrefix(name, "org.testng") ||
				oneOf(strings.ToLower(name), notTests+"main")
			return mention{text: name, runner: frame.runner, weight: listed}, !framework
		}
	}
	return mention{}, false
}

// failedLine finds a test on a line that is only its name, or its name and a word of failure.
func failedLine(line string) (mention, bool) {
	if strings.Contains(line, "[It] ") && !strings.Contains(line, ".go:") {
		return mention{text: line, weight: saidToFail}, plausibleTitle(line)
	}
	fields := fieldsBy(line, " \t,'\"()")
	failing := showsFailure(line, fields)
	if !failing && len(fields) != 1 {
		return mention{}, false
	}
	for _, field := range fields {
		name := field[:chunkEnd(field)]
		if len(name) <= maxNameBytes && startsWord(name) && shapeOf(name) == wordTest {
			return mention{text: name, weight: saidToFail, extra: failing}, true
		}
	}
	return mention{}, false
}

// showsFailure is true of a line with a word of failure, or in a form in which failures are listed.
func showsFailure(line string, fields []string) bool {
	worded := slices.ContainsFunc(fields, func(field string) bool {
		word := strings.ToLower(strings.Trim(field, ":[]*.!"))
		return oneOf(word, "fail failed failure failing flaky timeout killed aborted threw stdout ✗ ✘ ×")
	})
	number, _, _ := strings.Cut(line, ") ")
	inClass := len(fields) > 1 && testName(fields[0]) && suiteName(fields[1])
	counted := len(fields) == 2 && digits(fields[0])
	return worded || digits(number) || inClass || counted || strings.HasPrefix(line, "not ok ")
}

// testMark is true for the attribute or annotation that makes the next function a test.
func testMark(line string) bool {
	if strings.HasPrefix(line, "#[") {
		return strings.Contains(line, "test") && !strings.Contains(line, "cfg")
	}
	return kit.HasPrefix(line, "@", "[") && oneOf(line, "@Test @ParameterizedTest [Fact] [Theory] [Test] [TestMethod]")
}

var definition = kit.Lazy(`^(?:\w+ )*?(fn|fun|void|Task) (\w+)\(`)

// markedDefinition finds the function that pasted source marks as a test.
func markedDefinition(line string, marked bool) (mention, bool) {
	if !marked {
		return mention{}, false
	}
	m := definition().FindStringSubmatch(line)
	if m == nil {
		return mention{}, false
	}
	return mention{text: m[2], weight: listed, runner: runnerKeywords[m[1]]}, true
}
