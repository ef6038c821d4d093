package golang

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxOpenPackages is how many packages `go test -json` may interleave.
const maxOpenPackages = 1000

var goLog = kit.LogFormat{
	Literals: []string{
		"=== RUN", "=== CONT", "=== NAME", "=== FAIL: ", "=== SKIP: ", "--- FAIL: ", "--- PASS: ", "--- SKIP: ", `"Action":`,
		"-test.shuffle ", "panic: ", "fatal error: ", "SIGQUIT: ", "SIGSEGV: ", "SIGABRT: ", "WARNING: DATA RACE",
		"Error Trace:", "FAIL\t", "FAIL ", "PASS ", "SKIP ", "ok  ", "ok\t", "[FAIL] ", "[Fail] ", "[PANICKED!] ",
		"[TIMEDOUT] ", "no tests to run", "DONE ", " (cached)",
	},
	FailFast: []kit.FailFast{{
		On: kit.Lazy(`(?:\b(?:go test|gotestsum)` + kit.Args + `|GOFLAGS[=:][^\n]*?)(?:--?failfast\b|` +
			`--max-fails[= ](\d+))|-test\.failfast\b`),
		Variables: []string{"GOFLAGS"},
		Off:       kit.Lazy(`failfast=(?:false|0)`),
		Echo:      []string{"failfast", "--max-fails"},
	}},
	Owns: surelyGo, OwnFailure: ownFailure,
	New: func(sink kit.Sink) kit.LogReader {
		r := &logReader{reruns: newReruns(sink), command: kit.NewInvocation(sink, goName)}
		r.plain, r.streams = newInvocation(r.reruns, ""), map[string]*invocation{}
		return r
	},
}

// surelyGo is true of the lines that fill a verbose log: a start, a pass, and what t.Log wrote.
func surelyGo(line string) bool {
	line = trimIndent(line)
	if strings.HasPrefix(line, "=== RUN ") || strings.HasPrefix(line, "--- PASS: ") {
		return true
	}
	colon := strings.IndexByte(line, ':')
	return colon > 0 && strings.HasSuffix(line[:colon], "_test.go")
}

// logReader reads `go test` in its plain, -v and -json forms, and gotestsum.
type logReader struct {
	reruns *reruns
	// plain is the package being printed as text, and streams those open in JSON.
	plain   *invocation
	streams map[string]*invocation
	order   []*invocation
	// command stands for all the packages together, whose last line is gotestsum's DONE or the go command's FAIL.
	command *kit.Invocation
	// packages counts them. awaitsFail is true after one failed, unless it was run alone in its folder.
	packages          int
	awaitsFail, alone bool
}

func (r *logReader) Line(line string) bool {
	switch isJSON := strings.HasPrefix(line, `{"`); {
	case isJSON && r.event(line):
	case isJSON && len(r.streams) > 0 && strings.Contains(line, `"Action":`):
		r.command.Problem("an event of go test -json is not whole JSON; keep other output out of its file")
	default:
		r.text(line)
	}
	return r.plain.active || r.awaitsFail
}

func (r *logReader) Close() {
	r.plain.end(cutOff)
	r.closeStreams()
	r.reruns.held.Release()
	if r.awaitsFail && r.packages > 1 {
		r.command.Start()
	}
	r.command.Close()
}

func (r *logReader) text(line string) {
	in, trimmed := r.plain, trimIndent(line)
	switch {
	case strings.HasPrefix(trimmed, "=== ") && r.announcement(trimmed[len("=== "):]):
	case r.result(trimmed):
		in.printedAt(len(line) - len(trimmed))
	case line == "FAIL" && !in.active:
		r.packages, r.awaitsFail = 0, false
	case line == "PASS", line == "FAIL":
		in.closing = line
	case strings.HasPrefix(line, "DONE ") && doneLine().MatchString(line):
		r.done(line)
	case r.summary(trimmed):
	case strings.HasPrefix(line, "✓ ") && strings.Contains(line, " (cached)"):
		r.command.Cached(strings.Fields(line)[1]) // This is gotestsum's line for a package.
	default:
		r.alone = in.closing != "" && strings.HasPrefix(line, "exit status ")
		in.output(line)
	}
}

func trimIndent(line string) string { return strings.TrimLeft(line, " \t") }

// announcement reads what follows "=== ".
func (r *logReader) announcement(text string) bool {
	in := r.plain
	word, name, _ := strings.Cut(text, " ")
	name = trimIndent(name)
	switch word {
	case "RUN":
		if in.closing != "" {
			in.end(cutOff) // A test binary, run again.
		}
		in.start(name)
	case "CONT", "NAME":
		in.resume(name)
	case "PAUSE":
		in.resume("")
	case "FAIL:", "SKIP:":
		return r.recap(outcomeOf(word[:len(word)-1]), name)
	default:
		return false
	}
	return true
}

// result reads "--- FAIL: TestName (0.01s)", which may follow output that had no newline.
func (r *logReader) result(line string) bool {
	_, rest, found := strings.Cut(line, "--- ")
	if !found || len(rest) < len("FAIL: T") || rest[len("FAIL")] != ':' {
		return false
	}
	outcome := outcomeOf(rest[:len("FAIL")])
	name, took, _ := strings.Cut(trimIndent(rest[len("FAIL:"):]), " ")
	// Anything else before it is a test quoting the output of another.
	quoted := len(line) > len(rest)+len("--- ") && r.plain.running[name].Entry == nil && strings.Contains(line, ".go:")
	if outcome == "" || name == "" || quoted {
		return false
	}
	r.plain.finish(name, outcome, seconds(took))
	return true
}

