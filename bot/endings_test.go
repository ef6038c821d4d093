package bot_test

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

// fewPasses lets 7 builds verify a test once measureRate has run.
const fewPasses = "close:\n  min_passes: 5\n  confidence: 0.5\n  risk: 0.1\n  quiet_days: 0\n"

// measureRate has the test fail two builds of three.
func (w *world) measureRate() {
	w.t.Helper()
	w.build(sandbox.RunOptions{}, passes)
	w.failBuilds(2)
	w.commit()
}

func TestFixedThenReopened(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	w.setBug(plainBug)
	issue := w.reportDiscount()
	w.days(5)
	w.expect(issue, "open")

	beforeFix := w.repo.Head("")
	w.mergeFix(issue)
	w.expect(issue, "open")
	w.days(4)
	w.expect(issue, "completed")

	swept := len(w.sweeps())
	w.build(sandbox.RunOptions{Commit: beforeFix}, discountError)
	w.days(2)
	w.expect(issue, "completed")
	if len(w.sweeps()) != swept {
		t.Error("a closed issue was swept")
	}

	w.failBuilds(1)
	w.expect(issue, "open")
	w.golden("fixed", issue.Transcript())

	issue.Close(maintainer, "completed")
	w.step()
	w.failBuilds(1)
	w.expect(issue, "completed")
}

func TestNoLongerFailing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	issue := w.reportDiscount()
	w.days(2)
	w.push("Use a clock", mendedFile, "now\n")
	w.days(10)
	w.expect(issue, "completed")
	w.contains(w.status(issue), "No longer failing")
}

func TestStaleAfterOneWarning(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.wait(82 * day)
	if n := len(issue.AppComments()); n != 1 {
		t.Fatalf("%d comments before the warning is due", n)
	}
	w.days(7)
	w.expect(issue, "open")
	w.days(2)
	w.expect(issue, "not_planned")
	w.golden("stale", issue.Transcript())
}

func TestGoneFromTheSource(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.push("Drop a test", "tests/test_cart.py", "def test_total():\n    assert total([1, 2]) == 3\n")
	w.step()
	w.expect(issue, "not_planned")
	w.contains(issue.Transcript(), "not fixed", "no longer in the source")
}

func TestAFailedLookUpIsNotAbsence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.install.SetPermission("contents", "")
	w.push("Add a test", "tests/test_cart.py", cartTests+"\n\ndef test_tax():\n    pass\n")
	w.say(issue, stranger, "Any news?")
	w.days(1)
	w.expect(issue, "open")
}

func TestPassesThatDoNotCount(t *testing.T) {
	t.Parallel()
	passing := func(w *world) { w.commit(); w.build(sandbox.RunOptions{}, passes) }
	for name, c := range map[string]struct {
		before func(*world, *sandbox.Issue)
		build  func(*world)
		want   string
	}{
		"the control, whose passes do count": {build: passing, want: "completed"},
		"skipped":                            {build: func(w *world) { w.commit(); w.build(sandbox.RunOptions{}, skips) }},
		"filtered out":                       {build: func(w *world) { w.commit(); w.build(sandbox.RunOptions{}, absent) }},
		"renamed": {build: func(w *world) {
			w.commit()
			report := strings.Replace(w.cartReport(nil), "test_discount", "test_discount_v2", 1)
			w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(report, sandbox.Job{}))
		}},
		"a namesake in another file": {build: func(w *world) {
			w.commit()
			report := strings.ReplaceAll(w.cartReport(nil), "tests.test_cart", "tests.test_coupon")
			w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(report, sandbox.Job{}))
		}},
		"pinned": {build: passing, before: func(w *world, issue *sandbox.Issue) {
			w.say(issue, maintainer, "/flaky pin 7")
			w.merge(w.onlyOpenPull())
		}},
		"cached": {build: func(w *world) {
			w.commit()
			builds := w.builds
			w.builds = 0
			w.build(sandbox.RunOptions{}, passes)
			w.builds = builds
		}},
		"on a branch": {build: func(w *world) {
			w.repo.Push(sandbox.Push{Branch: "next", Message: "More", Files: map[string]string{"next.txt": w.cartReport(nil)}})
			w.build(sandbox.RunOptions{Branch: "next"}, passes)
		}},
		"in a fork's main": {build: func(w *world) {
			fork := w.repo.Fork("fork" + strings.Repeat("x", w.builds))
			pull := w.openPull(sandbox.PullOptions{By: stranger, Title: "Mine", Branch: "main", Fork: fork})
			w.build(sandbox.RunOptions{Pull: pull}, passes)
		}},
		"only on another platform": {build: passing, before: func(w *world, _ *sandbox.Issue) {
			report := w.cartReport(map[string]string{"test_discount": discountError})
			w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(report, sandbox.Job{Labels: []string{"windows-latest"}}))
		}},
		"without the fix": {before: func(w *world, issue *sandbox.Issue) {
			w.repo.Push(sandbox.Push{Branch: "old", Message: "Old", Files: map[string]string{"old": "old"}})
			w.mergeFix(issue)
		}, build: func(w *world) { w.build(sandbox.RunOptions{Commit: w.repo.Head("old")}, passes) }},
		"held": {build: passing, before: func(w *world, issue *sandbox.Issue) { w.say(issue, triager, "/flaky hold") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{config: fewPasses})
			issue := w.reportDiscount()
			w.measureRate()
			if c.before != nil {
				c.before(w, issue)
				w.step()
			}
			for range 2 {
				for range 4 {
					c.build(w)
				}
				w.step()
				w.days(1)
			}
			if c.want == "" {
				c.want = "open"
			}
			w.expect(issue, c.want)
		})
	}
}

