package testjob

import (
	"slices"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

// run is a command that runs tests.
type run struct {
	// call starts at the program that runs them. launcher holds the words before that.
	shell.Call
	launcher []string
	// runner is "" for a task whose runner could not be seen.
	runner string
	start  kit.Starter
	// executor is set if a package.json script holds the command. If that is "test", the runner reads it by itself,
	// and so follows it when it changes: then selfRead is true, and passed is what CI adds.
	executor, passed []string
	selfRead         bool
	// prepare holds the commands that a followed task runs before its tests.
	prepare []string
}

type starter struct {
	runner string
	kit.Starter
}

var starters = sync.OnceValue(func() (all []starter) {
	for r := range runner.All() {
		for _, start := range r.Options.Starts {
			all = append(all, starter{r.Name, start})
		}
	}
	for p, name := range runner.Programs() {
		start := kit.Starter{Program: p.Name, Verbs: strings.Join(p.Verbs, " ")}
		if len(p.Verbs) == 1 {
			start.Then = start.Verbs
		}
		all = append(all, starter{name, start})
	}
	return all
})

var (
	launcherName = kit.Lazy(`^(?:env|sudo|time|timeout|nice|exec|xvfb-run|dbus-run-session|npx|bunx|uvx|pipx|py|` +
		`python[\d.]*|pypy[\d.]*|php|coverage|bundle|ruby|uv|poetry|pipenv|pdm|hatch|pixi|rye|conda|mamba|micromamba|` +
		`npm|pnpm|yarn|bun|corepack|node|cross-env|dotenv|nyc|c8|go|sh|bash)$`)
	// managing holds the verbs after which a program's name is only a package's.
	managing = strings.Fields("install i add remove pip get sync update view info list why download build")
	// naming holds the options of launchers whose value may be the name of a program.
	naming = strings.Fields("--with --group --extra --package --from --only-group --filter -F --env -e -n")
	// runsNone holds the arguments with which a test command runs no test.
	runsNone = strings.Fields("-DskipTests -DskipTests=true -Dmaven.test.skip -Dmaven.test.skip=true " +
		"-Dmaven.test.skip.exec=true --no-run --version --help -version --notest --collect-only --co --listTests " +
		"-list --dry-run --install-only")
)

// entries returns each place at which a call may hand over to another program: its start, and what follows a launcher.
func entries(c shell.Call) []int {
	at := []int{0}
	if !launcherName().MatchString(c.Program()) {
		return at
	}
	for i := 1; i < len(c.Words) && !slices.Contains(managing, c.Words[i]); i++ {
		if !slices.Contains(naming, c.Words[i-1]) && !strings.HasPrefix(c.Words[i], "-") {
			at = append(at, i)
		}
	}
	return at
}

// started finds the runner that a call starts itself.
func started(c shell.Call) (run, bool) {
	for _, i := range entries(c) {
		from := c.After(i)
		name, _, _ := strings.Cut(strings.TrimPrefix(from.Program(), "_"), "@")
		for _, s := range starters() {
			if s.Program == name && hasVerb(from.Words[1:], s.Verbs) {
				return run{Call: from, launcher: c.Words[:i], runner: s.runner, start: s.Starter}, true
			}
		}
	}
	return run{}, false
}

// hasVerb also takes a task such as ":app:test" or "integrationTest" for "test".
func hasVerb(args []string, verbs string) bool {
	wanted := strings.Fields(verbs)
	if len(operands(args)) == 0 && slices.Contains(wanted, kit.NoVerb) {
		return true
	}
	return len(wanted) == 0 || slices.ContainsFunc(args, func(arg string) bool {
		task := arg[strings.LastIndexByte(arg, ':')+1:]
		return slices.Contains(wanted, arg) || slices.Contains(wanted, task) ||
			slices.Contains(wanted, "test") && camelTask().MatchString(task)
	})
}

var camelTask = kit.Lazy(`^[a-z]\w*Tests?$`)

func skipsTests(c shell.Call) bool {
	line := strings.Join(c.Words, " ") + " "
	return slices.ContainsFunc(c.Words, func(word string) bool { return slices.Contains(runsNone, word) }) ||
		list.AnyIn(line, "mvn -v ", " -x test ", " -run ^$ ", " -run=^$ ")
}
