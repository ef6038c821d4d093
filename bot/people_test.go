package bot_test

import (
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestPeopleHoldAnUnverifiedClose(t *testing.T) {
	t.Parallel()
	for name, act := range map[string]func(*world, *sandbox.Issue){
		"the label taken off":  func(_ *world, issue *sandbox.Issue) { issue.Unlabel(maintainer, "flaky") },
		"the reporter's word":  func(w *world, issue *sandbox.Issue) { w.say(issue, stranger, "/flaky not") },
		"an exempt label":      func(_ *world, issue *sandbox.Issue) { issue.Label(maintainer, "P1") },
		"an open pull request": func(w *world, _ *sandbox.Issue) { w.openFix("Refs #1") },
		"an active assignee": func(w *world, issue *sandbox.Issue) {
			issue.Assign(maintainer, maintainer)
			w.wait(60 * day)
			w.say(issue, maintainer, "I am still on it.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{config: "close:\n  exempt_labels: [p1]\n"})
			issue := w.open(stranger, discountTitle, discountReport)
			start := w.clock.Now()
			act(w, issue)
			w.step()
			w.wait(start.Add(100 * day).Sub(w.clock.Now()))
			w.weeks(2)
			w.expect(issue, "open")
			w.lacks(issue.Transcript(), "will close")
		})
	}
}

func TestOnlyANewlyProvedFixClosesWhatAPersonWantsOpen(t *testing.T) {
	t.Parallel()
	for name, ask := range map[string]func(*world, *sandbox.Issue){
		"reopened": func(w *world, issue *sandbox.Issue) {
			w.days(4)
			w.expect(issue, "completed")
			issue.Reopen(maintainer)
		},
		"asked": func(w *world, issue *sandbox.Issue) { w.say(issue, maintainer, "Please keep this open.") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, bug: timingBug})
			issue := w.reportDiscount()
			w.mergeFix(issue)
			ask(w, issue)
			w.step()
			w.wait(100 * day)
			w.weeks(2)
			w.expect(issue, "open")

			w.repo.Push(sandbox.Push{Message: "Bring the bug back", Delete: []string{mendedFile}})
			w.mergeFix(issue)
			w.days(4)
			w.expect(issue, "completed")
		})
	}
}

func TestAnotherBotsLabelIsNotApplied(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{labels: []string{"flakybot: flaky", "flakybot: issue"}})
	issue := w.repo.OpenIssue("flaky-bot[bot]", "tests.test_cart: test_discount failed",
		"This test failed!\n\ncommit: 0123456789abcdef\nstatus: failed\n"+discountReport, "flakybot: issue")
	w.step()
	w.say(issue, triager, "/flaky")
	if labels := issue.State().Labels; slices.Contains(labels, "flakybot: flaky") {
		t.Errorf("labels = %v", labels)
	}
	if tests := w.record(issue).Subjects; len(tests) != 1 || tests[0].Test.ID != discountID {
		t.Errorf("the title was read as %+v", tests)
	}
}

func TestAnIssueThatDisablesItsTestIsNeverClosedUnverified(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.open("pytorch-bot[bot]", "DISABLED test_discount (__main__.TestCart)",
		"Platforms: linux\n\nThis test was disabled because it is failing in CI. It has been flaky in 3 workflows.")
	w.wait(100 * day)
	w.weeks(2)
	w.expect(issue, "open")
	w.lacks(w.status(issue), "will close")
}
