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

// Command runs a test of any runner through its Bazel target.
func Command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	target, err := Target(p, t)
	if err != nil {
		return kit.Command{}, err
	}
	c := p.Launch(t.File, p.NearestDir(t.File, workspaceFiles...), Name, "test")
	known := target != ""
	if !known {
		// Every test below the nearest package is slow, but holds the right one.
		target = "//" + strings.TrimPrefix(kit.Rel(c.Dir, p.NearestDir(t.File, buildFiles...))+"/", "./") + "..."
	}
	c.Add(target, "--nocache_test_results")
	if t.Name != t.Target && (spec.Scope != flake.Suite || spec.With != nil) {
		c.Add(selecting(t.Runner, append(slices.Clone(spec.With), t))...)
	}
	for _, variable := range kit.SeedEnv(spec.Seed) {
		c.Add("--test_env=" + variable)
	}
	if spec.Seed.Value != "" && spec.Seed.Variable() == "" {
		c.Add(seeding(t.Runner, spec.Seed)...)
	}
	if c.Repeats = spec.Repeat > 1; c.Repeats {
		c.Add("--runs_per_test="+strconv.Itoa(spec.Repeat), "--notest_keep_going")
	}
	if spec.Scratch == "" {
		c.Add("--test_output=errors")
		return c, nil
	}
	c.Add("--test_output=all", "--flaky_test_attempts=1")
	switch t.Runner {
	case "go":
		c.Add("--test_arg=-test.v")
	case "pytest", "unittest":
		c.Add("--test_arg=-v")
	case "junit", "gradle", "maven", "jasmine", "jest":
		// These print no passes, but write test.xml.
		if pkg, name, named := strings.Cut(strings.TrimPrefix(target, "//"), ":"); known && !strings.HasPrefix(target, "@") {
			if !named {
				name = path.Base(pkg)
			}
			c.Add("--symlink_prefix=" + spec.Scratch + "/bazel-")
			c.Reports = path.Join("bazel-testlogs", pkg, name, "test.xml")
		}
	}
	return c, nil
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
	case "gtest", "ctest":
		filter = each(":", func(t flake.Test, titles []string) string {
			if len(t.Suite) == 0 {
				return "*." + t.Name
			}
			name := strings.Join(t.Suite, "/") + "." + t.Name
			if t.Params != "" {
				name = "*" + name + "/*"
			}
			return name
		})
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
	case "gtest", "ctest":
		return []string{"--test_arg=--gtest_shuffle", "--test_arg=--gtest_random_seed=" + seed.Value}
	case "catch2":
		return []string{"--test_arg=--order=rand", "--test_arg=--rng-seed=" + seed.Value}
	case "go":
		return []string{"--test_arg=-test.shuffle=" + seed.Value}
	case "ginkgo":
		return []string{"--test_arg=-ginkgo.seed=" + seed.Value}
	case "pytest":
		if seed.By == "hypothesis" {
			return []string{"--test_arg=--hypothesis-seed=" + seed.Value}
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
