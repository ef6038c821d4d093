// Package rig is what the soak and the benchmarks share: a build of the
// program, its processes, an empty database and a project with flaky tests.
package rig

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/testenv"
)

// Main runs a command in a scratch folder, which it keeps only after a failure.
func Main(run func(ctx context.Context, dir string) error) {
	log.SetFlags(log.Ltime)
	dir, err := os.MkdirTemp("", "flaketender-bench-")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, dir)
	stop()
	if err != nil {
		log.Fatalf("%v\nIts files are in %s", err, dir)
	}
	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
}

// Build compiles flaketender as a release does, and returns its path.
func Build(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "flaketender")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, ".")
	build.Dir, build.Env, build.Stderr = testenv.Root(), append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return binary, build.Run()
}

// Sandbox starts a fake GitHub that knows the App in app.yml.
func Sandbox(o sandbox.Options) (sb *sandbox.Sandbox, err error) {
	if o.Manifest, err = os.ReadFile(filepath.Join(testenv.Root(), "app.yml")); err != nil {
		return nil, err
	}
	return sandbox.New(o)
}

// Database names an empty database: a new schema on a Postgres server, or
// with no server, a SQLite file in dir.
func Database(ctx context.Context, dir, postgres string) (location string, drop func(), err error) {
	name := "bench_" + strings.ToLower(rand.Text())
	if postgres == "" {
		folder := filepath.Join(dir, name)
		return filepath.Join(folder, "flaketender.db"), func() { _ = os.RemoveAll(folder) }, os.Mkdir(folder, 0o700)
	}
	address, err := url.Parse(postgres)
	if err != nil {
		return "", nil, errors.New("-postgres is not a postgres:// URL")
	}
	exec := func(ctx context.Context, statement string) error {
		conn, err := pgx.Connect(ctx, postgres)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, statement)
		return err
	}
	query := address.Query()
	query.Set("search_path", name)
	address.RawQuery = query.Encode()
	return address.String(), func() {
		if err := exec(context.WithoutCancel(ctx), "DROP SCHEMA "+name+" CASCADE"); err != nil {
			log.Printf("schema %s is left behind: %v", name, err)
		}
	}, exec(ctx, "CREATE SCHEMA "+name)
}

// Await polls until done says yes or fails, or ctx ends.
func Await(ctx context.Context, every time.Duration, done func() (bool, error)) error {
	for {
		if yes, err := done(); yes || err != nil {
			return err
		}
		select {
		case <-time.After(every):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Env is the environment of a server that is the sandbox's App. flaketender and Probot read the same names.
func Env(sb *sandbox.Sandbox) []string {
	c := sb.Credentials()
	return []string{
		fmt.Sprint("APP_ID=", c.AppID), "PRIVATE_KEY=" + string(c.PrivateKey), "WEBHOOK_SECRET=" + c.WebhookSecret,
		"GITHUB_API_URL=" + sb.APIURL(), "HOST=127.0.0.1", "PORT=0", "WRITE_PACING=off",
	}
}
