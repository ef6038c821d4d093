package store

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/testenv/database"
)

// set changes a setting of the connection that writes, and returns what changes it back.
func (r *rig) set(statement, undo string) func() {
	r.writer.SetMaxOpenConns(1)
	exec := func(statement string) {
		_, err := r.writer.ExecContext(r.t.Context(), statement)
		r.ok(err)
	}
	exec(statement)
	return func() { exec(undo) }
}

func TestDatabaseThatTakesNoWriteSaysSoAndRecovers(t *testing.T) {
	lock := func(r *rig) func() { return database.Lock(r.t, r.url) }
	for name, c := range map[string]struct {
		database func(testing.TB) string
		spoil    func(*rig) (mend func())
		stalls   bool
	}{
		"SQLite locked":   {database.SQLite, lock, true},
		"Postgres locked": {database.Postgres, lock, true},
		"SQLite full": {database: database.SQLite, spoil: func(r *rig) func() {
			return r.set(`VACUUM; PRAGMA max_page_count = 1`, `PRAGMA max_page_count = 1000000`)
		}},
		"SQLite read-only": {database: database.SQLite, spoil: func(r *rig) func() {
			return r.set(`PRAGMA query_only = ON`, `PRAGMA query_only = OFF`)
		}},
		"Postgres read-only": {database: database.Postgres, spoil: func(r *rig) func() {
			return r.set(`SET default_transaction_read_only = on`, `RESET default_transaction_read_only`)
		}},
		"SQLite gone": {database: database.SQLite, spoil: func(r *rig) func() {
			r.ok(os.Rename(r.url, r.url+".moved"))
			return func() { r.ok(os.Rename(r.url+".moved", r.url)) }
		}},
		"SQLite replaced": {database: database.SQLite, spoil: func(r *rig) func() {
			r.ok(errors.Join(os.Rename(r.url, r.url+".moved"), os.WriteFile(r.url, nil, 0o600)))
			return func() { r.ok(os.Rename(r.url+".moved", r.url)) }
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigAt(t, c.database(t), newClock())
			save := func(ctx context.Context) error {
				_, err := r.SaveDelivery(ctx, Delivery{GUID: "g", Payload: make([]byte, 16<<10)}, Job{Kind: "event"})
				return err
			}
			r.ok(r.Writable(t.Context()))
			mend := c.spoil(r)
			for _, write := range []func(context.Context) error{save, r.Writable} {
				ctx, cancel := context.WithCancel(t.Context())
				if c.stalls {
					time.AfterFunc(50*time.Millisecond, cancel)
				}
				// A write that waits for a lock ends with its caller, and not with the database's own patience.
				if err := write(ctx); err == nil || errors.Is(err, context.Canceled) != c.stalls {
					t.Errorf("the write gave %v", err)
				}
				cancel()
			}
			mend()
			r.ok(r.Writable(t.Context()))
			r.ok(save(t.Context()))
			r.wantDepth(Depth{Ready: 1})
			if n := r.count("deliveries"); n != 1 {
				t.Errorf("%d deliveries are stored, want 1", n)
			}
		})
	}
}
