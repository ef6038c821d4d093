package js

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// spelling is a way to lay a name over a chain of titles.
type spelling struct {
	// given joins the name's titles, and parts is the pattern for what lies between the source's.
	given, parts string
	// loose lets white space differ where the source spells it out, since logs and reports trim titles.
	loose bool
}

// read parts a name among a chain's titles, from the first on, as called takes them. It is nil if they do not fit.
func (way spelling) read(name string, chain []*call, first int, runner string) []string {
	var parts []string
	for i, link := range chain[first:] {
		between := "()"
		// A shared function may be called inside further groups.
		if _, shared := link.surroundings(); shared && (i > 0 || first == 0) {
			between = "(?:(.+?)" + way.parts + ")??"
		}
		parts = append(parts, between+link.pattern(runner, way.loose))
	}
	pattern := strings.Join(parts, way.parts)
	if way.parts == " " {
		pattern = strings.ReplaceAll(pattern, " ", "[ "+asGiven+"]")
	}
	said := submatches(pattern, name)
	for i := range said {
		if way.parts == " " {
			said[i] = strings.ReplaceAll(said[i], asGiven, " ")
		}
		if way.loose && i%2 == 1 {
			said[i] = chain[first+i/2].respaced(said[i], runner)
		}
	}
	return said
}

// submatches returns what a pattern for a whole text captures. One made of titles that are no text fits nothing.
func submatches(pattern, text string) []string {
	if re, err := regexp.Compile("(?s)^" + pattern + "$"); err == nil {
		if m := re.FindStringSubmatch(text); m != nil {
			return m[1:]
		}
	}
	return nil
}

// respaced gives a title that fits loosely the white space that the source has.
func (c *call) respaced(title, runner string) string {
	pieces := slices.Clone(c.pieces(runner))
	// Where only white space parts the values at an end, nothing shows which of them were empty.
	blank := func(two []string) bool { return strings.TrimSpace(two[0]+two[1]) == "" }
	for len(pieces) > 2 && blank(pieces) {
		pieces = slices.Delete(pieces, 1, 2)
	}
	for len(pieces) > 2 && blank(pieces[len(pieces)-2:]) {
		pieces = slices.Delete(pieces, len(pieces)-2, len(pieces)-1)
	}
	values := submatches(strings.Join(loosened(pieces), "(.*?)"), title)
	if values == nil || len(values) != len(pieces)-1 || submatches(c.pattern(runner, false), title) != nil {
		return title
	}
	title = pieces[0]
	for i, value := range values {
		title += value + pieces[i+1]
	}
	return title
}

var whiteSpace = kit.Lazy(`\s+`)

// loosened returns patterns for a title's pieces in which white space has any length, and may be gone from its ends.
func loosened(pieces []string) []string {
	const hole, gap = asGiven, `(?: |\s)`
	const blank = hole + " \t\r\n"
	text := regexp.QuoteMeta(strings.Join(pieces, hole))
	from := len(text) - len(strings.TrimLeft(text, blank))
	to := max(from, len(strings.TrimRight(text, blank)))
	spaced := whiteSpace().ReplaceAllLiteralString
	return strings.Split(spaced(text[:from], `\s*`)+spaced(text[from:to], gap+"+")+spaced(text[to:], `\s*`), hole)
}

func (c *call) pieces(runner string) []string {
	if runner != playwright {
		return c.title
	}
	pieces := slices.Clone(c.title)
	untagged(pieces[len(pieces)-1:])
	return pieces
}

// pattern captures a call's title.
func (c *call) pattern(runner string, loose bool) string {
	pieces := list.Map(c.pieces(runner), regexp.QuoteMeta)
	if loose {
		pieces = loosened(c.pieces(runner))
	}
	pattern := strings.Join(pieces, "[^"+asGiven+"]*")
	if c.wrapped() || c.group && c.indirect {
		pattern += "(?: [^" + asGiven + "]*?)??"
	}
	return "(" + pattern + ")"
}

// mayBePadded reports whether white space could start or end the test's full title, which its name has lost.
func (c *call) mayBePadded() bool {
	start, end := c.chain()[0].title[0], kit.Last(c.title)
	return start == "" || end == "" || strings.TrimSpace(start+end) != start+end
}
