package cpp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxHeldText bounds the output of the runs that wait for CTest to name their program.
const maxHeldText = 8 << 20

var (
	ctestStart  = kit.Lazy(`^\s*Start +\d+: (.+)$`)
	ctestResult = kit.Lazy(`^\s*(\d+/\d+ )? *Test +#\d+: (.+?) \.*(?: +|(\*\*\*))?(Passed|Failed|Skipped|Not Run|Timeout|Exception|Subprocess|Child|SEGFAULT)(?s:.*?)(?: +([\d.]+) sec)?$`)
	ctestListed = kit.Lazy(`^\s*\d+ - (.+?) \((Failed|SEGFAULT|Timeout|ILLEGAL|NUMERICAL|OTHER_FAULT|BAD_COMMAND|SIG\w+|Exit code[^)]*|(?:Child|Subprocess) \w+|Bus error)\s*\)`)
)

var ctestLog = kit.LogFormat{
	Literals: slices.Concat(gtestLog.Literals, catchLog.Literals, []string{
		"Test #", "Test  #", "Test   #", "Test    #", "  Start ", "Test project ", "tests FAILED:", "% tests passed", "No tests were found",
		"(SEGFAULT)", "(Failed)", "(Timeout)", " aborted)",
	}),
	Covers: []string{gtestName, catch2Name},
	New: func(sink kit.Sink) kit.LogReader {
		r := &ctestReader{Sink: sink}
		r.inner = []kit.LogReader{newGtestReader(r), newCatchReader(r)}
		return r
	},
}

type heldRun struct {
	run    flake.Run
	output string
}

// ctestReader reads CTest, and is the Sink of the readers of the programs that
// it starts. With -V a program's output comes before its result line, and with
// --output-on-failure after it.
type ctestReader struct {
	kit.Sink
	inner []kit.LogReader
	// started is the test that CTest started last, and pending the failure whose output may follow.
	started string
	pending *flake.Run
	line    string
	output  flake.Excerpt
	held    []heldRun
	bytes   int
	empty   bool
	// failures wait for the summary, since --repeat until-pass may yet pass them.
	failures []heldRun
	seen     map[string]bool
	open     bool
}

func (r *ctestReader) Line(line string) bool {
	if r.own(line) {
		return r.open || r.pending != nil
	}
	if r.started != "" || r.pending != nil {
		r.output.Add(line)
	}
	busy := r.open || r.pending != nil
	for _, reader := range r.inner {
		busy = reader.Line(line) || busy
	}
	return busy
}

// own reads the lines that CTest itself prints.
func (r *ctestReader) own(line string) bool {
	switch {
	case strings.Contains(line, "Start ") && ctestStart().MatchString(line):
		if r.pending != nil || r.started == "" {
			r.settle()
		}
		r.started, r.open = ctestStart().FindStringSubmatch(line)[1], true
	case strings.Contains(line, "Test ") && ctestResult().MatchString(line):
		r.result(line, ctestResult().FindStringSubmatch(line))
	case strings.HasPrefix(line, "Test project "):
		r.Close()
	case strings.Contains(line, "% tests passed"), strings.HasSuffix(line, "tests FAILED:"):
		r.settle()
		r.open = false
	case strings.HasPrefix(line, "No tests were found"):
		r.Sink.Problem("CTest found no tests")
	case strings.Contains(line, " - ") && ctestListed().MatchString(line):
		if m := ctestListed().FindStringSubmatch(line); !r.seen[m[1]] {
			r.settle()
			r.pending, r.line = &flake.Run{Test: flake.Test{Runner: ctestName, Name: m[1]}, Outcome: flake.Failed}, "("+m[2]+")"
			r.settle()
		}
	default:
		return false
	}
	return true
}

