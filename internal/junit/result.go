package junit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/redact"
)

// Result is one case, with its retries folded in.
type Result struct {
	Case
	Outcome flake.Outcome
	// Flaky marks a case that ended without failing, after a failed attempt.
	Flaky   bool
	Seconds float64
	// Failure is the text of the failed attempt, and Output what the test printed.
	Failure, Output string
	// Reason says why it was skipped or did not run.
	Reason string
}

func (r Result) failedOnce() bool { return flake.Run{Outcome: r.Outcome, Flaky: r.Flaky}.Failed() }

func (r Result) clean() bool { return flake.Run{Outcome: r.Outcome, Flaky: r.Flaky}.Passed() }

// testCase is a <testcase> being read.
type testCase struct {
	Case
	dialect *Dialect
	known   []*Dialect
	depth   int
	// size is about how many bytes its names and properties take.
	size         int
	time, status string
	// failures counts the children that tell of a failure, and retries those of them that are other attempts.
	failures, retries int
	// These say which children it has.
	failed, reran, retried, skipped bool
	// crashed is true when its failure shows that the process died.
	crashed         bool
	message, reason string
	failure, output flake.Excerpt
}

// newCase starts a case, which may be inside an outer one.
func (r *report) newCase(attrs attributes) *testCase {
	const perProperty = 64
	s := r.suite()
	c := &testCase{Case: s.Case, dialect: s.dialect, known: r.known, depth: len(r.open), time: attrs.get("time")}
	c.Name, c.ClassName = attrs.get("name"), cmp.Or(attrs.get("classname"), attrs.get("class"))
	c.File = cmp.Or(attrs.get("file"), s.File)
	if outer := r.current(); outer != nil {
		c.ClassName = cmp.Or(c.ClassName, outer.ClassName)
	}
	c.Line = max(attrs.number("line"), attrs.number("lineno"))
	c.Properties = attrs.addTo(s.Properties)
	c.size = attrs.size() + perProperty*len(c.Properties)
	c.status = worse(strings.ToLower(attrs.get("status")), strings.ToLower(attrs.get("result")))
	return c
}

func (c *testCase) child(name string, attrs attributes) {
	switch name {
	case "failure", "error":
		c.failed = true
	case "rerunfailure", "rerunerror":
		c.reran = true
		c.retries++
	case "flakyfailure", "flakyerror":
		c.retried = true
		c.retries++
	case "skipped":
		c.skipped, c.reason = true, ends(attrs.get("message"))
		return
	default:
		return
	}
	c.failures++
	c.message = cmp.Or(c.message, ends(attrs.get("message")), attrs.get("type"))
}

// ends copies no more of a long text than a flake.Excerpt could want, since the text may have maxToken bytes.
func ends[T string | []byte](text T) string {
	const each = 64 << 10
	if len(text) <= 2*each {
		return string(text)
	}
	return string(text[:each]) + "\n" + string(text[len(text)-each:])
}

func isOutput(part string) bool { return part == "system-out" || part == "system-err" }

func isFailure(part string) bool {
	return strings.HasSuffix(part, "failure") || strings.HasSuffix(part, "error")
}

func holdsText(part string) bool { return isOutput(part) || isFailure(part) || part == "skipped" }

func (c *testCase) text(part string, text []byte) {
	switch {
	case isOutput(part):
		c.output.Add(ends(text))
		c.retried = c.retried || c.dialect.RetrySign != "" && bytes.Contains(text, []byte(c.dialect.RetrySign))
	case part == "skipped":
		c.reason = cmp.Or(c.reason, strings.TrimSpace(ends(text)))
	case isFailure(part):
		c.failure.Add(ends(text))
		c.crashed = c.crashed || slices.ContainsFunc(c.known, func(d *Dialect) bool {
			return (c.dialect == d || c.dialect == unsigned) && d.Crashed != nil && d.Crashed(text)
		})
	}
}

func (c *testCase) result() Result {
	r := Result{Case: c.Case, Outcome: outcomeOf(c.status), Seconds: seconds(c.time)}
	switch {
	case c.failed:
		r.Outcome = flake.Failed
	case c.skipped && r.Outcome != flake.Failed:
		r.Outcome = flake.Skipped
	}
	r.Flaky = r.Outcome != flake.Failed && (c.retried || c.reran || c.status == "flaky")
	if r.Outcome == flake.Skipped || r.Outcome == flake.NotRun {
		reason, _, _ := strings.Cut(redact.Text(cmp.Or(c.reason, c.status)), "\n")
		r.Reason = strings.Clone(strings.ToValidUTF8(reason[:min(len(reason), maxQuoted)], ""))
	}
	if r.failedOnce() {
		r.Failure, r.Output = c.failureText(), c.output.String()
	}
	return r
}

// failureText adds the message where a runner puts the reason only there, and the stack in the text.
func (c *testCase) failureText() string {
	text := strings.TrimSpace(c.failure.String())
	first, _, _ := strings.Cut(c.message, "\n")
	if !strings.Contains(text, first) && (!flake.Describe(first).Generic || flake.Describe(text).Message == "") {
		return strings.TrimSpace(text + "\n" + c.message)
	}
	return text
}

// isStub is true of the blank case that is left of a test which was running when the run was stopped.
func (c *testCase) isStub(s *suite) bool {
	nameless := c.Name == "" && c.ClassName == ""
	noOutcome := c.failures == 0 && !c.skipped && c.status == ""
	return nameless && noOutcome && (s.named || s.dialect.LeavesStub)
}

// problem says why the case cannot be taken at its word, if so.
func (c *testCase) problem(r Result) string {
	switch {
	case interrupted(c.status):
		return fmt.Sprintf("the run was %s at %.*q; run the tests to their end", c.status, maxQuoted, c.Name)
	case r.Outcome == flake.NotRun:
		return fmt.Sprintf("%.*q has the unknown status %.40q, which is no pass", maxQuoted, c.Name, c.status)
	case c.reran && !c.retried && r.Outcome == flake.Passed:
		return fmt.Sprintf("%.*q is given as a pass, but has reruns that failed", maxQuoted, c.Name)
	}
	return ""
}

// outcomeOf reads a status attribute, which is all that some runners give. Only a known word is a pass.
func outcomeOf(status string) flake.Outcome {
	switch status {
	case "", "run", "pass", "passed", "ok", "success", "successful", "succeeded", "complete", "completed", "flaky":
		return flake.Passed
	case "fail", "failed", "failure", "error", "errored", "broken",
		"panicked", "timedout", "timeout", "crashed", "aborted":
		return flake.Failed
	case "skip", "skipped", "disabled", "notrun", "not_run", "notexecuted", "untested", "suppressed", "filtered",
		"excluded", "pending", "ignored", "todo", "xfail", "xfailed", "inconclusive":
		return flake.Skipped
	}
	return flake.NotRun
}

func interrupted(status string) bool {
	return status == "interrupted" || status == "cancelled" || status == "canceled"
}

// worse picks, of a case's status and result, the one that is further from a pass.
func worse(status, result string) string {
	if outcomeOf(status) == flake.Failed || outcomeOf(result) == flake.Passed && result != "flaky" {
		return status
	}
	return result
}
