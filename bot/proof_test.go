package bot_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
)

const noRemedies = "automatic:\n  quarantine: false\n"

// unverified checks that the bot has never called the test fixed.
func (w *world) unverified(issue *sandbox.Issue) {
	w.t.Helper()
	w.lacks(issue.Transcript(), "verified by runs", "No longer failing")
}

// cleanBuilds passes the test in builds of a new commit.
func (w *world) cleanBuilds(n int) {
	w.t.Helper()
	w.commit()
	w.passBuilds(n, func() string { return w.cartReport(nil) })
}

func TestAFixIsProvedBeforeAndAfterItMerges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	issue := w.reportDiscount()
	w.contains(w.status(issue), "--under pause", "5 of 50")

	empty := w.openPull(sandbox.PullOptions{By: maintainer, Title: "Fix the flaky test", Body: "Refs #1", Branch: "fix"})
	w.step()
	w.contains(empty.Transcript(), "Not fixed")
	w.repo.Push(sandbox.Push{Branch: "fix", Message: "Wait for the price", Files: map[string]string{mendedFile: "wait"}})
	w.days(1)
	if n := len(empty.AppComments()); n != 1 {
		t.Errorf("%d comments on the pull request", n)
	}
	w.expect(issue, "open")

	fix := w.merge(empty)
	if task := w.lastTask(); task.After != fix || task.Under != "pause" {
		t.Errorf("the merge led to %+v", task)
	}
	w.days(3)
	w.expect(issue, "completed")
	w.golden("proved", w.repo.Transcript())
}

func TestReproduceAndVerifyOnCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug, config: "automatic:\n  sweep: false\n"})
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky reproduce")
	w.contains(w.status(issue), "--under pause")
	pull := w.openFix("Refs #1")
	_, reply := w.say(pull.Issue, maintainer, "/flaky verify")
	w.contains(reply, "before the change and 0 of")
	w.merge(pull)
	w.days(4)
	w.expect(issue, "open")
	w.contains(w.status(issue), "`/flaky verify` to run the test before and after")
	w.commit()
	w.say(issue, maintainer, "/flaky verify")
	w.contains(w.status(issue), "`/flaky verify` to run the test on the latest commit")
	w.say(issue, maintainer, "/flaky verify")
	w.expect(issue, "completed")
	w.golden("verify", w.repo.Transcript())
}

func TestAnOldIssueIsContrastedWithTheDayOfItsReport(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	var issue *sandbox.Issue
	reportedAt := w.clock.Now()
	w.sb.Capture(func() { issue = w.repo.OpenIssue(triager, discountTitle, discountReport) })
	w.clock.Advance(200 * day)
	w.push("Use a clock", mendedFile, "now\n")
	w.say(issue, triager, "/flaky")
	w.days(5)
	if task := w.sweeps()[1].Tasks[0]; !task.BeforeAt.Equal(reportedAt) {
		t.Errorf("the second sweep was %+v", task)
	}
	w.expect(issue, "completed")
	w.contains(w.status(issue), "No longer failing")
}

func TestSweepsThatCannotSeeTheFailureProveNothing(t *testing.T) {
	t.Parallel()
	for name, then := range map[string]func(*world){
		"after a fix that changes nothing": func(w *world) { w.flakeBuilds(6); w.mergeEmptyFix("Refs #1") },
		"on the commit that failed":        func(w *world) { w.failBuilds(2) },
		"of a report alone":                func(*world) {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, config: noRemedies})
			issue := w.reportDiscount()
			w.contains(w.status(issue), "pause", "100")
			then(w)
			w.say(issue, maintainer, "/flaky sweep 2000")
			w.weeks(3)
			w.expect(issue, "open")
			w.weeks(3)
			w.unverified(issue)
		})
	}
}

func TestNotReproduced(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	issue := w.reportDiscount()
	w.weeks(4)
	w.wait(6 * day)
	w.expect(issue, "open")
	w.days(2)
	w.expect(issue, "not_planned")
	w.golden("not-reproduced", issue.Transcript())
}

func TestARareOrWeeklyFlakeIsNeverClosedBetweenItsFailures(t *testing.T) {
	t.Parallel()
	for _, gap := range []int{7, 14, 30} {
		t.Run(fmt.Sprint(gap, " days"), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true})
			issue := w.reportDiscount()
			for range 90 / gap {
				for range 2 {
					w.wait(time.Duration(gap) * day / 2)
					w.expect(issue, "open")
				}
				w.flakeBuilds(1)
			}
			if n := len(issue.AppComments()); n > 2 {
				t.Errorf("%d comments:\n%s", n, issue.Transcript())
			}
		})
	}
}

func TestARateUnderTheLeastThatMattersIsStillTheOneThatCounts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: bug{fails: failsUnder("1020", "1200", "2000")}})
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky sweep 1000")
	w.commit()
	w.say(issue, maintainer, "/flaky sweep 2000")
	w.weeks(5)
	w.unverified(issue)
}

