package js

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// asGiven joins titles so that they can part only where the name parts them.
const asGiven = "\x1f"

const (
	doubtSpacing = 1 << iota
	doubtPartial
	doubtGenerated
)

// bestFits returns the calls that fit a name with the least doubt, and of generated ones, those that spell out most.
func bestFits(src *kit.Source, t flake.Test) (best []*call) {
	worse := func(a, b *call) int {
		if a.doubt < doubtGenerated || b.doubt < doubtGenerated {
			return a.doubt - b.doubt
		}
		return cmp.Or(b.literal()-a.literal(), a.doubt-b.doubt)
	}
	for _, c := range tests(src) {
		switch c = c.fit(t); {
		case c == nil, len(best) > 0 && worse(c, best[0]) > 0:
		case len(best) > 0 && worse(c, best[0]) < 0:
			best = []*call{c}
		default:
			best = append(best, c)
		}
	}
	return best
}

// literal is how much of its titles the source spells out.
func (c *call) literal() (n int) {
	for _, link := range c.chain()[c.unsaid:] {
		n += len(strings.Join(link.title, ""))
	}
	return n
}

// fit returns the call as a test names it, or nil if the name does not fit.
func (c *call) fit(t flake.Test) *call {
	if !c.mayFit(t) {
		return nil
	}
	// Logs differ in where they part titles, so a space that is spelt out may stand for a parting, and the reverse.
	ways := []spelling{{given: asGiven, parts: asGiven}, {given: asGiven, parts: " "}}
	if len(t.Suite) == 0 {
		ways = ways[1:]
	} else if t.Runner == vitest || t.Runner == node {
		// Their separator may also stand inside a title, as in "count > 0".
		ways = append(ways, spelling{given: angle, parts: angle})
	}
	for _, loose := range []bool{false, true} {
		for _, way := range ways {
			way.loose = loose
			if named := c.fitAs(t, way); named != nil {
				return named
			}
		}
	}
	return nil
}

// mayFit reports whether a name has every word of the call's title. That spares most calls a pattern's compiling.
func (c *call) mayFit(t flake.Test) bool {
	pieces := c.pieces(t.Runner)
	if !strings.HasSuffix(strings.TrimSpace(t.Name), kit.Last(strings.Fields(kit.Last(pieces)))) {
		return false
	}
	name := strings.Join(kit.Titles(t), angle)
	for word := range strings.FieldsSeq(strings.Join(pieces, " ")) {
		if !strings.Contains(name, word) {
			return false
		}
	}
	return true
}

func (c *call) fitAs(t flake.Test, way spelling) *call {
	want, chain := strings.Join(kit.Titles(t), way.given), c.chain()
	if way.given == angle && len(c.title) > 1 && strings.HasSuffix(want, " >") {
		want += " " // The last title is empty.
	}
	for first := range chain {
		// A test that was found before has all its titles, and is not its namesake in a group. And where a generated
		// title can hold the separator, it could take another group's title for its own.
		if first > 0 && (t.Resolved || way.given == angle && len(chain[first].title) > 1) {
			continue
		}
		if !slices.ContainsFunc(chain[first:], (*call).hasText) && (t.File == "" || first > 0) {
			continue
		}
		if said := way.read(want, chain, first, t.Runner); said != nil {
			named := c.called(first, said, t)
			if way.loose {
				named.doubt |= doubtSpacing
			}
			return named
		}
	}
	return nil
}

func (c *call) hasText() bool { return strings.TrimSpace(strings.Join(c.title, "")) != "" }

// called copies a call, and names it from the titles that were said and the source's for the groups outside them.
// Before each title, said has those of any groups that the source does not show there.
func (c *call) called(first int, said []string, t flake.Test) *call {
	m, chain := *c, c.chain()
	m.doubt, m.unsaid, m.between = 0, first, false
	var all []string
	for _, link := range chain[:first] {
		all = append(all, strings.Join(link.pieces(t.Runner), anyVariant))
	}
	for i, title := range said {
		if isBetween := i%2 == 0; !isBetween || title != "" {
			all, m.between = append(all, strings.Split(title, asGiven)...), m.between || isBetween
		}
	}
	if first > 0 || m.between {
		m.doubt = doubtPartial
	}
	if len(m.title) > 1 {
		m.doubt += doubtGenerated
	}
	m.Test = titled(t.Runner, c.Path, c.trimmed(all))
	m.Test.Line, m.Test.Wrapper = c.Line(m.From), t.Wrapper
	if t.Runner == jasmine && slices.ContainsFunc(chain, (*call).wrapped) && (first > 0 || t.Params == anyVariant) {
		m.Test.Params = anyVariant
	}
	return &m
}

// trimmed gives a chain of titles as reports have it, without white space at its ends.
func (c *call) trimmed(all []string) []string {
	all[0] = cmp.Or(strings.TrimLeft(all[0], " \t\n"), all[0])
	all[len(all)-1] = cmp.Or(strings.TrimRight(kit.Last(all), " \t\n"), kit.Last(all))
	// Of an empty title, that leaves the separator at the end of the group's.
	if n := len(all) - 1; n > 0 && (all[n] == ">" || all[n] == "") && len(c.title) > 1 {
		all = append(all[:n-1], all[n-1]+" >")
	}
	return all
}
