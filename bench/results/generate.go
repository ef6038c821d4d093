//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
)

// The shape of the log: one test in failOneIn fails, and so on.
const (
	testsPerPackage = 200
	failOneIn       = 100
	skipOneIn       = 50
	tableOneIn      = 4
	tableRows       = 4
	maxLogLines     = 4
	reportCases     = 100_000
)

// counter is a Writer that knows its size.
type counter struct {
	io.Writer
	bytes int
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += len(p)
	return c.Writer.Write(p)
}

func writeFile(path string, fill func(*counter) int) (cases int, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	buffered := bufio.NewWriter(file)
	cases = fill(&counter{Writer: buffered})
	return cases, errors.Join(buffered.Flush(), file.Close())
}

// goLog writes `go test -v` output of about a size, the same each time, and returns how many results it holds.
func goLog(size int) func(*counter) int {
	return func(w *counter) (cases int) {
		random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The log must be the same each time.
		for pkg := 0; w.bytes < size; pkg++ {
			verdict := "PASS\nok  "
			for test := range testsPerPackage {
				n, failed := goTest(w, random, fmt.Sprintf("TestHandlesRequest%d", test))
				if cases += n; failed {
					verdict = "FAIL\nFAIL"
				}
			}
			_, _ = fmt.Fprintf(w, "%s\texample.org/service/internal/part%d\t%.3fs\n", verdict, pkg, random.Float64())
		}
		return cases
	}
}

func goTest(w io.Writer, random *rand.Rand, name string) (cases int, failed bool) {
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }
	say("=== RUN   %s", name)
	for range random.IntN(maxLogLines + 1) {
		say("    handler_test.go:%d: sent request %d to 127.0.0.1:%d and read the reply",
			random.IntN(900), random.Uint32(), random.IntN(1<<16))
	}
	result, rows := "PASS", 0
	switch {
	case random.IntN(failOneIn) == 0:
		result = "FAIL"
		say("    handler_test.go:%d: got %d replies, want %d", random.IntN(900), random.IntN(9), random.IntN(90))
	case random.IntN(skipOneIn) == 0:
		result = "SKIP"
		say("    handler_test.go:%d: needs a database", random.IntN(900))
	case random.IntN(tableOneIn) == 0:
		rows = tableRows
	}
	for row := range rows {
		say("=== RUN   %s/row_%d", name, row)
	}
	say("--- %s: %s (%.2fs)", result, name, random.ExpFloat64()/50)
	for row := range rows {
		say("    --- PASS: %s/row_%d (0.00s)", name, row)
	}
	return 1 + rows, result == "FAIL"
}

// junitReport writes a report that names no runner.
func junitReport(w *counter) int {
	_, _ = fmt.Fprintln(w, `<?xml version="1.0" encoding="UTF-8"?>`+"\n"+`<testsuites><testsuite name="all">`)
	for i := range reportCases {
		failure := ""
		if i%failOneIn == 0 {
			failure = `<failure message="expected 3 replies">AssertionError: expected 3 replies, but got 2</failure>`
		}
		_, _ = fmt.Fprintf(w, `<testcase classname="Handler%d" name="handles request %d" time="0.012">%s</testcase>`+"\n",
			i/testsPerPackage, i, failure)
	}
	_, _ = fmt.Fprintln(w, "</testsuite></testsuites>")
	return reportCases
}
