package templates

import (
	"cmp"
	"fmt"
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

// StarterConfig returns a short config that changes no default, for a repository to edit.
func StarterConfig(uses []runner.Use) string {
	var text strings.Builder
	text.WriteString(`# flaketender's settings. Every key is optional; "flaketender config check" checks this file.
version: 1

# Set this to true to see on the dashboard what the bot would do, while it writes nothing.
dry_run: false

# automatic:
#   quarantine: false    # open no quarantine pull request unasked
#   file_issues: true    # file issues for flakes that CI shows

# sweep:
#   minutes_per_day: 30  # CI minutes for sweeps, for the whole repository

# Runners are found from the files. Add a rule where tests need a command or seed variable of their own.
# paths:
`)
	if len(uses) == 0 {
		uses = []runner.Use{{Runner: runner.Example, Dir: "tests"}}
	}
	for _, use := range uses {
		fmt.Fprintf(&text, "#   - path: %q\n#     runner: %s\n", use.Dir, use.Runner)
	}
	text.WriteString("#     seed_variable: TEST_SEED\n")
	return text.String()
}
