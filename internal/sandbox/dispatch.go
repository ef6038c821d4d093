package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

const (
	maxInputs           = 25
	maxEnterpriseInputs = 10
	maxInputCharacters  = 65535
	dispatchEvent       = "workflow_dispatch"
)

// Dispatch is a workflow run that the App has started.
type Dispatch struct {
	*Run
	Context context.Context // ends when the sandbox closes
}

// Checkout writes the run's commit into a folder.
func (run *Run) Checkout(dir string) error { return run.Repo.Checkout(run.Commit, dir) }

// OnDispatch sets what plays the runner for each dispatched workflow, in a
// goroutine of its own. Without one, a run waits for Run.Complete.
func (s *Sandbox) OnDispatch(runner func(Dispatch) Result) {
	defer s.lock()()
	s.onDispatch = runner
}

type workflowInput struct {
	Required bool   `json:"required"`
	Default  string `json:"default"`
}

type workflow struct {
	Name    string   `json:"name"`
	RunName string   `json:"run-name"`
	On      triggers `json:"on"`
}

// triggers holds each event's inputs.
type triggers map[string]trigger

type trigger struct {
	Inputs map[string]workflowInput `json:"inputs"`
}

// UnmarshalYAML takes "on" as one name, a list or a map.
func (t *triggers) UnmarshalYAML(decode func(any) error) error {
	var names []string
	var name string
	var events map[string]yaml.RawMessage
	var dispatch struct {
		Trigger trigger `json:"workflow_dispatch"`
	}
	if decode(&events) == nil {
		if err := decode(&dispatch); err != nil {
			return err
		}
	} else if decode(&names) != nil {
		if err := decode(&name); err != nil {
			return err
		}
	}
	if _, ok := events[dispatchEvent]; ok || name == dispatchEvent || slices.Contains(names, dispatchEvent) {
		*t = triggers{dispatchEvent: dispatch.Trigger}
	}
	return nil
}

// inputs checks the given inputs against those declared, and adds defaults.
func (w workflow) inputs(given map[string]string, limit int) (map[string]string, error) {
	trigger, ok := w.On[dispatchEvent]
	if !ok {
		return nil, errors.New("the workflow does not have a 'workflow_dispatch' trigger")
	}
	if len(trigger.Inputs) > limit {
		return nil, fmt.Errorf("you may only define up to %d inputs", limit)
	}
	size := 0
	for name, value := range given {
		if _, ok := trigger.Inputs[name]; !ok {
			return nil, fmt.Errorf("unexpected inputs provided: [%q]", name)
		}
		size += len(name) + utf8.RuneCountInString(value)
	}
	if size > maxInputCharacters {
		return nil, errors.New("inputs are too large")
	}
	all := map[string]string{}
	for name, input := range trigger.Inputs {
		if all[name] = cmp.Or(given[name], input.Default); input.Required && all[name] == "" {
			return nil, fmt.Errorf("required input '%s' not provided", name)
		}
	}
	return all, nil
}

// inputExpression matches an expression that starts with an input, the only kind that is evaluated.
var inputExpression = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{\{\s*(?:github\.event\.)?inputs\.([\w-]+)[^}]*\}\}`)
})

func (w workflow) title(inputs map[string]string) string {
	return inputExpression().ReplaceAllStringFunc(cmp.Or(w.RunName, w.Name), func(expression string) string {
		return inputs[inputExpression().FindStringSubmatch(expression)[1]]
	})
}

func (r *Repo) workflowFile(commit *gitstore.Commit, name string) ([]byte, bool) {
	if commit == nil {
		return nil, false
	}
	entry, ok := r.git.Find(commit.Tree, workflowFolder+name)
	return r.git.Blobs[entry.SHA], ok
}

func (c *call) dispatch() reply {
	var request struct {
		Ref     string
		Inputs  map[string]string
		Details bool `json:"return_run_details"`
	}
	if !c.decode(&request) || request.Details && c.options.Enterprise {
		return invalid("Invalid request")
	}
	name := c.PathValue("workflow_id")
	if _, ok := c.repo.workflowFile(c.repo.resolve(""), name); !ok {
		return notFound()
	}
	text, ok := c.repo.workflowFile(c.repo.branches[request.Ref], name)
	if !ok {
		return invalid("No ref found for: " + request.Ref)
	}
	w := workflow{Name: workflowFolder + name}
	if err := yaml.Unmarshal(text, &w); err != nil {
		return invalid("failed to parse workflow: " + err.Error())
	}
	limit := maxInputs
	if c.options.Enterprise {
		limit = maxEnterpriseInputs
	}
	inputs, err := w.inputs(request.Inputs, limit)
	if err != nil {
		return invalid(err.Error())
	}

	run := c.repo.newRun(RunOptions{
		Workflow: name, Name: w.Name, Event: dispatchEvent, By: c.who.login, Branch: request.Ref,
	})
	run.Inputs, run.title = inputs, w.title(inputs)
	c.play(run.start())
	if !request.Details {
		return reply{status: http.StatusNoContent}
	}
	return ok200(struct {
		ID      int64  `json:"workflow_run_id"`
		RunURL  string `json:"run_url"`
		HTMLURL string `json:"html_url"`
	}{run.ID, run.apiURL(), run.htmlURL()})
}

func (s *Sandbox) play(run *Run) {
	runner := s.onDispatch
	if runner == nil || s.closing.Err() != nil {
		return
	}
	s.running++
	s.workers.Go(func() {
		defer func() {
			defer s.lock()()
			s.running--
			s.changed.Broadcast()
		}()
		run.Complete(runner(Dispatch{run, s.closing}))
	})
}
