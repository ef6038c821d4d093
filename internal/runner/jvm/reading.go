package jvm

import (
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// displayedCase is a display name, and the number of a case.
var displayedCase = kit.Lazy(`^(.*\S)(\[\d+\])$`)

// readings returns the ways to take a name. Parse is sure of few, and the rest come whole or split at every dot.
// What looks like a signature or a case may also be the end of a display name.
func readings(t flake.Test) []flake.Test {
	as := func(class, name, params string) flake.Test {
		other := t
		other.Package, other.Suite = splitClass(class)
		other.Name, other.Params = name, params
		return other
	}
	all := []flake.Test{t}
	switch m := dotted().FindStringSubmatch(t.Name); {
	case t.Resolved:
		return all
	case len(t.Suite) == 0 && m != nil:
		short := named(t.Runner, m[1], m[2])
		all = append(all, as(m[1], m[2], ""), as(m[1], short.Name, short.Params))
	case t.Package == "" && isClass().MatchString(strings.Join(t.Suite, ".")):
		all[0] = as(strings.Join(t.Suite, "."), t.Name, t.Params)
	}
	last := kit.Last(all)
	if m := displayedCase().FindStringSubmatch(last.Name); m != nil {
		last.Name, last.Params = m[1], m[2]
		all = append(all, last)
	}
	// A display name may hold the sign that parts Gradle's levels.
	for n := len(t.Suite) - 1; n > 0 && strings.Contains(strings.Join(t.Suite, "")+t.Name, " "); n-- {
		joined := t
		joined.Suite, joined.Name = t.Suite[:n], strings.Join(t.Suite[n:], " > ")+" > "+t.Name
		all = append(all, joined)
	}
	return all
}

// needle is text that a test's file must hold. A display name may be written in pieces, or with escapes.
func needle(name string) string {
	words := strings.FieldsFunc(strings.TrimPrefix(name, "test"), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	})
	return slices.MaxFunc(append(words, ""), func(a, b string) int { return len(a) - len(b) })
}
