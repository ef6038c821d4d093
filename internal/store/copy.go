package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/rivertype"
)

var errNotEmpty = errors.New("the target already holds rows; copy into an empty database")

// Copied is what CopyTo moved.
type Copied struct {
	// Rows counts by table.
	Rows map[string]int64 `json:"rows"`
	// Jobs are unfinished or set aside.
	Jobs int `json:"jobs"`
	// Live means that a server has the source, and its later writes are not in the copy.
	Live bool `json:"live"`
}

// CopyTo copies one moment of a SQLite store, with its unfinished jobs, into
// an empty Postgres one. It copies all or nothing.
func (s *Store) CopyTo(ctx context.Context, target *Store) (Copied, error) {
	from, fromSQLite := s.engine.(*sqliteEngine)
	_, toPostgres := target.engine.(*postgresEngine)
	if !fromSQLite || !toPostgres {
		return Copied{}, errors.New("a copy goes from a SQLite file to a postgres:// URL")
	}
	copied := Copied{Rows: map[string]int64{}, Live: from.inUse()}
	snapshot, err := s.read.BeginTx(ctx, nil)
	if err != nil {
		return Copied{}, err
	}
	defer snapshot.Rollback()
	// In the order of creation, a table follows those that it refers to.
	tables, err := selectAll(ctx, snapshot, itself[string], `SELECT name FROM sqlite_schema WHERE type = 'table'
		AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'river_*' AND name NOT GLOB 'goose_*' ORDER BY rowid`)
	if err != nil {
		return Copied{}, err
	}
	conn, err := target.writer.Conn(ctx)
	if err != nil {
		return Copied{}, err
	}
	defer conn.Close()
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return Copied{}, err
	}
	defer tx.Rollback()
	for _, table := range tables {
		// COPY needs pgx's own connection, which is in the same transaction.
		err := conn.Raw(func(raw any) (err error) {
			wrapped, _ := raw.(*stdlib.Conn)
			copied.Rows[table], err = copyTable(ctx, snapshot, wrapped.Conn(), table)
			return err
		})
		if err != nil {
			return Copied{}, fmt.Errorf("copy table %s: %w", table, err)
		}
	}
	if copied.Jobs, err = s.copyJobs(ctx, snapshot, target, tx); err != nil {
		return Copied{}, fmt.Errorf("copy the jobs: %w", err)
	}
	return copied, tx.Commit()
}

func copyTable(ctx context.Context, from *sql.Tx, to *pgx.Conn, table string) (int64, error) {
	name := pgx.Identifier{table}
	fields, err := emptyTableFields(ctx, to, name)
	if err != nil {
		return 0, err
	}
	columns, quoted := make([]string, len(fields)), make([]string, len(fields))
	values, pointers := make([]any, len(fields)), make([]any, len(fields))
	for i, field := range fields {
		columns[i], quoted[i], pointers[i] = field.Name, pgx.Identifier{field.Name}.Sanitize(), &values[i]
	}
	//nolint:sqlclosecheck // The linter misses the deferred Close once a closure holds rows.
	rows, err := from.QueryContext(ctx, `SELECT `+strings.Join(quoted, ", ")+` FROM `+name.Sanitize())
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	return to.CopyFrom(ctx, name, columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		err := rows.Scan(pointers...)
		for i, field := range fields {
			values[i] = strictValue(values[i], field.DataTypeOID)
		}
		return values, err
	}))
}

func emptyTableFields(ctx context.Context, conn *pgx.Conn, table pgx.Identifier) ([]pgconn.FieldDescription, error) {
	rows, err := conn.Query(ctx, `SELECT * FROM `+table.Sanitize()+` LIMIT 1`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	fields := append([]pgconn.FieldDescription(nil), rows.FieldDescriptions()...)
	if rows.Next() {
		return nil, errNotEmpty
	}
	return fields, rows.Err()
}

// strictValue gives one of SQLite's loosely typed values its column's type.
func strictValue(value any, oid uint32) any {
	switch v := value.(type) {
	case int64:
		if oid == pgtype.BoolOID {
			return v != 0
		}
	case string:
		if oid == pgtype.ByteaOID {
			return []byte(v)
		}
		return storable(v)
	case []byte:
		if oid == pgtype.TextOID {
			return storable(string(v))
		}
	}
	return value
}

// copyJobs goes through River, whose table differs between the databases.
func (s *Store) copyJobs(ctx context.Context, from *sql.Tx, target *Store, to *sql.Tx) (copied int, err error) {
	unfinished := slices.DeleteFunc(rivertype.JobStates(), func(state rivertype.JobState) bool {
		return state == rivertype.JobStateCompleted
	})
	if err := target.eachJob(ctx, to, unfinished, func(Job, *rivertype.JobRow) error { return errNotEmpty }); err != nil {
		return 0, err
	}
	err = s.eachJob(ctx, from, unfinished, func(job Job, row *rivertype.JobRow) error {
		if row.State == rivertype.JobStateRunning {
			row.State = rivertype.JobStateAvailable
		}
		copied++
		return target.restoreJob(ctx, to, job, row)
	})
	return copied, err
}