func TestARetryIsNoFix(t *testing.T) {
	t.Parallel()
	const attempt = `<testcase classname="tests.test_cart" name="test_discount" time="0.1"></testcase>`
	for name, attempts := range map[string]int{"that a report shows": 3, "that only the source shows": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{config: fewPasses})
			issue := w.reportDiscount()
			w.measureRate()
			retried := strings.Replace(cartTests, "def test_discount", "@pytest.mark.flaky(reruns=3)\ndef test_discount", 1)
			w.merge(w.repo.OpenPull(sandbox.PullOptions{
				By: maintainer, Title: "Fix the flaky test", Body: "Refs #1",
				Files: map[string]string{"tests/test_cart.py": retried},
			}))
			w.passBuilds(20, func() string {
				report := strings.Replace(w.cartReport(nil), attempt, strings.Repeat(attempt, attempts), 1)
				return strings.Replace(report, `name="pytest"`, `name="pytest" tests="3"`, 1)
			})
			w.days(4)
			w.expect(issue, "open")
			w.contains(w.status(issue), "retry")
		})
	}
}

func TestOnlyTheJobThatFailedCanClearTheTest(t *testing.T) {
	t.Parallel()
	for failing, other := range map[string]string{"test (3.13)": "test (3.9)", "race": "test", "shuffled": "test"} {
		t.Run(failing, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, config: fewPasses})
			issue := w.reportDiscount()
			builds := func(job string, outcomes ...string) {
				for _, outcome := range outcomes {
					w.commit()
					w.buildAs(job, "tests.test_cart", outcome)
				}
			}
			builds(failing, passes, discountError, discountError)
			w.mergeFix(issue)
			builds(other, make([]string, 10)...)
			w.days(4)
			w.expect(issue, "open")
			w.contains(w.status(issue), failing)
			builds(failing, make([]string, 7)...)
			w.days(1)
			w.expect(issue, "completed")
		})
	}
}

const matrixWorkflow = `name: CI
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.9", "3.13"]
        db: [sqlite, mysql]
    steps:
      - run: pytest
`

func TestASweepRunsOnTheLegThatFailed(t *testing.T) {
	t.Parallel()
	files := cartProject()
	files[".github/workflows/ci.yml"] = matrixWorkflow
	files[workflowFile] = "# matrix: ${{ fromJSON(inputs.plan).legs['ci.yml/test'] }}\n"
	w := newWorld(t, scene{files: files, sweeps: true})
	issue := w.reportDiscount()
	w.buildAs("test (3.13, mysql)", "tests.test_cart", discountError)
	w.say(issue, maintainer, "/flaky reproduce")
	plans := w.sweeps()
	w.contains(fmt.Sprintf("%s", plans[len(plans)-1].Legs), `"python":"3.13"`, `"db":"mysql"`)
}

func TestAnyRevertIsCaughtOnTheHead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	issue := w.reportDiscount()
	w.mergeFix(issue)
	w.wait(3 * time.Hour)
	w.repo.Push(sandbox.Push{Message: "revert: waiting for the price", Delete: []string{mendedFile}})
	w.days(6)
	w.expect(issue, "open")
	w.unverified(issue)
}

func TestGreenJobsCountThoughTheyNameNoTest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fewPasses})
	issue := w.reportDiscount()
	for _, outcome := range []string{discountError, discountError, discountError} {
		w.commit()
		w.quietBuild(sandbox.RunOptions{}, outcome)
	}
	w.mergeFix(issue)
	for range 8 {
		w.quietBuild(sandbox.RunOptions{}, passes)
	}
	w.days(1)
	w.expect(issue, "completed")
	w.contains(w.status(issue), "Fixed by")
}

func TestAGreenJobWhoseResultWasCachedIsNoPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{files: goCart()})
	issue := w.open(triager, "TestCart is flaky", "It passes on a re-run.")
	for _, job := range []sandbox.Job{
		{Conclusion: "failure", Log: "--- FAIL: TestCart (0.00s)\nFAIL\nFAIL\texample.com/shop\t0.1s\n"},
		{Log: "ok  \texample.com/shop\t0.2s\n"},
		{Log: "ok  \texample.com/shop\t(cached)\nok  \texample.com/shop/tax\t0.1s\n"},
		{Log: "✓  . (cached)\n\nDONE 1 tests in 0.3s\n"},
	} {
		w.commit()
		w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Jobs: []sandbox.Job{job}})
		w.step()
	}
	if got := w.streak(issue); got != 1 {
		t.Errorf("%d passes, of one job that ran the test", got)
	}
}

