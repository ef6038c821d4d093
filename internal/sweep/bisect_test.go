package sweep

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/git"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

func bisectTask(test flake.Test, good string) Task { return Task{Test: test, Bisect: true, Good: good} }

func wantFailure(t *testing.T, dir, command, message string) {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "sh"), "-c", command)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), message) {
		t.Errorf("%s should show %q:\n%s", command, message, output)
	}
}

func TestBisectFindsThePolluterOrTheSetUp(t *testing.T) {
	s := flaky(t)
	results := execute(t, s, bisectTask(runner.Parse("TestVictim", "go"), ""),
		bisectTask(runner.Parse("TestDependent", "go"), ""),
		bisectTask(runner.Parse("TestPasses", "go"), ""), bisectTask(runner.Parse("TestBroken", "go"), ""),
		bisectTask(runner.Parse("TestByChance", "go"), ""))
	if b := results[0].Bisection; len(b.Polluters) != 1 || !strings.HasSuffix(b.Polluters[0], "TestPollutes") ||
		len(results[0].Trials) > 0 {
		t.Fatalf("the victim: %+v", b)
	}
	wantFailure(t, s.Checkout, results[0].Bisection.Command, "found the state dirty")
	if b := results[1].Bisection; len(b.Polluters) != 0 || len(b.Needs) != 1 ||
		!strings.HasSuffix(b.Needs[0], "TestPrepares") {
		t.Errorf("the dependent test: %+v", b)
	}
	for _, r := range results[2:] {
		if b := r.Bisection; len(b.Polluters)+len(b.Needs) > 0 || b.Reason == "" {
			t.Errorf("%s: %+v", r.Test.Name, b)
		}
	}
}

func TestABisectsCommandKeepsARecipeThatOnlyASweepCanApply(t *testing.T) {
	s := &stage{workspace: &workspace{}, test: runner.Parse("TestVictim", "go")}
	got := s.bisectedLine(setup{level: ownFile, under: "crowd", with: []flake.Test{runner.Parse("TestPollutes", "go")}})
	if !strings.Contains(got, "--under crowd --scope suite --narrow --runs 100 ") {
		t.Error(got)
	}
}

func TestBisectFindsTwoPytestPollutersInOtherFiles(t *testing.T) {
	s := pytestProject(t, false, map[string]string{
		"test_a.py": "import os\ndef test_one(): os.environ['ONE'] = '1'\ndef test_idle(): pass\n",
		"test_b.py": "import os\nclass TestB:\n    def test_two(self): os.environ['TWO'] = '1'\n",
		"test_c.py": "import os\n" +
			"def test_victim(): assert not ('ONE' in os.environ and 'TWO' in os.environ), 'both were set'\n",
	})
	b := execute(t, s, bisectTask(runner.Parse("test_c.py::test_victim", "pytest"), ""))[0].Bisection
	if !slices.Equal(b.Polluters, []string{"test_a.py::test_one", "test_b.py::TestB::test_two"}) {
		t.Fatalf("%+v", b)
	}
	wantFailure(t, s.Checkout, b.Command, "both were set")
}

