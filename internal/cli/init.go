package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testjob"
	"github.com/flaketender/flaketender/templates"
)

// initResult is what init found and did.
type initResult struct {
	Runners []runner.Use `json:"runners"`
	// TestJob names the job whose set-up was copied.
	TestJob string   `json:"test_job,omitempty"`
	Written []string `json:"written"`
	Kept    []string `json:"kept"`
	Notes   []string `json:"notes"`
}

func (a *app) initCommand() *cobra.Command {
	var options templates.WorkflowOptions
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a repository's config and its sweep workflow",
		Long: `Find a checkout's test runners, and write a short config and the sweep workflow,
with the set-up steps and services of the repository's own test job. Nothing is overwritten.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, err := checkoutRoot(append(args, ".")[0])
			if err != nil {
				return err
			}
			sayFlawsIn(cmd, root, configFiles, workflowFiles)
			result, err := initCheckout(root, options)
			if err != nil {
				return err
			}
			return a.print(cmd, result, result.String())
		},
	}
	cmd.Flags().StringVar(&options.Source, "source", templates.WorkflowSource,
		"where the workflow gets flaketender: a Go module, a git URL with an optional #REF, or a release archive's URL")
	cmd.Flags().BoolVar(&options.Enterprise, "enterprise", strings.Contains(os.Getenv("GITHUB_API_URL"), "/api/v3"),
		"write the workflow for GitHub Enterprise Server")
	return cmd
}

func checkSource(source string) error {
	likeOptionOrPath := strings.HasPrefix(source, "-") || strings.HasPrefix(source, ".")
	if strings.ContainsAny(source, " \t\r\n") || strings.Contains(source, "${{") || likeOptionOrPath {
		return fmt.Errorf("--source %q is not a Go module, a git URL or an archive's URL", source)
	}
	if address, err := url.Parse(source); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
		return errors.New("--source holds a login, which would be committed; " +
			"put the token in the repository secret FLAKETENDER_SOURCE_TOKEN")
	}
	return nil
}

func initCheckout(root string, options templates.WorkflowOptions) (*initResult, error) {
	if err := checkSource(options.Source); err != nil {
		return nil, err
	}
	result := &initResult{Written: []string{}, Kept: []string{}, Notes: []string{}}
	cfg, err := config.Load(root)
	if err != nil {
		cfg, result.Notes = config.Default(), append(result.Notes, err.Error())
	}
	tree := kit.DirTree(root)
	if options.Runners, err = runner.Detect(cfg.Project(tree)); err != nil {
		return nil, err
	}
	var unread []string
	if options.Job, unread, err = testjob.Find(tree); err != nil {
		return nil, err
	}
	options.MinutesPerDay, result.Runners = cfg.Sweep.MinutesPerDay, append([]runner.Use{}, options.Runners...)
	workflow := path.Join(testjob.Dir, cfg.Sweep.Workflow)
	found, _ := config.FindIn(root) // Load has told of any error.
	var changes []kit.Change
	for _, file := range []kit.Change{
		{Path: cmp.Or(found.Path, config.Path), Content: []byte(templates.StarterConfig(options.Runners))},
		{Path: workflow, Content: []byte(templates.Workflow(options))},
	} {
		if _, err := os.Lstat(filepath.Join(root, filepath.FromSlash(file.Path))); err == nil {
			result.Kept = append(result.Kept, file.Path)
		} else {
			changes, result.Written = append(changes, file), append(result.Written, file.Path)
		}
	}
	if slices.Contains(result.Written, workflow) {
		result.explain(options.Job, unread)
	}
	return result, kit.Apply(root, changes)
}

func (r *initResult) explain(job *testjob.Job, unread []string) {
	for _, file := range unread {
		r.Notes = append(r.Notes, file+" is not valid YAML, so it was not searched for a test job.")
	}
	if job == nil {
		r.Notes = append(r.Notes, "No workflow here runs tests, so the set-up steps are a guess: check them.")
		return
	}
	r.TestJob = job.Name + " in " + job.File
	r.Notes = append(r.Notes, job.Notes...)
}

func (r *initResult) String() string {
	var text strings.Builder
	for _, use := range r.Runners {
		fmt.Fprintf(&text, "Found %s in %s\n", use.Runner, use.Dir)
	}
	if len(r.Runners) == 0 {
		text.WriteString("Found no test runner; name yours under paths in the config\n")
	}
	if r.TestJob != "" {
		fmt.Fprintf(&text, "Copied the set-up of the job %s\n", r.TestJob)
	}
	for _, name := range r.Written {
		fmt.Fprintf(&text, "Wrote %s\n", name)
	}
	for _, name := range r.Kept {
		fmt.Fprintf(&text, "Kept %s, which already exists\n", name)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "Note: %s\n", note)
	}
	if len(r.Written) > 0 {
		text.WriteString("\nNext, commit what was written to the default branch.\n")
	}
	return text.String()
}
