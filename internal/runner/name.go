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
	sure, _ := readings(name, runnerName)
	for _, t := range sure {
		if t.Name != "" {
			return t
		}
	}
	return plainReading(name, runnerName)
}

// readings returns what each runner, or only the named one, makes of a name.
// A file and line give a test with no name, which only Locate can fill in.
// A reading is only possible if the name fits the runner's notation, but so would plain words.
func readings(name, runnerName string) (sure, possible []flake.Test) {
	for _, r := range runners {
		if runnerName != "" && r.Name != runnerName {
			continue
		}
		t, ok := r.Parse(name)
		if t.Runner = cmp.Or(t.Runner, r.Name); ok {
			sure = append(sure, Identify(t))
		} else if t.Name != "" && t.Name != name && r.ID(t) == name {
			possible = append(possible, Identify(t))
		}
	}
	return sure, possible
}

// plainReading splits a name in no runner's notation at the separators that people use.
func plainReading(name, runnerName string) flake.Test {
	t := flake.Test{ID: name, Runner: runnerName, Name: name}
	var parts []string
	title := strings.ReplaceAll(name, " › ", " > ")
	file, rest, _ := strings.Cut(title, "::")
	if OfFile(file) != "" && strings.Contains(rest, " ") && !strings.Contains(rest, "[") {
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
	if len(parts) > 1 && OfFile(parts[0]) != "" {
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
