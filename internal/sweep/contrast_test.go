package sweep

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

// tossed plays contrasts with no process, and counts their verdicts. The rates come and go in bursts.
func tossed(before, after float64) map[Verdict]int {
	draw, verdicts := rand.New(rand.NewPCG(1, 2)), map[Verdict]int{}
	for range 2000 {
		sides, rates, burst := [2]Side{}, [2]float64{before, after}, 1.0
		for trial := 0; trial < 2000 && !settled(sides[0], sides[1]); trial++ {
			if trial%50 == 0 {
				burst = 2 * draw.Float64()
			}
			side := draw.IntN(2)
			if sides[side].Runs++; draw.Float64() < rates[side]*burst {
				sides[side].Failed++
			}
		}
		verdict, _ := judge(sides[0], sides[1], false)
		verdicts[verdict]++
	}
	return verdicts
}

func TestVerdictsFollowTheTrueRates(t *testing.T) {
	for _, rate := range []float64{0.01, 0.1, 0.5} {
		if got := tossed(rate, rate); got[Fixed] > 2 || got[Rarer] > 10 {
			t.Errorf("a change that does nothing at %v: %v", rate, got)
		}
	}
	if got := tossed(0.1, 0); got[Fixed] != 2000 {
		t.Errorf("a fix: %v", got)
	}
	if got := tossed(0.2, 0.04); got[Rarer] < 1800 {
		t.Errorf("a fifth as often: %v", got)
	}
}

func TestNoVerdictOfFixedOnLess(t *testing.T) {
	failing, passing := Side{Count: Count{Runs: 40, Failed: 20}}, Side{Count: Count{Runs: 40}}
	for name, c := range map[string]struct {
		before, after Side
		cut           bool
		want          Verdict
	}{
		"enough":           {Side{Count: Count{Runs: 40, Failed: 10}}, passing, false, Fixed},
		"nine failures":    {Side{Count: Count{Runs: 40, Failed: 9}}, passing, false, Unknown},
		"one of the new":   {failing, Side{Count: Count{Runs: 40, Failed: 1}}, false, Rarer},
		"failures skipped": {failing, Side{Count: Count{Runs: 20}, NotRun: 20}, false, NotFixed},
		"one still hangs":  {failing, passing, true, Unknown},
	} {
		if got, why := judge(c.before, c.after, c.cut); got != c.want {
			t.Errorf("%s: %s, want %s. %s", name, got, c.want, why)
		}
	}
}

// inTheEast fails in every trial under its recipe, so that no verdict rests on chance.
const inTheEast, east = `if os.Getenv("TZ") == "Asia/Tokyo" { t.Fatal("a day ahead") }`, "tz=Asia/Tokyo"

func verifyTask(before, after string) Task {
	return Task{Test: runner.Parse("TestA", "go"), Before: before, After: after, Under: east}
}

func TestAContrastTellsAFixFromWhatHidesTheFailure(t *testing.T) {
	changes := []struct {
		body string
		want Verdict
		says string
	}{
		{`if os.Getenv("TZ") == "" { t.Fatal("no zone") }`, Fixed, "never"},
		{inTheEast + "; _ = 1", NotFixed, "still fails"},
		{strings.Replace(inTheEast, "a day ahead", "reworded", 1), NotFixed, "still fails"},
		{strings.Replace(inTheEast, "Fatal", "Skip", 1) + `; if false { t.Fail() }`, NotFixed, "test"},
		{"\nt.Skip(\"flaky\")\n" + inTheEast, NotFixed, "skips"},
		{"for attempt := 0; attempt < 3; attempt++ { if attempt > 0 { return } }; " + inTheEast, NotFixed, "retry"},
		{"}\n// gone\nfunc other(t *testing.T) {", NotFixed, ""},
		{"nonsense(); t.Fail()", Unknown, "nonsense"},
	}
	bodies := []string{"\n\t" + inTheEast}
	for _, c := range changes {
		bodies = append(bodies, "\n\t"+strings.ReplaceAll(c.body, "\nt", "\n\tt"))
	}
	dir, commits := repository(t, bodies...)
	t.Setenv("TZ", "UTC")
	for i, c := range changes {
		task := verifyTask(commits[0], commits[i+1])
		task.Like = []flake.Failure{flake.Describe("a day ahead")}
		got := execute(t, sweeperIn(dir), task)[0].Contrast
		if got.Verdict != c.want || !strings.Contains(got.Reason, c.says) || got.After.Commit != commits[i+1] {
			t.Errorf("after %q: %+v", c.body, got)
		}
	}
	if got := execute(t, sweeperIn(dir), verifyTask("HEAD", commits[1]))[0].Contrast; got.Verdict != Unknown ||
		!strings.Contains(got.Reason, "old code") || !strings.Contains(got.Reason, "nonsense") {
		t.Errorf("from a commit that does not build: %+v", got)
	}
}

func TestAContrastFindsItsRecipeAndTakesTheWorkingTree(t *testing.T) {
	dir, _ := repository(t, strings.Replace(inTheEast, "Asia/Tokyo", "Pacific/Kiritimati", 1))
	t.Setenv("TZ", "UTC")
	fixed := "package m\nimport \"testing\"\nfunc TestA(t *testing.T) { check(t) }\n"
	write(t, dir, map[string]string{
		"a_test.go": fixed, "b_test.go": "package m\nimport \"testing\"\nvar seed int\nfunc check(*testing.T) {}\n",
	})
	gitIn(t, dir, "add", "b_test.go")
	task := verifyTask("HEAD", "")
	task.Under, task.Seconds = "", 1200
	got := execute(t, searchOnly(sweeperIn(dir), "tz"), task)[0].Contrast
	if got.Verdict != Fixed || got.Recipe != "tz=Pacific/Kiritimati" || !got.After.Uncommitted ||
		got.Before.Failed != fullFailures || got.After.Failed > 0 {
		t.Errorf("%+v", got)
	}
	if source, _ := os.ReadFile(filepath.Join(dir, "a_test.go")); string(source) != fixed {
		t.Error("the checkout was edited")
	}
	write(t, dir, map[string]string{"a_test.go": "package m\n"})
	got = execute(t, sweeperIn(dir), task)[0].Contrast
	if got.Verdict != NotFixed || !strings.Contains(got.Reason, "removes") {
		t.Errorf("with the test gone: %+v", got)
	}
}

func TestAChangeThatOnlyMovesTheBadSeedsIsNoFix(t *testing.T) {
	dir, commits := repository(t, `if seed%2 == 1 { t.Fatal("bad draw") }`, `if seed == 7 { t.Fatal("bad draw") }`)
	task := verifyTask(commits[0], commits[1])
	task.Under, task.Replay = "seed", []flake.Seed{{Value: "7", By: "A_SEED"}}
	if got := execute(t, sweeperIn(dir), task)[0].Contrast; got.Verdict == Fixed || got.After.Failed != 1 {
		t.Errorf("%+v", got)
	}
}
