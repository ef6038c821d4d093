package bot_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestAnybodysSightingKeepsAnIssueOpen(t *testing.T) {
	t.Parallel()
	flaked := map[string]string{"test_discount": discountError}
	paste := func(by string) func(*world, *sandbox.Issue) {
		return func(w *world, issue *sandbox.Issue) {
			w.builds++
			w.say(issue, by, "Again:\n"+strings.ReplaceAll(discountReport, "at 1", fmt.Sprint("at ", w.builds)))
		}
	}
	for name, sight := range map[string]func(*world, *sandbox.Issue){
		"a fork": func(w *world, _ *sandbox.Issue) { w.flake(sandbox.RunOptions{Pull: w.forkPull("mine")}, flaked) },
		"a pull request": func(w *world, _ *sandbox.Issue) {
			w.quietBuild(sandbox.RunOptions{Pull: w.openPull(sandbox.PullOptions{By: maintainer, Title: "Logo"})}, discountError)
		},
		"a merge queue": func(w *world, _ *sandbox.Issue) {
			queued := sandbox.RunOptions{Event: "merge_group", Branch: "gh-readonly-queue/main/a", Commit: w.commit()}
			w.quietBuild(queued, discountError)
		},
		"an outage": func(w *world, _ *sandbox.Issue) {
			jobs := append(slices.Repeat([]sandbox.Job{{Conclusion: "failure"}}, 6), w.quietJob("test", discountError))
			w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Jobs: jobs})
			w.step()
		},
		"another bot": paste("gopherbot[bot]"),
		"a stranger":  paste(stranger),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true})
			issue := w.open(triager, discountTitle, "It passes on a re-run.")
			w.weeks(3)
			sight(w, issue)
			w.weeks(3)
			w.expect(issue, "open")
			w.lacks(w.repo.Transcript(), "will close", "this failure is new")
		})
	}
}

func (w *world) failureCounts(issue *sandbox.Issue) {
	w.t.Helper()
	if w.record(issue).Status.Tests[0].Evidence.LastFailureURL == "" {
		w.t.Errorf("no build's failure counted:\n%s", w.status(issue))
	}
}

func TestNoFailureGoesUnseen(t *testing.T) {
	t.Parallel()
	complete := func(w *world, conclusion string, jobs ...sandbox.Job) {
		w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Conclusion: conclusion, Jobs: jobs})
	}
	for name, fail := range map[string]func(*world){
		"in a run that was then cancelled": func(w *world) { complete(w, "cancelled", w.quietJob("test", discountError)) },
		"in a job that ran out of time": func(w *world) {
			job := w.quietJob("test", discountError)
			job.Conclusion, job.Duration = "cancelled", 30*time.Minute
			complete(w, "cancelled", job)
		},
		"on many legs": func(w *world) {
			jobs := []sandbox.Job{{Name: "all-green", Conclusion: "failure"}}
			for n := range 5 {
				jobs = append(jobs, w.quietJob(fmt.Sprintf("test (%d)", n), discountError))
			}
			complete(w, "failure", jobs...)
		},
		"in a log that comes late": func(w *world) {
			job := w.quietJob("test", discountError)
			job.LogLag = 2 * time.Minute
			complete(w, "failure", job)
			w.step()
			w.wait(10 * time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			issue := w.reportDiscount()
			fail(w)
			w.step()
			w.failureCounts(issue)
		})
	}
}

func TestARetryInAGreenJobIsSeenAfterLogsThatNamedNoTest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{files: goCart()})
	issue := w.open(triager, "TestCart is flaky", "It passes on a re-run.")
	for _, log := range []string{
		"✓  . (5ms)\n\nDONE 1 tests in 0.3s\n",
		"✖  . (5ms)\n\nDONE 1 tests, 1 failure in 0.2s\n\n✓  . (4ms)\n\n=== Failed\n=== FAIL: . TestCart (0.00s)\n" +
			"    cart_test.go:5: the cart is empty\n\nDONE 2 runs, 2 tests, 1 failure in 0.4s\n",
	} {
		w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Jobs: []sandbox.Job{{Name: "test", Log: log}}})
		w.step()
	}
	w.failureCounts(issue)
}

func polling(s *config.Server) { s.PollInterval, s.WebhookSecret = time.Minute, "" }

func TestPollingReadsEveryAttempt(t *testing.T) {
	t.Parallel()
	result := func(w *world, discount string) sandbox.Result {
		return sandbox.Result{Jobs: []sandbox.Job{w.quietJob("test", discount)}}
	}
	for name, rerun := range map[string]func(*world){
		"both between two polls": func(w *world) {
			run := w.repo.CompleteRun(sandbox.RunOptions{}, result(w, discountError))
			run.RerunFailed()
			run.Complete(result(w, passes))
		},
		"a re-run of an old build": func(w *world) {
			run := w.quietBuild(sandbox.RunOptions{}, passes)
			w.days(3)
			run.Rerun()
			run.Complete(result(w, discountError))
			w.days(1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{settings: polling})
			issue := w.reportDiscount()
			rerun(w)
			w.step()
			w.failureCounts(issue)
		})
	}
}

func TestAnIdlePollCostsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{settings: polling})
	w.reportDiscount()
	w.wait(2 * time.Hour)
	w.step()
	w.step()
	w.sb.ResetCalls()
	for range 10 {
		w.step()
	}
	if charged := slices.DeleteFunc(w.sb.Calls(), func(c sandbox.Call) bool {
		return c.Status == http.StatusNotModified || strings.HasPrefix(c.Route, "/app/")
	}); len(charged) > 2 {
		t.Errorf("ten polls cost:\n%s", charged)
	}
}

func TestPollingGoesOnWithPullRequestsSwitchedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{settings: polling})
	w.repo.SwitchOffPulls()
	issue := w.reportDiscount()
	w.quietBuild(sandbox.RunOptions{}, discountError)
	w.step()
	w.failureCounts(issue)
}

func TestATrustedReportersWordReopens(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "trusted_reporters: ['gopherbot[bot]']\n"})
	issue := w.reportDiscount()
	issue.Close(maintainer, "completed")
	w.step()
	w.say(issue, "other[bot]", "Again:\n"+strings.ReplaceAll(discountReport, "at 1", "at 2"))
	w.expect(issue, "completed")
	w.say(issue, "gopherbot[bot]", "Again:\n"+strings.ReplaceAll(discountReport, "at 1", "at 3"))
	w.expect(issue, "open")
}
