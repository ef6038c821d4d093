package sweep

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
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
	Forked       int                 `json:"forked,omitempty"`
	Starts       int                 `json:"starts,omitempty"`
	Bisection    *Bisection          `json:"bisection,omitempty"`
	Reproduction *proof.Reproduction `json:"reproduction,omitempty"`
	Contrast     *proof.Contrast     `json:"contrast,omitempty"`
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
