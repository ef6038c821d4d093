package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/runner"
)

// workflowSetup is the usual set-up of a family of runners: an action for its tools, and a script for a project's dependencies.
type workflowSetup struct {
	runners []string
	action  string
	with    yaml.MapSlice
	script  string
}

func workflowSetups() []workflowSetup {
	with := func(pairs ...string) (m yaml.MapSlice) {
		for pair := range slices.Chunk(pairs, 2) {
			m = append(m, yaml.MapItem{Key: pair[0], Value: pair[1]})
		}
		return m
	}
	return []workflowSetup{
		{runners: []string{"go", "ginkgo"}, action: "actions/setup-go@v6", with: with("go-version", "stable"), script: "go mod download"},
		{runners: []string{"pytest", "unittest", "nose"}, action: "actions/setup-python@v6", with: with("python-version", "3.x"), script: `if [ -f uv.lock ]; then pip install uv && uv sync; exit; fi
if [ -f poetry.lock ]; then pip install poetry && poetry install; exit; fi
for file in requirements*.txt; do if [ -f "$file" ]; then pip install -r "$file"; fi; done
if [ -f setup.py ] || grep -qs '^\[project\]' pyproject.toml; then pip install -e '.[test,dev]'; fi
pip install pytest
`},
		{runners: []string{"jest", "vitest", "mocha", "jasmine", "playwright"}, action: "actions/setup-node@v6", with: with("node-version", "lts/*"), script: `if [ -f pnpm-lock.yaml ]; then npm install -g pnpm && pnpm install
elif [ -f yarn.lock ]; then npm install -g --force corepack && corepack yarn install
elif [ -f package-lock.json ]; then npm ci
else npm install
fi
`},
		{runners: []string{"playwright"}, script: "npx playwright install --with-deps"},
		{runners: []string{"gradle", "maven", "junit"}, action: "actions/setup-java@v5", with: with("distribution", "temurin", "java-version", "21")},
		{runners: []string{"dotnet"}, action: "actions/setup-dotnet@v5", with: with("dotnet-version", "10.x")},
		{runners: []string{"rspec", "minitest"}, action: "ruby/setup-ruby@v1", with: with("ruby-version", "ruby"), script: "if [ -f Gemfile ]; then bundle install; fi"},
		{runners: []string{"exunit"}, action: "erlef/setup-beam@v1", with: with("otp-version", "27", "elixir-version", "1.18"), script: "mix deps.get"},
		{runners: []string{"phpunit"}, action: "shivammathur/setup-php@v2", script: "if [ -f composer.json ]; then composer install; fi"},
		{runners: []string{"cargo"}, script: "cargo test --no-run"},
		{runners: []string{"gtest", "ctest", "catch2"}, script: "if [ -f CMakeLists.txt ]; then cmake -B build && cmake --build build --parallel; fi"},
	}
}

// workflowSteps guesses the set-up of a repository whose own test job is not at hand.
func workflowSteps(uses []runner.Use) (steps []yaml.MapSlice) {
	for _, setup := range workflowSetups() {
		var dirs []string
		for _, use := range uses {
			if dir := cmp.Or(use.Dir, "."); slices.Contains(setup.runners, use.Runner) && !slices.Contains(dirs, dir) && !strings.Contains(dir, "${{") {
				dirs = append(dirs, dir)
			}
		}
		if len(dirs) > 0 && setup.action != "" {
			step := yaml.MapSlice{{Key: "uses", Value: setup.action}}
			if setup.with != nil {
				step = append(step, yaml.MapItem{Key: "with", Value: setup.with})
			}
			steps = append(steps, step)
		}
		for _, dir := range dirs {
			step := yaml.MapSlice{{Key: "run", Value: setup.script}, {Key: "shell", Value: "bash"}}
			if dir != "." {
				step = append(step, yaml.MapItem{Key: "working-directory", Value: dir})
			}
			if setup.script != "" {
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
		uses = []runner.Use{{Runner: "pytest", Dir: "tests"}}
	}
	for _, use := range uses {
		fmt.Fprintf(&text, "#   - path: %q\n#     runner: %s\n", use.Dir, use.Runner)
	}
	text.WriteString("#     seed_variable: TEST_SEED\n")
	return text.String()
}
