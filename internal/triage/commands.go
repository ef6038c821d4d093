package triage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

const (
	// maxCommands is how many commands of one post are read, and maxCommandTries how many lines are tried.
	maxCommands     = 20
	maxCommandTries = 60
)

// shellCommand is a posted command that runs tests. It is parsed and never run.
type shellCommand struct {
	text            string
	runner, wrapper string
	// target is a Bazel label, a CTest name or a Gradle project.
	target string
	names  []string
	seeds  []flake.Seed
	// result is fails or passes if the output that follows shows it.
	result cue
	// intro is the sentence that holds or introduces it.
	intro *sentence
}

// launchers start the program that matters, or a project's own script.
const launchers = "python py npx npm yarn pnpm bunx bundle poetry uv pipenv tox env time stress make rake ruby php " +
	"node bash sh xvfb-run for while until cd nice timeout taskset sudo"

func programName(word string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".bat"), ".exe")
	return strings.TrimRight(name, "0123456789.-")
}

// withoutPrompt returns a line from where its command would start.
func withoutPrompt(line string) string {
	line = strings.TrimSpace(line)
	for _, prompt := range [...]string{
		"$ ", "% ", "❯ ", "+ ", "REPRODUCE WITH: ", "NOTE: reproduce with: ", "Reproduce with: ",
	} {
		line = strings.TrimPrefix(line, prompt)
	}
	return line
}

// isCommand reports whether text is a command that runs tests.
func isCommand(text string) bool {
	_, ok := parseCommand(text)
	return ok
}

func parseCommand(line string) (shellCommand, bool) {
	c := shellCommand{text: withoutPrompt(line)}
	word, _, _ := strings.Cut(c.text, " ")
	listing := programs[word].Listing
	if !startsCommand(line) || listing != "" && strings.HasPrefix(c.text, listing) && strings.Contains(c.text, " # ") {
		return c, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(c.text), "")
	if err != nil {
		return c, false
	}
	tests := false
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			tests = c.readCall(call) || tests
		}
		return true
	})
	return c, tests
}

