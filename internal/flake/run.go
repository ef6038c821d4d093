package flake

import "time"

// Outcome is how a run ended.
type Outcome string

// The outcomes. What one shows of a test is its Verdict.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
	NotRun  Outcome = "not_run"
)

// Unfinished is the Reason of a test that started and has no result. A log may
// just be cut off there, but whoever saw the process die knows that it failed.
const Unfinished = "it started and never finished"

// Scope is what ran along with a test.
type Scope string

// The scopes. The empty Scope is unknown.
const (
	Alone Scope = "alone"
	Suite Scope = "suite"
)

// Source is where a run came from.
type Source string

// The sources.
const (
	FromActions Source = "actions"
	FromUpload  Source = "upload"
	FromSweep   Source = "sweep"
	FromFile    Source = "file"
)

// Run is one execution of one test.
type Run struct {
	Test     Test     `json:"test"`
	Outcome  Outcome  `json:"outcome"`
	Commit   string   `json:"commit"`
	Platform Platform `json:"platform"`
	Seed
	Scope   Scope     `json:"scope"`
	Source  Source    `json:"source"`
	Time    time.Time `json:"time"`
	Seconds float64   `json:"seconds"`
	// Failure is set when the run failed, and when it passed only on a retry.
	Failure *Failure `json:"failure,omitempty"`
	// Flaky marks a pass that came after a failed attempt in the same report.
	Flaky bool `json:"flaky,omitempty"`
	// Inherited marks a failure that only repeats that of a test inside this one,
	// which is reported too: a Go parent, Ginkgo's Go test, a CTest entry.
	Inherited bool `json:"inherited,omitempty"`
	// Printed is what a failed test that may have subtests wrote itself. Only the gate reads it.
	Printed string `json:"-"`
	// Reason says why the test was skipped or did not run.
	Reason string `json:"reason,omitempty"`
	// Replay marks a run whose seed was chosen, not drawn: it says nothing about the rate.
	Replay bool `json:"replay,omitempty"`
	// Recipe is what provoked the run. Such a run says nothing about the everyday rate.
	Recipe string `json:"recipe,omitempty"`
	// Pinned marks a run made under a pin that could not be undone.
	Pinned bool `json:"pinned,omitempty"`
}
