package testjob

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

// repository is what every job is read against.
type repository struct {
	project   kit.Project
	uses      []runner.Use
	workflows []workflow
}

// candidate is a job, on one leg of its matrix.
type candidate struct {
	repository
	workflow
	name  string
	job   yaml.MapSlice
	steps []yaml.MapSlice
	// legs holds the first leg on each system, and leg is the one that its commands are read on.
	legs map[string]yaml.MapSlice
	leg  yaml.MapSlice
	// tests holds its test commands, the one that shows most first.
	tests []stepRun
}

// stepRun is a test command, and the statement of a step that leads to it.
type stepRun struct {
	run
	step int
	by   shell.Call
}

func (c candidate) key() string     { return LegKey(c.file, c.name) }
func (c candidate) runsTests() bool { return len(c.tests) > 0 }

func (r repository) candidates() (all []candidate) {
	for _, w := range r.workflows {
		for _, item := range section(w.MapSlice, "jobs") {
			c := candidate{repository: r, workflow: w, name: key(item)}
			c.job, _ = item.Value.(yaml.MapSlice)
			if c.steps = mappings(get(c.job, "steps")); len(c.steps) > 0 {
				all = append(all, c.on(nil))
			}
		}
	}
	return all
}

// on reads the job on a leg, or with nil on its first, on Linux if it has one there.
func (c candidate) on(leg yaml.MapSlice) candidate {
	c.legs, c.leg, c.tests = c.firstLegs(leg), leg, nil
	if leg == nil {
		c.leg = c.legs[c.systems()[0]]
	}
	for i, step := range c.steps {
		f := follower{Project: c.project, uses: c.uses, value: c.valueIn(step), followed: map[string]bool{}}
		dir := shell.Within(".", c.filled(c.runSetting(step, "working-directory"), f.value))
		for _, by := range f.value.read(scriptOf(step), c.fromRoot(dir)) {
			for _, r := range f.runs(by) {
				c.tests = append(c.tests, stepRun{r, i, by})
			}
		}
	}
	slices.SortStableFunc(c.tests, func(a, b stepRun) int { return c.worth(b) - c.worth(a) })
	return c
}

// fromRoot takes the folder that the job checks out into off a path.
func (c candidate) fromRoot(dir string) string {
	step, _ := kit.First(c.steps, isCheckout)
	return path.Clean("./" + strings.TrimPrefix(dir+"/", path.Clean(text(section(step, "with"), "path"))+"/"))
}

var checksOut = kit.Lazy(`^[\w-]+/checkout(?:-action)?@`)

func isCheckout(step yaml.MapSlice) bool {
	return checksOut().MatchString(text(step, "uses")) && get(section(step, "with"), "repository") == nil
}

// scriptOf is what a step runs, which some actions take as an input.
func scriptOf(step yaml.MapSlice) string {
	action, _, _ := strings.Cut(text(step, "uses"), "@")
	inputs := section(step, "with")
	for r := range runner.All() {
		if script, ok := r.Options.Actions[action]; ok {
			return os.Expand(script, func(name string) string { return strings.ReplaceAll(text(inputs, name), "\n", " ") })
		}
	}
	return cmp.Or(text(step, "run"), text(inputs, "run"), text(inputs, "command"))
}

// runSetting returns a step's shell or working folder, which the job or the workflow may give.
func (c candidate) runSetting(step yaml.MapSlice, key string) string {
	return cmp.Or(text(step, key), text(section(c.job, "defaults", "run"), key),
		text(section(c.MapSlice, "defaults", "run"), key))
}

// valueIn works out, as a step would see them, the expressions that only name a value or choose the first that is set.
func (c candidate) valueIn(step yaml.MapSlice) values {
	env := overlaid(overlaid(section(c.MapSlice, "env"), section(c.job, "env")), section(step, "env"))
	var value values
	const maxSteps = 10000
	steps := 0
	value = func(expression string) string {
		// Variables may refer to each other in a ring.
		if steps++; steps > maxSteps {
			return shell.Unknown
		}
		for choice := range strings.SplitSeq(expression, "||") {
			if found := c.filled(c.named(strings.TrimSpace(choice), env), value); found != "" {
				return found
			}
		}
		return ""
	}
	return value
}

