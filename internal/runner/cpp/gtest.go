package cpp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxGtestSeed is where GoogleTest starts to fold seeds.
const maxGtestSeed = 99999

var (
	gtestMacro  = kit.Lazy(`(?m)^[ \t]*((?:[A-Z]+_)*TEST(?:_[FP])?)\s*\(`)
	gtestArgs   = kit.Lazy(`^\s*(\w+)\s*,\s*(\w+)\s*$`)
	gtestFilter = kit.Lazy(`^[\w/.*]+$`)
)

var gtests = kit.Outline[definition]{All: gtestsIn, Meant: gtestsNamed}

func gtestsIn(_ kit.Project, src *kit.Source, _ flake.Test) (found []definition) {
	for _, d := range macros(src, gtestMacro()) {
		if names := gtestArgs().FindStringSubmatch(d.args.Of(src.Code)); names != nil {
			d.Test.Runner, d.Test.Name = gtestName, strings.TrimPrefix(names[2], disabled)
			d.Test.Suite = []string{strings.TrimPrefix(names[1], disabled)}
			found = append(found, d)
		}
	}
	return found
}

// gtestsNamed keeps the name's prefix, which the definition does not show.
func gtestsNamed(p kit.Project, src *kit.Source, t flake.Test) (found []definition) {
	for _, d := range gtestsIn(p, src, t) {
		suite := d.Test.Suite[0]
		switch {
		case len(t.Suite) == 0 && d.Test.Name == t.Name:
			found = append(found, d)
		// A stack frame does not show which underscore parts the suite from the name.
		case len(t.Suite) > 0 && kit.Last(t.Suite)+"_"+t.Name == suite+"_"+d.Test.Name:
			d.Test.Suite = append(slices.Clone(t.Suite[:len(t.Suite)-1]), suite)
			found = append(found, d)
		}
	}
	return found
}

func locateGtest(p kit.Project, t flake.Test) ([]flake.Test, error) {
	needle := t.Name[strings.LastIndexByte(t.Name, '_')+1:]
	return gtests.Locate(p, t, kit.Search{Among: sources, Match: mayHoldTests(p, t), Needle: needle})
}

func listGtest(p kit.Project, t flake.Test) ([]flake.Test, error) { return listBeside(p, t, gtests) }

func gtestSeeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if seeding, ok := p.SourceSeeding(t, by, listGtest); ok {
		return seeding
	}
	return kit.Seeding{
		Supported: true, Order: true, Values: p.Contains(t.File, "random_seed()"), Alone: true, Max: maxGtestSeed,
		HowToLog: "`--gtest_shuffle` prints its seed; " +
			"for random values, seed them from `testing::UnitTest::GetInstance()->random_seed()`.",
	}
}

// filterFor matches a test, and every instance of it where the name does not pick one.
func filterFor(p kit.Project, t flake.Test) (string, error) {
	id := gtestID(t)
	if !gtestFilter().MatchString(id) {
		return "", kit.Refusal(strconv.Quote(id) + " is not the name of a GoogleTest")
	}
	macro := "TEST"
	if d, err := gtests.Open(p, t); err == nil {
		macro = d.macro
	}
	suite := strings.Join(t.Suite, "/")
	if len(t.Suite) == 1 && strings.HasSuffix(macro, "_P") {
		id, suite = "*/"+id, "*/"+suite
	}
	switch {
	case len(t.Suite) == 0:
		return "*." + id + ":*." + id + "/*", nil
	case t.Params != "":
	case strings.HasPrefix(macro, "TYPED_"):
		return suite + "/*." + t.Name, nil
	case strings.HasSuffix(macro, "_P") || len(t.Suite) > 1:
		return id + "/*", nil
	}
	return id, nil
}

// gtestSettings returns pairs of a flag's name and value.
func gtestSettings(p kit.Project, spec kit.Spec) (settings [][2]string, err error) {
	var filters []string
	for _, t := range spec.Chosen() {
		filter, err := filterFor(p, t)
		if err != nil {
			return nil, err
		}
		filters = append(filters, filter)
	}
	if filters != nil {
		settings = append(settings, [2]string{"filter", strings.Join(filters, ":")})
	}
	if spec.OwnSeed() != "" {
		if _, err := strconv.ParseInt(spec.Seed.Value, 10, 32); err != nil {
			return nil, kit.Refusal("GoogleTest takes a decimal seed from 1 to 99999")
		}
		settings = append(settings, [2]string{"shuffle", ""}, [2]string{"random_seed", spec.Seed.Value})
	}
	return settings, nil
}

func gtestCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	settings, err := gtestSettings(p, spec)
	if err != nil {
		return kit.Command{}, err
	}
	flags := list.Map(settings, func(s [2]string) string { return strings.TrimSuffix("--gtest_"+s[0]+"="+s[1], "=") })
	t := spec.Test
	if usesBazel(p, spec.Test) {
		return bazel.Start(p, spec, flags)
	}
	if c, ok := direct(p, spec); ok && (t.Wrapper != ctestName || len(c.Before) == 0) {
		c.Add(flags...)
		return c, nil
	}
	// CTest knows where the program is and what it needs, and hands it the flags as variables.
	var names []string
	if t.Wrapper == ctestName && t.Target != "" {
		names = append(names, t.Target)
	}
	c := viaCTest(p, spec, names...)
	for _, s := range settings {
		c.Env = append(c.Env, "GTEST_"+strings.ToUpper(s[0])+"="+cmp.Or(s[1], "1"))
	}
	return c, nil
}

// usesBazel is true for a test whose log said so, or whose project has only Bazel to build it.
func usesBazel(p kit.Project, t flake.Test) bool {
	return t.Wrapper == bazel.Name || !p.HasNear(t.File, cmakeLists) && bazel.Builds(p, t.File)
}

// pinGtestSeed gives GoogleTest its own seed, in the CTest entry of its program.
func pinGtestSeed(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	e, ok := entryOf(p, t)
	if !ok || strings.Contains(e.Of(e.Bare), "random_seed") {
		return nil, kit.Refusal("no add_test was found that could set the seed; " +
			"use --gtest_random_seed=" + seed.Value + " where CI runs the program")
	}
	return e.setVariable("GTEST_RANDOM_SEED", seed, note)
}
