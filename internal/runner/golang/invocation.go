package golang

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// Results wait for the line that names their package, up to these limits.
	maxWaiting     = 100_000
	maxWaitingText = 8 << 20
)

// ending is how a package's output ended.
type ending int

const (
	cutOff ending = iota
	passed
	failed
)

// entry is a test that is running, or whose result waits.
type entry struct {
	name, pkg string
	outcome   flake.Outcome
	seconds   float64
	started   int
	inherited bool
	output    flake.Excerpt
}

// forget drops an entry's output, and keeps the memory of a short one for the next test.
func (e *entry) forget() {
	const short = 256
	if e.output.Len() > short {
		e.output = flake.Excerpt{}
	}
	e.output.Reset()
}

// invocation is one run of one package's tests.
type invocation struct {
	sink   kit.Sink
	reruns *reruns
	// running, done and spare keep their memory from one invocation to the next.
	running map[string]*entry
	done    []*entry
	spare   []*entry
	progress
}

type progress struct {
	pkg  string
	seed flake.Seed
	// current is the running test that output belongs to, and last the failure just printed.
	current, last *entry
	started, held int
	crash         *crash
	// partial is a line that JSON events have given only part of.
	partial string
	// closing is the bare "PASS" or "FAIL" with which a test binary ends.
	closing string

	active, flat, recapping, anyFailed bool
	cached, noTests, broken, specs     bool
}

func newInvocation(reruns *reruns, pkg string) *invocation {
	return &invocation{sink: reruns.sink, reruns: reruns, running: map[string]*entry{}, progress: progress{pkg: pkg}}
}

func (in *invocation) newEntry(name string) *entry {
	in.started++
	in.held += len(name)
	if len(in.spare) == 0 {
		return &entry{name: name, started: in.started}
	}
	e := in.spare[len(in.spare)-1]
	in.spare = in.spare[:len(in.spare)-1]
	e.forget()
	*e = entry{name: name, started: in.started, output: e.output}
	return e
}

func (in *invocation) start(name string) {
	if name == "" {
		return
	}
	in.survive(in.current)
	in.active, in.last = true, nil
	if len(in.running) >= maxWaiting || in.held > 2*maxWaitingText {
		in.end(cutOff)
	}
	in.current = in.newEntry(name)
	in.running[name] = in.current
}

func (in *invocation) resume(name string) {
	if name != "" && in.running[name] == nil && in.started == len(in.running) {
		in.start(name) // A paste that starts in the middle.
	}
	in.current, in.last = in.running[name], nil
}

func (in *invocation) finish(name string, outcome flake.Outcome, seconds float64) {
	if len(in.done) >= maxWaiting || in.held > maxWaitingText && len(in.done) > 0 {
		in.release()
	}
	e := in.running[name]
	if e == nil {
		e = in.newEntry(name)
	}
	delete(in.running, name)
	in.survive(cmp.Or(in.current, e))
	e.outcome, e.seconds = outcome, seconds
	in.done = append(in.done, e)
	in.active, in.current, in.last, in.flat = true, nil, nil, false
	if outcome == flake.Passed {
		in.held -= e.output.Len()
		e.forget()
		return
	}
	in.last = e
	if outcome == flake.Failed {
		e.inherited, in.specs, in.anyFailed = in.specs, false, true
	}
}

// place takes gotestsum's line for a test, which follows that test's own output if it failed.
func (in *invocation) place(pkg, name string, outcome flake.Outcome, seconds float64) {
	if n := len(in.done); n == 0 || in.done[n-1].name != name || in.done[n-1].pkg != "" {
		in.finish(name, outcome, seconds)
	}
	in.done[len(in.done)-1].pkg, in.last, in.closing = pkg, nil, "PASS"
}

