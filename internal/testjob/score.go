package testjob

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// otherWork matches the names of jobs, steps and folders that are not for the everyday tests.
	otherWork = kit.Lazy(`(?i)release|publish|deploy|bench|fuzz|\bdocs?\b|example|mutation|downstream|ecosystem|` +
		`codeql|sonar|\btypes?\b|typescript|typecheck|typing`)
	// specialRun matches those that run them in an unusual way.
	specialRun = kit.Lazy(`(?i)e2e|end.to.end|integration|acceptance|smoke|browser|nightly|canary|\bnext\b|\btip\b|` +
		`\bhead\b|experimental|compat|legacy|oldest|lowest|\bmin(?:imum|imal)?\b|msrv|miri|saniti|valgrind|graal|` +
		`native|wasm|cross|\barm|qemu|bsd|android|docker|\bbun\b|deno|jruby|pypy|\bno[ _-]|without|slow|stress|` +
		`32.?bit|artifact`)
	oneTest = kit.Lazy(`^(?:-run|-k|-t|--grep|--filter|--tests|-Dtest|--doc|--example|-bench)(?:=|$)`)
)

type sign struct {
	points int
	holds  bool
}

func sum(signs ...sign) (points int) {
	for _, s := range signs {
		if s.holds {
			points += s.points
		}
	}
	return points
}

// worth is how likely a command is to run the repository's unit tests, and to show their faults.
func (c candidate) worth(t stepRun) int {
	facts, step := runner.FactsOf(t.runner), c.steps[t.step]
	names := spaced(text(step, "name") + " " + t.Dir + " " + strings.Join(operands(t.by.Words[1:]), " "))
	prized := strings.Fields(facts.Options.Prized)
	return sum(
		sign{4, t.runner != ""},
		sign{2, len(c.uses) > 0 && runner.Kin(t.runner, c.mainRunner())},
		sign{1, slices.ContainsFunc(t.Words, func(word string) bool { return slices.Contains(prized, word) })},
		sign{-5, otherWork().MatchString(names)},
		sign{-3, specialRun().MatchString(names + " " + strings.Join(list.First(t.Words[1:], 2), " "))},
		sign{-2, slices.ContainsFunc(t.Words, oneTest().MatchString)},
		sign{-2, get(step, "continue-on-error") == true},
	)
}

// mainRunner is one for the language that most test files are in.
func (r repository) mainRunner() string {
	return kit.Remember(r.project, "main runner", func() (main string) {
		files, _ := r.project.Files(func(file string) bool { return list.AnyIn(strings.ToLower(file), "test", "spec") })
		counts := map[string]int{}
		for _, file := range files {
			name := runner.OfFile(file)
			if name == "" || !slices.ContainsFunc(r.uses, func(u runner.Use) bool { return runner.Kin(u.Runner, name) }) {
				continue
			}
			if counts[name]++; counts[name] > counts[main] {
				main = name
			}
		}
		return main
	})
}

// score prefers the everyday job: it runs the unit tests, on each change, on Linux, and by itself.
func (c candidate) score() int {
	own := spaced(c.name + " " + expression().ReplaceAllString(text(c.job, "name"), ""))
	names, triggers := spaced(path.Base(c.file))+" "+own, fmt.Sprint(get(c.MapSlice, "on"))
	_, onLinux := c.legs[linux]
	return c.worth(c.tests[0]) + sum(
		sign{4, list.AnyIn(triggers, "pull_request", "workflow_call", "merge_group", "push")},
		sign{1, list.AnyIn(triggers, "pull_request", "workflow_call")},
		sign{2, list.AnyIn(own, "test", "unit", "spec")},
		sign{2, slices.Contains([]string{"test", "tests", "unit", "build", "ci"}, c.name) || strings.Contains(own, "unit")},
		sign{1, get(c.job, "strategy") != nil},
		sign{-7, !onLinux},
		sign{-5, otherWork().MatchString(names)},
		sign{-3, specialRun().MatchString(names)},
		sign{-2, list.AnyIn(own, "cover", "lint") && !strings.Contains(own, "test")},
		sign{-2, slices.ContainsFunc(c.steps, downloads)},
		sign{-2, get(c.job, "continue-on-error") == true},
	)
}

func downloads(step yaml.MapSlice) bool {
	return strings.HasPrefix(text(step, "uses"), "actions/download-artifact@")
}

// spaced lets a pattern find the words of a name such as test_docs.
func spaced(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", " ")) }
