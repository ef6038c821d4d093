package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/release"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/textfile"
)

// maxRepos bounds the repositories that are checked without being named.
const maxRepos = 20

// files reads one file of a repository.
type files func(path string) ([]byte, error)

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, github.ErrNotFound)
}

func (r *Report) checkRepos(ctx context.Context, app *github.App, installations []github.Installation, named []string) {
	for _, name := range named {
		switch i, err := app.InstallationFor(ctx, name); {
		case isAbsent(err):
			r.on("repository", name).fail("the App is not installed on it",
				"Check the name, and add it to the installation's repositories.")
		case err != nil:
			r.on("repository", name).unknown(err)
		default:
			r.checkRemote(ctx, app, i.ID, name)
		}
	}
	if len(named) > 0 {
		return
	}
	checked := 0
	for _, i := range installations {
		repos, err := app.Repositories(ctx, i.ID)
		if err != nil {
			r.on("repository", i.Account).unknown(err)
		}
		for _, repo := range repos {
			if repo.Archived || path.Base(repo.FullName) == ".github" {
				continue
			}
			if checked++; checked > maxRepos {
				r.on("repository", "").warn(fmt.Sprintf("only the first %d were checked", maxRepos),
					"Name others: `flaketender doctor OWNER/REPO`.")
				return
			}
			r.checkRemote(ctx, app, i.ID, repo.FullName)
		}
	}
}

func (r *Report) checkRemote(ctx context.Context, app *github.App, installation int64, name string) {
	in := func(repo string) files { return app.Repo(installation, repo).Files(ctx) }
	home := name
	found, err := config.Find(in(home))
	if err == nil && found.Path == "" {
		home = path.Dir(name) + "/.github"
		found, err = config.Find(in(home))
	}
	r.checkWorkflow(name, in(name), r.checkConfig(name, found.Path+" in "+home, found, err))
}

func (r *Report) checkCheckout(dir string) {
	const subject = "this checkout"
	read := func(path string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, filepath.FromSlash(path))) }
	found, err := config.FindIn(dir)
	r.checkWorkflow(subject, read, r.checkConfig(subject, found.Path, found, err))
}

// checkConfig judges the result of looking for a config file, and returns the
// config to go on with.
func (r *Report) checkConfig(subject, file string, found config.File, err error) config.Repo {
	check, cfg := r.on("config", subject), config.Default()
	if err == nil {
		cfg, err = found.Parse()
	}
	switch bad, isBad := errors.AsType[*config.Error](err); {
	case isBad:
		if bad.Line > 0 {
			file += fmt.Sprintf(", line %d", bad.Line)
		}
		check.fail(file+": "+bad.Problem, bad.Mend)
		return config.Default()
	case err != nil:
		check.unknown(err)
	case found.Path == "":
		check.ok("no file, so the defaults apply")
	case found.Ignored != "":
		check.warn(found.Ignored+" is not read, since there is "+file, "Keep one of the two.")
	case cfg.DryRun:
		check.warn(file+" asks for a dry run, so the bot writes nothing", "Remove dry_run when you are ready.")
	default:
		check.ok(file + " is valid")
	}
	return cfg
}

func (r *Report) checkWorkflow(subject string, read files, cfg config.Repo) {
	check, file := r.on("workflow", subject), ".github/workflows/"+cfg.Sweep.Workflow
	data, err := read(file)
	switch {
	case isAbsent(err):
		check.warn("there is no "+file+", so Actions runs no sweeps",
			"Run `flaketender init` in a checkout, and merge the workflow into the default branch.")
	case err != nil:
		check.unknown(err)
	default:
		const again = "Move it aside, run `flaketender init`, and carry your own steps over."
		text := textfile.Decode(data)
		switch fault := workflowFault(text); {
		case fault != "":
			check.fail(file+" "+fault, again)
		case strings.Contains(text, release.Unowned):
			check.fail(file+" installs "+release.Unowned+", and whoever takes that name can run code in your CI", again)
		case strings.Contains(text, "vars."+release.Variable):
			check.warn(file+" can run sweeps once "+release.Variable+" is set, which the App cannot see", release.HowToSet)
		default:
			check.ok(file + " can run sweeps")
		}
	}
}

// workflowFault says what would keep the bot from starting a sweep or reading
// its result, if anything.
func workflowFault(text string) string {
	var workflow struct {
		RunName string `yaml:"run-name"`
		// On can also be one event's name, or a list of them.
		On yaml.RawMessage `yaml:"on"`
	}
	if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
		return "is not valid YAML: " + yaml.FormatError(err, false, false)
	}
	var on struct {
		Dispatch struct {
			Inputs map[string]struct{} `yaml:"inputs"`
		} `yaml:"workflow_dispatch"`
	}
	if yaml.Unmarshal(workflow.On, &on) != nil || on.Dispatch.Inputs == nil {
		return "has no workflow_dispatch trigger with inputs"
	}
	inputs := []string{sweep.InputID, sweep.InputPlan, sweep.InputRunner, sweep.InputRef}
	missing := slices.DeleteFunc(inputs, func(name string) bool {
		_, declared := on.Dispatch.Inputs[name]
		return declared
	})
	switch {
	case len(missing) > 0:
		return "lacks the inputs " + strings.Join(missing, ", ")
	case !strings.Contains(workflow.RunName, "inputs."+sweep.InputID):
		return "has no run-name with inputs." + sweep.InputID + ", by which the bot finds its run"
	case !strings.Contains(text, "upload-artifact") ||
		!strings.Contains(strings.ReplaceAll(text, sweep.ReportFile, ""), sweep.ArtifactName):
		return "uploads no artifact named " + sweep.ArtifactName
	}
	return ""
}
