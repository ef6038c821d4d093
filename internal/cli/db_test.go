package cli_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/cli"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/store/storetest"
	"github.com/flaketender/flaketender/internal/testenv"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

func appManifest(t *testing.T) []byte {
	t.Helper()
	manifest, err := os.ReadFile(filepath.Join(testenv.Root(), "app.yml"))
	if err != nil {
		t.Fatal(err)
	}
	return manifest
}

// operate runs a command, checks its exit code and that it says a phrase, and
// returns its standard output.
func operate(t *testing.T, code int, says string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	got := cli.Main(appManifest(t), args, nil, &stdout, &stderr)
	if got != code || !strings.Contains(stdout.String()+stderr.String(), says) {
		t.Fatalf("%v: exit %d, want %d and %q:\n%s%s", args, got, code, says, &stdout, &stderr)
	}
	return stdout.String()
}

// databaseWithFailedJobs sets DATABASE_URL to a file in which two jobs are set aside.
func databaseWithFailedJobs(t *testing.T) {
	t.Helper()
	url, now, ctx := database.SQLite(t), clock.NewManual(time.Now()), t.Context()
	t.Setenv("DATABASE_URL", url)
	s := storetest.OpenAt(t, url, store.Options{Clock: now.Now})
	err := errors.Join(
		s.Start(ctx, store.Work{Handle: func(context.Context, store.Job) error { return errors.New("GitHub said no") }}),
		s.Enqueue(ctx, store.Job{Kind: "issue", Repo: 5, Number: 1}, store.Job{Kind: "issue", Repo: 5, Number: 2}),
	)
	for range 20 {
		err = errors.Join(err, s.WaitIdle(ctx))
		now.Advance(6 * time.Hour)
	}
	if err := errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestDBJobsRetryAndBackup(t *testing.T) {
	databaseWithFailedJobs(t)
	backup := filepath.Join(t.TempDir(), "backup.db")
	operate(t, 0, "Wrote", "db", "backup", backup)
	operate(t, 2, "name a new file", "db", "backup", backup)
	operate(t, 0, "issue repo=5 number=2\n    GitHub said no", "db", "jobs")

	var listed struct {
		SetAside []struct{ ID string } `json:"set_aside"`
	}
	if err := json.Unmarshal([]byte(operate(t, 0, "", "db", "jobs", "--json")), &listed); err != nil {
		t.Fatal(err)
	}
	operate(t, 0, ": 1.", "db", "retry", listed.SetAside[0].ID)
	operate(t, 2, "no such job", "db", "retry", listed.SetAside[0].ID)
	operate(t, 0, "1 ready, 0 running, 0 waiting, 1 set aside", "db", "jobs")
	operate(t, 0, ": 1.", "db", "retry", "--all")
	operate(t, 0, `"set_aside": []`, "db", "jobs", "--json")

	t.Setenv("DATABASE_URL", backup)
	operate(t, 0, "2 set aside", "db", "jobs")
}

func TestDBCopy(t *testing.T) {
	target := database.Postgres(t)
	databaseWithFailedJobs(t)
	operate(t, 2, "postgres:// URL", "db", "copy", "other.db")
	operate(t, 0, `"jobs": 2`, "db", "copy", target, "--json")
	operate(t, 2, "empty database", "db", "copy", target)

	t.Setenv("DATABASE_URL", target)
	operate(t, 0, "2 set aside", "db", "jobs")
	operate(t, 2, "pg_dump", "db", "backup", filepath.Join(t.TempDir(), "backup.db"))
}

func TestDBMistakesMakeNoDatabase(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("DATABASE_URL", "")
	operate(t, 2, "set DATABASE_URL", "db", "jobs")
	operate(t, 2, "set DATABASE_URL", "db", "backup", "backup.db")
	operate(t, 2, "`flaketender db backup FILE`", "db", "backup")
	operate(t, 2, "--all", "db", "retry")
	operate(t, 2, "unknown command", "db", "bakcup")
	operate(t, 2, "flaketender serve", "doctor")
	operate(t, 2, "OWNER/REPO", "doctor", "widgets")
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestVersionAndCompletion(t *testing.T) {
	operate(t, 0, `"go": "go1.`, "version", "--json")
	operate(t, 0, "flaketender version", "--version")
	operate(t, 0, "__start_flaketender", "completion", "bash")
	operate(t, 0, "backup", "__complete", "db", "ba")
}
