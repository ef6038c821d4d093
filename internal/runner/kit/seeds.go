package kit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// seedLookup is how each language reads a variable, unless "=" follows and sets it.
var seedLookup = Lazy(`(?:(?:environ|[gG]etenv|LookupEnv|ENV|get_env|fetch_env!?|GetEnvironmentVariable|` +
	`\bvar(?:_os)?|\.env)(?:\.get|\.fetch)?[(\[]\s*["']|\.env\.)([A-Z0-9_]*SEED[A-Z0-9_]*)\b(["']?\]?\s*=[^=])?`)

// SeedVariable returns the first seed variable that a file reads, or "".
func (p Project) SeedVariable(file string) string { return p.VariableRead(flake.Test{File: file}, nil) }

// VariableRead returns a seed variable that a test reads, itself or through
// the helpers in its file, or "". One that only other tests read does not count.
func (p Project) VariableRead(t flake.Test, list TestsFunc) string {
	text := p.Text(t.File)
	if !strings.Contains(text, "SEED") {
		return ""
	}
	src := NewSource(t.File, []byte(text))
	others := p.otherTests(src, t, list)
	theirs := func(at int) bool { return slices.ContainsFunc(others, func(s Span) bool { return s.Holds(at) }) }
	for _, m := range Matches(seedLookup(), src.Bare) {
		calls := src.callsOfHelper(m.From)
		onlyTheirs := len(calls) > 0 && !slices.ContainsFunc(calls, func(at int) bool { return !theirs(at) })
		if name := m.Text(1); !theirs(m.From) && !onlyTheirs && m.Text(2) == "" && name != "PYTHONHASHSEED" {
			return name
		}
	}
	return ""
}

// otherTests returns the definitions of the tests that share a file with t.
func (p Project) otherTests(src *Source, t flake.Test, list TestsFunc) (spans []Span) {
	if list == nil {
		return nil
	}
	tests, _ := list(Project{Tree: MapTree{t.File: src.Text}, For: p.For}, t) // Without them, the whole file counts.
	for _, other := range tests {
		if other.Line > 0 && other.Line != t.Line && !slices.Contains(Titles(t), other.Name) {
			start := src.Offset(other.Line)
			spans = append(spans, Span{start, src.blockEnd(start)})
		}
	}
	return spans
}

// helperHead is the first line of a function at the top level of a file.
var helperHead = Lazy(`(?m)^(?:\w[\w:*&<>]* +)+(\w+)(?: = (?:async )?)?\(`)

// callsOfHelper returns where the file names the function that holds an offset, apart from its own code.
func (s *Source) callsOfHelper(at int) (calls []int) {
	heads := Matches(helperHead(), s.Code[:at])
	if len(heads) == 0 {
		return nil
	}
	head := Last(heads)
	helper, name := Span{head.From, s.blockEnd(head.From)}, head.Text(1)
	for next := 0; next < len(s.Code) && helper.Holds(at); next++ {
		word := leadingWord(s.Code[next:])
		if word == name && !helper.Holds(next) {
			calls = append(calls, next)
		}
		next += len(word)
	}
	return calls
}

// UseSeedVariable is the HowToLog of a test that nothing seeds.
const UseSeedVariable = "If the test draws random values, take its seed from a variable such as `TEST_SEED`, " +
	"and print `TEST_SEED=` and the value when it fails."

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
func (p Project) SourceSeeding(t flake.Test, by string, list TestsFunc) (Seeding, bool) {
	if by == "" && p.Settings(t.File).SeedVariable == "" {
		by = p.VariableRead(t, list)
	}
	return p.VariableSeeding(t, by)
}

// Integer writes a seed as a decimal literal, or refuses one that is not a whole number from 0 up.
func Integer(seed flake.Seed) (string, error) {
	if strings.Trim(seed.Value, "0123456789") != "" {
		return "", Refusal("the seed " + seed.Value + " is not a decimal number from 0 up, " +
			"which is all that this runner takes")
	}
	return cmp.Or(strings.TrimLeft(seed.Value, "0"), "0"), nil
}
