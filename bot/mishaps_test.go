package bot_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/upload"
)

func TestACommentThatLandsLateIsNotLeftTwice(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{log: slog.New(slog.DiscardHandler)})
	late := func(act func()) {
		w.sb.FailNext(sandbox.LateWrite, http.MethodPost, "/comments")
		act()
		w.settle()
		for range 5 {
			w.wait(10 * time.Second)
		}
		w.sb.LandLateWrites()
	}
	var issue *sandbox.Issue
	comments := func(want int) {
		t.Helper()
		if got := len(issue.AppComments()); got != want {
			t.Fatalf("%d comments, want %d:\n%s", got, want, issue.Transcript())
		}
	}
	late(func() { issue = w.repo.OpenIssue(triager, discountTitle, discountReport) })
	w.step()
	comments(1)
	late(func() { issue.Comment(triager, "/flaky help") })
	comments(3)
	w.wait(2 * time.Hour)
	comments(2)
	w.contains(w.status(issue), discountID)
}

func TestAFailingLabelCallHoldsUpNothingElse(t *testing.T) {
	t.Parallel()
	for _, fault := range []sandbox.Fault{sandbox.ServerError, sandbox.NotFound} {
		w := newWorld(t, scene{log: slog.New(slog.DiscardHandler)})
		w.sb.FailAll(fault, http.MethodPost, "/labels")
		issue := w.reportDiscount()
		w.contains(w.status(issue), discountID)
		w.say(issue, maintainer, "/flaky quarantine")
		w.onlyOpenPull()
		w.sb.Recover()
		w.wait(time.Hour)
		if labels := issue.State().Labels; !slices.Contains(labels, "flaky") {
			t.Errorf("after %s, labels = %v", fault, labels)
		}
	}
}

func TestALabelThatFailedIsAddedThoughTheIssueHasClosed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{log: slog.New(slog.DiscardHandler)})
	w.sb.FailAll(sandbox.ServerError, http.MethodPost, "/labels")
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky close wontfix")
	w.sb.Recover()
	w.wait(time.Hour)
	if state := issue.State(); state.Open || !slices.Contains(state.Labels, "flaky") {
		t.Errorf("open = %t, labels = %v", state.Open, state.Labels)
	}
}

func withEachSkew(t *testing.T, s scene, play func(*world)) {
	t.Helper()
	for _, s.ahead = range []time.Duration{10 * time.Minute, -10 * time.Minute} {
		t.Run(s.ahead.String(), func(t *testing.T) { play(newWorld(t, s)) })
	}
}

func TestADifferenceOfClocksLosesNoReopening(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*world){
		"Actions": func(w *world) { w.build(sandbox.RunOptions{}, discountError) },
		"upload": func(w *world) {
			report := w.cartReport(map[string]string{"test_discount": discountError})
			w.upload(w.token(), upload.Build{Commit: w.repo.Head(""), Branch: "main"}, report)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			withEachSkew(t, scene{sweeps: true, bug: timingBug}, func(w *world) {
				issue := w.reportDiscount()
				w.wait(time.Hour)
				w.mergeFix(issue)
				for days := 0; days < 8 && issue.State().Open; days++ {
					w.days(1)
				}
				if issue.State().Open {
					w.t.Fatalf("the issue was not closed:\n%s", issue.Transcript())
				}
				w.step()
				w.commit()
				fail(w)
				w.expect(issue, "open")
			})
		})
	}
}

func TestACrowdCostsNoLookUpEach(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.sb.Capture(func() {
		for n := range 30 {
			issue.Comment(fmt.Sprint("user", n), fmt.Sprintf("Seen with seed %d.\n", n)+discountReport)
		}
	})
	w.sb.ResetCalls()
	w.say(issue, maintainer, "Seen with seed 77.\n"+discountReport)
	if n := strings.Count(w.sb.Calls().String(), "/collaborators"); n != 1 {
		t.Errorf("%d look-ups of roles, want 1", n)
	}
	trusted := map[string]bool{}
	for _, post := range w.record(issue).Thread.Posts {
		trusted[post.Author] = post.Trusted
	}
	if trust, weighed := trusted["user5"]; trust || !weighed || !trusted[maintainer] {
		t.Errorf("trusted = %v", trusted)
	}
}

func TestADifferenceOfClocksLosesNothingThatWasMissed(t *testing.T) {
	t.Parallel()
	withEachSkew(t, scene{}, func(w *world) {
		issue := w.reportDiscount()
		w.wait(2 * time.Hour)
		w.sb.SetDisorder(sandbox.Disorder{Drop: 1})
		issue.Comment(triager, "/flaky help")
		w.settle()
		w.sb.SetDisorder(sandbox.Disorder{})
		var unheard *sandbox.Issue
		w.sb.Capture(func() { unheard = w.repo.OpenIssue(triager, "test_total is flaky", "It passes on a re-run.") })
		w.wait(2 * time.Hour)
		if n := len(issue.AppComments()); n != 2 {
			w.t.Errorf("the missed command was not answered:\n%s", issue.Transcript())
		}
		w.contains(w.status(unheard), "test_total")
	})
}

func TestARetryInACachedReportIsStillAFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue, token := w.reportDiscount(), w.token()
	const attempt = `<testcase classname="tests.test_cart" name="test_discount"/>`
	report := `<testsuite name="pytest" tests="1" failures="0">` + attempt + attempt + `</testsuite>`
	for range 2 {
		w.upload(token, upload.Build{Commit: w.repo.Head(""), Branch: "main"}, report)
		w.build(sandbox.RunOptions{}, passes)
		w.commit()
	}
	if got := w.streak(issue); got != 0 || w.passes(issue) != 2 {
		t.Errorf("%d passes in a row, though the upload never passed without a retry", got)
	}
}
