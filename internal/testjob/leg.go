package testjob

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// maxLegs is GitHub's limit on a matrix, and defaultLimit its time limit on a job.
	maxLegs      = 256
	defaultLimit = 360 * time.Minute
)

// Leg is a job of a workflow, with one combination of its matrix.
type Leg struct {
	// ID is the job's key in the workflow.
	ID string
	// Matrix holds the values as a JSON object, or is nil if the job has no matrix.
	Matrix json.RawMessage
	Limit  time.Duration
}

// RanOut reports whether a job that was cancelled after so long had reached its limit. For a leg that was not found,
// it goes by the round numbers that people choose.
func (l Leg) RanOut(took time.Duration) bool {
	const round, windingUp = 5 * time.Minute, 30 * time.Second
	if l.ID == "" {
		return took >= round && took%round <= windingUp
	}
	return took >= l.Limit
}

// LegKey names a job of a workflow in a plan, so that a sweep takes only the values of the job that it was copied from.
func LegKey(workflow, id string) string { return path.Base(workflow) + "/" + id }

// LegNamed finds the leg that Actions shows under a name. GitHub's API tells no more of a job than that.
func LegNamed(workflow []byte, name string) (Leg, bool) {
	parsed, _ := parse(workflow) // One that cannot be read has no jobs.
	for _, item := range section(parsed, "jobs") {
		job, _ := item.Value.(yaml.MapSlice)
		id := key(item)
		for _, c := range combinationsOf(section(job, "strategy", "matrix")) {
			if c.name(cmp.Or(text(job, "name"), id)) == name {
				return newLeg(id, job, c.values), true
			}
		}
	}
	return Leg{}, false
}

func newLeg(id string, job, values yaml.MapSlice) Leg {
	leg := Leg{ID: id, Limit: defaultLimit}
	if minutes, err := strconv.Atoi(filledIn(fmt.Sprint(get(job, "timeout-minutes")), values)); err == nil {
		leg.Limit = time.Duration(minutes) * time.Minute
	}
	// A value that is an expression would reach the sweep as text.
	if len(values) > 0 && expressions(values) == "" {
		encoded, _ := yaml.MarshalWithOptions(values, yaml.JSON())
		if json.Valid(encoded) {
			leg.Matrix = bytes.TrimSpace(encoded)
		}
	}
	return leg
}

// combination is the values of one leg. Its name shows those that it had before any include extended it.
type combination struct{ values, shown yaml.MapSlice }

// combinationsOf returns each of a matrix, or one with no values if there is none.
func combinationsOf(matrix yaml.MapSlice) []combination {
	legs, axes := []yaml.MapSlice{nil}, without(without(matrix, "include"), "exclude")
	for _, axis := range axes {
		values, written := axis.Value.([]any)
		if !written {
			continue // The workflow computes it.
		}
		var more []yaml.MapSlice
		for _, leg := range list.First(legs, maxLegs) {
			for _, value := range list.First(values, maxLegs) {
				more = append(more, with(leg, key(axis), value))
			}
		}
		legs = more
	}
	legs = list.Filter(list.First(legs, maxLegs), func(leg yaml.MapSlice) bool {
		excludes := func(exclude yaml.MapSlice) bool { return extends(exclude, leg) }
		return !slices.ContainsFunc(list.First(mappings(get(matrix, "exclude")), maxLegs), excludes)
	})
	if len(axes) == 0 {
		legs = nil
	}
	all := list.Map(legs, func(leg yaml.MapSlice) combination { return combination{leg, leg} })
	for _, include := range list.First(mappings(get(matrix, "include")), maxLegs) {
		// An include that extends no combination is one of its own.
		own := true
		for n, leg := range legs {
			if extends(include, leg) {
				all[n].values, own = overlaid(all[n].values, include), false
			}
		}
		if own {
			all = append(all, combination{include, include})
		}
	}
	if len(all) == 0 {
		return []combination{{}}
	}
	return all
}

var matrixValue = kit.Lazy(`\$\{\{\s*matrix\.([\w.-]+)\s*\}\}`)

func filledIn(template string, values yaml.MapSlice) string {
	return matrixValue().ReplaceAllStringFunc(template, func(expression string) string {
		value := lookUp(values, strings.Split(matrixValue().FindStringSubmatch(expression)[1], "."))
		return strings.Join(words(value), ", ")
	})
}

// name puts the values after a job's name, unless that has places for them.
func (c combination) name(job string) string {
	if matrixValue().MatchString(job) || len(c.shown) == 0 {
		return filledIn(job, c.values)
	}
	return job + " (" + strings.Join(words(c.shown), ", ") + ")"
}

func words(value any) (all []string) {
	switch v := value.(type) {
	case nil:
	case yaml.MapSlice:
		for _, item := range v {
			all = append(all, words(item.Value)...)
		}
	case []any:
		for _, item := range v {
			all = append(all, words(item)...)
		}
	default:
		all = list.NonEmpty([]string{fmt.Sprint(v)})
	}
	return all
}
