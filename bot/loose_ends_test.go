package bot_test

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

func quarantined(t *testing.T, s scene) (*world, *sandbox.Issue) {
	t.Helper()
	w := newWorld(t, s)
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky quarantine")
	w.merge(w.onlyOpenPull())
	return w, issue
}

func (w *world) expectLift() *sandbox.Pull {
	w.t.Helper()
	lift := w.onlyOpenPull()
	if source := w.repo.Files(lift.State().Branch)["tests/test_cart.py"]; source != cartTests {
		w.t.Errorf("the open pull request leaves:\n%s", source)
	}
	return lift
}

func TestAQuarantineIsLiftedWhateverClosedItsIssue(t *testing.T) {
	t.Parallel()
	for name, fix := range map[string]func(*world, *sandbox.Issue){
		"a keyword":   func(w *world, _ *sandbox.Issue) { w.merge(w.openFix("Fixes #1")) },
		"a stale bot": func(w *world, issue *sandbox.Issue) { issue.Close(staleBot, "not_planned"); w.mergeFix(issue) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, issue := quarantined(t, scene{sweeps: true, bug: timingBug})
			fix(w, issue)
			w.days(4)
			w.merge(w.expectLift())
			if isOpen(issue) || len(issue.AppComments()) != 1 {
				t.Errorf("the bot did not keep quiet:\n%s", issue.Transcript())
			}
		})
	}
}

func TestAKeywordsFixThatChangesNothingIsFoundOut(t *testing.T) {
	t.Parallel()
	for want, b := range map[string]bug{"open": plainBug, "completed": timingBug} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, bug: b})
			issue := w.reportDiscount()
			w.days(1)
			w.mergeEmptyFix("Fixes #1")
			w.days(4)
			w.expect(issue, want)
			w.contains(w.status(issue), "and 20 of 200 after it")
			w.unverified(issue)
		})
	}
}

func TestAQuarantineHasAWayOutWhereSweepsCannotProveTheFix(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]scene{
		"no sweep workflow": {},
		"a slow test":       {sweeps: true, bug: bug{seconds: 120}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, issue := quarantined(t, s)
			w.mergeFix(issue)
			w.days(5)
			w.contains(w.expectLift().State().Body, "builds")
			w.unverified(issue)
		})
	}
}

func TestALiftThatABotClosedIsNotARefusal(t *testing.T) {
	t.Parallel()
	w, issue, lift := verifiedUnderQuarantine(t)
	lift.Close("github-actions[bot]", "")
	w.days(1)
	w.expect(issue, "open")
	w.push("Run it again", "tests/test_cart.py", cartTests)
	w.days(1)
	w.expect(issue, "completed")
	w.contains(w.status(issue), "verified by runs")
}

func TestALiftRedoneByHandAcceptsNothing(t *testing.T) {
	t.Parallel()
	w, issue, lift := verifiedUnderQuarantine(t)
	lift.Close(maintainer, "")
	w.step()
	w.push("Run it again", "tests/test_cart.py", cartTests)
	w.days(1)
	w.failBuilds(1)
	w.expect(issue, "open")
}

func TestAFixWithdrawsAnOpenQuarantine(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"Refs #1", "Fixes #1"} {
		w := newWorld(t, scene{})
		issue := w.reportDiscount()
		w.flakeBuilds(3)
		quarantine := w.onlyOpenPull()
		w.merge(w.openFix(body))
		if quarantine.State().Open || strings.Contains(w.status(issue), "review #2") {
			t.Errorf("after %q:\n%s", body, w.repo.Transcript())
		}
	}
}
