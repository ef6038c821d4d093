package runner

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Command builds one run of a test. The test and seed may come from a thread:
// whatever in them could act as an option or name a program is refused.
func Command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	build := commandOf(spec.Test)
	if build == nil {
		return kit.Command{}, unknownRunner(spec.Test.Runner)
	}
	if err := CheckSeed(spec.Seed); err != nil {
		return kit.Command{}, err
	}
	spec.Test = confined(p, spec.Test)
	p = forRunner(p, spec.Test)
	args, env := seedGenerator(p, &spec)
	c, err := build(p, spec)
	if err != nil {
		return kit.Command{}, err
	}
	c.Args, c.Env = append(c.Args, args...), slices.Concat(c.Env, env, strainVariables(spec))
	c.Dir = path.Clean(c.Dir)
	c = asConfigured(p, spec, c)
	return c, checkWords(c, spec.Test)
}

// strainVariables sets what of a strain needs only a variable. A build system would keep those from the test.
func strainVariables(spec kit.Spec) (env []string) {
	if WrapsAny(spec.Test.Wrapper) {
		return nil
	}
	runtime, strain := FactsOf(spec.Test.Runner).Runtime, spec.Strain
	for _, variable := range runtime.Threads {
		if strain.Threads > 0 {
			env = append(env, strings.ReplaceAll(variable, "%d", strconv.Itoa(strain.Threads)))
		}
	}
	if hash := runtime.HashSeed; strain.Hash && hash != "" && spec.Seed.Value != "" && spec.Seed.By != hash {
		env = append(env, hash+"="+spec.Seed.Value)
	}
	if strain.Zone != "" {
		env = append(env, "TZ="+strain.Zone)
	}
	return env
}

// Provoke returns the test as it must be built for its failures to show, as under a race detector.
func Provoke(t flake.Test, failures []*flake.Failure) flake.Test {
	if r, _ := Named(t.Runner); r.Provoke != nil {
		for _, f := range failures {
			t = r.Provoke(t, *f)
		}
	}
	return t
}

// commandOf returns what builds a test's command, or nil. The build system can run a target whose runner is unknown.
func commandOf(t flake.Test) func(kit.Project, kit.Spec) (kit.Command, error) {
	r, _ := Named(t.Runner)
	if WrapsAny(t.Wrapper) {
		return func(p kit.Project, spec kit.Spec) (kit.Command, error) { return throughBuildSystem(p, r, spec) }
	}
	return r.Command
}

// CheckSeed refuses a seed, or what sets it, that is not safe in a command. An empty one passes.
func CheckSeed(seed flake.Seed) error {
	switch {
	case seed.Value != "" && !flake.ValidSeed(seed.Value):
		return kit.Refusal(fmt.Sprintf("%q is not a seed; give a decimal or hex number", seed.Value))
	case !validSeedBy(seed.By):
		return kit.Refusal(fmt.Sprintf("%q cannot set a seed; a variable must be in capitals and hold SEED", seed.By))
	}
	return nil
}

func validSeedBy(by string) bool {
	return flake.ValidSeedVariable(by) || strings.Trim(by, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

// confined keeps a test's paths inside the repository.
func confined(p kit.Project, t flake.Test) flake.Test {
	outside := func(file string) bool {
		clean := kit.CleanPath(file)
		return path.IsAbs(clean) || strings.HasPrefix(clean+"/", "../")
	}
	if t.File != "" && (!t.Resolved || outside(t.File)) {
		t.File = p.RepoPath(t.File)
	}
	if label := WrapsAny(t.Wrapper) && strings.HasPrefix(t.Target, "//"); !label && outside(t.Target) {
		t.Target = kit.GuessPath(t.Target)
	}
	return t
}

func checkWords(c kit.Command, t flake.Test) error {
	words := slices.Concat(append(slices.Clone(c.Before), c.Args)...)
	hasControl := strings.ContainsFunc(strings.Join(slices.Concat(words, c.Env), " "), unicode.IsControl)
	if len(c.Args) == 0 || hasControl {
		return kit.Refusal("the test's name cannot be written on a command line")
	}
	for _, value := range untrusted(t) {
		optionLike := len(value) > 1 && (value[0] == '-' || value[0] == '@' && !WrapsAny(t.Wrapper))
		// A runner may have escaped the value on its way in.
		opens := func(word string) bool { return strings.HasPrefix(strings.ReplaceAll(word, `\`, ""), value) }
		if optionLike && slices.ContainsFunc(words, opens) {
			return kit.Refusal(fmt.Sprintf("%q would be read as an option", value))
		}
	}
	return nil
}

func untrusted(t flake.Test) []string {
	return append([]string{t.File, t.Package, t.Name, t.Params, t.Target}, t.Suite...)
}

// Seeding says how a test gets a seed, given what set a logged one, or "".
func Seeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if !validSeedBy(by) {
		by = ""
	}
	if g, ok := flake.GeneratorOf(by); ok {
		return generatorSeeding(p, t, g)
	}
	r, _ := Named(t.Runner)
	if r.Seeding != nil {
		return r.Seeding(p, t, by)
	}
	if seeding, ok := p.SourceSeeding(t, by, r.List); ok {
		return seeding
	}
	return kit.Seeding{HowToLog: kit.UseSeedVariable}
}

// SeedingInUse is Seeding for a test that has failed under a seed. That shows
// the runner's own to be in use, even if only CI's command line turns it on.
func SeedingInUse(p kit.Project, t flake.Test, by string) kit.Seeding {
	seeding := Seeding(p, t, by)
	if _, inTest := flake.GeneratorOf(by); !seeding.Supported && !inTest {
		seeding.Supported, seeding.Order = true, true
	}
	return seeding
}

// SharesProcess reports whether tests in other files or packages run in the
// same process as this one, and so can change its outcome.
func SharesProcess(t flake.Test) bool {
	return FactsOf(t.Runner).Isolation != kit.PerUnit && !WrapsAny(t.Wrapper)
}

// List returns the tests of the suite around a resolved test.
func List(p kit.Project, t flake.Test) ([]flake.Test, error) {
	r, ok := Named(t.Runner)
	if !ok || r.List == nil {
		return nil, kit.Refusal("flaketender cannot pick out several tests for " + t.Runner)
	}
	tests, err := r.List(p, t)
	for i := range tests {
		tests[i] = Identify(tests[i])
	}
	return tests, err
}
