package bot_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
)

// These scenarios are ordinary weeks in a repository, where it is easy to close, reopen or speak for no reason.

const staleBot = "stale[bot]"

func (w *world) mergePull(o sandbox.PullOptions) string {
	w.t.Helper()
	w.builds++
	o.By, o.Files = maintainer, map[string]string{fmt.Sprint("change-", w.builds): "changed\n"}
	return w.merge(w.repo.OpenPull(o))
}

func (w *world) passBuilds(n int, report func() string) {
	w.t.Helper()
	for made := range n {
		// The passes must span longer than the failures before them did.
		if made == 1 {
			w.wait(2 * time.Hour)
		}
		w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(report(), sandbox.Job{}))
	}
	w.step()
}

func TestTalkAfterTheCloseIsNoNewFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	before := w.build(sandbox.RunOptions{}, discountError).State()
	w.mergePull(sandbox.PullOptions{Title: "Round prices", Body: "Fixes #1"})
	green := w.build(sandbox.RunOptions{}, passes).State()
	_, log, _ := strings.Cut(discountReport, "\n")
	logAt := func(n int) string { return strings.ReplaceAll(log, "at 1", fmt.Sprint("at ", n)) }
	for _, text := range []string{
		"Thanks! test_discount looks fine now.",
		"> " + strings.ReplaceAll(discountReport, "\n", "\n> ") + "\n\nThanks for the report.",
		"For the record, this is how it failed before the fix:\n" + logAt(2),
		"Fixed by #2. The cause was rounding:\n" + logAt(3),
		"With the fix reverted, it fails again with seed 42.",
		"Here is the first build with it: " + green.URL,
		"The failure was in " + before.JobURLs[0],
		"I checked with `pytest tests/test_cart.py::test_discount -p randomly --randomly-seed=77`.",
	} {
		if w.say(issue, maintainer, text); issue.State().Open {
			t.Fatalf("reopened by: %s", text)
		}
	}
	w.say(issue, maintainer, "This is still failing on main:\n"+logAt(4))
	w.expect(issue, "open")
}

func TestARevertedFixIsNotVerified(t *testing.T) {
	t.Parallel()
	for name, revert := range map[string]func(w *world, fix string){
		"by a pull request": func(w *world, _ string) {
			w.mergePull(sandbox.PullOptions{Title: `Revert "Fix the flaky test"`, Body: "Reverts acme/shop#2"})
		},
		"by a push": func(w *world, fix string) {
			w.push("Revert \"Deflake the test\"\n\nThis reverts commit "+fix+".\n\nRefs #1", "a", "a")
			w.step()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{config: fewPasses})
			clean := func() string { return w.cartReport(nil) }
			issue := w.reportDiscount()
			w.measureRate()
			w.mergeFix(issue)
			w.passBuilds(6, clean)
			revert(w, w.repo.Head(""))
			w.wait(4 * day)
			w.expect(issue, "open")
			w.contains(w.status(issue), "reverted", "so far 0")

			w.mergeFix(issue)
			w.passBuilds(25, clean)
			w.expect(issue, "completed")
			w.contains(w.status(issue), "Fixed by")
		})
	}
}

func TestOnlyAMaintainersCloseAcceptsAFlake(t *testing.T) {
	t.Parallel()
	for by, want := range map[string]string{staleBot: "open", stranger: "open", triager: "not_planned"} {
		t.Run(by, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			issue := w.open(stranger, discountTitle, discountReport)
			for range 2 {
				issue.Close(by, "not_planned")
				w.step()
				w.failBuilds(1)
				if w.expect(issue, want); by != staleBot {
					break
				}
			}
		})
	}
}

func TestWhatAClosedIssueSays(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fewPasses + "automatic:\n  close: false\n  reopen: false\n"})
	first, second := w.reportDiscount(), w.reportDiscount()
	second.Close(maintainer, "duplicate")
	w.say(first, maintainer, "We will not fix this.")
	w.contains(w.status(second), "as a duplicate")

	w.measureRate()
	w.mergeFix(first)
	w.passBuilds(8, func() string { return w.cartReport(nil) })
	w.wait(4 * day)
	w.lacks(w.status(first), "**Next:** the bot")
	first.Close(maintainer, "completed")
	w.step()
	w.lacks(w.status(first), "Accepted", "have not verified", "reopens")
}

