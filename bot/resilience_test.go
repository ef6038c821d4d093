package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

// story is an issue's whole life. Each chapter's events are delivered together, in whatever way the sandbox is set to.
func story(w *world) (endState string) {
	chapter := func(events func()) {
		w.sb.Hold()
		events()
		w.sb.Release()
		// Enough for retries, and for dropped deliveries to be asked for again.
		for range 3 {
			w.settle()
			w.wait(11 * time.Minute)
		}
	}
	var issue *sandbox.Issue
	say := func(by, body string) {
		w.clock.Advance(time.Second)
		issue.Comment(by, body)
	}
	chapter(func() {
		issue = w.repo.OpenIssue(stranger, discountTitle, "It passes on a re-run.")
		say(triager, discountReport)
		say(triager, "/flaky hold 5")
		say(triager, "/flaky unhold")
		say(stranger, "/flaky close")
		say(maintainer, "/flaky quarantine")
	})
	merge := func(pull *sandbox.Pull) {
		if _, err := pull.Merge(maintainer); err != nil {
			w.t.Fatal(err)
		}
	}
	chapter(func() {
		merge(w.onlyOpenPull())
		w.clock.Advance(time.Second)
		merge(w.repo.OpenPull(sandbox.PullOptions{
			By: maintainer, Title: "Fix the flaky test", Body: "Refs #1", Files: map[string]string{mendedFile: "wait"},
		}))
	})
	for range 4 {
		chapter(func() { w.clock.Advance(day) })
	}
	chapter(func() { merge(w.onlyOpenPull()) })

	state := issue.State()
	restored := w.repo.Files("")["tests/test_cart.py"] == cartTests
	lines := []string{fmt.Sprint(state.Open, state.Reason, state.Labels, len(w.repo.Pulls()), restored)}
	for _, c := range state.Comments {
		key, _, _ := strings.Cut(templates.MarkerKey(c.Body), "-")
		_, text, _ := strings.Cut(c.Body, "-->\n")
		headline, _, _ := strings.Cut(text, ".")
		lines = append(lines, fmt.Sprint(c.Author, " ", key, " ", headline, " ", c.Reactions))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n") + "\n"
}

func TestTheEndIsTheSameHoweverEventsArrive(t *testing.T) {
	t.Parallel()
	calm := newWorld(t, scene{sweeps: true, bug: timingBug})
	want := story(calm)
	calm.golden("story", want)
	t.Run("on Enterprise Server", func(t *testing.T) {
		t.Parallel()
		got := story(newWorld(t, scene{sweeps: true, bug: timingBug, sandbox: sandbox.Options{Enterprise: true}}))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the end differs (-github.com +Enterprise):\n%s", diff)
		}
	})
	for name, trouble := range map[string]func(*sandbox.Sandbox){
		"twice":        func(sb *sandbox.Sandbox) { sb.SetDisorder(sandbox.Disorder{Duplicate: 1}) },
		"out of order": func(sb *sandbox.Sandbox) { sb.SetDisorder(sandbox.Disorder{Reorder: 0.6, Duplicate: 0.3}) },
		"dropped":      func(sb *sandbox.Sandbox) { sb.SetDisorder(sandbox.Disorder{Drop: 0.15}) },
		"faults": func(sb *sandbox.Sandbox) {
			sb.SetFaults(sandbox.Faults{Rate: 0.05, Kinds: []sandbox.Fault{sandbox.ServerError, sandbox.LostReply}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, bug: timingBug, sandbox: sandbox.Options{Seed: 1, PageSize: 3}})
			trouble(w.sb)
			if diff := cmp.Diff(want, story(w)); diff != "" {
				t.Errorf("the end differs (-calm +troubled):\n%s\n%s", diff, w.repo.Transcript())
			}
		})
	}
}

func TestAWriteWhoseReplyIsLostIsNotRepeated(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: fileIssues})
	lose := func(suffix string) { w.sb.FailNext(sandbox.LostReply, "POST", suffix) }
	lose("/comments")
	lose("/dispatches")
	issue := w.reportDiscount()
	w.step()
	lose("/comments")
	lose("/pulls")
	w.say(issue, maintainer, "/flaky quarantine\n/flaky help")
	w.step()
	lose("/issues")
	w.flake(sandbox.RunOptions{}, map[string]string{"test_total": "KeyError: 'basket'"})
	w.step()
	w.step()

	lost := list.Filter(w.sb.Calls(), func(c sandbox.Call) bool { return c.Fault != "" })
	got := fmt.Sprintf("%d lost replies, %d comments, %d pull request, %d issues, %d sweeps",
		len(lost), len(issue.AppComments()), len(w.botPulls()), len(w.repo.Issues()), len(w.sweeps()))
	if want := "5 lost replies, 2 comments, 1 pull request, 2 issues, 2 sweeps"; got != want {
		t.Errorf("got %s, want %s:\n%s", got, want, w.repo.Transcript())
	}
}

func TestAWriteThatMayStillLandIsWaitedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	var issue *sandbox.Issue
	for before, act := range []func(){
		func() { issue = w.repo.OpenIssue(triager, discountTitle, discountReport) },
		func() { issue.Comment(triager, "/flaky help") },
	} {
		w.sb.FailNext(sandbox.ServerError, "POST", "/comments")
		act()
		w.settle()
		w.wait(5 * time.Second)
		issue.Comment(stranger, "Any news?")
		w.settle()
		early := len(issue.AppComments())
		w.step()
		if late := len(issue.AppComments()); early != before || late != before+1 {
			t.Errorf("%d comments after 5 s and %d after a minute, want %d and %d", early, late, before, before+1)
		}
	}
}

