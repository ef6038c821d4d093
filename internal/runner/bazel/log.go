// Package bazel wraps any runner's test in a Bazel target.
package bazel

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Name is the Wrapper of a test that Bazel starts.
const Name = "bazel"

const (
	label = `(?:@@?[\w.+~-]*)?//[\w./+-]*(?::[\w./+=,@~-]*\w)?`
	// maxTargets bounds the targets remembered from one log.
	maxTargets = 1000
)

var (
	isLabel     = kit.Lazy(`^` + label + `$`)
	banner      = kit.Lazy(`^=+ Test output for (` + label + `)(?: \(.*\))?:$`)
	totalsLine  = kit.Lazy(`^Executed \d+ out of \d+ tests?: `)
	summaryLine = kit.Lazy(`^(` + label + `) +(\(cached\) )?(PASSED|FAILED TO BUILD|FAILED|FLAKY|TIMEOUT|` +
		`NO STATUS|SKIPPED)\b`)
)

// single reports whether a label is safe in a command and names one target.
func single(target string) bool {
	return isLabel().MatchString(target) && !strings.Contains(target, "...") && !kit.HasSuffix(target, ":all", "//")
}

// logFormat reads Bazel's summary. Each run is a whole target, with no Runner.
var logFormat = kit.LogFormat{
	Literals: []string{
		"PASSED in ", "FAILED in ", "FAILED TO BUILD", "FLAKY, ", "TIMEOUT in ", "NO STATUS", " Test output for ",
		"Executed ",
	},
	FailedExit: kit.Exits(3),
	New: func(sink kit.Sink) kit.LogReader {
		return &reader{run: kit.NewInvocation(sink, Name), shown: map[string]bool{}}
	},
}

type reader struct {
	run *kit.Invocation
	// shown holds the targets whose own output is in the log, where the tests inside are named.
	shown map[string]bool
}

func (r *reader) Line(line string) bool {
	line = strings.TrimSpace(line)
	if m := kit.MatchIf(strings.HasPrefix(line, "=="), banner, line); m != nil && len(r.shown) < maxTargets {
		r.shown[m[1]] = true
		r.run.Start()
	}
	if strings.HasPrefix(line, "Executed ") && totalsLine().MatchString(line) {
		r.run.Finish(kit.Counted(1, kit.Count(line, "fail")))
		clear(r.shown)
	}
	m := kit.MatchIf(strings.Contains(line, "//"), summaryLine, line)
	if m == nil {
		return false
	}
	target := m[1]
	if m[3] == "FAILED TO BUILD" {
		r.run.Problem(target + " failed to build")
		return false
	}
	run := r.run.Add(flake.Test{ID: target, Name: target, Wrapper: Name, Target: target}, flake.Failed)
	switch m[3] {
	case "NO STATUS":
		r.run.Stop("some targets have no status", "run it with --keep_going and --test_keep_going")
		fallthrough
	case "SKIPPED":
		run.Outcome, run.Reason = flake.NotRun, "bazel did not run it"
	case "PASSED":
		if run.Outcome = flake.Passed; m[2] != "" {
			run.Outcome, run.Reason = flake.NotRun, "bazel replayed a cached result"
		}
	case "FLAKY":
		run.Outcome, run.Flaky, run.Inherited = flake.Passed, true, r.shown[target]
	case "TIMEOUT":
		run.Write("the target timed out")
	default:
		run.Inherited = r.shown[target]
	}
	return false
}

func (r *reader) Close() { r.run.Close() }
