//go:build unix

package sweep

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/testenv"
)

func provoked(t *testing.T) Sweeper {
	t.Helper()
	// A socket's path must be short.
	state, err := os.MkdirTemp("", "") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(state) })
	t.Setenv("FLAKY_STATE", state)
	t.Setenv("TZ", "UTC")
	return sweeperIn("testdata/provoked")
}

// untilItFails has so many runs that it cannot pass by chance.
func untilItFails(name string, under recipe.Recipe) Task {
	task := goTask(name, maxRuns)
	task.Under, task.FailFast = under, true
	return task
}

func plainly(name string) Task {
	task := goTask(name, 3)
	task.Under = recipe.Plain
	return task
}

func TestEachRecipeShowsItsFlake(t *testing.T) {
	under := map[string]recipe.Recipe{
		"TestCrowd": "crowd", "TestPause": "pause=20ms", "TestThreads": "threads=37", "TestYield": "yield",
		"TestZone": "tz=Pacific/Pago_Pago", "TestVictim": "order",
	}
	if runtime.GOOS == "linux" {
		under["TestLoad"] = "load"
	}
	var tasks []Task
	for name, r := range under {
		tasks = append(tasks, plainly(name), untilItFails(name, r))
	}
	for i, r := range execute(t, provoked(t), tasks...) {
		last := r.Trials[len(r.Trials)-1]
		if i%2 == 0 && (r.Passed != 3 || last.Recipe != "") ||
			i%2 == 1 && (r.Failed == 0 || r.NotRun > 0 || last.Recipe != string(tasks[i].Under)) {
			t.Errorf("under %s: %s", tasks[i].Under, brief(r))
		}
	}
}

func TestTheRaceDetectorIsARecipe(t *testing.T) {
	// It needs a C compiler, and compiles the standard library again.
	testenv.Variable(t, "FLAKETENDER_TOOLS")
	testenv.Program(t, "gcc")
	results := execute(t, provoked(t), plainly("TestRace"), untilItFails("TestRace", "race"))
	if r := results[1]; results[0].Passed != 3 || r.Failed != 1 || r.Trials[r.Runs-1].Failure.Kind != flake.Race {
		t.Error(brief(results[0]), brief(r))
	}
}

func TestCopiesThatFightHaveReproducedNothing(t *testing.T) {
	port, file := untilItFails("TestFixedPort", "crowd"), untilItFails("TestFixedFile", "crowd")
	for _, r := range execute(t, provoked(t), port, file) {
		if r.Failed > 0 || !strings.Contains(r.Stopped, errFight.Error()) {
			t.Error(brief(r))
		}
	}
}

func TestAPartThatCannotBeUsedIsNamed(t *testing.T) {
	s := provoked(t)
	s.RecipesOff = []string{"pause"}
	for under, says := range map[recipe.Recipe]string{
		"crowd+pause": "pause is turned off", "clock=dst": "clock does not reach", "seed": "seed does not reach",
		"tz=Mars/Olympus": "needs the zone", "crowed": "did you mean crowd",
	} {
		if r := execute(t, s, untilItFails("TestSound", under))[0]; r.NotRun != 1 || !strings.Contains(r.Stopped, says) {
			t.Errorf("under %s: %s", under, brief(r))
		}
	}
}

func TestATrialIsStartedAsGoTestWould(t *testing.T) {
	if r := execute(t, provoked(t), goTask("TestArguments", 4))[0]; r.Passed != 4 {
		t.Errorf("%+v", r.Trials[0].Failure)
	}
}

func TestFailuresThatThePlainCommandLacksNameNoCause(t *testing.T) {
	t.Setenv("FLAKY_HARM", "1")
	task := goTask("TestOnlyQuietly", 40)
	task.Diagnose = true
	r := execute(t, provoked(t), task)[0]
	if r.Failed > 0 || r.Finding != (flake.Finding{}) || !strings.Contains(r.Stopped, "only as a sweep starts it") {
		t.Error(brief(r))
	}
}

func TestASearchKeepsTheMildestRecipeAndGivesItsCommand(t *testing.T) {
	s := searchOnly(provoked(t), "tz", "pause")
	found := execute(t, s, searchFor(goTask("TestZone", 0).Test))[0].Reproduction
	const command = "(TZ=Pacific/Pago_Pago go test . -run '^TestZone$' -count=1 || exit 1)"
	if !found.Reproduced || found.Recipe != "tz=Pacific/Pago_Pago" || found.Command != command ||
		found.Plain.Runs == 0 || found.Plain.Failed > 0 || !strings.HasSuffix(found.Hint, "UTC near line 81.") {
		t.Fatalf("%+v", found)
	}
	wantFailure(t, s.Checkout, found.Command, "yesterday")
}

func TestAFailureUnlikeTheReportedOneIsNoReproduction(t *testing.T) {
	s, task := searchOnly(provoked(t), "tz"), searchFor(goTask("TestZone", 0).Test)
	task.Like = []flake.Failure{flake.Describe("the ledger is out of balance")}
	// No answer ends this search, so it is stopped once it has seen the other failure.
	ctx := untilStep(t, &s, "tz=Pacific/Pago_Pago")
	found := s.Test(ctx, task).Reproduction
	if found.Reproduced || !found.Compared || len(found.Others) != 1 || found.Others[0].Recipe != "tz=Pacific/Pago_Pago" {
		t.Errorf("%+v", found)
	}
}

func TestNoPauseIsCountedWhereADaemonRunsTheTest(t *testing.T) {
	const java = "package a;\nimport org.junit.jupiter.api.Test;\nclass ATest {\n  @Test\n  void one() {}\n}\n"
	for build, reaches := range map[string]bool{"pom.xml": true, "build.gradle": false, "BUILD.bazel": false} {
		test := flake.Test{Runner: "junit", Package: "a", Suite: []string{"ATest"}, Name: "one"}
		if build == "BUILD.bazel" {
			test.Wrapper, test.Target = "bazel", "//:a"
		}
		dir := t.TempDir()
		write(t, dir, map[string]string{build: "", "src/test/java/a/ATest.java": java})
		// With no program to be found, a trial that is started says so.
		t.Setenv("PATH", dir)
		r := execute(t, sweeperIn(dir), Task{Test: test, Runs: 1, Under: "pause"})[0]
		if strings.Contains(r.Stopped, "pause does not reach") == reaches {
			t.Errorf("with %s: %s", build, brief(r))
		}
	}
}
