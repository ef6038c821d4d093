package sweep

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testenv"
)

// flaky returns a sweeper, with repeatable seeds, for a project whose tests fail in known ways.
func flaky(t *testing.T) Sweeper {
	t.Setenv("FLAKY_STATE", filepath.Join(t.TempDir(), "state"))
	return sweeperIn("testdata/flaky")
}

func sweeperIn(dir string) Sweeper {
	return Sweeper{Checkout: dir, Draw: rand.New(rand.NewPCG(1, 2)).Int64N}
}

func goTask(name string, runs int) Task { return Task{Test: runner.Parse(name, "go"), Runs: runs} }

func execute(t *testing.T, s Sweeper, tasks ...Task) []Result {
	t.Helper()
	return s.Execute(t.Context(), Plan{Format: Format, Tasks: tasks}).Results
}

func write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func brief(r Result) string {
	var trials []string
	for _, run := range r.Trials {
		trials = append(trials, fmt.Sprint(run.Scope, ":", run.Value, ":", run.Outcome, run.Reason))
	}
	return fmt.Sprintf("%s: %+v, stopped %q, %s", r.Test.ID, r.Finding, r.Stopped, trials)
}

func TestKnownSeedsGoFirstAndTheTotalIsExact(t *testing.T) {
	s, task := flaky(t), goTask("TestBySeed", 30)
	s.Parallel, s.Commit, task.Replay = 3, "abc", []flake.Seed{{Value: "05"}, {Value: "6"}}
	r := execute(t, s, task)[0]
	seedsListed := len(r.FailingSeeds) == r.Failed && len(r.PassingSeeds) == r.Passed
	if r.Runs != 30 || r.Passed+r.Failed != 30 || !seedsListed || r.FailsIn != flake.Alone {
		t.Fatal(brief(r))
	}
	if r.FailingSeeds[0] != "05" || r.PassingSeeds[0] != "6" {
		t.Error("the known seeds did not go first:", brief(r))
	}
	for i, run := range r.Trials {
		seed, err := strconv.Atoi(run.Value)
		seeded := err == nil && run.By == "FLAKY_SEED" && failed(run) == (seed%3 == 2)
		if !seeded || run.Replay != (i < 2) || !stamped(run) {
			t.Errorf("trial %d is %+v", i, run)
		}
	}
}

// stamped reports whether a trial says where and when it ran.
func stamped(run flake.Run) bool {
	return run.Commit != "" && run.Platform == Machine("") && run.Source == flake.FromSweep && !run.Time.IsZero()
}

func TestExperimentsFindTheCause(t *testing.T) {
	for name, want := range map[string]flake.Finding{
		"TestBySeed":    {Cause: flake.BySeed, FailsIn: flake.Alone},
		"TestVictim":    {Cause: flake.ByOrder, FailsIn: flake.Suite},
		"TestDependent": {Cause: flake.ByOrder, FailsIn: flake.Alone},
		"TestByChance":  {Cause: flake.ByChance, FailsIn: flake.Alone},
		"TestBroken":    {Cause: flake.AlwaysFails, FailsIn: flake.Alone},
		"TestPasses":    {},
	} {
		task := goTask(name, 80)
		task.Diagnose = true
		r := execute(t, flaky(t), task)[0]
		if r.Cause != want.Cause || r.FailsIn != want.FailsIn || r.Runs != 80 {
			t.Error(brief(r))
		}
		if r.Cause == flake.BySeed &&
			(r.GoodRuns != goodRuns || count(r.Trials, func(run flake.Run) bool { return run.Replay }) != goodRuns+badRuns) {
			t.Error("experiments must be marked as replays:", brief(r))
		}
	}
}

func TestASeedThatIsGoodOnlyAloneIsNotOffered(t *testing.T) {
	s := sweeperIn(t.TempDir())
	write(t, s.Checkout, map[string]string{"go.mod": "module m\n", "a_test.go": `package m

import ("os"; "strconv"; "testing")

var taken bool

func TestOther(t *testing.T) { taken = true }

func TestA(t *testing.T) {
	if seed, _ := strconv.Atoi(os.Getenv("A_SEED")); seed%3 == 2 || taken {
		t.Fatal("a bad draw")
	}
}
`})
	task := goTask("TestA", 40)
	task.Diagnose, task.Scope = true, flake.Alone
	r := execute(t, s, task)[0]
	if r.Cause != flake.ByOrder || r.BadRuns == 0 || r.GoodRuns > 0 || r.GoodSeed.Value != "" || !r.PinFails {
		t.Error(brief(r))
	}
}

func TestTooFewTrialsNameNoCause(t *testing.T) {
	task := goTask("TestBySeed", 10)
	task.Diagnose, task.Replay = true, []flake.Seed{{Value: "2"}}
	if r := execute(t, flaky(t), task)[0]; r.Cause != "" || r.GoodRuns != 0 || r.PinFails || r.Runs != 10 {
		t.Error(brief(r))
	}
}

