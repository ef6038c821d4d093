package conformance

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	morePython = "$FLAKETENDER_TOOLS/python-more/bin"
	pythonLint = "ruff check -q . && ruff format -q --diff . && black -q --diff --check . && " +
		"isort --diff -c . && flake8 -j1"
	rubyLint = "rubocop --cache false"
)

// scriptSiblings holds projects in which tests share code in every usual way. passing prints the id of each test that
// passes, and after it anything that tells apart two of one name.
var scriptSiblings = map[string]struct {
	runner, needs, passing, lint string
	count                        int
}{
	"pytest-siblings": {
		runner: "pytest", needs: "ruff", lint: pythonLint, count: 17,
		passing: `pytest -v --doctest-modules | sed -n 's/ PASSED .*//p'`,
	},
	"testcase-siblings": {
		runner: "pytest", needs: "ruff", lint: "! grep -r --include=*.py pytest . && " + pythonLint, count: 6,
		passing: `pytest -v | sed -n 's/ PASSED .*//p'`,
	},
	"unittest-siblings": {
		runner: "unittest", needs: "ruff", lint: pythonLint, count: 18,
		passing: `python3 -m unittest -v 2>&1 | tr '\n' ' ' | grep -oP '\(\Ktests[\w.]+(?=\)[^()]* ok )'`,
	},
	"nose-siblings": {
		runner: "nose", needs: "nosetests3", lint: "black -q --diff --check . && flake8 -j1", count: 3,
		passing: `nosetests3 -v 2>&1 | sed -n 's/^test_lamp\.\(.*\) \.\.\. ok/test_lamp.py:\1/p'`,
	},
	"rspec-siblings": {
		runner: "rspec", needs: "rubocop", lint: rubyLint, count: 13,
		passing: `rspec -f j | ruby -rjson -e 'JSON.parse(STDIN.read)["examples"].each { |e|
			puts "#{e["id"]} # #{e["full_description"]}" if e["status"] == "passed" }'`,
	},
	"minitest-siblings": {
		runner: "minitest", needs: "rubocop", lint: rubyLint, count: 12,
		passing: `ruby test/lamp_test.rb -v | sed -n 's/ = .* = \.$//p'`,
	},
}

func (p *project) sortedLines(command string) []string {
	p.t.Helper()
	output, _ := p.shell(command)
	return slices.Sorted(slices.Values(strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })))
}

// Each test is quarantined in one of two rounds, while its neighbours are not.
func TestOneOfPythonOrRubySiblingsIsSkipped(t *testing.T) {
	const issue = "https://github.com/some-organisation/some-project/issues/12345"
	for name, c := range scriptSiblings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, name, description{Path: []string{morePython}, Needs: []string{c.needs}})
			all, before := p.sortedLines(c.passing), p.snapshot()
			if len(all) != c.count {
				t.Fatalf("%d pass, want %d: %q", len(all), c.count, all)
			}
			for round := range 2 {
				var chosen, rest []string
				for i, id := range all {
					if i%2 != round {
						rest = append(rest, id)
						continue
					}
					chosen = append(chosen, id)
					p.flaketender(0, "", nil, "quarantine", "--runner", c.runner, "--issue", issue, "--test", id)
				}
				if got := p.sortedLines(c.passing); !slices.Equal(got, rest) {
					t.Errorf("these pass:\n%q\nwant:\n%q\nin %v", got, rest, p.snapshot())
				}
				if output, code := p.shell(c.lint); code != 0 {
					t.Errorf("the linters say:\n%s", output)
				}
				for _, id := range chosen {
					p.flaketender(0, "", nil, "unquarantine", "--runner", c.runner, "--test", id)
				}
				_, err := os.Stat(filepath.Join(p.dir, "conftest.py"))
				if err == nil || !maps.Equal(p.snapshot(), before) {
					t.Fatalf("the undo left %v", p.snapshot())
				}
			}
		})
	}
}

func TestPythonRunsThroughLaunchers(t *testing.T) {
	const plain, django = "test_dice.py::Dice::test_roll", "test_dice.Dice.test_roll"
	for _, c := range []struct{ runner, command, test string }{
		{"pytest", "tox -e py --", plain},
		{"pytest", "tox -e own", plain},
		{"pytest", "tox exec -e py -- python -m pytest", plain},
		{"pytest", "nox -s tests --", plain},
		{"pytest", "uv run --group test python -m pytest", plain},
		{"pytest", "coverage run -m pytest", plain},
		{"unittest", "python -m django test --settings=settings", django},
		{"unittest", "python runtests.py", django},
		{"unittest", "tox -e django --", django},
		{"unittest", "tox exec -e py -- python -m unittest", django},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "python-launchers", description{
				Path: []string{morePython}, Needs: []string{"tox"},
				Runner: c.runner, Scope: "alone", BadSeed: "12", SeedBy: "DICE_SEED",
				Env: map[string]string{"UV_OFFLINE": "1", "UV_NO_CACHE": "1", "VIRTUALENV_NO_SEED": "1"},
				Setup: "python -m venv --without-pip --system-site-packages .venv && mkdir .github && printf '" +
					`paths:\n  - {runner: ` + c.runner + `, command: "` + c.command +
					`", seed_variable: DICE_SEED}\n' ` +
					"> .github/flaketender.yml",
			})
			p.sweep(c.test, "13")
			var triaged struct{ Tests []struct{ Repro []string } }
			log, _ := p.shell("DICE_SEED=12 python -m " + c.runner + " test_dice.py")
			p.flaketender(0, "Flaky test\n\n```\nDICE_SEED=12\n"+log+"```\n", &triaged, "triage", "--repo", ".", "-")
			line := triaged.Tests[0].Repro[0]
			if output, code := p.shell(line); code == 0 || !strings.Contains(line, c.command) ||
				!strings.Contains(output, "rolled a zero") {
				t.Errorf("%s gave %d:\n%s", line, code, output)
			}
		})
	}
}

// No bare --parallel, XML runner or line about a migration may hide the test from a sweep.
func TestDjangoIsSweptWithItsPlainRunner(t *testing.T) {
	t.Parallel()
	p := newProject(t, "python-launchers", description{
		Path: []string{morePython}, Needs: []string{"tox"}, Env: map[string]string{"VIRTUALENV_NO_SEED": "1"},
		Runner: "unittest", Scope: "alone", BadSeed: "12", SeedBy: "DICE_SEED",
		Setup: `mkdir .github && echo 'paths: [{runner: unittest, command: tox -e xml, seed_variable: DICE_SEED}]' ` +
			"> .github/flaketender.yml",
	})
	p.sweep("test_dice.Dice.test_roll", "13")
}

func TestASpecIsFoundWithoutItsNumber(t *testing.T) {
	t.Parallel()
	for name, skips := range map[string]string{
		"dims": " 1 skips", "Torch#test_0001_dims": " 1 skips", "shows green": " 1 skips", "blinks": " 2 skips",
	} {
		p := newProject(t, "minitest-siblings", description{Needs: []string{"ruby"}})
		var r sweep.Result
		if p.flaketender(0, "", &r, "sweep", "--test", name, "--scope", "alone", "--runs", "1"); r.Passed != 1 {
			t.Errorf("the sweep of %s saw %+v", name, r)
		}
		p.flaketender(0, "", nil, "quarantine", "--issue", issueURL, "--test", name)
		if output, _ := p.shell("ruby test/lamp_test.rb"); !strings.Contains(output, skips) {
			t.Errorf("without %s:\n%s", name, output)
		}
	}
}
