package bazel

import (
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Wrapper is Bazel. It is no runner: it has a log and programs, but the tests are another's.
func Wrapper() kit.Runner {
	programs := list.Map([]string{Name, "bazelisk"}, func(name string) kit.Program {
		return kit.Program{
			Name: name, Verbs: []string{"test"}, Selectors: []string{"--test_filter"}, Wrapper: Name, TargetPrefix: "//",
		}
	})
	return kit.Runner{Name: Name, Log: logFormat, Facts: kit.Facts{Programs: programs}}
}
