package rust

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const runEveryTest = "run it with --no-fail-fast"

var (
	binaryLine  = kit.Lazy(`^Running (?:.* \()?\S*deps[/\\](\w+)-[0-9a-f]+(?:\.exe)?\)?$`)
	runningLine = kit.Lazy(`^running (\d+) tests?(?: \(shuffle seed: (\d+)\))?$`)
	lastLine    = kit.Lazy(`^error: \d+ targets? failed:$`)
	threadLine  = kit.Lazy(`^thread '([\w:]+)' (?:\(\d+\) )?(?:panicked at|has overflowed)`)
)

var logFormat = kit.LogFormat{
	Literals: []string{
		"/deps/", `\deps\`, "Doc-tests ", "running ", " ... ok", " ... FAILED", " ... ignored", " stdout ----", "thread '",
		"test result: ", "error: could not compile", "PASS [", "FAIL [", "LEAK [", "SKIP [", "TIMEOUT [", "ABORT [", "SEGV [",
		"ABRT [", "KILL [", "  TRY ", "FLAKY ", "Nextest run ID", "target failed:", "targets failed:", "Summary [",
		"process didn't exit",
	},
	// These are nextest's and cargo's.
	FailedExit: kit.Exits(100, 101),
	New:        func(sink kit.Sink) kit.LogReader { return &reader{run: kit.NewInvocation(sink, cargoName)} },
}

// reader reads one test binary after another. Failures wait, since their output comes later.
type reader struct {
	run *kit.Invocation
	// halted is true from a binary that failed until cargo says that it ran the others too.
	halted bool
	binaryState
}

type binaryState struct {
	binary  string
	planned int
	// summary holds nextest's totals, which come before its list of failures.
	summary *kit.Totals
	// current takes the output: a failure, or a test whose result will follow its uncaptured output.
	current *kit.Entry
	// launched is true until a binary prints something. One with a harness of its own owes no totals after that.
	launched bool
	// Under nextest, the lines of cargo test are only a test's output.
	open, listing, nextest, recapping bool
}

func (r *reader) Line(line string) bool {
	trimmed := strings.TrimSpace(line)
	r.launched = r.launched && trimmed == ""
	switch {
	case r.nextestStatus(trimmed):
	case r.nextest || !r.frame(trimmed) && !r.result(trimmed) && !r.test(trimmed):
		r.current.Write(line)
	}
	return r.open || r.current != nil || r.listing || r.launched
}

// frame reads the lines around a binary's tests.
func (r *reader) frame(line string) bool {
	switch {
	case strings.HasPrefix(line, "Running ") && binaryLine().MatchString(line):
		r.end(nil)
		r.binary, r.launched = binaryLine().FindStringSubmatch(line)[1], true
	case strings.HasPrefix(line, "Doc-tests "):
		r.end(nil)
		r.launched = true
	case strings.HasPrefix(line, "running ") && runningLine().MatchString(line):
		r.start(runningLine().FindStringSubmatch(line))
	case strings.HasPrefix(line, "test result: "):
		totals := kit.Counted(1, kit.Count(line, "failed"))
		totals.Planned, totals.Ran = r.planned, kit.Count(line, "passed", "failed", "ignored", "measured")
		totals.Mend = "run it without --fail-fast"
		r.halted = r.halted || totals.Failed > 0
		r.end(&totals)
	case strings.HasPrefix(line, "error: ") && lastLine().MatchString(line):
		r.halted = false
	case strings.HasPrefix(line, "error: could not compile"):
		r.run.Problem(strings.TrimPrefix(line, "error: "))
	case strings.HasPrefix(line, "process didn't exit successfully"):
		return r.died(line)
	case line == "failures:":
		r.current, r.listing = nil, true
	default:
		return false
	}
	return true
}

func (r *reader) start(m []string) {
	if r.open {
		r.end(nil)
	}
	r.open, r.planned = true, kit.Number(m[1])
	r.run.Start()
	if m[2] != "" {
		r.run.Seed = flake.Seed{Value: m[2], By: shuffle}
	}
}

// result reads "test name ... ok", whose verdict may come after the test's output.
func (r *reader) result(line string) bool {
	rest, ok := strings.CutPrefix(line, "test ")
	if !ok {
		return false
	}
	name, verdict, found := strings.Cut(rest+" ", " ... ")
	name = strings.TrimSuffix(strings.TrimSuffix(name, " - should panic"), " - compile fail")
	if !found || strings.Contains(name, " ") && !isDocTest(name) {
		return false
	}
	r.current = r.run.New(newTest(r.binary, name))
	if verdict = strings.TrimSpace(verdict); !r.verdict(verdict) {
		r.current.Write(verdict)
	}
	return true
}

// isTestPath is true of a path with a module, and nothing else.
func isTestPath(line string) bool {
	return strings.Contains(line, "::") && !strings.Contains(line, " ") && typedName().MatchString(line)
}

// test reads the other lines that name a test. It is false for one that is also the test's output.
func (r *reader) test(line string) bool {
	switch name, block := strings.CutSuffix(line, " stdout ----"); {
	case block && strings.HasPrefix(name, "---- "):
		r.current, r.listing = r.failure(newTest(r.binary, name[len("---- "):])), false
	case r.current != nil && r.current.Outcome == "":
		return r.verdict(line)
	case r.listing && isTestPath(line):
		r.failure(newTest(r.binary, line))
	case strings.HasPrefix(line, "thread '") && !r.open:
		// A paste may hold only the panic. In a whole log, tests that pass can panic too.
		if name := kit.Group(threadLine(), line); strings.Contains(name, "::") || strings.HasPrefix(name, "test_") {
			r.current = r.failure(newTest(r.binary, name))
		}
		return false
	case strings.HasSuffix(line, "has overflowed its stack") && threadLine().MatchString(line):
		r.current = r.failure(newTest(r.binary, threadLine().FindStringSubmatch(line)[1]))
		return false
	default:
		r.listing = r.listing && (line == "" || r.open)
		return false
	}
	return true
}

// verdict ends the current test, if the text is its result.
func (r *reader) verdict(text string) bool {
	word, detail, _ := strings.Cut(text, " ")
	run := r.current
	switch {
	case word == "ok" && (detail == "" || detail[0] == '<'):
		run.Outcome = flake.Passed
	case word == "ignored" || word == "ignored,":
		run.Outcome, run.Reason = flake.Skipped, detail
	case word == "FAILED":
		r.failure(run.Test).Write(run.Text())
		r.current = nil
		return true
	default:
		return false
	}
	run.Clear()
	r.run.Hold(run)
	r.current = nil
	return true
}

// died reads that a binary failed. Only a run on one thread shows which test had started. It is false outside a binary.
func (r *reader) died(line string) bool {
	switch {
	case !r.open && r.binary == "":
		return false
	case !r.open:
		r.run.Problem("the test binary " + r.binary + " failed, and named no test")
	case r.current == nil:
		r.run.Problem("a Rust test binary died: " + strings.TrimSuffix(line[strings.LastIndexByte(line, '(')+1:], ")"))
	default:
		if started := r.current; started.Outcome == "" {
			r.current = r.failure(started.Test)
			r.current.Write(started.Text())
		}
		r.current.Write(line)
		r.run.Stop("a test ended its binary", kit.SkipInstead)
	}
	return true
}

func (r *reader) find(test flake.Test) *kit.Entry {
	return r.run.Find(test.Name, func(e *kit.Entry) bool { return e.Outcome == flake.Failed && id(e.Test) == id(test) })
}

func (r *reader) failure(test flake.Test) *kit.Entry {
	if e := r.find(test); e != nil {
		return e
	}
	return r.run.Add(test, flake.Failed)
}

func (r *reader) Close() {
	if r.launched {
		r.run.Start()
	}
	r.end(r.summary)
	if r.halted {
		r.run.Stop("it starts no test binary after one that failed", runEveryTest+", and keep its standard error")
	}
}

// end ends a binary, or a run of nextest, at its totals if there are any.
func (r *reader) end(totals *kit.Totals) {
	if r.current != nil && r.current.Outcome == "" {
		r.current.Interrupt()
		r.run.Hold(r.current)
	}
	r.run.End(totals)
	r.binaryState = binaryState{}
}
