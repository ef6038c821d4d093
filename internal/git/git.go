// Package git runs git on the repository around a folder.
package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/process"
)

// Variables point git at a repository, wherever it runs. Git sets them for hooks, aliases and `rebase --exec`.
var Variables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_NAMESPACE",
}

// Ask runs a command that only reads, and returns its output without the last line end.
func Ask(ctx context.Context, dir string, args ...string) (string, error) {
	// In a partial clone, even a question would fetch what is missing into the repository.
	return Run(ctx, dir, []string{"GIT_NO_LAZY_FETCH=1"}, args...)
}

// Run runs git with env in place of the Variables of this process.
func Run(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	exit, err := process.Command{
		Args: slices.Concat([]string{"git"}, args), Dir: dir, Env: env, Unset: Variables,
		Stdout: &stdout, Stderr: &stderr,
	}.Run(ctx)
	switch {
	case err != nil:
		return "", err
	case ctx.Err() != nil:
		return "", ctx.Err()
	case exit.Code != 0:
		return "", fmt.Errorf("git failed (%s): %s", exit, strings.Join(strings.Fields(stderr.String()), " "))
	}
	return strings.TrimRight(stdout.String(), "\r\n"), nil
}

// Tracks reports whether any file in a folder is tracked.
func Tracks(ctx context.Context, dir string) bool {
	_, err := Ask(ctx, dir, "ls-files", "--error-unmatch", ".")
	return err == nil
}
