// Package runner is the one door to every test runner: reading results,
// finding tests, building commands and editing source.
package runner

import "github.com/flaketender/flaketender/internal/runner/kit"

// runners is tried in order, so a runner with a distinctive notation goes first.
var runners = []kit.Runner{
	// Go.

	// Python.

	// JavaScript.

	// JVM and .NET.

	// Ruby, Elixir and PHP.

	// C++ and Rust.
}

// Names lists the runners.
func Names() []string {
	names := make([]string, len(runners))
	for i, r := range runners {
		names[i] = r.Name
	}
	return names
}

// Named returns the runner of that name.
func Named(name string) (kit.Runner, bool) {
	for _, r := range runners {
		if r.Name == name {
			return r, true
		}
	}
	return kit.Runner{}, false
}