func TestAnOldBranchDoesNotReopenWhatAPersonClosed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	old := w.openPull(sandbox.PullOptions{By: maintainer, Title: "A new logo"})
	w.commit()
	issue.Close(maintainer, "completed")
	w.step()
	w.build(sandbox.RunOptions{Pull: old}, discountError)
	w.expect(issue, "completed")
	w.failBuilds(1)
	w.expect(issue, "open")
}

func TestALaterIssueNeedsRunsOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fewPasses})
	first := w.reportDiscount()
	w.measureRate()
	w.passBuilds(8, func() string { return w.cartReport(nil) })
	w.wait(4 * day)
	w.expect(first, "completed")

	second := w.open(stranger, discountTitle, discountReport)
	w.wait(4 * day)
	w.expect(second, "open")
}

func TestOnlyTheLastIssueOnATestIsReopened(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	first := w.reportDiscount()
	first.Close(maintainer, "completed")
	second := w.reportDiscount()
	w.failBuilds(1)
	w.mergePull(sandbox.PullOptions{Title: "Round prices", Body: "Fixes #2"})
	w.say(first, stranger, "Thanks!")
	w.expect(first, "completed")
	w.failBuilds(1)
	w.expect(first, "completed")
	w.expect(second, "open")
}

func TestATestThatMovesKeepsItsFailures(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fewPasses})
	issue := w.reportDiscount()
	report := w.cartReport(map[string]string{"test_discount": discountError})
	w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(report, sandbox.Job{Labels: []string{"windows-latest"}}))
	w.step()
	w.repo.Push(sandbox.Push{
		Message: "Sort the tests", Delete: []string{"tests/test_cart.py"},
		Files: map[string]string{"tests/unit/test_prices.py": cartTests},
	})
	w.step()
	w.expect(issue, "open")
	w.passBuilds(8, func() string {
		return strings.ReplaceAll(w.cartReport(nil), "tests.test_cart", "tests.unit.test_prices")
	})
	w.wait(4 * day)
	w.expect(issue, "open")
	w.contains(w.status(issue), "tests/unit/test_prices.py::test_discount", "make it fail on Windows")
}

func TestEveryReportedCaseOfAParametrisedTestCounts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: fewPasses})
	caseOf := func(name string) string {
		return strings.ReplaceAll(discountReport, "test_discount", "test_discount["+name+"]")
	}
	issue := w.open(triager, discountTitle, caseOf("eur"))
	w.say(issue, triager, caseOf("usd"))
	w.wait(4 * day)
	w.passBuilds(8, func() string {
		failing := w.cartReport(map[string]string{"test_total": discountError})
		report := strings.Replace(failing, "test_discount", "test_discount[eur]", 1)
		return strings.Replace(report, "test_total", "test_discount[usd]", 1)
	})
	w.expect(issue, "open")
}

func TestAFixThatReachedTheDefaultBranchByAnother(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.repo.Push(sandbox.Push{Branch: "develop", Message: "Start", Files: map[string]string{"d": "d"}})
	fix := w.mergePull(sandbox.PullOptions{Title: "Fix the flaky test", Body: "Refs #1", Base: "develop"})
	w.lacks(w.status(issue), "**Fix:**")
	w.merge(w.repo.OpenPull(sandbox.PullOptions{By: maintainer, Title: "Release", Branch: "develop"}))
	w.say(issue, stranger, "Any news?")
	if got := w.record(issue).Status.Fix; got.Commit != fix {
		t.Errorf("fix = %+v, want %s", got, fix)
	}
}

func TestTheBacklogKeepsItsPace(t *testing.T) {
	t.Parallel()
	const onePerDay = "close:\n  backlog_per_day: 1\n"
	for name, c := range map[string]struct {
		config string
		act    func(*world, *sandbox.Repo)
	}{
		"when a bot labels it": {onePerDay, func(_ *world, old *sandbox.Repo) {
			for _, issue := range old.Issues() {
				issue.Label(staleBot, "stale")
			}
		}},
		"when somebody closes it": {onePerDay, func(_ *world, old *sandbox.Repo) {
			for _, issue := range old.Issues() {
				issue.Close(maintainer, "completed")
			}
		}},
		"when a dry run ends": {onePerDay + "dry_run: true\n", func(w *world, old *sandbox.Repo) {
			w.days(3)
			w.configure(old, onePerDay)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			old := w.sb.CreateRepo("acme/old", sandbox.RepoOptions{Files: map[string]string{config.Path: c.config}})
			for n := range 3 {
				old.OpenIssue(stranger, fmt.Sprintf("test_part%d is flaky", n), "It passes on a re-run.")
			}
			w.wait(2 * day)
			w.install.Add(old)
			w.step()
			c.act(w, old)
			w.step()
			answered := 0
			for _, issue := range old.Issues() {
				answered += len(issue.AppComments())
			}
			if answered != 1 {
				t.Errorf("%d issues were answered, want 1", answered)
			}
		})
	}
}

