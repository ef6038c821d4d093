package shell

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Executors gives, for each package manager of JavaScript, the words with which it starts an installed program.
var Executors = map[string][]string{"npm": {"npx"}, "pnpm": {"pnpm", "exec"}, "yarn": {"yarn"}, "bun": {"bunx"}}

// Scripts are those of a package.json, by name.
type Scripts map[string]string

var runSeveral = []string{"run-s", "run-p", "npm-run-all", "concurrently"}

// RunsScripts reports whether its program can run those of a package.json.
func (c Call) RunsScripts() bool {
	program := c.Program()
	return Executors[program] != nil || slices.Contains(runSeveral, program) ||
		program == "node" && slices.Contains(c.Words[1:], "--run")
}

// Called returns the scripts that a command runs, and the arguments that it gives them.
func (s Scripts) Called(c Call) (names, args []string) {
	program, rest := c.Program(), c.Words[1:]
	switch {
	case !c.RunsScripts():
		return nil, nil
	case slices.Contains(runSeveral, program):
		for _, pattern := range rest {
			names = append(names, s.Named(strings.TrimPrefix(pattern, "npm:"))...)
		}
		return names, nil
	}
	at := slices.IndexFunc(rest, func(word string) bool {
		return word != "run" && word != "run-script" && !strings.HasPrefix(word, "-")
	})
	if at < 0 {
		return nil, nil
	}
	name, args := rest[at], rest[at+1:]
	if program == "npm" {
		name = npmScript(name, at == 0)
		// npm keeps the options before "--" for itself.
		args = args[slices.Index(append(slices.Clone(args), "--"), "--"):]
	}
	if s[name] == "" {
		return nil, nil
	}
	return []string{name}, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--" })
}

// npmScript is the script for a word, which npm takes for a command of its own if it comes first.
func npmScript(word string, first bool) string {
	switch {
	case !first:
		return word
	case slices.Contains([]string{"test", "t", "it", "cit"}, word):
		return "test"
	}
	return ""
}

// Named returns the scripts that fit a pattern such as "test:*", but for those that never end.
func (s Scripts) Named(pattern string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool {
		fits, _ := path.Match(pattern, name) // A bad pattern fits nothing.
		return !fits || strings.Contains(name, "watch") || strings.Contains(name, "debug")
	})
}

// Read returns the commands of a script that a call runs. The last gets the arguments.
func (s Scripts) Read(name string, by Call, args []string, outside Outside) []Call {
	calls := Read(s[name], Call{Env: by.Env, Dir: by.Dir}, outside)
	if n := len(calls); n > 0 {
		calls[n-1].Words = slices.Concat(calls[n-1].Words, args)
	}
	return calls
}
