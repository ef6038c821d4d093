// Package runner is the one door to every test runner: reading results,
// finding tests, building commands and editing source.
package runner

import (
	"fmt"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/cpp"
	"github.com/flaketender/flaketender/internal/runner/custom"
	"github.com/flaketender/flaketender/internal/runner/dotnet"
	"github.com/flaketender/flaketender/internal/runner/exunit"
	"github.com/flaketender/flaketender/internal/runner/golang"
	"github.com/flaketender/flaketender/internal/runner/js"
	"github.com/flaketender/flaketender/internal/runner/jvm"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/phpunit"
	"github.com/flaketender/flaketender/internal/runner/python"
	"github.com/flaketender/flaketender/internal/runner/ruby"
	"github.com/flaketender/flaketender/internal/runner/rust"
	"github.com/flaketender/flaketender/internal/runner/small"
)

// runners is tried in order, so a runner with a distinctive notation goes first.
var runners = []kit.Runner{
	// Go.
	golang.Ginkgo(),
	golang.Go(),

	described,

	// Each of these has a notation that only its own tests fit.
	small.Dart(),
	small.XCTest(),
	small.Cypress(),
	small.ScalaTest(),
	small.Julia(),
	small.Testthat(),

	// Python.
	python.Pytest(),
	python.Unittest(),
	python.Nose(),

	// JavaScript.
	js.Jest(),
	js.Vitest(),
	js.Mocha(),
	js.Jasmine(),
	js.Playwright(),
	js.Node(),

	// JVM and .NET.
	jvm.Gradle(),
	jvm.Maven(),
	jvm.JUnit(),
	dotnet.Runner(),

	// Ruby, Elixir and PHP.
	ruby.RSpec(),
	ruby.Minitest(),
	exunit.Runner(),
	phpunit.Runner(),

	// C++ and Rust.
	rust.Cargo(),
	cpp.GoogleTest(),
	cpp.Catch2(),
	cpp.CTest(),
}

// buildSystem can start the tests of any runner, by the command that throughBuildSystem builds.
var buildSystem, throughBuildSystem = bazel.Wrapper(), bazel.Command

// described is the runner that a config describes. Only a project can say which tests are its own.
var (
	described                           = custom.Runner()
	describes, describedReadings, adopt = custom.Describes, custom.Readings, custom.Adopt
	// CheckRule finds the first fault in what a rule of the config says of that runner.
	CheckRule = custom.Check
)

// Example is the runner to show where a project's own is not known.
const Example = "pytest"

// Names lists the runners.
func Names() []string { return list.Map(runners, func(r kit.Runner) string { return r.Name }) }

// Named returns the runner of that name.
func Named(name string) (kit.Runner, bool) {
	return kit.First(runners, func(r kit.Runner) bool { return r.Name == name })
}

func unknownRunner(name string) error {
	return kit.Refusal(fmt.Sprintf("there is no runner %q; use one of %s", name, strings.Join(Names(), ", ")))
}