func TestATestThatDoesNotRunNeverPasses(t *testing.T) {
	broken := t.TempDir()
	write(t, broken, map[string]string{
		"go.mod": "module m\n", "a_test.go": "package m\nimport \"testing\"\nfunc TestA(t *testing.T) { nonsense() }\n",
	})
	for name, c := range map[string]struct {
		sweeper Sweeper
		reason  string
	}{
		"TestPass":         {flaky(t), "did not report"},
		"TestNeedsADevice": {flaky(t), "skipped"},
		"TestGuarded":      {flaky(t), "needs a GPU"},
		"TestHollow":       {flaky(t), "each of its subtests"},
		"TestA":            {sweeperIn(broken), "nonsense"},
	} {
		task := goTask(name, 5)
		task.Scope = flake.Alone
		r := c.sweeper.Test(t.Context(), task)
		if r.NotRun != 5 || len(r.Trials) != 5 || len(r.PassingSeeds) > 0 || !strings.Contains(r.Trials[0].Reason, c.reason) {
			t.Error(brief(r))
		}
	}
}

func TestAPassInARunThatStopsIsNoPass(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"go.mod": "module m\n", "b_test.go": `package m
import ("syscall"; "testing")
func TestB(t *testing.T) {}
func TestC(t *testing.T) { t.Parallel(); syscall.Exit(0) }
`})
	task := goTask("TestB", 1)
	task.Scope = flake.Suite
	r := sweeperIn(dir).Test(t.Context(), task)
	if r.NotRun != 1 || !strings.Contains(r.Trials[0].Reason, "not complete") {
		t.Error(brief(r))
	}
}

func TestAnExitInsideTheTestIsAFailure(t *testing.T) {
	t.Setenv("FLAKY_HARM", "1")
	if r := execute(t, flaky(t), goTask("TestExits", 1))[0]; r.Failed != 1 || r.Trials[0].Failure.Kind != flake.Crash {
		t.Error(brief(r))
	}
}

func TestASkipIsUndoneInACopyThatKeepsIgnoredFiles(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/flaky")); err != nil {
		t.Fatal(err)
	}
	write(t, dir, map[string]string{".gitignore": "ignored.txt\n", "ignored.txt": "the data"})
	s := sweeperIn(dir)
	s.Commit = "abc"
	r := execute(t, s, goTask("TestSkippedByAPerson", 1))[0]
	if r.Failed != 1 || !strings.Contains(r.Trials[0].Failure.Message, "read the data") || r.Trials[0].Commit != "abc" ||
		!slices.Equal(r.Undone, []string{"flaky_test.go"}) {
		t.Errorf("%+v", r.Trials)
	}
	source, _ := os.ReadFile(filepath.Join(dir, "flaky_test.go"))
	if !strings.Contains(string(source), `t.Skip("flaky")`) {
		t.Error("the checkout was edited")
	}
}

func TestOneSuiteRunServesEveryTaskInIt(t *testing.T) {
	s, first, second := flaky(t), goTask("TestVictim", 6), goTask("TestPasses", 4)
	first.Scope, second.Scope = flake.Suite, flake.Suite
	results := execute(t, s, first, second)
	// TestByChance notes each run of the package.
	processes, _ := os.ReadFile(os.Getenv("FLAKY_STATE"))
	if len(processes) != 6 || results[0].Runs != 6 || results[1].Passed != 4 {
		t.Errorf("%d processes gave\n%s\n%s", len(processes), brief(results[0]), brief(results[1]))
	}
}

func TestAnInterruptedSweepKeepsItsTrials(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s, trials := flaky(t), 0
	s.OnTrial = func(flake.Run) {
		if trials++; trials == 3 {
			interrupt()
		}
	}
	if r := s.Test(ctx, goTask("TestPasses", 100)); r.Passed != 3 || r.Runs != 3 || r.Stopped != "interrupted" {
		t.Error(brief(r))
	}
}

func TestTheBudgetEndsASweepAndIsNoFailure(t *testing.T) {
	testenv.Program(t, "sleep")
	t.Setenv("FLAKY_HARM", "1")
	task := goTask("TestHangs", 100)
	task.Seconds = 1
	if r := flaky(t).Test(t.Context(), task); r.Runs != 0 || r.Stopped != errBudget.Error() {
		t.Error(brief(r))
	}
}

