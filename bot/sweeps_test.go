package bot_test

import (
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
)

// searched counts the trials of the searches that found nothing.
func (w *world) searched(issue *sandbox.Issue) int {
	w.t.Helper()
	return w.record(issue).Status.Tests[0].Evidence.InVain.Runs
}

func TestTheScheduleSweepsOpenIssuesTogether(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "sweep:\n  schedule: '0 12 * * *'\n"})
	w.reportDiscount()
	w.open(triager, "test_total is flaky", "It passes on a re-run.")
	w.open(triager, "test_invented is flaky", "It passes on a re-run.")
	w.wait(6*day + 12*time.Hour)
	w.wait(13 * time.Hour)
	if n := len(w.sweeps()); n != 2 {
		t.Fatalf("%d sweeps before the week's last round, want a search for each of 2 real tests", n)
	}
	w.wait(3 * time.Hour)
	if sweeps := w.sweeps(); len(sweeps) != 3 || len(sweeps[2].Tasks) != 2 {
		t.Fatalf("want one more sweep of 2 tasks: %v", list.Map(sweeps, func(p sweep.Plan) int { return len(p.Tasks) }))
	}
}

func TestOnlyTheDispatchedRunIsAccepted(t *testing.T) {
	t.Parallel()
	for name, enterprise := range map[string]bool{"github.com": false, "Enterprise Server": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, sandbox: sandbox.Options{Enterprise: enterprise}})
			w.sb.OnDispatch(nil)
			issue := w.reportDiscount()
			dispatched := w.repo.Runs()[0]
			result := sweepResult(t, w.scriptedReport(planOf(t, sandbox.Dispatch{Run: dispatched}), w.repo.Head("")))

			byHand := sandbox.RunOptions{
				Workflow: config.Default().Sweep.Workflow, Name: dispatched.State().Title,
				Event: "workflow_dispatch", By: maintainer,
			}
			w.repo.CompleteRun(byHand, result)
			w.step()
			if got := w.searched(issue); got != 0 {
				t.Fatalf("a look-alike run gave %d trials", got)
			}
			dispatched.Complete(result)
			w.step()
			if w.searched(issue) == 0 {
				t.Error("the dispatched run gave no trials")
			}
		})
	}
}

func TestALostSweepIsTriedAgain(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*world, *sandbox.Run){
		"cancelled":  func(w *world, run *sandbox.Run) { run.Complete(sandbox.Result{Conclusion: "cancelled"}); w.step() },
		"never ends": func(w *world, _ *sandbox.Run) { w.wait(9 * time.Hour) },
		"bad report": func(w *world, run *sandbox.Run) {
			cut := sandbox.Artifact{Name: sweep.ArtifactName, Files: map[string]string{sweep.ReportFile: `{"format": 1, "pl`}}
			run.Complete(sandbox.Result{Artifacts: []sandbox.Artifact{cut}})
			w.step()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true})
			w.sb.OnDispatch(nil)
			issue := w.reportDiscount()
			w.sb.OnDispatch(w.scriptedSweep)
			lose(w, w.repo.Runs()[0])
			if len(w.repo.Runs()) != 2 || w.searched(issue) == 0 {
				t.Errorf("%d runs gave %d trials", len(w.repo.Runs()), w.searched(issue))
			}
		})
	}
}

func TestASweepWhoseEndWentUnheardIsFound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	w.sb.OnDispatch(nil)
	issue := w.reportDiscount()
	run := w.repo.Runs()[0]
	w.sb.Capture(func() { run.Complete(w.scriptedSweep(sandbox.Dispatch{Run: run})) })
	w.wait(2 * time.Hour)
	if len(w.repo.Runs()) != 1 || w.searched(issue) == 0 {
		t.Errorf("%d runs gave %d trials", len(w.repo.Runs()), w.searched(issue))
	}
}

func TestSweepsThatKeepFailingWaitForTheSchedule(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	w.sb.OnDispatch(func(sandbox.Dispatch) sandbox.Result {
		const log = "##[group]Run make deps\n##[endgroup]\nno space left\n##[error]Process completed with exit code 2.\n"
		return sandbox.Result{Conclusion: "failure", Jobs: []sandbox.Job{{Name: "sweep", Log: log}}}
	})
	issue := w.reportDiscount()
	w.wait(time.Hour)
	if n := len(w.repo.Runs()); n != 2 {
		t.Errorf("%d runs, want 2", n)
	}
	w.contains(w.status(issue), "check the sweep workflow",
		`left no report: the step that starts "make deps" said: no space left`)
	w.days(1)
	if n := len(w.repo.Runs()); n != 3 {
		t.Errorf("%d runs after a day, want 3", n)
	}
}

func TestSweepsGoToThePlatformThatFailed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	onWindows := strings.Replace(discountReport, "now and then", "now and then on Windows", 1)
	w.open(triager, discountTitle+" on Windows", onWindows)
	if runs := w.repo.Runs(); len(runs) != 1 || runs[0].Inputs[sweep.InputRunner] != "windows-latest" {
		t.Errorf("runs = %+v", runs)
	}
}

func TestCountsAloneEditTheCommentDaily(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fewPasses})
	issue := w.reportDiscount()
	w.measureRate()
	w.build(sandbox.RunOptions{}, passes)
	edits := issue.AppComments()[0].Edits
	for range 3 {
		w.build(sandbox.RunOptions{}, passes)
	}
	if got := issue.AppComments()[0].Edits; got != edits {
		t.Errorf("%d edits for counts alone", got-edits)
	}
	w.days(1)
	w.contains(w.status(issue), "so far 4")
}

func TestSweepsStaySeededOnceTheFailingSeedIsReplayed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: plainBug})
	w.mergeFix(w.open(triager, discountTitle, discountReport+"\nIt fails with seed 4242."))
	w.commit()
	w.days(4)
	sweeps := w.sweeps()
	first, last := sweeps[0].Tasks[0], sweeps[len(sweeps)-1].Tasks[0]
	if len(first.Replay) != 1 || len(last.Replay) != 0 || !last.Seeded {
		t.Errorf("first %+v\nlast %+v", first, last)
	}
}

func TestARaceThatCIShowsLaterIsSweptUnderTheDetector(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{files: goCart()})
	issue := w.open(triager, "TestCart is flaky", "It passes on a re-run.")
	w.lacks(w.status(issue), "-race")
	token := w.token()
	w.upload(token, upload.Build{Commit: w.repo.Head(""), Branch: "main"},
		"=== RUN   TestCart\n    testing.go:1490: race detected during execution of test\n"+
			"--- FAIL: TestCart (0.00s)\nFAIL\nFAIL\texample.com/shop\t0.01s\n")
	w.contains(w.status(issue), "go test . -race")
	if plan := w.runPlan(token, "linux"); len(plan.Tasks) != 1 || plan.Tasks[0].Test.Target != "race" {
		t.Errorf("plan = %+v", plan)
	}
}

func TestASweepThatKnowsNoRecipesProvesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	w.sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
		plan := planOf(t, d)
		for n, task := range plan.Tasks {
			plan.Tasks[n] = sweep.Task{Issue: task.Issue, Test: task.Test, Runs: task.Runs, Seconds: task.Seconds}
		}
		return sweepResult(t, w.scriptedReport(plan, d.Inputs[sweep.InputRef]))
	})
	issue := w.reportDiscount()
	w.mergeEmptyFix("Refs #1")
	w.days(4)
	w.unverified(issue)
	if w.contains(w.status(issue), "update its flaketender"); len(w.sweeps()) > 7 {
		t.Errorf("%d sweeps", len(w.sweeps()))
	}
}
