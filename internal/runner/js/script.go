package js

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

const (
	// maxCalls bounds the scripts that are followed from one, which may call each other.
	maxCalls     = 32
	nodeVariable = "NODE_OPTIONS"
)

// loaders start a program with the variables of a file.
var loaders = []string{"dotenv", "dotenvx", "env-cmd"}

// step is one command of a script.
type step struct {
	shell.Call
	// nested is true if another script was called on the way to it.
	nested bool
}

// script is how a package's own script starts a tool.
type script struct {
	env []string
	// loader is a program that comes first and reads variables. program starts the tool, if not in the usual way.
	loader, program []string
	// options are those that any run needs, and operands the files that it names.
	options, operands []string
	// text is all its arguments.
	text string
	// takesMore is true if arguments that are added to the script reach the tool as options.
	takesMore bool
}

// script finds the script that starts a tool: "test", or else the first like it. One that names the file goes first.
func (m manifest) script(tool, file string) (script, bool) {
	var found []script
	for _, name := range slices.Concat(m.Scripts.Named("test*"), m.Scripts.Named(tool), m.Scripts.Named("unit")) {
		found = append(found, m.starts(tool, []string{"npm", "run", name})...)
	}
	return fittest(found, file)
}

func fittest(found []script, file string) (script, bool) {
	names := func(s script) bool {
		return len(s.operands) == 0 || slices.ContainsFunc(s.operands, func(operand string) bool {
			before, _, _ := strings.Cut(slashed(operand), "*")
			return strings.HasPrefix(file, before)
		})
	}
	if s, ok := kit.First(found, names); ok || len(found) == 0 {
		return s, ok
	}
	return found[0], true
}

// starts returns each start of a tool that a command leads to through the package's scripts.
func (m manifest) starts(tool string, command []string) (found []script) {
	steps := m.follow(step{Call: shell.Call{Words: command}}, new(maxCalls))
	for i, st := range steps {
		if s, ok := st.script(tool); ok {
			s.takesMore = i == len(steps)-1 && !st.nested && tool != node
			found = append(found, s)
		}
	}
	return found
}

// follow returns the commands that a step comes to: itself, or those of the scripts that it calls.
func (m manifest) follow(from step, budget *int) (steps []step) {
	names, args := m.called(from.Call)
	if len(names) == 0 {
		return []step{from}
	}
	nested := *budget < maxCalls
	for _, name := range names {
		if *budget--; *budget < 0 {
			break
		}
		for _, c := range m.Scripts.Read(name, from.Call, args, outside) {
			steps = append(steps, m.follow(step{c, nested}, budget)...)
		}
	}
	return steps
}

// called returns the scripts that a command runs, perhaps behind a coverage tool, and the arguments that it gives them.
func (m manifest) called(c shell.Call) (names, args []string) {
	for i := 0; i < len(c.Words) && len(names) == 0; i++ {
		names, args = m.Scripts.Called(c.After(i))
	}
	return names, args
}

// outside knows no variable but the one that scripts add to.
func outside(name string) string {
	if name == nodeVariable {
		return ""
	}
	return shell.Unknown
}
