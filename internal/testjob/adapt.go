package testjob

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"mvdan.cc/sh/v3/syntax"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// adapter copies a candidate into a Job, leaving out what cannot work in another workflow.
type adapter struct {
	*Job
	candidate
	systems map[string]yaml.MapSlice
	// kept holds the ids of the steps copied so far, whose outputs exist.
	kept map[string]bool
}

func (c candidate) adapt() *Job {
	job := &Job{File: c.file, Name: c.name}
	a := &adapter{Job: job, candidate: c, systems: c.combinations(), kept: map[string]bool{}}
	a.Env = a.testVariables(overlaid(section(c.workflow, "env"), section(c.job, "env")))
	a.Container = a.container("the container", get(c.job, "container"))
	for _, service := range section(c.job, "services") {
		name := fmt.Sprint(service.Key)
		if container := a.container("the service "+name, service.Value); container != nil {
			a.Services = with(a.Services, name, container)
		}
	}
	for _, step := range c.steps[:c.test] {
		a.copyStep(step)
	}
	a.copyTestStep(c.steps[c.test])
	a.keepMatrix()
	a.announceSecrets()
	return a.Job
}

var (
	// A string inside may hold braces, as in format('{{{0}}}', x).
	expression = kit.Lazy(`(?s)\$\{\{((?:'[^']*'|[^'])*?)\}\}`)
	jobOnly    = kit.Lazy(`(?:^|[^\w.-])(needs|inputs|steps|github\.event\.inputs)[.\[]([\w-]*)`)
)

// expressions joins the code of all the expressions in a value.
func expressions(value any) string {
	var code strings.Builder
	switch v := value.(type) {
	case string:
		for _, match := range expression().FindAllStringSubmatch(v, -1) {
			code.WriteString(match[1] + "\n")
		}
	case []any:
		for _, item := range v {
			code.WriteString(expressions(item))
		}
	case []yaml.MapSlice:
		for _, item := range v {
			code.WriteString(expressions(item))
		}
	case yaml.MapSlice:
		for _, item := range v {
			// A condition is an expression even without the braces.
			if condition, ok := item.Value.(string); ok && item.Key == "if" {
				code.WriteString(condition + "\n")
			} else {
				code.WriteString(expressions(item.Value))
			}
		}
	}
	return code.String()
}

// unavailable finds what a value reads that only its own workflow has.
func (a *adapter) unavailable(value any) (name string, found bool) {
	for _, match := range jobOnly().FindAllStringSubmatch(expressions(value), -1) {
		if match[1] != "steps" || !a.kept[match[2]] {
			return match[1] + "." + match[2], true
		}
	}
	return "", false
}

// withDefaults puts each of the workflow's inputs at its default, where an expression is only that input.
func (a *adapter) withDefaults(value any) any {
	s, ok := value.(string)
	if !ok {
		return value
	}
	return expression().ReplaceAllStringFunc(s, func(whole string) string {
		name, isInput := strings.CutPrefix(strings.TrimPrefix(strings.Trim(whole, "${} "), "github.event."), "inputs.")
		for _, trigger := range []string{"workflow_call", "workflow_dispatch"} {
			if fallback := get(section(a.workflow, "on", trigger, "inputs", name), "default"); isInput && fallback != nil {
				return fmt.Sprint(fallback)
			}
		}
		return whole
	})
}

// usable drops the keys whose values cannot be had.
func (a *adapter) usable(m yaml.MapSlice) (kept yaml.MapSlice) {
	for _, item := range m {
		item.Value = a.withDefaults(item.Value)
		if name, bad := a.unavailable(item.Value); bad {
			a.note("Left out %v, which reads %s.", item.Key, name)
			continue
		}
		kept = append(kept, item)
	}
	return kept
}

// container empties the image off Linux, where Actions runs no containers; an empty image is not started.
func (a *adapter) container(what string, value any) yaml.MapSlice {
	container, _ := value.(yaml.MapSlice)
	if image, short := value.(string); short {
		container = with(nil, "image", image)
	}
	if container == nil {
		return nil
	}
	image, _ := a.withDefaults(text(container, "image")).(string)
	container = with(container, "image", image)
	if name, bad := a.unavailable(container); bad {
		a.note("Left out %s, which reads %s.", what, name)
		return nil
	}
	image = fmt.Sprintf("${{ !%s && !%s && %s || '' }}", sweepsOn(windows), sweepsOn(macos), asExpression(image))
	return with(container, "image", image)
}

