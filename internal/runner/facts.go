package runner

import (
	"iter"
	"slices"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// All returns the runners in order, for their facts.
func All() iter.Seq[kit.Runner] { return slices.Values(runners) }

// Programs returns each command that starts tests, with the name of its runner. That is "" if it may be any.
func Programs() iter.Seq2[kit.Program, string] {
	return func(yield func(kit.Program, string) bool) {
		for _, r := range runners {
			for _, p := range r.Programs {
				if !yield(p, r.Name) {
					return
				}
			}
		}
		for _, p := range buildSystem.Programs {
			if !yield(p, "") {
				return
			}
		}
	}
}

// ProgramCalled returns the facts of a command, which are empty for one that no runner knows.
func ProgramCalled(name string) kit.Program {
	for p := range Programs() {
		if p.Name == name {
			return p
		}
	}
	return kit.Program{}
}

// FactsOf returns a runner's facts, which are empty for an unknown one.
func FactsOf(name string) kit.Facts {
	r, _ := Named(name)
	return r.Facts
}

// WrapsAny reports whether a wrapper can start the tests of any runner, or a whole target of them.
func WrapsAny(wrapper string) bool { return wrapper == buildSystem.Name }