func TestNothingInAPlanIsRunAsGiven(t *testing.T) {
	valid := goTask("TestPasses", 1)
	tasks := []Task{valid}
	for _, spoil := range []func(*Task){
		func(t *Task) { t.Replay = []flake.Seed{{Value: "1; ls"}} },
		func(t *Task) { t.SeedBy = "LD_PRELOAD" },
		func(t *Task) { t.FailedOn = "--output=x" },
		func(t *Task) { t.Runs = maxRuns + 1 },
		func(t *Task) { t.Scope = "all" },
		func(t *Task) { t.Test.Runner, t.Test.Name = "sh", "ls" },
		func(t *Task) { t.Test.File, t.Test.Resolved = "../elsewhere_test.go", true },
	} {
		task := valid
		spoil(&task)
		tasks = append(tasks, task)
	}
	for i, r := range execute(t, flaky(t), tasks...) {
		if i == 0 && r.Passed != 1 || i > 0 && (r.NotRun != 1 || r.Runs != 1 || r.Stopped == "") {
			t.Errorf("task %d: %s", i, brief(r))
		}
	}
}

func TestTheValuesOfSecretVariablesStayOutOfTheReport(t *testing.T) {
	t.Setenv("DEPLOY_PASSWORD", "leakedOpenSesame")
	t.Setenv("LICENCE", "leaked-in-a-plain-name")
	s := sweeperIn(t.TempDir())
	s.SecretVariables = []string{"LICENCE"}
	write(t, s.Checkout, map[string]string{"go.mod": "module m\n", "a_test.go": `package m
import ("os"; "strings"; "testing")
var secret = os.Getenv("DEPLOY_PASSWORD")
func TestWhole(t *testing.T) { t.Fatal("refused", secret, "and", os.Getenv("LICENCE")) }
func TestCut(t *testing.T) { t.Fatal(strings.Repeat("x", 232), secret) }
func TestNeeds(t *testing.T) { if secret != "" { t.Skip("needs more than", secret) } }
`})
	results := execute(t, s, goTask("TestWhole", 1), goTask("TestCut", 1), goTask("TestNeeds", 3))
	report, err := json.Marshal(results)
	if err != nil || strings.Contains(string(report), "leak") || !strings.Contains(string(report), "needs more than ***") {
		t.Errorf("%v: %s", err, report)
	}
	// This is the line in a log that Actions has masked.
	if logged := flake.Describe("a_test.go:4: refused *** and ***"); *results[0].Trials[0].Failure != logged {
		t.Errorf("got %+v, want %+v", results[0].Trials[0].Failure, logged)
	}
}

func TestReadPlan(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{\"format\": 1,\r\n\"id\": \"a\"}": "",
		`{"format": 2}`: "upgrade",
		`{}`:            "format",
		`{"format": 1`:  "not the JSON",
		`{"format": 1, "tasks": [` + strings.Repeat("{},", MaxTasks) + `{}]}`: "the most is",
		strings.Repeat(" ", maxPlanBytes+1):                                   "split it",
	} {
		_, err := ReadPlan(strings.NewReader(text))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", text, err, want)
		}
	}
}

func TestACopyOfACMakeBuildBuildsTheCopy(t *testing.T) {
	from, to := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	write(t, from, map[string]string{
		"build/CMakeCache.txt": "HOME=" + from + "\nOTHER=" + from + "2/x\n", "notes.txt": from + "\n", ".git/HEAD": "",
		"node_modules/a/b.js": "b",
	})
	if err := copyCheckout(t.Context(), from, to); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, name := range []string{"build/CMakeCache.txt", "notes.txt", "node_modules/a/b.js"} {
		data, _ := os.ReadFile(filepath.Join(to, name))
		got = append(got, string(data))
	}
	if !slices.Equal(got, []string{"HOME=" + to + "\nOTHER=" + from + "2/x\n", from + "\n", "b"}) ||
		exists(filepath.Join(to, ".git")) {
		t.Errorf("the copy holds %q", got)
	}
}

// BenchmarkTrial is a trial of an empty Go test, nearly all of which is starting its process.
func BenchmarkTrial(b *testing.B) {
	s, task := sweeperIn("testdata/flaky"), goTask("TestPasses", min(b.N+1, maxRuns))
	task.Scope = flake.Alone
	built := false
	s.OnTrial = func(flake.Run) {
		if !built {
			built = true
			b.ResetTimer()
		}
	}
	if r := s.Test(b.Context(), task); r.Passed != task.Runs {
		b.Fatal(brief(r))
	}
}

func TestATestThatFailedUnderASeedIsSweptWithSeeds(t *testing.T) {
	tree := kit.MapTree{"package.json": `{"devDependencies": {"jest": "30"}}`, "a.test.js": "test('adds', () => {})\n"}
	for _, seeded := range []bool{false, true} {
		s, err := newStage(t.Context(), &workspace{temp: t.TempDir(), project: kit.Project{Tree: tree}},
			Task{Test: flake.Test{Name: "adds"}, Seeded: seeded})
		if err != nil || s.seeding.Supported != seeded {
			t.Fatalf("with seeded %v: %+v, %v", seeded, s, err)
		}
		if s.learn(flake.Run{Outcome: flake.NotRun, Seed: flake.Seed{Value: "1"}}); s.seeding.Supported {
			t.Error("a seed flag that the runner refuses must be dropped")
		}
	}
}
