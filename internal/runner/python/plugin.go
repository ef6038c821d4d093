package python

import (
	_ "embed" // For the plugin.
	"runtime"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

const pluginName = "flaketender_trial"

//go:embed flaketender_trial.py
var plugin string

// addPlugin has a trial load our pytest plugin, if it needs what pytest cannot do by itself.
func addPlugin(c *kit.Command, spec kit.Spec) {
	load := kit.Command{
		Args: []string{"-p", pluginName}, Files: map[string]string{pluginName + ".py": plugin},
		Paths: map[string]string{"PYTHONPATH": spec.Scratch},
	}
	if spec.Strain.Yield > 0 {
		load.Env = append(load.Env, spec.Strain.YieldVariable())
	}
	if spec.Seed.By == kit.ByShuffle && spec.Seed.Value != "" {
		load.Env = append(load.Env, "FLAKETENDER_SHUFFLE="+spec.Seed.Value)
	}
	if len(load.Env) > 0 {
		c.Include(load)
		load = kit.Command{}
	}
	// Any other seed may be read before the fork. macOS's own libraries do not survive one.
	if !spec.Strain.Hash && (spec.Seed.Value == "" || spec.Seed.By == byRandomly) && runtime.GOOS == "linux" {
		c.Forks = &load
	}
}
