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
	// Steps holds what it would start, in order.
	Steps []Step
}

// Step is one command that a Launch stands for.
type Step struct {
	Text string
	// Tests is true if it is known to run tests, and Runner says whose if that shows.
	Tests  bool
	Runner string
	// Looped and Handles are as in a shell.Call.
	Looped, Handles bool
}

// unfinished says why the failure of these runners' tests may not be all that the exit stands for, or returns "".
func (l *Launch) unfinished(runners []kit.Runner) string {
	const mend = "; put `flaketender gate --` before the tests' own command, and not around the script"
	if l.Exit.Code == 0 || len(l.Steps) == 0 {
		return ""
	}
	at := slices.IndexFunc(l.Steps, func(s Step) bool {
		isIt := func(r kit.Runner) bool { return r.Name == s.Runner }
		return s.Tests && (s.Runner == "" || slices.ContainsFunc(runners, isIt))
	})
	if at < 0 {
		at = max(0, slices.IndexFunc(l.Steps, func(s Step) bool { return s.Tests }))
	}
	tests := l.Steps[at]
	if later, ok := kit.First(l.Steps[at+1:], func(s Step) bool { return !s.Handles || tests.Handles }); ok {
		return "`" + later.Text + "` follows `" + tests.Text + "`, so it may have failed or never run" + mend
	}
	if tests.Looped {
		return "`" + tests.Text + "` is in a loop, which its failure may have ended" + mend
	}
	return ""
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
