package templates

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// workflowSetup is a step of the usual set-up, and the runners that need it.
type workflowSetup struct {
	kit.Setup
	runners []string
}

func workflowSetups() (setups []workflowSetup) {
	for r := range runner.All() {
		for _, setup := range r.Setup {
			i := slices.IndexFunc(setups, func(s workflowSetup) bool {
				return s.Action == setup.Action && s.Script == setup.Script
			})
			if i < 0 {
				i, setups = len(setups), append(setups, workflowSetup{Setup: setup})
			}
			setups[i].runners = append(setups[i].runners, r.Name)
		}
	}
	return setups
}

func (s workflowSetup) actionStep() yaml.MapSlice {
	step, with := yaml.MapSlice{{Key: "uses", Value: s.Action}}, yaml.MapSlice{}
	for pair := range slices.Chunk(s.With, 2) {
		with = append(with, yaml.MapItem{Key: pair[0], Value: pair[1]})
	}
	if len(with) > 0 {
		step = append(step, yaml.MapItem{Key: "with", Value: with})
	}
	return step
}

// workflowSteps guesses the set-up of a repository whose own test job is not at hand.
func workflowSteps(uses []runner.Use) (steps []yaml.MapSlice) {
	for _, setup := range workflowSetups() {
		var dirs []string
		for _, use := range uses {
			dir := cmp.Or(use.Dir, ".")
			if slices.Contains(setup.runners, use.Runner) && !slices.Contains(dirs, dir) && !strings.Contains(dir, "${{") {
				dirs = append(dirs, dir)
			}
		}
		if len(dirs) > 0 && setup.Action != "" {
			steps = append(steps, setup.actionStep())
		}
		for _, dir := range dirs {
			step := yaml.MapSlice{{Key: "run", Value: setup.Script}, {Key: "shell", Value: "bash"}}
			if dir != "." {
				step = append(step, yaml.MapItem{Key: "working-directory", Value: dir})
			}
			if setup.Script != "" {
				steps = append(steps, step)
			}
		}
	}
	return steps
}
