package runnertest

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Log is console output, and the runs that it gives as Result.Lines writes them.
type Log struct {
	Name, Text string
	Want       []string
	// Problem is text that one of the log's problems must hold. If it is empty, the log may only be cut off.
	Problem string
}

// Logs reads each log with every runner's reader, so none may claim another's. It
// reads it again with Windows line ends, CI timestamps, doubled line breaks, and its indentation lost.
func Logs(t *testing.T, logs []Log) {
	t.Helper()
	dressings := map[string]func(string) string{
		"as printed": func(line string) string { return line },
		"in CI":      func(line string) string { return "2025-02-11T08:14:02.1180342Z " + line + "\r" },
		"spaced":     func(line string) string { return line + "\n" },
		"unindented": strings.TrimSpace,
	}
	for _, log := range logs {
		for how, dress := range dressings {
			t.Run(log.Name+"/"+how, func(t *testing.T) {
				var text strings.Builder
				for line := range strings.SplitSeq(log.Text, "\n") {
					text.WriteString(dress(line) + "\n")
				}
				var got Result
				got.Reading = runner.ReadText(text.String(), func(run flake.Run) { got.Runs = append(got.Runs, run) })
				if !slices.Equal(got.Lines(), log.Want) {
					t.Errorf("got\n%s\nwant\n%s", strings.Join(got.Lines(), "\n"), strings.Join(log.Want, "\n"))
				}
				other := slices.ContainsFunc(got.Problems, func(p string) bool { return !strings.Contains(p, "cut off") })
				problems := strings.Join(got.Problems, "\n")
				if !strings.Contains(problems, log.Problem) || log.Problem == "" && other {
					t.Errorf("problems are %q, want %q", problems, log.Problem)
				}
			})
		}
	}
}

// FuzzLogs checks that a reader gives only whole runs, whatever it is fed.
func FuzzLogs(f *testing.F, logs []Log, runners ...kit.Runner) {
	for _, log := range logs {
		f.Add(log.Text)
	}
	Fuzz(f, runners...)
}

// Edit is a remedy for one test of a project.
type Edit struct {
	Name string
	// Test is the name as a person would type it.
	Test string
	// Seed makes it a pin. Otherwise it is a quarantine.
	Seed flake.Seed
	// Files adds to the table's project, or replaces some of it.
	Files    kit.MapTree
	Settings kit.Settings
	// Want is text that the changed file must hold, once our comments are taken out.
	Want string
	// Refused is part of the reason, if the edit must be refused.
	Refused string
}

const issue = "https://example.org/1"

var markComment = kit.Lazy(`(?m)^[ \t]*(?:#|//|<%#) flaketender:v1 (?:.*(?:[^%]>|> %>)\n)*.*\n| +# flaketender:v1 .*`)

// Project joins files and settings into a project.
func Project(settings kit.Settings, trees ...kit.MapTree) kit.Project {
	all := kit.MapTree{}
	for _, tree := range trees {
		maps.Copy(all, tree)
	}
	return kit.Project{Tree: all, For: func(string) kit.Settings { return settings }}
}

func (e Edit) remedy() flake.Remedy {
	if e.Seed.Value != "" {
		return flake.Pin
	}
	return flake.Quarantine
}

func (e Edit) apply(p kit.Project, runnerName string) (flake.Test, []kit.Change, error) {
	test, err := runner.Find(p, e.Test, runnerName)
	if err != nil {
		return test, nil, err
	}
	if e.remedy() == flake.Pin {
		changes, err := runner.Pin(p, test, e.Seed, kit.Note{IssueURL: issue})
		return test, changes, err
	}
	changes, err := runner.Quarantine(p, test, runner.ModeSkip, kit.Note{IssueURL: issue})
	return test, changes, err
}

// Edits makes each edit and undoes it, in the files as written and as saved on Windows with tabs.
func Edits(t *testing.T, runnerName string, files kit.MapTree, edits []Edit) {
	t.Helper()
	savings := map[string]*strings.Replacer{
		"plain": strings.NewReplacer(), "CRLF and tabs": strings.NewReplacer("\n", "\r\n", "    ", "\t"),
	}
	for _, e := range edits {
		for how, save := range savings {
			t.Run(e.Name+"/"+how, func(t *testing.T) {
				p := Project(e.Settings, files, e.Files)
				tree, _ := p.Tree.(kit.MapTree)
				for name, text := range tree {
					tree[name] = save.Replace(text)
				}
				test, changes, err := e.apply(p, runnerName)
				if e.Refused != "" && err != nil && strings.Contains(err.Error(), e.Refused) {
					return
				}
				if e.Refused != "" || err != nil || len(changes) != 1 {
					t.Fatalf("got %s, %v; want the refusal %q", changes, err, e.Refused)
				}
				got := markComment().ReplaceAllString(strings.ReplaceAll(string(changes[0].Content), "\r", ""), "")
				if !strings.Contains(got, strings.ReplaceAll(save.Replace(e.Want), "\r", "")) {
					t.Errorf("got\n%s\nwant it to hold\n%s", got, e.Want)
				}
				checkUndo(t, p, test, e.remedy(), changes[0])
			})
		}
	}
}

