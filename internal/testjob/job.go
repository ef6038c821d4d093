// Package testjob finds the job that runs a repository's tests on GitHub
// Actions, and takes from it what a sweep needs in order to run them too.
package testjob

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

// Dir is where GitHub looks for workflows.
const Dir = ".github/workflows"

const (
	// maxWorkflowBytes is above GitHub's own limit on a workflow file.
	maxWorkflowBytes = 1 << 20
	// maxNamed is how many jobs or steps a note lists.
	maxNamed = 8
)

// Job is the set-up of a test job, fit for the sweep workflow. Its YAML keeps the author's order.
type Job struct {
	// File and Name say where it was found.
	File, Name string
	// RunsOn is the expression for a sweep's runner, if the label that the bot sends will not do.
	RunsOn      string
	Permissions yaml.MapSlice
	// Matrix is one combination of the job's matrix, so that its expressions work unchanged.
	Matrix, Services, Env yaml.MapSlice
	// Container is a mapping or an expression.
	Container any
	// Checkout holds the checkout options that change the files, and Root is the folder that it fills.
	Checkout yaml.MapSlice
	Root     string
	Steps    []yaml.MapSlice
	// Shell, Prelude and TestEnv are the test step's own: its shell, the lines before the test command, and its variables.
	Shell, Prelude string
	TestEnv        yaml.MapSlice
	// Rules holds the config by which tests are started as this job starts them.
	Rules []config.PathRule
	// Notes says what was left out, or needs a look.
	Notes []string
}

// Found is what a repository's workflows show.
type Found struct {
	// Job is nil if none runs tests.
	Job *Job
	// Pins gives, for an action that they pin to a commit, the pin. Versions gives the comment beside each such pin.
	Pins, Versions map[string]string
	// Notes says what could not be looked into.
	Notes []string
}

// Rules returns the job's, if there is one.
func (f Found) Rules() []config.PathRule {
	if f.Job == nil {
		return nil
	}
	return f.Job.Rules
}

type workflow struct {
	file string
	yaml.MapSlice
}

// Find reads the workflows and takes the job that a person named, or for "" the likeliest.
func Find(tree kit.Tree, named string) (Found, error) {
	found := Found{Pins: map[string]string{}, Versions: map[string]string{}}
	workflows, err := found.read(tree)
	if err != nil {
		return found, err
	}
	repo := repository{project: kit.Project{Tree: tree}, workflows: workflows}
	repo.uses, _ = runner.Detect(repo.project) // What was seen before a failure still helps.
	all := repo.candidates()
	testing := list.Filter(all, candidate.runsTests)
	slices.SortStableFunc(testing, func(a, b candidate) int { return b.score() - a.score() })
	switch {
	case named != "":
		c, err := pick(all, named)
		if err != nil {
			return found, err
		}
		found.Job = c.adapt()
	case len(testing) > 0:
		found.Job = testing[0].adapt()
		if others := testing[1:]; len(others) > 0 {
			found.Job.note("Other jobs run tests too: %s. Add what their tests need, or choose one with --job.",
				some(list.Map(others, candidate.key)))
		}
	default:
		found.Notes = append(found.Notes, repo.elsewhere()...)
	}
	return found, nil
}

var pinned = kit.Lazy(`uses:\s*["']?(([\w./-]+)@[0-9a-f]{40})["']?(?:[ \t]+(#[ -~]*))?`)

func (f *Found) read(tree kit.Tree) (workflows []workflow, err error) {
	files, err := tree.Files()
	if err != nil {
		return nil, err
	}
	for _, file := range list.Filter(files, isWorkflow) {
		data, err := tree.Read(file)
		if err != nil {
			return nil, err
		}
		parsed, ok := parse(data)
		if !ok {
			f.Notes = append(f.Notes, plainNote(file+" is not valid YAML, so it was not searched for a test job."))
			continue
		}
		workflows = append(workflows, workflow{file, parsed})
		for _, m := range pinned().FindAllStringSubmatch(textfile.Decode(data), -1) {
			f.Pins[m[2]], f.Versions[m[1]] = m[1], strings.TrimSpace(m[3])
		}
	}
	return workflows, nil
}

func isWorkflow(file string) bool {
	return path.Dir(file) == Dir && (path.Ext(file) == ".yml" || path.Ext(file) == ".yaml")
}

func parse(data []byte) (workflow yaml.MapSlice, ok bool) {
	if len(data) > maxWorkflowBytes {
		return nil, false
	}
	err := yaml.UnmarshalWithOptions([]byte(textfile.Decode(data)), &workflow, yaml.UseOrderedMap())
	return workflow, err == nil
}

func some(names []string) string {
	text := strings.Join(list.First(names, maxNamed), ", ")
	if more := len(names) - maxNamed; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// plainNote keeps names from the workflow from breaking out of a YAML comment.
func plainNote(text string) string { return strings.Join(strings.Fields(redact.Name(text)), " ") }

func (j *Job) note(format string, args ...any) {
	if note := plainNote(fmt.Sprintf(format, args...)); !slices.Contains(j.Notes, note) {
		j.Notes = append(j.Notes, note)
	}
}
