package kit

import (
	"regexp"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
)

// Facts is what the rest of flaketender knows of a runner without asking it to
// do anything. Naming, Isolation and Setup are required, and Programs or Words.
type Facts struct {
	Naming    flake.Naming
	Isolation Isolation
	// ExactIDs is true if it takes back any id that it prints, though no source declares such a test or case.
	ExactIDs bool
	// Sources holds the endings of the files for which this is the commonest runner. The longest ending wins.
	Sources []string
	// RunsAnySource is true if a file with one of those endings is enough to give it a test, whatever else runs it.
	RunsAnySource bool
	// Provisional is true of the runner that a test has until its build tool is known.
	Provisional bool
	// StartedBy is the runner that has one test for a whole suite of this one's.
	StartedBy string

	Programs []Program
	Options  Options
	// Setup is what a workflow usually does before the tests can run.
	Setup []Setup

	// Dialect is how its JUnit reports differ from plain ones, if they do.
	Dialect *junit.Dialect
	Seeds   Seeds
	Runtime Runtime
	Bazel   UnderBazel
	Thread  Thread
}

// Declare makes a runner's naming known to flake.Same, and returns the facts. Call it to initialise a variable.
func Declare(runner string, facts Facts) Facts {
	flake.DeclareNaming(runner, facts.Naming)
	return facts
}

// Isolation is which tests share a process, and so can change each other's outcome.
type Isolation int

// The kinds of Isolation.
const (
	// OneProcess runs the whole project together.
	OneProcess Isolation = iota + 1
	// PerUnit gives each file, package or binary a process of its own.
	PerUnit
)

// Program is a command that starts the runner.
type Program struct {
	Name string
	// Verbs holds words of which some argument has one, where the program does more than test.
	Verbs []string
	// Selectors are the options whose value names a test.
	Selectors []string
	// BareNames is true if any operand may be a test's name.
	BareNames bool
	// ProjectSeed is an option for a seed that it does not have, so that the project must have added it.
	ProjectSeed string
	// Listing starts the lines of its log that look like commands, but are failures with a title after " # ".
	Listing string
	// Wrapper is the Test.Wrapper that it implies. Its Target follows TargetOption, or starts with TargetPrefix.
	Wrapper, TargetOption, TargetPrefix string
	// WindowsSuffix completes the name of a script on Windows. AlsoCalled is its name on some systems.
	WindowsSuffix, AlsoCalled string
}

// Setup is a workflow's action for the tools, and a script for a project's dependencies. Either may be empty.
type Setup struct {
	Action string
	// With holds the action's inputs, as names and values in turn.
	With   []string
	Script string
}

// Seeds is what holds of a runner's seeds whatever the project.
type Seeds struct {
	// OnlyShuffles is true if its own seed does nothing but shuffle tests, and only when asked to.
	OnlyShuffles bool
	// PinsValues is true if its pin seeds the generator that a test makes itself.
	PinsValues bool
	// Generators gives, by Seed.By, the arguments that seed a generator inside a test.
	Generators map[string]func(seed string) []string
	// Plugin is one that seeds tests just by being installed.
	Plugin *Plugin
}

// Runtime is how recipes reach what the tests run on.
type Runtime struct {
	// Threads holds the variables that set how many threads run at once, with %d for the number.
	Threads []string
	// HashSeed is the variable that decides the order of sets.
	HashSeed string
	// OwnClock is true if it reads the time without the C library, so that libfaketime cannot move it.
	OwnClock bool
}

// Plugin is how to learn that one is installed: with Args and Env added, the runner prints Sign and runs no test.
type Plugin struct {
	By, Sign  string
	Args, Env []string
}

// UnderBazel is how `bazel test` drives the runner. Bazel only hands options on, so each has its own syntax.
type UnderBazel struct {
	// OwnCommand is true if the runner's Command starts Bazel itself.
	OwnCommand bool
	// Select returns Bazel's options that pick tests, and Seed the runner's own arguments that set its seed.
	Select func([]flake.Test) []string
	Seed   func(flake.Seed) []string
	// Verbose is the argument that has it print passes. If it prints none but writes test.xml, Report is true.
	Verbose string
	Report  bool
}

// Thread is how the runner shows in an issue's text.
type Thread struct {
	// Words name the runner and nothing else.
	Words []string
	// TestWords show that a sentence is about tests. ToolWords do so before a word such as "run".
	TestWords, ToolWords []string
	// Options name a test and show the runner, whatever the program.
	Options []string
	// Extensions are those of a language that has no other runner.
	Extensions []string
	// These point to the runner in a trace: surest a test's file, then its language, then its framework.
	TestFiles, LanguageSigns, FrameworkSigns []string
	// Opens is true of a first line of its log.
	Opens func(line string) bool
	// Frames find a test in a line of a trace or of pasted source.
	Frames []Frame
	// Keyword stands before the name of a marked test in pasted source, in no other runner's language.
	Keyword string
	// Title finds a test's title in a name that only this runner writes.
	Title func(name string) (string, bool)
	// Doubt is true of a name that its Parse took, but that is likelier a lookalike, given the runner that the
	// thread points to. TakesLookalikes is true of the runner whose notation such a name is then read in.
	Doubt           func(t flake.Test, hint string) bool
	TakesLookalikes bool
}

// Frame is tried on the lines that hold Sign. The one group of Pattern that matches is a test's name.
type Frame struct {
	Sign    string
	Pattern func() *regexp.Regexp
}

// StartsWith matches the lines that start in one of these ways.
func StartsWith(starts ...string) func(line string) bool {
	return func(line string) bool { return HasPrefix(line, starts...) }
}
