package cpp

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// maxLooseLines is how long a failure that names no test waits for a name.
	maxLooseLines = 200
	ranNoTests    = "the test program ran no tests"
)

var (
	gtestStatus = kit.Lazy(`\[ +(RUN|OK|FAILED|SKIPPED) +\] +([\w/]+\.[\w/]+)(?:, where .*?)?(?: \((\d+) ms\))?$`)
	gtestSeed   = kit.Lazy(`Randomizing tests' orders with a seed of (\d+)`)
	gtestBody   = kit.Lazy(`([A-Za-z0-9]+)_(\w+)_Test(?:<.*>)?::TestBody\b`)
)

// failureSigns start the text of a failure outside any known test.
var failureSigns = []string{
	": Failure", "*** SIG", "*** Aborted", "Sanitizer: ", "terminate called", "received signal SIG", "::TestBody",
}

var gtestLog = kit.LogFormat{
	Literals: append([]string{
		"[ RUN ", " OK ] ", "FAILED  ] ", "FAILED ] ", "SKIPPED ] ", "PASSED  ] ", "[==========] ", "with a seed of ",
	}, failureSigns...),
	ReportSeed: func(c junit.Case) flake.Seed { return flake.Seed{Value: c.Properties["@random_seed"]} },
	FailFast: []kit.FailFast{{
		On:        kit.Lazy(`--gtest_fail_fast\b|(?:GTEST|TEST_RUNNER)_FAIL_FAST=[^0\s]`),
		Variables: []string{"GTEST_FAIL_FAST", "TESTBRIDGE_TEST_RUNNER_FAIL_FAST"},
		Off:       kit.Lazy(`--gtest_fail_fast=[0fF]`),
	}},
	New: newGtestReader,
}

func newGtestReader(sink kit.Sink) kit.LogReader {
	return &gtestReader{run: kit.NewInvocation(sink, gtestName)}
}

type gtestReader struct {
	run *kit.Invocation
	// running is the test in progress, or the one on the stack of a crash.
	running string
	output  flake.Excerpt
	// loose counts down the lines kept after a failure outside any known test.
	loose int
	// open is true between the banners, and totals is set by the second.
	open   bool
	totals *kit.Totals
	// afterFailure is true while every test since a failure was skipped with no reason. passedOver is true if any was.
	afterFailure, passedOver bool
}

func (r *gtestReader) Line(line string) bool {
	switch failed, isFailed := strings.CutPrefix(line, "[  FAILED  ] "); {
	case r.statusLine(line):
	case strings.Contains(line, "with a seed of "):
		if m := gtestSeed().FindStringSubmatch(line); m != nil {
			r.Close()
			r.run.Seed = flake.Seed{Value: m[1]}
		}
	case strings.Contains(line, "[==========] "):
		r.banner(line)
	case r.running == "" && !r.open && strings.HasPrefix(line, "[  PASSED  ] "):
		// A pasted log may have no banners.
		r.totals = new(kit.Counted(1, 0))
	case isFailed && r.totals != nil && strings.HasSuffix(line, "listed below:"):
		r.totals.Outcome, r.totals.Failed = flake.Failed, kit.Count(line, "test")
	case isFailed && r.totals != nil && strings.Contains(line, "SetUpTestSuite or"):
		r.run.Problem("a GoogleTest suite failed outside its tests: " + failed)
	default:
		r.text(line)
	}
	return r.running != "" || r.loose > 0
}

func (r *gtestReader) banner(line string) {
	if !strings.Contains(line, "] Running ") {
		r.open, r.totals = false, new(kit.Counted(1, 0))
		return
	}
	if r.open || r.totals != nil {
		r.Close()
	}
	r.open = true
	r.run.Start()
	if strings.Contains(line, "] Running 0 tests") {
		r.run.Problem(ranNoTests)
	}
}

func (r *gtestReader) text(line string) {
	if r.running == "" && r.loose == 0 {
		if !kit.Contains(line, failureSigns...) {
			return
		}
		r.loose = maxLooseLines
		r.output.Reset()
	}
	r.loose = max(0, r.loose-1)
	r.output.Add(line)
	m := kit.MatchIf(r.running == "" && strings.Contains(line, "::TestBody"), gtestBody, line)
	if m != nil && !r.reported(m[1]+"."+m[2]) {
		r.running = m[1] + "." + m[2]
	}
}

// statusLine reads a line such as "[ RUN      ] Suite.Test".
func (r *gtestReader) statusLine(line string) bool {
	m := kit.MatchIf(strings.Contains(line, "] ") && strings.Contains(line, "[ "), gtestStatus, line)
	if m != nil {
		r.status(m[1], m[2], m[3])
	}
	return m != nil
}

func (r *gtestReader) status(word, name, milliseconds string) {
	// A name from a stack frame lacks any prefix and parameter.
	if r.running != "" && (word == "RUN" || newGtest(r.running).Name != newGtest(name).Name && r.loose == 0) {
		r.abandon()
	}
	if word == "RUN" {
		r.running, r.loose = name, 0
		r.output.Reset()
		return
	}
	// The closing list gives no times.
	if milliseconds == "" && r.running == "" && r.reported(name) {
		return
	}
	outcome := map[string]flake.Outcome{"OK": flake.Passed, "FAILED": flake.Failed, "SKIPPED": flake.Skipped}[word]
	// This is all that --gtest_fail_fast shows of itself.
	output := strings.TrimSpace(r.output.String())
	r.passedOver = r.afterFailure && outcome == flake.Skipped && strings.HasSuffix(output, ": Skipped")
	r.afterFailure = outcome == flake.Failed || r.passedOver
	r.report(name, outcome).Seconds = float64(kit.Number(milliseconds)) / 1000
}

// reported is true of a failure or skip that the closing list would repeat.
func (r *gtestReader) reported(name string) bool {
	named := func(e *kit.Entry) bool { return e.Outcome != flake.Passed && gtestID(e.Test) == name }
	return r.run.Find(newGtest(name).Name, named) != nil
}

func (r *gtestReader) report(name string, outcome flake.Outcome) *kit.Entry {
	e := r.run.Add(newGtest(name), outcome)
	if text := r.output.Take(); outcome == flake.Failed {
		e.Explain(text)
	}
	r.running, r.loose = "", 0
	return e
}

// abandon reports a test that has no result line. It failed only if its output shows so.
func (r *gtestReader) abandon() {
	text := r.output.String()
	if kind := flake.Describe(text).Kind; kind != flake.Crash && kind != flake.Race &&
		!kit.Contains(text, ": Failure", "): error: ", "::TestBody", "***Timeout", "***Failed", "Test timed out at") {
		r.report(r.running, "").Interrupt()
		return
	}
	r.run.Stop(r.running+" ended the program", kit.SkipInstead)
	r.report(r.running, flake.Failed)
}

func (r *gtestReader) Close() {
	if r.running != "" {
		r.abandon()
	}
	if r.passedOver {
		r.run.Stop("it skipped every test after a failure", "run it without --gtest_fail_fast")
	}
	r.run.End(r.totals)
	*r = gtestReader{run: r.run}
}
