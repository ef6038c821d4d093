package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// rowsPerInsert keeps round trips few on Postgres and statements short on SQLite.
const rowsPerInsert = 25

// stamp is a time as the tables hold it: milliseconds, with 0 for never.
func stamp(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func unstamp(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// hashID derives an id from what it names, so that it is the same in every database.
func hashID(parts ...string) int64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// asJSON is a column that holds its value as JSON.
type asJSON struct{ value any }

func (j asJSON) Scan(src any) error {
	switch text := src.(type) {
	case string:
		return json.Unmarshal([]byte(text), j.value)
	case []byte:
		return json.Unmarshal(text, j.value)
	default:
		return fmt.Errorf("a JSON column holds %T", src)
	}
}

func toJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

// asTime is a column that holds a stamp.
type asTime struct{ time *time.Time }

func (t asTime) Scan(src any) error {
	ms, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time column holds %T", src)
	}
	*t.time = unstamp(ms)
	return nil
}

// asInt is a number that is scanned without going through text, as database/sql would.
type asInt struct{ value *int64 }

func (n asInt) Scan(src any) error {
	value, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a number column holds %T", src)
	}
	*n.value = value
	return nil
}

// selectAll is collect for rows that scan straight into the fields that into names.
func selectAll[T any](ctx context.Context, db querier, into func(*T) []any, query string, args ...any) ([]T, error) {
	return collect(ctx, db, func(rows *sql.Rows, item *T) error { return rows.Scan(into(item)...) }, query, args...)
}

func selectOne[T any](ctx context.Context, db querier, into func(*T) []any, query string, args ...any) (item T, found bool, err error) {
	all, err := selectAll(ctx, db, into, query, args...)
	if err != nil || len(all) == 0 {
		return item, false, err
	}
	return all[0], true, nil
}

func itself[T any](value *T) []any { return []any{value} }

func fromJSON[T any](value *T) []any { return []any{asJSON{value}} }

// change is exec that says whether the statement touched any row.
func (s *Store) change(ctx context.Context, query string, args ...any) (touched bool, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		touched, err = changed(tx.ExecContext(ctx, query, args...))
		return err
	})
	return touched, err
}

// insertAll inserts many rows into a table, given as "name (columns)".
func (s *Store) insertAll(ctx context.Context, tx *sql.Tx, table, onConflict string, rows [][]any) error {
	var query string
	for chunk := range slices.Chunk(rows, rowsPerInsert) {
		if query == "" || len(chunk) < rowsPerInsert {
			query = "INSERT INTO " + table + " VALUES " + s.tuples(len(chunk), len(chunk[0])) + " ON CONFLICT " + onConflict
		}
		if _, err := tx.ExecContext(ctx, query, slices.Concat(chunk...)...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) tuples(rows, columns int) string {
	tuples, marks := make([]string, rows), make([]string, columns)
	for row := range tuples {
		for column := range marks {
			marks[column] = s.engine.placeholder(row*columns + column + 1)
		}
		tuples[row] = "(" + strings.Join(marks, ",") + ")"
	}
	return strings.Join(tuples, ",")
}
