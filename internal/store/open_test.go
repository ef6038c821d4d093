package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/flaketender/flaketender/internal/testenv/database"
)

func TestProcessesThatStartTogetherAllMigrate(t *testing.T) {
	url := database.URL(t)
	var wg sync.WaitGroup
	for range 5 {
		wg.Go(func() {
			s, err := Open(t.Context(), url, Options{})
			if err == nil {
				err = errors.Join(s.Enqueue(t.Context(), Job{Kind: "hello"}), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	rigAt(t, url, nil).wantDepth(Depth{Ready: 5})
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	for _, upgrade := range []string{
		`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`,
		`INSERT INTO river_migration (line, version) VALUES ('main', 9999)`,
	} {
		r := newRig(t)
		r.ok(r.exec(t.Context(), upgrade))
		if _, err := Open(t.Context(), r.url, Options{}); !errors.Is(err, errNewer) {
			t.Errorf("after %s: %v", upgrade, err)
		}
	}
}

func TestBadLocationIsExplainedWithoutItsPassword(t *testing.T) {
	dir := t.TempDir()
	text := filepath.Join(dir, "notes.txt")
	const notes = "not a database, but long enough to be read as one"
	if err := os.WriteFile(text, []byte(notes), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, url := range []string{
		"mysql://me:hunter2@db/x", "postgres://me:hunter2/%zz@:x", "host=db password=hunter2",
		"", ":memory:", dir, text, filepath.Join(dir, "absent", "f.db"),
	} {
		_, err := Open(t.Context(), url, Options{})
		if err == nil || !strings.Contains(err.Error(), "DATABASE_URL") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q): %v", url, err)
		}
	}
	if kept, _ := os.ReadFile(text); string(kept) != notes {
		t.Errorf("the text file now holds %q", kept)
	}
}

func TestSQLitePathMayHoldAnyCharacter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my data #1 100%.db")
	r := rigAt(t, "sqlite://"+path, newClock())
	r.ok(r.Enqueue(t.Context(), Job{Kind: "hello"}))
	r.ok(r.Close())
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		t.Fatalf("%v, %v", info, err)
	}
}

func TestSQLiteHasOneServerAndAnyNumberOfTools(t *testing.T) {
	t.Parallel()
	server := rigAt(t, database.SQLite(t), newClock())
	server.start(succeed)
	tool := server.another()
	if err := tool.Start(t.Context(), Work{Handle: succeed}); !errors.Is(err, errInUse) {
		t.Errorf("a second server: %v", err)
	}
	tool.ok(tool.Enqueue(t.Context(), Job{Kind: "retry"}))
	server.wantRuns(0, Job{Kind: "retry"})
}
