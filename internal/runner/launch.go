package runner

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

const (
	// makeFailed is make's exit code, whatever that of its recipe was.
	makeFailed = 2
	// maxScripts bounds the scripts that are followed from one command.
	maxScripts = 50
)

// Launch is a command that ran a build's tests, and how it ended.
type Launch struct {
	Args []string
	// Dir is its folder in the repository, and Env its NAME=value pairs.
	Dir  string
	Env  []string
	Exit process.Exit
}

// endedAsTestsDo reports whether the exit says no more than that these runners' tests passed, or so many failed.
func (l *Launch) endedAsTestsDo(runners []kit.Runner, failures int) bool {
	code := l.Exit.Code
	switch {
	case l.Exit.Crash != "":
		return false
	case code == 0 || failures == 0:
		return code == 0
	case code == 1, code == makeFailed && slices.ContainsFunc(shellWords(strings.Join(l.Args, " ")), isMake):
		return true
	}
	return slices.ContainsFunc(runners, func(r kit.Runner) bool {
		return r.Log.FailedExit != nil && r.Log.FailedExit(code, failures)
	})
}

// text returns, a line for each, the command, some of its variables, and what the scripts that it names would run.
func (l *Launch) text(p kit.Project, variables []string) string {
	lines := []string{strings.Join(l.Args, " ")}
	followed := map[string]bool{}
	for i := 0; i < len(lines) && len(lines) < maxScripts; i++ {
		said := shellWords(lines[i])
		for at, word := range said {
			if script := l.script(p, said[:at], word); script != "" && !followed[script] {
				lines, followed[script] = append(lines, script), true
			}
		}
	}
	for _, pair := range l.Env {
		if name, _, _ := strings.Cut(pair, "="); slices.Contains(variables, name) {
			lines = append(lines, pair)
		}
	}
	return strings.Join(lines, "\n")
}

var comment = kit.Lazy(`(?m)(?:^|[ \t])#.*$`)

// script returns the commands that a word stands for, given the words before it, or "".
func (l *Launch) script(p kit.Project, before []string, word string) string {
	read := func(name string) string { return p.Text(path.Join(l.Dir, name)) }
	if isMake(word) {
		return silentRecipes(read("Makefile"))
	}
	if slices.ContainsFunc(before, isPackageManager) {
		var manifest struct{ Scripts map[string]string }
		if json.Unmarshal([]byte(read("package.json")), &manifest) == nil && manifest.Scripts[word] != "" {
			return manifest.Scripts[word] + " " + strings.Join(l.Args[1:], " ")
		}
	}
	if ext := path.Ext(word); ext == "" || ext == ".sh" || ext == ".bash" {
		if text := read(word); ext != "" || strings.HasPrefix(text, "#!") {
			return strings.ReplaceAll(comment().ReplaceAllString(text, ""), "\\\n", " ")
		}
	}
	return ""
}

// silentRecipes returns the commands that make does not print. The others are in its output.
func silentRecipes(makefile string) string {
	var recipes strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(makefile, "\\\n", " ")) {
		if recipe, silent := strings.CutPrefix(line, "\t@"); silent {
			recipes.WriteString(recipe)
		}
	}
	return recipes.String()
}

func shellWords(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()'\"", r) })
}

func isMake(word string) bool { return path.Base(word) == "make" || path.Base(word) == "gmake" }

func isPackageManager(word string) bool { return shell.Executors[path.Base(word)] != nil }
