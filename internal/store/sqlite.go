package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // the driver "sqlite"
)

const (
	minSQLiteReaders = 4
	// The caches are in pages. Any commit empties a reader's, so that of the system does the work.
	writerCache = "cache_size(256)"
	readerCache = "cache_size(32)"
	// sqliteBusy is how long to wait while another process, such as `token
	// create`, writes.
	sqliteBusy = "busy_timeout(30000)"
	// fileLockWait lets a process that was just killed finish dying.
	fileLockWait = 3 * time.Second
	// migrationWait lets another process finish the same migrations.
	migrationWait = 30 * time.Second
	fileLockPoll  = 20 * time.Millisecond
)

// errInUse means that another server has the SQLite file.
var errInUse = errors.New("another flaketender server is using the database")

// sqliteEngine has one write connection: more only give busy errors.
type sqliteEngine struct {
	store *Store
	path  string
	file  os.FileInfo
	// owner is held by the one process that may migrate or work the queue.
	owner *flock.Flock
}

// sqlitePath returns the file that a DATABASE_URL names. Its errors do not
// quote the value, which may hold a password.
func sqlitePath(location string) (string, error) {
	for _, prefix := range []string{"sqlite://", "sqlite:", "file://", "file:"} {
		location = strings.TrimPrefix(location, prefix)
	}
	namesAServer := strings.Contains(location, "://") || strings.Contains(location, "password=")
	if location == "" || location == ":memory:" || namesAServer {
		return "", errors.New("the location is neither a SQLite file's path nor a postgres:// URL")
	}
	return filepath.Abs(location)
}

func (s *Store) openSQLite(location string) error {
	path, err := sqlitePath(location)
	if err != nil {
		return err
	}
	if err := createPrivate(path); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	// Two names for one file must share one lock.
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	flush := "synchronous(FULL)"
	if s.simulation != nil {
		// Nothing simulated needs to outlast a power cut.
		flush = "synchronous(OFF)"
	}
	if s.writer, err = connectSQLite(path, url.Values{
		"_txlock": {"immediate"},
		"_pragma": {sqliteBusy, writerCache, flush, "foreign_keys(ON)", "temp_store(MEMORY)", "journal_size_limit(67108864)"},
	}); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if s.read, err = connectSQLite(path, url.Values{"_pragma": {sqliteBusy, readerCache, "query_only(ON)"}}); err != nil {
		return errors.Join(err, s.writer.Close())
	}
	readers := max(minSQLiteReaders, runtime.GOMAXPROCS(0))
	s.read.SetMaxOpenConns(readers)
	s.read.SetMaxIdleConns(readers)
	s.engine = &sqliteEngine{store: s, path: path, file: file, owner: flock.New(path + ".lock")}
	return nil
}

// createPrivate makes an empty file that only its owner can read. SQLite gives
// its side files the same mode.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func connectSQLite(path string, options url.Values) (*sql.DB, error) {
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: rooted, RawQuery: options.Encode()}).String())
}

func (e *sqliteEngine) river() riverdriver.Driver[*sql.Tx] { return riversqlite.New(e.store.writer) }

// present is needed because SQLite goes on writing to a file that was deleted.
func (e *sqliteEngine) present() error {
	now, err := os.Stat(e.path)
	if err == nil && !os.SameFile(now, e.file) {
		return fmt.Errorf("%s was replaced while in use; restart the server", e.path)
	}
	return err
}

func (e *sqliteEngine) migrate(ctx context.Context, done func() bool, apply func() error) error {
	if owned, err := e.own(ctx, migrationWait, done); !owned {
		return err
	}
	err := e.useWAL(ctx)
	if err == nil {
		err = apply()
	}
	return errors.Join(err, e.owner.Unlock())
}

// useWAL lets reads run beside the writer. The file remembers it, but a backup
// does not.
func (e *sqliteEngine) useWAL(ctx context.Context) error {
	_, err := e.store.writer.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return err
}

// join also ends the term of a leader that was killed, which River would wait out.
func (e *sqliteEngine) join(ctx context.Context, _ string) error {
	if _, err := e.own(ctx, fileLockWait, func() bool { return false }); err != nil {
		return err
	}
	if err := e.useWAL(ctx); err != nil {
		return err
	}
	return e.store.exec(ctx, `DELETE FROM river_leader`)
}

// alive is false, as this process holds the file.
func (*sqliteEngine) alive(string) bool { return false }

// own takes the file lock, unless it becomes needless first.
func (e *sqliteEngine) own(ctx context.Context, wait time.Duration, needless func() bool) (bool, error) {
	for deadline := time.Now().Add(wait); !needless(); {
		if owned, err := e.owner.TryLock(); owned || err != nil {
			return owned, err
		}
		if time.Now().After(deadline) {
			return false, fmt.Errorf("%w %s; stop it, or use Postgres to run several", errInUse, e.path)
		}
		if err := sleep(ctx, fileLockPoll); err != nil {
			return false, err
		}
	}
	return false, nil
}

// inUse reports whether another process works the queue.
func (e *sqliteEngine) inUse() bool {
	probe := flock.New(e.owner.Path())
	defer probe.Close()
	free, err := probe.TryLock()
	return err == nil && !free
}

// tryLock has no other process to keep out.
func (*sqliteEngine) tryLock(context.Context, string, context.CancelCauseFunc) (func(), error) {
	return func() {}, nil
}

func (*sqliteEngine) riverTime(t time.Time) any {
	return t.UTC().Round(time.Millisecond).Format("2006-01-02 15:04:05.000")
}

// placeholder has no number, as SQLite searches a list for each one that has.
func (*sqliteEngine) placeholder(int) string { return "?" }

func (e *sqliteEngine) close() error { return e.owner.Close() }
