package github_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestReadsAreRetried(t *testing.T) {
	for _, fault := range []sandbox.Fault{sandbox.ServerError, sandbox.LostReply, sandbox.Timeout} {
		t.Run(string(fault), func(t *testing.T) {
			w := newWorld(t, sandbox.Options{})
			w.sb.FailNext(fault, "POST", "/access_tokens")
			w.sb.FailNext(fault, "GET", "/labels")
			is(t, second(w.repo.Labels(t.Context())), nil)
			equal(t, len(w.sb.Calls()), 2)

			w.sb.SetFaults(sandbox.Faults{Rate: 1, Kinds: []sandbox.Fault{fault}, Stall: time.Millisecond})
			if _, err := w.repo.Issue(t.Context(), 1); err == nil || errors.Is(err, github.ErrNotFound) {
				t.Errorf("a failed look-up gave %v", err)
			}
		})
	}
}

func TestWritesAreNotRetried(t *testing.T) {
	for fault, applied := range map[sandbox.Fault]int{sandbox.ServerError: 0, sandbox.LostReply: 1, sandbox.Timeout: 1} {
		t.Run(string(fault), func(t *testing.T) {
			w := newWorld(t, sandbox.Options{})
			issue := w.widgets.OpenIssue("reporter", "Flaky", "")
			w.sb.FailNext(sandbox.ServerError, "POST", "/access_tokens") // before anything is sent, so this one is
			w.sb.FailNext(fault, "POST", "/comments")
			is(t, second(w.repo.Writer().CreateComment(t.Context(), 1, "once")), github.ErrUnknownOutcome)
			equal(t, len(issue.AppComments()), applied)
			equal(t, len(w.sb.Calls()), 1)
		})
	}
}

func TestAStalledReadTimesOut(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, func(o *github.Options) { o.Timeout = 20 * time.Millisecond })
	w.sb.SetFaults(sandbox.Faults{Rate: 1, Kinds: []sandbox.Fault{sandbox.Timeout}, Stall: time.Hour})
	if _, err := w.app.Info(t.Context()); err == nil {
		t.Error("no error")
	}
}

func TestPushBranchSurvivesFaults(t *testing.T) {
	w := newWorld(t, sandbox.Options{Seed: 7})
	base := w.widgets.Head("")
	w.sb.SetFaults(sandbox.Faults{Rate: 0.3, Stall: time.Millisecond})
	for n := range 10 {
		branch, changes := fmt.Sprint("flaketender/", n), []github.Change{
			{Path: "pkg/a/a_test.go", Content: []byte("pinned")},
		}
		for try := 0; second(w.repo.Writer().PushBranch(t.Context(), branch, base, "Pin", changes)) != nil; try++ {
			if w.clock.Advance(time.Minute); try == 200 {
				t.Fatal("never pushed")
			}
		}
		equal(t, w.widgets.Files(branch)["pkg/a/a_test.go"], "pinned")
	}
	equal(t, len(w.heard()), 10) // one push each
	equal(t, slices.ContainsFunc(w.sb.Calls().Writes(), func(c sandbox.Call) bool { return c.Fault == sandbox.LostReply }),
		true)
}

func TestConditionalRequests(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{PageSize: 2}), t.Context()
	issue := w.widgets.OpenIssue("reporter", "Flaky", "")
	for n := range 3 {
		issue.Comment("contributor", fmt.Sprint(n))
	}
	first := must(w.repo.Comments(ctx, 1))
	equal(t, must(w.repo.Comments(ctx, 1)), first)
	issue.Comment("contributor", "3")
	equal(t, len(must(w.repo.Comments(ctx, 1))), 4)
	equal(t, w.statuses(), []int{200, 200, 304, 304, 304, 200})
	issue.Comment("contributor", "4")
	equal(t, len(must(w.repo.Comments(ctx, 1))), 5)
	w.sb.ResetCalls()

	must(w.app.Repo(w.sb.Install("other").ID, "acme/widgets").Comments(ctx, 1))
	equal(t, w.statuses(), []int{200, 200, 200})
}

func TestAListThatGrowsOntoANewPage(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.sb.SetWebhookURL("")
	issue := w.widgets.OpenIssue("reporter", "Flaky", "")
	for range 100 {
		issue.Comment("contributor", "Me too")
	}
	must(w.repo.Comments(t.Context(), 1))
	issue.Comment("maintainer", "/flaky hold")
	equal(t, len(must(w.repo.Comments(t.Context(), 1))), 101)
}

func TestTheCacheIsBounded(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, func(o *github.Options) { o.CacheBytes = 64 << 10 })
	w.sb.SetWebhookURL("")
	const count = 40
	for range count {
		must(w.repo.Issue(t.Context(), w.widgets.OpenIssue("reporter", "Flaky", strings.Repeat("x", 1000)).Number))
	}
	w.sb.ResetCalls()
	must(w.repo.Issue(t.Context(), count))
	must(w.repo.Issue(t.Context(), 1))
	equal(t, w.statuses(), []int{304, 200})
}

