package kit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// InOrder returns the tests that a run names one by one, in the order of the
// source. It is empty for a run of a whole file or project.
func (s Spec) InOrder() []flake.Test {
	tests := s.Chosen()
	slices.SortStableFunc(tests, func(a, b flake.Test) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return tests
}

// Files returns the distinct files that a run loads, as operands seen from dir. It is empty for a whole project.
func (s Spec) Files(dir string) []string {
	tests := s.InOrder()
	if len(tests) == 0 && !s.Whole {
		tests = []flake.Test{s.Test}
	}
	var files []string
	for _, t := range tests {
		if t.File != "" {
			files = append(files, OperandFrom(dir, t.File))
		}
	}
	return slices.Compact(files)
}

// OperandFrom writes a repository path for a command that runs in dir.
func OperandFrom(dir, file string) string { return Operand(Rel(dir, file)) }
