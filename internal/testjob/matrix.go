package testjob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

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

// combinations returns the job's first matrix combination on each system that it runs on.
func (c candidate) combinations() map[string]yaml.MapSlice {
	matrix := section(c.job, "strategy", "matrix")
	var first yaml.MapSlice
	for _, axis := range without(without(matrix, "include"), "exclude") {
		if values, ok := axis.Value.([]any); ok && len(values) > 0 {
			first = with(first, fmt.Sprint(axis.Key), values[0])
		}
	}
	var all []yaml.MapSlice
	if len(first) > 0 {
		all = append(all, first)
	}
	runsOn := get(c.job, "runs-on")
	for _, path := range matrixPaths(runsOn) {
		values, _ := get(matrix, path[0]).([]any)
		for _, value := range values {
			all = append(all, with(first, path[0], value))
		}
	}
	includes := mappings(get(matrix, "include"))
	for i, combination := range all {
		for _, include := range includes {
			if extends(include, combination) {
				all[i] = overlaid(all[i], include)
			}
		}
	}
	bySystem := map[string]yaml.MapSlice{}
	for _, combination := range append(all, includes...) {
		labels := []any{runsOn}
		for _, path := range matrixPaths(runsOn) {
			labels = append(labels, lookUp(combination, path))
		}
		if system := systemOf(fmt.Sprint(labels)); bySystem[system] == nil {
			bySystem[system] = combination
		}
	}
	if len(bySystem) == 0 {
		bySystem[systemOf(fmt.Sprint(runsOn))] = nil
	}
	return bySystem
}

// extends is Actions' rule: an include adds to each combination whose values it leaves as they are.
func extends(include, combination yaml.MapSlice) bool {
	return !slices.ContainsFunc(include, func(item yaml.MapItem) bool {
		have := get(combination, fmt.Sprint(item.Key))
		return have != nil && fmt.Sprint(have) != fmt.Sprint(item.Value)
	})
}

// keepMatrix gives a value to each matrix key that the copied parts read.
// It is that of the leg that failed, if the plan names one. Otherwise one that differs by system follows the runner.
func (a *adapter) keepMatrix() {
	var systems []string
	for _, system := range []string{linux, macos, windows} {
		if _, ok := a.systems[system]; ok {
			systems = append(systems, system)
		}
	}
	copied := []any{a.Container, a.Services, a.Env, a.Checkout, a.Steps, a.Prelude, a.TestEnv}
	for _, path := range matrixPaths(copied) {
		value := lookUp(a.systems[systems[0]], path)
		if _, bad := a.unavailable(value); bad {
			value = nil
		}
		if value == nil && a.computedMatrix(path[0]) {
			a.note("Fill in matrix.%s: its value was computed by the workflow.", strings.Join(path, "."))
		}
		choice := literal(value)
		for _, system := range systems[1:] {
			switch other := lookUp(a.systems[system], path); {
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

func (a *adapter) computedMatrix(key string) bool {
	matrix := get(section(a.job, "strategy"), "matrix")
	axes, written := matrix.(yaml.MapSlice)
	return !written || expressions([]any{get(axes, key), text(axes, "include")}) != ""
}

// literal writes a value in the expression language.
func literal(value any) string {
	switch v := value.(type) {
	case nil:
		return "''"
	case bool, uint64, int64, float64:
		return fmt.Sprint(v)
	}
	return "'" + strings.ReplaceAll(fmt.Sprint(value), "'", "''") + "'"
}
