package github_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

var start = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

const (
	botLogin      = "flaketender[bot]"
	sweepWorkflow = `name: Sweep
run-name: sweep ${{ inputs.nonce }}
on:
  workflow_dispatch:
    inputs:
      nonce: {required: true}
      runs: {default: 5}
`
)

// world is the App installed on acme/widgets, with a receiver that parses every webhook.
type world struct {
	*testing.T
	clock   *clock.Manual
	sb      *sandbox.Sandbox
	install *sandbox.Installation
	widgets *sandbox.Repo
	app     *github.App
	repo    *github.Repo

	mu     sync.Mutex
	events []github.Event
}

func newWorld(t *testing.T, o sandbox.Options, adjust ...func(*github.Options)) *world {
	t.Helper()
	t.Parallel()
	w := &world{T: t, clock: clock.NewManual(start)}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return // the sandbox is closing
		}
		event, err := github.ParseEvent(req.Header.Get("X-GitHub-Event"), body)
		if err != nil {
			t.Error(err)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, event)
	}))
	t.Cleanup(receiver.Close)
	o.Clock = w.clock.Now
	w.sb = sandboxtest.New(t, o)
	t.Cleanup(func() { _ = w.sb.Settle(context.Background()) }) // so that every webhook is checked
	w.install = w.sb.Install("acme")
	w.widgets = w.install.CreateRepo("widgets", sandbox.RepoOptions{
		Files: map[string]string{
			"README.md": "widgets\n", "pkg/a/a_test.go": "package a\n", ".github/workflows/sweep.yml": sweepWorkflow,
		},
	})
	w.sb.SetWebhookURL(receiver.URL)

	options := sandboxtest.ClientOptions(w.sb)
	options.Clock = w.clock.Now
	for _, f := range adjust {
		f(&options)
	}
	w.app = must(github.NewApp(options))
	w.repo = w.app.Repo(w.install.ID, "acme/widgets")
	return w
}

// heard returns the events since the last call.
func (w *world) heard() []github.Event {
	w.Helper()
	sandboxtest.Settle(w, w.sb)
	w.mu.Lock()
	defer w.mu.Unlock()
	events := w.events
	w.events = nil
	return events
}

func (w *world) statuses() []int {
	defer w.sb.ResetCalls()
	return each(w.sb.Calls(), func(c sandbox.Call) int { return c.Status })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

func each[T, U any](items []T, f func(T) U) []U {
	var out []U
	for _, item := range items {
		out = append(out, f(item))
	}
	return out
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func is(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func as[E error](t testing.TB, err error) E {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got error %v, want a %T", err, typed)
	}
	return typed
}

func readAll(stream io.ReadCloser, err error) string {
	defer must(stream, err).Close()
	return string(must(io.ReadAll(stream)))
}
