package rust

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// shuffle is the Seed.By of --shuffle-seed.
const shuffle = "shuffle"

func seeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if seeding, ok := p.SourceSeeding(t, by, listTests); ok {
		return seeding
	}
	// Shuffling is unstable, so it is for projects whose logs show that they use it.
	return kit.Seeding{
		By: by, Supported: by == shuffle, Order: by == shuffle,
		HowToLog: "Read the seed from a variable and print it, as in `println!(\"TEST_SEED={seed}\")`: " +
			"cargo shows a failed test's output.",
	}
}

// goOn keeps another test's failure from cutting a sweep's suite short, which would leave its passes uncounted.
func goOn(c *kit.Command, spec kit.Spec) {
	const option = "--no-fail-fast"
	if spec.Scratch != "" && spec.Scope == flake.Suite && !slices.Contains(c.Args, option) {
		c.Add(option)
	}
}

func command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c := launch(p, spec)
	own, forBinary := kit.CutAtDashes(p.Settings(t.File).Args)
	c.Add(own...)
	nextest := slices.Contains(c.Args, "nextest")
	if spec.Scratch != "" && !nextest && !isDocTest(t.Name) {
		c.Before = [][]string{append(slices.Clone(c.Args), "--no-run")}
	}
	goOn(&c, spec)
	flags := selection(spec)
	seed := spec.OwnSeed()
	if seed != "" {
		if _, err := strconv.ParseUint(seed, 10, 64); err != nil || nextest {
			return c, kit.Refusal("only cargo test shuffles, and with a decimal seed of at most 64 bits")
		}
		c.Env = append(c.Env, "RUSTC_BOOTSTRAP=1") // It lets a stable toolchain take the flag.
		flags = append(flags, "-Zunstable-options", "--shuffle-seed", seed)
	}
	// On one thread the order holds, and a test is named before it can crash.
	ordered, sweptAlone := seed != "" || len(spec.With) > 0, spec.Scratch != "" && spec.Scope != flake.Suite
	if !nextest && (ordered || sweptAlone) {
		flags, forBinary = append(flags, oneThread), withoutThreads(forBinary)
	}
	if flags != nil {
		c.Add("--")
		c.Add(flags...)
	}
	c.Args = kit.JoinArgs(c.Args, forBinary)
	return c, nil
}

const oneThread = "--test-threads=1"

// withoutThreads takes out an option that a test binary refuses to be given twice.
func withoutThreads(args []string) []string {
	if i := slices.Index(args, "--test-threads"); i >= 0 {
		return slices.Concat(args[:i], args[min(i+2, len(args)):])
	}
	return list.Filter(args, func(arg string) bool { return !strings.HasPrefix(arg, "--test-threads=") })
}

// selection returns the test binary's arguments that pick the tests.
func selection(spec kit.Spec) []string {
	t, paths := spec.Test, list.Map(spec.Chosen(), testPath)
	switch {
	case isDocTest(t.Name):
		// Rustdoc splits a filter at its spaces.
		_, item, _ := strings.Cut(t.Name, " - ")
		item, _, _ = strings.Cut(item, " ")
		return typedItem().FindStringSubmatch(item)
	case len(paths) > 0 && (t.Resolved || len(t.Suite) > 0):
		// A name without its modules is only part of the path.
		return append([]string{"--exact"}, paths...)
	}
	return paths
}

var typedItem = kit.Lazy(`^\w[\w:<>]*$`)

func launch(p kit.Project, spec kit.Spec) kit.Command {
	t := spec.Test
	if t.Resolved && !spec.Whole {
		of := targetOf(p, t.File)
		c := p.Launch(spec, of.dir, cargoName, "test")
		c.Add(of.flags...)
		return c
	}
	dir := "."
	if dirs, _ := detect(p); len(dirs) == 1 {
		dir = dirs[0]
	}
	c := p.Launch(spec, dir, cargoName, "test", "--workspace")
	if isDocTest(t.Name) {
		c.Add("--doc")
	}
	return c
}
