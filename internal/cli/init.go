package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/release"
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
	// Source is where the workflow gets flaketender, unless a repository variable says.
	Source release.Source `json:"source,omitempty"`
	Check  *initCheck     `json:"check,omitempty"`
}

// initFlags are what a person may choose.
type initFlags struct {
	source, job       string
	enterprise, check bool
}

func (a *app) initCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a repository's config and its sweep workflow",
		Long: `Find the job that runs a checkout's unit tests. Write its command into a short config, and its
set-up steps and services into the sweep workflow. Nothing is overwritten.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, err := checkoutRoot(append(args, ".")[0])
			if err != nil {
				return err
			}
			sayFlawsIn(cmd, root, configFiles, workflowFiles)
			result, err := initCheckout(cmd.Context(), root, f)
			if err != nil {
				return err
			}
			if f.check {
				result.Check, err = checkWithOneTest(cmd, root)
			}
			return errors.Join(a.print(cmd, result, result.String()), err)
		},
	}
	cmd.Flags().StringVar(&f.source, "source", "", "where the workflow gets flaketender: a Go module, a git URL with an "+
		"optional #REF, or a release archive's URL (default: where this binary came from, else a repository variable)")
	cmd.Flags().StringVar(&f.job, "job", "",
		"the job to copy: its id, FILE/ID, or the name of one leg as Actions shows it (default: the unit tests')")
	cmd.Flags().BoolVar(&f.check, "check", false, "then run one real test here, as a sweep would")
	cmd.Flags().BoolVar(&f.enterprise, "enterprise", strings.Contains(os.Getenv("GITHUB_API_URL"), "/api/v3"),
		"write the workflow for GitHub Enterprise Server")
	return cmd
}

func initCheckout(ctx context.Context, root string, f initFlags) (*initResult, error) {
	source, err := release.Parse(f.source)
	if err != nil {
		return nil, fmt.Errorf("--source: %w", err)
	}
	result := &initResult{Written: []string{}, Kept: []string{}, Notes: []string{}}
	cfg, err := config.Load(root)
	if err != nil {
		cfg, result.Notes = config.Default(), append(result.Notes, err.Error())
	}
	tree := kit.DirTree(root)
	options := templates.WorkflowOptions{Enterprise: f.enterprise, MinutesPerDay: cfg.Sweep.MinutesPerDay}
	if options.Runners, err = runner.Detect(cfg.Project(tree)); err != nil {
		return nil, err
	}
	if options.Found, err = testjob.Find(tree, f.job); err != nil {
		return nil, err
	}
	result.Runners = append([]runner.Use{}, options.Runners...)
	var changes []kit.Change
	write := func(file string, content func() string) {
		if _, err := os.Lstat(filepath.Join(root, filepath.FromSlash(file))); err == nil {
			result.Kept = append(result.Kept, file)
			return
		}
		changes = append(changes, kit.Change{Path: file, Content: []byte(content())})
		result.Written = append(result.Written, file)
	}
	found, _ := config.FindIn(root) // Load has told of any error.
	write(cmp.Or(found.Path, config.Path), func() string {
		return templates.StarterConfig(options.Runners, options.Rules())
	})
	if len(changes) == 0 && len(cfg.Paths) == 0 && len(options.Rules()) > 0 {
		result.Notes = append(result.Notes, "For the bot's commands to start tests as CI does, add this to the config:\n"+
			strings.TrimSpace(templates.PathRules(options.Rules())))
	}
	write(path.Join(testjob.Dir, cfg.Sweep.Workflow), func() string {
		options.Source = result.pin(ctx, source)
		result.explain(options.Found)
		return templates.Workflow(options)
	})
	return result, kit.Apply(root, changes)
}

// pin chooses the workflow's source. An archive that nobody asked for is taken only with its checksum.
func (r *initResult) pin(ctx context.Context, given release.Source) (source release.Source) {
	if source = cmp.Or(given, release.Own()); source.Unchecked() {
		var err error
		if source, err = source.Checked(ctx); err != nil {
			source = given
			r.Notes = append(r.Notes, "The archive's checksum could not be read ("+err.Error()+"). "+
				"Put #sha256= and the checksum after its URL.")
		}
	}
	if source == "" {
		r.Notes = append(r.Notes, "Sweeps cannot start until they know where to get flaketender. "+release.HowToSet)
	}
	r.Source = source
	return source
}

func (r *initResult) explain(found testjob.Found) {
	r.Notes = append(r.Notes, found.Notes...)
	if found.Job == nil {
		r.Notes = append(r.Notes,
			"No workflow here runs tests, so the set-up steps are a guess: check them, or name the job with --job.")
		return
	}
	r.TestJob = found.Job.Name + " in " + found.Job.File
	r.Notes = append(r.Notes, found.Job.Notes...)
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
	switch {
	case r.Check != nil && r.Check.Passed:
		fmt.Fprintf(&text, "Checked: %s passed, as `%s`\n", r.Check.Test, r.Check.Command)
	case r.Check == nil && len(r.Written) > 0:
		text.WriteString("\n`flaketender init --check` runs one real test by this config.\n")
	}
	if len(r.Written) > 0 {
		text.WriteString("Next, commit what was written to the default branch.\n")
	}
	return text.String()
}
