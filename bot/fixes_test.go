package bot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestAPullRequestIsAFixByWhatItTouchesAndSays(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		title, body string
		want        bool
	}{
		{"Fix crash with the latest pandas", "CI failed on #1, which is unrelated.", false},
		{"fix(ci): bump the cache", "See #1 for the unrelated failure.", false},
		{"Avoid the race in test_discount", "Refs #1", true},
		{"Use a temporary directory for prices", "Fixes #1", true},
	} {
		w := newWorld(t, scene{})
		issue := w.reportDiscount()
		w.mergePull(sandbox.PullOptions{Title: c.title, Body: c.body})
		if got := w.record(issue).Status.Fix.PR == 2; got != c.want {
			t.Errorf("%+v:\n%s", c, w.status(issue))
		}
	}
}

func TestAFixIsLearntWithNoCrossReference(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*world, *sandbox.Issue) *sandbox.Pull{
		"from its webhook": func(w *world, _ *sandbox.Issue) *sandbox.Pull { return w.openFix("Fixes #1") },
		"from the sidebar": func(w *world, issue *sandbox.Issue) *sandbox.Pull {
			pull := w.openPull(sandbox.PullOptions{By: maintainer, Title: "Round prices", Branch: "round"})
			pull.Link(maintainer, issue)
			return pull
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sandbox: sandbox.Options{NoCrossReferences: true}})
			issue := w.reportDiscount()
			pull := open(w, issue)
			w.flakeBuilds(3)
			if len(w.botPulls()) > 0 {
				t.Error("a remedy was proposed while the fix was open")
			}
			w.merge(pull)
			w.contains(w.status(issue), "**Fix:** #2")
		})
	}
}

func TestARebasedFixIsContrastedWithTheCodeBeforeAllItsCommits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	w.reportDiscount()
	pull := w.openFix("Refs #1")
	w.repo.Push(sandbox.Push{Branch: pull.State().Branch, Message: "Tidy", Files: map[string]string{"a": "a"}})
	before := w.commit()
	fix, err := pull.Rebase(maintainer)
	if w.step(); err != nil || w.lastTask().Before != fix+"~2" && w.lastTask().Before != before {
		t.Errorf("%s was contrasted with %s: %v", fix, w.lastTask().Before, err)
	}
}

func TestEachTestOfAnIssueHasItsOwnFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	issue := w.open(triager, "Flaky tests in the cart",
		"These pass on a re-run:\n- `"+discountID+"`\n- `tests/test_cart.py::test_total`")
	fix := func(test string) {
		w.merge(w.repo.OpenPull(sandbox.PullOptions{
			By: maintainer, Title: "Fix " + test, Body: "Part of #1", Files: map[string]string{mendedFile: test},
		}))
		w.days(4)
	}
	fix("test_discount")
	w.expect(issue, "open")
	for _, test := range w.record(issue).Status.Tests {
		if (test.Fix.PR == 2) != (test.Test.Name == "test_discount") {
			t.Errorf("%s has the fix %+v", test.Test.ID, test.Fix)
		}
	}
	w.golden("two-tests", issue.Transcript())
}

func TestARenamedTestIsFollowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	rename := func(text string) string { return strings.Replace(text, "test_discount", "test_rebate", 1) }
	w.push("Rename a test", "tests/test_cart.py", rename(cartTests))
	w.step()
	report := rename(w.cartReport(map[string]string{"test_discount": discountError}))
	w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(report, sandbox.Job{}))
	w.step()
	w.expect(issue, "open")
	w.contains(w.status(issue), "tests/test_cart.py::test_rebate")
	w.failureCounts(issue)
}

func TestANewTestInItsPlaceIsNotTheSameTest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	other := strings.NewReplacer("test_discount", "test_rebate", "discounted(price) < price", "rebate(price) == 0")
	w.push("Test rebates", "tests/test_cart.py", other.Replace(cartTests))
	w.step()
	w.expect(issue, "not_planned")
}

func TestATestThatAnotherCIRunsIsNotGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.build(sandbox.RunOptions{}, passes)
	for n := range 12 {
		w.commit()
		w.build(sandbox.RunOptions{}, absent)
		if w.wait(3 * day); n == 8 {
			w.say(issue, maintainer, "On Jenkins:\n"+strings.ReplaceAll(discountReport, "at 1", fmt.Sprint("at ", n)))
		}
	}
	w.expect(issue, "open")
}
