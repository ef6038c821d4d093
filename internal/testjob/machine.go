package testjob

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
	"github.com/flaketender/flaketender/internal/sweep"
)

// keepMachine copies where the job runs.
func (a *adapter) keepMachine() {
	a.keepRunners()
	if container := a.container("the container", get(a.job, "container")); container != nil {
		a.Container = container
	}
	for _, service := range section(a.job, "services") {
		if container := a.container("the service "+key(service), service.Value); container != nil {
			a.Services = with(a.Services, key(service), container)
		}
	}
	if get(a.job, "environment") != nil {
		a.note("Left out the job's environment, with its secrets and approvals.")
	}
	if _, ok := a.legs[linux]; !ok {
		a.note("The job does not run on Linux, so check that its steps work there, or turn linux off in sweep.runs_on.")
	}
}

// runsOn is the job's runs-on on one leg.
func (c candidate) runsOn(leg yaml.MapSlice) any {
	var fill func(any) any
	fill = func(value any) any {
		switch v := value.(type) {
		case []any:
			return list.Map(v, fill)
		case yaml.MapSlice:
			return yaml.MapSlice(list.Map(v, func(item yaml.MapItem) yaml.MapItem {
				return yaml.MapItem{Key: item.Key, Value: fill(item.Value)}
			}))
		case string:
			if m := matrixValue().FindStringSubmatch(v); m != nil && m[0] == v {
				return lookUp(leg, strings.Split(m[1], "."))
			}
			c.leg = leg
			if filled := c.filled(v, c.valueIn(nil)); shell.Known(filled) {
				return filled
			}
		}
		return value
	}
	return fill(get(c.job, "runs-on"))
}

// keepRunners has the usual label of each system, which the bot sends when it knows no better, stand for the job's own.
func (a *adapter) keepRunners() {
	asked, usual := "inputs."+sweep.InputRunner, config.Default().Sweep.RunsOn
	legs := combinationsOf(section(a.job, "strategy", "matrix"))
	for _, system := range a.systems() {
		own := a.runsOn(a.legs[system])
		usesUsual := func(leg combination) bool {
			return strings.Trim(fmt.Sprint(a.runsOn(leg.values)), "[]") == usual[system]
		}
		label, isText := own.(string)
		switch _, bad := a.unavailable(own); {
		case own == nil, slices.ContainsFunc(legs, usesUsual):
			continue
		case bad || len(matrixPaths(own)) > 0 || !isText && expressions(own) != "":
			a.note("Left out the job's runs-on, which only a run knows. Give its label in sweep.runs_on in the config.")
			continue
		case isText:
			label = asExpression(label)
		default:
			encoded, _ := yaml.MarshalWithOptions(own, yaml.JSON()) // It was read from YAML.
			label = "fromJSON(" + literal(string(bytes.TrimSpace(encoded))) + ")"
		}
		a.RunsOn += fmt.Sprintf("%s == %s && %s || ", asked, literal(usual[system]), label)
	}
	if a.RunsOn != "" {
		a.RunsOn = "${{ " + a.RunsOn + asked + " }}"
	}
}

// container empties the image off Linux, where Actions runs no containers; an empty image is not started.
func (a *adapter) container(what string, value any) any {
	container, isMapping := value.(yaml.MapSlice)
	image, _ := a.withInputs(value).(string)
	if isMapping {
		image, _ = a.withInputs(text(container, "image")).(string)
	}
	if name, bad := a.unavailable(with(container, "image", image)); bad {
		a.note("Left out %s, which reads %s.", what, name)
		return nil
	}
	if image == "" {
		return nil
	}
	image = fmt.Sprintf("${{ !%s && !%s && %s || '' }}", sweepsOn(windows), sweepsOn(macos), asExpression(image))
	if isMapping {
		return with(container, "image", image)
	}
	// The short form may work out to a whole mapping.
	return image
}

// signsIn matches a step that may trade the job's identity for access to something.
var signsIn = kit.Lazy(`(?i)auth|login|credentials|oidc|vault|sts\b|ACTIONS_ID_TOKEN|jfrog|depot|flakehub|determinate`)

// keepPermissions gives the sweep what the job may read. It runs pull requests, so it may write nothing.
func (a *adapter) keepPermissions() {
	declared := get(a.job, "permissions")
	if declared == nil {
		declared = get(a.MapSlice, "permissions")
	}
	copied := []any{a.Container, a.Services, a.Checkout, a.Steps, a.Prelude}
	scopes, isMapping := declared.(yaml.MapSlice)
	if !isMapping && secretsIn(copied) != nil {
		// Both read-all and a repository's default let a token read packages.
		scopes = with(nil, "packages", "read")
	}
	for _, scope := range scopes {
		switch name := key(scope); {
		case name == "contents", scope.Value != "read" && scope.Value != "write":
		case name == "id-token" && signsIn().MatchString(fmt.Sprint(copied)):
			a.Permissions = with(a.Permissions, name, scope.Value)
			a.note("Kept id-token: write, for a step that signs in. Take it out unless sweeps need it: tests can use it.")
		case name == "id-token":
			a.note("Left out id-token: write, since no step that was kept signs in.")
		default:
			a.Permissions = with(a.Permissions, name, "read")
		}
	}
}