func TestAPluginSeedsJustByBeingInstalled(t *testing.T) {
	t.Setenv("PATH", filepath.Join(testenv.Variable(t, "FLAKETENDER_TOOLS"), "python", "bin")+
		string(os.PathListSeparator)+os.Getenv("PATH"))
	dir := t.TempDir()
	write(t, dir, map[string]string{"test_a.py": "def test_a(): pass\n"})
	for disabled, want := range map[string]string{"": "randomly", "1": ""} {
		t.Setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", disabled)
		project, test := kit.Project{Tree: kit.DirTree(dir)}, runner.Parse("test_a.py::test_a", "pytest")
		if got := InstalledSeeder(t.Context(), dir, project, test); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// gitIn runs git without the machine's own settings.
func gitIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	testenv.Program(t, "git")
	settings := strings.Fields("-c user.name=t -c user.email=t@example.com -c protocol.file.allow=always")
	out, err := git.Run(t.Context(), dir, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, append(settings, args...)...)
	if err != nil {
		t.Fatal(args, err)
	}
	return out
}

// repository commits each version of a test's body in turn, in a folder below the root.
func repository(t *testing.T, bodies ...string) (dir string, commits []string) {
	t.Helper()
	root := t.TempDir()
	run := func(args ...string) string { return gitIn(t, root, args...) }
	run("init", "-q")
	for i, body := range bodies {
		write(t, root, map[string]string{"m/go.mod": "module m\n", "m/notes": fmt.Sprint(i), "m/a_test.go": `package m
import ("os"; "strconv"; "testing")
var seed, _ = strconv.Atoi(os.Getenv("A_SEED"))
func TestA(t *testing.T) { ` + body + " }\n"})
		run("add", ".")
		run("commit", "-qm", "change")
		commits = append(commits, run("rev-parse", "HEAD"))
	}
	return filepath.Join(root, "m"), commits
}

func TestAnExportedTreeDoesNotTakeTheCommitOfARepositoryAroundIt(t *testing.T) {
	dir, commits := repository(t, "")
	exported := t.Name()
	write(t, dir, map[string]string{exported + "/go.mod": "module e\n"})
	for checkout, want := range map[string]string{dir: commits[0], filepath.Join(dir, exported): "given"} {
		got := (Sweeper{Checkout: checkout, Commit: "given"}).Execute(t.Context(), Plan{Format: Format}).Commit
		if got != want {
			t.Errorf("%s is at %s, want %s", checkout, got, want)
		}
	}
}

const failsSometimes = `if seed%3 == 1 { t.Fatal("bad draw") }`

func TestBisectFindsTheFirstBadCommit(t *testing.T) {
	dir, commits := repository(t, "", "", "does not compile", "", failsSometimes, failsSometimes)
	write(t, dir, map[string]string{"notes": "not committed"})
	b := execute(t, sweeperIn(dir), bisectTask(runner.Parse("TestA", "go"), "HEAD~5"))[0].Bisection
	if b.FirstBadCommit != commits[4] || b.Reason != "" {
		t.Errorf("want %s: %+v", commits[4], b)
	}
	if status := gitIn(t, dir, "status", "--porcelain"); status != " M m/notes" {
		t.Errorf("the checkout was touched: %q", status)
	}
	fromBad := bisectTask(runner.Parse("TestA", "go"), "HEAD~1")
	if b := execute(t, sweeperIn(dir), fromBad)[0].Bisection; b.FirstBadCommit != "" ||
		!strings.Contains(b.Reason, "fails on HEAD~1 too") {
		t.Errorf("with a good commit that is bad: %+v", b)
	}
}

func TestBisectUsesARecipeAndKeepsWhatItHasWhenStopped(t *testing.T) {
	dir, commits := repository(t, "", "", "", inTheEast, inTheEast)
	t.Setenv("TZ", "UTC")
	s, task := sweeperIn(dir), bisectTask(runner.Parse("TestA", "go"), commits[0])
	task.Under = east
	if b := execute(t, s, task)[0].Bisection; b.FirstBadCommit != commits[3] || !strings.Contains(b.Command, "TZ=Asia/") {
		t.Errorf("want %s: %+v", commits[3], b)
	}
	ctx := untilStep(t, &s, "2 commits are left")
	b := s.Test(ctx, task).Bisection
	if b.LastGood != commits[2] || b.FirstKnownBad != commits[4] || b.Reason != "interrupted" {
		t.Errorf("stopped among commits: %+v", b)
	}
}

func TestAStoppedBisectListsItsSuspects(t *testing.T) {
	s := flaky(t)
	ctx := untilStep(t, &s, "tests are left")
	b := s.Test(ctx, bisectTask(runner.Parse("TestVictim", "go"), "")).Bisection
	if !slices.Contains(b.Suspects, "example.com/flaky.TestPollutes") || b.Reason != "interrupted" {
		t.Errorf("%+v", b)
	}
}

func TestALookGoesBackToTheCommitThatFailed(t *testing.T) {
	dir, commits := repository(t, failsSometimes, "")
	task := goTask("TestA", 45)
	task.FailedOn = commits[0]
	r := execute(t, sweeperIn(dir), task)[0]
	onHead := count(r.Trials, func(run flake.Run) bool { return run.Commit == commits[1] && passed(run) })
	if r.Runs != 45 || onHead != 30 || r.Failed == 0 || r.FailsIn != flake.Alone || r.Trials[44].Commit != commits[0] {
		t.Error(brief(r))
	}
}

func TestRarerFailuresGetMoreRunsAStep(t *testing.T) {
	// Ten failures in ten bound the rate at 0.05^(1/10) = 0.74, and ln(0.002)/ln(0.26) is 4.6.
	if always, rare := runsPerStep(10, 10, 5), runsPerStep(10, 200, 5); always != 5 || rare < 200 || rare > 250 {
		t.Errorf("got %d and %d", always, rare)
	}
}
