package testjob

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

// maxExpansions bounds how deep a Makefile's variables may refer to each other, and maxRecipe how long that makes one.
const maxExpansions, maxRecipe = 8, 64 << 10

// makefile is what can be read of a Makefile or a justfile without evaluating it. Conditions count as true.
type makefile struct {
	variables map[string]string
	exported  []string
	// needs and recipes are by target.
	needs, recipes map[string]string
	first          string
	outside        shell.Outside
	reads          int
}

var (
	makeVariable = kit.Lazy(`^(export\s+|override\s+)?([\w.-]+)\s*([:?+!]?:?)=\s*(.*?)\s*(?:#.*)?$`)
	makeRule     = kit.Lazy(`^@?([\w%./ *+'"=-]+?)\s*::?([^=#]*)(?:#.*)?$`)
	makeUse      = kit.Lazy(`\$\$|\$[({]|\{\{\s*([\w-]+)\s*\}\}`)
	makeInclude  = kit.Lazy(`(?m)^-?include[ \t]+([\w./-]+)[ \t]*\r?$`)
)

func readMakefile(text string) makefile {
	m := makefile{variables: map[string]string{"MAKE": "make", "CURDIR": shell.Unknown}}
	m.needs, m.recipes = map[string]string{}, map[string]string{}
	var targets []string
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\\\n", " ")) {
		trimmed := strings.TrimSpace(line)
		indented := line[0] == '\t' || line[0] == ' '
		if v := makeVariable().FindStringSubmatch(trimmed); v != nil && (!indented || targets == nil) {
			m.assign(v[1], v[2], v[3], v[4])
			targets = nil
		} else if indented {
			for _, target := range targets {
				m.recipes[target] += strings.TrimLeft(trimmed, "@-+") + "\n"
			}
		} else if rule := makeRule().FindStringSubmatch(trimmed); rule != nil {
			targets = strings.Fields(rule[1])
			m.rule(targets, rule[2])
		}
	}
	return m
}

func (m *makefile) rule(targets []string, needs string) {
	for _, target := range targets {
		if m.needs[target] += " " + needs; !strings.HasPrefix(target, ".") {
			m.first = cmp.Or(m.first, target)
		}
	}
}

func (m *makefile) assign(modifier, name, operator, value string) {
	old, isSet := m.variables[name]
	switch {
	case operator == "+":
		value = old + " " + value
	case operator == "!":
		value = shell.Unknown
	case isSet && old != "":
		// A second value is mostly the other branch of a condition.
		value = old
	}
	if m.variables[name] = value; strings.HasPrefix(modifier, "export") {
		m.exported = append(m.exported, name)
	}
}

// expand fills in variables, and those functions that may hold a command.
func (m *makefile) expand(text string, depth int) string {
	var out strings.Builder
	for depth <= maxExpansions && out.Len() <= maxRecipe {
		at := makeUse().FindStringSubmatchIndex(text)
		if at == nil {
			return out.String() + text
		}
		out.WriteString(text[:at[0]])
		switch use := text[at[0]:at[1]]; {
		case use == "$$":
			out.WriteString("$")
			text = text[at[1]:]
		case at[2] >= 0:
			out.WriteString(m.value(text[at[2]:at[3]], depth))
			text = text[at[1]:]
		default:
			var parts []string
			parts, text = cutCall(text[at[1]:])
			out.WriteString(m.call(parts, depth))
		}
	}
	return shell.Unknown
}

// cutCall splits what stands before the closing bracket at its own commas.
func cutCall(text string) (parts []string, rest string) {
	from, open := 0, 0
	for i, r := range text {
		switch {
		case r == '(' || r == '{':
			open++
		case open > 0 && (r == ')' || r == '}'):
			open--
		case r == ')' || r == '}':
			return append(parts, text[from:i]), text[i+1:]
		case r == ',' && open == 0:
			parts, from = append(parts, text[from:i]), i+1
		}
	}
	return []string{shell.Unknown + " "}, ""
}

func (m *makefile) call(parts []string, depth int) string {
	switch function, first, isFunction := strings.Cut(parts[0], " "); {
	case !isFunction:
		return m.value(function, depth)
	case function == "foreach" && len(parts) > 2:
		m.variables[first] = shell.Unknown
		return m.expand(strings.Join(parts[2:], ","), depth+1)
	case function == "if" && len(parts) > 1:
		if strings.TrimSpace(m.expand(first, depth+1)) != "" {
			return m.expand(parts[1], depth+1)
		}
		return m.expand(strings.Join(parts[2:], ","), depth+1)
	}
	return shell.Unknown
}

// value is a variable's. One that the file does not set comes from outside, and is mostly empty.
func (m *makefile) value(name string, depth int) string {
	if m.reads++; m.reads > maxRecipe {
		return shell.Unknown
	}
	if value, isSet := m.variables[name]; isSet {
		return m.expand(value, depth+1)
	}
	return strings.TrimSuffix(m.outside(name), shell.Unknown)
}

var recipeFiles = map[string]string{
	"make": "GNUmakefile Makefile makefile", "gmake": "GNUmakefile Makefile", "just": "justfile Justfile .justfile",
}

// recipes returns the targets that make or just is asked for.
func (f *follower) recipes(c shell.Call) (tasks []task) {
	args := c.Words[1:]
	if dir, rest, ok := cutOption(args, "-C", "--directory"); ok {
		c.Dir, args = shell.Within(c.Dir, dir), rest
	}
	name, _ := kit.First(strings.Fields(recipeFiles[c.Program()]), func(name string) bool {
		return f.Has(path.Join(c.Dir, name))
	})
	if name == "" {
		return nil
	}
	m := readMakefile(makeInclude().ReplaceAllStringFunc(f.Text(path.Join(c.Dir, name)), func(line string) string {
		return f.Text(shell.Within(c.Dir, strings.Fields(line)[1]))
	}))
	m.outside = f.value.variable
	// The call for each target that this one needs gets the same variables.
	c.Words = c.Words[:1:1]
	for _, arg := range args {
		if name, value, ok := strings.Cut(arg, "="); ok {
			m.variables[name], c.Words = value, append(c.Words, arg)
		}
	}
	for _, name := range m.exported {
		c.Env = append(slices.Clone(c.Env), name+"="+m.expand(m.variables[name], 0))
	}
	targets := operands(args)
	if len(targets) == 0 {
		targets = []string{m.first}
	}
	for _, target := range targets {
		tasks = append(tasks, f.target(&m, c, target))
	}
	return tasks
}

func (f *follower) target(m *makefile, c shell.Call, name string) task {
	t := task{name: name}
	for need := range strings.FieldsSeq(m.expand(m.needs[name], 0)) {
		if _, isTarget := m.needs[need]; isTarget {
			t.calls = append(t.calls, shell.Call{Words: append(slices.Clone(c.Words), need), Env: c.Env, Dir: c.Dir})
		}
	}
	// Each line has a shell of its own.
	for line := range strings.Lines(m.expand(m.recipes[name], 0)) {
		t.calls = append(t.calls, shell.Read(line, c, f.value.variable)...)
	}
	return t
}
