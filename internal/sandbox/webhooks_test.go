package sandbox_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	gh "github.com/google/go-github/v93/github"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

// listen checks each webhook's signature with go-github, and returns a
// function that gives the events since its last call.
func listen(t *testing.T, sb *sandbox.Sandbox) (heard func() []github.Event) {
	t.Helper()
	var mu sync.Mutex
	var events []github.Event
	secret := []byte(sb.Credentials().WebhookSecret)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		body, err := gh.ValidatePayload(req, secret)
		if err != nil {
			t.Error(err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		events = append(events, must(github.ParseEvent(gh.WebHookType(req), body)))
	}))
	t.Cleanup(receiver.Close)
	sb.SetWebhookURL(receiver.URL)
	return func() []github.Event {
		sandboxtest.Settle(t, sb)
		mu.Lock()
		defer mu.Unlock()
		all := events
		events = nil
		return all
	}
}

// Under CI this also holds every kind of payload to GitHub's description.
func TestEveryWebhook(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{})
	heard := listen(t, sb)
	expect := func(want string) {
		t.Helper()
		var got []string
		for _, e := range heard() {
			got = append(got, e.Name+"."+e.Action)
		}
		equal(t, fmt.Sprint(got), "["+want+"]")
	}
	in := sb.Install("acme")
	repo := in.CreateRepo("widgets", sandbox.RepoOptions{})
	repo.Push(sandbox.Push{Files: map[string]string{"a": "a"}})
	expect("installation.created installation_repositories.added push.")

	issue := repo.OpenIssue("reporter", "Flaky", "")
	for n, thread := range []*sandbox.Issue{
		issue, repo.OpenPull(sandbox.PullOptions{Title: "Fix", Branch: "fix", Files: map[string]string{"a": "b"}}).Issue,
	} {
		heard()
		kind := []string{"issues", "pull_request"}[n]
		thread.Edit("reporter", "New title", "New body")
		thread.Label("maintainer", "bug", "BUG")
		thread.Unlabel("maintainer", "bug")
		thread.Assign("maintainer", "contributor")
		thread.Unassign("maintainer", "contributor")
		expect(fmt.Sprintf("%s.edited %[1]s.labeled %[1]s.unlabeled %[1]s.assigned %[1]s.unassigned", kind))
		thread.Lock("maintainer")
		thread.Unlock("maintainer")
		thread.Close("maintainer", "")
		thread.Reopen("maintainer")
		expect(fmt.Sprintf("%s.locked %[1]s.unlocked %[1]s.closed %[1]s.reopened", kind))
		comment := thread.Comment("contributor", "One")
		comment.Edit("contributor", "Two")
		comment.Delete("contributor")
		expect("issue_comment.created issue_comment.edited issue_comment.deleted")
	}

	repo.Push(sandbox.Push{Branch: "fix"})
	must(repo.Pulls()[0].Merge("maintainer"))
	expect("push. pull_request.synchronize pull_request.closed push.")
	run := repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Conclusion: "timed_out"})
	run.Rerun()
	run.Complete(sandbox.Result{Conclusion: "cancelled"})
	expect("workflow_run.requested workflow_run.completed workflow_run.completed")

	other := in.CreateRepo("other", sandbox.RepoOptions{})
	issue.Transfer("maintainer", other).Delete("maintainer")
	expect("installation_repositories.added issues.transferred issues.opened issues.deleted")
	repo.Rename("gadgets")
	repo.Archive()
	repo.Unarchive()
	expect("repository.renamed repository.archived repository.unarchived")

	in.Remove(other)
	other.OpenIssue("reporter", "Outside the installation", "")
	in.Suspend()
	repo.OpenIssue("reporter", "While suspended", "")
	in.Unsuspend()
	in.SetPermission("issues", "")
	repo.OpenIssue("reporter", "Without the permission", "")
	in.Uninstall()
	expect("installation_repositories.removed installation.suspend installation.unsuspend installation.deleted")
}

func TestDisorder(t *testing.T) {
	const count = 20
	play := func(seed uint64, d sandbox.Disorder) (numbers []int) {
		sb, repo, _ := scene(t, sandbox.Options{Seed: seed})
		heard := listen(t, sb)
		sb.SetDisorder(d)
		for range count {
			repo.OpenIssue("reporter", "Flaky", "")
		}
		for _, e := range heard() {
			numbers = append(numbers, e.Issue.Number)
		}
		return numbers
	}
	inOrder := play(1, sandbox.Disorder{})
	equal(t, len(inOrder) == count && slices.IsSorted(inOrder), true)
	equal(t, play(1, sandbox.Disorder{Drop: 1}), nil)
	equal(t, play(1, sandbox.Disorder{Duplicate: 1}), slices.Sorted(slices.Values(slices.Repeat(inOrder, 2))))
	equal(t, play(1, sandbox.Disorder{Reorder: 1})[0], count)

	mixed := play(1, sandbox.Disorder{Reorder: 0.5})
	equal(t, slices.IsSorted(mixed), false)
	equal(t, slices.Sorted(slices.Values(mixed)), inOrder)
	equal(t, play(1, sandbox.Disorder{Reorder: 0.5}), mixed)
	equal(t, slices.Equal(play(2, sandbox.Disorder{Reorder: 0.5}), mixed), false)
}

func TestHoldAndCapture(t *testing.T) {
	sb, repo, client := scene(t, sandbox.Options{})
	heard := listen(t, sb)
	sb.Hold()
	repo.OpenIssue("reporter", "Held", "")
	equal(t, len(heard()), 0)
	sb.Release()
	equal(t, len(heard()), 1)

	captured := sb.Capture(func() {
		repo.OpenIssue("reporter", "Captured", "")
		must(client.Writer().CreateComment(t.Context(), 2, "The App's own"))
	})
	equal(t, heard()[0].Name, "issue_comment")
	equal(t, len(sb.Deliveries()), 2)
	equal(t, len(captured), 1)
	body := must(gh.ValidatePayload(must(captured[0].Request(t.Context(), sb.WebURL())),
		[]byte(sb.Credentials().WebhookSecret)))
	equal(t, must(github.ParseEvent("issues", body)).Issue.Title, "Captured")
}
