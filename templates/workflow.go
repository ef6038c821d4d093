package templates

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/release"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testjob"
)

const (
	// Unless its plan says, a job's time limit is the day's sweep budget and this much for its set-up,
	// within GitHub's own limit.
	workflowSetupMinutes = 30
	workflowMaxMinutes   = 360
)

var (
	//go:embed workflow.yml.tmpl
	workflowText string
	//go:embed install.sh
	installScript string
)

// The actions that every sweep uses. They are pinned, since a repository may allow no other kind.
// An Enterprise Server has only the versions that came with it, and needs the third of upload-artifact.
var (
	checkoutAction = action{"actions/checkout", "de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2", "v4"}
	cacheAction    = action{"actions/cache", "27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5", "v4"}
	uploadAction   = action{"actions/upload-artifact", "b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0", "v3"}
)

type action struct{ name, version, onEnterprise string }

// in prefers the version that the repository has pinned.
func (a action) in(o WorkflowOptions) string {
	if o.Enterprise {
		a.version = a.onEnterprise
	}
	return cmp.Or(o.Pins[a.name], a.name+"@"+a.version)
}

// WorkflowOptions describes a repository's sweep workflow. The zero value works.
type WorkflowOptions struct {
	testjob.Found
	// Runners chooses the set-up steps when there is no Job to copy them from.
	Runners []runner.Use
	// Source is empty if the repository's variable is to give it.
	Source release.Source
	// Enterprise is true for GitHub Enterprise Server.
	Enterprise bool
	// MinutesPerDay is the config's sweep budget.
	MinutesPerDay int
}

// Workflow returns the Actions workflow that runs the bot's sweeps.
func Workflow(o WorkflowOptions) string {
	job := o.Job
	if job == nil {
		job = &testjob.Job{Steps: workflowSteps(o.Runners)}
	}
	data := struct {
		*testjob.Job
		Source, Install, CheckoutAction, Cache, Upload string
		Built                                          bool
		Minutes                                        int
		ID, Plan, Runner, Ref, Artifact, Report        string
	}{
		job, cmp.Or(string(o.Source), "${{ vars."+release.Variable+" }}"), installScript,
		checkoutAction.in(o), cacheAction.in(o), uploadAction.in(o), !o.Source.IsArchive(),
		min(workflowMaxMinutes, max(o.MinutesPerDay, workflowSetupMinutes)+workflowSetupMinutes),
		sweep.InputID, sweep.InputPlan, sweep.InputRunner, sweep.InputRef, sweep.ArtifactName, sweep.ReportFile,
	}
	// Actions has taken {{ }} for its own expressions.
	funcs := template.FuncMap{"yaml": workflowYAML, "indent": workflowIndent}
	page := template.New("workflow").Delims("<<", ">>").Funcs(funcs)
	var text strings.Builder
	if err := template.Must(page.Parse(workflowText)).Execute(&text, data); err != nil {
		panic(fmt.Sprintf("the embedded workflow template is wrong: %v", err))
	}
	// The tools that raise a pin read its version from the comment.
	return pinAtEnd().ReplaceAllStringFunc(text.String(), func(pin string) string {
		return strings.TrimSpace(pin + " " + o.Versions[pin])
	})
}

var pinAtEnd = kit.Lazy(`(?m)[\w./-]+@[0-9a-f]{40}$`)

func workflowYAML(value any) (string, error) {
	text, err := yaml.MarshalWithOptions(value, yaml.UseLiteralStyleIfMultiline(true), yaml.IndentSequence(true))
	if _, list := value.([]yaml.MapSlice); list {
		// A list by itself comes out indented.
		return strings.TrimSpace(strings.ReplaceAll(string(text), "\n  ", "\n")), err
	}
	return strings.TrimSpace(string(text)), err
}

func workflowIndent(spaces int, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			out.WriteString("\n")
		} else {
			out.WriteString(strings.Repeat(" ", spaces) + line)
		}
	}
	return out.String()
}
