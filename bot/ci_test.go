package bot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

const fileIssues = "automatic:\n  file_issues: true\n"

func TestNothingIsDownloadedWhenNothingCanMatter(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	w.sb.ResetCalls()
	w.build(sandbox.RunOptions{}, discountError)
	w.build(sandbox.RunOptions{}, passes)
	if calls := w.sb.Calls(); len(calls) > 0 {
		t.Errorf("with no tracked issue:\n%s", calls)
	}
}

func TestJobLogsAreReadWhenThereIsNoReport(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	run := func() {
		w.builds++
		w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Jobs: []sandbox.Job{
			{Name: "lint", Log: "All clean.\n"},
			{Name: "test", Log: fmt.Sprintf(
				"=== test session starts ===\n%s PASSED [100%%]\n=== 1 passed in 0.%ds ===\n", discountID, w.builds)},
		}})
		w.step()
	}
	run()
	w.sb.ResetCalls()
	run()
	if got := w.passes(issue); got != 2 {
		t.Errorf("%d passes, want 2", got)
	}
	if logs := strings.Count(w.sb.Calls().String(), "/logs"); logs != 1 {
		t.Errorf("%d logs were read, though one job is known to list no test:\n%s", logs, w.sb.Calls())
	}
}

func TestAnArtifactTakesItsJobsPlatform(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{
		Jobs: []sandbox.Job{
			{Name: "test (3.11)"}, {Name: "test (3.12)", Labels: []string{"macos-14"}, Conclusion: "failure"},
		},
		Artifacts: []sandbox.Artifact{
			{Name: "junit-3.11", Files: map[string]string{"a.xml": w.cartReport(nil)}},
			{Name: "junit-3.12", Raw: []byte(w.cartReport(map[string]string{"test_discount": discountError}))},
		},
	})
	w.step()
	w.contains(w.status(issue), "on macOS")
	w.lacks(w.status(issue), "Linux")
}

// flake fails tests and passes them on a re-run of the same commit.
func (w *world) flake(o sandbox.RunOptions, failures map[string]string) {
	w.t.Helper()
	run := w.repo.CompleteRun(o, resultOf(w.cartReport(failures), sandbox.Job{}))
	w.step()
	run.RerunFailed()
	w.step()
	run.Complete(resultOf(w.cartReport(nil), sandbox.Job{}))
	w.step()
}

func TestFilingIsOptIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	w.flake(sandbox.RunOptions{}, map[string]string{"test_discount": discountError})
	if len(w.repo.Issues()) > 0 {
		t.Errorf("filed unasked:\n%s", w.repo.Transcript())
	}
}

func TestFlakesAreFiledByCause(t *testing.T) {
	t.Parallel()
	files := cartProject()
	files[".github/CODEOWNERS"] = "* @acme/everyone\n[broken\ntests/ @acme/checkout\n"
	w := newWorld(t, scene{files: files, config: fileIssues})
	const refused = "ConnectionRefusedError: the price service at localhost:%d refused"
	failures := map[string]string{
		"test_discount": discountError, "test_total": fmt.Sprintf(refused, 40111),
		"test_shipping": fmt.Sprintf(refused, 40222),
	}
	w.flake(sandbox.RunOptions{}, failures)
	w.commit()
	w.flake(sandbox.RunOptions{}, failures)
	if n := len(w.repo.Issues()); n != 2 {
		t.Fatalf("%d issues, want 2:\n%s", n, w.repo.Transcript())
	}
	if n := strings.Count(w.repo.Transcript(), "@acme/checkout"); n != 2 {
		t.Errorf("the owners were named %d times in 2 issues", n)
	}
	w.golden("filed", w.repo.Transcript())
}

func TestFilingIsCappedAndSilentInAnOutageOrForAFork(t *testing.T) {
	t.Parallel()
	failures := map[string]string{
		"test_discount": discountError, "test_total": "KeyError: 'basket'",
		"test_shipping": "ValueError: no such country",
	}
	for name, c := range map[string]struct {
		config string
		fork   bool
		want   int
	}{
		"capped": {config: "ci:\n  issues_per_day: 2\n", want: 2},
		"outage": {config: "ci:\n  outage_tests: 3\n"},
		"fork":   {fork: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{config: fileIssues + c.config})
			var o sandbox.RunOptions
			if c.fork {
				o.Pull = w.forkPull("main")
			}
			w.flake(o, failures)
			if n := len(w.repo.Issues()); n != c.want {
				t.Errorf("%d issues, want %d", n, c.want)
			}
		})
	}
}

func TestOneCommentOnAPullRequestThatHitsKnownFlakes(t *testing.T) {
	t.Parallel()
	for _, fork := range []bool{false, true} {
		t.Run(fmt.Sprint("fork=", fork), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			w.reportDiscount()
			o := sandbox.PullOptions{By: stranger, Title: "Add gift cards", Branch: "gifts", Files: map[string]string{"a": "a"}}
			if fork {
				o.Fork = w.repo.Fork(stranger)
			}
			pull := w.repo.OpenPull(o)
			comment := func(failures map[string]string) string {
				w.repo.CompleteRun(sandbox.RunOptions{Pull: pull}, resultOf(w.cartReport(failures), sandbox.Job{}))
				w.step()
				var all strings.Builder
				for _, c := range pull.AppComments() {
					all.WriteString(c.Body)
				}
				return all.String()
			}
			if got := comment(map[string]string{"test_discount": discountError, "test_total": "KeyError: 'gift'"}); got != "" {
				t.Errorf("with an unknown failure: %s", got)
			}
			known := comment(map[string]string{"test_discount": discountError})
			w.contains(known, "Every failed test here is a known flake", "#1", "/flaky rerun")
			edited := comment(map[string]string{"test_discount": "KeyError: 'gift'"})
			w.contains(edited, "this failure is new")
			w.lacks(edited, "/flaky rerun")
			w.contains(comment(nil), "since passed")
		})
	}
}

func TestAKnownFlakeThatStopsTheRunStillExplainsIt(t *testing.T) {
	t.Parallel()
	for banner, explained := range map[string]bool{"stopping after 1 failures": true, "KeyboardInterrupt": false} {
		w := newWorld(t, scene{})
		w.reportDiscount()
		pull := w.openPull(sandbox.PullOptions{By: stranger, Title: "Gifts", Branch: "gifts"})
		log := "= short test summary info =\nFAILED " + discountID + " - " + discountError +
			"\n!!!!! " + banner + " !!!!!\n1 failed in 0.1s\n"
		job := sandbox.Job{Name: "test", Conclusion: "failure", Log: log}
		w.repo.CompleteRun(sandbox.RunOptions{Pull: pull}, sandbox.Result{Jobs: []sandbox.Job{job}})
		w.step()
		if got := len(pull.AppComments()) == 1; got != explained {
			t.Errorf("after %q:\n%s", banner, w.repo.Transcript())
		}
	}
}
