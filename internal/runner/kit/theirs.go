package kit

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
)

// SuitePins returns our pins in a file that every test loads.
func (s *Source) SuitePins(within Span) []Mark {
	marks := slices.DeleteFunc(s.Marks(within), func(m Mark) bool { return m.Remedy != flake.Pin })
	return SuiteWide(marks)
}

// TheirPin describes a seed that a person fixed at a span, unless the span is ours.
func (s *Source) TheirPin(at Span, seed string, suiteWide bool, undo ...Splice) []Mark {
	if s.Ours(at) {
		return nil
	}
	mark := s.Theirs(flake.Pin, at.From, undo...)
	mark.Seed, mark.SuiteWide = seed, suiteWide
	return []Mark{mark}
}

// TheirSkip describes a skip that a person wrote at a span, unless the span is ours.
func (s *Source) TheirSkip(at Span, undo ...Splice) []Mark {
	if s.Ours(at) {
		return nil
	}
	return []Mark{s.Theirs(flake.Quarantine, at.From, undo...)}
}
