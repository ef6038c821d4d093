package sweep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/runner"
)

// inTheEast fails in every trial under its recipe, so that no verdict rests on chance.
const inTheEast, east = `if os.Getenv("TZ") == "Asia/Tokyo" { t.Fatal("a day ahead") }`, "tz=Asia/Tokyo"

func verifyTask(before, after string) Task {
	return Task{Test: runner.Parse("TestA", "go"), Before: before, After: after, Under: east}
}

func TestAContrastTellsAFixFromWhatHidesTheFailure(t *testing.T) {
	changes := []struct {
		body string
		want proof.Verdict
		says string
	}{
		{`if os.Getenv("TZ") == "" { t.Fatal("no zone") }`, proof.Fixed, "never"},
		{inTheEast + "; _ = 1", proof.NotFixed, "still fails"},
		{strings.Replace(inTheEast, "a day ahead", "reworded", 1), proof.NotFixed, "still fails"},
		{strings.Replace(inTheEast, "Fatal", "Skip", 1) + `; if false { t.Fail() }`, proof.NotFixed, "test"},
		{"\nt.Skip(\"flaky\")\n" + inTheEast, proof.NotFixed, "skips"},
		{"for attempt := 0; attempt < 3; attempt++ { if attempt > 0 { return } }; " + inTheEast, proof.NotFixed, "retry"},
		{"}\n// gone\nfunc other(t *testing.T) {", proof.NotFixed, ""},
		{"nonsense(); t.Fail()", proof.Unknown, "nonsense"},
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
	if got := execute(t, sweeperIn(dir), verifyTask("HEAD", commits[1]))[0].Contrast; got.Verdict != proof.Unknown ||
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
	if got.Verdict != proof.Fixed || got.Recipe != "tz=Pacific/Kiritimati" || !got.After.Uncommitted ||
		got.Before.Failed != proof.FullFailures || got.After.Failed > 0 {
		t.Errorf("%+v", got)
	}
	if source, _ := os.ReadFile(filepath.Join(dir, "a_test.go")); string(source) != fixed {
		t.Error("the checkout was edited")
	}
	write(t, dir, map[string]string{"a_test.go": "package m\n"})
	got = execute(t, sweeperIn(dir), task)[0].Contrast
	if got.Verdict != proof.NotFixed || !strings.Contains(got.Reason, "removes") {
		t.Errorf("with the test gone: %+v", got)
	}
}

func TestAChangeThatOnlyMovesTheBadSeedsIsNoFix(t *testing.T) {
	dir, commits := repository(t, `if seed%2 == 1 { t.Fatal("bad draw") }`, `if seed == 7 { t.Fatal("bad draw") }`)
	task := verifyTask(commits[0], commits[1])
	task.Under, task.Replay = "seed", []flake.Seed{{Value: "7", By: "A_SEED"}}
	if got := execute(t, sweeperIn(dir), task)[0].Contrast; got.Verdict == proof.Fixed || got.After.Failed != 1 {
		t.Errorf("%+v", got)
	}
}

func TestAContrastStopsAtTheFailuresAskedForAndReplaysKnownSeeds(t *testing.T) {
	dir, commits := repository(t, `t.Log(seed); if seed != 0 { t.Fatal("bad draw") }`, `if seed < 0 { t.Log(seed) }`)
	task := verifyTask(commits[0], commits[1])
	task.Under, task.Failures, task.Replay = "seed", 3, []flake.Seed{{Value: "7", By: "A_SEED"}}
	got := execute(t, sweeperIn(dir), task)[0].Contrast
	if got.Before.Failed != 3 || got.Verdict != proof.Unknown || !slices.Equal(got.Replayed, task.Replay) {
		t.Errorf("%+v", got)
	}
}

func TestAContrastFindsTheCodeOfADayAndFollowsARename(t *testing.T) {
	const shared = "\n\tt.Log(seed)\n\tt.Log(t.Name())\n\t"
	t.Setenv("TZ", "UTC")
	t.Setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
	dir, commits := repository(t, shared+inTheEast+"\n")
	source, err := os.ReadFile(filepath.Join(dir, "a_test.go"))
	if err != nil {
		t.Fatal(err)
	}
	mend := strings.NewReplacer("TestA", "TestToday", "Asia/Tokyo", "Nowhere")
	write(t, dir, map[string]string{"a_test.go": mend.Replace(string(source))})
	t.Setenv("GIT_COMMITTER_DATE", "2022-01-01T00:00:00Z")
	gitIn(t, dir, "commit", "-qam", "mend")
	for year, says := range map[int]string{2019: "no commit from before", 2021: "never", 2023: "has been committed"} {
		task := verifyTask("", "")
		task.Test, task.BeforeAt = runner.Parse("TestToday", "go"), time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		got := execute(t, sweeperIn(dir), task)[0].Contrast
		if !strings.Contains(got.Reason, says) || (got.Before.Commit == commits[0]) != (year == 2021) {
			t.Errorf("in %d: %+v", year, got)
		}
	}
}

func TestAnUntrackedFileIsPartOfTheChangeUnlessTheOldCodeNeedsIt(t *testing.T) {
	t.Setenv("TZ", "UTC")
	const mend = "package m\nimport \"os\"\nfunc init() { os.Setenv(\"TZ\", \"UTC\") }\n"
	dir, _ := repository(t, inTheEast)
	write(t, dir, map[string]string{"zone_test.go": mend, "env/pyvenv.cfg": ""})
	got := sweeperIn(dir).Test(t.Context(), verifyTask("HEAD", "")).Contrast
	if got.Verdict != proof.Fixed || !got.After.Uncommitted || !exists(filepath.Join(dir, "env", "pyvenv.cfg")) {
		t.Errorf("with the fix in a new file: %+v", got)
	}

	dir, _ = repository(t, `if _, err := os.Stat("local.env"); err != nil { t.Fatal(err) }`)
	write(t, dir, map[string]string{"local.env": ""})
	task := verifyTask("HEAD", "")
	task.Under, task.Seconds = "", 600
	s := searchOnly(sweeperIn(dir), "tz")
	got = s.Test(untilStep(t, &s, "tz=Pacific/Pago_Pago"), task).Contrast
	if got.Verdict != proof.Unknown || got.Before.Failed > 0 {
		t.Errorf("with no change but a file that the test needs: %+v", got)
	}
}
