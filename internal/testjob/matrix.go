package testjob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	linux   = "linux"
	windows = "windows"
	macos   = "macos"
)

func systemOf(label string) string {
	switch label = strings.ToLower(label); {
	case strings.Contains(label, windows):
		return windows
	case strings.Contains(label, macos):
		return macos
	}
	return linux
}

// sweepsOn is the expression that is true when the sweep's runner label names a system.
func sweepsOn(system string) string {
	return fmt.Sprintf("contains(inputs.%s, '%s')", sweep.InputRunner, system)
}

var matrixPath = kit.Lazy(`(?:^|[^\w.-])matrix((?:\.[\w-]+)+)`)

// matrixPaths lists the keys that expressions in a value read from the matrix.
func matrixPaths(value any) (paths [][]string) {
	for _, match := range matrixPath().FindAllStringSubmatch(expressions(value), -1) {
		paths = append(paths, strings.Split(match[1][1:], "."))
	}
	return paths
}

func lookUp(m yaml.MapSlice, path []string) any {
	return get(section(m, path[:len(path)-1]...), path[len(path)-1])
}

func put(m yaml.MapSlice, path []string, value any) yaml.MapSlice {
	if len(path) > 1 {
		value = put(section(m, path[0]), path[1:], value)
	}
	return with(m, path[0], value)
}

var unusualLeg = kit.Lazy(`(?i)pypy|graal|jruby|truffle|nightly|beta|-dev\b|\b(?:head|tip|gotip|canary|\d\.\d+t)\b`)

// firstLegs returns the job's first usual leg on each system that it runs on. A chosen one, if given, comes before all.
func (c candidate) firstLegs(chosen yaml.MapSlice) map[string]yaml.MapSlice {
	legs := list.Map(combinationsOf(section(c.job, "strategy", "matrix")), func(c combination) yaml.MapSlice {
		return c.values
	})
	unusual := func(leg yaml.MapSlice) bool { return unusualLeg().MatchString(strings.Join(words(leg), " ")) }
	legs = append(slices.DeleteFunc(slices.Clone(legs), unusual), list.Filter(legs, unusual)...)
	if chosen != nil {
		legs = slices.Insert(legs, 0, chosen)
	}
	bySystem := map[string]yaml.MapSlice{}
	for _, leg := range slices.Backward(legs) {
		bySystem[systemOf(fmt.Sprint(c.runsOn(leg)))] = leg
	}
	return bySystem
}

// systems lists those that the job runs on, Linux first.
func (c candidate) systems() []string {
	return list.Filter([]string{linux, macos, windows}, func(system string) bool {
		_, ok := c.legs[system]
		return ok
	})
}

// extends is Actions' rule: an include adds to each combination whose values it leaves as they are.
func extends(include, combination yaml.MapSlice) bool {
	return !slices.ContainsFunc(include, func(item yaml.MapItem) bool {
		have := get(combination, key(item))
		return have != nil && fmt.Sprint(have) != fmt.Sprint(item.Value)
	})
}

// keepMatrix gives a value to each matrix key that the copied parts read.
// It is that of the leg that failed, if the plan names one. Otherwise one that differs by system follows the runner.
func (a *adapter) keepMatrix() {
	systems := a.systems()
	copied := []any{a.Container, a.Services, a.Env, a.Checkout, a.Steps, a.Prelude, a.TestEnv}
	for _, path := range matrixPaths(copied) {
		value := lookUp(a.legs[systems[0]], path)
		if _, bad := a.unavailable(value); bad {
			value = nil
		}
		if value == nil && a.computedMatrix(path[0]) {
			a.note("Fill in matrix.%s: its value was computed by the workflow.", strings.Join(path, "."))
		}
		choice := literal(value)
		for _, system := range systems[1:] {
			switch other := lookUp(a.legs[system], path); {
			case literal(other) == literal(value):
			case other == nil || other == false || other == "":
				// An empty value is false, so it cannot stand between && and ||.
				choice = fmt.Sprintf("!%s && (%s) || ''", sweepsOn(system), choice)
			default:
				choice = fmt.Sprintf("%s && %s || %s", sweepsOn(system), literal(other), choice)
			}
		}
		// An expression cannot stand inside another.
		if expressions(value) == "" {
			value = "${{ " + a.ofLeg(path, choice, value) + " }}"
		}
		a.Matrix = put(a.Matrix, path, value)
	}
}

// ofLeg is the expression for a value of the plan's leg, or else for a choice whose first value is given.
func (a *adapter) ofLeg(path []string, choice string, first any) string {
	leg := fmt.Sprintf("fromJSON(inputs.%s).legs[%s]", sweep.InputPlan, literal(LegKey(a.file, a.name)))
	own := leg + "." + strings.Join(path, ".")
	// An empty value is false, so it cannot stand between && and ||.
	if empty := first == nil || first == false || first == ""; empty && choice == literal(first) {
		return own + " || " + choice
	}
	return fmt.Sprintf("!%s && (%s) || %s", leg, choice, own)
}

func (c candidate) computedMatrix(key string) bool {
	matrix := get(section(c.job, "strategy"), "matrix")
	axes, written := matrix.(yaml.MapSlice)
	return !written || expressions([]any{get(axes, key), text(axes, "include")}) != ""
}
