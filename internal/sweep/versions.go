package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/git"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// hiddenError is a change that hides the failure, in words that follow "the change".
type hiddenError string

func (e hiddenError) Error() string { return "The change " + string(e) + ", which is no fix." }

// triesToPass is how many plain trials show whether the old code can do without the untracked files.
const triesToPass = 10

// versions returns the test in scratch copies of the code before a change and after it.
//
// Untracked files are part of a person's change, unless the old code cannot pass without them: a test that only lacks
// its local settings would look fixed. In CI they are what the set-up made.
func (j *job) versions(ctx context.Context, checkout *workspace, c *proof.Contrast) (before, after *stage, err error) {
	var untracked []string
	if j.forPerson && j.task.After == "" {
		// Outside git there is no old code, which is said later.
		untracked, _ = gitNames(ctx, checkout.root, "ls-files", "--others", "--exclude-standard")
	}
	before, after, err = j.versionsWithout(ctx, checkout, c, untracked)
	if len(untracked) == 0 || errors.As(err, new(hiddenError)) {
		return before, after, err
	}
	plain := setup{stage: before, under: recipe.Plain, copies: 1, aside: true}
	if err == nil && slices.ContainsFunc(j.batch(ctx, plain, triesToPass, passed), passed) {
		c.After.Uncommitted = true
		return before, after, nil
	}
	return j.versionsWithout(ctx, checkout, c, nil)
}

// gitNames returns the files that a git command lists, but for installed packages and caches.
func gitNames(ctx context.Context, dir string, args ...string) ([]string, error) {
	names, err := git.Ask(ctx, dir, append(args, "-z")...)
	return list.Filter(strings.Split(names, "\x00"), func(name string) bool {
		return name != "" && !slices.ContainsFunc(strings.Split(name, "/"), kit.Installed)
	}), err
}

// versionsWithout keeps some of the checkout's files out of the old code.
func (j *job) versionsWithout(
	ctx context.Context, checkout *workspace, c *proof.Contrast, newFiles []string,
) (before, after *stage, err error) {
	old, changed, err := j.copies(ctx, checkout, c, newFiles)
	if err != nil {
		return nil, nil, err
	}
	was, now, err := findInBoth(old.project, changed.project, j.task.Test)
	if err != nil {
		return nil, nil, err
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

func (j *job) copies(
	ctx context.Context, checkout *workspace, c *proof.Contrast, newFiles []string,
) (old, changed *workspace, err error) {
	before := j.task.Before
	if before == "" {
		if before, err = commitAt(ctx, checkout, j.task.BeforeAt); err != nil {
			return nil, nil, err
		}
	}
	if old, err = j.copyAt(ctx, checkout, before, &c.Before, newFiles); err != nil {
		return nil, nil, err
	}
	changed, err = j.copyAt(ctx, checkout, j.task.After, &c.After, nil)
	return old, changed, err
}

// commitAt returns the commit that the checkout's branch had at a time, if it has moved since.
func commitAt(ctx context.Context, w *workspace, at time.Time) (string, error) {
	commit, err := git.Ask(ctx, w.root, "rev-list", "-1", "--first-parent", "--before="+at.Format(time.RFC3339), "HEAD")
	switch day := at.UTC().Format(time.DateOnly); {
	case err != nil:
		return "", err
	case commit == "":
		return "", fmt.Errorf("the checkout has no commit from before %s; fetch the full history", day)
	case commit == w.commit:
		return "", fmt.Errorf("nothing has been committed since %s", day)
	}
	return commit, nil
}

// findInBoth looks a test up in two versions, under the name that it has in either.
func findInBoth(old, changed kit.Project, test flake.Test) (was, now flake.Test, err error) {
	if was, err = findAgain(old, test); errors.Is(err, runner.ErrNotFound) || !was.Resolved {
		if now, nowErr := findAgain(changed, test); nowErr == nil {
			if was, renamed := runner.Renamed(changed, old, now); renamed {
				return was, now, nil
			}
		}
	}
	if err != nil {
		return was, now, fmt.Errorf("in the old code, %w", err)
	}
	switch now, err = findAgain(changed, was); {
	case errors.Is(err, runner.ErrNotFound):
		if now, renamed := runner.Renamed(old, changed, was); renamed {
			return was, now, nil
		}
		return was, now, hiddenError("removes the test")
	case err != nil:
		return was, now, fmt.Errorf("in the new code, %w", err)
	}
	return was, now, nil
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
// A revision's copy lacks newFiles.
func (j *job) copyAt(
	ctx context.Context, w *workspace, rev string, side *proof.Side, newFiles []string,
) (*workspace, error) {
	if j.Export != nil {
		side.Commit = cmp.Or(rev, w.commit)
		dir, err := j.Export(side.Commit)
		copied := w.sibling(dir, side.Commit, kit.Project{Tree: kit.DirTree(dir), For: w.project.For})
		if err != nil {
			return nil, err
		}
		return copied, copied.isolate(ctx)
	}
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
	added, err := gitNames(ctx, w.root, "diff", "--cached", "--name-only", "--relative", "--no-renames", "--diff-filter=A")
	if err != nil {
		return nil, err
	}
	// A root follows no link out of the copy, such as that to a virtual environment.
	root, err := os.OpenRoot(h.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range slices.Concat(added, newFiles) {
		_ = root.Remove(filepath.FromSlash(name)) // It may have been deleted since.
	}
	copied, err := h.at(ctx, side.Commit)
	if err == nil {
		copied.moves = false
	}
	return copied, err
}
