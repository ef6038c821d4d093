package bot_test

import (
	"fmt"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

const brokenPrice = "AssertionError: the discount left the price at 0"

// breakInAPull fails the test on three pushes to a pull request, and on a re-run of each.
func (w *world) breakInAPull() *sandbox.Pull {
	w.t.Helper()
	pull := w.openPull(sandbox.PullOptions{By: maintainer, Title: "New prices", Branch: "prices"})
	for n := range 3 {
		w.repo.Push(sandbox.Push{Branch: "prices", Message: "Try", Files: map[string]string{"a": fmt.Sprint(n)}})
		run := w.build(sandbox.RunOptions{Pull: pull}, brokenPrice)
		run.RerunFailed()
		run.Complete(resultOf(w.cartReport(map[string]string{"test_discount": brokenPrice}), sandbox.Job{}))
		w.step()
	}
	return pull
}

func TestAPullRequestThatBreaksTheTestIsToldSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	w.reportDiscount()
	w.cleanBuilds(10)
	pull := w.breakInAPull()
	w.contains(pull.Transcript(), "likely")
	w.lacks(pull.Transcript(), "Every failed test here is a known flake")
	if len(w.botPulls()) > 0 {
		t.Errorf("a remedy was proposed:\n%s", w.repo.Transcript())
	}
	w.golden("regression", pull.Transcript())
}

func TestAPullRequestThatBreaksTheTestReopensNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	issue := w.reportDiscount()
	w.mergeFix(issue)
	w.days(4)
	w.breakInAPull()
	w.expect(issue, "completed")
}

func TestFailuresThatCallForNoRemedy(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*world){
		"on a release's branch": func(w *world) {
			w.repo.Push(sandbox.Push{Branch: "release-1.0", Message: "Port", Files: map[string]string{"a": w.cartReport(nil)}})
			w.flake(sandbox.RunOptions{Branch: "release-1.0"}, map[string]string{"test_discount": discountError})
		},
		"while the default branch is broken": func(w *world) {
			w.commit()
			w.build(sandbox.RunOptions{}, "NameError: name 'discounted' is not defined")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			issue := w.reportDiscount()
			w.cleanBuilds(1)
			for range 3 {
				fail(w)
			}
			w.cleanBuilds(1)
			w.days(2)
			if needed := w.record(issue).Status.Tests[0].Evidence.Needed; len(w.botPulls()) > 0 || needed != 0 {
				t.Errorf("%d passes are needed after:\n%s", needed, w.repo.Transcript())
			}
		})
	}
}

func TestAConflictWithTheBaseIsNoFlake(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fileIssues})
	pull := w.openPull(sandbox.PullOptions{By: maintainer, Title: "New prices", Branch: "prices"})
	w.build(sandbox.RunOptions{Pull: pull}, brokenPrice)
	w.build(sandbox.RunOptions{Branch: "prices"}, passes)
	if len(w.repo.Issues()) > 0 {
		t.Errorf("it was filed:\n%s", w.repo.Transcript())
	}
}

func TestAFailureOfACommitThatPassedLongAgoIsFiled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fileIssues})
	for range 2 {
		w.commit()
		w.build(sandbox.RunOptions{}, passes)
		w.build(sandbox.RunOptions{}, discountError)
		w.wait(10 * day)
	}
	if len(w.repo.Issues()) != 1 {
		t.Errorf("want one issue:\n%s", w.repo.Transcript())
	}
}
