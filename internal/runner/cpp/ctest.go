package cpp

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// viaCTest runs the entries with these names, or all of them.
func viaCTest(p kit.Project, spec kit.Spec, names ...string) kit.Command {
	c := p.Launch(spec, ".")
	if len(c.Args) == 0 {
		var folder string
		c, folder = build(p, spec, "")
		c.Add(ctestName, "--test-dir", folder)
	}
	exactly := func(name string) string { return "^" + regexp.QuoteMeta(name) + "$" }
	c.Flag("-R", strings.Join(list.Map(names, exactly), "|"))
	// Only a program's own output shows that it ran any test.
	verbosity := "--output-on-failure"
	if spec.Scratch != "" {
		verbosity = "-V"
	}
	c.Add("--no-tests=error", verbosity)
	if c.Repeats = spec.Repeat > 1; c.Repeats {
		c.Add("--repeat", "until-fail:"+strconv.Itoa(spec.Repeat))
	}
	return c
}

func ctestCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	return viaCTest(p, spec, list.Map(spec.Chosen(), plainID)...), nil
}

func ctestSeeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if seeding, ok := p.VariableSeeding(t, by); ok {
		return seeding
	}
	return kit.Seeding{
		HowToLog: "Have the program read its seed from a variable and print it, as in `TEST_SEED=123`, " +
			"and run `ctest --output-on-failure`.",
	}
}

// entry is a CTest test in its file.
type entry struct {
	*kit.Source
	kit.Decl
	call call
}

func newEntry(src *kit.Source, c call, test string) entry {
	t := flake.Test{Runner: ctestName, Name: test, Line: src.Line(c.From)}
	return entry{src, kit.Decl{Span: c.Span, Test: t}, c}
}

var entries = kit.Outline[entry]{All: entriesIn, Meant: func(p kit.Project, src *kit.Source, t flake.Test) []entry {
	return list.Filter(entriesIn(p, src, t), func(e entry) bool { return e.Test.Name == t.Name })
}}

func entriesIn(_ kit.Project, src *kit.Source, _ flake.Test) (found []entry) {
	for _, c := range cmakeCalls(src) {
		name, _ := c.entry()
		// Projects wrap add_test in functions such as cc_test(name SRCS ...).
		if name == "" && len(c.args) > 0 && strings.HasSuffix(c.name, "test") && !strings.Contains(c.args[0], "NAME") {
			name = c.args[0]
		}
		if name != "" && !strings.Contains(name, "${") {
			found = append(found, newEntry(src, c, name))
		}
	}
	return found
}

var cmakeFiles = &kit.FileSet{Holds: func(file string) bool { return path.Base(file) == cmakeLists }}

func locateEntry(p kit.Project, t flake.Test) ([]flake.Test, error) {
	if len(t.Suite) > 0 {
		return nil, nil
	}
	// The folder of a source file with the test's name is the likeliest to add it.
	hint := t
	named := func(file string) bool { return strings.HasPrefix(path.Base(file), t.Name+".") }
	if file, ok := kit.First(p.In(sources), named); ok {
		hint.Package = path.Dir(file)
	}
	return entries.Locate(p, hint, kit.Search{Among: cmakeFiles, Needle: t.Name})
}

// entryOf finds the one entry that starts a GoogleTest's or Catch2 test's program.
func entryOf(p kit.Project, t flake.Test) (found entry, ok bool) {
	built, ok := programOf(p, t)
	if !ok {
		return found, false
	}
	src, err := p.Open(built.lists)
	if err != nil {
		return found, false
	}
	for _, c := range cmakeCalls(src) {
		if name, program := c.entry(); program == built.target && (found.Source == nil || name == t.Target) {
			found = newEntry(src, c, name)
		}
	}
	return found, found.Source != nil
}

// setProperty adds a call below the entry's own. A project's wrapper may add no test on some systems.
func (e entry) setProperty(edit *kit.Edit, setting string) ([]kit.Change, error) {
	if e.call.name != "add_test" {
		return nil, kit.Refusal("the test is added by " + e.call.name + ", which may rename it or leave it out")
	}
	return edit.Insert(e.NextLine(e.To-1), e.Indent(e.From), "set_property(TEST "+e.written()+" "+setting+")").Changes()
}

// written is the test's name as the file spells it.
func (e entry) written() string {
	return e.call.spans[max(0, slices.Index(e.call.args, e.Test.Name))].Of(e.Text)
}

func (e entry) setVariable(name string, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	return e.setProperty(e.Pin(seed, note), `APPEND PROPERTY ENVIRONMENT "`+name+"="+seed.Value+`"`)
}

func quarantineEntry(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	e, err := entries.Open(p, t)
	if err != nil {
		return nil, err
	}
	return e.setProperty(e.Quarantine(note), "PROPERTY DISABLED TRUE")
}

func pinEntry(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	if seed.Variable() == "" {
		return nil, kit.Refusal("CTest has no seed of its own; set seed_variable in the config")
	}
	e, err := entries.Open(p, t)
	if err != nil {
		return nil, err
	}
	return e.setVariable(seed.Variable(), seed, note)
}

func entryMarks(_ kit.Project, e entry, _ flake.Test) ([]kit.Mark, error) { return e.marks(), nil }

var (
	disabledProperty = kit.Lazy(`(?i)\bDISABLED\s+"?(TRUE|ON|YES|1)\b`)
	seedProperty     = kit.Lazy(`\b[A-Z_]*SEED[A-Z_]*=([1-9]\d*)`)
)

// marks finds what the file's calls set on the entry.
func (e entry) marks() []kit.Mark {
	marks := e.Marks(e.Span)
	for _, c := range cmakeCalls(e.Source) {
		if c.name != "set_tests_properties" && c.name != "set_property" || !slices.Contains(c.args, e.Test.Name) {
			continue
		}
		if e.Ours(c.Span) {
			marks = append(marks, e.Marks(c.Span)...)
		} else if m, ok := c.Match(disabledProperty(), e.Bare); ok {
			marks = append(marks, e.TheirSkip(c.Span, kit.Splice{Span: m.Group(1), Text: "FALSE"})...)
		} else if m, ok := c.Match(seedProperty(), e.Bare); ok {
			marks = append(marks, e.TheirPin(c.Span, m.Text(1), false)...)
		}
	}
	return marks
}

// programMarks returns the marks on the entry that starts a test's program.
func programMarks(p kit.Project, t flake.Test) (marks []kit.Mark) {
	if e, ok := entryOf(p, t); ok {
		marks = e.marks()
	}
	return kit.SuiteWide(marks)
}
