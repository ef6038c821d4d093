package runner

import (
	"cmp"
	"io"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Gate judges a build against the tests quarantined in mode gate.
type Gate struct {
	project kit.Project
	listed  []gated
	matcher *Matcher
	reports []gateInput
	// output is what the command printed, if the gate ran one.
	output *gateInput
}

// gateInput is what a report or a command's output came to.
type gateInput struct {
	Reading
	from     Origin
	failures []flake.Test
	// parents holds the failures that seem only to repeat a subtest's.
	parents []flake.Run
	// grouped counts, by runner, the tests that are inside a group or another test.
	grouped map[string]int
}

// Verdict is what a build comes to.
type Verdict struct {
	// OK is true when tests ran, and nothing is Blocking or a problem.
	OK    bool `json:"ok"`
	Cases int  `json:"cases"`
	// Quarantined and Blocking hold the ids of the failed tests.
	Quarantined []string `json:"quarantined"`
	Blocking    []string `json:"blocking"`
	Problems    []string `json:"problems"`
}

// NewGate reads a project's gate files.
func NewGate(p kit.Project) (*Gate, error) {
	listed, err := readGate(p, func(string) bool { return true })
	return &Gate{project: p, listed: listed, matcher: NewMatcher(p)}, err
}

// Read adds one report or log. It fails for one that is empty or cut off.
func (g *Gate) Read(r io.Reader, runnerName string, from Origin) (Reading, error) {
	in, err := readGateInput(r, runnerName, from)
	g.reports = append(g.reports, in)
	return in.Reading, cmp.Or(err, in.Err())
}

// ReadOutput takes what the tests' command prints. Unlike a report, it need not name a test.
func (g *Gate) ReadOutput(r io.Reader, runnerName string, from Origin) (Reading, error) {
	in, err := readGateInput(r, runnerName, from)
	g.output = &in
	return in.Reading, err
}

func readGateInput(r io.Reader, runnerName string, from Origin) (gateInput, error) {
	var failed []flake.Run
	grouped := map[string]int{}
	reading, err := Read(r, runnerName, func(run flake.Run) {
		from.Saw(run.Test)
		grouped[run.Test.Runner] += min(1, len(run.Test.Suite))
		if run.Outcome == flake.Failed || run.Reason == flake.Unfinished {
			run.Failure = nil // Only its name is needed.
			failed = append(failed, run)
		}
	})
	own, parents := ownFailures(failed)
	return gateInput{reading, from, own, parents, grouped}, err
}

// ownFailures leaves out the failures that only repeat that of a test inside, and returns those of parents apart.
func ownFailures(failed []flake.Run) (own []flake.Test, repeated []flake.Run) {
	// parents holds the Go tests that have a failed subtest, which every report also lists as failed.
	parents := map[string]bool{}
	for _, run := range failed {
		for t := run.Test; flake.NamingOf(t.Runner).Subtests && len(t.Suite) > 0; {
			t.Suite, t.Name = t.Suite[:len(t.Suite)-1], kit.Last(t.Suite)
			parents[Identify(t).ID] = true
		}
	}
	wrappers := map[string][]flake.Test{}
	for _, run := range failed {
		switch {
		case parents[run.Test.ID]:
			repeated = append(repeated, run)
		case run.Inherited:
			wrappers[run.Test.Runner] = append(wrappers[run.Test.Runner], run.Test)
		default:
			own = append(own, run.Test)
		}
	}
	// Each program or target that failed needs a failed test of its own to answer for it.
	inside := len(own)
	for _, tests := range wrappers {
		if len(tests) > inside {
			own = append(own, tests...)
		}
	}
	return own, repeated
}

// Verdict judges what was read. ran is nil unless the gate ran the tests itself.
func (g *Gate) Verdict(ran *Launch) Verdict {
	v := Verdict{Quarantined: []string{}, Blocking: []string{}, Problems: []string{}}
	var excused []flake.Test
	inputs := g.inputs()
	for _, in := range inputs {
		v.Cases, v.Problems = v.Cases+in.Cases, append(v.Problems, in.Problems...)
		for _, failed := range in.failures {
			switch entry, match := g.listing(failed, in.from); match {
			case flake.Identical:
				v.Quarantined, excused = append(v.Quarantined, failed.ID), append(excused, entry, failed)
			case flake.Unsure:
				v.Problems = append(v.Problems, failed.ID+" may be a quarantined test or its namesake; "+
					"run gate in the folder that the tests ran in, or put that folder's name in the report's path")
				fallthrough
			default:
				v.Blocking = append(v.Blocking, failed.ID)
			}
		}
	}
	if len(v.Blocking) == 0 && len(v.Problems) == 0 {
		stopped := stoppedShort(g.project, ran, excused, len(v.Quarantined))
		if problem := cmp.Or(stopped, g.parentFailure(), g.hiddenGroups(ran)); problem != "" {
			v.Problems = append(v.Problems, problem)
		}
	}
	testsRan := v.Cases > 0 || g.output != nil && g.output.Finished
	v.OK = testsRan && len(v.Blocking) == 0 && len(v.Problems) == 0
	return v
}

// inputs returns the reports, and what the command's output adds to them.
func (g *Gate) inputs() []gateInput {
	switch {
	case g.output == nil:
		return g.reports
	case len(g.reports) == 0:
		return []gateInput{*g.output}
	}
	more := gateInput{Reading: Reading{Problems: g.output.BesideReport()}, from: g.output.from}
	for _, failed := range g.output.failures {
		reported := func(in gateInput) bool {
			return slices.ContainsFunc(in.failures, func(t flake.Test) bool { return flake.Same(t, failed) })
		}
		if !slices.ContainsFunc(g.reports, reported) {
			more.failures = append(more.failures, failed)
		}
	}
	return append(slices.Clip(g.reports), more)
}

// listing returns the quarantined test that a failed one surely is, or else says whether it may be one.
func (g *Gate) listing(failed flake.Test, from Origin) (flake.Test, flake.Match) {
	best := flake.Different
	for _, entry := range g.listed {
		if !MayCover(entry.Test, failed) {
			continue
		}
		switch match := g.matcher.Covers(entry.Test, g.matcher.Place(failed, from)); match {
		case flake.Identical:
			return entry.Test, match
		case flake.Unsure:
			best = match
		}
	}
	return flake.Test{}, best
}
