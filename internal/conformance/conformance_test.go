package conformance

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
)

const issueURL = "https://github.com/example/project/issues/7"

var thorough = flag.Bool("thorough", false, "also sweep in every scope, provoke and bisect, on each runner")

func TestThoroughly(t *testing.T) {
	if !*thorough {
		t.Skip("needs -thorough")
	}
	for name, d := range descriptions(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, name, d)
			p.build(p.CI, p.GoodSeed, true)
			var r sweep.Result
			// Four trials are two alone, one in the file and one in the widest scope.
			p.flaketender(0, "", &r, "sweep", "--test", p.otherID, "--runs", "4")
			if r.Passed != 4 || r.Trials[3].Scope != flake.Suite {
				t.Errorf("the sweep of %s saw %+v", p.otherID, r)
			}
			p.provokes()
			if p.Scope != string(flake.Suite) {
				return
			}
			var b sweep.Bisection
			p.flaketender(0, "", &b, append([]string{"bisect", "--test", p.Test}, p.seedFlags(p.BadSeed)...)...)
			if output, code := p.shell(b.Command); len(b.Polluters) != 1 || code == 0 || !strings.Contains(output, p.Message) {
				t.Errorf("bisect found %+v, which gave %d:\n%s", b, code, output)
			}
		})
	}
}

func TestConformance(t *testing.T) {
	for name, d := range descriptions(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, name, d)
			p.matchesNothing()
			p.sweep(p.reproduces(), p.GoodSeed)
			p.quarantines()
			p.pins()
		})
	}
}

// provokes must leave a sound test passing in a crowd, and must find the flaky one's failure and a command for it.
func (p *project) provokes() {
	var r sweep.Result
	p.flaketender(0, "", &r, "sweep", "--test", p.otherID, "--runs", "4", "--under", "crowd+pause=2ms+tz=Asia/Tokyo")
	var found proof.Reproduction
	p.flaketender(1, "", &found, append([]string{"reproduce", "--test", p.Test}, p.seedFlags(p.BadSeed)...)...)
	if output, code := p.shell(found.Command); r.Passed != 4 || code != 1 || !strings.Contains(output, p.Message) {
		p.t.Errorf("a crowd saw %+v, and the search %+v, which gave %d:\n%s", r, found, code, output)
	}
}

// build runs a CI command, in which the other test must pass, and returns its output and the flaky test's outcome.
func (p *project) build(command, seed string, green bool) (output string, flaky flake.Outcome) {
	p.t.Helper()
	command = strings.ReplaceAll(command, "{seed}", seed)
	output, code := p.shell(command)
	if (code == 0) != green {
		p.t.Fatalf("%s gave %d, but green should be %v:\n%s", command, code, green, output)
	}
	var other flake.Outcome
	results := output
	if p.Report != "" {
		data, err := os.ReadFile(filepath.Join(p.dir, p.Report))
		p.must(err)
		results = string(data)
	}
	_, err := runner.Read(strings.NewReader(results), "", func(run flake.Run) {
		switch {
		case strings.HasSuffix(run.Test.Name, p.Other):
			other, p.otherID = run.Outcome, run.Test.ID
		case strings.HasSuffix(run.Test.Name, p.Name):
			flaky = run.Outcome
		}
	})
	p.must(err)
	if other != flake.Passed {
		p.t.Fatalf("%s did not show %q passing:\n%s", command, p.Other, results)
	}
	return output, flaky
}

// reproduces makes the test fail, triages the log, and runs the printed command. It returns the test's id.
func (p *project) reproduces() string {
	log, _ := p.build(p.CI, p.BadSeed, false)
	thread := "Flaky test in CI\n\nIt fails now and then.\n\n```\n" + log + "\n```\n"
	if p.SeedUnlogged {
		thread += "\nIt fails with seed " + p.BadSeed + ".\n"
	}
	p.thread = thread
	var triaged struct {
		Tests []struct {
			ID, Name, Runner, File string
			Seeds, Repro           []string
		}
	}
	p.flaketender(0, thread, &triaged, "triage", "--repo", ".", "-")
	if len(triaged.Tests) != 1 {
		p.t.Fatalf("triage found %+v in\n%s", triaged.Tests, log)
	}
	test := triaged.Tests[0]
	if _, known := p.snapshot()[test.File]; !known || !strings.HasSuffix(test.Name, p.Name) || test.Runner != p.Runner ||
		!slices.Equal(test.Seeds, []string{p.BadSeed}) || len(test.Repro) == 0 || strings.Contains(test.Repro[0], "$(seq ") {
		p.t.Fatalf("triage found %+v in\n%s", test, log)
	}
	if output, code := p.shell(test.Repro[0]); code == 0 || !strings.Contains(output, p.Message) {
		p.t.Fatalf("%s gave %d, and should show %q:\n%s", test.Repro[0], code, p.Message, output)
	}
	return test.ID
}

func (p *project) seedFlags(seeds ...string) (flags []string) {
	for _, seed := range seeds {
		flags = append(flags, "--seed="+seed)
	}
	if p.SeedBy != "" {
		flags = append(flags, "--seed-by="+p.SeedBy)
	}
	return flags
}

