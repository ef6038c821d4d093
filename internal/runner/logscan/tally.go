package logscan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	maxProblems = 100
	maxSeeds    = 1000
	maxCached   = 10_000
)

// Reading is what a report or log came to.
type Reading struct {
	// Format is "junit", "go-json", "log" or "empty".
	Format string `json:"format"`
	// Each case is one of passed, failed, skipped (or not run) and flaky (passed on a retry).
	Cases   int `json:"cases"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Flaky   int `json:"flaky"`
	// Problems is what keeps it from being all green, apart from failed tests.
	Problems []string   `json:"problems"`
	Seeds    []SeenSeed `json:"seeds,omitempty"`
	// Damage is the problem, if any, that kept a report from being read to its end.
	Damage string `json:"damage,omitempty"`
	// Complete is true when it lists passes too, and nothing was cut off or broken.
	Complete bool `json:"complete"`
	// Finished is true when a runner printed its totals, which it may do without naming a test.
	Finished bool `json:"-"`
	// Cached names the packages for which a runner showed an earlier run's result. A path may lack its start.
	Cached []string `json:"-"`
	// Unexplained is true when a problem is more than a failed test that kept others from running.
	Unexplained bool `json:"-"`
	// gaps holds those Problems that only say what the text leaves out.
	gaps []string
}

// BesideReport returns the problems of a log that still stand when there is a whole report of the same run.
func (r Reading) BesideReport() []string {
	return slices.DeleteFunc(slices.Clone(r.Problems), func(problem string) bool {
		return problem == r.Damage || slices.Contains(r.gaps, problem)
	})
}

// MayHaveRun reports whether a run that ended well could have held a test that it does not name.
func (r Reading) MayHaveRun(test flake.Test) bool {
	holds := func(pkg string) bool {
		return test.Package == "" || pkg == "." || strings.HasSuffix("/"+test.Package, "/"+pkg)
	}
	return r.Finished && r.Passed == 0 && len(r.Cached) < maxCached && !slices.ContainsFunc(r.Cached, holds)
}

// SeenSeed is a seed that a runner announced, and how that invocation ended.
type SeenSeed struct {
	Runner  string        `json:"runner"`
	Seed    flake.Seed    `json:"seed"`
	Outcome flake.Outcome `json:"outcome"`
}

// Tally is the kit.Sink that completes each run, counts it and hands it on.
type Tally struct {
	runners []kit.Runner
	emit    func(flake.Run)
	reading Reading
	// failFast holds the options that the log showed, by runner.
	failFast map[string]kit.Option
}

// NewTally returns a Tally that writes IDs in the notation of these runners.
func NewTally(runners []kit.Runner, emit func(flake.Run)) *Tally {
	return &Tally{runners: runners, emit: emit, failFast: map[string]kit.Option{}}
}

// Reading returns the totals so far.
func (t *Tally) Reading(format string) Reading {
	r := t.reading
	r.Format, r.Complete = format, r.Passed+r.Flaky > 0 && len(r.Problems) == 0
	return r
}

// Run implements kit.Sink.
func (t *Tally) Run(run flake.Run, output string) {
	if run.Test.Name == "" {
		return
	}
	if run.Test.ID == "" {
		run.Test.ID = t.id(run.Test)
	}
	run.Reason = redact.Text(run.Reason)
	if run.Value != "" && !flake.ValidSeed(run.Value) {
		run.Seed = flake.Seed{}
	}
	if run.Outcome == flake.Failed || run.Flaky {
		explain(&run, output)
	}
	t.reading.Cases++
	switch {
	case run.Outcome == flake.Failed:
		t.reading.Failed++
		if option, ok := t.failFast[run.Test.Runner]; ok && t.reading.Failed >= option.Limit {
			t.Stop(option.Stopped(run.Test.Runner))
		}
	case run.Flaky:
		t.reading.Flaky++
	case run.Outcome == flake.Passed:
		t.reading.Passed++
	default:
		t.reading.Skipped++
	}
	t.emit(run)
}

// explain gives a run that failed the Failure and the seed that its output shows.
func explain(run *flake.Run, output string) {
	if run.Failure == nil {
		run.Failure = new(flake.Describe(output))
	}
	// A seed in the test's own output says more than one for the whole invocation.
	if seed, ok := learnSeed(output); ok && run.Variable() == "" {
		run.Seed = seed
	}
	// Where the two are equal, the generator takes the runner's.
	if seed, ok := flake.GeneratorSeed(output); ok && run.Variable() == "" && seed.Value != run.Value {
		run.Seed = seed
	}
}

func (t *Tally) id(test flake.Test) string {
	for i := range t.runners {
		if r := &t.runners[i]; r.Name == test.Runner && r.ID != nil {
			return r.ID(test)
		}
	}
	return strings.TrimPrefix(test.Package+"."+strings.Join(kit.Titles(test), "."), ".")
}

// Seed implements kit.Sink.
func (t *Tally) Seed(runner string, seed flake.Seed, outcome flake.Outcome) {
	seen := SeenSeed{runner, seed, outcome}
	if len(t.reading.Seeds) < maxSeeds && flake.ValidSeed(seed.Value) && !slices.Contains(t.reading.Seeds, seen) {
		t.reading.Seeds = append(t.reading.Seeds, seen)
	}
}

// Finished implements kit.Sink.
func (t *Tally) Finished() { t.reading.Finished = true }

// Cached implements kit.Sink.
func (t *Tally) Cached(pkg string) {
	if len(t.reading.Cached) < maxCached {
		t.reading.Cached = append(t.reading.Cached, strings.Clone(pkg))
	}
}

// FailFast implements kit.Sink.
func (t *Tally) FailFast(runner string, option kit.Option) { t.failFast[runner] = option }

// Problem implements kit.Sink.
func (t *Tally) Problem(text string) {
	t.reading.Unexplained = true
	t.Stop(text)
}

// Gap implements kit.Sink.
func (t *Tally) Gap(text string) {
	known := len(t.reading.Problems)
	t.Problem(text)
	t.reading.gaps = append(t.reading.gaps, t.reading.Problems[known:]...)
}

// Stop implements kit.Sink.
func (t *Tally) Stop(text string) {
	text = redact.Text(text)
	switch problems := &t.reading.Problems; {
	case len(*problems) > maxProblems || slices.Contains(*problems, text):
	case len(*problems) == maxProblems:
		*problems = append(*problems, fmt.Sprintf("there are more problems than these %d", maxProblems))
	default:
		*problems = append(*problems, text)
	}
}

// seedSetting wants no space before "=", which would be a constant in quoted source.
var seedSetting = kit.Lazy(`(?:^|[^\w.-])([A-Z0-9_]*SEED[A-Z0-9_]*)(=|: +)["']?` +
	`(-?\d+|0[xX][0-9a-fA-F]+|[0-9a-fA-F]*\d[0-9a-fA-F]*)(?:$|[^\w.]|\.(?:\D|$))`)

// learnSeed finds a project's seed variable in a failed test's output. One for
// the single test beats one for its module or process.
func learnSeed(output string) (seed flake.Seed, found bool) {
	if !strings.Contains(output, "SEED") {
		return seed, false
	}
	for line := range strings.Lines(output) {
		if !strings.Contains(line, "SEED") {
			continue
		}
		for _, m := range seedSetting().FindAllStringSubmatch(line, -1) {
			name, value := m[1], m[3]
			// "SEED: 5" is a label, and not known to be a variable.
			label := m[2] != "=" && !strings.Contains(name, "_")
			if label || !flake.ValidSeedVariable(name) || !flake.ValidSeed(value) {
				continue
			}
			wide := kit.Contains(name, "MODULE", "HASH")
			if !found || !wide {
				seed, found = flake.Seed{Value: value, By: name}, true
			}
		}
	}
	return seed, found
}
