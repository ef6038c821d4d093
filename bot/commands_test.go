package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
)

func TestEveryCommandChecksTheRealPermission(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	arguments := map[command.Name]string{
		command.Test: "test_total", command.Drop: "test_discount", command.Seed: "7",
		command.FixedBy: "#1", command.Duplicate: "#1",
	}
	w.open(stranger, "Add a dark theme", "Please.")
	issue := w.reportDiscount()
	before := w.status(issue)
	for n, entry := range command.Table {
		if entry.Needs == command.Anyone {
			continue
		}
		// Each is somebody new, so that no limit on commands is met.
		login := fmt.Sprint("visitor", n)
		if entry.Needs == command.Write {
			w.repo.SetRole(login, "triage")
		}
		line := strings.TrimSuffix("/flaky "+string(entry.Name), " track") + " " + arguments[entry.Name]
		reaction, reply := w.say(issue, login, line)
		if reaction != "confused" || !strings.Contains(reply, "needs "+entry.Needs.String()+" access") {
			t.Errorf("%s: reaction %q, reply %q", line, reaction, reply)
		}
	}
	if w.status(issue) != before || len(w.botPulls()) > 0 || len(w.sweeps()) != 1 {
		t.Errorf("a refused command had an effect:\n%s", w.repo.Transcript())
	}
}

func TestCommandsThatAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "paths:\n  - path: tests\n    seed_variable: SHOP_SEED\n"})
	issue := w.reportDiscount()
	for _, c := range []struct{ line, reaction, reply string }{
		{"/flaky help", "+1", "`/flaky fixed-by #N`"},
		{"/FLAKY Status", "+1", "To close as verified"},
		{"/flaky status test=test_discount", "+1", "To close as verified"},
		{"/flaky status test=test_nothing", "confused", "Pick one of this issue's tests"},
		{"/flaky repro 0042", "+1", "SHOP_SEED=0042"},
		{"/flaky setup", "+1", "workflow_dispatch"},
		{"/flaky quarantin", "confused", "/flaky quarantine"},
		{"/flaky repro test=test_nothing", "confused", "Pick one of this issue's tests"},
		{"> /flaky help\n\n```\n/flaky help\n```", "", ""},
	} {
		reaction, reply := w.say(issue, stranger, c.line)
		if reaction != c.reaction || !strings.Contains(reply, c.reply) || c.reply == "" && reply != "" {
			t.Errorf("%s: reaction %q, reply %q", c.line, reaction, reply)
		}
	}
}

func TestAnEditedCommentGivesNoCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	comment := issue.Comment(maintainer, "Looking.")
	w.step()
	comment.Edit(maintainer, "/flaky close")
	w.step()
	w.expect(issue, "open")
}

func TestAStrangersCommandsAreRateLimited(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	answered := 0
	for range 13 {
		if _, reply := w.say(issue, stranger, "/flaky status"); reply != "" {
			answered++
		}
	}
	if answered != 10 {
		t.Errorf("%d of 13 commands in an hour were answered, want 10", answered)
	}
}

func TestCorrectingFacts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "paths:\n  - path: tests\n    seed_variable: SHOP_SEED\n"})
	issue := w.open(stranger, "Checkout problem", "Something is off in CI.")
	lines := "/flaky\n/flaky test test_total\n/flaky test test_discount\n/flaky seed 31 test=test_discount"
	if reaction, reply := w.say(issue, triager, lines); reaction != "+1" || reply != "" {
		t.Errorf("reaction %q, reply %q", reaction, reply)
	}
	w.contains(w.status(issue), "2 tests are reported", "tests/test_cart.py::test_total", "SHOP_SEED=31")

	w.say(issue, triager, "/flaky drop tests/test_cart.py::test_total\n/flaky seed 31 good\n/flaky hold 10")
	w.contains(w.status(issue), discountID, "**Held** until 2026-03-12")
	w.lacks(w.status(issue), "test_total", "SHOP_SEED=31")

	w.say(issue, triager, "/flaky unhold")
	w.lacks(w.status(issue), "Held")

	w.say(issue, triager, "/flaky not")
	w.say(issue, stranger, "test_discount is flaky, really.")
	w.contains(w.status(issue), "no longer tracked")
	if labels := issue.State().Labels; len(labels) > 0 {
		t.Errorf("labels = %v", labels)
	}

	w.say(issue, triager, "/flaky")
	if labels := issue.State().Labels; !slices.Equal(labels, []string{"flaky", "test"}) {
		t.Errorf("labels = %v", labels)
	}
}

