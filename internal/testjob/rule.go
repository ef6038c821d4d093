package testjob

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

var (
	// onlyMeasure holds the launchers that change nothing for a test, and usualLaunch the words with which a runner
	// would start it anyway.
	onlyMeasure = strings.Fields("env time timeout nice sudo nyc c8 sh bash")
	usualLaunch = kit.Lazy(`^(?:npx(?: --no-install| --yes| -y)?|bunx|(?:npm|pnpm|yarn|bun|corepack \w+)` +
		`(?: exec| run| x)?(?: --)?|bundle exec|node|php|go (?:tool|run)|)$`)
	assignment = kit.Lazy(`^[A-Za-z_]\w*=`)
	// forCI matches the variables that are for CI's own records and tools.
	forCI = kit.Lazy(`(?i)^\w*(?:COVER|CODECOV|JUNIT)|` +
		`^(?:CI|PATH|TERM|GOBIN|RUST_BACKTRACE|GO111MODULE)=|^(?:GITHUB|TOX|NOX)|=-D ?warnings$`)
)

// launchWords returns what starts a run's program, less what only measures it, and the variables that are set there.
func launchWords(r run) (words, env []string) {
	measuring := false
	for i, word := range r.launcher {
		switch name := (shell.Call{Words: []string{word}}).Program(); {
		case assignment().MatchString(word):
			env = append(env, word)
		case slices.Contains(onlyMeasure, name), name == "exec" && i == 0:
			measuring = true
		case name == "coverage":
			// It runs a module or a file as Python does.
			if measuring = true; i == 0 || r.launcher[i-1] != "-m" {
				words = append(words, "python")
			} else {
				words = words[:max(0, len(words)-1)]
			}
		case word == "-m", !measuring, launcherName().MatchString(name):
			words, measuring = append(words, word), false
		}
	}
	return words, env
}

// startWords is the config's command for a run.
func startWords(r run) []string {
	words, _ := launchWords(r)
	toolchain := list.Filter(list.First(r.Words[1:], 1), kit.StartsWith("+"))
	return slices.Concat(words, r.Words[:1], toolchain, strings.Fields(r.start.Then))
}

// command is startWords, or nothing if the runner would start so by itself.
func command(r run) []string {
	launch, _ := launchWords(r)
	line, words := strings.Join(launch, " "), startWords(r)
	isDefault := line == "python -m" || line == "python3 -m"
	switch {
	case r.selfRead, r.start.Wraps && !r.start.Special, !shell.Known(strings.Join(words, " ")):
		return nil
	case r.executor != nil:
		// A script finds installed programs by name.
		if !slices.ContainsFunc(words, launchesNode) {
			return slices.Insert(words, len(launch), r.executor...)
		}
	case r.start.Special, len(words) > len(launch)+1+len(strings.Fields(r.start.Then)):
	case usualLaunch().MatchString(line), isDefault && !runner.FactsOf(r.runner).Options.Paths:
		return nil
	}
	return words
}

func launchesNode(word string) bool { return word == "node" || word == "npx" || isPackageManager(word) }

// arguments sorts what follows a run's program into the options to keep and the paths of its suite.
func arguments(p kit.Project, r run) (args, suite, unread []string) {
	options, words := runner.FactsOf(r.runner).Options, r.Words[min(1, len(r.Words)):]
	if r.selfRead {
		words = r.passed
	} else if r.start.Wraps {
		_, passed := kit.CutAtDashes(words)
		words = passed[min(1, len(passed)):]
	}
	kept, paths := options.Sort(words, func(word string) bool { return isPath(p, r.Dir, word) })
	for _, option := range kept {
		if shell.Known(option...) {
			args = append(args, option...)
		} else {
			unread = append(unread, shown(option[0]))
		}
	}
	if n := len(args); n > 0 && args[n-1] == "--" {
		args = args[:n-1]
	}
	return args, list.Map(paths, func(word string) string { return shell.Within(r.Dir, word) }), unread
}

// isPath reports whether an operand is a file, a folder or a glob of the repository.
func isPath(p kit.Project, dir, word string) bool {
	place := shell.Within(dir, word)
	if place != path.Join(dir, word) || !shell.Known(word) || word == "" {
		return false
	}
	fixed, _, isGlob := strings.Cut(place, "*")
	files, _ := p.Files(func(file string) bool {
		return file == place || strings.HasPrefix(file, place+"/") || isGlob && strings.HasPrefix(file, fixed)
	})
	return place == "." || len(files) > 0
}