var plainName = kit.Lazy(`^(?:'([^']*)'|(?:github\.event\.)?(matrix|env|inputs)\.([\w.-]+))$`)

func (c candidate) named(expression string, env yaml.MapSlice) string {
	m := plainName().FindStringSubmatch(expression)
	switch {
	case m == nil:
		return shell.Unknown
	case m[2] == "":
		return m[1]
	case m[2] == "env" && get(env, m[3]) != nil:
		return scalar(get(env, m[3]))
	case m[2] == "matrix" && !c.computedMatrix(strings.Split(m[3], ".")[0]):
		return scalar(lookUp(c.leg, strings.Split(m[3], ".")))
	case m[2] == "inputs":
		if given := c.input(m[3]); given != nil {
			return scalar(given)
		}
	}
	return shell.Unknown
}

func (c candidate) filled(text string, value values) string {
	return expression().ReplaceAllStringFunc(text, func(whole string) string { return value(code(whole)) })
}

// input is what the first job that calls the workflow gives it, or else the input's default. It is nil if not known.
func (c candidate) input(name string) any {
	for _, w := range c.workflows {
		for _, item := range section(w.MapSlice, "jobs") {
			caller, _ := item.Value.(yaml.MapSlice)
			given := get(section(caller, "with"), name)
			if text(caller, "uses") != "./"+c.file || given == nil {
				continue
			}
			leg := combinationsOf(section(caller, "strategy", "matrix"))[0].values
			if value := filledIn(scalar(given), leg); expressions(value) == "" && value != "" {
				return value
			}
		}
	}
	for _, trigger := range []string{"workflow_call", "workflow_dispatch"} {
		if fallback := get(section(c.MapSlice, "on", trigger, "inputs", name), "default"); fallback != nil {
			return fallback
		}
	}
	return nil
}

// elsewhere names the workflows of other repositories that jobs hand their work to.
func (r repository) elsewhere() []string {
	var called []string
	for _, w := range r.workflows {
		for _, item := range section(w.MapSlice, "jobs") {
			job, _ := item.Value.(yaml.MapSlice)
			if uses := text(job, "uses"); uses != "" && uses[0] != '.' {
				called = append(called, uses)
			}
		}
	}
	if len(called) == 0 {
		return nil
	}
	return []string{plainNote("Workflows of other repositories were not read: " + some(list.Distinct(called)) + ".")}
}

// pick finds a job by its id, by FILE/ID, or by the name that Actions shows for one of its legs.
func pick(all []candidate, name string) (candidate, error) {
	var found []candidate
	for _, c := range all {
		own := strings.TrimPrefix(strings.TrimPrefix(name, Dir+"/"), path.Base(c.file)+"/")
		shown := cmp.Or(text(c.job, "name"), c.name)
		legs := combinationsOf(section(c.job, "strategy", "matrix"))
		if leg, ok := kit.First(legs, func(leg combination) bool { return strings.EqualFold(leg.name(shown), own) }); ok {
			found = append(found, c.on(leg.values))
		} else if strings.EqualFold(own, c.name) || strings.EqualFold(own, shown) {
			found = append(found, c)
		}
	}
	switch found = kit.Prefer(found, candidate.runsTests); len(found) {
	case 0:
		return candidate{}, fmt.Errorf("no workflow has a job %q with steps; give one of these: %s",
			name, cmp.Or(some(list.Map(kit.Prefer(all, candidate.runsTests), candidate.key)), "there is none"))
	case 1:
		return found[0], nil
	}
	return candidate{}, fmt.Errorf("several workflows have a job %q; give one of these: %s",
		name, some(list.Map(found, candidate.key)))
}
