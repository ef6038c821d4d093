package junit

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// Result is one case, with its retries folded in.
type Result struct {
	Case
	Outcome flake.Outcome
	// Flaky marks a pass after a failed attempt.
	Flaky   bool
	Seconds float64
	// Failure is the text of the failed attempt, and Output what the test printed.
	Failure, Output string
	// Reason says why it was skipped.
	Reason string
}

func (r Result) failedOnce() bool { return r.Outcome == flake.Failed || r.Flaky }

// testCase is a <testcase> being read.
type testCase struct {
	Case
	depth   int
	seconds float64
	status  string
	// These say which children it has.
	failed, reran, retried, skipped bool
	message, reason                 string
	failure, output                 flake.Excerpt
}

func newTestCase(scope Case, attrs attributes, depth int) *testCase {
	c := &testCase{Case: scope, depth: depth, seconds: seconds(attrs.get("time"))}
	c.Name, c.ClassName = attrs.get("name"), cmp.Or(attrs.get("classname"), attrs.get("class"))
	c.File = cmp.Or(attrs.get("file"), scope.File)
	c.Line = max(0, attrs.number("line"), attrs.number("lineno"))
	c.Properties = attrs.addTo(scope.Properties)
	c.status = strings.ToLower(attrs.get("status"))
	if result := strings.ToLower(attrs.get("result")); outcomeOf(result) != flake.Passed {
		c.status = result
	}
	return c
}

func (c *testCase) child(name string, attrs attributes) {
	switch name {
	case "failure", "error":
		c.failed = true
	case "rerunfailure", "rerunerror":
		c.reran = true
	case "flakyfailure", "flakyerror":
		c.retried = true
	case "skipped":
		c.skipped, c.reason = true, attrs.get("message")
		return
	default:
		return
	}
	c.message = cmp.Or(c.message, attrs.get("message"), attrs.get("type"))
}

func (c *testCase) text(child string, text []byte) {
	switch {
	case child == "system-out" || child == "system-err":
		c.output.Add(string(text))
	case child == "skipped":
		c.reason = cmp.Or(c.reason, strings.TrimSpace(string(text)))
	case strings.HasSuffix(child, "failure") || strings.HasSuffix(child, "error"):
		c.failure.Add(string(text))
	}
}

func (c *testCase) result() Result {
	r := Result{Case: c.Case, Outcome: outcomeOf(c.status), Seconds: c.seconds}
	switch {
	case c.failed:
		r.Outcome = flake.Failed
	case c.skipped && r.Outcome != flake.Failed:
		r.Outcome = flake.Skipped
	}
	r.Flaky = r.Outcome == flake.Passed && (c.retried || c.status == "flaky")
	if r.Outcome == flake.Skipped {
		reason, _, _ := strings.Cut(cmp.Or(c.reason, c.status), "\n")
		r.Reason = strings.ToValidUTF8(reason[:min(len(reason), maxQuoted)], "")
	}
	if r.failedOnce() {
		r.Failure, r.Output = strings.TrimSpace(c.failure.String()), c.output.String()
		// Some runners put the reason only in the attribute, and the stack in the text.
		if first, _, _ := strings.Cut(c.message, "\n"); !strings.Contains(r.Failure, first) &&
			(!flake.Describe(first).Generic || flake.Describe(r.Failure).Message == "") {
			r.Failure = strings.TrimSpace(r.Failure + "\n" + c.message)
		}
	}
	return r
}

// outcomeOf reads a status attribute, which is all that some runners give.
func outcomeOf(status string) flake.Outcome {
	switch status {
	case "fail", "failed", "failure", "error", "errored", "panicked", "timedout", "timeout", "crashed", "aborted":
		return flake.Failed
	case "skip", "skipped", "disabled", "notrun", "not_run", "suppressed", "pending", "ignored", "todo", "interrupted", "cancelled", "notexecuted":
		return flake.Skipped
	}
	return flake.Passed
}

// seconds reads "1.5", "1,5", "2,503.1" and "1.7e-05". Anything else, or less than nothing, is 0.
func seconds(text string) float64 {
	comma := "."
	if strings.Contains(text, ".") {
		comma = ""
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSuffix(text, "s"), ",", comma), 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}
