package kit

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// Tree is a repository at one commit. On the server each Read may cost an API
// call and only a few are allowed, so rank files by path before reading them.
type Tree interface {
	// Files lists every file, sorted, with forward slashes.
	Files() ([]string, error)
	// Read fails with fs.ErrNotExist for a missing file, and otherwise wraps ErrLookup.
	Read(path string) ([]byte, error)
}

// Project is a repository and what its config says about running its tests.
type Project struct {
	// Tree is nil when only a thread is at hand.
	Tree Tree
	// For gives the settings for a file. It may be nil: call Settings.
	For func(file string) Settings
	// unread takes the first failure of Follow, while an Outline looks for a test.
	unread *error
}

// Settings is the repository's config for one path. Empty fields are worked out from the tree.
type Settings struct {
	Runner string
	// Dir is the working folder.
	Dir string
	// Command replaces the words that start the runner, such as "uv run pytest".
	Command []string
	// Args are more arguments for the runner, and Env NAME=value pairs for it.
	Args, Env []string
	// Suite holds the paths of the whole suite, from the repository's root.
	Suite        []string
	SeedVariable string
	// PinPattern is a source line with {seed} in it, to put at the top of the test.
	PinPattern string
	// Report is a glob, from the repository root, of the JUnit files that a described runner writes.
	Report string
}

// Settings returns the config for a file, which may be "".
func (p Project) Settings(file string) Settings {
	if p.For == nil {
		return Settings{}
	}
	return p.For(file)
}

// WithArgs returns a project whose every run gets more arguments.
func (p Project) WithArgs(args []string) Project {
	own := p
	p.For = func(file string) Settings {
		settings := own.Settings(file)
		settings.Args = JoinArgs(settings.Args, args)
		return settings
	}
	return p
}

// PinLine returns the config's pin pattern for a test's file with the seed filled in, if there is one.
func (p Project) PinLine(t flake.Test, seed flake.Seed) (string, bool) {
	pattern := p.Settings(t.File).PinPattern
	return strings.ReplaceAll(pattern, "{seed}", seed.Value), pattern != ""
}
