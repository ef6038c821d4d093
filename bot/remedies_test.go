package bot_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

// failBuilds fails the test in separate builds of the default branch.
func (w *world) failBuilds(n int) {
	w.t.Helper()
	for range n {
		w.commit()
		w.build(sandbox.RunOptions{}, discountError)
	}
}

// flakeBuilds does so with a build that passes before each.
func (w *world) flakeBuilds(n int) {
	w.t.Helper()
	for range n {
		w.commit()
		w.build(sandbox.RunOptions{}, passes)
		w.failBuilds(1)
	}
}

func TestQuarantineOnCommandAndItsLift(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	original := w.repo.Files("")
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky quarantine it blocks the release, fixes #1 @someone")
	pull := w.onlyOpenPull()
	_, reply := w.say(issue, maintainer, "/flaky quarantine")
	w.contains(reply, "#2 is already open")

	w.merge(pull)
	w.expect(issue, "open")
	w.contains(w.repo.Files("")["tests/test_cart.py"], "pytest.mark.skip", issue.State().URL)
	w.contains(w.status(issue), "quarantined (skipped); the bug remains")

	w.say(issue, maintainer, "/flaky unquarantine")
	w.merge(w.onlyOpenPull())
	if !maps.Equal(w.repo.Files(""), original) {
		t.Errorf("the lift left:\n%s", w.repo.Files("")["tests/test_cart.py"])
	}
	w.golden("quarantine", w.repo.Transcript())
}

func TestPinOnCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.say(issue, triager, "/flaky seed 13")
	refusals := map[string]string{
		"/flaky pin": "No seed is known to pass", "/flaky pin 13": "known to fail", "/flaky unpin": "no such pin",
	}
	for line, want := range refusals {
		_, reply := w.say(issue, maintainer, line)
		w.contains(reply, want)
	}
	w.say(issue, maintainer, "/flaky pin 7")
	pull := w.onlyOpenPull()
	w.contains(pull.State().Body, "no run has tried seed `7`", "the bug remains")
	w.merge(pull)
	w.contains(w.repo.Files("")["tests/test_cart.py"], "random.seed(7)")
	w.contains(w.status(issue), "has a pinned seed", "pinned to `7` by #2", "flaketender sweep", "--seed=13")
}

func TestPinWaitsForASweepToFindASeed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "automatic:\n  sweep: false\n"})
	issue := w.reportDiscount()
	_, reply := w.say(issue, maintainer, "/flaky pin")
	w.contains(reply, "running the test to find one")
	w.contains(w.onlyOpenPull().State().Body, "passed 1 of 1 time")
}

func TestAutomaticQuarantine(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.flakeBuilds(2)
	if len(w.botPulls()) > 0 {
		t.Fatal("two builds were enough")
	}
	w.flakeBuilds(1)
	pull := w.onlyOpenPull()
	w.contains(pull.State().Body, "3 separate builds")
	w.contains(w.status(issue), "review #2")

	pull.Close(maintainer, "")
	w.step()
	w.flakeBuilds(3)
	if n := len(w.botPulls()); n != 1 {
		t.Errorf("%d pull requests after one was turned down", n)
	}
}

func TestNoAutomaticRemedyWhileSomebodyIsAtWork(t *testing.T) {
	t.Parallel()
	for name, attend := range map[string]func(*world, *sandbox.Issue){
		"hold":     func(w *world, issue *sandbox.Issue) { w.say(issue, triager, "/flaky hold") },
		"prose":    func(w *world, issue *sandbox.Issue) { w.say(issue, maintainer, "Please don't disable this test.") },
		"assignee": func(_ *world, issue *sandbox.Issue) { issue.Assign(maintainer, maintainer) },
		"linked pull request": func(w *world, _ *sandbox.Issue) {
			w.openPull(sandbox.PullOptions{By: maintainer, Title: "Round prices", Body: "Refs #1", Branch: "b"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			attend(w, w.reportDiscount())
			w.step()
			w.flakeBuilds(3)
			if len(w.botPulls()) > 0 {
				t.Errorf("a remedy was proposed:\n%s", w.repo.Transcript())
			}
		})
	}
}

func TestAPullRequestThatHitTheFlakeHoldsNoRemedy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	other := w.openPull(sandbox.PullOptions{By: maintainer, Title: "Add gift cards", Branch: "b"})
	w.build(sandbox.RunOptions{Pull: other}, discountError)
	w.contains(issue.Transcript(), "mentioned this in #2")
	w.flakeBuilds(3)
	w.onlyOpenPull()
}

