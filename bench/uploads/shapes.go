package main

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/flaketender/flaketender/bench/internal/rig"
)

// tracked is how many tests have an issue. They are the first of rig's.
const tracked = 20

// A shape is a kind of upload. nth gives its cases, of which the report has as many as fit.
type shape struct {
	name    string
	uploads int
	nth     func(n int) string
	// files is how many reports are zipped together, if any are.
	files int
}

func failure(text string) string { return "<failure>" + text + "</failure>" }

func oneIn(every, n int, inside string) string {
	if n%every == every-1 {
		return inside
	}
	return ""
}

func withParameter(n int, inside string) string {
	name := rig.Test(0).Name
	return strings.Replace(rig.Case(0, inside), name, fmt.Sprintf("%s[%d]", name, n), 1)
}

func sameTest(n int) string { return rig.Case(0, oneIn(1000, n, failure(rig.Failure(n)))) }

func longFailures(bytes int) func(int) string {
	line := "E       the price was wrong, and here is a long line that says so\n"
	text := strings.Repeat(line, bytes/len(line))
	return func(n int) string { return rig.Case(n, failure(rig.Failure(n)+"\n"+text)) }
}

var shapes = []shape{
	{name: "one tracked test", uploads: 1, nth: sameTest},
	{name: "untracked tests", uploads: 1, nth: func(n int) string { return rig.Case(tracked+n, "") }},
	{name: "distinct parameters", uploads: 1, nth: func(n int) string {
		return withParameter(n, oneIn(100, n, failure(rig.Failure(n))))
	}},
	{name: "failures of 100 KB", uploads: 1, nth: longFailures(100 << 10)},
	{name: "failures of 30 MB", uploads: 1, nth: longFailures(30 << 20)},
	{name: "names of 1 MB", uploads: 1, nth: func(n int) string {
		return strings.Replace(withParameter(n, failure(rig.Failure(n))), "[", "["+strings.Repeat("x", 1<<20), 1)
	}},
	{name: "zipped", uploads: 1, nth: sameTest, files: 1},
	{name: "zipped in 20,000 files", uploads: 1, nth: func(n int) string { return rig.Case(n%tracked, "") }, files: 20000},
	{name: "twenty at once", uploads: 20, nth: func(n int) string { return rig.Case(n%2*n, "") }},
}

// write makes an upload whose reports have at most size bytes, and returns how many cases they list.
func (s shape) write(w io.Writer, size int) (cases int, err error) {
	buffered := bufio.NewWriter(w)
	if s.files == 0 {
		return s.report(buffered, size, 0), buffered.Flush()
	}
	packed := zip.NewWriter(buffered)
	for n := range s.files {
		file, err := packed.Create(fmt.Sprintf("report-%d.xml", n))
		if err != nil {
			return 0, err
		}
		cases += s.report(file, size/s.files, n)
	}
	if err := packed.Close(); err != nil {
		return 0, err
	}
	return cases, buffered.Flush()
}

// report leaves write errors to the bufio.Writer under w, which keeps the first for Flush.
func (s shape) report(w io.Writer, size, serial int) (cases int) {
	// Without its total, a report's repeated cases would be taken for retries.
	const start, end = `<testsuites><testsuite name="pytest" tests="%-9d" hostname="%-9d">`, "</testsuite></testsuites>"
	left := size - len(fmt.Sprintf(start, 0, 0)) - len(end)
	for left -= len(s.nth(0)); left >= 0; left -= len(s.nth(cases)) {
		cases++
	}
	_, _ = fmt.Fprintf(w, start, cases, serial)
	for n := range cases {
		_, _ = io.WriteString(w, s.nth(n))
	}
	_, _ = io.WriteString(w, end)
	return cases
}
