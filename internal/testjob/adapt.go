package testjob

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// adapter copies a candidate into a Job, leaving out what cannot work in another workflow.
type adapter struct {
	*Job
	candidate
	// kept holds the ids of the steps copied so far, whose outputs exist.
	kept map[string]bool
	// unneeded names the steps that only check or report.
	unneeded []string
}

func (c candidate) adapt() *Job {
	a := &adapter{Job: &Job{File: c.file, Name: c.name}, candidate: c, kept: map[string]bool{}}
	a.Env = a.testVariables(overlaid(section(c.MapSlice, "env"), section(c.job, "env")))
	a.keepMachine()
	a.copySteps()
	a.keepCommands()
	a.keepPermissions()
	a.keepMatrix()
	a.announceSecrets()
	return a.Job
}

// keepCommands writes a rule for the best command in each language.
func (a *adapter) keepCommands() {
	if len(a.tests) == 0 {
		a.note("No step of the job was seen to run tests, so all are kept: take out the one that does, " +
			"and give its command under paths in the config.")
		return
	}
	var done []string
	for _, t := range a.tests {
		switch {
		case t.runner == "" && len(done) == 0:
			a.note("The tests are started by `%s`, which could not be followed to a runner. "+
				"Give its options under paths in the config.", shown(strings.Join(t.Words, " ")))
			return
		case t.runner == "", slices.ContainsFunc(done, func(name string) bool { return runner.Kin(name, t.runner) }):
		default:
			if rule, ok := a.rule(t); ok {
				a.Rules = append(a.Rules, rule)
			}
			done = append(done, t.runner)
		}
	}
}

var jobOnly = kit.Lazy(`(?:^|[^\w.-])(needs|inputs|steps|github\.event\.inputs)[.\[]([\w-]*)`)

// unavailable finds what a value reads that only its own workflow has.
func (a *adapter) unavailable(value any) (name string, found bool) {
	for _, match := range jobOnly().FindAllStringSubmatch(expressions(value), -1) {
		if match[1] != "steps" || !a.kept[match[2]] {
			return match[1] + "." + match[2], true
		}
	}
	return "", false
}

var inputRead = kit.Lazy(`\b(?:github\.event\.)?inputs\.([\w-]+)`)

// withInputs puts their values in the place of the workflow's inputs.
func (a *adapter) withInputs(value any) any {
	s, ok := value.(string)
	if !ok {
		return value
	}
	return expression().ReplaceAllStringFunc(s, func(whole string) string {
		if m := inputRead().FindStringSubmatch(whole); m != nil && m[0] == code(whole) && a.input(m[1]) != nil {
			return scalar(a.input(m[1]))
		}
		return a.inputsAsLiterals(whole)
	})
}

func (a *adapter) inputsAsLiterals(code string) string {
	return inputRead().ReplaceAllStringFunc(code, func(read string) string {
		if given := a.input(inputRead().FindStringSubmatch(read)[1]); given != nil {
			return literal(given)
		}
		return read
	})
}

// usable drops the keys whose values cannot be had.
func (a *adapter) usable(m yaml.MapSlice) (kept yaml.MapSlice) {
	for _, item := range m {
		item.Value = a.withInputs(item.Value)
		if name, bad := a.unavailable(item.Value); bad {
			a.note("Left out %v, which reads %s.", item.Key, name)
			continue
		}
		kept = append(kept, item)
	}
	return kept
}

// portable spells out what a script took for granted, since the sweep may run on another system than the job did.
func (a *adapter) portable(step yaml.MapSlice) yaml.MapSlice {
	if dir := a.runSetting(step, "working-directory"); dir != "" {
		step = with(step, "working-directory", a.withInputs(dir))
	}
	// Actions knows better whether a container has bash.
	_, onWindows := a.legs[windows]
	if shell := a.runSetting(step, "shell"); shell != "" || !onWindows && a.Container == nil {
		step = with(step, "shell", cmp.Or(shell, "bash"))
	}
	if system := packageSystem(text(step, "run")); system != "" && get(step, "if") == nil && len(a.legs) == 1 {
		step = with(step, "if", "runner.os == '"+system+"'")
	}
	return step
}

// packageSystem names the system whose package manager a script uses.
func packageSystem(script string) string {
	switch {
	case list.AnyIn(script, "apt-get ", "apt install", "dnf install", "yum install", "apk add"):
		return "Linux"
	case list.AnyIn(script, "brew install"):
		return "macOS"
	case list.AnyIn(script, "choco install"):
		return "Windows"
	}
	return ""
}
