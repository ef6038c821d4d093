// Package store keeps everything that must outlive the process, in SQLite or
// Postgres, and runs the job queue. One text of SQL serves both databases.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"github.com/flaketender/flaketender/internal/clock"
)

const defaultWorkers = 16

// Options tune a Store. The zero value is ready to use.
type Options struct {
	// Clock dates rows, and says when snoozes, retries and schedules are due.
	Clock clock.Clock
	Log   *slog.Logger
	// Workers is how many ordinary jobs run at once; as many urgent ones run
	// beside them.
	Workers int
}

// engine is all that differs between the two databases.
type engine interface {
	river() riverdriver.Driver[*sql.Tx]
	// transact commits fn's writes, and then nothing of them can be lost.
	transact(ctx context.Context, fn func(*sql.Tx) error) error
	// present fails if what is written would not be found again.
	present() error
	// migrate calls apply while no other process can, unless done says that
	// there is no need.
	migrate(ctx context.Context, done func() bool, apply func() error) error
	// join makes this process one of those that work the queue.
	join(ctx context.Context) error
	// tryLock takes key against other processes. release is nil if one holds it.
	tryLock(ctx context.Context, key string, lost context.CancelCauseFunc) (release func(), err error)
	// heartbeat shows the database that this process still holds its locks.
	heartbeat(ctx context.Context)
	// ago is SQL for a time on the database's own clock, as River stores it.
	ago(d time.Duration) string
	// placeholder stands for the nth argument, in a statement that takes each once and in order.
	placeholder(n int) string
	close() error
}

// Store is the database and its job queue. It is safe for concurrent use.
type Store struct {
	// read is a small pool: close one query's rows before starting another.
	read   *sql.DB
	writer *sql.DB
	engine engine

	now     clock.Clock
	log     *slog.Logger
	workers int

	inserter *river.Client[*sql.Tx]
	doorbell *doorbell
	outboxes sync.Map // *sql.Tx -> *outbox
	locks    keyedLocks
	rush     rush

	mu     sync.Mutex
	runner *runner
}

// IsPostgres tells a Postgres URL from the path of a SQLite file.
func IsPostgres(url string) bool {
	url = strings.ToLower(url)
	return strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://")
}

// Open connects to a SQLite file or a postgres:// URL, and brings its tables
// up to date.
func Open(ctx context.Context, url string, o Options) (*Store, error) {
	s := &Store{now: o.Clock, log: o.Log, workers: o.Workers, doorbell: newDoorbell()}
	if s.now == nil {
		s.now = time.Now
	}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	if s.workers <= 0 {
		s.workers = defaultWorkers
	}
	connect := s.openSQLite
	if IsPostgres(url) {
		connect = s.openPostgres
	}
	if err := connect(url); err != nil {
		return nil, cannotOpen(err)
	}
	if err := s.prepare(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func cannotOpen(err error) error { return fmt.Errorf("open the database: %w; check DATABASE_URL", err) }

func (s *Store) prepare(ctx context.Context) (err error) {
	if err := s.writer.PingContext(ctx); err != nil {
		return cannotOpen(err)
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	s.inserter, err = river.NewClient(s.riverDriver(), &river.Config{Logger: s.riverLog()})
	return err
}

// Close interrupts any jobs that Stop has not drained, and disconnects.
func (s *Store) Close() error {
	expired, cancel := context.WithCancel(context.Background())
	cancel()
	return errors.Join(s.Stop(expired), s.engine.close(), s.read.Close(), s.writer.Close())
}

// write commits fn's writes durably, or none of them. fn must use only tx, and
// must not call write. On Postgres, other writes run beside it.
func (s *Store) write(ctx context.Context, fn func(tx *sql.Tx) error) error {
	return s.engine.transact(ctx, fn)
}

// writeRows is write for so many rows. Very many get a commit of their own: in
// a shared one, SQLite keeps each page that they touch in a list in memory, and
// walks that list after every statement.
func (s *Store) writeRows(ctx context.Context, rows int, fn func(tx *sql.Tx) error) error {
	const many = 200
	if rows < many {
		return s.write(ctx, fn)
	}
	return s.commit(ctx, fn)
}

// exec is write for one statement.
func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, query, args...)
		return err
	})
}
