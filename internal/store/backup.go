package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
)

// Exists fails for a SQLite file that is not there. Commands other than serve
// call it first, as Open would make an empty database out of a mistyped path.
func Exists(location string) error {
	if IsPostgres(location) {
		return nil
	}
	path, err := sqlitePath(location)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return fmt.Errorf("no database: %w; set DATABASE_URL as it is set for `flaketender serve`", err)
	}
	return nil
}

// Backup writes a consistent copy of a SQLite database, which may be in use,
// to a new file. It never migrates, so any release can back up any other's.
func Backup(ctx context.Context, location, target string) error {
	if IsPostgres(location) {
		return errors.New("only SQLite is backed up here; use pg_dump for Postgres")
	}
	if err := Exists(location); err != nil {
		return err
	}
	source, err := sqlitePath(location)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(target); err == nil {
		return fmt.Errorf("%s exists; name a new file", target)
	}
	// A backup that was cut short must not look like a whole one.
	draft, err := os.CreateTemp(filepath.Dir(target), filepath.Base(target)+".*.partial")
	if err != nil {
		return fmt.Errorf("back up: %w", err)
	}
	defer os.Remove(draft.Name())

	db, err := connectSQLite(source, url.Values{"_pragma": {sqliteBusy}})
	if err != nil {
		return errors.Join(err, draft.Close())
	}
	_, err = db.ExecContext(ctx, `VACUUM INTO $1`, draft.Name())
	if err := errors.Join(err, db.Close(), draft.Sync(), draft.Close()); err != nil {
		return fmt.Errorf("back up %s: %w", source, err)
	}
	return os.Rename(draft.Name(), target)
}
