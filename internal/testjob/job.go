// Package testjob finds the job that runs a repository's tests on GitHub
// Actions, and takes from it what a sweep needs in order to run them too.
package testjob

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

// Dir is where GitHub looks for workflows.
const Dir = ".github/workflows"

// maxWorkflowBytes is above GitHub's own limit on a workflow file.
const maxWorkflowBytes = 1 << 20

// Job is the set-up of a test job, fit for the sweep workflow. Its YAML keeps the author's order.
type Job struct {
	// File and Name say where it was found.
	File, Name string
	// Matrix is one combination of the job's matrix, so that its expressions work unchanged.
	Matrix                   yaml.MapSlice
	Container, Services, Env yaml.MapSlice
	// Checkout holds the checkout options that change the files, and Root is the folder that it fills.
	Checkout yaml.MapSlice
	Root     string
	Steps    []yaml.MapSlice
	// Shell, Prelude and TestEnv are the test step's own: its bash, the lines before the test command, and its variables.
	Shell, Prelude string
	TestEnv        yaml.MapSlice
	// Notes says what was left out, or needs a look.
	Notes []string
}

// candidate is a job with a step that runs tests.
type candidate struct {
	file, name    string
	workflow, job yaml.MapSlice
	steps         []yaml.MapSlice
	test          int
}

// Find returns the likeliest test job, or nil if there is none. It names the workflows that it could not read.
func Find(tree kit.Tree) (job *Job, unread []string, err error) {
	files, err := tree.Files()
	if err != nil {
		return nil, nil, err
	}
	var found []candidate
	for _, file := range files {
		if !isWorkflow(file) {
			continue
		}
		data, err := tree.Read(file)
		if err != nil {
			return nil, nil, err
		}
		workflow, ok := parse(data)
		if !ok {
			unread = append(unread, file)
		}
		found = append(found, candidates(file, workflow)...)
	}
	if len(found) == 0 {
		return nil, unread, nil
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return b.score() - a.score() })
	job = found[0].adapt()
	if others := len(found) - 1; others > 0 {
		job.note("%d more jobs run tests, such as %s in %s. Add any set-up that their tests need.",
			others, found[1].name, path.Base(found[1].file))
	}
	return job, unread, nil
}

func isWorkflow(file string) bool {
	return path.Dir(file) == Dir && (path.Ext(file) == ".yml" || path.Ext(file) == ".yaml")
}

func parse(data []byte) (workflow yaml.MapSlice, ok bool) {
	if len(data) > maxWorkflowBytes {
		return nil, false
	}
	err := yaml.UnmarshalWithOptions([]byte(textfile.Decode(data)), &workflow, yaml.UseOrderedMap())
	return workflow, err == nil
}

func candidates(file string, workflow yaml.MapSlice) (found []candidate) {
	for _, item := range section(workflow, "jobs") {
		c := candidate{file: file, name: fmt.Sprint(item.Key), workflow: workflow}
		c.job, _ = item.Value.(yaml.MapSlice)
		c.steps = mappings(get(c.job, "steps"))
		c.test = slices.IndexFunc(c.steps, func(step yaml.MapSlice) bool {
			_, _, runsTests := cutAtTests(text(step, "run"))
			return runsTests
		})
		if c.test >= 0 {
			found = append(found, c)
		}
	}
	return found
}

// score prefers the everyday job: named for tests, run on each change, on Linux.
func (c candidate) score() (score int) {
	names := strings.ToLower(path.Base(c.file) + " " + c.name + " " + text(c.job, "name"))
	triggers := fmt.Sprint(get(c.workflow, "on"))
	_, onLinux := c.combinations()[linux]
	for _, sign := range []struct {
		points int
		holds  bool
	}{
		{2, list.AnyIn(strings.ToLower(c.name), "test", "unit", "spec")},
		{3, list.AnyIn(triggers, "pull_request", "workflow_call")},
		{1, list.AnyIn(triggers, "push")},
		{1, slices.Contains([]string{"test", "tests", "unit", "build", "ci"}, c.name)},
		{-3, !onLinux},
		{-3, list.AnyIn(names, "release", "publish", "deploy", "nightly", "bench", "lint", "docs", "fuzz")},
		{-1, list.AnyIn(names, "e2e", "integration", "cover")},
	} {
		if sign.holds {
			score += sign.points
		}
	}
	return score
}

const (
	launchers = `(?:\w+=\S*\s+|(?:sudo|time|env|npx|bunx|uvx|xvfb-run|python[\d.]*|php|coverage run|bundle exec` +
		`|(?:uv|poetry|pipenv|pdm|hatch|pixi) run|(?:pnpm|yarn)(?: exec)?)(?:\s+-\S+)*?\s+)*`
	// tools run a project's own tasks, whatever its runner.
	tools = `npm|yarn|pnpm|bun|ng|make|just|task|rake|composer|meson|hatch|manage\.py|artisan`
	verb  = `(?:[\w:-]*[:-])?(?:tests?|spec)(?:[:_-][\w:-]+)?`
	tasks = `make(?:\s+\S+)*?\s+(?:\w+tests?|cover(?:age)?|check|verify)|rake\s*$|\S*tests?\.sh`
)

// testCommand matches the start of a command that runs tests, after any variables and launchers.
var testCommand = sync.OnceValue(func() *regexp.Regexp {
	commands, withVerb, verbs := []string{tasks}, []string{tools}, verb
	for p := range runner.Programs() {
		if len(p.Verbs) == 0 {
			commands = append(commands, regexp.QuoteMeta(p.Name))
		} else {
			withVerb = append(withVerb, regexp.QuoteMeta(p.Name))
		}
	}
	for r := range runner.All() {
		if r.Steps != "" {
			commands = append(commands, r.Steps)
		}
		if r.Task != "" {
			verbs += "|" + r.Task
		}
	}
	commands = append(commands, `(?:`+strings.Join(withVerb, "|")+`)(?:\.bat|\.cmd)?(?:\s+\S+)*?\s+(?:`+verbs+`)`)
	return regexp.MustCompile(`^` + launchers + `(?:\S*/)?(?:` + strings.Join(commands, "|") + `)(?:\s|$)`)
})

// cutAtTests splits a script before its first command that runs tests.
func cutAtTests(script string) (before, command string, found bool) {
	offset, continued := 0, false
	for line := range strings.Lines(script) {
		for i, part := range strings.SplitAfter(line, "&&") {
			command = strings.TrimSpace(part)
			argument := continued && i == 0
			runsNone := list.AnyIn(command, "-DskipTests", "-x test", "--no-run", "--version", " install ")
			if !argument && !runsNone && testCommand().MatchString(command) {
				return strings.TrimRight(script[:offset], " \t\n&\\"), command, true
			}
			offset += len(part)
		}
		rest, more := strings.CutSuffix(strings.TrimSpace(line), `\`)
		continued = more && !strings.HasSuffix(strings.TrimSpace(rest), "&&")
	}
	return "", "", false
}

func (j *Job) note(format string, args ...any) {
	// Names from the workflow must not break out of a YAML comment.
	note := strings.Join(strings.Fields(redact.Name(fmt.Sprintf(format, args...))), " ")
	if !slices.Contains(j.Notes, note) {
		j.Notes = append(j.Notes, note)
	}
}