// sweep replays the bad seed and any others, and must see only the bad one fail.
func (p *project) sweep(test string, others ...string) {
	p.t.Helper()
	before := p.snapshot()
	var r sweep.Result
	runs := 1 + len(others)
	args := []string{"sweep", "--test", test, "--scope", p.Scope, "--runs", strconv.Itoa(runs)}
	p.flaketender(1, "", &r, append(args, p.seedFlags(append([]string{p.BadSeed}, others...)...)...)...)
	if r.Runs != runs || r.Failed != 1 || r.Passed != len(others) || r.Test.Runner != p.Runner || r.Trials[0].Pinned ||
		!slices.Equal(r.FailingSeeds, []string{p.BadSeed}) || !slices.Equal(r.PassingSeeds, others) {
		p.t.Fatalf("the sweep of %s saw %+v", test, r)
	}
	if diff := cmp.Diff(before, p.snapshot()); diff != "" {
		p.t.Fatalf("the sweep changed the checkout:\n%s", diff)
	}
}

// remedied applies a remedy, checks it, and lifts it. Nothing may be left of it.
func (p *project) remedied(remedy, test string, flags []string, check func()) {
	p.t.Helper()
	before := p.snapshot()
	var made struct{ Changed []string }
	p.flaketender(0, "", &made, append([]string{remedy, "--test", test, "--issue", issueURL}, flags...)...)
	data, err := os.ReadFile(filepath.Join(p.dir, made.Changed[0]))
	if err != nil || !strings.Contains(string(data), issueURL) {
		p.t.Fatalf("%s does not link the issue: %v\n%s", made.Changed[0], err, data)
	}
	check()
	p.flaketender(0, "", nil, "un"+remedy, "--test", test)
	if diff := cmp.Diff(before, p.snapshot()); diff != "" {
		p.t.Fatalf("un%s left a change:\n%s", remedy, diff)
	}
	for _, name := range made.Changed {
		if _, existed := before[name]; !existed {
			if _, err := os.Stat(filepath.Join(p.dir, name)); err == nil {
				p.t.Fatalf("un%s left %s", remedy, name)
			}
		}
	}
}

// commentStillFails runs the first command in the comment on a test that is pinned or skipped.
// That is a sweep whatever the runner, so two of them are enough as a rule.
func (p *project) commentStillFails() {
	p.t.Helper()
	if name := filepath.Base(p.dir); !*thorough && name != "pytest" && name != "jest" {
		return
	}
	var triaged struct{ Comment string }
	p.flaketender(0, p.thread, &triaged, "triage", "--repo", ".", "-")
	_, line, _ := strings.Cut(triaged.Comment, "```sh\n")
	line, _, _ = strings.Cut(line, "\n")
	self, err := os.Executable()
	p.must(err)
	installed := "flaketender() { " + asCLI + "=1 " + runner.Words(self) + ` "$@"; }; `
	output, code := p.shell(installed + line)
	if code != 1 || !strings.Contains(output, " 0 passed, 1 failed,") ||
		!strings.Contains(output, "seeds: "+p.BadSeed+"\n") {
		p.t.Fatalf("%s gave %d:\n%s\nin\n%s", line, code, output, triaged.Comment)
	}
}

func (p *project) quarantines() {
	p.remedied("quarantine", p.Test, nil, func() {
		if output, flaky := p.build(p.CI, p.BadSeed, true); flaky == flake.Passed {
			p.t.Fatalf("the quarantined test is shown as passing:\n%s", output)
		}
		p.sweep(p.Test)
		p.commentStillFails()
	})
}

func (p *project) pins() {
	if p.NoPin {
		before := p.snapshot()
		why := p.flaketender(2, "", nil, append([]string{"pin", "--test", p.Test}, p.seedFlags(p.GoodSeed)...)...)
		if !cmp.Equal(before, p.snapshot()) || why == "" {
			p.t.Fatalf("a refused pin must say why and change nothing; it said %q", why)
		}
		return
	}
	command := p.CI
	if p.Unseeded != "" {
		// Green might be luck here, so the bad seed must also be seen to hold.
		command = p.Unseeded
		p.remedied("pin", p.Test, p.seedFlags(p.BadSeed), func() { p.build(command, "", false) })
	}
	p.remedied("pin", p.Test, p.seedFlags(p.GoodSeed), func() {
		if output, flaky := p.build(command, p.BadSeed, true); flaky != flake.Passed {
			p.t.Fatalf("the pinned test is not shown as passing:\n%s", output)
		}
		p.sweep(p.Test)
		p.commentStillFails()
	})
}

func (p *project) matchesNothing() {
	var r sweep.Result
	p.flaketender(2, "", &r, "sweep", "--test", p.Missing, "--runner", p.Runner, "--scope", "alone", "--runs", "1")
	if r.Passed != 0 || r.NotRun != 1 || r.Trials[0].Reason == "" {
		p.t.Fatalf("a filter that matches nothing gave %+v", r)
	}
}
