package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

// The modes of quarantine.
const (
	// ModeSkip adds the runner's own skip mark.
	ModeSkip = "skip"
	// ModeGate leaves the test running, and lists it for `flaketender gate`.
	ModeGate = "gate"
)

// maxMarks bounds the marks lifted from one test, should an undo ever fail to remove its mark.
const maxMarks = 20

// Quarantine returns the changes that keep a test from failing the build. A kit.Refusal says why there are none.
func Quarantine(p kit.Project, t flake.Test, mode string, note kit.Note) ([]kit.Change, error) {
	switch mode {
	case ModeGate:
		return addToGate(p, t, note)
	case ModeSkip, "":
	default:
		return nil, kit.Refusal(fmt.Sprintf("there is no quarantine mode %q; use skip or gate", mode))
	}
	changes, err := mark(p, t, flake.Quarantine, func(r kit.Runner, t flake.Test) ([]kit.Change, error) {
		if r.Quarantine == nil {
			return nil, kit.Refusal(r.Name + " has no skip mark that flaketender can add")
		}
		return r.Quarantine(p, t, note)
	})
	var why kit.Refusal
	if errors.As(err, &why) && !errors.Is(err, ErrMarked) && !strings.Contains(string(why), ModeGate) {
		err = fmt.Errorf("%w; mode gate needs no edit to the test", err)
	}
	return changes, err
}

// Pin returns the changes that fix a test's seed. A kit.Refusal says why there are none.
func Pin(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	if seed.Value == "" {
		return nil, kit.Refusal("a pin needs a seed")
	}
	if err := CheckSeed(seed); err != nil {
		return nil, err
	}
	return mark(p, t, flake.Pin, func(r kit.Runner, t flake.Test) ([]kit.Change, error) {
		if r.Pin == nil {
			return nil, kit.Refusal(r.Name + " has no place to pin a seed; quarantine the test instead")
		}
		if g, ok := flake.GeneratorOf(seed.By); ok {
			seed.By = generatorSeeding(p, t, g).By
			if _, patterned := p.PinLine(t, seed); seed.By == g.By && !patterned && !pinsInSource(t, g) {
				return nil, kit.Refusal("the seed is for " + g.Name + " and not for the runner; give a pin pattern in the config")
			}
		}
		// A bare seed is of the kind that a sweep draws.
		if by := Seeding(p, t, "").By; seed.By == "" && flake.ValidSeedVariable(by) {
			seed.By = by
		}
		return r.Pin(p, t, seed, note)
	})
}

// ErrMarked is wrapped, with a kit.Refusal, in the error for a remedy that is already there.
var ErrMarked = errors.New("the remedy is already in place")

// refusal is a kit.Refusal that also matches its cause.
type refusal struct {
	kit.Refusal
	cause error
}

func (r refusal) Unwrap() []error { return []error{r.Refusal, r.cause} }

func alreadyMarked(m kit.Mark) error {
	state := "pinned"
	if m.Remedy == flake.Quarantine {
		state = "quarantined"
	}
	return refusal{kit.Refusal(fmt.Sprintf("the test is already %s, in %s line %d", state, m.Path, max(m.Line, 1))), ErrMarked}
}

// mark makes an edit, and checks that it can be found again and so lifted.
func mark(p kit.Project, t flake.Test, remedy flake.Remedy, edit func(kit.Runner, flake.Test) ([]kit.Change, error)) ([]kit.Change, error) {
	t, err := Resolve(p, t)
	if errors.Is(err, kit.ErrLookup) {
		return nil, err
	} else if err != nil {
		return nil, refusal{kit.Refusal(err.Error()), err}
	}
	marks, err := sourceMarks(p, t)
	if err != nil {
		return nil, err
	}
	// A person's skip that cannot be undone is often conditional, and a pin in
	// the config is often for order alone: neither stands in the way.
	if i := slices.IndexFunc(marks, func(m kit.Mark) bool { return m.Remedy == remedy && (m.Ours || m.Undo != nil && !m.SuiteWide) }); i >= 0 {
		return nil, alreadyMarked(marks[i])
	}
	r, _ := Named(t.Runner)
	changes, err := edit(r, t)
	if err != nil {
		return nil, err
	}
	if marks, err = Marks(changed(p, changes), t); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(marks, func(m kit.Mark) bool { return m.Remedy == remedy && m.Ours && !m.Gate }) {
		return nil, kit.Refusal("the edit could not be found again afterwards, so it could not be undone")
	}
	return changes, nil
}

func changed(p kit.Project, changes []kit.Change) kit.Project {
	p.Tree = kit.Overlay(p.Tree, changes)
	return p
}

func sourceMarks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	if r, ok := Named(t.Runner); ok && r.Marks != nil {
		return r.Marks(p, t)
	}
	return nil, nil
}

// Marks finds the skips, pins and gate files that apply to a test, people's
// too. It fails as Resolve does, unless a gate file lists the test.
func Marks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	t, unresolved := Resolve(p, t)
	if errors.Is(unresolved, kit.ErrLookup) {
		return nil, unresolved
	}
	gates, err := gateMarks(p, t)
	switch {
	case err != nil, unresolved != nil && len(gates) == 0:
		return nil, cmp.Or(err, unresolved)
	case unresolved != nil:
		return gates, nil
	}
	marks, err := sourceMarks(p, t)
	return append(marks, gates...), err
}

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
		return nil, kit.Refusal(fmt.Sprintf("the %s in %s line %d cannot be taken out safely; remove it by hand", remedy, left[0].Path, left[0].Line))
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
	statesNeed = kit.Lazy(`(?i)\b(?:needs?|requires?|only (?:on|in|with|for)|manual(?:ly)?|by hand|destructive|dangerous|un(?:supported|available|implemented)|` +
		`not (?:yet )?(?:on|for|supported|available|implemented|installed)|no (?:gpu|cuda|network|database|device|hardware|credentials))\b`)
	saysFlaky = kit.Lazy(`(?i)flak|intermittent|sporadic|random|unstable|sometimes|occasional|\bfix|investigat|/issues/\d|#\d`)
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

// undo takes out one mark at a time, since each Undo is written against the file as it then is.
func undo(p kit.Project, t flake.Test, wanted func(kit.Project, kit.Mark) bool) (changes []kit.Change, left []kit.Mark, err error) {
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
