package conformance

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// gateCase describes the files in the folder "gate", which go on top of the
// project. Of their tests, one always fails, and it is not the last.
type gateCase struct {
	Test  string `json:"test"`
	Setup string `json:"setup"`
	// Whole holds commands that run them all. Totals is a pattern for the line with the runner's counts.
	Whole  []string `json:"whole"`
	Totals string   `json:"totals"`
	// Stopped holds commands that end early and show it, and StoppedSilently those whose output does not.
	Stopped         []string `json:"stopped"`
	StoppedSilently []string `json:"stopped_silently"`
}

func TestGatePassesOnlyAWholeRun(t *testing.T) {
	covered := map[string]bool{}
	for name, d := range descriptions(t) {
		if d.Gate.Test == "" {
			continue
		}
		covered[d.Runner] = true
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d.Setup = d.Gate.Setup
			p := newProject(t, name, d, "gate")
			p.flaketender(0, "", nil, "quarantine", "--mode", "gate", "--test", d.Gate.Test)
			for _, command := range d.Gate.Whole {
				p.everyCutIsRed(command, p.gate(0, command))
			}
			for _, command := range d.Gate.Stopped {
				if output := p.gate(1, command); p.passes(output) {
					t.Errorf("the log of %s passes:\n%s", command, output)
				}
			}
			for _, command := range d.Gate.StoppedSilently {
				p.gate(1, command)
			}
		})
	}
	for name, row := range documentedRunners(t) {
		if row.forReal == "yes" && !covered[name] && name != "karma" {
			t.Errorf("%s has no case for the gate", name)
		}
	}
}

// gate runs a command under the gate, and returns what the command printed.
func (p *project) gate(want int, command string) string {
	p.t.Helper()
	var verdict runner.Verdict
	output := p.flaketender(want, "", &verdict, "gate", "--", "sh", "-c", command)
	if want == 0 && len(verdict.Quarantined) != 1 || want != 0 && len(verdict.Problems) == 0 {
		p.t.Errorf("%s gave %+v:\n%s", command, verdict, output)
	}
	return output
}

func (p *project) everyCutIsRed(command, output string) {
	p.t.Helper()
	lines := strings.SplitAfter(output, "\n")
	pattern := regexp.MustCompile(p.Gate.Totals)
	totals := slices.IndexFunc(lines, func(line string) bool { return pattern.MatchString(runner.CleanLine(line)) })
	if totals < 0 || !p.passes(output) {
		p.t.Fatalf("the log of %s has no totals, or does not pass:\n%s", command, output)
	}
	for cut := range totals + 1 {
		log := strings.Join(lines[:cut], "")
		if p.passes(log) && (!endsWithAGreenBinary(log) || strings.Contains(log, "FAILED")) {
			p.t.Errorf("the log of %s passes when cut to:\n%s", command, log)
		}
	}
}

// endsWithAGreenBinary is true of a cut that cannot be seen: it leaves the whole log of a project with fewer binaries.
var endsWithAGreenBinary = regexp.MustCompile(`test result: ok\..*\s*$`).MatchString

// passes reports whether the gate lets a log through, given that alone.
func (p *project) passes(log string) bool {
	p.t.Helper()
	cfg, err := config.Load(p.dir)
	p.must(err)
	if p.tree == nil {
		p.tree = kit.DirTree(p.dir)
	}
	gate, err := runner.NewGate(cfg.Project(p.tree))
	p.must(err)
	_, err = gate.Read(strings.NewReader(log), "", runner.Origin{})
	return err == nil && gate.Verdict(nil).OK
}

// overlay copies a folder's files over those of the project.
func (p *project) overlay(folder string) {
	p.must(fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.RemoveAll(filepath.Join(p.dir, name))
	}))
	p.must(os.CopyFS(p.dir, os.DirFS(folder)))
}
