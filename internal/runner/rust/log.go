package rust

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxFailures bounds the failures that wait for their output.
const maxFailures = 500

var (
	binaryLine  = kit.Lazy(`^Running (?:.* \()?\S*deps[/\\](\w+)-[0-9a-f]+(?:\.exe)?\)?$`)
	runningLine = kit.Lazy(`^running \d+ tests?(?: \(shuffle seed: (\d+)\))?$`)
	threadLine  = kit.Lazy(`^thread '([\w:]+)' (?:\(\d+\) )?(?:panicked at|has overflowed)`)
)

var logFormat = kit.LogFormat{
	Literals: []string{
		"/deps/", `\deps\`, "Doc-tests ", "running ", " ... ok", " ... FAILED", " ... ignored", " stdout ----", "thread '", "test result: ",
		"error: could not compile", "PASS [", "FAIL [", "LEAK [", "SKIP [", "TIMEOUT [", "ABORT [", "SEGV [", "ABRT [", "KILL [",
		"  TRY ", "FLAKY ", "Nextest run ID",
	},
	New: func(sink kit.Sink) kit.LogReader { return &reader{sink: sink} },
}

type failure struct {
	run    flake.Run
	output flake.Excerpt
}

// reader reads one test binary after another. Failures wait, since their output comes later.
type reader struct {
	sink kit.Sink
	binaryState
}

type binaryState struct {
	binary string
	seed   flake.Seed
	failed []*failure
	// current takes the output: a failure, or a test whose result will follow its uncaptured output.
	current *failure
	// Under nextest, the lines of cargo test are only a test's output.
	open, listing, nextest, recapping bool
}

func (r *reader) Line(line string) bool {
	trimmed := strings.TrimSpace(line)
	if !r.nextestStatus(trimmed) && (r.nextest || !r.frame(trimmed) && !r.test(trimmed)) && r.current != nil {
		r.current.output.Add(line)
	}
	return r.open || r.current != nil || r.listing
}

// frame reads the lines around a binary's tests.
func (r *reader) frame(line string) bool {
	switch {
	case strings.HasPrefix(line, "Running ") && binaryLine().MatchString(line):
		r.Close()
		r.binary = binaryLine().FindStringSubmatch(line)[1]
	case strings.HasPrefix(line, "Doc-tests "):
		r.Close()
	case strings.HasPrefix(line, "running ") && runningLine().MatchString(line):
		if r.open {
			r.Close()
		}
		r.open, r.seed = true, flake.Seed{}
		if value := runningLine().FindStringSubmatch(line)[1]; value != "" {
			r.seed = flake.Seed{Value: value, By: shuffle}
		}
	case strings.HasPrefix(line, "test result: "):
		r.open = false
		r.end(flake.Passed)
	case strings.HasPrefix(line, "error: could not compile"):
		r.sink.Problem(strings.TrimPrefix(line, "error: "))
	case strings.HasPrefix(line, "process didn't exit successfully") && r.open:
		r.died(line)
	case line == "failures:":
		r.current, r.listing = nil, true
	default:
		return false
	}
	return true
}

// test reads the lines that name a test.
func (r *reader) test(line string) bool {
	if rest, ok := strings.CutPrefix(line, "test "); ok {
		name, verdict, found := strings.Cut(rest+" ", " ... ")
		name = strings.TrimSuffix(strings.TrimSuffix(name, " - should panic"), " - compile fail")
		if found && (!strings.Contains(name, " ") || isDocTest(name)) {
			r.current = &failure{run: flake.Run{Test: newTest(r.binary, name)}}
			if verdict = strings.TrimSpace(verdict); !r.verdict(verdict) {
				r.current.output.Add(verdict)
			}
			return true
		}
	}
	switch name, block := strings.CutSuffix(line, " stdout ----"); {
	case block && strings.HasPrefix(name, "---- "):
		r.current, r.listing = r.failure(newTest(r.binary, name[len("---- "):])), false
	case r.current != nil && r.current.run.Outcome == "":
		return r.verdict(line)
	case r.listing && strings.Contains(line, "::") && typedName().MatchString(line) && !strings.Contains(line, " "):
		r.failure(newTest(r.binary, line))
	case strings.HasPrefix(line, "thread '") && !r.open:
		// A paste may hold only the panic. In a whole log, tests that pass can panic too.
		if m := threadLine().FindStringSubmatch(line); m != nil && (strings.Contains(m[1], "::") || strings.HasPrefix(m[1], "test_")) {
			r.current = r.failure(newTest(r.binary, m[1]))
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
	run := r.current.run
	switch {
	case word == "ok" && (detail == "" || detail[0] == '<'):
		run.Outcome = flake.Passed
	case word == "ignored" || word == "ignored,":
		run.Outcome, run.Reason = flake.Skipped, detail
	case word == "FAILED":
		r.failure(run.Test).output.Add(r.current.output.String())
		r.current = nil
		return true
	default:
		return false
	}
	run.Seed, r.current = r.seed, nil
	r.sink.Run(run, "")
	return true
}

// died blames the test that had started when its binary was killed. Only a run on one thread shows which.
func (r *reader) died(line string) {
	if r.current == nil {
		r.sink.Problem("a Rust test binary died: " + line[strings.LastIndexByte(line, '(')+1:len(strings.TrimSuffix(line, ")"))])
		return
	}
	text := r.current.output.String()
	if r.current.run.Outcome == "" {
		r.current = r.failure(r.current.run.Test)
		r.current.output.Add(text)
	}
	r.current.output.Add(line)
}

func (r *reader) find(test flake.Test) *failure {
	for _, f := range r.failed {
		if f.run.Outcome == flake.Failed && f.run.Test.Name == test.Name && id(f.run.Test) == id(test) {
			return f
		}
	}
	return nil
}

func (r *reader) failure(test flake.Test) *failure {
	f := r.find(test)
	if f == nil {
		if len(r.failed) == maxFailures {
			r.release()
		}
		f = &failure{run: flake.Run{Test: test, Outcome: flake.Failed}}
		r.failed = append(r.failed, f)
	}
	return f
}

func (r *reader) release() {
	for _, f := range r.failed {
		f.run.Seed = r.seed
		r.sink.Run(f.run, f.output.String())
	}
	r.failed = nil
}

func (r *reader) Close() { r.end(flake.NotRun) }

func (r *reader) end(outcome flake.Outcome) {
	if r.current != nil && r.current.run.Outcome == "" {
		r.sink.Run(flake.Run{Test: r.current.run.Test, Seed: r.seed, Outcome: flake.NotRun, Reason: flake.Unfinished}, "")
	}
	if len(r.failed) > 0 {
		outcome = flake.Failed
	}
	if r.open {
		r.sink.Problem("the output of a Rust test binary is cut off")
	}
	r.release()
	r.sink.Seed(cargoName, r.seed, outcome)
	r.binaryState = binaryState{}
}
