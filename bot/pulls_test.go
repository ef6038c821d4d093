package bot_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
)

const pullRules = `pull_requests:
  title_prefix: "test(flaky):"
  sign_off: CI Bot <ci@example.org>
  labels: [ci]
  reviewers: ["@maintainer", acme/checkout]
`

func (w *world) expectBranch(pull *sandbox.Pull, want bool) {
	w.t.Helper()
	if branches := w.repo.Branches(); slices.Contains(branches, pull.State().Branch) != want {
		w.t.Errorf("%s should be there: %t; the branches are %v", pull.State().Branch, want, branches)
	}
}

func (w *world) askedQuarantine() (*sandbox.Issue, *sandbox.Pull) {
	w.t.Helper()
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky quarantine")
	return issue, w.onlyOpenPull()
}

func TestAPullRequestFollowsTheRepositorysRules(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: pullRules})
	w.sb.FailNext(sandbox.ServerError, "POST", "/requested_reviewers")
	issue, pull := w.askedQuarantine()
	w.wait(time.Hour)
	w.say(issue, maintainer, "/flaky status")
	state := pull.State()
	if state.Title != "test(flaky): quarantine test_discount" || !slices.Equal(state.Labels, []string{"ci"}) ||
		!slices.Equal(state.Reviewers, []string{maintainer, "checkout"}) {
		t.Errorf("%q has the labels %v and the reviewers %v", state.Title, state.Labels, state.Reviewers)
	}
	if want := state.Title + "\n\nRefs #1\n\nSigned-off-by: CI Bot <ci@example.org>\n"; state.Message != want {
		t.Errorf("the commit says %q", state.Message)
	}
}

func TestARefusedReviewerHoldsNothingUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "pull_requests: {labels: [ci], reviewers: [stranger]}\n"})
	issue, pull := w.askedQuarantine()
	w.days(2)
	w.contains(w.status(issue), "review #2")
	if n := strings.Count(w.sb.Calls().String(), "/requested_reviewers"); n != 1 || len(pull.State().Labels) != 1 {
		t.Errorf("%d requests for a review, and the labels %v", n, pull.State().Labels)
	}
}

func TestABranchIsDeletedOnceItsPullRequestHasEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue, pull := w.askedQuarantine()
	files := w.repo.Files(pull.State().Branch)
	w.sb.FailNext(sandbox.LostReply, "DELETE", "/git/refs/{ref}")
	pull.Close(maintainer, "")
	w.step()
	w.wait(time.Hour)
	w.expectBranch(pull, false)

	w.repo.Push(sandbox.Push{Branch: pull.State().Branch, Message: "Restore", Files: files})
	w.say(issue, maintainer, "/flaky status")
	pull.Reopen(maintainer)
	w.step()
	w.expectBranch(pull, true)
	w.contains(w.status(issue), "review #2")

	w.repo.Push(sandbox.Push{Branch: pull.State().Branch, Message: "Say why", Files: map[string]string{"NOTES": "why"}})
	w.merge(pull)
	w.expectBranch(pull, false)
	w.contains(w.status(issue), "quarantined")
}

func TestABranchThatSomebodyUsesIsKept(t *testing.T) {
	t.Parallel()
	for name, use := range map[string]func(w *world, branch string){
		"their commit": func(w *world, branch string) {
			w.repo.Push(sandbox.Push{Branch: branch, Message: "Try a fix", Files: map[string]string{"a": "a"}})
		},
		"a pull request into it": func(w *world, branch string) {
			w.openPull(sandbox.PullOptions{By: maintainer, Title: "On top", Branch: "top", Base: branch})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			_, pull := w.askedQuarantine()
			use(w, pull.State().Branch)
			pull.Close(maintainer, "")
			w.days(1)
			w.expectBranch(pull, true)
		})
	}
}

func TestAnAutomaticQuarantineCanBeReviewedFromItsBody(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.flakeBuilds(3)
	pull := w.onlyOpenPull()
	w.merge(pull)
	w.mergeFix(issue)
	w.golden("automatic", w.repo.Transcript())
	// With no sweep workflow, the second pull request comes as promised.
	w.days(4)
	w.contains(w.onlyOpenPull().State().Body, "out of quarantine", "none that it is fixed", "`automatic.lift`")
}

func TestAFixedTestThatTheBotWillNotRestoreAsksForThat(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "automatic: {lift: false}\n"})
	issue, pull := w.askedQuarantine()
	w.lacks(pull.State().Body, "the bot opens another")
	w.merge(pull)
	w.mergeFix(issue)
	w.contains(w.status(issue), "**Next:** say `/flaky unquarantine`")
}

func TestAFixOfTwoIssuesGetsOneComment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, bug: timingBug})
	w.reportDiscount()
	w.open(triager, "test_total is flaky", "`tests/test_cart.py::test_total` passes on a re-run.")
	fix := w.openPull(sandbox.PullOptions{
		By: maintainer, Title: "Fix the flaky tests", Body: "Fixes #1, fixes #2", Branch: "fix",
	})
	w.step()
	w.repo.Push(sandbox.Push{Branch: "fix", Message: "Wait for the price", Files: map[string]string{mendedFile: "wait"}})
	w.days(1)
	comments := fix.AppComments()
	if len(comments) != 1 {
		t.Fatal(fix.Transcript())
	}
	w.contains(comments[0].Body, "**Fixed:** `"+discountID, "**Fixed:** `tests/test_cart.py::test_total", "#1,", "#2,")
	w.lacks(comments[0].Body, "Not fixed")
}