func TestTheBudgetCountsTheWholeJob(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"with a report", "with none"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true})
			w.sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
				result := sandbox.Result{Conclusion: "failure"}
				if name == "with a report" {
					result = sweepResult(t, w.scriptedReport(planOf(t, d), d.Inputs[sweep.InputRef]))
				}
				result.Jobs = []sandbox.Job{{Duration: 40 * time.Minute}}
				return result
			})
			w.mergeFix(w.reportDiscount())
			if n := len(w.repo.Runs()); n != 1 {
				t.Errorf("%d sweeps of 40 minutes in a day that has 30", n)
			}
		})
	}
}

func TestANamesakeIsNotAMovedTest(t *testing.T) {
	t.Parallel()
	files := cartProject()
	files["tests/test_coupon.py"] = cartTests
	w := newWorld(t, scene{files: files})
	issue := w.reportDiscount()
	w.repo.Push(sandbox.Push{
		Message: "Drop the cart", Delete: []string{"tests/test_cart.py"},
		Files: map[string]string{"tests/test_coupon.py": cartTests + "# More to come.\n"},
	})
	w.step()
	w.expect(issue, "not_planned")
}

func TestASecondFixIsWatchedLikeTheFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	for range 2 {
		w.mergePull(sandbox.PullOptions{Title: "Round prices", Body: "Fixes #1"})
		w.expect(issue, "completed")
		w.failBuilds(1)
		w.expect(issue, "open")
	}
}

func TestTheNextStepNamesWhatACloseWaitsFor(t *testing.T) {
	t.Parallel()
	for want, act := range map[string]func(*world, *sandbox.Issue){
		"/flaky unquarantine": func(w *world, issue *sandbox.Issue) {
			w.mergePull(sandbox.PullOptions{Title: "Leave a test out of CI"})
			w.say(issue, maintainer, "Disabled in #2.")
		},
		"skipped it": func(w *world, _ *sandbox.Issue) { w.build(sandbox.RunOptions{}, skips) },
		"/flaky test ID": func(w *world, issue *sandbox.Issue) {
			issue.Edit(triager, "test_rebate is flaky", "It passes on a re-run.")
			w.step()
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true})
			w.sb.OnDispatch(nil)
			issue := w.reportDiscount()
			act(w, issue)
			w.mergeFix(issue)
			w.contains(w.status(issue), want)
			w.lacks(w.status(issue), "**Next:** the bot")
		})
	}
}

func TestAGoSubtestIsFollowedToItsNewPackage(t *testing.T) {
	t.Parallel()
	const source = "package cart\n\nimport \"testing\"\n\nfunc TestPrice(t *testing.T) {\n" +
		"\tfor _, c := range cases {\n\t\tt.Run(c.name, c.check)\n\t}\n}\n"
	w := newWorld(t, scene{
		files: map[string]string{"go.mod": "module shop\n", "cart/cart_test.go": source},
	})
	issue := w.open(triager, "TestPrice/in_euros is flaky",
		"```\n--- FAIL: TestPrice (0.00s)\n    --- FAIL: TestPrice/in_euros (0.00s)\n"+
			"        cart_test.go:7: got 1, want 2\nFAIL\nFAIL\tshop/cart\t0.1s\n```")
	w.repo.Push(sandbox.Push{
		Message: "Hide the cart", Delete: []string{"cart/cart_test.go"},
		Files: map[string]string{"internal/cart/cart_test.go": source},
	})
	w.wait(4 * day)
	w.contains(w.status(issue), "./internal/cart", "in_euros")
	log := "=== RUN   TestPrice\n=== RUN   TestPrice/in_euros\n--- FAIL: TestPrice (0.00s)\n" +
		"    --- FAIL: TestPrice/in_euros (0.00s)\n        cart_test.go:7: got 3, want 4\n" +
		"FAIL\nFAIL\tshop/internal/cart\t0.1s\n"
	w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Jobs: []sandbox.Job{{Log: log, Conclusion: "failure"}}})
	w.step()
	if url := w.record(issue).Status.Tests[0].Evidence.LastFailureURL; url == "" {
		t.Errorf("its failure there did not count:\n%s", w.status(issue))
	}
}
