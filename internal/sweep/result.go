package sweep

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
)

// Report is the answer to a Plan.
type Report struct {
	Format   int            `json:"format"`
	Plan     string         `json:"plan"`
	Commit   string         `json:"commit"`
	Platform flake.Platform `json:"platform"`
	Results  []Result       `json:"results"`
}

// Result is what a sweep saw of one test.
type Result struct {
	Issue        int         `json:"issue,omitempty"`
	Test         flake.Test  `json:"test"`
	Runs         int         `json:"runs"`
	Passed       int         `json:"passed"`
	Failed       int         `json:"failed"`
	NotRun       int         `json:"not_run"`
	FailingSeeds []string    `json:"failing_seeds"`
	PassingSeeds []string    `json:"passing_seeds"`
	Trials       []flake.Run `json:"trials"`
	// Seconds is the time spent, builds included.
	Seconds float64 `json:"seconds"`
	flake.Finding
	// Narrow is true when the failure showed without the tests of other files.
	Narrow bool `json:"narrow,omitempty"`
	// Undone holds the files whose skips and pins were taken off, in a scratch copy.
	Undone []string `json:"undone,omitempty"`
	// Stopped says why there are fewer trials than asked for.
	Stopped string `json:"stopped,omitempty"`
	// Forked counts the trials that were forks, and Starts the start-ups that they shared.
	Forked       int           `json:"forked,omitempty"`
	Starts       int           `json:"starts,omitempty"`
	Bisection    *Bisection    `json:"bisection,omitempty"`
	Reproduction *Reproduction `json:"reproduction,omitempty"`
	Contrast     *Contrast     `json:"contrast,omitempty"`
}

// Bisection is what bisect found.
type Bisection struct {
	// Polluters holds the ids of the tests that make the victim fail; Needs, of those it cannot pass without.
	Polluters      []string `json:"polluters"`
	Needs          []string `json:"needs,omitempty"`
	FirstBadCommit string   `json:"first_bad_commit"`
	// Suspects holds the tests that were left, and LastGood and FirstKnownBad the commits, when it had to stop.
	Suspects      []string `json:"suspects,omitempty"`
	LastGood      string   `json:"last_good,omitempty"`
	FirstKnownBad string   `json:"first_known_bad,omitempty"`
	// Recipe is what its trials ran under.
	Recipe recipe.Recipe `json:"recipe,omitempty"`
	// Command is the shortest command that shows the failure.
	Command string `json:"command,omitempty"`
	// Runs counts the trials that it took. They are not evidence.
	Runs int `json:"runs"`
	// Reason says why nothing was found.
	Reason string `json:"reason,omitempty"`
}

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
	Count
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
	Before  Side          `json:"before"`
	After   Side          `json:"after"`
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
