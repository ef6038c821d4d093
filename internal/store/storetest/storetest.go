// Package storetest gives each test an empty database: on SQLite, or on Postgres
// when FLAKETENDER_TEST_DATABASE is postgres.
package storetest

import (
	"testing"

	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

// URL names an empty database that lasts as long as the test.
func URL(t testing.TB) string {
	t.Helper()
	return database.URL(t)
}

// OpenAt opens a store that is closed when the test ends.
func OpenAt(t testing.TB, url string, o store.Options) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), url, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}
