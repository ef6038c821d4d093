// Package proof holds what a search of the recipes and a contrast found, and the verdict on a contrast. It is pure.
package proof

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
)

// Count is how many trials ran the test, and how many of them showed the failure that was sought.
type Count struct {
	Runs   int `json:"runs"`
	Failed int `json:"failed"`
}

// Reproduction is what a search of the recipes found. With nothing found, its Count is that of all trials.
type Reproduction struct {
	Reproduced bool          `json:"reproduced"`
	Recipe     recipe.Recipe `json:"recipe"`
	Scope      flake.Scope   `json:"scope,omitempty"`
	// Narrow is true of a suite that is only the test's own file.
	Narrow bool `json:"narrow,omitempty"`
	Count
	// Seconds is the time that the trials in Count took, if they showed the failure.
	Seconds float64 `json:"seconds,omitempty"`
	// Passed counts the trials that passed, under any recipe.
	Passed int `json:"passed"`
	// Complete is true if every recipe that applies had its turn.
	Complete bool `json:"complete"`
	// Command is a shell line that shows the failure again, and exits 1 when it does.
	Command string `json:"command"`
	// Seed is one under which the test failed every time.
	Seed    flake.Seed     `json:"deciding_seed,omitzero"`
	Failure *flake.Failure `json:"failure,omitempty"`
	Hint    string         `json:"hint,omitempty"`
	// Compared is true if there was a reported failure to compare with.
	Compared bool `json:"compared"`
	// Plain is the count of the test alone, with no recipe.
	Plain Count `json:"plain"`
	// FirstFailure is how long it took to see, builds included.
	FirstFailure float64   `json:"first_failure_seconds,omitempty"`
	Tried        []Tried   `json:"tried"`
	LeftOut      []LeftOut `json:"left_out,omitempty"`
	Others       []Other   `json:"other_failures,omitempty"`
	// Reason says why there was no search, or why it ended early.
	Reason string `json:"reason,omitempty"`
}

// Tried is a recipe that was run.
type Tried struct {
	Recipe recipe.Recipe `json:"recipe"`
	Scope  flake.Scope   `json:"scope"`
	// Whole is true of a suite that is the whole project's.
	Whole bool `json:"whole,omitempty"`
	Count
}

// LeftOut is a recipe that was not run, or whose trials were worth nothing.
type LeftOut struct {
	Recipe recipe.Recipe `json:"recipe"`
	Why    string        `json:"why"`
}

// Other is a failure that is not the one sought.
type Other struct {
	Recipe  recipe.Recipe `json:"recipe"`
	Failure flake.Failure `json:"failure"`
	Times   int           `json:"times"`
}

// Verdict is what a contrast shows of a change.
type Verdict string

// The verdicts.
const (
	Fixed    Verdict = "fixed"
	Rarer    Verdict = "rarer"
	NotFixed Verdict = "not_fixed"
	Unknown  Verdict = "unknown"
)

// Contrast is what came of running the code before a change and after it, by the toss of a coin.
type Contrast struct {
	Verdict Verdict       `json:"verdict"`
	Reason  string        `json:"reason"`
	Recipe  recipe.Recipe `json:"recipe"`
	// Scope and Narrow are where its trials ran, as in a Reproduction.
	Scope  flake.Scope `json:"scope,omitempty"`
	Narrow bool        `json:"narrow,omitempty"`
	Before Side        `json:"before"`
	After  Side        `json:"after"`
	// Seconds is the time that the trials of both sides took.
	Seconds float64 `json:"seconds,omitempty"`
	// Cut is true if a trial of the new code was stopped before it ended.
	Cut bool `json:"cut,omitempty"`
	// Replayed holds the known failing seeds under which the new code passed.
	Replayed []flake.Seed `json:"replayed,omitempty"`
	// Compared is true if there was a reported failure to compare with.
	Compared bool    `json:"compared"`
	Others   []Other `json:"other_failures,omitempty"`
}

// Side is one version of the code in a contrast.
type Side struct {
	Commit string `json:"commit"`
	// Uncommitted is true of a working tree that differs from Commit.
	Uncommitted bool `json:"uncommitted,omitempty"`
	Count
	NotRun int `json:"not_run,omitempty"`
	// Failure is the first that counted.
	Failure *flake.Failure `json:"failure,omitempty"`
}
