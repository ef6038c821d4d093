package database

import (
	"context"
	"database/sql"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	_ "modernc.org/sqlite"             // the driver "sqlite"
)

// Connect reaches a test's database as another program would.
func Connect(t testing.TB, url string) *sql.DB {
	t.Helper()
	driver := "pgx"
	if !strings.Contains(url, "://") {
		driver, url = "sqlite", url+"?_txlock=immediate&_pragma=busy_timeout(60000)"
	}
	db, err := sql.Open(driver, url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// Lock lets deliveries be read but not written, until unlock or the end of the test.
func Lock(t testing.TB, url string) (unlock func()) {
	t.Helper()
	tx, err := Connect(t, url).BeginTx(context.WithoutCancel(t.Context()), nil)
	if err == nil && strings.Contains(url, "://") {
		_, err = tx.ExecContext(t.Context(), `LOCK TABLE deliveries IN EXCLUSIVE MODE`)
	}
	if err != nil {
		t.Fatal(err)
	}
	unlock = func() { _ = tx.Rollback() } // A second call fails, and need not do anything.
	t.Cleanup(unlock)
	return unlock
}