// streamed takes the output of a JSON event. Results come as events of their own.
func (in *invocation) streamed(test, text string) {
	in.current, in.last = in.running[test], nil
	text, in.partial = in.partial+text, ""
	for line := range strings.Lines(text) {
		line, whole := strings.CutSuffix(line, "\n")
		switch trimmed := trimIndent(line); {
		case !whole && len(line) < maxWaitingText>>10:
			in.partial = line
		case strings.HasPrefix(trimmed, "=== ") || strings.HasPrefix(trimmed, "--- ") && strings.HasSuffix(line, "s)"):
		case test == "" && packageLine().MatchString(line):
			in.note(line)
		default:
			in.output(line)
		}
	}
}

// note reads what the go command says of a package.
func (in *invocation) note(line string) {
	in.cached = strings.Contains(line, "(cached)")
	in.noTests = in.noTests || strings.Contains(line, "no tests to run")
	in.broken = strings.Contains(line, " failed]")
}

// end reports the invocation, and makes ready for the next.
func (in *invocation) end(how ending) {
	sawEnd := how != cutOff || in.closing != ""
	if how == cutOff && in.closing == "FAIL" {
		how = failed
	}
	if how != passed {
		in.blame(how)
	}
	where := cmp.Or(in.pkg, "a Go package")
	switch {
	case in.broken:
		in.sink.Problem(where + " did not build")
	case how == failed && !in.anyFailed:
		in.sink.Problem(where + " failed outside its tests" + in.crash.reason())
	case !sawEnd && !in.recapping && in.started > 0:
		in.sink.Problem("the output of " + where + " is cut off")
	}
	for _, e := range slices.SortedFunc(maps.Values(in.running), func(a, b *entry) int { return a.started - b.started }) {
		e.outcome = flake.NotRun
		in.done = append(in.done, e)
	}
	in.release()
	if in.seed.Value != "" {
		outcome := flake.NotRun
		if in.anyFailed || how == failed {
			outcome = flake.Failed
		} else if sawEnd {
			outcome = flake.Passed
		}
		in.sink.Seed(goName, in.seed, outcome)
	}
	if len(in.running) > 0 {
		in.running = map[string]*entry{}
	}
	in.progress = progress{}
}

// release reports the results that wait.
func (in *invocation) release() {
	failedInside := map[string]bool{}
	for _, e := range in.done {
		for name := e.name; e.outcome == flake.Failed && strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			failedInside[name] = true
		}
	}
	again := in.reruns.allFailedBefore(in.pkg, in.done)
	for i, e := range in.done {
		run := in.runOf(e)
		if e.outcome == flake.Failed {
			run.Inherited = e.inherited || failedInside[e.name]
		}
		output := in.outputOf(i, run.Inherited)
		if strings.Contains(output, "WARNING: DATA RACE") || strings.Contains(output, "race detected during") {
			run.Test.Target = raceBuild
		}
		in.reruns.add(run, e.name, output, again || e.pkg != "")
	}
	in.spare, in.done = append(in.spare, in.done...), in.done[:0]
	in.held, in.last = 0, nil
}

func (in *invocation) runOf(e *entry) flake.Run {
	pkg := cmp.Or(e.pkg, in.pkg)
	if pkg == "command-line-arguments" {
		pkg = ""
	}
	run := flake.Run{Test: newTest(pkg, e.name), Outcome: e.outcome, Seconds: e.seconds, Seed: in.seed}
	run.Test.ID = qualify(pkg, e.name)
	switch {
	case e.outcome == flake.NotRun:
		run.Reason = flake.Unfinished
	case e.outcome == flake.Skipped:
		text := strings.TrimSpace(e.output.String())
		_, run.Reason, _ = strings.Cut(text[strings.LastIndexByte(text, '\n')+1:], ": ")
	case e.outcome == flake.Passed && in.cached:
		run.Outcome, run.Reason = flake.NotRun, "go test showed a cached result; use -count=1"
	case e.outcome == flake.Passed && in.noTests:
		run.Outcome, run.Reason = flake.NotRun, "none of its subtests matched the filter"
	}
	return run
}
