package sweep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/testenv"
)

// pytestProject returns a sweeper for some files. Without randomly, no plugin is loaded.
func pytestProject(t testing.TB, randomly bool, files map[string]string) Sweeper {
	t.Helper()
	t.Setenv("PATH", filepath.Join(testenv.Variable(t, "FLAKETENDER_TOOLS"), "python", "bin")+
		string(os.PathListSeparator)+os.Getenv("PATH"))
	testenv.Program(t, "pytest")
	if !randomly {
		t.Setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
	}
	t.Setenv("FLAKY_STATE", filepath.Join(t.TempDir(), "state"))
	dir := t.TempDir()
	write(t, dir, map[string]string{"pytest.ini": "[pytest]\n"})
	write(t, dir, files)
	return sweeperIn(dir)
}

func pytestTask(id string, runs int, under recipe.Recipe) Task {
	return Task{Test: runner.Parse(id, "pytest"), Runs: runs, Scope: flake.Alone, Under: under}
}

const slowImport = "import time\ntime.sleep(1)\n"

func TestForksShareAStartUpAndNothingElse(t *testing.T) {
	s := pytestProject(t, false, map[string]string{"test_a.py": slowImport + `import os, random
seen = []
def test_a(capfd, tmp_path):
    print("own")
    seen.append(1)
    assert (seen, capfd.readouterr().out, os.listdir(tmp_path)) == ([1], "own\n", [])
    with open(os.environ["FLAKY_STATE"], "a+") as drawn:
        print(random.random(), file=drawn)
        drawn.seek(0)
        assert len(drawn.readlines()) != 6, "the sixth"
`})
	r := s.Test(t.Context(), pytestTask("test_a.py::test_a", 12, ""))
	state, _ := os.ReadFile(os.Getenv("FLAKY_STATE"))
	drawn := slices.Compact(slices.Sorted(strings.FieldsSeq(string(state))))
	if r.Passed != 11 || r.Forked != 11 || r.Starts < 2 || len(drawn) != 12 ||
		!strings.Contains(r.Trials[5].Failure.Message, "the sixth") {
		t.Errorf("%d forks of %d drew %d values: %s", r.Forked, r.Starts, len(drawn), brief(r))
	}
	if r := execute(t, s, pytestTask("test_a.py::test_a", 2, ""))[0]; r.Passed != 2 || r.Forked > 0 {
		t.Error("passes that a server counts must each have a start-up:", brief(r))
	}
}

func TestAForkNeverFailsATestThatAProcessPasses(t *testing.T) {
	for name, source := range map[string]string{
		"a thread": "import threading, time\nworker = threading.Thread(target=time.sleep, args=[99], daemon=True)\n" +
			"worker.start()\ndef test_a(): assert worker.is_alive()\n",
		"a folder":      "import os, tempfile\nhome = tempfile.mkdtemp()\ndef test_a(): os.mkdir(home + '/once')\n",
		"an open file":  "own = open(__file__)\ndef test_a(): assert own.read()\n",
		"its own id":    "import os\nborn = os.getpid()\ndef test_a(): assert os.getpid() == born\n",
		"a chosen seed": "import random\nrandom.seed(1)\ndef test_a(): assert random.random() == random.Random(1).random()\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", t.TempDir())
			s := pytestProject(t, false, map[string]string{"test_a.py": source})
			if r := s.Test(t.Context(), pytestTask("test_a.py::test_a", 5, "")); r.Passed != 5 {
				t.Error(brief(r))
			}
		})
	}
}

func TestRecipesReachPython(t *testing.T) {
	testenv.Program(t, "faketime")
	s := pytestProject(t, false, map[string]string{"test_a.py": `import datetime, signal, sys, time
dirty = []
def test_clock():
    time.sleep(0.01)
    assert datetime.date.today() != datetime.date(2040, 1, 31), "the wrong day"
def test_yield(): assert sys.getswitchinterval() > 1e-4, "switched"
def test_order(): assert not dirty, "dirty"
def test_pollutes(): dirty.append(1)
def test_pause():
    continued = []
    signal.signal(signal.SIGCONT, lambda *_: continued.append(1))
    time.sleep(0.05)
    assert not continued, "paused"
`})
	for name, c := range map[string]struct {
		under recipe.Recipe
		says  string
	}{
		"clock": {"tz=UTC+clock=2040-01-31T12:00:00Z", "the wrong day"}, "yield": {"yield", "switched"},
		"order": {"order", "dirty"}, "pause": {"crowd+pause=20ms", "paused"},
	} {
		task := pytestTask("test_a.py::test_"+name, maxRuns, c.under)
		task.Scope, task.FailFast = "", true
		results := execute(t, s, pytestTask("test_a.py::test_"+name, 1, recipe.Plain), task)
		i := slices.IndexFunc(results[1].Trials, failed)
		if results[0].Passed != 1 || i < 0 || !strings.Contains(results[1].Trials[i].Failure.Message, c.says) {
			t.Error(brief(results[0]), brief(results[1]))
		}
	}
}

