package python

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxFrames bounds a stack; the test is near its outer end.
const maxFrames = 256

var (
	// frameLine reads a traceback's frame, and faulthandler's, which lacks the second comma.
	frameLine = kit.Lazy(`File "(.+?\.py)", line \d+,? in (\S+)`)
	crashLine = kit.Lazy(`Fatal Python error: |Windows fatal exception: |Segmentation fault|` +
		`\(core dumped\)|^Aborted$|^Bus error|^Killed$|^\++ Timeout \++$|\+{5} Timeout \++|^Timeout \(\d+:\d\d:\d\d\)!`)
)

// frame is one call in a stack. Its file is as logged.
type frame struct{ file, function string }

type stack []frame

// read adds the frame on a line, if there is one.
func (s *stack) read(line string) {
	if m := kit.MatchIf(strings.Contains(line, `File "`), frameLine, line); m != nil {
		s.add(m[1], m[2])
	}
}

func (s *stack) add(file, function string) {
	if len(*s) < maxFrames {
		*s = append(*s, frame{strings.ReplaceAll(file, `\`, "/"), function})
	}
}

// through reports whether any frame's path holds the text.
func (s stack) through(text string) bool {
	return slices.ContainsFunc(s, func(f frame) bool { return strings.Contains(f.file, text) })
}

// of returns the frame of the named function.
func (s stack) of(function string) (frame, bool) {
	return kit.First(s, func(f frame) bool { return f.function == function })
}

// test returns the frame that is a test by its name and its file's. A wrapper
// such as test_new in common.py is not one.
func (s stack) test() (frame, bool) {
	return kit.First(s, func(f frame) bool { return isTestName(f.function) && isTestFile(f.file) })
}

// inModule returns a frame in the file of a dotted module.
func (s stack) inModule(module string) (frame, bool) {
	file := "/" + moduleFile(module)
	return kit.First(s, func(f frame) bool { return module != "" && strings.HasSuffix("/"+path.Clean(f.file), file) })
}

func isCrash(line string) bool {
	likely := kit.Contains(line, "atal ", "fault", "dumped", "Aborted", "Bus e", "Killed", "Timeout ")
	return likely && crashLine().MatchString(line)
}
