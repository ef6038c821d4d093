package templates

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testjob"
)

const (
	// WorkflowSource is where the workflow gets flaketender unless told otherwise.
	WorkflowSource = "github.com/flaketender/flaketender@latest"

	// Unless its plan says, a job's time limit is the day's sweep budget and this much for its set-up,
	// within GitHub's own limit.
	workflowSetupMinutes = 30
	workflowMaxMinutes   = 360
)

//go:embed workflow.yml.tmpl
var workflowText string

// WorkflowOptions describes a repository's sweep workflow. The zero value works.
type WorkflowOptions struct {
	// Runners chooses the set-up steps when there is no Job to copy them from.
	Runners []runner.Use
	Job     *testjob.Job
	// Source is a Go module, a git URL with an optional #REF, or the URL of a release archive.
	Source string
	// Enterprise is true for GitHub Enterprise Server, which needs an older upload action.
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
	source := cmp.Or(o.Source, WorkflowSource)
	kind := workflowSourceKind(source)
	if kind == "module" && !strings.Contains(source, "@") {
		source += "@latest"
	}
	data := struct {
		*testjob.Job
		Source, SourceKind                      string
		Enterprise                              bool
		Minutes                                 int
		ID, Plan, Runner, Ref, Artifact, Report string
	}{
		job, source, kind, o.Enterprise,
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
	return text.String()
}

func workflowSourceKind(source string) string {
	address, _, _ := strings.Cut(source, "?")
	for _, suffix := range []string{".tar.gz", ".tgz", ".zip", ".{ext}"} {
		if strings.HasSuffix(address, suffix) {
			return "archive"
		}
	}
	if strings.Contains(source, ":") || strings.HasPrefix(source, "/") {
		return "git"
	}
	return "module"
}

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
