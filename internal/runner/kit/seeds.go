package kit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// seedLookup is how each language reads a variable, unless "=" follows and sets it.
var seedLookup = Lazy(`(?:(?:environ|[gG]etenv|LookupEnv|ENV|get_env|fetch_env!?|GetEnvironmentVariable|\bvar(?:_os)?|\.env)(?:\.get|\.fetch)?[(\[]\s*["']|\.env\.)` +
	`([A-Z0-9_]*SEED[A-Z0-9_]*)\b(["']?\]?\s*=[^=])?`)

// Lister is a Runner's List.
type Lister = func(Project, flake.Test) ([]flake.Test, error)

// SeedVariable returns the first seed variable that a file reads, or "".
func (p Project) SeedVariable(file string) string { return p.VariableRead(flake.Test{File: file}, nil) }

// VariableRead returns a seed variable that a test reads, itself or through
// the helpers in its file, or "". One that only another test reads does not count.
func (p Project) VariableRead(t flake.Test, list Lister) string {
	text := p.Text(t.File)
	if !strings.Contains(text, "SEED") {
		return ""
	}
	src := NewSource(t.File, []byte(text))
	var tests []flake.Test
	if list != nil {
		tests, _ = list(Project{Tree: MapTree{t.File: text}}, t) // Without them, the whole file counts.
	}
	for _, m := range seedLookup().FindAllStringSubmatchIndex(src.Bare, -1) {
		name := src.Bare[m[2]:m[3]]
		around := slices.DeleteFunc(slices.Clone(tests), func(test flake.Test) bool {
			start := src.Offset(test.Line)
			return test.Line == 0 || !(Span{start, src.BlockEnd(start)}).Holds(m[0])
		})
		own := len(around) == 0 || slices.ContainsFunc(around, func(test flake.Test) bool {
			return test.Line == t.Line || test.Name == t.Name || slices.Contains(t.Suite, test.Name)
		})
		if own && m[4] < 0 && name != "PYTHONHASHSEED" {
			return name
		}
	}
	return ""
}

// VariableSeeding is the Seeding of a test that takes its seed from a
// project's own variable: the one that a log named (by), or else the config's.
func (p Project) VariableSeeding(t flake.Test, by string) (Seeding, bool) {
	by = cmp.Or(by, p.Settings(t.File).SeedVariable)
	if !flake.ValidSeedVariable(by) {
		return Seeding{}, false
	}
	return Seeding{
		By: by, Supported: true, Values: true, Alone: true,
		HowToLog: "Print the value of `" + by + "` when a test fails.",
	}, true
}

// SourceSeeding is VariableSeeding, but when nothing names a mechanism it takes the variable that the test reads.
func (p Project) SourceSeeding(t flake.Test, by string, list Lister) (Seeding, bool) {
	if by == "" && p.Settings(t.File).SeedVariable == "" {
		by = p.VariableRead(t, list)
	}
	return p.VariableSeeding(t, by)
}

// SeedEnv returns the variable that sets a seed, as Command.Env holds it. It is
// nil for a seed that is empty or set by the runner's own flag.
func SeedEnv(seed flake.Seed) []string {
	if seed.Value == "" || seed.Variable() == "" {
		return nil
	}
	return []string{seed.Variable() + "=" + seed.Value}
}
