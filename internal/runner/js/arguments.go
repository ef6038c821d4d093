package js

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

// borp wraps node:test, and takes none of its options, so its tests are run by Node itself.
const borp = "borp"

// script reads a command that starts a tool.
func (st step) script(tool string) (s script, ok bool) {
	at := st.find(tool)
	if at < 0 {
		return s, false
	}
	s.env = list.Filter(st.Env, func(pair string) bool { return shell.Known(pair) })
	before, after := st.Words[:at], st.Words[at+1:]
	if slices.Contains(loaders, st.Words[0]) {
		end := slices.Index(before, "--") + 1
		if end == 0 {
			end = len(before)
		}
		s.loader, before = before[:end], before[end:]
	}
	switch name := path.Base(st.Words[at]); {
	case tool != node:
		s.underNode(before, st.Words[at])
		s.readArguments(after, tool)
	case name == borp:
		s.readArguments(after, borp)
	default:
		s.program = []string{name}
		s.readArguments(after, tool)
	}
	return s, true
}

// find returns the place of the word that starts a tool, or -1.
func (st step) find(tool string) int {
	for i := range st.Words {
		name := strings.TrimPrefix(st.After(i).Program(), "_")
		startsNodeTests := name == borp || isNode(name) && slices.Contains(st.Words[i:], "--test")
		if tool != node && name == tool || tool == node && startsNodeTests {
			return i
		}
	}
	return -1
}

// isNode is true of the programs that take Node's options.
func isNode(word string) bool { return path.Base(word) == node || path.Base(word) == "tsx" }

// underNode keeps Node's own options, where a script has Node start a tool's file.
func (s *script) underNode(before []string, file string) {
	at := slices.Index(before, node)
	if at < 0 {
		return
	}
	var own script
	switch own.readArguments(before[at+1:], node); {
	case len(own.options) == 0:
	case !shell.Known(file):
		old, _ := kit.First(s.env, kit.StartsWith(nodeVariable+"="))
		words := append(strings.Fields(strings.TrimPrefix(old, nodeVariable+"=")), own.options...)
		s.env = shell.Setting(s.env, nodeVariable+"="+strings.Join(words, " "))
	case at > 0 && before[at-1] == "yarn":
		s.program = slices.Concat([]string{"yarn", node}, own.options, []string{file})
	default:
		s.program = slices.Concat([]string{node}, own.options, []string{file})
	}
}

// readArguments takes from the words after a tool's name those that any run needs.
func (s *script) readArguments(words []string, tool string) {
	s.text = strings.Join(words, " ")
	kept, paths := toolOptions[tool].Sort(words, func(word string) bool { return isOperand(word) || word == "run" })
	for _, option := range kept {
		if option[0] == "--recursive" {
			s.operands = append(s.operands, option...)
		} else if shell.Known(option...) {
			s.options = append(s.options, option...)
		}
	}
	s.operands = append(s.operands, list.Filter(paths, isOperand)...)
}

func isOperand(word string) bool {
	isPath := strings.ContainsAny(word, "/*") || scriptPath().MatchString(word) ||
		slices.Contains([]string{"test", "tests", "spec", "src", "lib"}, word)
	return isPath && shell.Known(word)
}

// config returns the file that the script names as the tool's config, or "".
func (s script) config() string {
	for i, option := range s.options {
		if name, value, joined := strings.Cut(option, "="); name == "--config" || name == "-c" {
			if !joined && i+1 < len(s.options) {
				value = s.options[i+1]
			}
			return value
		}
	}
	return ""
}