func TestRenamedRepository(t *testing.T) {
	for _, enterprise := range []bool{false, true} {
		t.Run(fmt.Sprint("enterprise=", enterprise), func(t *testing.T) {
			w, ctx := newWorld(t, sandbox.Options{Enterprise: enterprise, PageSize: 1}), t.Context()
			issue := w.widgets.OpenIssue("reporter", "Flaky", "", "kind/flake")
			issue.Comment("contributor", "Seen")
			w.widgets.Rename("gadgets")
			equal(t, must(w.repo.Info(ctx)).FullName, "acme/gadgets")
			must(w.repo.Writer().CreateComment(ctx, 1, "Posted"))
			is(t, w.repo.Writer().RemoveLabel(ctx, 1, "kind/flake"), nil)
			equal(t, each(must(w.repo.Comments(ctx, 1)), func(c github.Comment) string { return c.Body }),
				[]string{"Seen", "Posted"})
			equal(t, issue.State().Labels, nil)
		})
	}
}

func TestTransferredIssue(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{}), t.Context()
	moved := w.widgets.OpenIssue("reporter", "Flaky", "").Transfer("maintainer",
		w.install.CreateRepo("tools", sandbox.RepoOptions{}))
	want := &github.Moved{Repo: "acme/tools", Number: 1} // the same number, so it looks like a rename
	for range 2 {
		equal(t, as[*github.Moved](t, second(w.repo.Issue(ctx, 1))), want)
		equal(t, as[*github.Moved](t, second(w.repo.Writer().CreateComment(ctx, 1, "Lost"))), want)
		equal(t, as[*github.Moved](t, w.repo.Writer().CloseIssue(ctx, 1, github.Completed, 0)), want)
		w.widgets.Rename("gadgets")
	}
	equal(t, moved.State().Open, true)
	equal(t, moved.State().Comments, nil)
}

func TestTheTokenStaysWithTheAPI(t *testing.T) {
	var reached atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer elsewhere.Close()
	for _, status := range []int{301, 302, 307} {
		api := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/repositories/1", status))
		_, err := must(github.NewClient(github.Options{APIURL: api.URL}, "secret")).Repo("a/b").Info(t.Context())
		if err == nil || reached.Load() {
			t.Errorf("%d was followed: %v", status, err)
		}
		api.Close()
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(*world, *sandbox.Issue)
		want error
	}{
		"deleted":     {func(_ *world, i *sandbox.Issue) { i.Delete("maintainer") }, github.ErrGone},
		"locked":      {func(_ *world, i *sandbox.Issue) { i.Lock("maintainer") }, github.ErrLocked},
		"archived":    {func(w *world, _ *sandbox.Issue) { w.widgets.Archive() }, github.ErrArchived},
		"suspended":   {func(w *world, _ *sandbox.Issue) { w.install.Suspend() }, github.ErrSuspended},
		"no token":    {func(w *world, _ *sandbox.Issue) { w.install.Suspend(); w.sb.RevokeTokens() }, github.ErrSuspended},
		"uninstalled": {func(w *world, _ *sandbox.Issue) { w.install.Uninstall() }, github.ErrUninstalled},
		"renewed":     {func(w *world, _ *sandbox.Issue) { w.sb.RevokeTokens() }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sandbox.Options{})
			issue := w.widgets.OpenIssue("reporter", "Flaky", "")
			must(w.repo.Issue(t.Context(), 1))
			c.act(w, issue)
			is(t, second(w.repo.Writer().CreateComment(t.Context(), 1, "Hello")), c.want)
			equal(t, len(issue.AppComments()) == 1, c.want == nil)
		})
	}
}

func TestMissingPermissionIsNamed(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.install.SetPermission("actions", "read")
	err := second(w.repo.Writer().Dispatch(t.Context(), "sweep.yml", "main", nil))
	equal(t, as[*github.MissingPermission](t, err), &github.MissingPermission{Name: "actions", Level: "write"})
	equal(t, strings.Contains(err.Error(), `"actions: write"`), true)
}

func TestManyInstallationsAtOnce(t *testing.T) {
	var observed atomic.Int64
	w := newWorld(t, sandbox.Options{}, func(o *github.Options) { o.Observe = func(github.Call) { observed.Add(1) } })
	var wg sync.WaitGroup
	for n := range 4 {
		in := w.sb.Install(fmt.Sprint("org", n))
		issue := in.CreateRepo("r", sandbox.RepoOptions{Private: true}).OpenIssue("reporter", "Flaky", "")
		for range 4 {
			wg.Go(func() { must(w.app.Repo(in.ID, in.Account+"/r").Writer().CreateComment(t.Context(), 1, "Hello")) })
		}
		defer func() { equal(t, len(issue.AppComments()), 4) }()
	}
	wg.Wait()
	equal(t, observed.Load(), 16)
	is(t, second(w.app.Repo(w.install.ID, "org0/r").Issue(t.Context(), 1)), github.ErrNotFound)
}
