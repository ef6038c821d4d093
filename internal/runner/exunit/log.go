package exunit

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const millisecondsPerSecond = 1000

var (
	seedLine   = kit.Lazy(`^(?:Randomized with seed|Running ExUnit with seed:) (\d{1,64})(?:,|$)`)
	totalsLine = kit.Lazy(`^(?:\d+ (?:doctests?|propert(?:y|ies)|features?|tests?), )+\d+ failures?` +
		`(?:, \d+ (?:excluded|invalid|skipped))*(?: \(\d+ excluded\))?$`)
	failureLine = kit.Lazy(`^[.*]*\s*\d+\) (` + kinds + ` .+) \((` + module + `)\)$`)
	setupLine   = kit.Lazy(`^\d+\) ` + module + `: failure on setup_all`)
	moduleLine  = kit.Lazy(`^(` + module + `) \[(\S+\.exs)\]$`)
	traceLine   = kit.Lazy(`^.*\* (` + kinds + ` .+) \((?:([\d.]+)ms|(skipped|excluded))\)(?: \[L#(\d+)\])?$`)
)

var logFormat = kit.LogFormat{
	Literals: []string{
		"Randomized with seed", "Running ExUnit", ") test ", ") doctest ", ") property ", ") feature ", ".exs]", "[L#",
		" failure", "== Compilation error", "no test was executed", "There are no tests to run", "borting test suite",
	},
	FailedExit: kit.Exits(2),
	New:        func(sink kit.Sink) kit.LogReader { return &reader{run: kit.NewInvocation(sink, name)} },
}

// reader reads ExUnit's console output. The seed comes last until Elixir 1.16, and first since.
type reader struct {
	run *kit.Invocation
	state
}

type state struct {
	// totals waits for the seed, which may follow it.
	totals *kit.Totals
	// module and file head the tests that --trace lists.
	module, file string
	failure      *kit.Entry
	text         flake.Excerpt
}

func (r *reader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	switch {
	case r.bounds(line), r.title(line), r.trace(line):
	case strings.HasPrefix(line, "== Compilation error"), strings.HasSuffix(line, "no test was executed"),
		line == "There are no tests to run", strings.Contains(line, "setup_all") && setupLine().MatchString(line):
		r.endFailure()
		r.run.Problem("mix test: " + line)
	case strings.HasSuffix(line, "--max-failures reached, aborting test suite"):
		r.endFailure()
		r.run.Stop("it reached its limit on failures", "run it without --max-failures")
	case strings.HasPrefix(line, "Aborting test suite"):
		r.run.Problem("mix test was interrupted")
	case r.failure == nil:
	case strings.HasPrefix(line, "Finished in "), line != "" && strings.Trim(line, ".*") == "" && raw == line:
		r.endFailure()
	case !r.failure.Listed && placed().MatchString(line):
		place, _ := parse(line)
		r.failure.Test.File, r.failure.Test.Line, r.failure.Listed = place.File, place.Line, true
	default:
		r.text.Add(raw)
	}
	return r.failure != nil || r.module != ""
}

func (r *reader) bounds(line string) bool {
	if strings.Contains(line, " seed") {
		m := seedLine().FindStringSubmatch(line)
		switch {
		case m == nil:
			return false
		case strings.HasPrefix(line, "Running"):
			r.Close()
			r.run.Seed.Value = m[1]
		case r.totals != nil || len(r.run.Entries()) > 0: // RSpec and Jasmine print this line too.
			r.run.Seed.Value = m[1]
			r.Close()
		}
		return true
	}
	if !strings.Contains(line, " failure") || !totalsLine().MatchString(line) {
		return false
	}
	r.startAfresh()
	r.endFailure()
	r.module = ""
	r.run.Size = kit.Count(line, "test", "doctest", "propert", "feature")
	if !strings.HasSuffix(line, ")") {
		r.run.Size -= kit.Count(line, "excluded")
	}
	r.totals = new(kit.Counted(r.run.Size-kit.Count(line, "skipped"), kit.Count(line, "failure", "invalid")))
	return true
}

// startAfresh ends an invocation whose totals no seed followed.
func (r *reader) startAfresh() {
	if r.totals != nil {
		r.Close()
	}
}

func (r *reader) title(line string) bool {
	m := kit.MatchIf(strings.HasSuffix(line, ")"), failureLine, line)
	if m == nil {
		return false
	}
	r.startAfresh()
	r.endFailure()
	t := named(m[1], m[2])
	// --trace lists a failed test like a passed one, just before its failure.
	r.failure = r.run.FindOrAdd(t, flake.Failed, func(e *kit.Entry) bool {
		return e.Outcome == flake.Passed && (e.Test.Package == t.Package || e.Test.Package == "")
	})
	r.failure.Outcome, r.failure.Test.Package = flake.Failed, t.Package
	return true
}

func (r *reader) trace(line string) bool {
	if m := kit.MatchIf(strings.HasSuffix(line, ".exs]"), moduleLine, line); m != nil {
		r.startAfresh()
		r.endFailure()
		r.module, r.file = m[1], kit.GuessPath(m[2])
		return true
	}
	if !strings.HasPrefix(line, "* ") {
		return false
	}
	m := traceLine().FindStringSubmatch(line)
	if m == nil {
		return strings.Contains(line, "[L#")
	}
	r.endFailure()
	t := named(m[1], r.module)
	t.File, t.Line = r.file, kit.Number(m[4])
	switch m[3] {
	case "":
		r.run.Add(t, flake.Passed).Seconds = kit.Seconds(m[2]) / millisecondsPerSecond
	case "skipped":
		r.run.Add(t, flake.Skipped)
	}
	return true
}

func (r *reader) endFailure() {
	r.failure.Explain(r.text.Take())
	r.failure = nil
}

func (r *reader) Close() {
	r.endFailure()
	// In a log that was cut off, the last test listed may have been about to show its failure.
	if last := kit.Last(r.run.Entries()); r.totals == nil && last != nil && last.Outcome == flake.Passed {
		last.Outcome = ""
	}
	r.run.End(r.totals)
	r.state = state{}
}
