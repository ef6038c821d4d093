package store

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/testenv/database"
)

func TestBackupOfALiveDatabaseIsOneMoment(t *testing.T) {
	r := rigAt(t, database.SQLite(t), newClock())
	save := func(n int) error {
		_, err := r.SaveDelivery(t.Context(), Delivery{GUID: fmt.Sprint(n), Payload: []byte("{}")}, Job{Kind: "event"})
		return err
	}
	r.ok(save(0))
	writing, stop := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() {
		for n := 1; writing.Err() == nil; n++ {
			if err := save(n); err != nil {
				t.Error(err)
			}
		}
	})
	target := filepath.Join(t.TempDir(), "it's a backup.db")
	err := Backup(t.Context(), r.url, target)
	stop()
	wg.Wait()
	r.ok(err)

	restored := rigAt(t, target, r.clock)
	deliveries, jobs := restored.count("deliveries"), restored.count("river_job")
	if deliveries == 0 || deliveries != jobs {
		t.Errorf("%d deliveries and %d jobs", deliveries, jobs)
	}
	restored.start(succeed)
	var mode string
	r.ok(restored.writer.QueryRowContext(t.Context(), `PRAGMA journal_mode`).Scan(&mode))
	if mode != "wal" {
		t.Errorf("a restored server's journal mode is %s, in which readers block the writer", mode)
	}
	if err := Backup(t.Context(), r.url, target); err == nil {
		t.Error("a backup overwrote a file")
	}
	if err := Backup(t.Context(), r.url+"x", target+"x"); err == nil {
		t.Error("backed up a database that is not there")
	}
}

func TestCopyToPostgresKeepsRowsAndJobs(t *testing.T) {
	ctx := t.Context()
	to := rigAt(t, database.Postgres(t), newClock())
	from := rigAt(t, database.SQLite(t), to.clock)
	for _, r := range []*rig{from, to} {
		r.ok(r.exec(ctx, `CREATE TABLE kinds
			(n BIGINT, yes BOOLEAN, x DOUBLE PRECISION, words TEXT, bytes BYTEA, absent TEXT)`))
	}
	from.ok(from.exec(ctx, `INSERT INTO kinds VALUES ($1, $2, $3, $4, $5, NULL)`,
		int64(1)<<62+1, true, 2, []byte("é\x00"), []byte{0, 255}))
	snoozed, ready := Job{Kind: "snoozed"}, Job{Kind: "event", Delivery: "g"}
	from.start(func(context.Context, Job) error { return Snooze(time.Hour) })
	from.ok(from.Enqueue(ctx, snoozed))
	from.wantRuns(0, snoozed)
	from.ok(from.Stop(ctx))
	_, err := from.SaveDelivery(ctx, Delivery{GUID: "g", Payload: []byte("{}")}, ready)
	from.ok(err)

	copied, err := from.another().CopyTo(ctx, to.Store)
	to.ok(err)
	if copied.Jobs != 2 || copied.Rows["deliveries"] != 1 || !copied.Live {
		t.Errorf("copied = %+v", copied)
	}
	rows, err := selectAll(ctx, to.read, func(row *[6]any) []any {
		return []any{&row[0], &row[1], &row[2], &row[3], &row[4], &row[5]}
	}, `SELECT * FROM kinds`)
	if got, want := fmt.Sprint(rows, err), "[[4611686018427387905 true 2 é [0 255] <nil>]] <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := from.CopyTo(ctx, to.Store); err == nil || !strings.Contains(err.Error(), "empty database") {
		t.Errorf("a second copy: %v", err)
	}
	to.start(succeed)
	to.wantRuns(0, ready)
	to.wantRuns(time.Hour, snoozed)
}