func TestCloseOnCommandSaysHowLittleEvidenceThereWas(t *testing.T) {
	t.Parallel()
	reasons := map[string]string{"": "completed", "fixed": "completed", "wontfix": "not_planned", "gone": "not_planned"}
	for as, reason := range reasons {
		t.Run(as, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{config: fewPasses})
			issue := w.reportDiscount()
			w.measureRate()
			w.build(sandbox.RunOptions{}, passes)
			_, reply := w.say(issue, triager, "/flaky close "+as)
			w.expect(issue, reason)
			w.contains(reply, "has passed 1 time in a row")
			w.lacks(w.status(issue), "verified by runs")
		})
	}
}

func TestADuplicateMovesItsEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	original := w.open(stranger, "test_total is flaky", "It passes on a re-run.")
	duplicate := w.reportDiscount()
	if reaction, _ := w.say(duplicate, triager, "/flaky duplicate #2"); reaction != "confused" {
		t.Error("an issue became its own duplicate")
	}
	w.say(duplicate, triager, "/flaky duplicate #1")
	w.expect(duplicate, "duplicate")
	w.contains(w.status(original), "test_total", discountID, discountError)

	w.commit()
	w.build(sandbox.RunOptions{}, discountError)
	w.expect(duplicate, "duplicate")
	w.contains(w.status(original), "1 run")
}

func TestASweepOfAPullRequestInformsButIsNoEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "automatic:\n  sweep: false\n"})
	issue := w.reportDiscount()
	pull := w.openPull(sandbox.PullOptions{By: maintainer, Title: "Try something", Branch: "try"})
	forked := w.forkPull("mine")

	_, reply := w.say(issue, maintainer, fmt.Sprint("/flaky sweep pr=", pull.Number))
	w.contains(reply, "No failure so far")
	if ref := w.repo.Runs()[0].Inputs[sweep.InputRef]; ref != pull.State().Head {
		t.Errorf("the sweep ran on %s", ref)
	}
	if branch := w.repo.Runs()[0].Branch; branch != "try" {
		t.Errorf("the pull request's code could write the caches of %q", branch)
	}
	if passes := w.record(issue).Status.Tests[0].Evidence.Streaks[0].Passes; passes != 0 {
		t.Errorf("%d passes on a pull request counted", passes)
	}

	w.setBug(bug{fails: func(sweep.Task, string) *flake.Failure { return discountFailure() }})
	_, reply = w.say(issue, maintainer, fmt.Sprint("/flaky sweep 5 pr=", pull.Number))
	w.contains(reply, "The fix does not hold", "5 of 5 runs")

	_, reply = w.say(issue, maintainer, fmt.Sprint("/flaky sweep pr=", forked.Number))
	w.contains(reply, "never runs code from a fork")
	if len(w.sweeps()) != 2 {
		t.Errorf("%d sweeps, want 2", len(w.sweeps()))
	}
}

func TestBisectAnswersOnceAndIsNoEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "automatic:\n  sweep: false\n"})
	w.sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
		plan := planOf(t, d)
		report := w.scriptedReport(plan, d.Inputs[sweep.InputRef])
		if plan.Tasks[0].Bisect {
			report.Results[0].Bisection = &sweep.Bisection{
				Polluters: []string{"tests/test_cart.py::test_total"}, Command: "pytest -k 'total or discount'",
			}
		}
		return sweepResult(t, report)
	})
	issue := w.reportDiscount()
	_, reply := w.say(issue, maintainer, "/flaky bisect")
	w.contains(reply, "fails after `tests/test_cart.py::test_total`", "pytest -k")
	w.days(2)
	if len(issue.AppComments()) != 2 || w.passes(issue) != 0 {
		t.Errorf("%d passes counted in:\n%s", w.passes(issue), issue.Transcript())
	}
}

func TestRerun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	pull := w.forkPull("mine")
	run := w.build(sandbox.RunOptions{Pull: pull}, discountError)
	if reaction, _ := w.say(pull.Issue, "passerby", "/flaky rerun"); reaction != "confused" {
		t.Errorf("a passer-by got %q", reaction)
	}
	for attempt := 2; attempt <= 4; attempt++ {
		w.say(pull.Issue, stranger, "/flaky rerun")
		if got := run.State().Attempt; got != attempt {
			t.Fatalf("attempt = %d, want %d", got, attempt)
		}
		run.Complete(sandbox.Result{Conclusion: "failure"})
		w.step()
	}
	_, reply := w.say(pull.Issue, stranger, "/flaky rerun")
	w.contains(reply, "all the re-runs")

	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky rerun "+run.State().URL)
	if got := run.State().Attempt; got != 5 {
		t.Errorf("attempt = %d, want 5", got)
	}
}
