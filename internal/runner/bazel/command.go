package bazel

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Command runs a test of any runner through its Bazel target. For a whole target, r is empty.
func Command(p kit.Project, r kit.Runner, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	// These two are programs that take their usual flags, which they hand to Start themselves.
	if r.Name == "gtest" || r.Name == "catch2" {
		return r.Command(p, spec)
	}
	var options []string
	if chosen := spec.Chosen(); t.Name != t.Target && len(chosen) > 0 {
		options = selecting(r.Name, chosen)
	}
	if spec.Seed.Value != "" && spec.Seed.Variable() == "" {
		options = append(options, seeding(r.Name, spec.Seed)...)
	}
	c, target, err := start(p, spec, options)
	if err != nil || spec.Scratch == "" {
		return c, err
	}
	switch r.Name {
	case "go":
		c.Add("--test_arg=-test.v")
	case "pytest", "unittest":
		c.Add("--test_arg=-v")
	case "junit", "gradle", "maven", "jasmine", "jest":
		// These print no passes, but write test.xml.
		if folder, ok := strings.CutPrefix(target, "//"); ok && single(target) {
			if !strings.Contains(folder, ":") {
				folder += ":" + path.Base(folder)
			}
			c.Add("--symlink_prefix=" + spec.Scratch + "/bazel-")
			c.Reports = path.Join("bazel-testlogs", strings.ReplaceAll(folder, ":", "/"), "test.xml")
		}
	}
	return c, nil
}

// Start runs a test's target with arguments for the test program.
func Start(p kit.Project, spec kit.Spec, arguments []string) (kit.Command, error) {
	options := make([]string, len(arguments))
	for i, argument := range arguments {
		options[i] = "--test_arg=" + argument
	}
	c, _, err := start(p, spec, options)
	return c, err
}

func start(p kit.Project, spec kit.Spec, options []string) (c kit.Command, target string, err error) {
	t := spec.Test
	if target, err = Target(p, t); err != nil {
		return c, "", err
	}
	c = p.Launch(t.File, p.NearestDir(t.File, workspaceFiles...), Name, "test")
	if target == "" {
		// Every test below the nearest package is slow, but holds the right one.
		target = "//" + strings.TrimPrefix(kit.Rel(c.Dir, p.NearestDir(t.File, buildFiles...))+"/", "./") + "..."
	}
	c.Add(target, "--nocache_test_results")
	c.Add(options...)
	for _, variable := range kit.SeedEnv(spec.Seed) {
		c.Add("--test_env=" + variable)
	}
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

// selecting returns the options that pick tests. Bazel only hands --test_filter
// on, so its syntax is each framework's own.
func selecting(runner string, tests []flake.Test) []string {
	each := func(separator string, write func(t flake.Test, titles []string) string) string {
		parts := make([]string, len(tests))
		for i, t := range tests {
			parts[i] = write(t, append(slices.Clone(t.Suite), t.Name))
		}
		return strings.Join(parts, separator)
	}
	var filter string
	switch runner {
	case "go":
		filter = each("|", func(_ flake.Test, titles []string) string { return "^" + strings.Join(quoted(titles), "$/^") + "$" })
	case "junit", "gradle", "maven":
		filter = each("|", func(t flake.Test, _ []string) string {
			return regexp.QuoteMeta(strings.TrimPrefix(t.Package+"."+strings.Join(t.Suite, "$"), ".")+"#"+t.Name) + `(\[|$)`
		})
	case "pytest", "unittest", "nose":
		filter = each(" ", func(_ flake.Test, titles []string) string { return strings.Join(titles, ".") })
	case "jasmine", "jest", "mocha", "vitest":
		filter = each("|", func(t flake.Test, titles []string) string {
			// The part of a title that Params stands for is generated.
			if t.Params != "" {
				return strings.Join(quoted(titles), " .*") + "$"
			}
			return strings.Join(quoted(titles), " ") + "$"
		})
	case "cargo":
		return strings.Split(each("\n", func(_ flake.Test, titles []string) string {
			return "--test_arg=" + strings.TrimLeft(strings.Join(titles, "::"), "-")
		}), "\n")
	default:
		return nil
	}
	return []string{"--test_filter=" + filter}
}

func quoted(titles []string) []string {
	for i, title := range titles {
		titles[i] = regexp.QuoteMeta(title)
	}
	return titles
}

// seeding returns the options that give a runner its own seed, or none if Bazel has no way to.
func seeding(runner string, seed flake.Seed) []string {
	switch runner {
	case "go":
		return []string{"--test_arg=-test.shuffle=" + seed.Value}
	case "ginkgo":
		return []string{"--test_arg=-ginkgo.seed=" + seed.Value}
	case "pytest":
		if seed.By == "hypothesis" || seed.By == "random-order" {
			return []string{"--test_arg=--" + seed.By + "-seed=" + seed.Value}
		}
		return []string{"--test_arg=--randomly-seed=" + seed.Value}
	case "jasmine":
		return []string{"--test_arg=--random=true", "--test_arg=--seed=" + seed.Value}
	case "jest":
		return []string{"--test_arg=--randomize", "--test_arg=--seed=" + seed.Value}
	case "junit", "gradle", "maven":
		property := "junit.jupiter.execution.order.random.seed"
		if seed.By == "randomizedtesting" {
			property = "tests.seed"
		}
		return []string{"--test_arg=--jvm_flag=-D" + property + "=" + seed.Value}
	}
	return nil
}