func outcomeOf(word string) flake.Outcome {
	switch word {
	case "PASS", "pass":
		return flake.Passed
	case "FAIL", "fail":
		return flake.Failed
	case "SKIP", "skip":
		return flake.Skipped
	}
	return ""
}

// seconds reads "(0.01s)" and "(0.01 seconds)".
func seconds(text string) float64 {
	number, _, _ := strings.Cut(strings.TrimPrefix(text, "("), "s")
	if number == "0.00" || !kit.StartsWithDigit(number) {
		return 0
	}
	return kit.Seconds(strings.TrimSpace(number))
}

var (
	packageLine = kit.Lazy(`^(ok|FAIL)\s+(\S+)\s+(\d+\.\d+s|\(cached\)|\[(?:build|setup) failed\])(?:\s|$)`)
	// These are gotestsum's: a line per test, the recap at its end, and its totals.
	testLine  = kit.Lazy(`^(PASS|FAIL|SKIP) (\S*?)\.((?:Test|Example|Fuzz)\S*) (?:\(re-run \d+\) )?(\(\d+\.\d+s\))$`)
	recapLine = kit.Lazy(`^(\S+) (\S*) ?(?:\(re-run \d+\) )?(\(\S+\))$`)
	doneLine  = kit.Lazy(`^DONE (?:\d+ runs?, )?\d+ tests?\b.* in [\d.]+m?s$`)
)

// summary reads a line that gives the package of what came before it.
func (r *logReader) summary(line string) bool {
	if !strings.HasPrefix(line, "ok") && (len(line) < len("FAIL") || outcomeOf(line[:len("FAIL")]) == "") {
		return false
	}
	if m := testLine().FindStringSubmatch(line); m != nil {
		r.command.Start()
		r.plain.place(m[2], m[3], outcomeOf(m[1]), seconds(m[4]))
		return true
	}
	m := packageLine().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	r.packages++
	r.awaitsFail, r.alone = r.awaitsFail || m[1] == "FAIL" && !r.alone, false
	r.plain.pkg = m[2]
	r.plain.note(line)
	r.plain.end(map[string]ending{"ok": passed, "FAIL": failed}[m[1]])
	return true
}

// recap reads gotestsum's closing list, which repeats the failures and skips if its format showed them.
func (r *logReader) recap(outcome flake.Outcome, text string) bool {
	m := recapLine().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	in := r.plain
	if !in.recapping {
		in.end(cutOff)
	}
	pkg, name := strings.Trim(m[1], "."), m[2]
	in.recapping, in.active, in.last = true, true, nil
	r.command.Start()
	switch {
	case name == "" && outcome == flake.Failed:
		in.Problem(cmp.Or(pkg, "a Go package") + " failed outside its tests")
	case m[3] == "(unknown)":
		in.Stop(endedProcess, kit.SkipInstead)
	}
	if name != "" && !r.reruns.saw(name) {
		in.finish(name, outcome, seconds(m[3])).Test.Package = pkg
	}
	return true
}

// done reads gotestsum's totals. An error is a line on the go command's standard error, such as the compiler's.
func (r *logReader) done(line string) {
	r.plain.end(cutOff)
	if kit.Count(line, "error") > 0 {
		r.command.Problem("gotestsum counts errors outside its tests")
	}
	r.command.Finish(kit.Totals{})
	r.packages, r.awaitsFail = 0, false
}

// event is a line of `go test -json`.
type event struct {
	Action, Package, Test, Output string
	Elapsed                       float64
}

func (r *logReader) event(line string) bool {
	var e event
	if json.Unmarshal([]byte(line), &e) != nil || e.Action == "" {
		return false
	}
	if strings.HasPrefix(e.Action, "build-") {
		return true // The package's own events say that it did not build.
	}
	in := r.stream(e.Package)
	switch outcome := outcomeOf(e.Action); {
	case e.Action == "run":
		in.start(e.Test)
	case e.Action == "output":
		in.streamed(e.Test, e.Output)
	case outcome == "":
	case e.Test != "":
		in.finish(e.Test, outcome, max(0, e.Elapsed))
	case outcome == flake.Failed:
		in.end(failed)
	default:
		in.end(passed)
	}
	return true
}

func (r *logReader) stream(pkg string) *invocation {
	in := r.streams[pkg]
	if in == nil {
		if len(r.streams) == maxOpenPackages {
			r.dropEnded()
		}
		in = newInvocation(r.reruns, pkg)
		r.streams[pkg], r.order = in, append(r.order, in)
	}
	in.pkg, in.active = pkg, true
	return in
}

// dropEnded makes room for more packages.
func (r *logReader) dropEnded() {
	open := r.order[:0]
	clear(r.streams)
	for _, in := range r.order {
		if in.active {
			r.streams[in.pkg], open = in, append(open, in)
		}
	}
	if r.order = open; len(open) == maxOpenPackages {
		r.closeStreams()
	}
}

func (r *logReader) closeStreams() {
	for _, in := range r.order {
		if in.active {
			in.closing = ""
			in.Start()
			in.end(cutOff)
		}
	}
	clear(r.streams)
	r.order = nil
}
