package golang

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxBlamed bounds the tests that one time-out names.
const maxBlamed = 200

var (
	// testFrame is a test function, or a closure in one, in a stack trace.
	testFrame = kit.Lazy(`^(?:created by )?(\S+?)(?:_test)?\.((?:Test|Fuzz|Example)\w*)(?:\.func[\d.]+|\.gowrap\d+)?` +
		`(?:\(| in goroutine|$)`)
	listedTest = kit.Lazy(`^((?:Test|Fuzz|Example)\S*) \([\dhms.]+\)$`)
)

// crash is a report that names no test in the usual way: a panic, a time-out,
// a data race, or a testify failure pasted without its result.
type crash struct {
	first string
	text  flake.Excerpt
	// named holds the tests that it lists, and frame the first on its stacks, in framePkg.
	named           []string
	frame, framePkg string
}

const endedProcess = "a test ended the process"

func startsCrash(line string) bool {
	return endsProcess(line) || strings.HasPrefix(line, "WARNING: DATA RACE")
}

func endsProcess(line string) bool {
	return kit.HasPrefix(line, "panic: ", "fatal error: ", "SIGQUIT: ", "SIGSEGV: ", "SIGABRT: ")
}

func newCrash(first string) *crash {
	c := &crash{first: first}
	c.text.Add(first)
	return c
}

func (c *crash) add(line string) {
	c.text.Add(line)
	if !kit.Contains(line, "Test", "Fuzz", "Example") {
		return
	}
	line = trimIndent(line)
	for _, listing := range [][]string{listedTest().FindStringSubmatch(line), testifyName().FindStringSubmatch(line)} {
		if listing != nil && len(c.named) < maxBlamed && !slices.Contains(c.named, listing[1]) {
			c.named = append(c.named, listing[1])
		}
	}
	if m := kit.MatchIf(c.frame == "", testFrame, line); m != nil && isTestName(m[2]) && m[2] != "TestMain" {
		c.framePkg, c.frame = m[1], m[2]
	}
}

func (c *crash) reason() string {
	if c == nil {
		return ""
	}
	return ": " + flake.Describe(c.text.String()).Message
}

// survive gives a report that did not end the process to the test that printed it.
func (in *invocation) survive(e *kit.Entry) {
	if in.crash != nil && e != nil {
		e.Write(in.crash.text.String())
	}
	in.crash = nil
}

// blame fails the tests that ended the process.
func (in *invocation) blame(how ending) {
	c := in.crash
	if c == nil {
		if how == failed && in.current != nil {
			in.fail([]string{in.current.Test.Name}, "") // It called os.Exit, or was killed.
		}
		return
	}
	if in.pkg == "" && strings.Contains(c.framePkg, "/") && len(in.Entries()) == 0 {
		in.pkg = c.framePkg
	}
	in.crash = nil
	text, latest := c.text.String(), in.latest(c.frame)
	switch {
	case len(c.named) > 0:
		in.fail(c.named, text)
	case in.lastFailureCaused(c):
		in.last.Write(text)
	case in.current != nil && (c.frame == "" || c.frame == topLevel(in.current.Test.Name)):
		in.fail([]string{in.current.Test.Name}, text)
	case latest != "":
		in.fail([]string{latest}, text)
	case c.frame != "":
		in.fail([]string{c.frame}, text)
	}
	in.crash = c
}

// lastFailureCaused reports whether a crash is that of the test whose failure was just printed.
func (in *invocation) lastFailureCaused(c *crash) bool {
	if in.last == nil || in.last.Outcome != flake.Failed {
		return false
	}
	noOther := c.frame == "" && len(in.running) == 0
	return strings.Contains(c.first, "[recovered") || c.frame == topLevel(in.last.Test.Name) || noOther
}

// latest returns the running test that started last, under a top-level test if one is given.
func (in *invocation) latest(top string) (latest string) {
	for name, test := range in.running {
		if (top == "" || topLevel(name) == top) && test.order > in.running[latest].order {
			latest = name
		}
	}
	return latest
}

// fail ends tests, and the running tests around them.
func (in *invocation) fail(names []string, text string) {
	for _, name := range names {
		in.finish(name, flake.Failed, 0)
		in.last.Write(text)
	}
	for _, name := range names {
		for strings.Contains(name, "/") {
			if name = name[:strings.LastIndexByte(name, '/')]; in.running[name].Entry != nil {
				in.finish(name, flake.Failed, 0)
			}
		}
	}
}