// asExpression turns text that may hold expressions into one expression.
func asExpression(s string) string {
	var args []string
	pattern := expression().ReplaceAllStringFunc(s, func(whole string) string {
		args = append(args, strings.Trim(whole, "${} "))
		return fmt.Sprintf("{%d}", len(args)-1)
	})
	if len(args) == 0 {
		return literal(s)
	}
	return fmt.Sprintf("format(%s, %s)", literal(pattern), strings.Join(args, ", "))
}

var checkOnly = kit.Lazy(`(?i)\b(?:\w*lint\w*|flake8|ruff|mypy|clippy|rubocop|prettier|typecheck|go vet` +
	`|codecov|coveralls|upload-artifact)\b`)

func (a *adapter) copyStep(step yaml.MapSlice) {
	uses, run := text(step, "uses"), text(step, "run")
	label := labelOf(step)
	switch options := section(step, "with"); {
	case strings.HasPrefix(uses, "actions/checkout@") && get(options, "repository") == nil:
		a.Checkout = a.usable(slices.DeleteFunc(slices.Clone(options), func(item yaml.MapItem) bool {
			return item.Key != "submodules" && item.Key != "lfs" && item.Key != "path"
		}))
		a.Root = text(a.Checkout, "path")
		return
	case strings.HasPrefix(uses, "actions/download-artifact@"):
		a.note("Left out %q, which takes files from another job: build them here.", label)
		return
	case checkOnly().MatchString(label) && !list.AnyIn(strings.ToLower(label+run), "install", "setup", "set up", "build"):
		return
	}
	if _, bad := a.unavailable(with(nil, "if", get(step, "if"))); bad {
		step = without(step, "if")
	}
	for _, key := range []string{"with", "env"} {
		if kept := a.usable(section(step, key)); kept != nil {
			step = with(step, key, kept)
		} else {
			step = without(step, key)
		}
	}
	if run != "" {
		step = a.portable(with(step, "run", a.withDefaults(run)))
	}
	if name, bad := a.unavailable(step); bad {
		a.note("Left out %q, which reads %s.", label, name)
		return
	}
	a.kept[text(step, "id")] = true
	a.Steps = append(a.Steps, step)
}

// runSetting returns a step's shell or working folder, which the job or the workflow may give.
func (a *adapter) runSetting(step yaml.MapSlice, key string) string {
	return cmp.Or(text(step, key), text(section(a.job, "defaults", "run"), key),
		text(section(a.workflow, "defaults", "run"), key))
}

// portable spells out what a script took for granted, since the sweep may run on another system than the job did.
func (a *adapter) portable(step yaml.MapSlice) yaml.MapSlice {
	if dir := a.runSetting(step, "working-directory"); dir != "" {
		step = with(step, "working-directory", a.withDefaults(dir))
	}
	_, onWindows := a.systems[windows]
	if shell := a.runSetting(step, "shell"); shell != "" || !onWindows {
		step = with(step, "shell", cmp.Or(shell, "bash"))
	}
	if system := packageSystem(text(step, "run")); system != "" && get(step, "if") == nil && len(a.systems) == 1 {
		step = with(step, "if", fmt.Sprintf("runner.os == '%s'", system))
	}
	return step
}

// packageSystem names the system whose package manager a script uses.
func packageSystem(script string) string {
	switch {
	case list.AnyIn(script, "apt-get ", "apt install", "dnf install", "yum install"):
		return "Linux"
	case list.AnyIn(script, "brew install"):
		return "macOS"
	case list.AnyIn(script, "choco install"):
		return "Windows"
	}
	return ""
}

// copyTestStep keeps the lines before the test command in the sweep's own step, so that what they export still holds.
func (a *adapter) copyTestStep(step yaml.MapSlice) {
	before, command, _ := cutAtTests(text(step, "run"))
	if words := strings.Fields(command); slices.Contains(words, "tox") || slices.Contains(words, "nox") {
		a.note(
			"tox and nox install the tests' dependencies by themselves, and a sweep does not: add a step that installs them.")
	}
	a.TestEnv = a.testVariables(section(step, "env"))
	shell := text(a.portable(step), "shell")
	if strings.HasPrefix(shell, "bash") {
		a.Shell = shell
	}
	before, _ = a.withDefaults(before).(string)
	_, err := syntax.NewParser().Parse(strings.NewReader(expression().ReplaceAllString(before, "x")), "")
	_, unavailable := a.unavailable(before)
	switch dir := a.runSetting(step, "working-directory"); {
	case before == "":
	case err != nil || unavailable:
		a.note("Left out the lines before %q in the test step.", command)
	case a.Shell == "" || dir != "" || a.Root != "" || packageSystem(before) != "":
		a.copyStep(with(with(without(step, "id"), "name", "Prepare the tests"), "run", before))
	default:
		a.Prelude = before
	}
}
