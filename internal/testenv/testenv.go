// Package testenv finds what tests need from outside the module. A missing
// thing skips the test, but fails it under .ci/run, which provides them all.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite golden files")

// Missing skips the test, or fails it under .ci/run.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("FLAKETENDER_CI") != "" {
		t.Fatalf("%s is missing; .ci/run should provide it", what)
	}
	t.Skipf("%s is missing", what)
}

// Long skips a test under -short, which keeps the README's tests to a few minutes.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it is left out under -short")
	}
}

// Program returns the path of a program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Variable returns an environment variable that .ci/env sets.
func Variable(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		Missing(t, "$"+name)
	}
	return value
}

// started is the package's folder, noted before any test can leave it.
var started, _ = os.Getwd()

// Root returns the module's folder. It does not ask the binary, which under -trimpath cannot say.
func Root() string {
	dir := started
	for filepath.Dir(dir) != dir {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Shared returns a path in the reference data beside the checkout.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	path := filepath.Join(append([]string{Root(), "..", "shared"}, parts...)...)
	if _, err := os.Stat(path); err != nil {
		Missing(t, path)
	}
	return path
}

// Golden compares got with a file, or rewrites the file under -update.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run the test with -update to write it", err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); if that is right, run the test with -update:\n%s", path, diff)
	}
}

// Docs lists the project's Markdown pages.
func Docs(t testing.TB) []string {
	t.Helper()
	var pages []string
	for _, folder := range []string{".", "docs", "docs/contributing", "bench"} {
		found, err := filepath.Glob(filepath.Join(Root(), folder, "*.md"))
		if err != nil || len(found) == 0 {
			t.Fatalf("no pages in %s: %v", folder, err)
		}
		pages = append(pages, found...)
	}
	return pages
}

// SeedRapid makes rapid's property tests try the same cases each time, unless -rapid.seed is given.
func SeedRapid(t testing.TB) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	// Under -short it tries a fifth of its 100 cases, which is too few for .ci/run.
	if checks := flag.Lookup("rapid.checks").Value; testing.Short() && os.Getenv("FLAKETENDER_CI") != "" {
		if checks.String() == "100" && checks.Set("500") != nil {
			t.Fatal("rapid.checks cannot be set")
		}
	}
}
