package runner

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/logscan"
	"github.com/flaketender/flaketender/internal/textfile"
)

// Reading is what a report or log came to.
type Reading = logscan.Reading

// SeenSeed is a seed that a runner announced, and how that invocation ended.
type SeenSeed = logscan.SeenSeed

// Empty is the Format of a file with nothing in it.
const Empty = logscan.Empty

// ErrNoTest is the fault of a report or log that was read to its end and held no case.
var ErrNoTest = logscan.ErrNoTest

// sniffBytes is how much of the start decides the format.
const sniffBytes = 4 << 10

// logRunners are the runners, and the wrappers that have a log of their own.
var logRunners = append(slices.Clip(runners), buildSystem)

var everyLog = sync.OnceValue(func() *logscan.Scanner { return logscan.New(logRunners...) })

// Read streams the runs of a JUnit report, `go test -json` output or a log to
// emit. With a runner's name, it reads a log as that runner's alone. What is
// wrong with the content goes in Problems; the error is for a failure to read.
func Read(r io.Reader, runnerName string, emit func(flake.Run)) (Reading, error) {
	scanner := everyLog
	if runnerName != "" {
		only, ok := Named(runnerName)
		if !ok {
			return Reading{}, unknownRunner(runnerName)
		}
		scanner = func() *logscan.Scanner { return logscan.New(only) }
	}
	text := bufio.NewReaderSize(textfile.NewReader(r), logscan.MaxLine)
	head, err := text.Peek(sniffBytes)
	if err != nil && err != io.EOF { //nolint:errorlint // Readers return EOF itself.
		return Reading{}, err
	}
	if !textfile.IsText(head) {
		damage := textfile.ErrNotText.Error()
		return Reading{Format: "log", Problems: []string{damage}, Damage: damage}, nil
	}
	tally := logscan.NewTally(runners, emit)
	format := sniff(head)
	if format == junit.Format {
		return readReport(text, runnerName, tally)
	}
	err = scanner().Scan(text, tally)
	return tally.Reading(format), err
}

var lineBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, logscan.MaxLine) }}

// ReadText reads logs that a person pasted, among any prose. It leaves out
// Inherited failures, since the test inside is the one that they mean.
func ReadText(text string, emit func(flake.Run)) Reading {
	tally := logscan.NewTally(runners, func(run flake.Run) {
		if !run.Inherited {
			emit(run)
		}
	})
	// A buffer for the longest line that a log may have would dwarf most pastes.
	lines, _ := lineBuffers.Get().(*bufio.Reader)
	defer lineBuffers.Put(lines)
	defer lines.Reset(nil)
	lines.Reset(textfile.NewReader(strings.NewReader(text)))
	_ = everyLog().Scan(lines, &pasteSink{Tally: tally}) // A string cannot fail to read.
	return tally.Reading("log")
}

// maxPastedFailures is how many failures of a paste are described. More than that is an outage.
const maxPastedFailures = 100

type pasteSink struct {
	*logscan.Tally
	failures int
}

func (s *pasteSink) Run(run flake.Run, output string) {
	if run.Outcome == flake.Failed {
		if s.failures++; s.failures > maxPastedFailures {
			output = ""
		}
	}
	s.Tally.Run(run, output)
}

// CleanLine returns a line of a log without colours, timestamps, job prefixes and quote marks.
func CleanLine(line string) string { return logscan.CleanLine(line) }

// Uncolour returns pasted text without its colour codes.
func Uncolour(text string) string { return logscan.Uncolour(text) }

func sniff(head []byte) string {
	if len(head) == 0 {
		return Empty
	}
	head = bytes.ToLower(bytes.TrimSpace(head))
	if kit.HasPrefix(string(head), "<?xml", "<testsuite", "<testcase", "<testrun", "<!--", "<!doctype", "<html") {
		return junit.Format
	}
	if bytes.HasPrefix(head, []byte("{")) && bytes.Contains(head, []byte(`"action":`)) {
		return "go-json"
	}
	return "log"
}
