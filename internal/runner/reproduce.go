package runner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Failing is what is known about how a test failed.
type Failing struct {
	Seeds []flake.Seed
	Scope flake.Scope
	// Narrow is true when the test's own file was seen to fail, so a suite need be no wider.
	Narrow  bool
	Windows bool
}

// Repro holds shell lines to paste at the repository root.
type Repro struct {
	// Replay has a line for each seed that the runner can be given.
	Replay []string `json:"replay,omitempty"`
	// Repeat runs the test until it fails.
	Repeat string `json:"repeat,omitempty"`
	// PowerShell has the lines of Replay and then Repeat, for a failure on Windows.
	PowerShell []string `json:"powershell,omitempty"`
	// HowToLog is a Markdown sentence for a failure with no seed.
	HowToLog string `json:"how_to_log,omitempty"`
	// Caveat says in plain text what was guessed, or why there is no command.
	Caveat string `json:"caveat,omitempty"`
}

// Reproduce builds the commands that show a failure again. It takes the test as
// it comes, so Resolve it first where there is a tree.
func Reproduce(p kit.Project, t flake.Test, o Failing) Repro {
	var repro Repro
	var caveats []string
	if !t.Resolved {
		t, _ = adopt(p, t)
		t = establish(p, t)
	}
	if len(o.Seeds) == 0 {
		repro.HowToLog = Seeding(p, t, "").HowToLog
	}
	if commandOf(t) == nil || t.Name == "" {
		repro.Caveat = "There is no command until it is clear which test this is, and what runs it."
		return repro
	}
	if p.Tree != nil && !t.Resolved {
		caveats = append(caveats, "It is not known which file holds the test, so check that the command runs it.")
	}
	add := func(s script, err error) (line string) {
		if err != nil {
			caveats = append(caveats, "A command could not be built: "+err.Error()+".")
			return ""
		}
		if o.Windows && SafeInBatch(t) {
			repro.PowerShell = append(repro.PowerShell, s.powerShell())
		}
		return s.posix()
	}
	for _, seed := range o.Seeds {
		if line := add(replay(p, t, seed, o)); line != "" {
			repro.Replay = append(repro.Replay, line)
		}
	}
	repro.Repeat = add(repeat(p, t, o))
	repro.Caveat = strings.Join(slices.Compact(caveats), " ")
	return repro
}

// reach lists the runs to try for a seed, cheapest first. Where the scope that
// failed is unknown, a run that passes goes on to the suite that CI ran.
func reach(t flake.Test, seeding kit.Seeding, o Failing) []kit.Spec {
	alone, file := kit.Spec{Test: t, Scope: flake.Alone}, kit.Spec{Test: t, Scope: flake.Suite}
	suites := []kit.Spec{file}
	if NeedsWhole(t, seeding) && !o.Narrow {
		suites = append(suites, kit.Spec{Test: t, Scope: flake.Suite, Whole: true})
	}
	switch {
	case o.Scope == flake.Suite:
		return suites
	case o.Scope == flake.Alone, !seeding.Supported, seeding.Alone && !seeding.Order:
		return []kit.Spec{alone}
	case seeding.Alone && seeding.Values:
		return []kit.Spec{alone, kit.Last(suites)}
	}
	return suites
}

// NeedsWhole reports whether only the whole project's tests are sure to show a
// failure that a suite showed. A project's seed variable acts within a file.
func NeedsWhole(t flake.Test, seeding kit.Seeding) bool {
	return SharesProcess(t) && (seeding.Order || !flake.ValidSeedVariable(seeding.By))
}

func replay(p kit.Project, t flake.Test, seed flake.Seed, o Failing) (script, error) {
	seeding := SeedingInUse(p, t, seed.By)
	seed.By = cmp.Or(seed.By, seeding.By)
	var s script
	// A plugin's option is an error where the plugin is not installed.
	if seed.By == "" && FactsOf(t.Runner).Seeds.Plugin != nil {
		return s, unseedable(t)
	}
	for _, spec := range reach(t, seeding, o) {
		spec.Seed = seed
		c, err := Command(p, spec)
		if err != nil {
			return s, err
		}
		if !TakesSeed(p, spec, c) {
			if g, ok := flake.GeneratorOf(seed.By); ok {
				return s, noWayToSeed(g)
			}
			return s, unseedable(t)
		}
		if len(s.steps) == 0 || c.Dir == s.steps[0].Dir && Line(c) != Line(s.steps[0]) {
			s.steps = append(s.steps, c)
		}
	}
	return s, nil
}

func unseedable(t flake.Test) error {
	return kit.Refusal("nothing shows how " + t.Runner + " is given the seed, so set seed_variable in the config")
}

// TakesSeed reports whether c, built from spec, really sets the seed.
func TakesSeed(p kit.Project, spec kit.Spec, c kit.Command) bool {
	spec.Seed = flake.Seed{}
	plain, err := Command(p, spec)
	return err != nil || !sameCommand(plain, c)
}

// TakesStrain reports whether a spec's strain makes any difference to its command.
func TakesStrain(p kit.Project, spec kit.Spec) bool {
	strained, err := Command(p, spec)
	spec.Strain = kit.Strain{}
	plain, _ := Command(p, spec)
	return err == nil && !sameCommand(plain, strained)
}

func sameCommand(a, b kit.Command) bool {
	return slices.Equal(a.Args, b.Args) && slices.Equal(a.Env, b.Env) && maps.Equal(a.Files, b.Files)
}

func repeat(p kit.Project, t flake.Test, o Failing) (script, error) {
	seeding := Seeding(p, t, "")
	// With no seed to go by, a new order is no help to a test that runs alone.
	seeding.Supported = seeding.Supported && (seeding.Values || o.Scope == flake.Suite)
	if len(o.Seeds) > 0 {
		_, inTest := flake.GeneratorOf(o.Seeds[0].By)
		if _, err := replay(p, t, o.Seeds[0], o); err == nil || inTest {
			seeding = SeedingInUse(p, t, o.Seeds[0].By)
			seeding.By = cmp.Or(o.Seeds[0].By, seeding.By)
		}
	}
	spec := reach(t, seeding, o)[0]
	plain, err := Command(p, spec)
	if err != nil {
		return script{}, err
	}
	if seeding.Supported && !strings.Contains(Line(plain), roundSeed) {
		seeded := spec
		seeded.Seed = flake.Seed{Value: roundSeed, By: seeding.By}
		if c, err := Command(p, seeded); err == nil && strings.Contains(Line(c), roundSeed) {
			return script{steps: []kit.Command{c}, loop: true, fresh: true}, nil
		}
	}
	spec.Repeat = repeatRounds
	c, err := Command(p, spec)
	return script{steps: []kit.Command{c}, loop: !c.Repeats}, err
}