// quietBuild completes a run of pytest -q, with no report.
func (w *world) quietBuild(o sandbox.RunOptions, discount string) *sandbox.Run {
	w.t.Helper()
	run := w.repo.CompleteRun(o, sandbox.Result{Jobs: []sandbox.Job{w.quietJob("test", discount)}})
	w.step()
	return run
}

func (w *world) quietJob(name, discount string) sandbox.Job {
	if w.builds++; discount == passes {
		return sandbox.Job{Name: name, Conclusion: "success", Log: fmt.Sprintf("...\n3 passed in 0.%ds\n", w.builds)}
	}
	log := fmt.Sprintf(".F.\n=== short test summary info ===\nFAILED %s - %s\n1 failed, 2 passed in 0.%ds\n",
		discountID, discount, w.builds)
	return sandbox.Job{Name: name, Conclusion: "failure", Log: log}
}

func TestAMergeQueuesBuildCountsOnceItsCommitLands(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fewPasses})
	issue := w.reportDiscount()
	w.measureRate()
	const queue = "gh-readonly-queue/main/pr-9"
	dropped := w.repo.Push(sandbox.Push{Branch: queue, Message: "Queued", Files: map[string]string{"a": "a"}})
	w.build(sandbox.RunOptions{Event: "merge_group", Branch: queue, Commit: dropped}, passes)
	if w.days(1); w.streak(issue) != 0 {
		t.Errorf("a commit that never landed gave %d passes", w.streak(issue))
	}
	for range 7 {
		w.build(sandbox.RunOptions{Event: "merge_group", Branch: queue, Commit: w.commit()}, passes)
	}
	w.days(1)
	w.expect(issue, "completed")
}

func TestAFastTestIsProvedAloneThoughItsSuiteIsSlow(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: bug{needs: "pause", fails: oneInTen, seconds: 1}})
	issue := w.reportDiscount()
	w.flakeBuilds(1)
	w.mergeFix(issue)
	w.days(5)
	w.expect(issue, "completed")
	w.contains(w.status(issue), "verified by runs")
}

func TestASlowTestIsToldWhatItsProofWouldCost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: bug{fails: failsUnder("1002"), seconds: 60}})
	issue := w.reportDiscount()
	w.configure(w.repo, "sweep:\n  minutes_per_issue: 20\n")
	w.mergeFix(issue)
	w.days(2)
	w.contains(w.status(issue), "minutes_per_issue", "41 minutes")
}

func TestACloseKeepsItsEvidenceWhenOldRunsAreRolledUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fewPasses + "automatic:\n  close_stale: false\n"})
	issue := w.reportDiscount()
	w.measureRate()
	w.days(1)
	w.mergeFix(issue)
	w.days(1)
	w.cleanBuilds(4)
	w.wait(100 * day)
	w.days(2)
	if w.say(issue, stranger, "Any news?"); w.streak(issue) != 4 {
		t.Errorf("%d of 4 passes are left", w.streak(issue))
	}
	w.cleanBuilds(3)
	w.expect(issue, "completed")
	w.wait(100 * day)
	w.days(2)
	w.say(issue, stranger, "Thanks!")
	w.contains(w.status(issue), "verified by runs", "7 times")
}

func TestTheDaysBudgetIsNeverPassed(t *testing.T) {
	t.Parallel()
	files := map[string]string{"pytest.ini": ""}
	for n := range 30 {
		files["tests/test_parts.py"] += fmt.Sprintf("def test_item%d():\n    assert check()\n", n)
	}
	w := newWorld(t, scene{files: files, sweeps: true, bug: bug{seconds: 2}})
	var billed time.Duration
	w.sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
		// Each job takes all the time that its plan allows.
		plan, result := planOf(t, d), w.scriptedSweep(d)
		result.Jobs = []sandbox.Job{{Duration: time.Duration(plan.Minutes) * time.Minute}}
		w.machine.mu.Lock()
		defer w.machine.mu.Unlock()
		billed += result.Jobs[0].Duration
		return result
	})
	for n := range 30 {
		w.repo.OpenIssue(triager, fmt.Sprintf("test_item%d is flaky", n), "It passes on a re-run.")
	}
	w.step()
	for range 4 {
		if billed == 0 || billed > 30*time.Minute {
			t.Errorf("a day cost %s", billed)
		}
		billed = 0
		w.days(1)
	}
}

func TestASweepOnMacOSCostsTenTimesAsMuch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "sweep:\n  minutes_per_day: 100\n"})
	w.open(triager, discountTitle+" on macOS", strings.Replace(discountReport, "now and then", "now and then on macOS", 1))
	spent, err := w.srv.Store.SweepSecondsToday(t.Context(), w.repo.ID)
	if runs := w.repo.Runs(); err != nil || spent != 600 || runs[0].Inputs[sweep.InputRunner] != "macos-latest" {
		t.Errorf("a sweep of seconds cost %d: %v", spent, err)
	}
}
