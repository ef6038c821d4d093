package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// The modes of quarantine.
const (
	// ModeSkip adds the runner's own skip.
	ModeSkip = "skip"
	// ModeGate leaves the test running, and lists it for `flaketender gate`.
	ModeGate = "gate"
)

// Quarantine returns the changes that keep a test from failing the build. A kit.Refusal says why there are none.
func Quarantine(p kit.Project, t flake.Test, mode string, note kit.Note) ([]kit.Change, error) {
	switch mode {
	case ModeGate:
		return addToGate(p, t, note)
	case ModeSkip, "":
	default:
		return nil, kit.Refusal(fmt.Sprintf("there is no quarantine mode %q; use skip or gate", mode))
	}
	changes, err := addRemedy(p, t, flake.Quarantine, func(r kit.Runner, t flake.Test) ([]kit.Change, error) {
		if r.Quarantine == nil {
			return nil, kit.Refusal(r.Name + " has no skip mark that flaketender can add")
		}
		return r.Quarantine(p, t, note)
	})
	if errors.As(err, new(kit.Refusal)) && !errors.Is(err, ErrMarked) {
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
	return addRemedy(p, t, flake.Pin, func(r kit.Runner, t flake.Test) ([]kit.Change, error) {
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
	why := fmt.Sprintf("the test is already %s, in %s line %d", state, m.Path, max(m.Line, 1))
	return refusal{kit.Refusal(why), ErrMarked}
}

// editor writes a remedy for a resolved test.
type editor func(kit.Runner, flake.Test) ([]kit.Change, error)

// addRemedy makes an edit, and checks that it can be found again and so lifted.
func addRemedy(p kit.Project, t flake.Test, remedy flake.Remedy, edit editor) ([]kit.Change, error) {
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
	inTheWay := func(m kit.Mark) bool { return m.Remedy == remedy && (m.Ours || m.Undo != nil && !m.SuiteWide) }
	if m, ok := kit.First(marks, inTheWay); ok {
		return nil, alreadyMarked(m)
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
