package cpp

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	ctestStart  = kit.Lazy(`^\s*Start +\d+: (.+)$`)
	ctestResult = kit.Lazy(`^\s*(?:(\d+/\d+) )? *Test +#\d+: (.+?) +\.*(?: +|(\*\*\*))?(Passed|Failed|Skipped|Not Run|` +
		`Timeout|Exception|Subprocess|Child|SEGFAULT)(?s:.*?)(?: +([\d.]+) sec)?$`)
	ctestListed = kit.Lazy(`^\s*\d+ - (.+?) \((Failed|SEGFAULT|Timeout|ILLEGAL|NUMERICAL|OTHER_FAULT|BAD_COMMAND|SIG\w+|` +
		`Exit code[^)]*|(?:Child|Subprocess) \w+|Bus error)\s*\)`)
)

var ctestLog = kit.LogFormat{
	Literals: slices.Concat(gtestLog.Literals, catchLog.Literals, []string{
		"Test #", "Test  #", "Test   #", "Test    #", "  Start ", "Test project ", "tests FAILED:", "% tests passed",
		"No tests were found", "(SEGFAULT)", "(Failed)", "(Timeout)", " aborted)",
	}),
	Covers:     []string{gtestName, catch2Name},
	FailedExit: kit.Exits(8),
	New: func(sink kit.Sink) kit.LogReader {
		r := &ctestReader{Sink: sink, run: kit.NewInvocation(sink, ctestName)}
		r.inside = kit.Batch{Report: r.place, KeepPasses: true}
		r.inner = []kit.LogReader{newGtestReader(r), newCatchReader(r)}
		return r
	},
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
	// inside holds the tests of the program whose output this is, until CTest names it.
	inside kit.Batch
	empty  bool
	// run holds CTest's own entries until the summary, since --repeat until-pass may yet pass a failure.
	run *kit.Invocation
	// counted is what the log has said so far, and summarised is true once its totals came.
	counted          kit.Totals
	open, summarised bool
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
		r.run.Start()
	case strings.Contains(line, "Test ") && ctestResult().MatchString(line):
		r.result(line, ctestResult().FindStringSubmatch(line))
	case strings.HasPrefix(line, "Test project "):
		r.Close()
	case strings.Contains(line, "% tests passed"):
		r.settle()
		_, counts, _ := strings.Cut(line, "passed")
		r.counted.Failed, r.open, r.summarised = kit.Count(counts, "tests"), false, true
	case strings.HasSuffix(line, "tests FAILED:"):
		r.settle()
		r.open = false
	case strings.HasPrefix(line, "No tests were found"):
		r.Sink.Problem("CTest found no tests")
	case strings.Contains(line, " - ") && ctestListed().MatchString(line):
		if m := ctestListed().FindStringSubmatch(line); !r.known(m[1]) {
			r.settle()
			r.pending = &flake.Run{Test: flake.Test{Runner: ctestName, Name: m[1]}, Outcome: flake.Failed}
			r.line = "(" + m[2] + ")"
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
	run.Seconds = kit.Seconds(m[5])
	if done, all, ok := strings.Cut(m[1], "/"); ok {
		r.counted.Ran, r.counted.Planned = kit.Number(done), kit.Number(all)
	}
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
		r.inside.Release()
	} else {
		r.report(*entry)
	}
	r.pending, r.started, r.empty = nil, "", false
	r.output.Reset()
}

// known is true of a test that the closing list would repeat.
func (r *ctestReader) known(name string) bool {
	return r.run.Find(name, func(e *kit.Entry) bool { return e.Outcome != flake.Passed }) != nil
}

func (r *ctestReader) report(entry flake.Run) {
	name, output := entry.Test.Name, r.output.String()
	if !strings.HasPrefix(r.line, "***Failed") {
		output += r.line
	}
	// With a CTest entry for each test, the two are one.
	tests := r.inside.Entries()
	single := slices.ContainsFunc(tests, func(e *kit.Entry) bool { return gtestID(e.Test) == name })
	if failed, ok := kit.First(tests, func(e *kit.Entry) bool { return e.Outcome == flake.Failed }); ok {
		entry.Inherited, output = entry.Outcome == flake.Failed, failed.Text()
	} else if entry.Outcome == flake.Failed {
		single = false
	}
	r.started = name
	r.inside.Release()
	if entry.Outcome == flake.Failed {
		r.counted.Named++
	}
	switch {
	case single && entry.Outcome == flake.Passed:
	case single:
		r.run.Add(entry.Test, "") // It is only remembered.
	case entry.Outcome == flake.Passed && r.empty:
		r.run.Add(entry.Test, flake.NotRun).Reason = ranNoTests
	case entry.Outcome == flake.Passed && r.recover(name):
	case entry.Outcome == flake.Failed:
		r.run.Keep(entry, output)
	default:
		r.run.Keep(entry, "")
	}
}

// recover folds a test's failures into the pass that --repeat until-pass gave it. It is false if there are none.
func (r *ctestReader) recover(name string) bool {
	var last *kit.Entry
	for _, e := range r.run.Named(name) {
		if e.Outcome == flake.Failed {
			e.Outcome, last = "", e
		}
	}
	if last != nil {
		last.Recover()
	}
	return last != nil
}

// Run holds a test of the program whose output this is.
func (r *ctestReader) Run(run flake.Run, output string) { r.inside.Keep(run, output) }

// Problem notes a program that ran no tests, which CTest calls a pass.
func (r *ctestReader) Problem(text string) {
	r.empty = r.empty || text == ranNoTests
	r.Sink.Problem(text)
}

// place reports a test under the CTest entry that ran it, if there is one.
func (r *ctestReader) place(run flake.Run, output string) {
	if r.started != "" {
		run.Test.Wrapper, run.Test.Target = ctestName, r.started
	}
	r.Sink.Run(run, output)
}

func (r *ctestReader) Close() {
	r.settle()
	if r.summarised && !r.open {
		r.counted.Outcome = kit.Counted(1, r.counted.Failed).Outcome
		r.counted.Mend = "run it without --stop-on-failure"
		r.run.Finish(r.counted)
	} else {
		r.run.Close()
	}
	r.counted, r.open, r.summarised = kit.Totals{}, false, false
}
