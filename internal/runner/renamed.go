package runner

import (
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// keptShare is how much of its lines a test keeps when it is only renamed, or mended as well.
const keptShare = 0.6

// Renamed finds a test that one version of a project has and another lacks, under a new name in the same file.
// It is the one new test there whose code is much the same.
func Renamed(from, to kit.Project, t flake.Test) (flake.Test, bool) {
	if !t.Resolved || !to.Has(t.File) {
		return flake.Test{}, false
	}
	// Without either list, no test is known to be new.
	earlier, _ := List(from, t)
	later, _ := List(to, t)
	code := linesOf(from, t)
	alike := list.Filter(later, func(other flake.Test) bool {
		known := slices.ContainsFunc(earlier, func(e flake.Test) bool { return e.ID == other.ID })
		return other.File == t.File && !known && len(earlier) > 0 && shared(code, linesOf(to, other)) >= keptShare
	})
	if len(alike) != 1 {
		return flake.Test{}, false
	}
	alike[0].Params, alike[0].Target, alike[0].Wrapper = t.Params, t.Target, t.Wrapper
	found, err := Resolve(to, Identify(alike[0]))
	return found, err == nil
}

// linesOf returns those of a test that say something, but for the one that names it.
func linesOf(p kit.Project, t flake.Test) []string {
	_, rest, _ := strings.Cut(Body(p, t), "\n")
	return list.Filter(list.Map(strings.Split(rest, "\n"), strings.TrimSpace), func(line string) bool {
		return line != "end" && strings.ContainsFunc(line, unicode.IsLetter)
	})
}

func shared(a, b []string) float64 {
	common := list.Filter(a, func(line string) bool { return slices.Contains(b, line) })
	return float64(len(common)) / float64(max(1, len(a), len(b)))
}
