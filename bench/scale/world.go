package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// history is how long the runs go on after the reports. None is old enough to be rolled up.
	history = 80 * 24 * time.Hour
	// failEvery keeps each test too flaky to close, and not enough to quarantine.
	failEvery = 200
	// runsPerWrite bounds the memory that filling takes.
	runsPerWrite = 50_000
)

// world is the real server, in this process so that its clock can be moved, and one repository.
type world struct {
	size
	clock  *clock.Manual
	sb     *sandbox.Sandbox
	repo   *sandbox.Repo
	server *server.Server
	// db is only for making issues due, and seeing which are.
	db       *sql.DB
	postgres bool
}

func newWorld(ctx context.Context, database string, s size) (w *world, err error) {
	w = &world{size: s, clock: clock.NewManual(time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC))}
	if w.sb, err = rig.Sandbox(sandbox.Options{Clock: w.clock.Now}); err != nil {
		return nil, err
	}
	w.repo = w.sb.Install("acme").CreateRepo("shop", rig.Project(s.issues))
	c := w.sb.Credentials()
	w.server, err = server.Start(ctx, server.Options{
		Clock: w.clock.Now, Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
		Settings: config.Server{
			AppID: c.AppID, PrivateKey: c.PrivateKey, WebhookSecret: c.WebhookSecret, GitHubAPIURL: w.sb.APIURL(),
			DatabaseURL: database, Host: "127.0.0.1", NoWritePacing: true,
		},
	})
	if err != nil {
		w.sb.Close()
		return nil, err
	}
	if w.postgres = store.IsPostgres(database); w.postgres {
		w.db, err = sql.Open("pgx", database)
	} else {
		w.db, err = sql.Open("sqlite", database+"?_pragma=busy_timeout(30000)")
	}
	return w, errors.Join(err, w.server.Store.WaitIdle(ctx))
}

// close interrupts the reviews that the upload leaves behind.
func (w *world) close() {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	if err := errors.Join(w.db.Close(), w.server.Stop(now)); err != nil {
		log.Print(err)
	}
	w.sb.Close()
}

// fill has the bot answer every report, stores the runs, and lets the bot bring the comments up to date with them.
func (w *world) fill(ctx context.Context) error {
	log.Printf("opening %d issues", w.issues)
	for n := range w.issues {
		title, body := rig.Report(n)
		for _, webhook := range w.sb.Capture(func() { w.repo.OpenIssue(rig.Maintainer, title, body) }) {
			body := io.NewSectionReader(bytes.NewReader(webhook.Body), 0, int64(len(webhook.Body)))
			if err := w.server.Bot().Receive(ctx, webhook.GUID, webhook.Event, body); err != nil {
				return err
			}
		}
	}
	if err := w.server.Store.WaitIdle(ctx); err != nil {
		return err
	}
	log.Printf("storing %d runs", w.issues*w.runsEach)
	if err := w.storeRuns(ctx); err != nil {
		return err
	}
	log.Print("updating the comments")
	if w.postgres {
		// Autovacuum would have done this while the runs came in over months.
		if _, err := w.db.ExecContext(ctx, `VACUUM ANALYZE runs, tests, issues, watches`); err != nil {
			return err
		}
	}
	// A scan would only read every issue again, for the bot's own comment.
	if err := w.server.Store.ScheduleScan(ctx, w.repo.ID, w.clock.Now().Add(2*history)); err != nil {
		return err
	}
	_, _, err := w.passWithAllDue(ctx, history+time.Minute)
	return err
}

// storeRuns goes build by build on Postgres, which keeps rows in the order that
// they came. SQLite keeps them by test whatever that order, so there it takes the quick way.
func (w *world) storeRuns(ctx context.Context) error {
	passes, together := w.passes(), w.runsEach
	if w.postgres {
		together = 1
	}
	failures := make([]flake.Failure, w.issues)
	for n := range failures {
		failures[n] = flake.Describe("E       " + rig.Failure(n))
	}
	for build := 0; build < w.runsEach; build += together {
		var tests []store.TestRuns
		for test := range w.issues {
			runs := slices.Clone(passes[build : build+together])
			for n := range runs {
				if (build+n+test)%failEvery == 0 {
					runs[n].Outcome, runs[n].Failure = flake.Failed, &failures[test]
				}
			}
			tests = append(tests, store.TestRuns{Test: rig.Test(test), Runs: runs})
			if len(tests)*together < runsPerWrite && test < w.issues-1 {
				continue
			}
			report := store.Batch{Digest: fmt.Sprint(build, "-", test), Tests: tests}
			if _, err := w.server.Store.AddBatch(ctx, w.repo.ID, report); err != nil {
				return err
			}
			tests = nil
		}
	}
	return nil
}

// passes gives a run in each build, and each build a commit of its own.
func (w *world) passes() []policy.Run {
	runs := make([]policy.Run, w.runsEach)
	for n := range runs {
		build := fmt.Sprint(int64(n) + 10_000_000_000)
		runs[n] = policy.Run{
			At: w.clock.Now().Add(history / time.Duration(w.runsEach) * time.Duration(n+1)), Outcome: flake.Passed, Count: 1,
			Commit: commit(build), Platform: "linux", Scope: flake.Suite, Source: flake.FromActions, Seconds: 0.012,
			Build: "run-" + build, URL: "https://github.com/acme/shop/actions/runs/" + build, OnDefault: true,
		}
	}
	return runs
}

func commit(of string) string {
	sum := sha256.Sum256([]byte(of))
	return fmt.Sprintf("%x", sum[:20])
}
