package testjob

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

// ownPython is the tox environment for whichever Python runs tox, so it suits every leg of a matrix.
const ownPython = "py"

var (
	pythonFactor = kit.Lazy(`^(?:py|pypy|python)?[\d.]*t?(?:$|-)`)
	noxSession   = kit.Lazy(`(?m)^def (\w*test\w*|unit\w*)\(`)
	toxCommands  = kit.Lazy(`(?m)^commands\s*=`)
	toxLead      = kit.Lazy(`^\s*(?:commands\s*=\s*)?(?:[\w!,{}-]+:\s+)?`)
	toxPlace     = kit.Lazy(`\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}`)
	toxMoves     = kit.Lazy(`(?m)^\[(?:testenv|(?:tool\.tox\.)?env_run_base)\]\n(?:(?:[^\[\n].*)?\n)*change_?dir\b`)
	// toxTests finds a line of tox's config, in either syntax, that starts tests.
	toxTests = kit.Lazy(`(?m)^(?:[^#\n]*[\s"'=/])?(?:py\.?test(?:["' ].*)?$|unittest\b|` +
		`run_?tests?\.py|(?:django(?:-admin)?|manage\.py)\W+test\b).*(?:\n.*posargs.*)?`)
)

func makesEnvironment(program string) bool {
	return slices.Contains([]string{"tox", "nox", "noxfile.py"}, path.Base(program))
}

// Installs reports whether a rule's command makes an environment of its own, and installs packages there.
func Installs(rule config.PathRule) bool {
	return slices.ContainsFunc(strings.Fields(rule.Command), makesEnvironment)
}

// inEnvironment reads a call of tox or nox, which make an environment and run the tests in that.
func (f *follower) inEnvironment(c shell.Call) ([]run, bool) {
	for _, i := range entries(c) {
		from := c.After(i)
		if !makesEnvironment(from.Program()) {
			continue
		}
		r := run{Call: from, launcher: c.Words[:i], start: kit.Starter{Special: true, Wraps: true}}
		if isTox := from.Program() == "tox"; isTox && f.tox(&r) || !isTox && f.nox(&r) {
			return []run{r}, true
		}
		return nil, true
	}
	return nil, false
}

func (f *follower) tox(r *run) bool {
	env, ok := toxEnvironment(r.Words[1:], strings.TrimSuffix(f.value("env.TOXENV"), shell.Unknown))
	if !ok {
		return false
	}
	r.prepare = []string{r.with("-e", env, "--notest")}
	line, elsewhere := f.toxCommand(r.Dir)
	if elsewhere {
		return true
	}
	inner, seen := started(shell.Call{Words: toxWords(line), Dir: r.Dir})
	_, suite, _ := arguments(f.Project, inner)
	if use, ok := kit.First(f.uses, func(u runner.Use) bool { return isPython(u.Runner) }); ok && !seen {
		inner, seen = started(shell.Call{Words: []string{"python", "-m", use.Runner}})
	}
	if seen && len(suite) == 0 && list.AnyIn(line, "posargs", "[]") {
		r.runner, r.start.Then = inner.runner, "-e "+env+" --"
		return true
	}
	// Its own command would pass over our arguments, or run its whole suite beside them.
	if seen {
		r.runner, r.start.Then = inner.runner, "exec -e "+env+" -- "+strings.Join(startWords(inner), " ")
		r.Words = slices.Concat(r.Words[:1], []string{"--"}, inner.Words[1:])
	}
	return true
}

// toxEnvironment returns the first that a call names and that is not for a check, on whichever Python runs tox.
func toxEnvironment(args []string, otherwise string) (string, bool) {
	chosen, _, _ := cutOption(args, "-e")
	joined, _ := kit.First(args, kit.StartsWith("-e"))
	for name := range strings.SplitSeq(cmp.Or(chosen, strings.TrimPrefix(joined, "-e"), otherwise), ",") {
		switch {
		case !shell.Known(name):
			return ownPython, true
		case !otherTask().MatchString(name) && !checkOnly().MatchString(name) && !list.AnyIn(name, "style", "typing"):
			return strings.TrimSuffix(pythonFactor().ReplaceAllString(name, ownPython+"-"), "-"), true
		}
	}
	return "", false
}

// toxCommand returns the line of tox's config that starts tests, and whether it runs in another folder, from
// which our paths would lead nowhere.
func (f *follower) toxCommand(dir string) (line string, elsewhere bool) {
	for _, name := range []string{"tox.ini", "tox.toml", "setup.cfg", "pyproject.toml"} {
		text := strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "").Replace(f.Text(path.Join(dir, name)))
		if at := toxCommands().FindStringIndex(text); at != nil {
			return toxTests().FindString(text[at[0]:]), toxMoves().MatchString(text)
		}
	}
	return "", false
}

// toxWords splits a command in either of tox's syntaxes, and drops the factors that it is for.
func toxWords(line string) []string {
	line = strings.NewReplacer("{envpython}", "python", "{env_python}", "python", "{toxinidir}/", "").
		Replace(toxLead().ReplaceAllString(line, ""))
	line = toxPlace().ReplaceAllStringFunc(line, func(place string) string {
		if strings.Contains(place, "posargs") {
			return ""
		}
		return shell.Unknown
	})
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n\\\"',[]", r) })
	return append(words, "")
}

func isPython(name string) bool { return runner.Kin(name, runner.OfFile(".py")) }

func (f *follower) nox(r *run) bool {
	noxfile := f.Text(path.Join(r.Dir, "noxfile.py"))
	session, _, _ := cutOption(r.Words[1:], "-s", "--session", "--sessions", "-e")
	if m := noxSession().FindStringSubmatch(noxfile); m != nil && (session == "" || !shell.Known(session)) {
		session = m[1]
	}
	if otherTask().MatchString(session) || checkOnly().MatchString(session) {
		return false
	}
	if python, _, ok := cutOption(r.Words[1:], "-p", "--python"); ok && shell.Known(python) {
		session += "-" + python
	}
	if session != "" && shell.Known(session) && strings.Contains(noxfile, "posargs") {
		r.runner, r.start.Then = pythonRunner(noxfile), "-r -s "+session+" --"
		r.prepare = []string{r.with("-s", session, "--install-only")}
	}
	return true
}

// pythonRunner names the runner that a piece of config starts.
func pythonRunner(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',[]()=", r) })
	for i := range words {
		if r, ok := started(shell.Call{Words: words[i:min(i+2, len(words))]}); ok && isPython(r.runner) {
			return r.runner
		}
	}
	return ""
}

// with writes a run's command with other arguments.
func (r run) with(args ...string) string {
	return runner.Words(slices.Concat(r.launcher, r.Words[:1], args)...)
}
