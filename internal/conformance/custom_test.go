package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
)

// batsProject is run by a runner that only its config describes.
func batsProject(t *testing.T) *project {
	t.Helper()
	t.Parallel()
	return newProject(t, "custom", description{
		Runner: "custom", Needs: []string{"bats", "git"}, Test: "dice.bats.rolls (v1.2)", Missing: "dice.bats.rolls",
		Message: "an odd roll", BadSeed: "3", GoodSeed: "4", Scope: "alone", NoPin: true,
		CI: "DICE_SEED={seed} bats --recursive --formatter junit test >report.xml", Report: "report.xml",
		Name: "rolls (v1.2)", Other: "twice",
	})
}

func (p *project) write(name, content string) {
	p.must(os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o644))
}

func TestADescribedRunnerIsSweptAndReproduced(t *testing.T) {
	p := batsProject(t)
	p.matchesNothing()
	p.pins()
	p.sweep(p.Test, p.GoodSeed)
	p.Scope = "suite"
	p.sweep("test/dice.bats :: rolls (v1.2)", p.GoodSeed)
	p.build(p.CI, p.BadSeed, false)
	var found struct{ Command string }
	p.flaketender(1, "", &found, "reproduce", "--test", p.Test, "--seed", p.BadSeed)
	if output, code := p.shell(found.Command + " || cat flaketender-report.xml"); !strings.Contains(output, p.Message) {
		t.Errorf("%s gave %d:\n%s", found.Command, code, output)
	}
	p.flaketender(0, "", nil, "sweep", "--test", p.otherID, "--runs", "2", "--under", "tz=Asia/Tokyo")
}

func TestADescribedRunnerIsGated(t *testing.T) {
	p := batsProject(t)
	gate := func(want int) (v runner.Verdict) {
		p.flaketender(want, "", &v, "gate", p.Report, "--", "sh", "-c", strings.ReplaceAll(p.CI, "{seed}", p.BadSeed))
		return v
	}
	if why := p.flaketender(2, "", nil, "quarantine", "--test", p.Test); !strings.Contains(why, "mode gate") {
		t.Errorf("a skip was refused with %q", why)
	}
	p.flaketender(0, "", nil, "quarantine", "--mode", "gate", "--test", "test/export/sheet.bats :: rolls (v1.2)")
	blocking := gate(1).Blocking
	if len(blocking) != 1 {
		t.Fatalf("with only its namesake quarantined, %q block", blocking)
	}
	p.flaketender(0, "", nil, "quarantine", "--mode", "gate", "--test", blocking[0])
	gate(0)
	p.flaketender(0, "", nil, "unquarantine", "--test", "test/dice.bats :: rolls (v1.2)")
	gate(1)
}

func TestADescribedRunnerIsContrasted(t *testing.T) {
	p := batsProject(t)
	const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm dice"
	if output, code := p.shell(commit); code != 0 {
		t.Fatal(output)
	}
	verify := []string{"verify", "--test", p.Test, "--before", "HEAD", "--seed", p.BadSeed}
	p.write("test/dice.bats", "@test \"rolls (v1.2)\" {\n  [ $((DICE_SEED * 2 % 2)) -eq 0 ]\n}\n")
	p.flaketender(0, "", nil, verify...)
	p.write("test/dice.bats", "")
	p.flaketender(1, "", nil, verify...)
}

func TestAReportInPlaceCountsOnlyWhenItIsNew(t *testing.T) {
	p := batsProject(t)
	describe := func(output string) {
		p.write(".github/flaketender.yml", "paths:\n  - runner: custom\n    report: '*.xml'\n"+
			`    command: DICE_SEED={seed} sh -c 'bats --formatter junit "$1" >`+output+"' sh {file}\n")
	}
	describe("report.xml")
	p.write("pom.xml", "<project/>")
	p.sweep(p.Test, p.GoodSeed)
	describe("elsewhere")
	var r sweep.Result
	p.flaketender(2, "", &r, "sweep", "--test", p.Test, "--runs", "1")
	if _, err := os.Stat(filepath.Join(p.dir, "pom.xml")); r.NotRun != 1 || err != nil {
		t.Errorf("with only an old report the sweep saw %+v, and left the project's file as %v", r, err)
	}
}
