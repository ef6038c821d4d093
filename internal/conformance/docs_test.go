package conformance

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

type row struct{ quarantine, pin, forReal string }

func documentedRunners(t *testing.T) map[string]row {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "runners.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]row{}
	for line := range strings.Lines(string(page)) {
		if cells := strings.Split(strings.Trim(line, "| \r\n"), " | "); len(cells) == 5 && cells[0] != "Runner" {
			rows[cells[0]] = row{cells[2], cells[3], cells[4]}
		}
	}
	return rows
}

// describes reports whether some code in a table cell is in the lines that the changes add.
func describes(cell string, p kit.Project, changes []kit.Change) bool {
	parts := strings.Split(cell, "`")
	for _, c := range changes {
		for line := range strings.Lines(string(c.Content)) {
			for i := 1; i < len(parts); i += 2 {
				if strings.Contains(line, parts[i]) && !strings.Contains(p.Text(c.Path), line) {
					return true
				}
			}
		}
	}
	return false
}

func TestTheTableOfRunnersIsTrue(t *testing.T) {
	rows, forReal := documentedRunners(t), map[string]bool{}
	got, want := slices.Sorted(maps.Keys(rows)), slices.Sorted(slices.Values(append(runner.Names(), "karma", "bazel")))
	if !slices.Equal(got, want) {
		t.Errorf("the table lists %q, and the code %q", got, want)
	}
	for name, d := range descriptions(t) {
		listed := d.Runner
		if d.Wrapper == "karma" {
			listed = d.Wrapper
		}
		forReal[listed] = true
		dir := filepath.Join("testdata", name, "project")
		cfg, err := config.Load(dir)
		p := cfg.Project(kit.DirTree(dir))
		test, findErr := runner.Find(p, d.Test, "")
		if err := cmp.Or(err, findErr); err != nil {
			t.Fatal(name, err)
		}
		changes, err := runner.Quarantine(p, test, runner.ModeSkip, kit.Note{})
		if !describes(rows[listed].quarantine, p, changes) {
			t.Errorf("%s is quarantined by %q (%v), but the table says %s", name, changes, err, rows[listed].quarantine)
		}
		changes, err = runner.Pin(p, test, flake.Seed{Value: d.GoodSeed, By: d.SeedBy}, kit.Note{})
		refused := err != nil && strings.HasPrefix(rows[listed].pin, "only a variable")
		if !refused && p.Settings(test.File).PinPattern == "" && !describes(rows[listed].pin, p, changes) {
			t.Errorf("%s is pinned by %q (%v), but the table says %s", name, changes, err, rows[listed].pin)
		}
	}
	for name, r := range rows {
		if (r.forReal == "yes") != forReal[name] {
			t.Errorf("the table says %q of running %s for real", r.forReal, name)
		}
	}
}
