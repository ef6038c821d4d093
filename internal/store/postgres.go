package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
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
	sessionTimeout = 10 * time.Second
	// advisoryKey is per schema, as two servers may share a database.
	advisoryKey = `hashtextextended(current_schema() || ' ' || $1, 0)`
)

var errLockLost = errors.New("the connection that held the lock was lost")

// postgresEngine holds all of a process's locks on one connection, so that
// Postgres frees them when the process dies.
type postgresEngine struct {
	store  *Store
	config *pgx.ConnConfig

	mu      sync.Mutex
	session *pgx.Conn
	holders map[string]context.CancelCauseFunc
}

func (s *Store) openPostgres(url string) error {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// pgx quotes the URL, and cannot always find the password in a bad one.
		return errors.New("the postgres:// URL is not valid (percent-encode special characters in the password)")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	pool := func(size int) *sql.DB {
		db := stdlib.OpenDB(*config)
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		db.SetConnMaxLifetime(connectionLifetime)
		return db
	}
	s.read, s.writer = pool(postgresReaders), pool(postgresWriters)
	s.engine = &postgresEngine{store: s, config: config, holders: map[string]context.CancelCauseFunc{}}
	return nil
}

func (e *postgresEngine) river() riverdriver.Driver[*sql.Tx] {
	return riverdatabasesql.New(e.store.writer)
}

// transact does not batch. Postgres groups commits itself, and replicas that
// each held many callers' row locks would deadlock.
func (e *postgresEngine) transact(ctx context.Context, fn func(*sql.Tx) error) error {
	return e.store.commit(ctx, func(tx *sql.Tx) error {
		return recovering(func() error { return fn(tx) })
	})
}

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

func (*postgresEngine) join(context.Context) error { return nil }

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

func (e *postgresEngine) heartbeat(ctx context.Context) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.session == nil {
		return
	}
	if _, err := e.ask(ctx, `SELECT true`); err != nil {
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

func (*postgresEngine) ago(d time.Duration) string {
	return fmt.Sprintf(`now() - interval '%d milliseconds'`, d.Milliseconds())
}

func (*postgresEngine) placeholder(n int) string { return fmt.Sprint("$", n) }

func (e *postgresEngine) close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.dropSession(context.Background())
}
