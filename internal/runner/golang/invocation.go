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
	// maxRunning bounds the tests that have started and not ended.
	maxRunning = 50_000
	// maxPartial bounds a line that JSON events give in parts.
	maxPartial = 8 << 10
)

// ending is how a package's output ended.
type ending int

const (
	cutOff ending = iota
	passed
	failed
)

// invocation is one run of one package's tests. Until they are settled, its
// entries have their whole name in Name, and a Package only if gotestsum gave one.
type invocation struct {
	*kit.Invocation
	reruns *reruns
	progress
}

type runningTest struct {
	*kit.Entry
	order int
}

type progress struct {
	pkg     string
	running map[string]runningTest
	// current is the running test that output belongs to, and last the failure just printed.
	current, last *kit.Entry
	// indents holds the failures by how far their results were indented.
	indents map[int]*kit.Entry
	// ended is the name of the test whose result came last.
	ended   string
	started int
	crash   *crash
	// partial is a line that JSON events have given only part of.
	partial string
	// closing is the bare "PASS" or "FAIL" with which a test binary ends.
	closing string

	active, flat, recapping, anyFailed bool
	// noted is true once the go command has spoken of the package.
	noted, cached, noTests, broken, specs bool
}

func newInvocation(reruns *reruns, pkg string) *invocation {
	in := &invocation{Invocation: kit.NewInvocation(reruns, goName), reruns: reruns, progress: progress{pkg: pkg}}
	in.KeepPasses, in.Settle = true, in.settle
	return in
}

func (in *invocation) newEntry(name string) *kit.Entry {
	in.started++
	return in.New(flake.Test{Name: name})
}

func (in *invocation) start(name string) {
	if name == "" {
		return
	}
	in.survive(in.current)
	if len(in.running) >= maxRunning {
		in.end(cutOff)
	}
	if in.running == nil {
		in.running = map[string]runningTest{}
	}
	in.active, in.last, in.current = true, nil, in.newEntry(name)
	in.running[name] = runningTest{in.current, in.started}
}

func (in *invocation) resume(name string) {
	if name != "" && in.running[name].Entry == nil && in.started == len(in.running) {
		in.start(name) // A paste that starts in the middle.
	}
	in.current, in.last = in.running[name].Entry, nil
}

func (in *invocation) finish(name string, outcome flake.Outcome, seconds float64) *kit.Entry {
	e := in.running[name].Entry
	if e == nil {
		e = in.newEntry(name)
	}
	delete(in.running, name)
	in.survive(cmp.Or(in.current, e))
	e.Outcome, e.Seconds, in.ended = outcome, seconds, name
	in.active, in.current, in.last, in.flat = true, nil, e, false
	switch outcome {
	case flake.Passed:
		e.Clear()
		in.last = nil
	case flake.Failed:
		e.Inherited, in.specs, in.anyFailed = in.specs, false, true
	}
	in.Hold(e)
	return e
}

// place takes gotestsum's line for a test, which follows that test's own output if it failed.
func (in *invocation) place(pkg, name string, outcome flake.Outcome, seconds float64) {
	done := in.Entries()
	if n := len(done); n > 0 && done[n-1].Test.Name == name && done[n-1].Test.Package == "" {
		done[n-1].Test.Package = pkg
	} else {
		in.finish(name, outcome, seconds).Test.Package = pkg
	}
	in.last, in.closing = nil, "PASS"
}

// streamed takes the output of a JSON event. Results come as events of their own.
func (in *invocation) streamed(test, text string) {
	in.current, in.last = in.running[test].Entry, nil
	text, in.partial = in.partial+text, ""
	for line := range strings.Lines(text) {
		line, whole := strings.CutSuffix(line, "\n")
		switch trimmed := trimIndent(line); {
		case !whole && len(line) < maxPartial:
			in.partial = line
		case strings.HasPrefix(trimmed, "=== ") || strings.HasPrefix(trimmed, "--- ") && strings.HasSuffix(line, "s)"):
		case test == "" && (line == "PASS" || line == "FAIL"):
			in.closing = line
		case test == "" && packageLine().MatchString(line):
			in.note(line)
		default:
			in.output(line)
		}
	}
}

