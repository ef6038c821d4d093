package python

import (
	"path"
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
	if !strings.Contains(line, `File "`) {
		return
	}
	if m := frameLine().FindStringSubmatch(line); m != nil {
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
	for _, f := range s {
		if strings.Contains(f.file, text) {
			return true
		}
	}
	return false
}

// of returns the frame of the named function.
func (s stack) of(function string) (frame, bool) {
	for _, f := range s {
		if f.function == function {
			return f, true
		}
	}
	return frame{}, false
}

// test returns the frame that is a test by its name and its file's. A wrapper
// such as test_new in common.py is not one.
func (s stack) test() (frame, bool) {
	for _, f := range s {
		if isTestName(f.function) && isTestFile(f.file) {
			return f, true
		}
	}
	return frame{}, false
}

// inModule returns a frame in the file of a dotted module.
func (s stack) inModule(module string) (frame, bool) {
	for _, f := range s {
		if module != "" && strings.HasSuffix("/"+path.Clean(f.file), "/"+moduleFile(module)) {
			return f, true
		}
	}
	return frame{}, false
}

func isCrash(line string) bool {
	for _, hint := range [...]string{"atal ", "fault", "dumped", "Aborted", "Bus e", "Killed", "Timeout "} {
		if strings.Contains(line, hint) {
			return crashLine().MatchString(line)
		}
	}
	return false
}