func (r *ctestReader) result(line string, m []string) {
	if r.pending != nil {
		r.settle()
	}
	run := flake.Run{Test: flake.Test{Runner: ctestName, Name: m[2]}, Outcome: flake.Failed}
	run.Seconds, _ = strconv.ParseFloat(m[5], 64) // A paste may lack it.
	switch m[4] {
	case "Passed":
		run.Outcome = flake.Passed
	case "Skipped":
		run.Outcome = flake.Skipped
	case "Not Run":
		run.Outcome, run.Reason = flake.NotRun, "CTest did not run it"
		if !strings.Contains(line, "(Disabled)") {
			r.Sink.Problem("CTest could not run " + m[2])
		}
	}
	verdict := strings.TrimSuffix(line[strings.LastIndex(line, m[4]):], m[5]+" sec")
	r.pending, r.line = &run, "***"+strings.TrimSpace(verdict)
	if run.Outcome != flake.Failed {
		r.settle()
	}
}

// settle ends the output of one program, and reports it with the tests inside.
func (r *ctestReader) settle() {
	entry := r.pending
	for _, reader := range r.inner {
		if entry != nil && entry.Outcome == flake.Failed {
			reader.Line(r.line) // It may be the only sign that a running test crashed.
		}
		reader.Close()
	}
	if entry == nil {
		r.release(r.started)
	} else {
		r.report(*entry)
	}
	r.pending, r.started, r.empty = nil, "", false
	r.output.Reset()
}

func (r *ctestReader) report(entry flake.Run) {
	name, output := entry.Test.Name, r.output.String()
	if !strings.HasPrefix(r.line, "***Failed") {
		output += r.line
	}
	if entry.Outcome != flake.Passed && len(r.seen) < maxRemembered {
		if r.seen == nil {
			r.seen = map[string]bool{}
		}
		r.seen[name] = true
	}
	// With a CTest entry for each test, the two are one.
	single := slices.ContainsFunc(r.held, func(h heldRun) bool { return gtestID(h.run.Test) == name })
	if i := slices.IndexFunc(r.held, func(h heldRun) bool { return h.run.Outcome == flake.Failed }); i >= 0 {
		entry.Inherited, output = entry.Outcome == flake.Failed, r.held[i].output
	} else if entry.Outcome == flake.Failed {
		single = false
	}
	r.release(name)
	switch {
	case single:
	case entry.Outcome == flake.Failed && len(r.failures) < maxFailedHeld:
		r.failures = append(r.failures, heldRun{entry, output})
	case entry.Outcome == flake.Passed && r.empty:
		entry.Outcome, entry.Reason = flake.NotRun, ranNoTests
		r.Sink.Run(entry, "")
	case entry.Outcome == flake.Passed:
		r.failures = slices.DeleteFunc(r.failures, func(h heldRun) bool {
			if h.run.Test.Name == name {
				entry.Flaky, entry.Inherited, output = true, h.run.Inherited, h.output
			}
			return h.run.Test.Name == name
		})
		fallthrough
	default:
		r.Sink.Run(entry, output)
	}
}

// Run holds a test of the program whose output this is.
func (r *ctestReader) Run(run flake.Run, output string) {
	r.held = append(r.held, heldRun{run, output})
	if r.bytes += len(output); r.bytes > maxHeldText || len(r.held) >= maxRemembered {
		r.release(r.started)
	}
}

// Problem notes a program that ran no tests, which CTest calls a pass.
func (r *ctestReader) Problem(text string) {
	r.empty = r.empty || text == ranNoTests
	r.Sink.Problem(text)
}

func (r *ctestReader) release(target string) {
	for _, h := range r.held {
		if target != "" {
			h.run.Test.Wrapper = ctestName
		}
		h.run.Test.Target = cmp.Or(target, h.run.Test.Target)
		r.Sink.Run(h.run, h.output)
	}
	r.held, r.bytes = r.held[:0], 0
}

func (r *ctestReader) Close() {
	r.settle()
	for _, h := range r.failures {
		r.Sink.Run(h.run, h.output)
	}
	if r.open {
		r.Sink.Problem("the output of CTest is cut off")
	}
	r.failures, r.seen, r.open = nil, nil, false
}
