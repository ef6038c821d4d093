package kit

import (
	"cmp"
	"path"
	"slices"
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
