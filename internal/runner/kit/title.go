package kit

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// Wild stands for the part of a title that is worked out at run time.
const Wild = "\x00"

// Titles returns a test's suites, outermost first, and then its name.
func Titles(t flake.Test) []string { return append(slices.Clone(t.Suite), t.Name) }

var interpolation = Lazy(`#\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}`)

// Title reads the string at an offset, with Wild for each interpolation.
func (s *Source) Title(at int) (title string, end int, ok bool) {
	title, end, ok = s.StringAt(at)
	if ok && s.Text[at] != '\'' && !strings.HasPrefix(s.Text[at:], "%q") {
		title = interpolation().ReplaceAllString(title, Wild)
	}
	return title, end, ok
}

// Fits reports whether a title, in which Wild stands for any text, could be name.
func Fits(title, name string) bool {
	if !strings.Contains(title, Wild) {
		return title == name
	}
	parts := strings.Split(title, Wild)
	rest, ok := strings.CutPrefix(name, parts[0])
	if !ok {
		return false
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