// note reads what the go command says of a package.
func (in *invocation) note(line string) {
	in.noted, in.cached = true, strings.Contains(line, "(cached)")
	if in.cached {
		in.Cached(in.pkg)
	}
	in.noTests = in.noTests || strings.Contains(line, "no tests to run")
	in.broken = strings.Contains(line, " failed]")
}

// end reports the invocation, and makes ready for the next.
func (in *invocation) end(how ending) {
	if how == cutOff && in.closing != "" {
		how = map[string]ending{"PASS": passed, "FAIL": failed}[in.closing]
	}
	if how != passed || in.crashed() && !in.noted {
		in.blame(how)
	}
	in.Part = in.pkg
	in.explainEnd(how)
	byOrder := func(a, b runningTest) int { return a.order - b.order }
	for _, test := range slices.SortedFunc(maps.Values(in.running), byOrder) {
		test.Interrupt()
		in.Hold(test.Entry)
	}
	switch {
	case how == failed:
		in.Finish(kit.Totals{Outcome: flake.Failed})
	case how == passed, in.recapping:
		in.Finish(kit.Totals{Outcome: flake.Passed})
	default:
		in.Close()
	}
	in.progress = progress{}
}

func (in *invocation) crashed() bool { return in.crash != nil && endsProcess(in.crash.first) }

func (in *invocation) explainEnd(how ending) {
	where := cmp.Or(in.pkg, "a Go package")
	// A binary that runs all of its tests says FAIL itself, before the go command does.
	died := in.closing != "FAIL" && (in.crashed() || how == failed && in.noted)
	switch {
	case in.broken:
		in.Problem(where + " did not build")
	case how == failed && !in.anyFailed:
		in.Problem(where + " failed outside its tests" + in.crash.reason())
	case died && in.anyFailed:
		in.Stop(endedProcess, kit.SkipInstead)
	}
}

// settle names the results that waited for their package, and tells a parent's failure from its subtest's.
func (in *invocation) settle(done []*kit.Entry) {
	failedInside := map[string]bool{}
	again := true
	for _, e := range done {
		again = again && (e.Test.Package != "" || in.reruns.failedBefore(in.pkg, e.Test.Name))
		for name := e.Test.Name; e.Outcome == flake.Failed && strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			failedInside[name] = true
		}
	}
	in.reruns.again = again
	outputs := map[*kit.Entry]string{}
	for i, e := range done {
		if e.Outcome == flake.Failed {
			e.Inherited = e.Inherited || failedInside[e.Test.Name]
			outputs[e], e.Printed = outputOf(done, i), e.Text()
		}
	}
	for _, e := range done {
		in.complete(e, outputs[e])
	}
}

func (in *invocation) complete(e *kit.Entry, output string) {
	name, pkg := e.Test.Name, cmp.Or(e.Test.Package, in.pkg)
	if pkg == "command-line-arguments" {
		pkg = ""
	}
	e.Test = newTest(pkg, name)
	e.Test.ID = kit.Qualify(pkg, ".", name)
	switch {
	case kit.Contains(output, "WARNING: DATA RACE", "race detected during"):
		e.Test.Target = raceBuild
	case e.Outcome == flake.Skipped:
		text := strings.TrimSpace(e.Text())
		_, e.Reason, _ = strings.Cut(text[strings.LastIndexByte(text, '\n')+1:], ": ")
	case e.Outcome == flake.Passed && in.cached:
		e.Outcome, e.Reason = flake.NotRun, "go test showed a cached result; use -count=1"
	case e.Outcome == flake.Passed && in.noTests:
		e.Outcome, e.Reason = flake.NotRun, "none of its subtests matched the filter"
	}
	e.Clear()
	e.Explain(output)
}
