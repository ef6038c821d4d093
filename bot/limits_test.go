package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
)

func (w *world) reportOnMacOS() *sandbox.Issue {
	return w.open(triager, discountTitle+" on macOS", strings.Replace(discountReport, "and then", "and then on macOS", 1))
}

func TestTheDefaultBudgetSweepsOnMacOS(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	issue := w.reportOnMacOS()
	if plans := w.sweeps(); len(plans) != 1 || plans[0].Minutes != 3 || w.searched(issue) == 0 {
		t.Fatalf("%+v", plans)
	}
	w.say(issue, maintainer, "/flaky sweep")
	_, reply := w.say(issue, maintainer, "/flaky sweep")
	w.contains(reply, "on macOS takes 20", "only 10", "sweep.minutes_per_day")
}

func TestACommandRunsOnLinuxThoughMacOSIsTooDear(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "automatic:\n  sweep: false\n"})
	issue := w.reportOnMacOS()
	w.buildAs("test (ubuntu-latest)", "tests.test_cart", discountError)
	w.buildAs("test (ubuntu-latest)", "tests.test_cart", passes)
	_, reply := w.say(issue, maintainer, "/flaky sweep")
	w.contains(reply, "Not all of the runs", "on macOS takes 30")
	if plans := w.sweeps(); len(plans) != 1 || plans[0].Platform != "linux" {
		t.Errorf("%+v", plans)
	}
}

func TestASetUpThatOutlastsTheDaysMinutesSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	w.sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
		job := sandbox.Job{Conclusion: "cancelled", Duration: time.Duration(planOf(t, d).Minutes) * time.Minute}
		return sandbox.Result{Conclusion: "cancelled", Jobs: []sandbox.Job{job}}
	})
	w.contains(w.status(w.reportOnMacOS()), "limit of 3 minutes", "30 of the day's 30", "sweep.minutes_per_day")
}

func TestACommandReservesOnlyWhatItsRunsMayTake(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "automatic:\n  sweep: false\nsweep:\n  minutes_per_day: 1000\n"})
	w.sb.OnDispatch(nil)
	issue := w.reportDiscount()
	for n, c := range []struct {
		line    string
		minutes int
	}{{"/flaky sweep 40", 18}, {"/flaky sweep 400", 108}, {"/flaky bisect", 65}} {
		w.say(issue, maintainer, c.line)
		if got := planOf(t, sandbox.Dispatch{Run: w.repo.Runs()[n]}).Minutes; got != c.minutes {
			t.Errorf("%s reserves %d minutes", c.line, got)
		}
	}
}

func TestAPollAsksAgainForACommandThatWasEdited(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{settings: polling})
	w.step()
	issue := w.reportDiscount()
	taken := issue.Comment(maintainer, "/flaky hold")
	w.step()
	comment := issue.Comment(maintainer, "/flaky close")
	w.clock.Advance(2 * time.Second)
	comment.Edit(maintainer, "/flaky close\n\nThanks!")
	taken.Edit(maintainer, "/flaky hold\n\nFor now.")
	w.days(1)
	w.expect(issue, "open")
	if n := strings.Count(issue.Transcript(), "in a new comment"); n != 1 {
		t.Errorf("asked %d times:\n%s", n, issue.Transcript())
	}
}

// farNamesakes has a second test_discount behind so many other files. The first is in the likeliest.
func farNamesakes(between int) map[string]string {
	files := cartProject()
	files["tests/test_discount_rules.py"] = cartTests
	for n := range between {
		files[fmt.Sprintf("tests/test_b%d.py", n)] = fmt.Sprintf("def test_b%d():\n    pass\n", n)
	}
	return files
}

func TestABareNameIsNotTakenForTheFirstTestThatItFits(t *testing.T) {
	t.Parallel()
	for _, between := range []int{10, 200} {
		w := newWorld(t, scene{files: farNamesakes(between)})
		issue := w.open(triager, "test_discount is flaky", "It passes on a re-run.")
		w.contains(w.status(issue), "/flaky test ID")
		if _, reply := w.say(issue, maintainer, "/flaky quarantine"); len(w.botPulls()) > 0 || reply == "" {
			t.Fatalf("behind %d files:\n%s", between, w.repo.Transcript())
		}
		w.say(issue, maintainer, "/flaky test "+discountID)
		w.say(issue, maintainer, "/flaky quarantine")
		if paths := w.onlyOpenPull().State().Paths; !slices.Equal(paths, []string{"tests/test_cart.py"}) {
			t.Errorf("the quarantine edits %v", paths)
		}
	}
}

func TestTheNamesakeThatFailsInCIIsTheOneMeant(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{files: farNamesakes(200)})
	issue := w.open(triager, "test_discount is flaky", "It passes on a re-run.")
	w.buildAs("test", "tests.test_discount_rules", passes)
	w.buildAs("test", "tests.test_cart", passes)
	if w.say(issue, stranger, "Any news?"); w.record(issue).Subjects[0].Test.Resolved {
		t.Errorf("passes chose %s", w.record(issue).Subjects[0].Test.ID)
	}
	w.buildAs("test", "tests.test_cart", discountError)
	if w.say(issue, stranger, "And now?"); w.record(issue).Subjects[0].Test.ID != discountID {
		t.Errorf("it took %+v", w.record(issue).Subjects[0].Test)
	}
}

func TestASweepSaysWhichTestABareNameIs(t *testing.T) {
	t.Parallel()
	files := farNamesakes(200)
	delete(files, "tests/test_cart.py")
	w := newWorld(t, scene{files: files, sweeps: true})
	w.sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
		report := w.scriptedReport(planOf(t, d), w.repo.Head(""))
		report.Results[0].Test.File, report.Results[0].Test.Resolved = "tests/test_discount_rules.py", true
		return sweepResult(t, report)
	})
	issue := w.open(triager, "test_discount is flaky", "It passes on a re-run.")
	w.say(issue, stranger, "Any news?")
	if got := w.record(issue).Subjects[0]; !got.Source.Found || got.Test.File != "tests/test_discount_rules.py" {
		t.Errorf("%+v after %d sweeps:\n%s", got.Test, len(w.repo.Runs()), w.status(issue))
	}
}
