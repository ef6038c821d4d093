package kit

import (
	"regexp"

	"github.com/flaketender/flaketender/internal/list"
)

// Match is where a pattern matched one of a Source's views.
type Match struct {
	Span
	view string
	// groups holds pairs of offsets, counted from base.
	groups []int
	base   int
}

// Matches returns each match in a view.
func Matches(pattern *regexp.Regexp, view string) []Match {
	return Span{0, len(view)}.Matches(pattern, view)
}

// Matches returns each match in that part of a view.
func (s Span) Matches(pattern *regexp.Regexp, view string) []Match {
	return list.Map(pattern.FindAllStringSubmatchIndex(s.Of(view), -1), func(groups []int) Match {
		return Match{Span{s.From + groups[0], s.From + groups[1]}, view, groups, s.From}
	})
}

// Match returns the first match in that part of a view.
func (s Span) Match(pattern *regexp.Regexp, view string) (Match, bool) {
	groups := pattern.FindStringSubmatchIndex(s.Of(view))
	if groups == nil {
		return Match{}, false
	}
	return Match{Span{s.From + groups[0], s.From + groups[1]}, view, groups, s.From}, true
}

// Group spans a group of the pattern. It is empty for one that took no part.
func (m Match) Group(i int) Span {
	return Span{m.base + max(m.groups[2*i], 0), m.base + max(m.groups[2*i+1], 0)}
}

// Text returns what a group matched.
func (m Match) Text(i int) string { return m.Group(i).Of(m.view) }
