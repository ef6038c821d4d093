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
	temp string
	env  []string

	building sync.Mutex
	// built holds the last build whose output went to each place.
	built map[string]build
}

type build struct {
	steps string
	err   error
}

func newWorkspace(root, temp, commit string, project kit.Project) *workspace {
	return &workspace{root: root, temp: temp, commit: commit, project: project, built: map[string]build{}}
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

func (w *workspace) start(ctx context.Context, c kit.Command, args []string, output string) (process.Exit, error) {
	dir := filepath.Join(w.root, filepath.FromSlash(c.Dir))
	command := process.Command{Args: args, Dir: dir, Env: slices.Concat(w.env, c.Env)}
	if w.scratch {
		// A test that runs git in a copy must not find the user's repository, by a variable or by looking upward.
		command.Unset, command.Env = git.Variables, append(command.Env, "GIT_CEILING_DIRECTORIES="+w.temp)
	}
	return runProcess(ctx, command, output)
}

// prepare writes a command's files, and runs its Before steps unless they have been run.
func (w *workspace) prepare(ctx context.Context, c kit.Command, scratch string) error {
	for name, content := range c.Files {
		name = inScratch(scratch, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	if len(c.Before) == 0 {
		return nil
	}
	steps := c.Dir + "\x00" + strings.Join(slices.Concat(c.Before...), "\x00")
	place := steps
	if strings.Contains(filepath.ToSlash(steps), filepath.ToSlash(scratch)) {
		place = scratch
	}
	w.building.Lock()
	defer w.building.Unlock()
	if w.built[place].steps != steps {
		err := w.build(ctx, c, filepath.Join(scratch, outputFile))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		w.built[place] = build{steps, err}
	}
	return w.built[place].err
}

func (w *workspace) build(ctx context.Context, c kit.Command, output string) error {
	ctx, cancel := context.WithTimeout(ctx, firstSuiteLimit)
	defer cancel()
	// A go command that is killed leaves its work folder behind.
	c.Env = append(slices.Clip(c.Env), "GOTMPDIR="+w.temp)
	for _, step := range c.Before {
		ended, err := w.start(ctx, c, step, output)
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
