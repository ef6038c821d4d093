package sweep

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// askLimit is how long a runner may take to list its plugins.
const askLimit = time.Minute

// InstalledSeeder returns the Seed.By of a plugin that seeds a test though no
// file of the project names it, or "". A sweep learns that from its first
// trial; this runs no test.
func InstalledSeeder(ctx context.Context, checkout string, p kit.Project, t flake.Test) string {
	plugin := runner.FactsOf(t.Runner).Seeds.Plugin
	if plugin == nil || t.Wrapper != "" || runner.Seeding(p, t, "").Supported {
		return ""
	}
	c, err := runner.Command(p, kit.Spec{Test: t, Scope: flake.Suite, Whole: true})
	if err != nil {
		return ""
	}
	temp, err := os.MkdirTemp("", "flaketender-plugins")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(temp)
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	output := filepath.Join(temp, outputFile)
	dir := filepath.Join(checkout, filepath.FromSlash(c.Dir))
	ask := process.Command{Args: append(c.Args, plugin.Args...), Dir: dir, Env: plugin.Env}
	// Without an answer, the project's files decide.
	_, _ = runProcess(ctx, ask, output)
	if strings.Contains(tail(output), plugin.Sign) {
		return plugin.By
	}
	return ""
}
