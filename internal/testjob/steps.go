package testjob

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"mvdan.cc/sh/v3/syntax"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	checkOnly = kit.Lazy(`(?i)\b(?:\w*lint\w*|flake8|ruff|black|mypy|pyright|clippy|rubocop|prettier|phpstan|psalm|` +
		`staticcheck|govulncheck|pre-commit|audit|go vet|(?:cargo|go) ?fmt|type-?check\w*|` +
		`(?:check|test)[:-](?:type|format|fmt)\w*|(?:format|fmt)[:-]check|spotlessCheck|tsd|` +
		`noEmit|codecov|coveralls|upload-artifact)\b`)
	// setsUp matches a step that may also make something that the tests need.
	setsUp = kit.Lazy(`(?i)install|set ?-?up|build|generate|\bsync\b|\bnpm (?:ci|i)\b|GITHUB_(?:ENV|PATH)`)
	// ownEvent matches a condition on what started the job, which says nothing of a sweep.
	ownEvent = kit.Lazy(`github\.(?:event|ref|head_ref|base_ref|actor)`)
)

// copySteps copies the steps before the tests, and names all that it does not.
func (a *adapter) copySteps() {
	last := len(a.steps)
	if len(a.tests) > 0 {
		last = a.tests[0].step
	}
	for i, step := range a.steps {
		tests := list.Filter(a.tests, func(t stepRun) bool { return t.step == i })
		switch {
		case i > last:
			a.leaveOut(step)
		case i == last:
			a.copyTestStep(step, tests)
		case len(tests) > 0:
			a.leaveOut(step)
			a.prepare(step, a.linesBefore(step, tests))
		default:
			a.copyStep(step)
		}
	}
	if len(a.unneeded) > 0 {
		named := strings.Join(list.Distinct(a.unneeded), ", ")
		a.note("Left out the steps that check, test, or come after the tests: %s.", named)
	}
}

func (a *adapter) leaveOut(step yaml.MapSlice) {
	a.unneeded = append(a.unneeded, fmt.Sprintf("%.60q", labelOf(step)))
}

func (a *adapter) copyStep(step yaml.MapSlice) {
	run, label := text(step, "run"), labelOf(step)
	switch {
	case isCheckout(step):
		a.Checkout = a.usable(list.Filter(section(step, "with"), func(item yaml.MapItem) bool {
			ours := []string{"ref", "fetch-depth", "fetch-tags", "filter", "persist-credentials"}
			return !slices.Contains(ours, key(item))
		}))
		a.Root = text(a.Checkout, "path")
		return
	case downloads(step):
		a.note("Left out %q, which takes files from another job: build them here.", label)
		return
	case checkOnly().MatchString(label+" "+text(step, "uses")) && !setsUp().MatchString(label+" "+run),
		checkOnly().MatchString(run) && !strings.ContainsAny(strings.TrimSpace(run), "\n&;") && !setsUp().MatchString(run):
		a.leaveOut(step)
		return
	}
	step = a.withUsableParts(step)
	if name, bad := a.unavailable(step); bad {
		a.note("Left out %q, which reads %s.", label, name)
		return
	}
	a.kept[text(step, "id")] = true
	a.Steps = append(a.Steps, step)
}

func (a *adapter) withUsableParts(step yaml.MapSlice) yaml.MapSlice {
	if condition := text(step, "if"); condition != "" {
		if _, bad := a.unavailable(with(nil, "if", condition)); bad {
			a.note("%q now always runs, since its condition reads what a sweep does not have.", labelOf(step))
			step = without(step, "if")
		} else if ownEvent().MatchString(condition) {
			a.note("Check the condition of %q: a sweep's event is workflow_dispatch.", labelOf(step))
		}
	}
	for _, key := range []string{"with", "env"} {
		if kept := a.usable(section(step, key)); kept != nil {
			step = with(step, key, kept)
		} else {
			step = without(step, key)
		}
	}
	if name := text(step, "name"); name != "" {
		step = with(step, "name", a.withInputs(name))
	}
	if run := text(step, "run"); run != "" {
		step = a.portable(with(step, "run", a.withInputs(run)))
	}
	return step
}

// linesBefore returns what a step runs before its first test command, if that can stand alone.
func (a *adapter) linesBefore(step yaml.MapSlice, tests []stepRun) string {
	first := slices.MinFunc(tests, func(a, b stepRun) int { return a.by.From - b.by.From }).by
	before, _ := a.withInputs(strings.TrimRight(scriptOf(step)[:first.From], " \t\r\n&;\\")).(string)
	file, err := syntax.NewParser().Parse(strings.NewReader(expression().ReplaceAllString(before, "x")), "")
	if _, unavailable := a.unavailable(before); err != nil || unavailable {
		a.note("Left out the lines before the test command in the step %q.", labelOf(step))
		return ""
	}
	if len(file.Stmts) == 0 || onlyMoves().MatchString(before) {
		return ""
	}
	return before
}

var onlyMoves = kit.Lazy(`^\s*cd \S+$`)

// prepare adds a step that runs a script where, and as, a test step would have.
func (a *adapter) prepare(step yaml.MapSlice, script string) {
	if script == "" {
		return
	}
	own := yaml.MapSlice{{Key: "name", Value: "Prepare the tests"}, {Key: "run", Value: script}}
	a.copyStep(append(own, list.Filter(step, func(item yaml.MapItem) bool {
		return slices.Contains([]string{"env", "shell", "working-directory"}, key(item))
	})...))
}

// copyTestStep keeps the lines before the test command in the sweep's own step, so that what they export still holds.
func (a *adapter) copyTestStep(step yaml.MapSlice, tests []stepRun) {
	a.TestEnv = a.testVariables(section(step, "env"))
	shell := text(a.portable(step), "shell")
	posix := strings.HasPrefix(shell, "bash") || strings.HasPrefix(shell, "sh")
	if posix {
		a.Shell = shell
	}
	before, best := a.linesBefore(step, tests), tests[0]
	// What the test task does first, such as a build, a sweep would never do.
	if lines := list.Distinct(best.prepare); len(lines) > 0 {
		if best.Dir != "." || a.Root != "" || strings.Contains(before, "cd ") {
			lines = slices.Insert(lines, 0, `cd "$GITHUB_WORKSPACE"/`+runner.Words(path.Join(a.Root, best.Dir)))
		}
		before = strings.TrimSpace(before + "\n" + strings.Join(lines, "\n"))
	}
	if !posix || a.runSetting(step, "working-directory") != "" || a.Root != "" || packageSystem(before) != "" {
		a.prepare(step, before)
	} else {
		a.Prelude = before
	}
}

func labelOf(step yaml.MapSlice) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text(step, "run")), "\n")
	return cmp.Or(text(step, "name"), text(step, "uses"), firstLine)
}
