package runner

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// asConfigured gives a command the config's variables, arguments and suite.
func asConfigured(p kit.Project, spec kit.Spec, c kit.Command) kit.Command {
	t := spec.Test
	settings, options := p.Settings(t.File), FactsOf(t.Runner).Options
	// What the run itself sets, such as a seed, overrules the config.
	c.Env = append(list.Filter(settings.Env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.ContainsFunc(c.Env, func(own string) bool { return strings.HasPrefix(own, name+"=") })
	}), c.Env...)
	if WrapsAny(t.Wrapper) {
		options = kit.Options{}
	}
	if namesNoFile := spec.Whole && len(spec.With) == 0 || t.File+t.Package == ""; options.Paths && namesNoFile {
		for _, file := range suiteAround(p, settings.Suite, t.File) {
			if operand := kit.OperandFrom(c.Dir, file); !slices.Contains(c.Args, operand) {
				c.Add(operand)
			}
		}
	}
	if !options.Placed {
		c.Add(settings.Args...)
	}
	return c
}

// suiteAround spells out the config's suite, since no shell will, and adds a test's file if that is not in it.
func suiteAround(p kit.Project, suite []string, file string) (paths []string) {
	for _, entry := range suite {
		var matched []string
		if strings.ContainsAny(entry, "*?") {
			matched, _ = p.Files(func(name string) bool { return doublestar.MatchUnvalidated(entry, name) })
		}
		if matched == nil {
			matched = []string{entry}
		}
		paths = append(paths, matched...)
	}
	holds := func(entry string) bool { return entry == "." || entry == file || strings.HasPrefix(file, entry+"/") }
	if len(paths) > 0 && file != "" && !slices.ContainsFunc(paths, holds) {
		paths = append(paths, file)
	}
	return paths
}

// MayRun is false of a runner and a file that is in another language than its own.
func MayRun(name, file string) bool { return !isForeign(name, OfFile(file)) }

// isForeign reports whether a runner that keeps to a language has another than a second runner.
func isForeign(name, other string) bool {
	hasLanguage := slices.ContainsFunc(runners, func(r kit.Runner) bool { return len(r.Sources) > 0 && Kin(r.Name, name) })
	return hasLanguage && !FactsOf(name).Naming.Entries && other != "" && !Kin(name, other)
}

// forRunner leaves out a rule for another language, which a test may fall under if its file shows none.
func forRunner(p kit.Project, t flake.Test) kit.Project {
	if isForeign(p.Settings(t.File).Runner, t.Runner) {
		p.For = nil
	}
	return p
}
