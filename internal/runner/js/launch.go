package js

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

// executor returns the words with which the project's package manager runs an installed program.
func executor(p kit.Project, dir string) []string {
	locks := []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json"}
	lock, _ := p.Nearest(path.Join(dir, manifestName), locks...)
	manager := path.Base(lock)
	if lock == "" {
		manager = cmp.Or(manifestIn(p, dir).PackageManager, manifestIn(p, ".").PackageManager)
	}
	for name, words := range shell.Executors {
		if strings.HasPrefix(manager, name) {
			return slices.Clone(words)
		}
	}
	return []string{"npx"}
}

// scriptOf returns the script of the package around a test that starts its tool.
func scriptOf(p kit.Project, t flake.Test) script {
	dir := rootOf(p, t)
	s, _ := manifestIn(p, dir).script(toolOf(t), kit.Rel(dir, t.File))
	return s
}

// launch starts a tool as the project does. It returns the project's script, unless the config gives a command.
func launch(p kit.Project, spec kit.Spec, words ...string) (kit.Command, script) {
	t := spec.Test
	dir := rootOf(p, t)
	c := p.Launch(spec, dir)
	s := scriptOf(p, t)
	if command := p.Settings(t.File).Command; len(command) > 0 {
		m := manifestIn(p, dir)
		names, _ := m.called(shell.Call{Words: command})
		var starts bool
		// A script that would not hand our options to the tool gives way to what it runs.
		s, starts = fittest(m.starts(toolOf(t), command), kit.Rel(dir, t.File))
		if !starts || len(names) == 0 || s.takesMore {
			// npm keeps a script's options for itself unless they follow "--".
			if len(c.Args) > 1 && c.Args[0] == "npm" && c.Args[1] != "exec" && !slices.Contains(c.Args, "--") {
				c.Add("--")
			}
			return c, script{}
		}
		c.Args = c.Args[len(command):]
	}
	if len(s.program) > 0 {
		words = slices.Concat(s.program, words[1:])
	}
	if words = slices.Concat(s.loader, words); words[0] != node && words[0] != "yarn" {
		words = append(executor(p, dir), words...)
	}
	if words[0] == "npx" && len(s.loader) == 0 {
		c.Bin = "node_modules/.bin"
	}
	c.Args, c.Env = slices.Concat(words, c.Args), slices.Concat(s.env, c.Env)
	return c, s
}

// configOf returns the config file that governs a test.
func configOf(p kit.Project, t flake.Test) (string, bool) {
	dir := rootOf(p, t)
	s := scriptOf(p, t)
	named := s.config()
	if file, ok := kit.First(s.operands, scriptPath().MatchString); ok && t.Wrapper == karma {
		named = file
	}
	if named != "" && p.Has(path.Join(dir, named)) {
		return path.Join(dir, named), true
	}
	names := configNames(toolOf(t))
	switch {
	case t.Wrapper == karma:
		if file, ok := p.Nearest(t.File, names...); ok {
			return file, true
		}
		// Without a file to start from, a project's only config will do.
		if files, _ := p.Files(kit.Named("karma*conf*.*")); len(files) == 1 {
			return files[0], true
		}
	case t.Runner == vitest:
		names = append(names, scripts("vite.config")...)
	}
	return p.Nearest(path.Join(dir, manifestName), names...)
}
