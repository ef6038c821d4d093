package testjob

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

// maxFollowed bounds the commands that are looked into for one step.
const maxFollowed = 500

// follower finds the test commands behind a call, through the repository's own scripts and recipes.
type follower struct {
	kit.Project
	uses     []runner.Use
	value    values
	followed map[string]bool
}

// task is what a call such as `npm test` or `make test` stands for.
type task struct {
	name   string
	calls  []shell.Call
	launch []string
	// post holds the calls of a package's "post" script.
	post []shell.Call
	// executor is set for a script in package.json, and starts what it finds by name. It was given passed and env.
	executor, passed, env []string
}

var (
	taskTools = strings.Fields("npm yarn pnpm bun ng nx turbo lerna make gmake just task mage rake composer meson " +
		"hatch pdm poe pixi invoke mise artisan deno sbt swift")
	testTask  = kit.Lazy(`(?i)(?:^|[:_-])(?:\w*tests?|specs?|unit|cover(?:age)?|ci)(?:$|[:_-])`)
	otherTask = kit.Lazy(`(?i)type|lint|format|fmt|prettier|size|dts|tsc|tsd|docs?\b|bench|build|install|setup|deps|` +
		`clean|prepare|upload|report|exports|spell`)
	testScript = kit.Lazy(`(?i)tests?[\w-]*\.(?:sh|bash|py|ps1)$|^(?:ava|tap|tape|uvu|lab|bats|prove)$`)
	builds     = kit.Lazy(`(?i)\b(?:build|compile|generate|codegen|gen|prepare|setup|install|migrate|fixtures|tsc)\b`)
)

func (f *follower) runs(c shell.Call) []run {
	id := fmt.Sprint(c.Dir, c.Words)
	if len(f.followed) > maxFollowed || f.followed[id] || skipsTests(c) {
		return nil
	}
	f.followed[id] = true
	if r, ok := f.inEnvironment(c); ok {
		return r
	}
	if r, ok := started(c); ok {
		if idle := runner.FactsOf(r.runner).Options.Idle; idle != "" && slices.Contains(r.Words, idle) {
			return nil
		}
		return []run{r}
	}
	var found []run
	for _, t := range f.tasks(c) {
		found = append(found, f.inTask(t)...)
	}
	if len(found) == 0 && soundsLikeTests(c) {
		return []run{{Call: c}}
	}
	return found
}

func (f *follower) inTask(t task) (found []run) {
	var prepare []string
	for _, c := range t.calls {
		inner := f.runs(c)
		if line := runner.Words(c.Words...); len(inner) == 0 && shell.Known(line) && isPreparation(line) {
			if t.executor != nil && !isPackageManager(c.Program()) {
				line = runner.Words(slices.Concat(t.executor, c.Words)...)
			}
			prepare = append(prepare, line)
		}
		for _, r := range inner {
			r.launcher, r.prepare = slices.Concat(t.launch, r.launcher), slices.Concat(prepare, r.prepare)
			if t.executor != nil && runner.Kin(r.runner, runner.OfFile(".js")) {
				r.executor, r.selfRead, r.passed = t.executor, t.name == "test" && len(t.launch) == 0, t.passed
				if r.selfRead {
					r.Env, r.launcher = t.env, nil
				}
			}
			found = append(found, r)
		}
	}
	return found
}

func isPreparation(line string) bool {
	return builds().MatchString(line) && !checkOnly().MatchString(line) && !strings.HasPrefix(line, "echo ")
}

// soundsLikeTests judges by its name a task that could not be followed to a runner.
func soundsLikeTests(c shell.Call) bool {
	for _, i := range entries(c) {
		from := c.After(i)
		if testScript().MatchString(from.Program()) && !otherTask().MatchString(from.Program()) {
			return true
		}
		if slices.Contains(taskTools, from.Program()) {
			names := operands(from.Words[1:])
			return from.Program() == "rake" && len(names) == 0 ||
				!manages(from.Program(), names) && slices.ContainsFunc(names, isTestTask)
		}
	}
	return false
}

// manages is true of a package manager's own commands.
func manages(program string, args []string) bool {
	verb := append(operands(args), "")[0]
	return program == "npm" && verb == "ci" || isPackageManager(program) && slices.Contains(managing, verb)
}

func isTestTask(name string) bool {
	return testTask().MatchString(name) && !otherTask().MatchString(name)
}

func operands(args []string) []string {
	own, _ := kit.CutAtDashes(args)
	return list.Filter(own, func(arg string) bool { return !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") })
}

func isPackageManager(program string) bool { return shell.Executors[program] != nil }

func (f *follower) tasks(c shell.Call) []task {
	for _, i := range entries(c) {
		from := c.After(i)
		tasks := slices.Concat(f.packageScripts(from), f.recipes(from), f.scriptFile(from))
		for n := range tasks {
			tasks[n].launch = c.Words[:i]
		}
		if len(tasks) > 0 {
			return tasks
		}
	}
	return nil
}

// packageScripts returns the scripts that a package manager is asked to run, each after its "pre" script.
func (f *follower) packageScripts(c shell.Call) (tasks []task) {
	if dir, rest, ok := cutOption(c.Words, "--prefix", "--dir", "-C", "--cwd"); ok && len(rest) > 0 {
		c.Dir, c.Words = shell.Within(c.Dir, dir), rest
	}
	if !c.RunsScripts() {
		return nil
	}
	var manifest struct{ Scripts shell.Scripts }
	_ = json.Unmarshal([]byte(f.Text(path.Join(c.Dir, "package.json"))), &manifest) // Then it has no scripts.
	names, passed := manifest.Scripts.Called(c)
	executor := shell.Executors["npm"]
	if isPackageManager(c.Program()) {
		executor = shell.Executors[c.Program()]
	}
	for _, name := range names {
		calls := manifest.Scripts.Read("pre"+name, c, nil, f.value.variable)
		calls = append(calls, manifest.Scripts.Read(name, c, passed, f.value.variable)...)
		post := manifest.Scripts.Read("post"+name, c, nil, f.value.variable)
		tasks = append(tasks, task{name: name, calls: calls, post: post, executor: executor, passed: passed, env: c.Env})
	}
	return tasks
}

// cutOption takes out an option that has one of some names, with its value.
func cutOption(args []string, names ...string) (value string, rest []string, found bool) {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			return value, slices.Concat(args[:i], args[i+1:]), true
		case i+1 < len(args):
			return args[i+1], slices.Concat(args[:i], args[i+2:]), true
		}
	}
	return "", args, false
}

// scriptFile returns a shell script of the repository.
func (f *follower) scriptFile(c shell.Call) []task {
	file := shell.Within(c.Dir, c.Words[0])
	ext := path.Ext(file)
	isScript := slices.Contains([]string{".sh", ".bash", ".ps1"}, ext) || ext == "" && strings.Contains(c.Words[0], "/")
	if !isScript || !f.Has(file) {
		return nil
	}
	text := f.Text(file)
	if first, _, _ := strings.Cut(text, "\n"); ext == "" && !strings.Contains(first, "sh") {
		return nil
	}
	return []task{{name: file, calls: shell.Read(text, c, f.value.variable)}}
}