func TestAStrangerCannotHoldARemedy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	w.say(w.reportDiscount(), stranger, "Please don't disable this test.")
	w.flakeBuilds(3)
	w.onlyOpenPull()
}

func TestAtMostThreeAutomaticRemediesAreOpen(t *testing.T) {
	t.Parallel()
	files := cartProject()
	var cases strings.Builder
	for n := range 5 {
		files[fmt.Sprintf("tests/test_part%d.py", n)] = fmt.Sprintf("def test_item%d():\n    assert check()\n", n)
		failure := fmt.Sprintf(`<failure message="AssertionError: item %d"/>`, n)
		fmt.Fprintf(&cases, `<testcase classname="tests.test_part%d" name="test_item%d">%s</testcase>`, n, n, failure)
	}
	w := newWorld(t, scene{files: files})
	for n := range 5 {
		w.open(triager, fmt.Sprintf("test_item%d is flaky", n), "It passes on a re-run.")
	}
	for n := range 3 {
		w.commit()
		report := fmt.Sprintf(`<testsuite name="pytest" id="%d">%s</testsuite>`, n, &cases)
		w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(report, sandbox.Job{}))
		rerun := strings.ReplaceAll(report, "<failure", "<system-out")
		w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(rerun, sandbox.Job{}))
		w.step()
	}
	if n := len(w.botPulls()); n != 3 {
		t.Errorf("%d pull requests, want 3", n)
	}
}

func TestARemedyThatFailsOrGrowsOldIsMentionedOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "automatic:\n  quarantine: false\n"})
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky pin 7")
	w.merge(w.onlyOpenPull())
	w.days(1)
	w.flakeBuilds(2)
	w.wait(95 * day)
	w.wait(95 * day)
	w.expect(issue, "open")
	for _, notice := range []string{"The pinned seed did not help", "A reminder"} {
		if n := strings.Count(issue.Transcript(), notice); n != 1 {
			t.Errorf("%q was said %d times:\n%s", notice, n, issue.Transcript())
		}
	}
}

func TestATestThatCannotBeEditedIsOfferedTheGate(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.open(triager, "tests/test_generated.py::test_case_17 is flaky", "It passes on a re-run.")
	_, reply := w.say(issue, maintainer, "/flaky quarantine")
	w.contains(reply, "mode=gate")
	w.say(issue, maintainer, "/flaky quarantine mode=gate")
	if paths := w.onlyOpenPull().State().Paths; len(paths) != 1 || !strings.HasPrefix(paths[0], ".github/flaketender/") {
		t.Errorf("the gate changed %v", paths)
	}
}

// verifiedUnderQuarantine leaves an issue with a proved fix, and the lift open.
func verifiedUnderQuarantine(t *testing.T) (*world, *sandbox.Issue, *sandbox.Pull) {
	t.Helper()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky quarantine")
	w.merge(w.onlyOpenPull())
	w.mergeFix(issue)
	w.days(4)
	w.expect(issue, "open")
	return w, issue, w.onlyOpenPull()
}

func TestTheIssueClosesWhenTheLiftMerges(t *testing.T) {
	t.Parallel()
	w, issue, lift := verifiedUnderQuarantine(t)
	w.merge(lift)
	w.expect(issue, "completed")
	w.golden("lifted", w.repo.Transcript())
}

func TestARefusedLiftEndsAsAccepted(t *testing.T) {
	t.Parallel()
	w, issue, lift := verifiedUnderQuarantine(t)
	lift.Close(maintainer, "")
	w.step()
	w.expect(issue, "not_planned")
	w.contains(w.status(issue), "Accepted", "quarantined by #2")
}

func TestALiftIsWithdrawnWhenTheTestFailsAgain(t *testing.T) {
	t.Parallel()
	w, issue, lift := verifiedUnderQuarantine(t)
	w.build(sandbox.RunOptions{Pull: lift}, discountError)
	w.days(1)
	if lift.State().Open {
		t.Error("the lift is still open")
	}
	w.expect(issue, "open")
}
