package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Parse reads any id or name that a person typed. runnerName may be "".
func Parse(name, runnerName string) flake.Test {
	name = strings.TrimSpace(name)
	for _, t := range readings(name, runnerName) {
		if t.Name != "" {
			return t
		}
	}
	return plainReading(name, runnerName)
}

// readings returns what each runner, or only the named one, makes of a name.
// A file and line give a test with no name, which only Locate can fill in.
func readings(name, runnerName string) []flake.Test {
	var all []flake.Test
	for _, r := range runners {
		if runnerName != "" && r.Name != runnerName {
			continue
		}
		if t, ok := r.Parse(name); ok {
			t.Runner = cmp.Or(t.Runner, r.Name)
			all = append(all, Identify(t))
		}
	}
	return all
}

// plainReading splits a name in no runner's notation at the separators that people use.
func plainReading(name, runnerName string) flake.Test {
	t := flake.Test{ID: name, Runner: runnerName, Name: name}
	var parts []string
	title := strings.ReplaceAll(name, " › ", " > ")
	file, rest, _ := strings.Cut(title, "::")
	if runnerOfFile(file) != "" && strings.Contains(rest, " ") && !strings.Contains(rest, "[") {
		title = strings.ReplaceAll(title, "::", " > ")
	}
	if strings.Contains(title, " > ") {
		parts = strings.Split(title, " > ")
	} else if code, params, _ := strings.Cut(name, "["); !strings.Contains(code, " ") {
		if parts = strings.FieldsFunc(code, func(r rune) bool { return r == ':' || r == '#' }); len(parts) == 1 {
			parts = strings.Split(code, ".")
		}
		t.Params = strings.TrimSuffix(params, "]")
	}
	if len(parts) == 0 || slices.Contains(parts, "") {
		return flake.Test{ID: name, Runner: runnerName, Name: name}
	}
	if len(parts) > 1 && runnerOfFile(parts[0]) != "" {
		t.File, parts = kit.CleanPath(parts[0]), parts[1:]
	}
	if t.Name = kit.Last(parts); len(parts) > 1 {
		t.Suite = parts[:len(parts)-1]
	}
	return t
}

// Identify fills in a test's ID, in its runner's notation.
func Identify(t flake.Test) flake.Test {
	if r, ok := Named(t.Runner); ok {
		t.ID = r.ID(t)
	} else if t.ID == "" {
		separator := "."
		if strings.Contains(t.Name, " ") {
			separator = " > "
		}
		t.ID = strings.TrimPrefix(t.Package+separator+strings.Join(kit.Titles(t), separator), separator)
	}
	return t
}
