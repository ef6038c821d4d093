package handlers_test

import (
	"database/sql"
	"net/http"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

func TestSecretsThatWereStoredEarlierAreNotShown(t *testing.T) {
	w := newWorld(t, func(s *config.Server) { s.DatabaseURL = database.SQLite(t) })
	cart := flakies()[0]
	issue := w.report(cart)
	w.build(cart)

	db, err := sql.Open("sqlite", w.settings.DatabaseURL+"?_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const secret = "postgres://ci:Leak@db"
	const inJSON = `replace(replace(§, '"message":"', '"message":"' || $1 || ' '), '"title":"', '"title":"' || $1 || ' ')`
	for _, update := range []string{
		"issues SET record = " + strings.Replace(inJSON, "§", "record", 1),
		"issues SET entries = " + strings.Replace(inJSON, "§", "entries", 1),
		"runs SET url = 'https://ci.example/1?token=LeakQuery', reason = $1, failure = " +
			strings.Replace(inJSON, "§", "failure", 1),
		"runs SET build = $1",
		"actions SET reason = $1",
	} {
		if _, err := db.ExecContext(t.Context(), "UPDATE "+update, secret); err != nil {
			t.Fatal(err)
		}
	}

	v := w.signIn(reader)
	look := func() {
		t.Helper()
		texts := []string{issue.Transcript()}
		for _, path := range []string{shopPath, shopPath + "/issues/1"} {
			texts = append(texts, v.get(path, http.StatusOK).text, v.get("/api"+path, http.StatusOK).text)
		}
		shown := strings.Join(texts, "")
		if before, _, found := strings.Cut(shown, "Leak"); found || !strings.Contains(shown, "postgres://ci:***@db") {
			t.Errorf("a secret or no mask follows %q", before[max(0, len(before)-200):])
		}
	}
	look()
	// This makes the comment and the record again, from the stored runs.
	w.build(cart)
	look()
}
