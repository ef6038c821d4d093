package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"testing/fstest"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed migrations/*.sql
var migrations embed.FS

// errNewer means that a later release has changed the tables.
var errNewer = errors.New("the database was written by a newer release of flaketender")

// schema counts the migrations applied: ours, and River's.
type schema struct{ own, river int64 }

func (s *Store) migrate(ctx context.Context) error {
	dialect := goose.DialectSQLite3
	if _, ok := s.engine.(*postgresEngine); ok {
		dialect = goose.DialectPostgres
	}
	files, err := migrationsFor(dialect)
	if err != nil {
		return err
	}
	own, err := goose.NewProvider(dialect, s.writer, files,
		goose.WithDisableGlobalRegistry(true), goose.WithGoMigrations(s.jobsMigration()))
	if err != nil {
		return err
	}
	queue, err := rivermigrate.New(s.engine.river(), &rivermigrate.Config{Logger: s.riverLog()})
	if err != nil {
		return err
	}
	sources, versions := own.ListSources(), queue.AllVersions()
	want := schema{sources[len(sources)-1].Version, int64(versions[len(versions)-1].Version)}

	var have schema
	newer := func() bool { return have.own > want.own || have.river > want.river }
	done := func() bool {
		have = s.schema(ctx)
		return have == want || newer()
	}
	err = s.engine.migrate(ctx, done, func() error {
		if done() {
			return nil
		}
		if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return err
		}
		_, err := own.Up(ctx)
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("update the database's tables: %w", err)
	case newer():
		return fmt.Errorf("%w (schema %d.%d, and this one knows %d.%d); upgrade flaketender, or restore a backup",
			errNewer, have.own, have.river, want.own, want.river)
	}
	return nil
}

// migrationsFor returns the migrations as a database is to read them. What only
// SQLite takes stands in them as a comment: /* SQLite: WITHOUT ROWID */.
func migrationsFor(dialect goose.Dialect) (fs.FS, error) {
	names, err := fs.Glob(migrations, "migrations/*")
	files := fstest.MapFS{}
	for _, name := range names {
		text, err := migrations.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if dialect == goose.DialectSQLite3 {
			text = regexp.MustCompile(`/\* SQLite: (.*?) \*/`).ReplaceAll(text, []byte("$1"))
		}
		files[path.Base(name)] = &fstest.MapFile{Data: text}
	}
	return files, err
}

// schema gives zero for a table that it cannot read. A new database has
// neither, and any other cause shows when the migrations run.
func (s *Store) schema(ctx context.Context) (have schema) {
	_ = s.writer.QueryRowContext(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&have.own)
	_ = s.writer.QueryRowContext(ctx, `SELECT max(version) FROM river_migration`).Scan(&have.river)
	return have
}
