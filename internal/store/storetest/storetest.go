// Package storetest gives each test an empty store: on SQLite, or on Postgres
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

// Open returns an empty store that is closed when the test ends.
func Open(t testing.TB) *store.Store {
	t.Helper()
	return OpenAt(t, URL(t), store.Options{})
}

// OpenAt is Open for a given database, clock or log.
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
