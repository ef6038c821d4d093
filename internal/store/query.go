package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// rowsPerInsert keeps round trips few on Postgres and statements short on SQLite.
const rowsPerInsert = 25

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// selectAll runs a query, and scans each row into the fields of a T that into names.
func selectAll[T any](ctx context.Context, db querier, into func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var item T
		if err := rows.Scan(into(&item)...); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

func selectOne[T any](
	ctx context.Context, db querier, into func(*T) []any, query string, args ...any,
) (item T, found bool, err error) {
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

// changed reports whether a statement touched any row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
