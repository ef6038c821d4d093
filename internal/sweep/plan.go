// Package sweep runs a test many times inside a checkout. The server uses only
// its Plan and Report: it never runs a repository's code.
package sweep

import (
	"encoding/json"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
)

// Format is the version of Plan and Report.
const Format = 1

// The names that the bot and the sweep workflow agree on. The workflow's
// run-name holds the Plan's ID, so a dispatch whose reply was lost can be found.
const (
	// InputID, InputPlan, InputRunner and InputRef are the workflow's inputs:
	// Plan.ID, the Plan as JSON, the runs-on label, and the commit to check out.
	InputID     = "id"
	InputPlan   = "plan"
	InputRunner = "runs_on"
	InputRef    = "ref"
	// ArtifactName is the artifact that holds the Report as ReportFile.
	ArtifactName = "flaketender-sweep"
	ReportFile   = "flaketender-sweep.json"
)

// Plan is the sweep that the bot wants on one platform.
type Plan struct {
	Format   int            `json:"format"`
	ID       string         `json:"id"`
	Platform flake.Platform `json:"platform,omitempty"`
	// Legs holds the matrix values of the CI job that failed, under its workflow's file and its key there.
	// Minutes is the most that this job may take. Only the workflow reads them.
	Legs    map[string]json.RawMessage `json:"legs,omitempty"`
	Minutes int                        `json:"minutes,omitempty"`
	Tasks   []Task                     `json:"tasks"`
}

// Task is the work for one test of one issue.
type Task struct {
	Issue int        `json:"issue"`
	Test  flake.Test `json:"test"`
	// Runs is the most trials to make, replays and experiments included.
	Runs int `json:"runs"`
	// Seconds is the most time to spend; 0 sets no limit.
	Seconds int `json:"seconds"`
	// Replay holds the known failing seeds, which go first.
	Replay []flake.Seed `json:"replay,omitempty"`
	// SeedBy is what sets fresh seeds, if a log showed it.
	SeedBy string `json:"seed_by,omitempty"`
	// Seeded says that the test has failed under a seed, so fresh trials get one
	// even where no file shows that the project shuffles.
	Seeded bool `json:"seeded,omitempty"`
	// Scope is where to run. If empty, the sweep looks for the failure: alone, then wider.
	Scope flake.Scope `json:"scope,omitempty"`
	// Narrow repeats a Result's: with Scope suite, the test's own file is enough.
	Narrow bool `json:"narrow,omitempty"`
	// FailedOn is a default-branch commit that failed, to look on if the checkout shows no failure.
	FailedOn string `json:"failed_on,omitempty"`
	// Diagnose asks for the experiments behind a flake.Finding once a failure is seen.
	Diagnose bool `json:"diagnose,omitempty"`
	// Prove is a seed to try first as the good one.
	Prove flake.Seed `json:"prove,omitzero"`
	// Bisect asks for polluters, or with Good for the first bad commit after it
	// too, in place of trials. Runs may then be 0, for as many as it takes.
	Bisect bool   `json:"bisect,omitempty"`
	Good   string `json:"good,omitempty"`
	// Under is the recipe of every trial. With no Scope, they run alone unless it shuffles.
	Under recipe.Recipe `json:"under,omitempty"`
	// FailFast starts no trial after one has failed.
	FailFast bool `json:"fail_fast,omitempty"`
	// Reproduce asks for a search of the recipes, in place of trials. With Diagnose, trials follow it if the failure
	// needs no more than a seed or an order.
	Reproduce bool `json:"reproduce,omitempty"`
	// Before asks for a contrast of that commit with After, or else with the checkout, in place of trials.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// BeforeAt stands in where there is no Before: the commit that the checkout's branch had then.
	BeforeAt time.Time `json:"before_at,omitzero"`
	// Failures is how many of the old code are enough, if fewer than a contrast would go on to.
	Failures int `json:"failures,omitempty"`
	// Like holds the reported failures, to one of which a provoked one must be alike.
	Like []flake.Failure `json:"like,omitempty"`
	// Kinds holds the kinds of failure that a report suggests besides, which a search tries first.
	Kinds []flake.Kind `json:"kinds,omitempty"`
}

// sweeps is true of a task whose answer is its trials.
func (t Task) sweeps() bool { return !t.Bisect && !t.Reproduce && !t.Contrasts() }

// Contrasts is true of a task whose answer is a contrast.
func (t Task) Contrasts() bool { return t.Before != "" || !t.BeforeAt.IsZero() }
