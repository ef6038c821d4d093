// Package flake holds the nouns that every other package shares.
package flake

import (
	"slices"

	"github.com/flaketender/flaketender/internal/redact"
)

// Test names one test, as fully as its source allowed. An empty field is
// unknown, so a person's "test_add" and a report's full path can be the same
// test: compare with Same, never with ==.
type Test struct {
	// ID is the test in its runner's own notation, as people read and type it.
	ID     string `json:"id"`
	Runner string `json:"runner"`
	// File is the source file that defines the test, with forward slashes. It
	// is relative to the repository only once Resolved.
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Package is the Go import path, Python or Java package or module, or crate.
	Package string `json:"package,omitempty"`
	// Suite lists the enclosing classes, groups or parent tests, outermost first.
	Suite []string `json:"suite,omitempty"`
	// Name is the innermost name. Where a log joins titles with spaces, it holds them all.
	Name string `json:"name"`
	// Params picks one case of a parametrised test, as the runner writes it.
	Params string `json:"params,omitempty"`
	// Wrapper is the program that starts the runner, if one does, as CTest, Karma and Bazel can.
	Wrapper string `json:"wrapper,omitempty"`
	// Target is what to build or start: a CTest name, Bazel label, Gradle
	// project, test binary, or the file that ran a test defined elsewhere.
	Target string `json:"target,omitempty"`
	// Resolved is true once the test was found in the repository.
	Resolved bool `json:"resolved,omitempty"`
}

// Redacted is the test as the server knows it, with any secret in its names masked.
func (t Test) Redacted() Test {
	t.ID, t.Name = redact.Name(t.ID), redact.Name(t.Name)
	t.Params, t.Target = redact.Name(t.Params), redact.Name(t.Target)
	for i, name := range t.Suite {
		if masked := redact.Name(name); masked != name {
			t.Suite = slices.Clone(t.Suite)
			t.Suite[i] = masked
		}
	}
	return t
}
