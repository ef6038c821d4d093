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
	// Clock is a simulated clock, or nil for the real one. On a simulated one,
	// schedules and waiting jobs come due only in WaitIdle.
	Clock clock.Clock
	Log   *slog.Logger
	// Workers is how many ordinary jobs run at once; as many urgent ones run
	// beside them.
	Workers int
}

// engine is all that differs between the two databases.
type engine interface {
	river() riverdriver.Driver[*sql.Tx]
	// riverTime gives a time as River's table holds it.
	riverTime(time.Time) any
	// present fails if what is written would not be found again.
	present() error
	// migrate calls apply while no other process can, unless done says that
	// there is no need.
	migrate(ctx context.Context, done func() bool, apply func() error) error
	// join makes this process one of those that work the queue, under a name of its own.
	join(ctx context.Context, process string) error
	// alive reports whether another process that joined may still be at work.
	alive(process string) bool
	// tryLock takes key against other processes. release is nil if one holds it.
	tryLock(ctx context.Context, key string, lost context.CancelCauseFunc) (release func(), err error)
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

	// jobs inserts and lists. It is not the client that works the queue, which most commands never start.
	jobs       *river.Client[*sql.Tx]
	simulation *simulation // nil on the wall clock
	arrivals   arrivals
	locks      keyedLocks

	mu      sync.Mutex
	working *river.Client[*sql.Tx]
}

// IsPostgres tells a Postgres URL from the path of a SQLite file.
func IsPostgres(url string) bool {
	url = strings.ToLower(url)
	return strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://")
}

// Open connects to a SQLite file or a postgres:// URL, and brings its tables
// up to date.
func Open(ctx context.Context, url string, o Options) (*Store, error) {
	s := &Store{now: o.Clock, log: o.Log, workers: o.Workers, arrivals: newArrivals()}
	if s.now == nil {
		s.now = time.Now
	} else {
		// River may round a finer time up, and a clock that stands still would never reach it.
		s.now = func() time.Time { return o.Clock().Truncate(time.Millisecond) }
		s.simulation = newSimulation(s)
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
	s.jobs, err = river.NewClient(s.engine.river(), s.riverConfig())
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
	if err := s.engine.present(); err != nil {
		return err
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// exec is write for one statement.
func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, query, args...)
		return err
	})
}
