package bazel

import "github.com/flaketender/flaketender/internal/runner/kit"

// Wrapper is Bazel. It is no runner: it has a log and programs, but the tests are another's.
func Wrapper() kit.Runner {
	var programs []kit.Program
	for _, name := range []string{Name, "bazelisk"} {
		programs = append(programs, kit.Program{
			Name: name, Verbs: []string{"test"}, Selectors: []string{"--test_filter"}, Wrapper: Name, TargetPrefix: "//",
		})
	}
	return kit.Runner{Name: Name, Log: Log(), Facts: kit.Facts{Programs: programs}}
}
