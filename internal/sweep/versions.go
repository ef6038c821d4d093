package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/git"
	"github.com/flaketender/flaketender/internal/runner"
)

// hiddenError is a change that hides the failure, in words that follow "the change".
type hiddenError string

func (e hiddenError) Error() string { return "The change " + string(e) + ", which is no fix." }

// versions returns the test in scratch copies of the code before a change and after it.
func (j *job) versions(ctx context.Context, checkout *workspace, c *Contrast) (before, after *stage, err error) {
	old, err := checkout.copyAt(ctx, j.task.Before, &c.Before)
	if err != nil {
		return nil, nil, err
	}
	changed, err := checkout.copyAt(ctx, j.task.After, &c.After)
	if err != nil {
		return nil, nil, err
	}
	was, err := findAgain(old.project, j.task.Test)
	if err != nil {
		return nil, nil, fmt.Errorf("in the old code, %w", err)
	}
	now, err := findAgain(changed.project, was)
	if errors.Is(err, runner.ErrNotFound) {
		return nil, nil, hiddenError("removes or renames the test")
	} else if err != nil {
		return nil, nil, fmt.Errorf("in the new code, %w", err)
	}
	j.result.Test = runner.Identify(now)
	if was.Resolved {
		if how, err := runner.Hides(old.project, changed.project, was, now); err != nil {
			return nil, nil, err
		} else if how != "" {
			return nil, nil, hiddenError(how)
		}
	}
	if before, err = j.stageOf(ctx, old, was); err != nil {
		return nil, nil, fmt.Errorf("the old code cannot run the test: %w", err)
	}
	if after, err = j.stageOf(ctx, changed, now); err != nil {
		return nil, nil, fmt.Errorf("the new code cannot run the test: %w", err)
	}
	j.result.Undone = after.undone
	return before, after, nil
}

// stageOf returns a stage on which the test has been built.
func (j *job) stageOf(ctx context.Context, w *workspace, test flake.Test) (*stage, error) {
	task := j.task
	task.Test = test
	s, err := newStage(ctx, w, task)
	if err != nil {
		return nil, err
	}
	if err := j.canApply(s, task.Under); err != nil {
		return nil, err
	}
	return s, s.buildFor(ctx, setup{})
}

// copyAt returns a scratch copy at a revision, or with none of the working tree, and notes which in side.
func (w *workspace) copyAt(ctx context.Context, rev string, side *Side) (*workspace, error) {
	if rev == "" {
		// Outside git, nothing is known to have changed.
		changes, _ := git.Ask(ctx, w.root, "status", "--porcelain", "--untracked-files=no")
		side.Commit, side.Uncommitted = w.commit, changes != ""
		copied := w.sibling(w.root, w.commit, w.project)
		return copied, copied.isolate(ctx)
	}
	var err error
	if side.Commit, err = commitOf(ctx, w.root, rev); err != nil {
		return nil, err
	}
	h, err := w.history(ctx)
	if err != nil {
		return nil, err
	}
	// A file that has been added and not yet committed is part of the change.
	added, err := git.Ask(ctx, w.root, "diff", "--cached", "--name-only", "--relative", "--no-renames", "-z",
		"--diff-filter=A")
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsFuncSeq(added, func(r rune) bool { return r == 0 }) {
		_ = os.Remove(filepath.Join(h.root, filepath.FromSlash(name))) // It may have been deleted since.
	}
	copied, err := h.at(ctx, side.Commit)
	if err == nil {
		copied.moves = false
	}
	return copied, err
}