// checkUndo lifts a remedy after somebody has added lines above it.
func checkUndo(t *testing.T, p kit.Project, test flake.Test, remedy flake.Remedy, change kit.Change) {
	t.Helper()
	original, err := p.Tree.Read(change.Path)
	added := "\n\n\n"
	if err != nil {
		added = ""
	}
	change.Content = append([]byte(added), change.Content...)
	p.Tree = kit.Overlay(p.Tree, []kit.Change{change})
	undo, err := runner.Lift(p, test, remedy)
	if err != nil || len(undo) != 1 || string(undo[0].Content) != added+string(original) {
		t.Errorf("lifting gave %s, %v\nfrom\n%s", undo, err, change.Content)
	}
}

// FuzzEdits checks that whatever a file holds, an edit to one of its tests can be undone exactly.
func FuzzEdits(f *testing.F, r kit.Runner, path string, sources ...string) {
	for _, source := range sources {
		for pick := range uint8(8) {
			f.Add(source, pick)
		}
	}
	f.Fuzz(func(t *testing.T, source string, pick uint8) {
		if !utf8.ValidString(source) || strings.ContainsAny(source, "\x00\uFEFF") || strings.Contains(source, "flaketender") {
			return
		}
		p := Project(kit.Settings{}, kit.MapTree{path: source})
		tests, _ := r.List(p, flake.Test{Runner: r.Name, File: path})
		if len(tests) == 0 {
			return
		}
		test := tests[int(pick)%len(tests)]
		_, err := runner.Command(p, kit.Spec{Test: test, Scope: flake.Alone})
		if err != nil && !errors.As(err, new(kit.Refusal)) {
			t.Error(err)
		}
		if strings.HasSuffix(test.Name, ":"+strconv.Itoa(test.Line)) {
			return // It is known only by its line, which checkUndo moves.
		}
		if changes, err := runner.Quarantine(p, test, runner.ModeSkip, kit.Note{IssueURL: issue}); err == nil {
			checkUndo(t, p, test, flake.Quarantine, changes[0])
		}
	})
}

// Theirs is a test with, or without, a skip or pin that a person wrote.
type Theirs struct {
	Name, Test string
	Files      kit.MapTree
	// Want describes each mark as "REMEDY[ SEED][ suite-wide][ stays]". One that stays has no Undo.
	Want []string
	// Undone is text that the file holds after the first mark's Undo.
	Undone string
}

// Marks checks which marks are found.
func Marks(t *testing.T, runnerName string, cases []Theirs) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			p := Project(kit.Settings{}, c.Files)
			test, err := runner.Find(p, c.Test, runnerName)
			if err != nil {
				t.Fatal(err)
			}
			marks, err := runner.Marks(p, test)
			var got []string
			for _, m := range marks {
				line := strings.TrimSpace(string(m.Remedy) + " " + m.Seed)
				if m.SuiteWide {
					line += " suite-wide"
				}
				if m.Undo == nil {
					line += " stays"
				}
				got = append(got, line)
			}
			if err != nil || !slices.Equal(got, c.Want) {
				t.Fatalf("got %q, %v; want %q", got, err, c.Want)
			}
			if c.Undone != "" && !strings.Contains(string(marks[0].Undo[0].Content), c.Undone) {
				t.Errorf("the undo gives\n%s\nwant it to hold\n%s", marks[0].Undo[0].Content, c.Undone)
			}
		})
	}
}

// Command is a run to build.
type Command struct {
	Name string
	// Test is typed by a person, or read from Log. It is resolved if there are Files.
	Test, Log string
	Files     kit.MapTree
	Settings  kit.Settings
	Spec      kit.Spec
	// Want is the shell line.
	Want string
}

// Commands checks each command line.
func Commands(t *testing.T, runnerName string, cases []Command) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			var p kit.Project
			var err error
			c.Spec.Test = runner.Parse(c.Test, runnerName)
			runner.ReadText(c.Log, func(run flake.Run) { c.Spec.Test, c.Spec.Seed = run.Test, run.Seed })
			if c.Files != nil {
				p = Project(c.Settings, c.Files)
				if c.Spec.Test, err = runner.Resolve(p, c.Spec.Test); err != nil {
					t.Fatal(err)
				}
			}
			command, err := runner.Command(p, c.Spec)
			if got := runner.Line(command); err != nil || got != c.Want {
				t.Errorf("got  %s (%v)\nwant %s", got, err, c.Want)
			}
		})
	}
}
