package python

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// runFile is the file to hand to a runner, or "" if neither it nor its module is known.
func runFile(p kit.Project, t flake.Test) string {
	switch {
	case t.Target != "" && t.Wrapper == "" && strings.HasSuffix(t.Target, ".py"):
		return p.RepoPath(t.Target)
	case t.File == "" && t.Package != "":
		return p.RepoPath(moduleFile(t.Package))
	}
	return t.File
}

// operands names what a run covers, for the runners that take files.
func operands(p kit.Project, spec kit.Spec, dir string, name func(file string, t flake.Test) string) []string {
	words := list.Map(spec.InOrder(), func(t flake.Test) string { return name(kit.OperandFrom(dir, runFile(p, t)), t) })
	if len(words) == 0 && !spec.Whole {
		return []string{kit.OperandFrom(dir, runFile(p, spec.Test))}
	}
	return words
}

func pytestCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t, seed := spec.Test, spec.Seed
	file := runFile(p, t)
	c := launch(p, spec, file, "pytest")
	switch {
	case file != "":
		c.Add(operands(p, spec, c.Dir, nodeIn)...)
	case spec.Scope == flake.Suite:
	case slices.ContainsFunc(kit.Titles(t), func(s string) bool { return identifier().FindString(s) != s }):
		return c, kit.Refusal("pytest cannot select " + t.Name + " without its file")
	default:
		c.Add("-k", join(" and ", "", t))
	}
	if spec.OwnSeed() != "" && seed.By != kit.ByShuffle {
		c.Add(seedFlag(seed) + "=" + seed.Value)
	}
	// Under CI, Hypothesis loads a profile that ignores the seed. A project's own choice stands.
	if conftest, _ := p.Nearest(file, "conftest.py"); seed.By == byHypothesis && !p.Contains(conftest, "load_profile") {
		c.Add("--hypothesis-profile=default")
	}
	if spec.Scratch == "" {
		return c, nil
	}
	// The log is read, not a JUnit report: that hides a failure which a retry made up for.
	// --verbosity and --maxfail overrule any -q and -x in the project's options.
	c.Add("--verbosity=1", "--color=no", "--maxfail=0", "-o", "cache_dir="+filepath.Join(spec.Scratch, "pytest-cache"))
	addPlugin(&c, spec)
	return c, nil
}

func noseCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	file := runFile(p, spec.Test)
	c := launch(p, spec, file, "nosetests")
	if file == "" && spec.Scope != flake.Suite {
		return c, kit.Refusal("nose cannot select " + spec.Test.Name + " without its file")
	}
	if file != "" {
		// nose cannot pick one case of a generator, so all of them run.
		c.Add(operands(p, spec, c.Dir, func(file string, t flake.Test) string { return file + ":" + dottedTitles(t) })...)
	}
	if spec.Scratch != "" {
		// The log names a test by its docstring, and the report by its name.
		c.Reports = filepath.Join(spec.Scratch, "nose.xml")
		c.Add("--with-xunit", "--xunit-file="+c.Reports)
	}
	return c, nil
}

func unittestCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	words := djangoWords(p, t.File)
	if words == nil {
		words = []string{"python3", "-m", "unittest"}
	}
	c, verbose := launch(p, spec, t.File, words...), "-v"
	options, django := djangoOptions(p, c, spec)
	if c.Add(options...); django {
		verbose = "--verbosity=2"
	}
	selectCases(p, &c, spec, django || p.HasCommand(t.File))
	if spec.Scratch != "" {
		c.Add(verbose)
	}
	return c, nil
}

// selectCases names a run's tests to unittest, or to a project's own launcher, which discovers them by itself.
func selectCases(p kit.Project, c *kit.Command, spec kit.Spec, ownLauncher bool) {
	t, chosen := spec.Test, spec.InOrder()
	slices.SortStableFunc(chosen, func(a, b flake.Test) int {
		return cmp.Or(strings.Compare(a.File, b.File), strings.Compare(dottedTitles(a), dottedTitles(b)))
	})
	switch whole := len(chosen) == 0 && spec.Whole; {
	case whole, t.Package+t.File == "", len(t.Suite) == 0, t.Resolved && !ownLauncher && !importsFromProject(p, t.File):
		if !ownLauncher {
			c.Add("discover")
			discover(p, c, spec, chosen)
		}
		for _, t := range chosen {
			// A pattern with "*" must match the whole name; one without is a substring.
			c.Add("-k", "*."+dottedTitles(t))
		}
	case len(chosen) == 0:
		c.Add(moduleOf(p, t))
	default:
		c.Add(list.Map(chosen, func(t flake.Test) string { return join(".", moduleOf(p, t), t) })...)
	}
}

// discover says where unittest is to look, which also puts the import root on the path.
func discover(p kit.Project, c *kit.Command, spec kit.Spec, chosen []flake.Test) {
	file := runFile(p, spec.Test)
	if file == "" {
		return
	}
	elsewhere := slices.ContainsFunc(chosen, func(t flake.Test) bool { return t.File != spec.Test.File })
	oneFile := !elsewhere && (len(chosen) > 0 || !spec.Whole)
	root := importRoot(p, file)
	start := root
	if oneFile {
		start = path.Dir(file)
	}
	if c.Add("-s", kit.OperandFrom(c.Dir, start)); start != root {
		c.Add("-t", kit.OperandFrom(c.Dir, root))
	}
	if oneFile {
		c.Add("--pattern=" + path.Base(file))
	} else if !strings.HasPrefix(path.Base(file), "test") {
		c.Add("--pattern=*test*.py")
	}
}

// moduleOf prefers the file's path to a logged module, which is relative to wherever discovery started.
func moduleOf(p kit.Project, t flake.Test) string {
	if t.File == "" {
		return t.Package
	}
	name := importName(p, t.File)
	if t.Package != "" && !t.Resolved && (len(t.Package) > len(name) || strings.Contains(t.Package, ".")) {
		return t.Package
	}
	return name
}
