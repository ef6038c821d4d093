package sweep

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

// The limits of a Plan.
const (
	maxPlanBytes = 1 << 20
	MaxTasks     = 200
	maxRuns      = 100_000
	maxSeconds   = 7 * 24 * 60 * 60
)

// revision admits a hash, a branch, a tag or HEAD~3, and nothing that git would take for an option.
var revision = kit.Lazy(`^(?:[\w@][\w./~^@{}+-]{0,199})?$`)

// ReadPlan reads and validates a Plan.
func ReadPlan(r io.Reader) (Plan, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxPlanBytes+1))
	if err != nil {
		return Plan{}, err
	}
	if len(data) > maxPlanBytes {
		return Plan{}, fmt.Errorf("the plan is over %d bytes; split it", maxPlanBytes)
	}
	var plan Plan
	if err := json.Unmarshal([]byte(textfile.Decode(data)), &plan); err != nil {
		return Plan{}, fmt.Errorf("the plan is not the JSON that the server sends (%w); pass it on unchanged", err)
	}
	return plan, plan.validate()
}

// validate checks what concerns the whole plan. A fault in one task stops only that task.
func (p Plan) validate() error {
	switch {
	case p.Format > Format:
		return fmt.Errorf("the plan has format %d and this flaketender reads %d; upgrade it", p.Format, Format)
	case p.Format != Format:
		return errors.New(`the plan has no "format"; pass on what the server sent`)
	case len(p.Tasks) > MaxTasks:
		return fmt.Errorf("the plan has %d tasks; the most is %d", len(p.Tasks), MaxTasks)
	}
	return nil
}

// Validate checks a task's numbers, seeds and revisions.
func (t Task) Validate() error {
	switch {
	case t.Test.Name == "":
		return errors.New("no test is named")
	case t.Runs < 0 || t.Runs == 0 && t.sweeps() || t.Runs > maxRuns:
		return fmt.Errorf("runs is %d; give 1 to %d", t.Runs, maxRuns)
	case t.Seconds < 0 || t.Seconds > maxSeconds:
		return fmt.Errorf("the budget is %d seconds; give at most a week", t.Seconds)
	case !slices.Contains([]flake.Scope{"", flake.Alone, flake.Suite}, t.Scope):
		return fmt.Errorf("there is no scope %q; use alone or suite", t.Scope)
	}
	return cmp.Or(t.validateKind(), t.validateWords())
}

// validateKind checks that a task asks for one thing.
func (t Task) validateKind() error {
	verifies := t.Contrasts()
	switch {
	case t.Reproduce && (verifies || t.Bisect), verifies && (t.Bisect || t.Diagnose):
		return errors.New("reproduce and before each take a task of their own; split this one")
	case t.After != "" && !verifies:
		return errors.New("there is nothing to contrast with; give the commit before the change")
	case t.Under != "" && (t.Diagnose || t.Reproduce):
		return errors.New("a recipe cannot be given to diagnose or reproduce; leave it out")
	}
	_, err := recipe.Parse(string(t.Under))
	return err
}

// validateWords checks what will stand in a command.
func (t Task) validateWords() error {
	for _, rev := range []string{t.FailedOn, t.Good, t.Before, t.After} {
		if !revision().MatchString(rev) {
			return fmt.Errorf("%q is not a revision; give a commit, branch or tag", rev)
		}
	}
	for _, seed := range t.Replay {
		if seed.Value == "" {
			return errors.New("a seed is empty; give a decimal or hex number")
		}
	}
	for _, seed := range append([]flake.Seed{t.Prove, {By: t.SeedBy}}, t.Replay...) {
		if err := runner.CheckSeed(seed); err != nil {
			return err
		}
	}
	return nil
}
