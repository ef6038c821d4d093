package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/upload"
)

const (
	pollInterval = 50 * time.Millisecond
	// giveUpBytes stops a server that is far over the limit, before it harms the machine.
	giveUpBytes = 5 * limitBytes
)

type figures struct {
	bytes, cases, peak int
	cpu                time.Duration
}

// measure gives a shape a server of its own, and counts the reviews that the uploads cause too.
func (s shape) measure(ctx context.Context, dir string, o options) (f figures, err error) {
	body, err := os.CreateTemp(dir, "upload-")
	if err != nil {
		return f, err
	}
	defer os.Remove(body.Name())
	defer body.Close()
	f.bytes = o.megabytes << 20
	if s.uploads > 1 {
		f.bytes = f.bytes * 10 / 256
	}
	if f.cases, err = s.write(body, f.bytes); err != nil {
		return f, err
	}
	err = f.watch(ctx, dir, o, func(ctx context.Context, w *world) error { return w.send(ctx, body, s.uploads, f.cases) })
	return f, err
}

// watch starts a server, and notes what it has used once it has worked off a load.
func (f *figures) watch(ctx context.Context, dir string, o options, load func(context.Context, *world) error) error {
	w := &world{}
	defer w.close()
	if err := w.start(ctx, dir, o); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		stop(rig.Await(ctx, pollInterval, func() (bool, error) {
			peak, err := w.server.PeakBytes()
			if peak > giveUpBytes {
				err = fmt.Errorf("the server was stopped at %d MB", peak/1e6)
			}
			return false, err
		}))
	}()
	err := load(ctx, w)
	if err == nil {
		err = w.idle(ctx)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	peak, peakErr := w.server.PeakBytes()
	w.server.Kill()
	f.peak, f.cpu = peak, w.server.CPU()
	return errors.Join(err, peakErr)
}

// world is a server that tracks some flaky tests of one repository.
type world struct {
	sb       *sandbox.Sandbox
	server   *rig.Process
	repo     *sandbox.Repo
	db       *store.Store
	client   *upload.Client
	cleanups []func()
}

func (w *world) close() {
	for n := range w.cleanups {
		w.cleanups[len(w.cleanups)-1-n]()
	}
}

func (w *world) start(ctx context.Context, dir string, o options) error {
	database, drop, err := rig.Database(ctx, dir, o.postgres)
	if err != nil {
		return err
	}
	w.cleanups = append(w.cleanups, drop)
	sb, err := rig.Sandbox(sandbox.Options{})
	if err != nil {
		return err
	}
	w.sb, w.cleanups = sb, append(w.cleanups, sb.Close)
	if w.server, err = rig.Start(ctx, dir, append(rig.Env(sb), "DATABASE_URL="+database), o.program, "serve"); err != nil {
		return err
	}
	w.cleanups = append(w.cleanups, w.server.Kill)
	if w.db, err = store.Open(ctx, database, store.Options{}); err != nil {
		return err
	}
	w.cleanups = append(w.cleanups, func() { _ = w.db.Close() })
	sb.SetWebhookURL(w.server.URL + rig.WebhookPath)
	w.repo = sb.Install("acme").CreateRepo("shop", rig.Project(tracked))
	for n := range tracked {
		title, body := rig.Report(n)
		w.repo.OpenIssue(rig.Maintainer, title, body)
	}
	if err := errors.Join(sb.Settle(ctx), w.idle(ctx)); err != nil {
		return err
	}
	if watches, err := w.db.Watches(ctx, w.repo.ID, issue.WatchTest); len(watches) != tracked {
		return errors.Join(fmt.Errorf("%d tests are tracked, not %d", len(watches), tracked), err)
	}
	_, token, err := w.db.CreateToken(ctx, w.repo.ID, "bench")
	if err != nil {
		return err
	}
	w.client, err = upload.NewClient(w.server.URL, token)
	return err
}

func (w *world) idle(ctx context.Context) error {
	return rig.Await(ctx, pollInterval, func() (bool, error) {
		depth, err := w.db.QueueDepth(ctx)
		return depth.Ready+depth.Running == 0, err
	})
}

// send uploads body from so many builds at once. Each is on a platform of its own, so none is a repeat.
func (w *world) send(ctx context.Context, body *os.File, builds, cases int) error {
	size, err := body.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for n := range builds {
		build := upload.Build{
			Commit: w.repo.Head(""), Branch: "main", URL: fmt.Sprint("https://ci.example.org/", n),
			Platform: flake.NewPlatform("linux", fmt.Sprint("m", n)),
		}
		group.Go(func() error {
			receipt, err := w.client.Send(ctx, build, io.NewSectionReader(body, 0, size))
			// A failure and the pass after it may be read as one case that was retried.
			if read := receipt.Cases + receipt.Flaky; err == nil && (read != cases || receipt.Duplicate) {
				err = fmt.Errorf("of %d cases, the receipt says %+v", cases, receipt)
			}
			return err
		})
	}
	return group.Wait()
}