// rule is the config for a run, and is false if it would say nothing.
func (a *adapter) rule(t stepRun) (config.PathRule, bool) {
	r := t.run
	args, suite, unread := arguments(a.project, r)
	for _, option := range unread {
		a.note("The config lacks the option %s of the test command, whose value only a run knows.", option)
	}
	if launch := strings.Join(startWords(r), " "); !shell.Known(launch) {
		a.note("The config lacks the launcher `%s`, a part of which only a run knows.", shown(launch))
	}
	rule := config.PathRule{
		Runner: r.runner, Command: runner.Words(command(r)...), Args: runner.Words(args...), Env: a.variables(t),
		Suite: list.Filter(suite, func(place string) bool { return place != "." }),
	}
	if line := rule.Command + " " + rule.Args; redact.Text(line) != line {
		a.note("The config lacks the test command, which holds a secret.")
		return rule, false
	}
	if rule.Command+rule.Args == "" && len(rule.Env)+len(rule.Suite) == 0 {
		return rule, false
	}
	return rule, a.place(&rule, r)
}

// place limits a rule to the tests that its run is for.
func (a *adapter) place(rule *config.PathRule, r run) bool {
	facts := runner.FactsOf(r.runner)
	if r.Dir != "." && isPath(a.project, ".", r.Dir) {
		if rule.Path = r.Dir; !facts.Options.Placed {
			rule.Dir = r.Dir
		}
	}
	if r.Dir == "." && !facts.Options.Placed && a.namesPath(rule.Args) {
		rule.Dir = r.Dir
	}
	return a.keepsToItsRunner(rule, r)
}

// namesPath reports whether options hold a path from the root, which a runner would not find from another folder.
func (a *adapter) namesPath(args string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ReplaceAll(args, "=", " ")), func(word string) bool {
		return strings.Contains(word, "/") && isPath(a.project, ".", word)
	})
}

// keepsToItsRunner is false if a rule would also catch the tests of a related runner.
func (a *adapter) keepsToItsRunner(rule *config.PathRule, r run) bool {
	facts := runner.FactsOf(r.runner)
	for _, use := range a.uses {
		switch near := rule.Path == "" || use.Dir == "." || strings.HasPrefix(use.Dir+"/", rule.Path+"/"); {
		case use.Runner == r.runner || !near || !runner.Kin(use.Runner, r.runner):
		case runner.FactsOf(use.Runner).StartedBy == r.runner:
			rule.Runner = ""
		case runner.FactsOf(use.Runner).Isolation == kit.PerUnit || facts.Isolation == kit.PerUnit:
			a.note("The config lacks CI's options for %s, since %s runs files like its own. Add a rule with a path.",
				r.runner, use.Runner)
			return false
		}
	}
	return true
}

// variables returns those that are set for a run alone, or that its runner acts on. One that follows the matrix or
// holds a secret stays in the workflow, since commands are posted on issues.
func (a *adapter) variables(t stepRun) map[string]string {
	r := t.run
	var pairs []string
	acted := append(strings.Fields(runner.FactsOf(r.runner).Options.Variables), "TZ")
	for _, item := range a.Env {
		if name := key(item); slices.Contains(acted, name) && expressions(item.Value) == "" &&
			!strings.Contains(fmt.Sprint(a.Steps), name+"=") {
			pairs = append(pairs, name+"="+scalar(item.Value))
		}
	}
	for _, item := range section(a.steps[t.step], "env") {
		if expressions(item.Value) == "" {
			pairs = append(pairs, key(item)+"="+scalar(item.Value))
		}
	}
	_, inline := launchWords(r)
	env := map[string]string{}
	for _, pair := range slices.Concat(pairs, r.Env, inline) {
		name, value, _ := strings.Cut(pair, "=")
		plain := shell.Known(value) && !strings.ContainsAny(value, "\r\n\t") && assignment().MatchString(pair)
		if plain && !forCI().MatchString(pair) && redact.Text(pair) == pair {
			env[name] = value
		}
	}
	if len(env) == 0 {
		return nil
	}
	return env
}
