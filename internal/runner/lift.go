package runner

import (
	"errors"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

// maxMarks bounds the marks lifted from one test, should an undo ever fail to remove its mark.
const maxMarks = 20

// Lift returns the changes that take a remedy off a test: our own marks, or if
// there are none a person's. A kit.Refusal says why there are none.
func Lift(p kit.Project, t flake.Test, remedy flake.Remedy) ([]kit.Change, error) {
	marks, err := Marks(p, t)
	if err != nil {
		return nil, err
	}
	ours := slices.ContainsFunc(marks, func(m kit.Mark) bool { return m.Remedy == remedy && m.Ours })
	wanted := func(_ kit.Project, m kit.Mark) bool { return m.Remedy == remedy && m.Ours == ours }
	changes, left, err := undo(p, t, wanted)
	switch {
	case err != nil:
		return nil, err
	case len(left) > 0:
		return nil, kit.Refusef("the %s in %s line %d cannot be taken out safely; remove it by hand",
			remedy, left[0].Path, left[0].Line)
	case len(changes) == 0:
		return nil, kit.Refusal("the test has no " + string(remedy) + " to lift")
	}
	return changes, nil
}

// Unmark returns the changes that take off every skip and pin that can be, and
// the marks that stay. It is for a scratch copy.
func Unmark(p kit.Project, t flake.Test) (changes []kit.Change, left []kit.Mark, err error) {
	return undo(p, t, func(now kit.Project, m kit.Mark) bool { return !m.Gate && !guards(now, m) })
}

var (
	statesNeed = kit.Lazy(`(?i)\b(?:needs?|requires?|only (?:on|in|with|for)|manual(?:ly)?|by hand|destructive|` +
		`dangerous|un(?:supported|available|implemented)|no (?:gpu|cuda|network|database|device|hardware|credentials)|` +
		`not (?:yet )?(?:on|for|supported|available|implemented|installed))\b`)
	saysFlaky = kit.Lazy(`(?i)flak|intermittent|sporadic|random|unstable|sometimes|occasional|\bfix|investigat|` +
		`/issues/\d|#\d`)
)

// guards reports whether a person's skip says that the test cannot or must not
// run here. It is no quarantine, so a sweep leaves it.
func guards(p kit.Project, m kit.Mark) bool {
	if m.Ours || m.Remedy != flake.Quarantine || len(m.Undo) != 1 {
		return false
	}
	skip, rest := p.Text(m.Path), textfile.Decode(m.Undo[0].Content)
	for rest != "" && skip != "" && skip[0] == rest[0] {
		skip, rest = skip[1:], rest[1:]
	}
	skip = skip[:max(0, len(skip)-len(rest))]
	return statesNeed().MatchString(skip) && !saysFlaky().MatchString(skip)
}

// markFilter picks marks, in the project as it is after the changes so far.
type markFilter func(kit.Project, kit.Mark) bool

// undo takes out one mark at a time, since each Undo is written against the file as it then is.
func undo(p kit.Project, t flake.Test, wanted markFilter) (changes []kit.Change, left []kit.Mark, err error) {
	for range maxMarks {
		now := changed(p, changes)
		left, err = Marks(now, t)
		if len(changes) > 0 && errors.Is(err, ErrNotFound) {
			// Only a gate file knew of the test.
			return changes, nil, nil
		}
		left = slices.DeleteFunc(left, func(m kit.Mark) bool { return !wanted(now, m) })
		next := slices.IndexFunc(left, func(m kit.Mark) bool { return m.Undo != nil })
		if err != nil || next < 0 {
			break
		}
		for _, change := range left[next].Undo {
			changes = append(slices.DeleteFunc(changes, func(c kit.Change) bool { return c.Path == change.Path }), change)
		}
	}
	return changes, left, err
}
