package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// Copied is what CopyTo moved.
type Copied struct {
	// Rows counts by table.
	Rows map[string]int64 `json:"rows"`
	// Jobs were ready or running.
	Jobs int `json:"jobs"`
	// Live means that a server has the source, and its later writes are not in the copy.
	Live bool `json:"live"`
}

// CopyTo copies one moment of a SQLite store, with its unfinished jobs, into
// an empty Postgres one. It copies all or nothing.
func (s *Store) CopyTo(ctx context.Context, target *Store) (Copied, error) {
	from, fromSQLite := s.engine.(*sqliteEngine)
	to, toPostgres := target.engine.(*postgresEngine)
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
	conn, err := pgx.ConnectConfig(ctx, to.config)
	if err != nil {
		return Copied{}, err
	}
	defer conn.Close(ctx)
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		// A server that only started and stopped leaves these.
		if _, err := tx.Exec(ctx, `DELETE FROM schedules`); err != nil {
			return err
		}
		for _, table := range tables {
			if copied.Rows[table], err = copyTable(ctx, snapshot, tx, table); err != nil {
				return fmt.Errorf("copy table %s: %w", table, err)
			}
		}
		copied.Jobs, err = copyJobs(ctx, snapshot, tx)
		return err
	})
	return copied, err
}

func copyTable(ctx context.Context, from *sql.Tx, to pgx.Tx, table string) (int64, error) {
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

func emptyTableFields(ctx context.Context, tx pgx.Tx, table pgx.Identifier) ([]pgconn.FieldDescription, error) {
	rows, err := tx.Query(ctx, `SELECT * FROM `+table.Sanitize()+` LIMIT 1`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	fields := append([]pgconn.FieldDescription(nil), rows.FieldDescriptions()...)
	if rows.Next() {
		return nil, errors.New("the target already holds rows; copy into an empty database")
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

// copyJobs makes River's jobs, whose table differs between the databases, into
// waiting ones that are already due.
func copyJobs(ctx context.Context, from *sql.Tx, to pgx.Tx) (int, error) {
	texts, err := selectAll(ctx, from, itself[[]byte], `SELECT json(args) FROM river_job ORDER BY id`)
	if err != nil {
		return 0, err
	}
	var batch pgx.Batch
	for order, text := range texts {
		var t task
		if err := json.Unmarshal(text, &t); err != nil {
			return 0, err
		}
		batch.Queue(insertWaiting, t.Job.id(), jobColumn{&t.Job}, t.Failures, order)
	}
	return len(texts), to.SendBatch(ctx, &batch).Close()
}
