package bazel

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Command runs a test of any runner through its Bazel target. For a whole target, r is empty.
func Command(p kit.Project, r kit.Runner, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	if r.Bazel.OwnCommand {
		return r.Command(p, spec)
	}
	var options []string
	if chosen := spec.Chosen(); t.Name != t.Target && len(chosen) > 0 && r.Bazel.Select != nil {
		options = r.Bazel.Select(chosen)
	}
	if spec.OwnSeed() != "" && r.Bazel.Seed != nil {
		options = append(options, handOn(r.Bazel.Seed(spec.Seed))...)
	}
	c, target, err := start(p, spec, options)
	if err != nil || spec.Scratch == "" {
		return c, err
	}
	c.Exclusive = true
	c.Add(handOn(strings.Fields(r.Bazel.Verbose))...)
	if folder, ok := strings.CutPrefix(target, "//"); ok && single(target) && r.Bazel.Report {
		if !strings.Contains(folder, ":") {
			folder += ":" + path.Base(folder)
		}
		c.Add("--symlink_prefix=" + spec.Scratch + "/bazel-")
		c.Reports = path.Join("bazel-testlogs", strings.ReplaceAll(folder, ":", "/"), "test.xml")
	}
	return c, nil
}

// Start runs a test's target with arguments for the test program.
func Start(p kit.Project, spec kit.Spec, arguments []string) (kit.Command, error) {
	c, _, err := start(p, spec, handOn(arguments))
	return c, err
}

// handOn returns the options that give arguments to the test program.
func handOn(arguments []string) []string {
	return list.Map(arguments, func(argument string) string { return "--test_arg=" + argument })
}

func start(p kit.Project, spec kit.Spec, options []string) (c kit.Command, target string, err error) {
	t := spec.Test
	if target, err = targetOf(p, t); err != nil {
		return c, "", err
	}
	c = p.Launch(spec, p.NearestDir(t.File, workspaceFiles...), Name, "test")
	if target == "" {
		// Every test below the nearest package is slow, but holds the right one.
		target = "//" + strings.TrimPrefix(kit.Rel(c.Dir, p.NearestDir(t.File, BuildFiles...))+"/", "./") + "..."
	}
	c.Add(target, "--nocache_test_results")
	c.Add(options...)
	for _, variable := range c.Env {
		c.Add("--test_env=" + variable)
	}
	c.Env, c.Detached = nil, true
	if c.Repeats = spec.Repeat > 1; c.Repeats {
		c.Add("--runs_per_test="+strconv.Itoa(spec.Repeat), "--notest_keep_going")
	}
	if spec.Scratch == "" {
		c.Add("--test_output=errors")
	} else {
		c.Add("--test_output=all", "--flaky_test_attempts=1")
	}
	return c, target, nil
}

// Filter selects tests with --test_filter, given how a runner writes each and what goes between them.
func Filter(separator string, write func(flake.Test) string) func([]flake.Test) []string {
	return func(tests []flake.Test) []string {
		return []string{"--test_filter=" + strings.Join(list.Map(tests, write), separator)}
	}
}

// Quoted returns a test's titles as regular expressions.
func Quoted(t flake.Test) []string { return list.Map(kit.Titles(t), regexp.QuoteMeta) }
