package issue

import (
	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
)

// Matches holds what the repository said of each name that runs are stored under, so that it is asked once.
type Matches map[string]flake.Match

// MatchKey is the key in Matches of a test and a stored name.
func MatchKey(test, stored flake.Test) string {
	name := func(t flake.Test) []string { return []string{t.Runner, t.ID, t.File, t.Package, t.Params} }
	return digest.Of(name(test), name(stored))
}

// MatchFor gives what is known of the stored names of one of the issue's tests. A new name is taken as it is.
func (r Record) MatchFor(test flake.Test) func(flake.Test) flake.Match {
	return func(stored flake.Test) flake.Match {
		key := MatchKey(test, stored)
		for _, s := range r.Subjects {
			if match, known := s.Source.Matches[key]; known {
				return match
			}
		}
		return flake.Identical
	}
}