// startsCommand is the quick test, by the first word, of whether a line may be a command.
func startsCommand(line string) bool {
	word, _, spaced := strings.Cut(withoutPrompt(line), " ")
	if !spaced || len(line) > maxSpanBytes {
		return false
	}
	name := programName(word)
	variable, _, assigns := strings.Cut(word, "=")
	_, known := programs[name]
	script := strings.HasPrefix(word, "./") && !strings.Contains(word, ":")
	setsVariable := assigns && variable != "" && strings.Trim(variable, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == ""
	return known || oneOf(name, launchers) || script || setsVariable
}

// readCall takes the facts of one simple command, and reports whether it runs tests.
func (c *shellCommand) readCall(call *syntax.CallExpr) bool {
	args := wordsOfCall(call)
	p, at := findProgram(args)
	if readsAsSentence(args[max(at, 0):]) {
		return false
	}
	c.runner, c.wrapper = cmp.Or(c.runner, p.runner), cmp.Or(c.wrapper, p.Wrapper)
	facts := len(c.names) + len(c.seeds)
	for i, arg := range args {
		key, value, joined := strings.Cut(arg, "=")
		if joined {
			c.readOption(p, key, value)
			continue
		}
		// Of several seeds after one option, any may have passed.
		if !digits(argAt(args, i+2)) {
			c.readOption(p, key, argAt(args, i+1))
		}
		if i > at && (i == 0 || !p.takesValue(args[i-1])) {
			c.readOperand(p, arg)
		}
	}
	gaveFacts := len(c.names)+len(c.seeds) > facts && len(call.Args) > 0
	return at >= 0 || gaveFacts || c.runsTestScript(args)
}

// wordsOfCall returns a call's assignments and then its arguments.
func wordsOfCall(call *syntax.CallExpr) (args []string) {
	for _, assign := range call.Assigns {
		if assign.Name != nil && assign.Value != nil {
			args = append(args, assign.Name.Value+"="+literal(assign.Value.Parts))
		}
	}
	for _, word := range call.Args {
		args = append(args, literal(word.Parts))
	}
	return args
}

func argAt(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// readsAsSentence is true for "pytest fails on main".
func readsAsSentence(args []string) bool {
	const prose = "gives makes breaks shows reproduces triggers works fails fail failed failing is are was has hangs " +
		"sometimes randomly intermittently occasionally passes depend and with on in the"
	for i := 1; i < len(args); i++ {
		if args[i-1] != "-p" && oneOf(strings.TrimRight(args[i], ",.:"), prose) {
			return true
		}
	}
	return false
}

// runsTestScript is true for "npm test" and "make test-unit".
func (c *shellCommand) runsTestScript(args []string) bool {
	if len(args) < 2 || !oneOf(programName(args[0]), "npm yarn pnpm make rake") {
		return false
	}
	ofTests := func(arg string) bool { return strings.HasPrefix(arg, "test") || arg == "spec" }
	return slices.ContainsFunc(firstN(args[1:], 2), ofTests) && !readsAsProse(c.text) && !strings.Contains(c.text, " fail")
}

// takesValue reports whether the word after an option is its value, and no operand.
func (p program) takesValue(option string) bool {
	return slices.Contains(p.Selectors, option) || oneOf(option, "-R --test -p --package")
}

func findProgram(args []string) (program, int) {
	for i, arg := range args {
		p, known := programs[programName(arg)]
		hasVerb := func(arg string) bool { return list.AnyIn(strings.ToLower(arg), p.Verbs...) }
		runsTests := known && (len(p.Verbs) == 0 || slices.ContainsFunc(args[i+1:], hasVerb))
		if runsTests && !slices.Contains(args[:i], "install") && !slices.Contains(args[:i], "add") {
			return p, i
		}
	}
	return program{}, -1
}

func (c *shellCommand) readOption(p program, key, value string) {
	by, setsSeed := seedKey(key)
	if key == p.ProjectSeed {
		by = key
	}
	// A project's own script for repeating a test takes its seed as -s.
	short := key == "-s" && p.Name == "" && strings.Contains(c.text, "flak")
	takesSeed := setsSeed && key != "seed" || short || key == "--order"
	switch seed, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(value, "random:"), "rand:"), ":"); {
	case takesSeed && flake.ValidSeed(seed) && strings.ContainsAny(seed, "0123456789"):
		c.seeds = append(c.seeds, flake.Seed{Value: seed, By: by})
	case runnerOptions[key] != "":
		c.runner = runnerOptions[key]
		c.addName(value)
	case slices.Contains(p.Selectors, key):
		c.addName(value[strings.LastIndexAny(value, "~=")+1:])
	case key != "" && key == p.TargetOption:
		c.target = strings.Trim(value, "^$")
	}
}

func (c *shellCommand) readOperand(p program, arg string) {
	switch shape := shapeOf(arg); {
	case strings.HasPrefix(arg, "-"):
	case p.TargetPrefix != "" && strings.Contains(arg, "..."):
	case p.TargetPrefix != "" && strings.HasPrefix(arg, p.TargetPrefix):
		c.target = arg
	case p.TargetPrefix != "" && strings.Index(arg, ":") > 0 && startsWord(arg):
		c.target = p.TargetPrefix + arg
	case shape == wordTest, shape == wordSuite && sourceFile(arg), shape == wordName && p.BareNames:
		c.addName(arg)
	}
}

// addName keeps a selector that is one name, and not a pattern for many.
func (c *shellCommand) addName(selector string) {
	name := strings.NewReplacer("^", "", "$", "", `\`, "").Replace(strings.Trim(selector, "*"))
	name = strings.Trim(name, "/.")
	if name != "" && !list.AnyIn(name, "|", "*", ",", " or ", "test(") {
		c.names = append(c.names, name)
	}
}

// literal returns a word without its quotes. An expansion adds nothing.
func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		}
	}
	return text.String()
}
