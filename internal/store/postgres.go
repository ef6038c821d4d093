package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	postgresReaders = 6
	postgresWriters = 10
	connectTimeout  = 5 * time.Second
	// connectionLifetime moves the pools off a server that a failover has left read-only.
	connectionLifetime = 5 * time.Minute
	// sessionTimeout bounds one query on the connection that holds the locks.
	sessionTimeout    = 10 * time.Second
	heartbeatInterval = 5 * time.Second
	// deadAfter is how long a process may be silent before it loses its jobs and locks.
	deadAfter = 30 * time.Second
	// advisoryKey is per schema, as two servers may share a database.
	advisoryKey = `hashtextextended(current_schema() || ' ' || $1, 0)`
)

var errLockLost = errors.New("the connection that held the lock was lost")

// postgresEngine holds all of a process's locks on one connection, so that
// Postgres frees them when the process dies.
type postgresEngine struct {
	store  *Store
	config *pgx.ConnConfig
	// listener gives River the connection on which it hears of new jobs.
	listener      *pgxpool.Pool
	stopHeartbeat func()

	mu      sync.Mutex
	session *pgx.Conn
	holders map[string]context.CancelCauseFunc
	// process is set once it has joined. Each session then holds a lock on that name: a shared
	// one, as Postgres may not have noticed the end of the last session.
	process string
}

func (s *Store) openPostgres(url string) error {
	poolConfig, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx quotes the URL, and cannot always find the password in a bad one.
		return errors.New("the postgres:// URL is not valid (percent-encode special characters in the password)")
	}
	config := poolConfig.ConnConfig
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	listener, err := pgxpool.NewWithConfig(context.Background(), poolConfig)
	if err != nil {
		return err
	}
	pool := func(size int) *sql.DB {
		db := stdlib.OpenDB(*config)
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		db.SetConnMaxLifetime(connectionLifetime)
		return db
	}
	s.read, s.writer = pool(postgresReaders), pool(postgresWriters)
	s.engine = &postgresEngine{
		store: s, config: config, listener: listener,
		stopHeartbeat: func() {}, holders: map[string]context.CancelCauseFunc{},
	}
	return nil
}

func (e *postgresEngine) river() riverdriver.Driver[*sql.Tx] {
	return riverdatabasesql.NewWithPgxListener(e.store.writer, e.listener)
}

func (*postgresEngine) riverTime(t time.Time) any { return t }

func (e *postgresEngine) migrate(ctx context.Context, done func() bool, apply func() error) error {
	if done() {
		return nil
	}
	conn, err := pgx.ConnectConfig(ctx, e.config)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(`+advisoryKey+`)`, "store migrations"); err != nil {
		return err
	}
	return apply()
}

func (*postgresEngine) present() error { return nil }

func processKey(process string) string { return "process " + process }

func (e *postgresEngine) join(ctx context.Context, process string) error {
	e.stopHeartbeat()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.process = process
	if _, err := e.ask(ctx, `SELECT true FROM pg_advisory_lock_shared(`+advisoryKey+`)`, processKey(process)); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	beating.Go(func() {
		for sleep(ctx, heartbeatInterval) == nil {
			e.heartbeat(ctx)
		}
	})
	e.stopHeartbeat = func() {
		cancel()
		beating.Wait()
	}
	return nil
}

// alive sees whether the process still has its lock. In doubt, it has.
func (e *postgresEngine) alive(process string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), sessionTimeout)
	defer cancel()
	const try = `SELECT pg_try_advisory_xact_lock(` + advisoryKey + `)`
	var free bool
	return e.store.read.QueryRowContext(ctx, try, processKey(process)).Scan(&free) != nil || !free
}

func (e *postgresEngine) tryLock(ctx context.Context, key string, lost context.CancelCauseFunc) (func(), error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	const try = `SELECT pg_try_advisory_lock(` + advisoryKey + `)`
	reused := e.session != nil
	won, err := e.ask(ctx, try, key)
	if err != nil && reused {
		// The session may have timed out while idle.
		won, err = e.ask(ctx, try, key)
	}
	if !won {
		return nil, err
	}
	e.holders[key] = lost
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if _, held := e.holders[key]; held {
			delete(e.holders, key)
			// A failure ends the session, which frees the lock as well.
			_, _ = e.ask(ctx, `SELECT pg_advisory_unlock(`+advisoryKey+`)`, key)
		}
	}, nil
}

// heartbeat keeps the session open, or opens another.
func (e *postgresEngine) heartbeat(ctx context.Context) {
	e.mu.Lock()
	defer e.mu.Unlock()
	connected := e.session != nil
	if _, err := e.ask(ctx, `SELECT true`); err != nil && connected {
		e.store.log.WarnContext(ctx, "lost the database connection that holds locks", "error", err)
	}
}

// ask runs a yes-or-no query on the session. One caller's cancellation must
// not close it, and after any failure no lock on it can be trusted.
func (e *postgresEngine) ask(ctx context.Context, query string, args ...any) (yes bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sessionTimeout)
	defer cancel()
	if e.session == nil {
		err = e.connectSession(ctx)
	}
	if err == nil {
		err = e.session.QueryRow(ctx, query, args...).Scan(&yes)
	}
	if err != nil {
		return false, errors.Join(err, e.dropSession(ctx))
	}
	return yes, nil
}

func (e *postgresEngine) connectSession(ctx context.Context) (err error) {
	if e.session, err = pgx.ConnectConfig(ctx, e.config); err != nil {
		return err
	}
	// This frees the locks of a host that vanishes without closing its sockets.
	_, err = e.session.Exec(ctx, fmt.Sprintf(`SET idle_session_timeout = %d`, deadAfter.Milliseconds()))
	if err == nil && e.process != "" {
		_, err = e.session.Exec(ctx, `SELECT pg_advisory_lock_shared(`+advisoryKey+`)`, processKey(e.process))
	}
	return err
}

func (e *postgresEngine) dropSession(ctx context.Context) error {
	for _, lost := range e.holders {
		lost(errLockLost)
	}
	clear(e.holders)
	if e.session == nil {
		return nil
	}
	session := e.session
	e.session = nil
	return session.Close(ctx)
}

func (*postgresEngine) placeholder(n int) string { return fmt.Sprint("$", n) }

func (e *postgresEngine) close() error {
	e.stopHeartbeat()
	e.listener.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.dropSession(context.Background())
}