func TestUVIsKeptFromInstallingACopyIntoTheUsersEnvironment(t *testing.T) {
	t.Setenv("UV_NO_SYNC", "")
	s := pytestProject(t, false, map[string]string{".venv/pyvenv.cfg": "", "test_a.py": `import os, pytest
@pytest.mark.skip
def test_copy(): assert os.environ["UV_NO_SYNC"] == "1"
def test_checkout(): assert not os.environ["UV_NO_SYNC"]
`})
	for _, name := range []string{"test_copy", "test_checkout"} {
		if r := execute(t, s, pytestTask("test_a.py::"+name, 1, ""))[0]; r.Passed != 1 {
			t.Error(name, brief(r))
		}
	}
}

func TestAHashSeedThatDecidesIsPutInTheCommand(t *testing.T) {
	t.Setenv("PYTHONHASHSEED", "0")
	s := pytestProject(t, false, map[string]string{
		"test_a.py": "import os\ndef test_a(): assert int(os.environ.get('PYTHONHASHSEED', 0)) % 2 == 0, 'another order'\n",
	})
	found := execute(t, searchOnly(s, "seed"), searchFor(runner.Parse("test_a.py::test_a", "pytest")))[0].Reproduction
	if found.Recipe != recipe.Seed || !strings.HasPrefix(found.Command, "(PYTHONHASHSEED="+found.Seed.Value+" pytest") {
		t.Fatalf("%+v", found)
	}
	wantFailure(t, s.Checkout, found.Command, "another order")
}

func TestAPluginThatIsListedButNotInstalledStopsNothing(t *testing.T) {
	s := pytestProject(t, false, map[string]string{
		"requirements.txt": "pytest-randomly\n", "test_a.py": "def test_a(): pass\n",
	})
	if r := execute(t, s, pytestTask("test_a.py::test_a", 2, ""))[0]; r.Passed != 2 {
		t.Error(brief(r))
	}
}

const tickets = `last = 0
def take():
    """
    >>> take() > 0
    True
    """
    global last
    last += 1
    return last
`

func TestASeedThatOrdersATestsOwnCasesIsNotTheCause(t *testing.T) {
	s := pytestProject(t, true, map[string]string{"tickets.py": tickets, "test_a.py": `import pytest, tickets
@pytest.mark.parametrize("want", [1, 2])
def test_numbering(want): assert tickets.take() == want
`})
	task := pytestTask("test_a.py::test_numbering", 32, "")
	task.Diagnose = true
	if r := execute(t, s, task)[0]; r.Cause != flake.ByOrder || r.GoodRuns != goodRuns {
		t.Error(brief(r))
	}
}

func TestBisectSeesDoctestsAndOtherCases(t *testing.T) {
	s := pytestProject(t, false, map[string]string{
		"pytest.ini": "[pytest]\naddopts = --doctest-modules\n", "counter.py": tickets,
		"test_a.py": `import pytest, counter
def test_idle(): pass
def test_first(): assert counter.take() == 1, "taken"
made = []
@pytest.mark.parametrize("n", [0, 1])
def test_steps(n):
    made.append(n)
    assert made[0] == 0
`,
	})
	results := execute(t, s, bisectTask(runner.Parse("test_a.py::test_first", "pytest"), ""),
		bisectTask(runner.Parse("test_a.py::test_steps[1]", "pytest"), ""))
	if b := results[1].Bisection; !slices.Equal(b.Needs, []string{"test_a.py::test_steps[0]"}) {
		t.Errorf("%+v", b)
	}
	b := results[0].Bisection
	if !slices.Equal(b.Polluters, []string{"counter.py::counter.take"}) {
		t.Fatalf("%+v", b)
	}
	wantFailure(t, s.Checkout, b.Command, "taken")
}

// BenchmarkPytestTrial is a trial of a test whose imports take a second.
func BenchmarkPytestTrial(b *testing.B) {
	s := pytestProject(b, false, map[string]string{"test_a.py": slowImport + "def test_a(): pass\n"})
	if r := s.Test(b.Context(), pytestTask("test_a.py::test_a", b.N, "")); r.Passed != b.N {
		b.Fatal(brief(r))
	}
}
