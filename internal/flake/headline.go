package flake

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/internal/list"
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// location is "file.go:12: ", "file.cc(12): error: " or Rust's "thread 'x' panicked at file.rs:1:2:".
	location = lazy(`^(?:(?:thread '.*' (?:\(\d+\) )?panicked at |Test\S+: )?(?:\S+\.\w{1,4}|unknown file)` +
		`(?::\d+$|(?::\d+(?::\d+)?|\(\d+\))?:(?: Failure$| FAILED:| error:|\s|$))` +
		`|Error:\s{2,}|\[FAILED\] |Failure/Error: )`)
	// heading is an issue form's heading or empty answer, a banner such as "--- Captured log ---", or gotestsum's totals.
	heading = lazy(`^(?:#{2,6} |_No response_$|[-=_]{3,} .* [-=_]{3,}$|DONE (?:\d+ runs?, )?\d+ tests?\b)`)
	// exception starts a line such as "java.io.IOException: closed" or "** (RuntimeError) no".
	exception = lazy(`^(?:\*\* \(|Uncaught )?[\w.$:\\]*` +
		`(?:Error|Exception|Failure|Timeout|Expired|Interrupt|Errno::\w+)(?: \[\w+\])?(?::|\)| :|$)`)
)

func withoutLocation(line string) string {
	return strings.TrimSpace(line[len(location().FindString(line)):])
}

// messageLines returns what an output says, without its stack frames, quoted
// source and rules, whose words say nothing about this failure.
func messageLines(output string) []string {
	var lines, marked []string
	afterFile := false
	for raw := range strings.Lines(output) {
		line := cut(strings.TrimSpace(raw), maxLineBytes)
		source := afterFile && !exception().MatchString(line)
		afterFile = strings.HasPrefix(line, `File "`)
		switch {
		case strings.HasPrefix(line, "E  ") && strings.TrimSpace(line[1:]) != "":
			marked = append(marked, strings.TrimSpace(line[1:]))
		case !source && !isFrame(line) && !heading().MatchString(line) && strings.Trim(line, "=-_~^*.⎯─ ") != "":
			lines = append(lines, line)
		}
	}
	// pytest marks the error among pages of source.
	if marked != nil {
		return marked
	}
	return lines
}

func isFrame(line string) bool {
	if hasPrefix(line, "at ", `File "`, "@ ", "# ./", "# /", "goroutine ", "created by ", "❯ ", "from /", "Error Trace:",
		"[FAILED] in [", "[PANICKED] in [", "In [", "=== ", "--- FAIL", "note: run with", "Stack:", "Message:",
		"Error Message:", "Stack Trace:", "stacktrace:") {
		return true
	}
	// A numbered line of source, as in "> 12 | expect(x)".
	rest := strings.TrimLeft(line, "> 0123456789")
	rustFrame := len(rest) < len(line) && strings.HasPrefix(rest, ": ") && strings.Contains(rest, "::")
	return rustFrame || strings.HasPrefix(rest, "|") || strings.Contains(line, ".go:") && strings.Contains(line, " +0x")
}

// headline returns the index of the line that best states the failure.
func headline(lines []string) int {
	// Python prints the error after its traceback, and the last of a chain is the one raised.
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "Traceback (most recent") && i+1 < len(lines) {
			return i + 1 + max(0, slices.IndexFunc(lines[i+1:], exception().MatchString))
		}
	}
	// GoogleTest's reports open with a bare location.
	if len(lines) > 1 && isDigit(lines[0][len(lines[0])-1]) && !strings.Contains(lines[0], " ") &&
		withoutLocation(lines[0]) == "" {
		return 0
	}
	best, bestRank := 0, 0
	for i, line := range lines {
		// Of lines that only say where they were logged, the last is nearest to the failure.
		if r := rank(line); r > bestRank || r == rankLocated && bestRank == rankLocated {
			best, bestRank = i, r
		}
		if bestRank == rankMarked {
			break
		}
	}
	return best
}

// How surely a line states a failure.
const (
	rankLocated = iota + 1
	rankWorded
	rankLocatedAndWorded
	rankMarked
)

func rank(line string) int {
	marked := hasSuffix(line, ": Failure", ": FAILED:") || strings.Contains(line, " panicked at ") ||
		hasPrefix(line, "panic: ", "fatal error: ", "[FAILED] ", "[PANICKED] ", "[TIMEDOUT] ", "thrown: ",
			"Failed asserting", "assert ", "Assert.")
	if marked || list.AnyIn(line, "Err", "Exception", "Failure", "Timeout") && exception().MatchString(line) {
		return rankMarked
	}
	if strings.HasPrefix(line, "Failure/Error:") {
		return rankLocated // RSpec quotes the source first, and the reason after it.
	}
	lower := strings.ToLower(line)
	worded := list.AnyIn(lower, "expect", "want", "got ", "got:", "fail", "error", "assert", "mismatch", "should",
		"timed out", "timeout", "not ", "unable")
	located := strings.Contains(line, ".go:") && location().MatchString(line)
	switch {
	case worded && located:
		return rankLocatedAndWorded
	case worded:
		return rankWorded
	case located:
		return rankLocated
	}
	return 0
}
