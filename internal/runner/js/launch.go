package js

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	scriptWord = kit.Lazy(`(?:"[^"]*"|'[^']*'|[^\s"';&|])+|[;&|]+`)
	assignment = kit.Lazy(`^[A-Z_][A-Z0-9_]*=`)
	// Options that a suite cannot load without. The rest choose tests or output, which we do ourselves.
	setUpOptions  = []string{"--config", "-c", "--require", "-r", "--helper", "--file", "--import", "--loader", "--node-option", "--ui", "--timeout", "--extension", "--env", "--environment", "--browsers"}
	setUpSwitches = []string{"--exit", "--globals", "--runInBand", "--forceExit"}
)

// script is how a package's own script starts a tool.
type script struct {
	env, options []string
	// operands are the files that it names.
	operands []string
	// text is all its words.
	text string
}

// script finds the script that starts a tool: "test", or else the first like it.
func (m manifest) script(tool string) (script, bool) {
	for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
		if !strings.HasPrefix(name, "test") && name != tool || strings.Contains(name, "watch") || strings.Contains(name, "debug") {
			continue
		}
		if s, ok := parseScript(m.Scripts[name], tool); ok {
			return s, true
		}
	}
	return script{}, false
}

func parseScript(line, tool string) (s script, ok bool) {
	words := scriptWord().FindAllString(line, -1)
	for i := range words {
		words[i] = strings.NewReplacer(`"`, "", `'`, "").Replace(words[i])
	}
	ends := func(word string) bool { return strings.ContainsAny(word, ";&|") }
	start := slices.IndexFunc(words, func(word string) bool {
		return strings.TrimSuffix(strings.TrimPrefix(path.Base(word), "_"), ".js") == tool
	})
	if start < 0 {
		return s, false
	}
	for _, word := range words[:start] {
		switch {
		case ends(word):
			s.env = nil
		case assignment().MatchString(word) && !strings.Contains(word, "$"):
			s.env = append(s.env, word)
		case word == "--experimental-vm-modules":
			s.env = append(s.env, "NODE_OPTIONS="+word)
		}
	}
	words = words[start+1:]
	if end := slices.IndexFunc(words, ends); end >= 0 {
		words = words[:end]
	}
	s.text = strings.Join(words, " ")
	for i := 0; i < len(words); i++ {
		option, _, joined := strings.Cut(words[i], "=")
		needed := slices.Contains(setUpOptions, option) || tool == mocha && option == "-t"
		switch {
		case strings.Contains(words[i], "$"):
		case needed && joined, slices.Contains(setUpSwitches, option):
			s.options = append(s.options, words[i])
		case needed && i+1 < len(words):
			s.options = append(s.options, words[i], words[i+1])
			i++
		case option == "--recursive", !strings.HasPrefix(option, "-") && (strings.ContainsAny(option, "/*") || scriptPath().MatchString(option) || option == "test"):
			s.operands = append(s.operands, words[i])
		}
	}
	return s, true
}

// config returns the file that the script names as the tool's config, or "".
func (s script) config() string {
	for i, option := range s.options {
		if name, value, joined := strings.Cut(option, "="); name == "--config" || name == "-c" {
			if !joined && i+1 < len(s.options) {
				value = s.options[i+1]
			}
			return value
		}
	}
	return ""
}

// executor returns the words with which the project's package manager runs an installed program.
func executor(p kit.Project, dir string) []string {
	lock, _ := p.Nearest(path.Join(dir, manifestName), "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json")
	manager := path.Base(lock)
	if lock == "" {
		manager = cmp.Or(manifestIn(p, dir).PackageManager, manifestIn(p, ".").PackageManager)
	}
	switch {
	case strings.HasPrefix(manager, "pnpm"):
		return []string{"pnpm", "exec"}
	case strings.HasPrefix(manager, "yarn"):
		return []string{"yarn"}
	case strings.HasPrefix(manager, "bun"):
		return []string{"bunx"}
	}
	return []string{"npx"}
}

// launch starts a tool as the project does. It returns the project's script, which is empty if the config gives a command.
func launch(p kit.Project, t flake.Test, words ...string) (kit.Command, script) {
	dir := rootOf(p, t)
	c := p.Launch(t.File, dir, append(executor(p, dir), words...)...)
	if len(p.Settings(t.File).Command) > 0 {
		// npm keeps a script's options for itself unless they follow "--".
		if len(c.Args) > 1 && c.Args[0] == "npm" && c.Args[1] != "exec" && !slices.Contains(c.Args, "--") {
			c.Add("--")
		}
		return c, script{}
	}
	s, _ := manifestIn(p, dir).script(toolOf(t))
	c.Env = slices.Clone(s.env)
	return c, s
}

// configOf returns the config file that governs a test.
func configOf(p kit.Project, t flake.Test) (string, bool) {
	dir := rootOf(p, t)
	s, _ := manifestIn(p, dir).script(toolOf(t))
	named := s.config()
	if i := slices.IndexFunc(s.operands, scriptPath().MatchString); t.Wrapper == karma && i >= 0 {
		named = s.operands[i]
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
