package sweep

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/internal/git"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// workspace is the folder in which trials run: the checkout, or a scratch copy.
type workspace struct {
	root    string
	project kit.Project
	commit  string
	// scratch is true for a copy, which may be edited.
	scratch bool
	// temp is the sweep's temporary folder.
	temp  string
	guard *process.Guard
	// moves is true of a copy in which one commit follows another.
	moves bool

	building sync.Mutex
	// built holds how each build ended, by its steps.
	built map[string]error
}

// sibling returns another workspace of the same sweep.
func (w *workspace) sibling(root, commit string, project kit.Project) *workspace {
	return &workspace{
		root: root, temp: w.temp, guard: w.guard, commit: commit, project: project, built: map[string]error{},
	}
}

// close ends the sweep's use of its temporary folder.
func (w *workspace) close() {
	if w.temp != "" {
		removeAll(w.temp)
	}
	if w.guard != nil {
		w.guard.Close()
	}
}

// copy returns a new copy of the workspace's folder, under the same name.
func (w *workspace) copy(ctx context.Context) (string, error) {
	parent, err := os.MkdirTemp(w.temp, "copy")
	if err != nil {
		return "", err
	}
	root := filepath.Join(parent, filepath.Base(w.root))
	if err := copyCheckout(ctx, w.root, root); err != nil {
		return "", fmt.Errorf("making a scratch copy: %w", err)
	}
	return root, nil
}

// isolate moves to a scratch copy, if this is still the checkout.
func (w *workspace) isolate(ctx context.Context) error {
	if w.scratch {
		return nil
	}
	root, err := w.copy(ctx)
	if err == nil {
		w.root, w.scratch = root, true
		clear(w.built)
	}
	return err
}

// edit makes changes, never in the checkout.
func (w *workspace) edit(ctx context.Context, changes []kit.Change) error {
	if len(changes) == 0 {
		return nil
	}
	if err := w.isolate(ctx); err != nil {
		return err
	}
	clear(w.built)
	w.project.Tree = kit.Overlay(w.project.Tree, changes)
	return kit.Apply(w.root, changes)
}

// process turns a runner's command, or one of its steps, into a program to start here.
func (w *workspace) process(c kit.Command, args []string) process.Command {
	dir := filepath.Join(w.root, filepath.FromSlash(c.Dir))
	command := process.Command{Args: args, Dir: dir, Env: slices.Clone(c.Env), Guard: w.guard}
	if w.scratch {
		// A test that runs git in a copy must not find the user's repository, by a variable or by looking upward.
		command.Unset, command.Env = git.Variables, append(command.Env, "GIT_CEILING_DIRECTORIES="+w.temp)
		// Python would import a package installed from the checkout.
		putFirst(&command, "PYTHONPATH", dir, filepath.Join(dir, "src"), w.root, filepath.Join(w.root, "src"))
		if exists(filepath.Join(dir, ".venv")) || exists(filepath.Join(w.root, ".venv")) {
			// That is a link to the user's own, into which uv would install the copy.
			command.Env = append(command.Env, "UV_NO_SYNC=1")
		}
	}
	if w.moves {
		// It trusts its cache if a file's size and second are unchanged, as they can be between two commits.
		command.Env = append(command.Env, "PYTHONDONTWRITEBYTECODE=1")
	}
	for variable, folder := range c.Paths {
		putFirst(&command, variable, folder)
	}
	skipLauncher(&command, c.Bin)
	return command
}

// prepare writes a command's files, and runs its Before steps unless they have been run.
func (w *workspace) prepare(ctx context.Context, c kit.Command, scratch string) error {
	if err := writeFiles(scratch, c.Files); err != nil || len(c.Before) == 0 {
		return err
	}
	steps := c.Dir + "\x00" + strings.Join(slices.Concat(c.Before...), "\x00")
	w.building.Lock()
	defer w.building.Unlock()
	err, done := w.built[steps]
	if !done {
		if err = w.build(ctx, c, scratch); ctx.Err() != nil {
			return ctx.Err()
		}
		w.built[steps] = err
	}
	return err
}

func writeFiles(folder string, files map[string]string) error {
	for name, content := range files {
		name = inScratch(folder, name)
		// A file that is written again loses what a runtime has cached of it.
		if old, err := os.ReadFile(name); err == nil && string(old) == content {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (w *workspace) build(ctx context.Context, c kit.Command, scratch string) error {
	ctx, cancel := context.WithTimeout(ctx, firstSuiteLimit)
	defer cancel()
	if c.Inputs != nil {
		if err := writeFiles(scratch, c.Inputs()); err != nil {
			return err
		}
	}
	// A go command that is killed leaves its work folder behind.
	c.Env = append(slices.Clip(c.Env), "GOTMPDIR="+w.temp)
	output := filepath.Join(scratch, outputFile)
	for _, step := range c.Before {
		ended, err := runProcess(ctx, w.process(c, step), output)
		if err != nil {
			return err
		}
		if ended.Code != 0 {
			return fmt.Errorf("the build failed: %s", lastLines(tail(output)))
		}
	}
	return nil
}

func inScratch(scratch, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(scratch, filepath.FromSlash(name))
}
