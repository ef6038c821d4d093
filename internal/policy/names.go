package policy

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// Name is one exact name under which runs are stored.
type Name struct {
	Test      flake.Test
	HasFailed bool
}

// MatchNames says of each stored name whether its runs speak for a test. ask tells a namesake from the test itself.
func MatchNames(test flake.Test, names []Name, ask func(flake.Test) flake.Match) []flake.Match {
	matches := make([]flake.Match, len(names))
	var fitting []Name
	for n, name := range names {
		if matches[n] = flake.Different; flake.Same(name.Test, test) {
			matches[n] = ask(name.Test)
		}
		if matches[n] != flake.Different {
			fitting = append(fitting, name)
		}
	}
	speaks := oneTest(fitting)
	for n, name := range names {
		if matches[n] != flake.Different && !speaks(name) {
			matches[n] = flake.Different
		}
	}
	return matches
}

// oneTest keeps a loose name from borrowing passes. Where it fits several tests
// or parameters, only those that have failed speak for it. If none has, one
// parameter stands for the rest, and namesakes say nothing.
func oneTest(all []Name) (speaks func(Name) bool) {
	fitsAll := func(same func(a, b flake.Test) bool, name Name) bool {
		return !slices.ContainsFunc(all, func(other Name) bool { return !same(name.Test, other.Test) })
	}
	// A failure under a name that fits them all cannot choose among them.
	exact := list.Filter(all, func(name Name) bool { return !fitsAll(flake.Same, name) })
	anchors := list.Filter(exact, func(name Name) bool { return name.HasFailed })
	namesakes := slices.ContainsFunc(exact, func(name Name) bool { return !fitsAll(sameButParams, name) })
	if len(anchors) == 0 && !namesakes {
		anchors = list.First(exact, 1)
	}
	return func(name Name) bool {
		anchored := slices.ContainsFunc(anchors, func(a Name) bool { return flake.Same(a.Test, name.Test) })
		return anchored || fitsAll(flake.Same, name)
	}
}

func sameButParams(a, b flake.Test) bool {
	a.Params, b.Params = "", ""
	return flake.Same(a, b)
}

// UnsureRuns keeps only the failures under a name that fits a namesake too: they may be this test's.
func UnsureRuns(runs []Run) (failures []Run) {
	for _, r := range runs {
		if r.Failed() {
			r.Unsure, r.FailuresOnly = true, true
			failures = append(failures, r)
		}
	}
	return failures
}
