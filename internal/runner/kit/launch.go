package kit

import (
	"cmp"
	"path"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
)

// Launch starts a Command for a test file: the config's folder and command if
// it has them, and otherwise the given ones.
func (p Project) Launch(file, dir string, words ...string) Command {
	settings := p.Settings(file)
	if len(settings.Command) > 0 {
		words = settings.Command
	}
	return Command{Dir: path.Clean(cmp.Or(settings.Dir, dir)), Args: slices.Clone(words)}
}

// Add appends arguments.
func (c *Command) Add(args ...string) { c.Args = append(c.Args, args...) }

// VariableSeeding is the Seeding of a test that takes its seed from a
// project's own variable: the one that a log named (by), or else the config's.
func (p Project) VariableSeeding(t flake.Test, by string) (Seeding, bool) {
	by = cmp.Or(by, p.Settings(t.File).SeedVariable)
	if !flake.ValidSeedVariable(by) {
		return Seeding{}, false
	}
	return Seeding{
		By: by, Supported: true, Values: true, Alone: true,
		HowToLog: "Print the value of `" + by + "` when a test fails.",
	}, true
}

// SeedEnv returns the variable that sets a seed, as Command.Env holds it. It is
// nil for a seed that is empty or set by the runner's own flag.
func SeedEnv(seed flake.Seed) []string {
	if seed.Value == "" || seed.Variable() == "" {
		return nil
	}
	return []string{seed.Variable() + "=" + seed.Value}
}
