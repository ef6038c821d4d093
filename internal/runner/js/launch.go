package js

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	scriptWord = kit.Lazy(`(?:"[^"]*"|'[^']*'|[^\s"';&|])+|[;&|]+`)
	assignment = kit.Lazy(`^[A-Z_][A-Z0-9_]*=`)
	// Options that a suite cannot load without. The rest choose tests or output, which we do ourselves.
	setUpOptions = strings.Fields("--config -c --require -r --helper --file --import --loader --node-option --ui " +
		"--timeout --extension --env --environment --browsers")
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
		runsOnce := (strings.HasPrefix(name, "test") || name == tool) && !kit.Contains(name, "watch", "debug")
		if !runsOnce {
			continue
		}
		if s, ok := parseScript(m.Scripts[name], tool); ok {
			return s, true
		}
	}
	return script{}, false
}

func parseScript(line, tool string) (s script, ok bool) {
	words := list.Map(scriptWord().FindAllString(line, -1), strings.NewReplacer(`"`, "", `'`, "").Replace)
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
	s.readArguments(words, tool)
	return s, true
}

// readArguments takes from the words after a tool's name those that any run needs.
func (s *script) readArguments(words []string, tool string) {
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
		case option == "--recursive", isOperand(option):
			s.operands = append(s.operands, words[i])
		}
	}
}

func isOperand(word string) bool {
	isPath := strings.ContainsAny(word, "/*") || scriptPath().MatchString(word) || word == "test"
	return isPath && !strings.HasPrefix(word, "-")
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
	locks := []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json"}
	lock, _ := p.Nearest(path.Join(dir, manifestName), locks...)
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

// launch starts a tool as the project does. It returns the project's script, unless the config gives a command.
func launch(p kit.Project, spec kit.Spec, words ...string) (kit.Command, script) {
	t := spec.Test
	dir := rootOf(p, t)
	c := p.Launch(spec, dir, append(executor(p, dir), words...)...)
	if p.HasCommand(t.File) {
		// npm keeps a script's options for itself unless they follow "--".
		if len(c.Args) > 1 && c.Args[0] == "npm" && c.Args[1] != "exec" && !slices.Contains(c.Args, "--") {
			c.Add("--")
		}
		return c, script{}
	}
	if c.Args[0] == "npx" {
		c.Bin = "node_modules/.bin"
	}
	s, _ := manifestIn(p, dir).script(toolOf(t))
	c.Env = append(s.env, c.Env...)
	return c, s
}

// configOf returns the config file that governs a test.
func configOf(p kit.Project, t flake.Test) (string, bool) {
	dir := rootOf(p, t)
	s, _ := manifestIn(p, dir).script(toolOf(t))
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
