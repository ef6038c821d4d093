package runner

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// stoppedShort looks beyond the reports of a build whose failures are all excused, and says why tests
// may yet have been left out: how its command ended, a fail-fast option, or a later step. It returns "" if none.
func stoppedShort(p kit.Project, ran *Launch, excused []flake.Test, failures int) string {
	involved := runnersOf(excused)
	if ran != nil && !ran.endedAsTestsDo(involved, failures) {
		if failures == 0 {
			return fmt.Sprintf("the command ended with %s, but names no test that failed; "+
				"see its output, or name its JUnit reports before --", ran.Exit)
		}
		return fmt.Sprintf("the command ended with %s, which is not how its runner says that tests failed; "+
			"see its output", ran.Exit)
	}
	for _, r := range involved {
		for _, failFast := range r.Log.FailFast {
			if option, ok := optionInForce(p, failFast, ran, excused); ok && failures >= option.Limit {
				return option.Stopped(r.Name)
			}
		}
	}
	if ran == nil {
		return ""
	}
	return ran.unfinished(involved)
}

// runnersOf returns the runners and wrappers of some tests.
func runnersOf(tests []flake.Test) []kit.Runner {
	return list.Filter(logRunners, func(r kit.Runner) bool {
		return slices.ContainsFunc(tests, func(t flake.Test) bool { return t.Runner == r.Name || t.Wrapper == r.Name })
	})
}

// optionInForce finds a fail-fast option in the command, or else in a config file above one of the tests.
func optionInForce(p kit.Project, failFast kit.FailFast, ran *Launch, tests []flake.Test) (kit.Option, bool) {
	if ran != nil {
		text := ran.text(p, failFast.Variables)
		if option, ok := failFast.InCommand(text); ok || failFast.Overruled(text) {
			return option, ok
		}
	}
	// A tree that cannot be listed has no gate files either.
	files, _ := p.Files(func(file string) bool { return configures(file, failFast.Config, tests) })
	for _, file := range files {
		if option, ok := failFast.InConfig(file, p.Text(file)); ok {
			return option, true
		}
	}
	return kit.Option{}, false
}

// configures reports whether a file fits one of the patterns, counted from a folder that holds one of the tests.
func configures(file string, patterns []string, tests []flake.Test) bool {
	parts := strings.Split(file, "/")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		start := max(0, len(parts)-1-strings.Count(pattern, "/"))
		if fits, _ := path.Match(pattern, path.Join(parts[start:]...)); !fits {
			return false
		}
		dir := path.Join(parts[:start]...)
		return dir == "" || slices.ContainsFunc(tests, func(t flake.Test) bool { return strings.HasPrefix(t.File, dir+"/") })
	})
}
