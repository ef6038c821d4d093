package github_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestRateLimits(t *testing.T) {
	for fault, waits := range map[sandbox.Fault][]time.Duration{
		sandbox.SecondaryLimit: {time.Second, time.Second},
		sandbox.PrimaryLimit:   {2 * time.Second, 2 * time.Second},
		sandbox.UntimedLimit:   {time.Minute, 2 * time.Minute, 4 * time.Minute},
	} {
		t.Run(string(fault), func(t *testing.T) {
			w, ctx := newWorld(t, sandbox.Options{}), t.Context()
			other := w.app.Repo(w.sb.Install("other").ID, "acme/widgets")
			for _, want := range waits {
				w.sb.FailNext(fault, "GET", "/labels")
				equal(t, as[*github.Wait](t, second(w.repo.Labels(ctx))).For, want)
				equal(t, as[*github.Wait](t, second(w.repo.Info(ctx))).For, want)
				equal(t, w.statuses(), []int{403}) // the second was never sent
				must(other.Info(ctx))
				w.sb.ResetCalls()
				w.clock.Advance(want)
			}
			must(w.repo.Labels(ctx))
			w.sb.FailNext(fault, "GET", "/labels")
			equal(t, as[*github.Wait](t, second(w.repo.Labels(ctx))).For, waits[0])
		})
	}
}

func TestAnInstallationsRequestsAtOnceAreLimited(t *testing.T) {
	const limit = 32
	var arrived atomic.Int32
	full, release := make(chan struct{}), make(chan struct{})
	stall := sandbox.Options{OnExchange: func(x sandbox.Exchange) {
		if strings.HasSuffix(x.Route, "/labels") {
			if arrived.Add(1) == limit {
				close(full)
			}
			<-release
		}
	}}
	w, ctx := newWorld(t, stall), t.Context()
	var all sync.WaitGroup
	for range limit + 8 {
		all.Go(func() { must(w.repo.Labels(ctx)) })
	}
	<-full
	must(w.app.Repo(w.sb.Install("other").ID, "acme/widgets").Info(ctx))
	short, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	is(t, second(w.repo.Info(short)), context.DeadlineExceeded)
	equal(t, arrived.Load(), limit)
	close(release)
	all.Wait()
}

func paced(o *github.Options) { o.Unpaced, o.WriteGap = false, time.Nanosecond }

// untilWait counts the calls that go through before the first *Wait.
func untilWait(t *testing.T, call func() error) (int, time.Duration) {
	t.Helper()
	for n := range 1000 {
		if err := call(); err != nil {
			return n, as[*github.Wait](t, err).For
		}
	}
	t.Fatal("never told to wait")
	return 0, 0
}

func TestBackgroundWorkLeavesCallsForCommands(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, paced)
	w.install.SetRateLimit(30)
	read := func(ctx context.Context) func() error {
		return func() error { return second(w.repo.Role(ctx, "ghost")) } // a 404, so never a free 304
	}
	n, wait := untilWait(t, read(t.Context()))
	equal(t, n, 28)
	equal(t, wait, time.Hour)
	n, wait = untilWait(t, read(github.Urgent(t.Context())))
	equal(t, n, 2)
	equal(t, wait, time.Hour)
	w.clock.Advance(time.Hour)
	is(t, read(t.Context())(), nil)
}

func TestABusyInstallationHoldsUpNoOther(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, paced)
	w.sb.SetWebhookURL("")
	w.widgets.OpenIssue("reporter", "Flaky", "")
	n, _ := untilWait(t, func() error {
		w.clock.Advance(time.Millisecond)
		return w.repo.Writer().AddLabels(t.Context(), 1, "flaky")
	})
	equal(t, n, 72)
	is(t, second(w.repo.Issue(t.Context(), 1)), nil)
	is(t, w.repo.Writer().AddLabels(github.Urgent(t.Context()), 1, "test"), nil)

	other := w.sb.Install("other")
	other.CreateRepo("r", sandbox.RepoOptions{})
	is(t, second(w.app.Repo(other.ID, "other/r").Writer().CreateIssue(t.Context(), "Flaky", "", nil)), nil)
}
