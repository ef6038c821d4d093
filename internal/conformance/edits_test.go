package conformance

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

// savings are the ways in which editors save a file.
var savings = []func(string) string{
	func(text string) string { return text },
	strings.NewReplacer("\n", "\r\n").Replace,
	strings.NewReplacer("    ", "\t", "  ", "\t").Replace,
	func(text string) string { return strings.TrimRight(text, "\n") },
	func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	func(text string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return wide
	},
}

// damaged drops, repeats, joins or cuts one line.
func damaged(t *rapid.T, text string) string {
	lines := strings.SplitAfter(text, "\n")
	i := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
	line := lines[i]
	faults := []string{"", line + line, strings.TrimSuffix(line, "\n"), line[:len(line)/2], "\n" + line}
	lines[i] = rapid.SampledFrom(faults).Draw(t, "becomes")
	return strings.Join(lines, "")
}

// drawProject saves a project in some way, and may damage the test's file and others.
func drawProject(t *rapid.T, p kit.Project, files []string, testFile string) (tree kit.MapTree, sound bool) {
	save, faults := rapid.SampledFrom(savings).Draw(t, "saving"), rapid.IntRange(0, 3).Draw(t, "faults")
	tree = kit.MapTree{}
	for _, file := range files {
		text := p.Text(file)
		for i := 0; i < faults && (file == testFile || rapid.Bool().Draw(t, "here")); i++ {
			text = damaged(t, text)
		}
		tree[file] = save(text)
	}
	return tree, faults == 0
}

func applied(tree kit.MapTree, changes []kit.Change) kit.MapTree {
	tree = maps.Clone(tree)
	for _, c := range changes {
		if tree[c.Path] = string(c.Content); c.Content == nil {
			delete(tree, c.Path)
		}
	}
	return tree
}

// Both remedies go on and come off, each in any order. A sound file must take
// them however it was saved; a damaged one may be refused, but never spoilt.
func TestEveryRunnersEditsUndoExactly(t *testing.T) {
	for name, d := range descriptions(t) {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("testdata", name, "project")
			cfg, err := config.Load(dir)
			onDisk := cfg.Project(kit.DirTree(dir))
			test, findErr := runner.Find(onDisk, d.Test, "")
			files, listErr := onDisk.Files(nil)
			if err := errors.Join(err, findErr, listErr); err != nil {
				t.Fatal(err)
			}
			seed, note := flake.Seed{Value: d.GoodSeed, By: d.SeedBy}, kit.Note{IssueURL: issueURL}
			testenv.SeedRapid(t)
			rapid.Check(t, func(t *rapid.T) {
				before, sound := drawProject(t, onDisk, files, test.File)
				tree, remedies := before, rapid.Permutation([]flake.Remedy{flake.Quarantine, flake.Pin})
				var made []flake.Remedy
				for _, remedy := range remedies.Draw(t, "on") {
					changes, err := runner.Quarantine(cfg.Project(tree), test, runner.ModeSkip, note)
					if remedy == flake.Pin {
						changes, err = runner.Pin(cfg.Project(tree), test, seed, note)
					}
					if err == nil {
						tree, made = applied(tree, changes), append(made, remedy)
					} else if sound && (remedy != flake.Pin || !d.NoPin) {
						t.Fatalf("%s: %v in %q", remedy, err, tree)
					}
				}
				for _, remedy := range remedies.Draw(t, "off") {
					if !slices.Contains(made, remedy) {
						continue
					}
					changes, err := runner.Lift(cfg.Project(tree), test, remedy)
					if err != nil {
						t.Fatalf("lifting the %s: %v in %q", remedy, err, tree)
					}
					tree = applied(tree, changes)
				}
				if !maps.Equal(tree, before) {
					t.Fatalf("%q\nbecame\n%q", before, tree)
				}
			})
		})
	}
}
