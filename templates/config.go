package templates

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/runner"
)

// StarterConfig returns a short config for a repository to edit. It changes no default but for the rules.
func StarterConfig(uses []runner.Use, rules []config.PathRule) string {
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

`)
	if len(rules) > 0 {
		return text.String() + "# How CI starts the tests. Every command and sweep keeps to this.\n" + PathRules(rules)
	}
	text.WriteString("# Runners are found from the files. " +
		"Add a rule where tests need a command, arguments or a seed variable of their own.\n# paths:\n")
	if len(uses) == 0 {
		uses = []runner.Use{{Runner: runner.Example, Dir: "tests"}}
	}
	for _, use := range uses {
		fmt.Fprintf(&text, "#   - path: %q\n#     runner: %s\n", use.Dir, use.Runner)
	}
	text.WriteString("#     seed_variable: TEST_SEED\n")
	return text.String()
}

// PathRules writes the config's key paths.
func PathRules(rules []config.PathRule) string {
	var text strings.Builder
	text.WriteString("paths:\n")
	for _, rule := range rules {
		lead := "  - "
		put := func(key, value string) {
			if value != "" {
				fmt.Fprintf(&text, "%s%s: %s\n", lead, key, yamlText(value))
				lead = "    "
			}
		}
		put("path", rule.Path)
		put("runner", rule.Runner)
		put("dir", rule.Dir)
		put("command", rule.Command)
		put("args", rule.Args)
		if len(rule.Suite) > 0 {
			text.WriteString(lead + "suite:\n")
			lead = "    "
		}
		for _, place := range rule.Suite {
			fmt.Fprintf(&text, "      - %s\n", yamlText(place))
		}
		if len(rule.Env) > 0 {
			text.WriteString(lead + "env:\n")
		}
		for _, name := range slices.Sorted(maps.Keys(rule.Env)) {
			fmt.Fprintf(&text, "      %s: %q\n", name, rule.Env[name])
		}
	}
	return text.String()
}

func yamlText(value string) string {
	if strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz0123456789 ./=_-") == "" && value != "-" {
		return value
	}
	return fmt.Sprintf("%q", value)
}