func TestAMergedFixesKeywordClosesAndTheBotKeepsWatching(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.merge(w.openPull(sandbox.PullOptions{By: maintainer, Title: "Round prices", Body: "Fixes #1", Branch: "fix"}))
	w.expect(issue, "completed")
	w.contains(w.status(issue), "have not verified", "**Fix:** #2")
	w.failBuilds(1)
	w.expect(issue, "open")
}

func TestWhereFixesAreFound(t *testing.T) {
	t.Parallel()
	pull := func(w *world, title, body string) {
		w.merge(w.openPull(sandbox.PullOptions{By: maintainer, Title: title, Body: body, Branch: "b"}))
	}
	for name, c := range map[string]struct {
		act func(*world, *sandbox.Issue)
		fix bool
	}{
		"a commit message": {fix: true, act: func(w *world, _ *sandbox.Issue) {
			w.push("Deflake test_discount\n\nUpdates #1", "a", "a")
		}},
		"prose": {
			fix: true,
			act: func(w *world, issue *sandbox.Issue) { pull(w, "Round", ""); w.say(issue, maintainer, "Fix in #2.") },
		},
		"command": {fix: true, act: func(w *world, issue *sandbox.Issue) {
			pull(w, "Round", "")
			w.say(issue, triager, "/flaky fixed-by #2")
		}},
		"a stranger's prose": {act: func(w *world, issue *sandbox.Issue) {
			pull(w, "Round", "")
			w.say(issue, stranger, "Fix in #2.")
		}},
		"a passing mention": {act: func(w *world, _ *sandbox.Issue) {
			pull(w, "Fix the logo", "CI failed because of #1, which is unrelated.")
		}},
		"a pull request that only hit the flake": {act: func(w *world, _ *sandbox.Issue) {
			other := w.openPull(sandbox.PullOptions{By: maintainer, Title: "Fix the logo's test", Branch: "b"})
			w.build(sandbox.RunOptions{Pull: other}, discountError)
			other.Comment(maintainer, "That is #1 again.")
			w.merge(other)
			w.say(w.repo.Issues()[0], maintainer, "Any news?")
		}},
		"a skip": {act: func(w *world, _ *sandbox.Issue) { pull(w, "Disable test_discount", "Fixes #1") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			issue := w.reportDiscount()
			c.act(w, issue)
			w.step()
			if fix := w.record(issue).Status.Fix; (fix.Commit != "") != c.fix {
				t.Errorf("fix = %+v, want one: %t", fix, c.fix)
			}
		})
	}
}

func TestOnlyTrustedWordsReopen(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	issue.Close(maintainer, "completed")
	w.step()
	w.say(issue, stranger, "Again:\n"+strings.Replace(discountReport, "at 1", "at 2", 2))
	w.expect(issue, "completed")
	w.say(issue, triager, "Again:\n"+strings.Replace(discountReport, "at 1", "at 3", 2))
	w.expect(issue, "open")
}

func TestALockedIssueGetsALinkedOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	issue.Close(maintainer, "completed")
	issue.Lock(maintainer)
	w.step()
	w.failBuilds(2)
	w.expect(issue, "completed")
	if issues := w.repo.Issues(); len(issues) != 2 || !strings.Contains(issues[1].State().Body, "tracked in #1") {
		t.Fatalf("want one linked issue:\n%s", w.repo.Transcript())
	}
	w.contains(w.status(w.repo.Issues()[1]), discountID)
}
