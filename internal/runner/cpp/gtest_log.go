package cpp

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// maxRemembered bounds the names kept so that a closing list does not repeat them.
	maxRemembered = 10_000
	// maxLooseLines is how long a failure that names no test waits for a name.
	maxLooseLines = 200
	ranNoTests    = "the test program ran no tests"
)

var (
	gtestMark = kit.Lazy(`\[ +(RUN|OK|FAILED|SKIPPED) +\] +([\w/]+\.[\w/]+)(?:, where .*?)?(?: \((\d+) ms\))?$`)
	gtestSeed = kit.Lazy(`Randomizing tests' orders with a seed of (\d+)`)
	gtestBody = kit.Lazy(`([A-Za-z0-9]+)_(\w+)_Test(?:<.*>)?::TestBody\b`)
)

var gtestLog = kit.LogFormat{
	Literals: []string{
		"[ RUN ", " OK ] ", "FAILED  ] ", "FAILED ] ", "SKIPPED ] ", "PASSED  ] ", "[==========] ", "with a seed of ", "::TestBody",
		": Failure", "*** SIG", "*** Aborted", "Sanitizer: ", "terminate called", "received signal SIG",
	},
	ReportSeed: func(c junit.Case) flake.Seed { return flake.Seed{Value: c.Properties["@random_seed"]} },
	New:        newGtestReader,
}

func newGtestReader(sink kit.Sink) kit.LogReader { return &gtestReader{sink: sink} }

type gtestReader struct {
	sink kit.Sink
	seed flake.Seed
	// running is the test in progress, or the one on the stack of a crash.
	running string
	output  flake.Excerpt
	// loose counts down the lines kept after a failure outside any known test.
	loose int
	// reported holds this iteration's failures and skips.
	reported               map[string]bool
	open, failed, finished bool
}

func (r *gtestReader) Line(line string) bool {
	var mark []string
	if strings.Contains(line, "] ") && strings.Contains(line, "[ ") {
		mark = gtestMark().FindStringSubmatch(line)
	}
	switch {
	case mark != nil:
		r.mark(mark[1], mark[2], mark[3])
	case strings.Contains(line, "with a seed of "):
		if m := gtestSeed().FindStringSubmatch(line); m != nil {
			r.Close()
			r.seed = flake.Seed{Value: m[1]}
		}
	case strings.Contains(line, "[==========] "):
		r.banner(line)
	case r.running == "" && !r.open && strings.HasPrefix(line, "[  PASSED  ] "):
		// A pasted log may have no banners.
		r.finished = true
	default:
		r.text(line)
	}
	return r.running != "" || r.loose > 0
}

func (r *gtestReader) banner(line string) {
	if !strings.Contains(line, "] Running ") {
		r.open, r.finished = false, true
		return
	}
	if r.open || r.finished {
		r.Close()
	}
	r.open = true
	if strings.Contains(line, "] Running 0 tests") {
		r.sink.Problem(ranNoTests)
	}
}

func (r *gtestReader) text(line string) {
	if r.running == "" && r.loose == 0 {
		if !containsAny(line, ": Failure", "*** SIG", "*** Aborted", "Sanitizer: ", "terminate called", "received signal SIG", "::TestBody") {
			return
		}
		r.loose = maxLooseLines
		r.output.Reset()
	}
	r.loose = max(0, r.loose-1)
	r.output.Add(line)
	if r.running == "" && strings.Contains(line, "::TestBody") {
		if m := gtestBody().FindStringSubmatch(line); m != nil && !r.reported[m[1]+"."+m[2]] {
			r.running = m[1] + "." + m[2]
		}
	}
}

func (r *gtestReader) mark(word, name, milliseconds string) {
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
	if milliseconds == "" && r.running == "" && r.reported[name] {
		return
	}
	run := flake.Run{Test: newGtest(name), Outcome: flake.Passed}
	if ms, err := strconv.Atoi(milliseconds); err == nil {
		run.Seconds = float64(ms) / 1000
	}
	switch word {
	case "FAILED":
		run.Outcome = flake.Failed
	case "SKIPPED":
		run.Outcome = flake.Skipped
	}
	r.report(name, run)
}

func (r *gtestReader) report(name string, run flake.Run) {
	run.Seed = r.seed
	output := ""
	if run.Outcome == flake.Failed {
		r.failed, output = true, r.output.String()
	}
	if run.Outcome != flake.Passed && len(r.reported) < maxRemembered {
		if r.reported == nil {
			r.reported = map[string]bool{}
		}
		r.reported[name] = true
	}
	r.sink.Run(run, output)
	r.running, r.loose = "", 0
	r.output.Reset()
}

// abandon reports a test that has no result line. It failed only if its output shows so.
func (r *gtestReader) abandon() {
	run := flake.Run{Test: newGtest(r.running), Outcome: flake.Failed}
	text := r.output.String()
	if kind := flake.Describe(text).Kind; kind != flake.Crash && kind != flake.Race &&
		!containsAny(text, ": Failure", "): error: ", "::TestBody", "***Timeout", "***Failed", "Test timed out at") {
		run.Outcome, run.Reason = flake.NotRun, flake.Unfinished
	}
	r.report(r.running, run)
}

func (r *gtestReader) Close() {
	if r.running != "" {
		r.abandon()
	}
	outcome := flake.NotRun
	switch {
	case r.failed:
		outcome = flake.Failed
	case r.finished:
		outcome = flake.Passed
	}
	if r.open {
		r.sink.Problem("a GoogleTest program ended before its last test")
	}
	r.sink.Seed(gtestName, r.seed, outcome)
	*r = gtestReader{sink: r.sink}
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
