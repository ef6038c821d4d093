// Package database makes empty databases for tests. It is apart from
// storetest so that the store's own tests can import it.
package database

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/flaketender/flaketender/internal/testenv"
)

// URL names an empty database: a SQLite file, or a Postgres schema when
// FLAKETENDER_TEST_DATABASE is postgres.
func URL(t testing.TB) string {
	t.Helper()
	switch kind := os.Getenv("FLAKETENDER_TEST_DATABASE"); kind {
	case "postgres":
		return Postgres(t)
	case "", "sqlite":
	default:
		t.Fatalf("FLAKETENDER_TEST_DATABASE is %q; want sqlite or postgres", kind)
	}
	return SQLite(t)
}

// SQLite names a file that does not exist yet.
func SQLite(t testing.TB) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "flaketender.db")
}

// Postgres names a new schema on the server in FLAKETENDER_TEST_POSTGRES, and
// drops it when the test ends.
func Postgres(t testing.TB) string {
	t.Helper()
	server := testenv.Variable(t, "FLAKETENDER_TEST_POSTGRES")
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	exec := func(statement string) {
		ctx := context.WithoutCancel(t.Context())
		conn, err := pgx.Connect(ctx, server)
		if err != nil {
			t.Fatalf("%v; .ci/postgres starts the server", err)
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
	}
	schema := "test_" + strings.ToLower(rand.Text())
	exec("CREATE SCHEMA " + schema)
	t.Cleanup(func() { exec("DROP SCHEMA " + schema + " CASCADE") })

	query := address.Query()
	query.Set("search_path", schema)
	query.Set("application_name", schema)
	address.RawQuery = query.Encode()
	return address.String()
}