func TestCatchingUpOutlastsFailuresToRedeliver(t *testing.T) {
	t.Parallel()
	const missed = 16
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.sb.SetDisorder(sandbox.Disorder{Drop: 1})
	for range missed {
		issue.Comment(triager, "/flaky help")
		w.sb.FailNext(sandbox.ServerError, "POST", "/attempts")
	}
	w.settle()
	w.sb.SetDisorder(sandbox.Disorder{})
	w.wait(10 * time.Minute)
	for range 4 {
		w.step()
	}
	if replies := len(issue.AppComments()) - 1; replies != missed {
		t.Errorf("%d of %d missed commands were answered", replies, missed)
	}
}

func TestAScanFindsWhatNoDeliveryToldOf(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	var issue *sandbox.Issue
	w.sb.Capture(func() { issue = w.repo.OpenIssue(triager, discountTitle, discountReport) })
	w.wait(2 * time.Hour)
	w.contains(w.status(issue), discountID)

	// The quiet days run out, which edits the comment.
	w.days(5)
	w.sb.ResetCalls()
	w.days(10)
	for _, call := range w.sb.Calls() {
		if strings.Contains(call.Path, "/issues/1") {
			t.Errorf("an unchanged issue cost %s %s", call.Method, call.Path)
		}
	}
}

func TestPollingNeedsNoWebhook(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, settings: polling})
	issue := w.reportDiscount()
	w.step()
	w.say(issue, maintainer, "/flaky quarantine")
	w.merge(w.onlyOpenPull())
	w.contains(w.status(issue), "quarantined")
	if w.searched(issue) == 0 || len(w.sb.Deliveries()) > 0 {
		t.Errorf("%d trials and %d deliveries", w.searched(issue), len(w.sb.Deliveries()))
	}
}

func TestTheBacklogIsWorkedThroughSlowly(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	old := w.sb.CreateRepo("acme/old", sandbox.RepoOptions{Files: cartProject()})
	for n := range 13 {
		old.OpenIssue(stranger, fmt.Sprintf("test_part%d is flaky", n), "It passes on a re-run.")
	}
	w.wait(400 * day)
	w.install.Add(old)
	count := func(is func(*sandbox.Issue) bool) int {
		return len(list.Filter(old.Issues(), is))
	}
	answered := func(i *sandbox.Issue) bool { return len(i.AppComments()) > 0 }
	w.step()
	if got := count(answered); got != 10 {
		t.Errorf("%d answered on the first day, want 10", got)
	}
	w.days(1)
	if got, open := count(answered), count(isOpen); got != 13 || open != 13 {
		t.Errorf("%d answered and %d open on the second day, want 13", got, open)
	}
}

func TestTheBreakerStopsAMassClose(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "close:\n  stale_days: 5\n  warning_days: 0\n"})
	for n := range 28 {
		w.repo.OpenIssue(stranger, fmt.Sprintf("test_part%d is flaky", n), "It passes on a re-run.")
	}
	w.step()
	for _, c := range []struct {
		wait time.Duration
		open int
	}{{6 * day, 3}, {day, 0}} {
		w.wait(c.wait)
		if open := len(list.Filter(w.repo.Issues(), isOpen)); open != c.open {
			t.Errorf("%d issues are open, want %d", open, c.open)
		}
	}
}

func (w *world) noJobIsSetAside() {
	w.t.Helper()
	for range 16 {
		w.wait(time.Hour)
	}
	if failed, err := w.srv.Store.FailedJobs(w.t.Context()); err != nil || len(failed) > 0 {
		w.t.Errorf("set aside: %+v, %v", failed, err)
	}
}

func TestIssuesAndRepositoriesThatChange(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*world, *sandbox.Issue){
		"deleted": func(_ *world, issue *sandbox.Issue) { issue.Delete(maintainer) },
		"locked": func(w *world, issue *sandbox.Issue) {
			issue.Lock(maintainer)
			w.wait(85 * day)
		},
		"transferred": func(w *world, issue *sandbox.Issue) {
			moved := issue.Transfer(maintainer, w.install.CreateRepo("till", sandbox.RepoOptions{Files: cartProject()}))
			w.step()
			w.say(moved, stranger, "Still there.")
			w.contains(w.status(moved), discountID)
		},
		"renamed": func(w *world, issue *sandbox.Issue) {
			w.repo.Rename("store")
			w.say(issue, triager, "/flaky hold")
			w.contains(w.status(issue), "Held")
		},
		"archived": func(w *world, _ *sandbox.Issue) {
			w.sb.Capture(w.repo.Archive)
			w.wait(85 * day)
		},
		"suspended": func(w *world, issue *sandbox.Issue) {
			w.install.Suspend()
			w.say(issue, triager, "test_total is flaky too.")
			w.days(1)
			w.install.Unsuspend()
			w.step()
			w.contains(w.status(issue), "test_total")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			change(w, w.reportDiscount())
			w.noJobIsSetAside()
		})
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.install.SetPermission("contents", "read")
	_, reply := w.say(issue, maintainer, "/flaky quarantine")
	w.contains(reply, "`contents` permission")
}

func TestUninstallingDeletesTheDataAfterAGracePeriod(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.install.Uninstall()
	w.step()
	w.wait(store.PurgeAfter - day)
	if !w.record(issue).Tracked() {
		t.Fatal("deleted too soon")
	}
	w.days(2)
	if _, found, err := w.srv.Store.Repo(t.Context(), w.repo.ID); err != nil || found || w.record(issue).Tracked() {
		t.Errorf("still stored: %t, %v", found, err)
	}
}

func TestOnlyAllowedAccountsAreServed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{settings: func(s *config.Server) { s.AllowedAccounts = []string{"globex"} }})
	issue := w.reportDiscount()
	w.days(2)
	if len(issue.AppComments()) > 0 {
		t.Error("an account that is not listed was served")
	}
}
